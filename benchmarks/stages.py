"""Where the processor's time goes, and the bounds that decoding and the network set."""

import time
from collections import Counter
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from unittest.mock import patch

import av
import numpy as np

from lowlux.action.recogniser import Recognisers
from lowlux.alarm.watch import Watch
from lowlux.health.meter import Meter
from lowlux.light.enhancer import Enhancer
from lowlux.light.stage import LightStage
from lowlux.models.devices import open_device
from lowlux.pose.estimator import load_estimator
from lowlux.pose.look import Look
from lowlux.pose.yolo import Yolo
from lowlux.track.survey import VIDEO_SIDE
from lowlux.video.picture import Uprighter
from lowlux.video.reader import VideoFile

BLANK = np.zeros((256, 384, 3), np.uint8)
STAGES = [
    ("decode", VideoFile, "_decode_packet"),
    ("convert", Uprighter, "__call__"),
    ("light", LightStage, "update"),
    ("denoiser", Enhancer, "run"),
    ("pose", Yolo, "find"),
    ("health", Meter, "update"),
    ("recogniser", Recognisers, "read"),
    ("alarms", Watch, "update"),
]


def _at_once(_, function, *arguments):
    future = Future()
    future.set_result(function(*arguments))
    return future


def by_stage(analyzer, clips):
    """Milliseconds of processor time per frame, with nothing overlapped. The rest is tracking."""
    spent, frames = Counter(), []

    def timed(name, function):
        def run(*arguments):
            began, inner = time.process_time(), spent.total()
            try:
                return function(*arguments)
            finally:
                spent[name] += time.process_time() - began - (spent.total() - inner)

        return run

    list(analyzer.events(clips[0]))  # it compiles
    with ExitStack() as stack:
        stack.enter_context(patch.object(ThreadPoolExecutor, "submit", _at_once))
        for name, owner, method in STAGES:
            stack.enter_context(patch.object(owner, method, timed(name, getattr(owner, method))))
        for clip in clips:
            timed("tracking", list)(analyzer.events(clip, progress=lambda *_: frames.append(1)))
    return {name: 1000 * seconds / len(frames) for name, seconds in spent.items()}


def decoding_s(clips):
    """Processor time, with no conversion."""
    began = time.process_time()
    for clip in clips:
        with av.open(clip) as file:
            for _ in file.decode(video=0):
                pass
    return time.process_time() - began


def network_fps(pose, picture=BLANK, runs=200):
    """On all cores."""
    runtime = open_device()
    estimator, look = load_estimator(pose, runtime), Look.whole(picture.shape[1::-1], VIDEO_SIDE)
    estimator.find(picture, look, 0.25)
    began = time.perf_counter()
    with ThreadPoolExecutor(runtime.at_once + 1) as threads:
        list(threads.map(lambda _: estimator.find(picture, look, 0.25), range(runs)))
    return runs / (time.perf_counter() - began)
