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
from lowlux.core.geometry import centre, iou, sides
from lowlux.core.poses import Poses
from lowlux.core.progress import Progress
from lowlux.core.skeleton import SEEN
from lowlux.core.track import Track
from lowlux.driver import drive
from lowlux.pose.canvas import Canvas
from lowlux.pose.queue import InferenceQueue
from lowlux.track.closeups import (
    CLOSEUP_SIDE,
    FRAMED_BOXES,
    FRAMED_TORSOS,
    closeup,
    turns_to_upright,
)
from lowlux.train.pictures.footage import group_of
from lowlux.train.pictures.photo import Photo, evenly, shrunk
from lowlux.video.reader import VideoFile

log = logging.getLogger(__name__)

APART_S = (0.19, 1.0)  # the least and the most, between pictures
WATCHED_S = 4.0  # of footage at most, for each picture that is wanted
FEWEST_OF_A_VIDEO = 10
SURE, LEAST_READ = 0.5, 0.25  # scores: of a track, and of the close-up that it vouches for
SAME_PERSON_IOU = 0.5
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
                    is_due = step.time_s >= due_s
                    if canvas and is_due and (photo := _labelled(path, canvas, step, queue)):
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


def _labelled(path: Path, canvas: Canvas, step: Step, queue: InferenceQueue) -> Photo | None:
    readings = {track.id: _read_closely(track, step.tracks, canvas, queue) for track in step.tracks}
    if not (sure := [poses for poses in readings.values() if poses is not None]):
        return None
    maybe = [t for t in step.others if t.silhouette or step.time_s - t.first_seen_s < NEW_S]
    unsure = [track.box for track in (*step.tracks, *maybe) if readings.get(track.id) is None]
    pixels = shrunk(canvas.whole().pixels)
    zoom = max(pixels.shape) / max(canvas.view.size)
    joints = np.vstack([poses.keypoints for poses in sure]) * (zoom, zoom, 1)
    joints[..., 2] = joints[..., 2] >= SEEN
    boxes, doubts = (np.reshape(each, (-1, 4)) * zoom for each in ([p.boxes for p in sure], unsure))
    return Photo(group_of(path, step.time_s), pixels, boxes, joints, doubts, is_complete=True)


def _read_closely(
    track: Track, everyone: Sequence[Track], canvas: Canvas, queue: InferenceQueue
) -> Poses | None:
    """A track's own joints are smoothed, and from cheap looks: fit for alarms, but not to teach."""
    if track.keypoints is None or track.score < SURE:
        return None
    side = max(FRAMED_BOXES * float(sides(track.box).max()), FRAMED_TORSOS * track.torso)
    upright = turns_to_upright(track.keypoints)
    looks = [closeup(centre(track.box), side, upright, track.keypoints)]
    if upright:  # they may have been read feet first, or only be bending
        looks += [closeup(centre(track.box), side, turns) for turns in {(upright + 2) % 4, 0}]
    pending = [queue.submit(canvas, look.at(CLOSEUP_SIDE), LEAST_READ) for look in looks]
    found = Poses.joined([each.result() for each in pending])
    overlaps = iou(found.boxes, np.array([each.box for each in (track, *everyone)]))
    found = found[(overlaps.argmax(axis=1) == 0) & (overlaps[:, 0] >= SAME_PERSON_IOU)]
    return found[found.scores.argsort()[-1:]] if len(found) else None
