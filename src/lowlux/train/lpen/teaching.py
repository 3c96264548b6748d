"""Labels for a site's videos: whom the pipeline follows in them, with the teacher as its model.

Single pictures will not do. Only tracks tell a faint body on the floor from the furniture.
"""

import logging
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from lowlux.alarm.watch import Step
from lowlux.config.schema import Camera
from lowlux.core.errors import InputError
from lowlux.core.progress import Progress
from lowlux.core.skeleton import SEEN
from lowlux.driver import drive
from lowlux.pose.canvas import Canvas
from lowlux.pose.queue import InferenceQueue
from lowlux.train.pictures.footage import group_of
from lowlux.train.pictures.photo import Photo, evenly, shrunk
from lowlux.video.reader import VideoFile

log = logging.getLogger(__name__)

APART_S = (0.19, 1.0)  # the least and the most, between pictures
WATCHED_S = 4.0  # of footage at most, for each picture that is wanted
FEWEST_OF_A_VIDEO = 10
SURE = 0.5
NEW_S = 1.0  # a figure that is no person by then is taught as part of the room


def tracked_photos(
    videos: Sequence[Path], camera: Camera, queue: InferenceQueue, most: int, progress: Progress
) -> list[Photo]:
    """As the pose model gets them: restored, if they are dark. Each shows someone."""
    chosen, photos = evenly(videos, max(most // FEWEST_OF_A_VIDEO, 2)), list[Photo]()
    if len(chosen) < len(videos):
        log.info("Using %d of the %d videos. More --minutes take more.", len(chosen), len(videos))
    for done, path in enumerate(chosen):
        share, before = (most - len(photos)) // (len(chosen) - done), len(photos)
        try:
            with VideoFile.of(path, camera) as video:
                # Recordings are mostly empty, and may be of any length.
                last_s = min(video.duration_s or np.inf, WATCHED_S * most / len(chosen))
                apart_s, due_s = np.clip(last_s / share - 0.1, *APART_S), 0.0
                for canvas, step in drive(camera, video, queue):
                    progress(done + step.time_s / last_s, len(chosen))
                    if canvas and step.time_s >= due_s and (photo := _labelled(path, canvas, step)):
                        photos.append(photo)
                        due_s = step.time_s + apart_s
                    if len(photos) - before == share:
                        break
                    if step.time_s > last_s + 1:
                        log.info("%s: only its first %.0f s were used.", path, last_s)
                        break
        except InputError as error:
            log.warning("Left out %s%s", "the rest of " * (len(photos) > before), error)
    return photos


def _labelled(path: Path, canvas: Canvas, step: Step) -> Photo | None:
    sure = [track for track in step.tracks if track.keypoints is not None and track.score >= SURE]
    if not sure:
        return None
    maybe = [t for t in step.others if t.silhouette or step.time_s - t.first_seen_s < NEW_S]
    unsure = [track.box for track in (*step.tracks, *maybe) if track not in sure]
    pixels = shrunk(canvas.whole().pixels)
    zoom = max(pixels.shape) / max(canvas.view.size)
    joints = np.array([track.keypoints for track in sure]) * (zoom, zoom, 1)
    joints[..., 2] = joints[..., 2] >= SEEN
    boxes, doubts = (np.reshape(each, (-1, 4)) * zoom for each in ([t.box for t in sure], unsure))
    return Photo(group_of(path, step.time_s), pixels, boxes, joints, doubts, is_complete=True)
