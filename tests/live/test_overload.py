"""More frames than there is time for, with a stand-in for a slow or broken machine."""

import time
from contextlib import closing, contextmanager
from functools import partial

from support.servers import until
from support.videos import write_video

from lowlux.config.site import Site
from lowlux.driver import Driver
from lowlux.service import upkeep
from lowlux.service.cameras.crew import LocalCrew
from lowlux.service.service import Service
from lowlux.service.store.database import Database


@contextmanager
def serving(tmp_path, fall, yolo, *names):
    write_video(tmp_path / "walk.mp4", fall[:20])
    camera = {"url": "walk.mp4", "loop": True, "timers": {"camera_blind_s": 1}}
    site = Site(cameras=dict.fromkeys(names, camera), data_dir=tmp_path / "data")
    with closing(Database(site.data_dir)) as database:
        service = Service(tmp_path / "site.yaml", site, database, partial(LocalCrew, yolo))
        with service.running():
            yield service


def test_a_starved_camera_says_so_and_its_frames_do_not_pile_up(tmp_path, fall, yolo, monkeypatch):
    begin, taken_s = Driver.begin, []

    def slowly(driver, frame):
        time.sleep(0.6)
        taken_s.append(frame.time_s)
        return begin(driver, frame)

    monkeypatch.setattr(Driver, "begin", slowly)
    with serving(tmp_path, fall, yolo, "hall") as service:
        (alarm,) = until(service.desk.alarms.open)
        assert alarm.cause == "overloaded"
        assert len(taken_s) < 5 * taken_s[-1]
        monkeypatch.undo()
        until(lambda: not service.desk.alarms.get(alarm.id).is_open)


def test_a_pipeline_that_keeps_failing_is_reported_and_disturbs_no_other(
    tmp_path, fall, yolo, monkeypatch
):
    monkeypatch.setattr(upkeep, "STUCK_S", 3)
    with serving(tmp_path, fall, yolo, "good", "bad") as service:
        monkeypatch.setattr(service.watchers["bad"].recorder, "add", lambda _: 1 / 0)
        faults = lambda: [a.subject for a in service.desk.alarms.open() if a.subject]  # noqa: E731
        until(lambda: faults() == ["bad"])
        assert service.watchers["good"].tally().analysed
        monkeypatch.undo()
        until(lambda: not faults())
