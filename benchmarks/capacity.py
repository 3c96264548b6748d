"""For `live.py cameras`: lag, load and memory from one camera to overload. A quarter are busy."""

import threading
import time
from contextlib import ExitStack, contextmanager

import av
import matplotlib.pyplot as plt
import numpy as np
import psutil
from prometheus_client.parser import text_string_to_metric_families
from support.live import Site
from support.servers import CAMERA_PASSWORD, HOST, USER, rtsp_server
from workloads import SUB_STREAM, encode, quiet, repeated, resized

SETTLING_S, MEASURED_S = 30, 25
ACTIVITIES = "walk", "pick-up-object", "sit-down"
KILOBITS = 512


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


@contextmanager
def replayed(rtsp, clip):
    """A camera's settings. It sends packets that are encoded already, as the cores are shared."""
    url, stop = f"rtsp://{HOST}:{rtsp.port}/{clip.stem}", threading.Event()

    def send():
        with av.open(clip) as file, av.open(url, "w", "rtsp", {"rtsp_transport": "tcp"}) as out:
            stream, began = out.add_stream_from_template(file.streams.video[0]), time.monotonic()
            for packet in file.demux(video=0):
                if stop.wait(began + float(packet.dts * packet.time_base) - time.monotonic()):
                    return
                packet.stream = stream
                out.mux(packet)

    (sender := threading.Thread(target=send)).start()
    try:
        yield {"url": url, "username": USER, "password": CAMERA_PASSWORD}
    finally:
        stop.set()
        sender.join()


def recordings(folder, fall):
    """A quiet one, and then the busy ones. Those play forwards and backwards, to avoid cuts."""
    data, subject, seconds = fall.parents[2], fall.name.partition("-")[0], 4 * SETTLING_S
    yield from quiet(data, folder / "quiet.mp4", SUB_STREAM, 1, 2, KILOBITS, seconds, 10)
    for clip in (fall, *(fall.with_name(f"{subject}-{activity}.mp4") for activity in ACTIVITIES)):
        pictures = [np.pad(each, ((0, 0), (50, 50), (0, 0))) for each in resized(clip, (540, 360))]
        take = encode(folder / "take.mp4", pictures + pictures[::-1], SUB_STREAM, 10, KILOBITS)
        yield repeated(take, seconds, folder / clip.name)


def cameras(folder, _, args):
    clips, figures = list(recordings(folder, args.clip)), {}
    for count in args.counts:
        (folder / str(count)).mkdir()
        with ExitStack() as stack:
            rtsp = stack.enter_context(rtsp_server(folder / str(count)))
            still, *busy = (stack.enter_context(replayed(rtsp, clip)) for clip in clips)
            chosen = [still if n % 4 else busy[n // 4 % len(busy)] for n in range(count)]
            settings = {"cameras": {f"camera {n}": each for n, each in enumerate(chosen)}}
            site = stack.enter_context(Site(folder / str(count), settings | {"pose": args.pose}))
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
