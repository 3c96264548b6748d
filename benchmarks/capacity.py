"""For `live.py cameras`: lag, load and memory from one camera to overload. A quarter are busy."""

import time
from contextlib import ExitStack

import matplotlib.pyplot as plt
import numpy as np
import psutil
from prometheus_client.parser import text_string_to_metric_families
from support.live import LiveCamera, Site
from support.servers import rtsp_server
from workloads import SUB_STREAM, empty_room, resized

SETTLING_S, MEASURED_S = 12, 25
BUSY_SOURCES = 2  # cameras share these streams, since encoding runs on the same cores


def metrics(site):
    families = text_string_to_metric_families(site.api.get("/metrics").text)
    return {
        f.name.removeprefix("lowlux_"): np.array([s.value for s in f.samples]) for f in families
    }


def measure(site, count):
    process = psutil.Process(site.process.pid)
    time.sleep(SETTLING_S)
    first, lags, until_s = metrics(site), [], time.monotonic() + MEASURED_S
    process.cpu_percent()
    while time.monotonic() < until_s:
        time.sleep(0.5)
        lags += list((last := metrics(site))["camera_lag_seconds"])
    states = [camera["health"]["state"] for camera in site.get("state")["cameras"]]
    dropped = int((last["frames_dropped"] - first["frames_dropped"]).sum())
    return {
        "median lag, s": round(float(np.median(lags)), 2),
        "most lag, s": float(max(lags)),
        "dropped, %": round(100 * dropped / (10 * count * MEASURED_S), 1),
        "cameras starved": states.count("overloaded"),
        "cores": round(process.cpu_percent() / 100, 2),
        "memory, MB": round(process.memory_info().rss / 10**6),
    }


def cameras(folder, _, args):
    """The busy ones play the fall clip's neighbours, one after another."""
    clips = sorted(args.clip.parent.glob(f"{args.clip.name.partition('-')[0]}-*.mp4"))
    busy = [picture for clip in clips for picture in resized(clip, SUB_STREAM)]
    figures = {}
    with ExitStack() as stack:
        rtsp = stack.enter_context(rtsp_server(folder))
        room = empty_room(args.clip.parents[2], SUB_STREAM)
        quiet = stack.enter_context(LiveCamera(rtsp, "quiet", room))
        sources = [stack.enter_context(LiveCamera(rtsp, n, busy[0])) for n in range(BUSY_SOURCES)]
        for count in args.counts:
            chosen = [quiet if n % 4 else sources[n // 4 % BUSY_SOURCES] for n in range(count)]
            settings = {f"camera {n}": source.settings for n, source in enumerate(chosen)}
            (folder / str(count)).mkdir()
            with Site(folder / str(count), {"cameras": settings, "pose": args.pose}) as site:
                for number, source in enumerate(sources):
                    source.play(busy[number * len(busy) // BUSY_SOURCES :] + busy)
                figures[count] = measure(site, count)
            print(count, figures[count], flush=True)
    if args.plot:
        plot(figures, args.plot)
    return figures


def plot(figures, target):
    shown = "most lag, s", "dropped, %", "cores", "memory, MB"
    figure, all_axes = plt.subplots(2, 2, figsize=(6.4, 4), sharex=True, layout="constrained")
    for axes, name in zip(all_axes.flat, shown, strict=True):
        axes.plot(list(figures), [each[name] for each in figures.values()], "o-")
        axes.set(ylabel=name.capitalize().replace("mb", "MB"), ylim=(0, None))
        axes.grid(alpha=0.3)
    figure.supxlabel("Cameras")
    figure.savefig(target, dpi=110)
