from pathlib import Path

import numpy as np

from lowlux import Event
from lowlux.evaluate.falls import Clip, FallScore, score_falls
from lowlux.evaluate.trespass import Footstep, Stay, score_trespass


def test_fall_scores():
    def fall(name):
        return Clip(name, Path(name), True, 5, 6)

    alarms = {
        fall("caught"): [8],
        fall("twice"): [7, 20],
        fall("too early"): [3],
        Clip("false", Path("false"), False): [1, 2],
        Clip("quiet", Path("quiet"), False): [],
    }
    assert score_falls(alarms) == FallScore(3, 2, 2, 1, 2, 1.5, ["too early"], ["false"])


def test_an_alarm_counts_for_one_stay_of_the_person_at_its_feet():
    def stay(person, x, *times_s):
        return Stay("z", person, tuple(Footstep(t, np.array([x, 0.5]), 0.1) for t in times_s))

    def alarm(raised_s, x):
        return Event(1, "trespass", 0, raised_s, 1, "", zone="z", point=(x / 2, 0.5))

    stays = [stay("a", 0.2, 0, 5), stay("b", 0.9, 0, 5), stay("brief", 0.2, 9, 9.5)]
    score = score_trespass(stays, [alarm(1, 0.2), alarm(2, 0.2), alarm(9.4, 0.2)], aspect=2)
    assert (score.stays, score.caught, score.alarms, score.extra_alarms) == (2, 1, 3, 2)
    assert score.missed == ["z, track b, 0.0 to 5.0 s"]
