"""No event is lost, and none gets a second id, whatever breaks."""

import resource
import time
from functools import partial

from support.crashes import check_delivery, crash, to
from support.live import LiveCamera, Site
from support.servers import Subscriber, broker, found, until
from support.videos import write_video

QUICKLY_BLIND = {"timers": {"camera_blind_s": 2}}


def test_kill_9(tmp_path, fall):
    assert len(found(crash(tmp_path, fall, kills=2), camera="door")) > 1


def test_a_fall_outlasts_dead_destinations_a_full_disk_and_a_dead_or_stalled_camera(
    tmp_path, fall, rtsp, hook
):
    still = write_video(tmp_path / "still.mp4", fall[:1] * 10)
    with broker(tmp_path) as mosquitto, LiveCamera(rtsp, "hall", fall[0]) as camera:
        cameras = {
            "hall": camera.settings | QUICKLY_BLIND,
            "frozen": {"url": still.name, "loop": True, **QUICKLY_BLIND},
        }
        notify = to(hook, mosquitto)
        notify["webhooks"] = [{"url": hook.url, "pictures": True}]
        with Site(tmp_path, {"cameras": cameras, "notify": notify}) as site:
            site.wait_for_picture("hall")

            # No file of the service's can be written any more.
            limits = resource.prlimit(site.process.pid, resource.RLIMIT_FSIZE)
            resource.prlimit(site.process.pid, resource.RLIMIT_FSIZE, (0, limits[1]))
            mosquitto.kill()
            hook.status = 503
            camera.play(fall)
            (event,) = until(lambda: site.get("events", kind="fall"))
            until(lambda: any(event["id"].encode() in body for _, _, body in hook.requests))
            hook.status = 200
            (raised,) = until(lambda: found(hook.events, kind="fall"))
            assert raised["picture"] and hook.events[0] is raised
            until(lambda: found(hook.events, cause="disk", state="raised"))
            resource.prlimit(site.process.pid, resource.RLIMIT_FSIZE, limits)
            until(lambda: found(hook.events, cause="disk", state="ended"))

            def next_blind(state):
                hook_has = partial(found, hook.events, camera="hall", cause="offline", state=state)
                known = len(hook_has())
                until(lambda: hook_has()[known:])

            for fail, mend in (rtsp.kill, rtsp.start), (rtsp.stall, rtsp.resume):
                fail()
                next_blind("raised")
                assert site.health("frozen")["fps"] > 0
                mend()
                next_blind("ended")
            until(lambda: found(hook.events, camera="frozen", cause="frozen"))

            site.kill()
            mosquitto.start()
            with Subscriber(mosquitto.port) as mqtt:
                site.start()
                events = check_delivery(site, hook, mqtt)
                assert mqtt.events[0]["id"] == event["id"]
                assert [(e["id"], e["ended_at"]) for e in found(events, kind="fall")] == [
                    (event["id"], None)
                ]
                site.kill()
                until(lambda: mqtt.latest["lowlux/status"] == b"offline")


def test_the_heartbeat_stops_with_the_frames_and_a_file_plays_once(tmp_path, fall, hook):
    write_video(tmp_path / "short.mp4", fall[:20])
    settings = {
        "cameras": {"hall": {"url": "short.mp4", **QUICKLY_BLIND}},
        "notify": {"heartbeat": hook.url, "heartbeat_s": 1},
    }
    with Site(tmp_path, settings) as site:
        until(lambda: hook.requests)
        until(lambda: site.api.get("/healthz").status_code == 503)
        time.sleep(0.5)
        hook.requests.clear()
        time.sleep(2)
        assert hook.requests == []
        assert "the file has ended" in site.get("events")[0]["reason"]
