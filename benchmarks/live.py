"""The live service against real servers on loopback: delay, capacity, faults and a soak.

    PYTHONPATH=tests python benchmarks/live.py delay FALL.mp4 [--rounds 5]
    PYTHONPATH=tests python benchmarks/live.py cameras FALL.mp4 [--counts 1 8 16] [--plot curve.png]
    PYTHONPATH=tests python benchmarks/live.py crashes FALL.mp4 [--kills 20]
    PYTHONPATH=tests python benchmarks/live.py disk FALL.mp4
    PYTHONPATH=tests python benchmarks/live.py soak FALL.mp4 [--minutes 60] [--plot soak.png]

It needs what the live tests need. FALL.mp4 begins with someone standing and ends with them down.
"""

import argparse
import itertools
import json
import shutil
import sqlite3
import statistics
import sys
import time
from collections import Counter
from contextlib import ExitStack, redirect_stdout, suppress
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory

import matplotlib.pyplot as plt
import psutil
from capacity import cameras
from support.browser import console
from support.crashes import check_delivery, crash, to
from support.live import EVERYWHERE, LiveCamera, Site, pictures_of
from support.servers import Receiver, Subscriber, broker, found, rtsp_server, until

SAMPLE_S, FAULT_EVERY_S, FAULT_S = 10, 120, 30
SETTLED = 0.25  # of the soak: until then it compiles networks and fills its buffers
SHOWN = """() => new MutationObserver(() => {
    document.querySelectorAll("#alarms .fall").forEach((card) => shown[card.key] ??= Date.now());
}).observe(document.querySelector("#alarms"), {childList: true}) ?? (window.shown = {})"""


