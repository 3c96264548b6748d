import itertools
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.actors import actor, trail_of

from lowlux.action.recogniser import SHIPPED, Recogniser, fall_odds
from lowlux.action.trail import STEPS, joints_of
from lowlux.core.actions import ACTIONS
from lowlux.evaluate.action_labels import LabelledClip

torch = pytest.importorskip("torch", reason="needs the train extra")

from lowlux.train.actions import fall_check  # noqa: E402
from lowlux.train.actions.encoding import FEATURES, Design, Encoding  # noqa: E402
from lowlux.train.actions.examples import ClipExamples, Stretch, TakeExamples  # noqa: E402
from lowlux.train.actions.fitting import Fitting, Schedule, logits_of, losses  # noqa: E402
from lowlux.train.actions.graph import read_network  # noqa: E402
from lowlux.train.actions.mining import NearMisses  # noqa: E402
from lowlux.train.actions.network import ActionNetwork, in_windows  # noqa: E402
from lowlux.train.actions.split import validation_groups  # noqa: E402
from lowlux.train.motion.simulation import simulated_takes  # noqa: E402

TIMES_S = np.arange(60) / 10
TOPPLE = trail_of(actor((0, "stand"), (3, "stand"), (3.7, "lie")), TIMES_S)
STILL = trail_of(actor((0, "squat")), TIMES_S)
POLAR = slice(0, 17 * 7)


def encoded(window, **design):
    return Encoding(Design(**design))(torch.from_numpy(window)[None])[0].numpy()


@given(st.floats(-np.pi, np.pi))
def test_the_polar_part_ignores_a_turn_and_the_other_channels_keep_it(angle):
    window, sin, cos = STILL.window(5.5), np.sin(angle), np.cos(angle)
    turned = window.copy()
    joints_of(turned)[..., :2] = joints_of(window)[..., :2] @ np.array([[cos, sin], [-sin, cos]])
    before, after = encoded(window), encoded(turned)
    assert after[:, POLAR] == pytest.approx(before[:, POLAR], abs=1e-3)
    assert np.abs(after - before).max() >= abs(angle) / 4 - 1e-3


@pytest.mark.parametrize(
    ("steps", "masked"), [([20], True), ([20, 21], True), ([20, 21, 22], False), ([47], False)]
)
def test_the_mask_hides_spikes_but_not_changes_or_the_newest_frame(steps, masked):
    window = STILL.window(5.5)
    joints_of(window)[steps, :11, :2] += np.random.default_rng(0).normal(0, 150, (11, 2))
    hidden = np.flatnonzero(~encoded(window)[:, POLAR].any(axis=1))
    assert hidden.tolist() == steps * masked
    assert encoded(window)[steps, POLAR.stop :].any(axis=1).all()
    assert encoded(window, mask=False)[:, POLAR].any(axis=1).all()


@given(st.integers(0, 2**32), st.floats(0, 1))
def test_features_and_their_gradients_are_finite_whatever_is_missing(seed, share):
    rng, window = np.random.default_rng(seed), TOPPLE.window(5.5)
    joints_of(window)[rng.random((STEPS, 17)) < share] = 0
    window[rng.random(STEPS) < share] = 0
    rows = torch.from_numpy(window)[None].requires_grad_()
    features = Encoding(Design())(rows)
    features.sum().backward()
    assert features.shape == (1, STEPS, FEATURES)
    assert features.abs().max() < 6
    assert rows.grad.isfinite().all()


def test_every_window_ends_now():
    windows = in_windows(torch.arange(48.0)[None, :, None])[0, ..., 0]
    assert windows[:, [0, -1]].tolist() == [[32, 47], [16.5, 46.5], [1, 46]]


def test_the_shipped_graph_is_this_network():
    network, window = read_network(SHIPPED), TOPPLE.window(5)
    assert 450_000 < sum(weight.numel() for weight in network.parameters()) < 600_000
    assert Recogniser().run(window)[0] == pytest.approx(
        logits_of(network, window[None])[0], abs=1e-3
    )


