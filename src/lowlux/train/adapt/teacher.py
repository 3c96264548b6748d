"""Labels for lit frames, from the stock model. It is shown each all four ways up."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

import cv2
import numpy as np

from lowlux.core.arrays import Floats, Pixels
from lowlux.core.frame import Frame
from lowlux.core.geometry import containment, iou
from lowlux.core.poses import Poses
from lowlux.core.progress import Progress
from lowlux.core.skeleton import SEEN
from lowlux.light.view import View
from lowlux.pose.canvas import Canvas
from lowlux.pose.look import Look
from lowlux.pose.queue import InferenceQueue
from lowlux.track.sightings import merge, usable
from lowlux.train.pictures.footage import LitFrame
from lowlux.train.pictures.photo import Photo

SIDE = 448
SURE, SURE_IF_TURNED, SURE_IF_MOVED, FAINT = 0.6, 0.65, 0.35, 0.1
MOVED_IOU = 0.3
SAME = 0.6  # of the smaller box
LEAST_FRAMES = 5  # to tell the room from what moves in it
CHANGE_LEVELS, LEAST_CHANGE = 20, 0.003  # and a share of the picture


def taught_photos(
    frames: Sequence[LitFrame], queue: InferenceQueue, progress: Progress
) -> list[Photo]:
    """Those with someone in them. Whatever is faint, or is not the room, is left unsure."""
    photos, done = [], 0
    for _, of_one_file in groupby(frames, lambda frame: frame.source):
        alike = list(of_one_file)
        thumbnails = [Frame(0, frame.pixels).thumbnail for frame in alike]
        room = np.median(thumbnails, axis=0).astype(np.uint8)
        for frame in alike:
            progress(done := done + 1, len(frames))
            changes = _changes(frame.pixels, room) if len(alike) >= LEAST_FRAMES else None
            photo = _labelled(frame, changes, queue)
            photos += [photo] if len(photo.boxes) else []
    return photos


def _labelled(frame: LitFrame, changes: Floats | None, queue: InferenceQueue) -> Photo:
    """`changes` are the boxes that differ from the room, if that is known."""
    canvas = Canvas(View(Frame(0, frame.pixels)), queue.enhancer)
    whole = Look.whole(size := canvas.view.size, SIDE)
    looks = [replace(whole, turns=n, size=(SIDE, SIDE)) for n in range(4)]
    started = [queue.submit(canvas, look, FAINT) for look in looks]
    seen = [usable(look, found.result(), size) for look, found in zip(looks, started, strict=True)]
    # A turned view readily misreads someone upright, so it only adds to the plain one.
    plain = seen[0][seen[0].scores >= SURE]
    others = merge(seen)
    others = others[containment(others.boxes, plain.boxes).max(axis=1, initial=0) < SAME]
    is_sure = others.scores >= SURE_IF_TURNED
    if changes is not None:  # the hard ones teach the most, and furniture does not move
        has_moved = iou(others.boxes, changes).max(axis=1, initial=0) > MOVED_IOU
        is_sure |= has_moved & (others.scores >= SURE_IF_MOVED)
    sure = Poses.joined([plain, others[is_sure]])
    joints = sure.keypoints.copy()
    joints[..., 2] = joints[..., 2] >= SEEN
    unsure = np.vstack([others.boxes[~is_sure], [[0, 0, *size]] if changes is None else changes])
    return Photo(frame.group, frame.pixels, sure.boxes, joints, unsure, is_complete=False)


def _changes(pixels: Pixels, room: Pixels) -> Floats:
    frame = Frame(0, pixels)
    changed = (cv2.absdiff(frame.thumbnail, room) > CHANGE_LEVELS).astype(np.uint8)
    joined = cv2.morphologyEx(changed, cv2.MORPH_CLOSE, np.ones((7, 7), np.uint8))
    stats = cv2.connectedComponentsWithStats(joined)[2][1:]
    large = stats[stats[:, cv2.CC_STAT_AREA] > LEAST_CHANGE * room.size].astype(float)
    corners = np.hstack([large[:, :2], large[:, :2] + large[:, 2:4]])
    return np.asarray(corners * frame.thumbnail_block)
