"""Labels for lit frames, from the stock model. It is shown each all four ways up."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

import cv2
import numpy as np

from lowlux.core.arrays import Floats, Pixels
from lowlux.core.frame import Frame
from lowlux.core.geometry import containment
from lowlux.core.poses import Poses
from lowlux.core.progress import Progress
from lowlux.core.skeleton import SEEN
from lowlux.light.view import View
from lowlux.pose.canvas import Canvas
from lowlux.pose.look import Look
from lowlux.pose.queue import InferenceQueue
from lowlux.track.sightings import merge, usable
from lowlux.train.adapt.footage import LitFrame
from lowlux.train.adapt.photo import Photo

SIDE = 448
SURE, SURE_IF_TURNED, FAINT = 0.6, 0.65, 0.1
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
            photo, everywhere = _labelled(frame, queue), [[0, 0, *frame.pixels.shape[1::-1]]]
            doubted = _changes(frame.pixels, room) if len(alike) >= LEAST_FRAMES else everywhere
            photo = replace(photo, unsure=np.vstack([photo.unsure, doubted]))
            photos += [photo] if len(photo.boxes) else []
    return photos


def _labelled(frame: LitFrame, queue: InferenceQueue) -> Photo:
    canvas = Canvas(View(Frame(0, frame.pixels)), queue.enhancer)
    whole = Look.whole(size := canvas.view.size, SIDE)
    looks = [replace(whole, turns=n, size=(SIDE, SIDE)) for n in range(4)]
    started = [queue.submit(canvas, look, FAINT) for look in looks]
    seen = [usable(look, found.result(), size) for look, found in zip(looks, started, strict=True)]
    # A turned view readily misreads someone upright, so it only adds to the plain one.
    plain = seen[0][seen[0].scores >= SURE]
    others = merge(seen)
    others = others[containment(others.boxes, plain.boxes).max(axis=1, initial=0) < SAME]
    sure = Poses.joined([plain, others[others.scores >= SURE_IF_TURNED]])
    joints = sure.keypoints.copy()
    joints[..., 2] = joints[..., 2] >= SEEN
    unsure = others.boxes[others.scores < SURE_IF_TURNED]
    return Photo(frame.group, frame.pixels, sure.boxes, joints, unsure, is_complete=False)


def _changes(pixels: Pixels, room: Pixels) -> Floats:
    frame = Frame(0, pixels)
    changed = (cv2.absdiff(frame.thumbnail, room) > CHANGE_LEVELS).astype(np.uint8)
    joined = cv2.morphologyEx(changed, cv2.MORPH_CLOSE, np.ones((7, 7), np.uint8))
    stats = cv2.connectedComponentsWithStats(joined)[2][1:]
    large = stats[stats[:, cv2.CC_STAT_AREA] > LEAST_CHANGE * room.size].astype(float)
    corners = np.hstack([large[:, :2], large[:, :2] + large[:, 2:4]])
    return np.asarray(corners * frame.thumbnail_block)