def test_any_allowed_answer_is_right():
    logits = torch.tensor([[0.5, 0.25, 0.25]] * 2).log()
    allowed = torch.tensor([[True, False, False], [True, True, False]])
    assert (-losses(logits, allowed)).exp().tolist() == pytest.approx([0.5, 0.75])


def fitting(path, patience=None):
    torch.manual_seed(0)
    return Fitting(ActionNetwork(2, Design(), 0.1), Schedule(4, 6, 3e-3, patience), 0, path)


def draw(rng):
    pairs = enumerate((TOPPLE, STILL))
    stretches = [Stretch(trail, (4.5, 5.5), np.arange(2) == n, str(n)) for n, trail in pairs]
    return ClipExamples(stretches).draw(8, rng)


def test_training_learns_and_resumes_exactly(tmp_path):
    whole, resumed = fitting(tmp_path / "whole.pt"), fitting(tmp_path / "broken.pt")
    assert list(whole.run(draw)) == list(range(1, 25))
    list(itertools.islice(fitting(tmp_path / "broken.pt").run(draw), 14))
    assert list(resumed.run(draw)) == list(range(13, 25))
    windows = np.array([TOPPLE.window(5), STILL.window(5)])
    assert logits_of(whole.best, windows).argmax(axis=1).tolist() == [0, 1]
    assert logits_of(resumed.best, windows) == pytest.approx(logits_of(whole.best, windows))


def test_near_misses_are_no_falls_but_look_more_like_them_than_most():
    network, rng = read_network(SHIPPED), np.random.default_rng(0)
    source = TakeExamples(list(simulated_takes(12, 0)), {"none": 3, "fall": 1})
    mined, usual = NearMisses(network, [(source, 300)], rng).draw(30, rng), source.draw(100, rng)
    usual = usual[~usual.allowed[:, ACTIONS.index("fall")]]
    assert not mined.allowed[:, ACTIONS.index("fall")].any()
    hard, easy = (fall_odds(logits_of(network, b.windows), ACTIONS) for b in (mined, usual))
    assert np.median(hard) > np.quantile(easy, 0.8)


def test_training_stops_early_and_keeps_its_best_epoch(tmp_path):
    run, scores, seen = fitting(tmp_path / "run.pt", patience=2), iter([1.0, 2.0, 3.0, 0.0]), []

    def validate(network):
        seen.append(network.classify.bias.clone())
        return next(scores), 0.5

    list(run.run(draw, validate))
    assert (len(run.epochs), run.best_epoch) == (3, 1)
    assert torch.equal(run.best.classify.bias, seen[0])


@given(
    st.lists(st.tuples(st.sampled_from("abc"), st.sampled_from("123456")), min_size=1),
    st.integers(0, 9),
)
def test_validation_leaves_at_least_half_of_every_action(rows, seed):
    groups = validation_groups([LabelledClip("", Path(), *row) for row in rows], seed)
    for action in {label for label, _ in rows}:
        assert np.mean([group in groups for label, group in rows if label == action]) <= 0.5


def test_validation_takes_a_fifth_where_it_can():
    clips = [
        LabelledClip("", Path(), label, f"{label}{n // 2}") for label in "ab" for n in range(20)
    ]
    assert sorted(group[0] for group in validation_groups(clips, 0)) == list("aabb")


@pytest.mark.parametrize(
    ("shift", "passes"), [(0, True), (-3, False), (4, False)], ids=["as shipped", "deaf", "jumpy"]
)
def test_the_fall_check(monkeypatch, shift, passes):
    monkeypatch.setattr(fall_check, "TAKES", 30)
    monkeypatch.setattr(fall_check, "WINDOWS", 400)
    network = read_network(SHIPPED)
    network.classify.bias.data[ACTIONS.index("fall")] += shift
    check = fall_check.check_falls(network, ACTIONS)
    assert check.passed == passes
    assert check.shipped_caught > 60 and check.shipped_false < 10
