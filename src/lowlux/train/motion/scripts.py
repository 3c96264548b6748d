"""Random scripts for the puppet: falls, and the things that look like them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

import numpy as np
from numpy.random import Generator

from lowlux.train.motion.puppet import Furniture

Item = TypeVar("Item")
FORWARDS, SIDEWAYS, BACKWARDS = 0.0, np.pi / 2, np.pi
LIMP = 0.01


@dataclass(frozen=True)
class Move:
    """Towards a stance, or keeping the last one if it is None.

    Attributes:
        tone: Of the muscles: 1 is full, and 0 a rag doll.
        balance: 1 keeps the pelvis as the stance has it, and 0 lets it topple.
        grip: The friction of floor and furniture.
        shove: On the chest, in newtons, and its bearing from straight ahead to the leading side.
        swaps: The stance is taken with the other side leading.
    """

    stance: str | None
    seconds: float
    tone: float = 1.0
    balance: float = 1.0
    grip: float = 0.7
    shove: tuple[float, float] = (0.0, 0.0)
    swaps: bool = False


@dataclass(frozen=True)
class Script:
    """`kind` is as a take's. `lead_in` is played first, and no fall begins in it.

    Without furniture, recorded motion can take the lead-in's place.
    """

    kind: str
    moves: Sequence[Move]
    lead_in: Sequence[Move] = field(default_factory=list)
    furniture: Furniture | None = None
    lands_on_it: bool = False
    walking: bool = False


def _any(rng: Generator, *choices: Item) -> Item:
    return choices[rng.integers(len(choices))]


def _through(stances: str, rng: Generator, pace_s: float | None = None) -> list[Move]:
    """Under control all the way, briskly or slowly, with a pause here and there."""
    pace_s = pace_s or rng.uniform(0.55, 1.4)
    moves = []
    for name in stances.split(", "):
        moves.append(Move(name, pace_s * rng.uniform(0.8, 1.25)))
        if rng.random() < 0.2:
            moves.append(Move(None, rng.uniform(0.1, 0.9)))
    return moves


def _stay(rng: Generator, moves: Sequence[Move], seconds: float = 3.0) -> list[Move]:
    """Some fidget, and some go slack, so that neither tells a fall from a rest."""
    name = next(move.stance for move in reversed(moves) if move.stance)
    if name in ("prone", "supine", "side", "abed", "curl") and rng.random() < 0.5:
        return [*moves, Move(None, seconds, rng.uniform(LIMP, 0.1), 0)]
    return [*moves, *[Move(_any(rng, name, None), seconds / 2) for _ in range(2)]]


def steps(rng: Generator, count: int) -> list[Move]:
    step_s = rng.uniform(0.24, 0.36)
    return [
        Move(name, step_s, grip=1.0, swaps=bool(step % 2))
        for step in range(count)
        for name in ("stride", "swing")
    ]


def _reflex(bearing: float) -> str:
    return "brace" if np.cos(bearing) > 0.5 else "catch" if np.cos(bearing) < -0.5 else "fend"


def _topple(rng: Generator, bearing: float, newtons: float, braced: bool) -> list[Move]:
    """From losing balance to lying still, or stirring."""
    tone = rng.uniform(0.08, 0.5) if braced else LIMP * rng.uniform(0.5, 4)
    reflex, shove = _reflex(bearing) if braced else None, (newtons, rng.normal(bearing, 0.25))
    after = _any(rng, None, None, "supine", "side", "prone", "prone")
    return [
        Move(reflex, rng.uniform(0.3, 0.6), tone, 0, shove=shove),
        Move(_any(rng, None, after), rng.uniform(0.3, 0.7), tone, 0, shove=(newtons / 3, bearing)),
        Move(after, 1.0, min(tone, 0.15), 0, rng.uniform(0.2, 0.7)),
        Move(_any(rng, after, "side", "supine"), 2.6, _any(rng, LIMP, LIMP, 0.05, 0.15), 0),
    ]


def _bearing(rng: Generator) -> float:
    return rng.uniform(FORWARDS, BACKWARDS)


def trip(rng: Generator) -> Script:
    stagger = [Move("lurch", rng.uniform(0.2, 0.4), 0.7, 0.1, 1.5)] * (rng.random() < 0.5)
    fall = _topple(rng, FORWARDS, rng.uniform(80, 250), rng.random() < 0.8)
    return Script("fall", [*stagger, *fall], walking=True)


def slip(rng: Generator) -> Script:
    skid = Move("flail", rng.uniform(0.25, 0.5), 0.4, 0, 0.03, (rng.uniform(80, 250), BACKWARDS))
    fall = _topple(rng, rng.uniform(2, BACKWARDS), 60, rng.random() < 0.7)
    return Script("fall", [skid, *fall], walking=True)


def faint(rng: Generator) -> Script:
    return Script("fall", _topple(rng, _bearing(rng), rng.uniform(10, 70), braced=False))


def overbalance(rng: Generator) -> Script:
    """Stiff at first, like a tree."""
    bearing = _bearing(rng)
    lean = Move(None, rng.uniform(0.3, 0.8), 0.8, 0, shove=(rng.uniform(40, 110), bearing))
    return Script("fall", [lean, *_topple(rng, bearing, 40, rng.random() < 0.7)])


def slow_collapse(rng: Generator) -> Script:
    sag = Move(_any(rng, "perch", "squat", "kneel", "bend", "heels"), rng.uniform(1, 2.8), 0.3, 0.2)
    return Script("fall", [sag, *_topple(rng, _bearing(rng), rng.uniform(30, 90), braced=False)])


def broken_fall(rng: Generator) -> Script:
    """Knees, seat or hands take the first blow, and the rest follows without a pause."""
    first, bearing = _any(
        rng,
        *[(name, FORWARDS) for name in ("kneel", "lunge", "crouch", "fours")],
        *[(name, BACKWARDS) for name in ("squat", "sit back", "perch")],
        *[(name, SIDEWAYS) for name in ("squat", "side sit", "lunge")],
    )
    drop = Move(first, rng.uniform(0.35, 0.8), 0.5, rng.uniform(0.05, 0.5), shove=(50, bearing))
    return Script("fall", [drop, *_topple(rng, bearing, rng.uniform(100, 240), braced=True)])


def fall_on_seat(rng: Generator) -> Script:
    """They end sitting on the floor."""
    drop = Move("catch", rng.uniform(0.4, 0.6), 0.1, 0, 0.15, (rng.uniform(20, 80), BACKWARDS))
    return Script("fall", _stay(rng, [drop, Move("floor", 0.5, 0.4, 0.3)]))


def _chair(rng: Generator) -> Furniture:
    return Furniture(0.42, rng.uniform(0.36, 0.48), 0.42)


def _bed(rng: Generator) -> Furniture:
    return Furniture(2.6, rng.uniform(0.3, 0.55), rng.uniform(0.9, 1.8))


def _seated(rng: Generator) -> list[Move]:
    return [*_through("perch, chair", rng, 0.7), Move("chair", rng.uniform(1.5, 4))]


def off_a_chair(rng: Generator) -> Script:
    bearing = rng.uniform(0.2, 1.9)
    droop = [Move("slump", rng.uniform(0.6, 2), 0.4, 0.3)] * (rng.random() < 0.5)
    lean = Move(None, rng.uniform(0.5, 1), 0.2, 0, 0.4, (rng.uniform(110, 200), bearing))
    fall = _topple(rng, bearing, 120, rng.random() < 0.6)
    return Script("fall", [*droop, lean, *fall], _seated(rng), _chair(rng))


def sink_off_a_chair(rng: Generator) -> Script:
    """Slowly and on their hands. Nobody goes from a chair to lying on the floor for comfort."""
    ways = (
        "fours, side",
        "fours, prone",
        "crouch, side",
        "fours, side prop, supine",
        "side sit, side",
        "peer, side",
    )
    each_s, lean = rng.uniform(0.5, 1.0), (rng.uniform(60, 160), rng.uniform(FORWARDS, SIDEWAYS))
    droop = Move("slump", rng.uniform(0.6, 1.6), 0.5, 0.6)
    first, *rest = _any(rng, *ways).split(", ")
    moves = [Move(first, each_s, 0.5, 0.3, 0.4, lean), *(Move(n, each_s, 0.4, 0.3) for n in rest)]
    return Script("fall", _stay(rng, [droop, *moves], 3.5), _seated(rng), _chair(rng))


def slide_off_a_chair(rng: Generator) -> Script:
    slouch = Move("lounge", rng.uniform(0.8, 2), 0.3, 0.5, 0.3)
    slide = Move("floor", rng.uniform(0.6, 1.2), 0.1, 0.2, 0.03, (rng.uniform(90, 160), FORWARDS))
    rest = _any(rng, [Move(None, 3.5, 0.08, 0.05)], _topple(rng, SIDEWAYS, 70, braced=False))
    return Script("fall", [slouch, slide, *rest], _seated(rng), _chair(rng))


def _into_bed(rng: Generator) -> list[Move]:
    ways = ("side prop, curl", "legs up, abed", "side sit, curl, abed", "recline, supine", "curl")
    return _through(_any(rng, *ways), rng, rng.uniform(0.45, 1.5))


def out_of_bed(rng: Generator) -> Script:
    abed = [*_through("perch, chair, side prop, curl", rng, 0.7), Move(None, 3)]
    roll = Move("prone", rng.uniform(0.7, 1.2), 0.1, 0, 0.3, (rng.uniform(220, 320), FORWARDS))
    return Script("fall", [roll, *_topple(rng, FORWARDS, 90, braced=False)], abed, _bed(rng))


def onto_a_bed(rng: Generator) -> Script:
    fall = _topple(rng, BACKWARDS, rng.uniform(150, 260), rng.random() < 0.5)
    return Script("fall", fall, furniture=_bed(rng), lands_on_it=True)


_TO_THE_FLOOR = (
    "squat, sit back, floor, recline, supine",
    "squat, sit back, recline, supine",
    "crouch, sit back, floor, recline, supine",
    "bend, side sit, floor, recline, supine",
    "crouch, sit back, floor, supine",
    "crouch, side sit, side prop, side",
    "crouch, side sit, recline, supine",
    "lunge, heels, side sit, side",
    "lunge, side sit, floor, supine",
    "lunge, fours, side sit, side prop, supine",
    "lunge, kneel, fours, elbows, prone",
    "crouch, fours, elbows",
    "crouch, fours, prone",
    "crouch, fours, side prop, side",
    "bend, fours, plank, prone",
    "bend, crouch, plank, elbows",
    "squat, kneel, fours, peer, side",
    "tie shoe, fours, prone",
)


def tumble(rng: Generator) -> Script:
    """The same ways down as on purpose, in one rush, so that the way does not tell the label."""
    way = _any(rng, *_TO_THE_FLOOR).split(", ")
    way = way[:-1][:: 1 + len(way) // 4] + way[-1:]
    each_s = rng.uniform(0.8, 1.5) / len(way)
    return Script("fall", _stay(rng, [Move(name, each_s, 0.5, 0.4) for name in way], 3.5))


def fall_and_rise(rng: Generator) -> Script:
    forwards = rng.random() < 0.5
    fall = _topple(rng, FORWARDS if forwards else BACKWARDS, 160, braced=True)[:2]
    lie = Move("elbows" if forwards else "recline", rng.uniform(0.5, 2), 0.3, 0.2)
    way = "fours, crouch, stand" if forwards else "side sit, crouch, stand"
    return Script("fall", _stay(rng, [*fall, lie, *_through(way, rng, rng.uniform(0.4, 1))], 2))


def _back_up(way_down: str) -> str:
    return ", ".join([*way_down.split(", ")[-2::-1], "stand"])


def lie_on_the_floor(rng: Generator) -> Script:
    way = _any(rng, *_TO_THE_FLOOR)
    down = _through(way, rng)
    if rng.random() < 0.4:  # the fit drop onto their seat or hands, and only then take their time
        first, second, rest = way.split(", ", 2)
        pause = Move(None, rng.uniform(0.2, 1.2))
        down = [
            *_through(f"{first}, {second}", rng, rng.uniform(0.4, 0.7)),
            pause,
            *_through(rest, rng),
        ]
    if rng.random() < 0.6:
        return Script("lie_down", _stay(rng, down))
    down = _stay(rng, down, rng.uniform(0.4, 3))
    return Script("lie_down", _stay(rng, [*down, *_through(_back_up(way), rng)], 1))


def lie_on_a_bed(rng: Generator) -> Script:
    """Many flop down in one movement, as the bed is soft."""
    sit = [*_through("perch, chair", rng), Move(None, _any(rng, 0.1, 0.5, 2))]
    sit = _any(rng, sit, _through(_any(rng, "perch, chair", "perch, lounge"), rng, 0.45))
    moves = _stay(rng, [*sit, *_into_bed(rng)])
    if rng.random() < 0.3:
        moves += _through("side sit, chair, perch, stand", rng)
    return Script("lie_down", moves, furniture=_bed(rng), lands_on_it=True)


def get_low(rng: Generator) -> Script:
    way = _any(
        rng,
        *("bend", "squat", "crouch", "lunge", "bend, crouch", "lunge, tie shoe", "lunge, kneel"),
        *("squat, heels", "crouch, fours", "lunge, fours, peer", "squat, sit back, floor"),
        *("crouch, side sit", "crouch, fours, plank", "lunge, side sit, floor"),
        *("bend, fours", "squat, fours", "bend, fours, peer"),
    )
    down = _stay(rng, _through(way, rng), rng.uniform(1, 4))
    kind = "pick" if way in ("bend", "crouch") else "kneel"
    return Script(kind, _stay(rng, [*down, *_through(_back_up(way), rng)], 1))


def take_a_seat(rng: Generator) -> Script:
    """Some drop into it."""
    sit = _through(_any(rng, "perch, chair", "perch, lounge"), rng, rng.uniform(0.3, 1))
    seated = _stay(rng, [*sit, *_through(_any(rng, "chair", "lounge", "slump"), rng)])
    moves = _stay(rng, [*seated, *_through("perch, stand", rng)], 1.5)
    return Script("sit", moves, furniture=_any(rng, _chair, _bed)(rng))


def stumble(rng: Generator) -> Script:
    lurch = Move("lurch", rng.uniform(0.25, 0.4), shove=(rng.uniform(50, 200), FORWARDS))
    return Script(
        "stumble", _stay(rng, [lurch, *_through("perch, stand", rng, 0.5)], 2), walking=True
    )


def stroll(rng: Generator) -> Script:
    return Script(
        "walk", _stay(rng, [*steps(rng, int(rng.integers(4, 10))), Move("stand", 0.5)], 4)
    )


def wave(rng: Generator) -> Script:
    """Nearly all of the recorded waving is someone directing traffic."""
    way, swing_s = _any(rng, "wave", "hail", "greet"), rng.uniform(0.22, 0.5)
    swings = [Move(f"{way} {end}", swing_s) for end in ("in", "out")] * int(rng.integers(2, 7))
    return Script("wave", _stay(rng, [Move(f"{way} out", 0.5), *swings, Move("stand", 0.6)], 2))


# Each script, and how often it is played.
SCRIPTS: dict[Callable[[Generator], Script], float] = {
    **{trip: 5, slip: 4, faint: 5, overbalance: 8, slow_collapse: 4, broken_fall: 8, tumble: 6},
    **{
        fall_on_seat: 1.5,
        off_a_chair: 6,
        sink_off_a_chair: 5,
        slide_off_a_chair: 3,
        out_of_bed: 1.5,
        onto_a_bed: 1,
        fall_and_rise: 2,
    },
    **{
        lie_on_the_floor: 22,
        lie_on_a_bed: 12,
        get_low: 11,
        take_a_seat: 7,
        stumble: 2,
        stroll: 3,
        wave: 4,
    },
}