def down_and_up(fall, fps, down_s):
    taken = fall[:: 10 // fps]
    rising = [picture for picture in taken[::-1] for _ in range(2)]
    return [*taken, *taken[-1:] * fps * down_s, *rising, *taken[:1] * fps * 5]


def servers(stack, folder):
    rtsp, mosquitto = map(stack.enter_context, (rtsp_server(folder), broker(folder)))
    return rtsp, mosquitto, *map(stack.enter_context, (Receiver(), Subscriber(mosquitto.port)))


def delay(folder, fall, args):
    """From when the deciding frame reached the service. The peer is a POST straight to the hook."""
    with ExitStack() as stack:
        rtsp, mosquitto, hook, mqtt = servers(stack, folder)
        camera = stack.enter_context(LiveCamera(rtsp, "hall", fall[0]))
        settings = {"cameras": {"hall": camera.settings}, "notify": to(hook, mosquitto)}
        site = stack.enter_context(Site(folder, settings))
        page = stack.enter_context(console(site))
        page.evaluate(SHOWN)
        site.wait_for_picture("hall")
        for _ in range(args.rounds):
            camera.play(pictures := down_and_up(fall, 10, 3))
            page.wait_for_timeout(100 * len(pictures))
        falls = found(hook.events, kind="fall", state="raised")
        arrivals = {
            "webhook": {event["id"]: event["at"] for event in falls},
            "broker": {event["id"]: event["at"] for event in found(mqtt.events, state="raised")},
            "page": {id: at / 1000 for id, at in page.evaluate("shown").items()},
        }
        began = time.time()
        site.api.post(hook.url, json={})
        figures = {"falls": len(falls), "bare POST": round(hook.events[-1]["at"] - began, 3)}
    for name, at in arrivals.items():
        delays = [at[e["id"]] - datetime.fromisoformat(e["raised_at"]).timestamp() for e in falls]
        figures[name] = {
            "median": round(statistics.median(delays), 2),
            "most": round(max(delays), 2),
        }
    return figures


def crashes(folder, fall, args):
    return Counter(f"{e['camera']} {e['kind']}" for e in crash(folder, fall, args.kills))


def disk(folder, fall, args):
    """The data folder is a small file system that only the service sees. It needs Linux."""
    mount = 'mv "$0" "$0.0"; mkdir "$0"; mount -t tmpfs -o size=450m none "$0"; cp -a "$0.0/." "$0"'
    with ExitStack() as stack:
        rtsp, mosquitto, hook, mqtt = servers(stack, folder)
        camera = stack.enter_context(LiveCamera(rtsp, "hall", fall[0]))
        site = Site(folder, {"cameras": {"hall": camera.settings}, "notify": to(hook, mosquitto)})
        site.wrapper = "unshare", "-rm", "sh", "-ec", f'{mount}; exec "$@"', folder / "data"
        stack.enter_context(site).wait_for_picture("hall")
        data = Path(f"/proc/{site.process.pid}/root{folder}/data")
        until((data / "reserve").exists)
        with (data / "filler").open("wb", buffering=0) as filler:
            camera.play(pictures := down_and_up(fall, 10, 3) * args.rounds)
            while len(camera.sent_at) < len(pictures):  # it takes the reserve too, once freed
                with suppress(OSError):
                    while filler.write(bytes(2**16)):
                        pass
                time.sleep(0.01)
        while_full = len(found(hook.events, kind="fall", state="raised"))
        (data / "filler").unlink()
        until(lambda: found(hook.events, cause="disk", state="ended"))
        events = check_delivery(site, hook, mqtt)
        for file in data.glob("lowlux.db*"):
            shutil.copy(file, folder)
    (stored,) = (
        sqlite3.connect(folder / "lowlux.db").execute("SELECT count(*) FROM alarms").fetchone()
    )
    return {
        "went to memory": "go out from memory" in "".join(site.log),
        "falls delivered while full": while_full,
        "events": len(events),
        "on the disk afterwards": stored,
    }


def soak(folder, fall, args):
    with ExitStack() as stack:
        rtsp, mosquitto, hook, mqtt = servers(stack, folder)
        cameras = [stack.enter_context(LiveCamera(rtsp, n, fall[0], fps=5)) for n in "abcd"]
        shared = {"zones": {"all": EVERYWHERE}, "timers": {"person_down_s": 10}}
        settings = {n: c.settings | shared for n, c in zip("abcd", cameras, strict=True)}
        settings["a"]["room"] = settings["b"]["room"] = "shared"
        site = stack.enter_context(
            Site(folder, {"cameras": settings, "notify": to(hook, mosquitto)})
        )
        dark = [picture // 10 for picture in fall]
        for camera, pictures, down_s in zip(
            cameras, (fall, fall, fall, dark), (40, 40, 70, 55), strict=True
        ):
            camera.play(down_and_up(pictures, 5, down_s) * args.minutes * 2)
        faults = itertools.cycle(
            [
                (rtsp.kill, rtsp.start),
                (hook.kill, hook.start),
                (rtsp.stall, rtsp.resume),
                (mosquitto.kill, mosquitto.start),
            ]
        )
        process, samples, began = psutil.Process(site.process.pid), [], time.monotonic()
        for second in range(0, 60 * args.minutes, SAMPLE_S):
            time.sleep(max(began + second - time.monotonic(), 0))
            if second % FAULT_EVERY_S == FAULT_EVERY_S // 2:
                fail, mend = next(faults)
                fail()
            elif second % FAULT_EVERY_S == FAULT_EVERY_S // 2 + FAULT_S:
                mend()
            ids = [alarm["id"] for alarm in site.get("state")["alarms"] if alarm["ended_at"]]
            site.api.post("/api/acknowledge", json={"ids": ids})
            site.api.get("/api/picture.jpg?camera=d")
            samples.append(
                (process.memory_info().rss / 10**6, process.num_threads(), process.num_fds())
            )
            print(second, *samples[-1], flush=True)
        until(lambda: not any(each["waiting"] for each in site.get("state")["destinations"]))
        events = Counter(event["kind"] for event in check_delivery(site, hook, mqtt))
    series = dict(
        zip(("memory, MB", "threads", "open files"), zip(*samples, strict=True), strict=True)
    )
    if args.plot:
        plot(series, args.plot)
    quarter = round(SETTLED * len(samples))
    return {"events": events} | {
        name: [round(statistics.median(values[n * quarter :][:quarter])) for n in range(4)]
        for name, values in series.items()
    }


def plot(series, target):
    figure, all_axes = plt.subplots(
        len(series), figsize=(6.4, 4), sharex=True, layout="constrained"
    )
    for axes, (name, values) in zip(all_axes, series.items(), strict=True):
        axes.plot([n * SAMPLE_S / 60 for n in range(len(values))], values)
        axes.set(ylabel=name, ylim=(0, 1.2 * max(values)))
    all_axes[-1].set_xlabel("Minutes")
    figure.savefig(target, dpi=110)


def main():
    parts = {part.__name__: part for part in (delay, cameras, crashes, disk, soak)}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("part", choices=parts)
    parser.add_argument("clip", type=Path)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--kills", type=int, default=20)
    parser.add_argument("--minutes", type=int, default=60)
    parser.add_argument("--counts", type=int, nargs="+", default=[1, 4, 8, 16, 24, 32, 48])
    parser.add_argument("--pose", default="yolo")
    parser.add_argument("--plot", type=Path)
    args = parser.parse_args()
    with TemporaryDirectory() as folder, redirect_stdout(sys.stderr):  # for the service's log
        figures = parts[args.part](Path(folder), pictures_of(args.clip), args)
    print(json.dumps(figures))


if __name__ == "__main__":
    main()
