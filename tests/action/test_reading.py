import numpy as np
import pytest
from support.actors import Stage, actor

from lowlux.action.recogniser import Recogniser
from lowlux.action.trail import BOX

FALLS = actor((0, "stand"), (4, "stand"), (4.7, "lie"))


def tops_read(seconds, person, **settings):
    """How high they stood in each window that was read."""
    shipped, tops = Recogniser(), []

    def recognise(window):
        tops.append(window[-1, BOX][1])
        return shipped.read(window)

    Stage(recognise=recognise, settings=settings).run(seconds, person)
    return np.array(tops)


def test_someone_calm_is_read_half_as_often_unless_their_actions_count():
    calm, watched = (len(tops_read(4, FALLS, action_events=names)) for names in ([], ["wave"]))
    assert calm == pytest.approx(watched / 2, abs=1)


def test_a_drop_is_read_at_the_full_rate():
    calm, watched = (tops_read(7, FALLS, action_events=names) for names in ([], ["wave"]))
    assert (calm > calm[0] + 20).sum() >= (watched > watched[0] + 20).sum() > 10
