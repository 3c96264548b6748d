"""Whether a depth camera still sees the room that it has learned."""

from lowlux.core.arrays import Floats
from lowlux.health.fault import Fault

TOO_NEAR_M = 0.4
LEAST_READINGS, LEAST_KEPT = 0.02, 0.25  # of the picture; of those that the room has
DIFFERS_M, DIFFERS_SHARE = 0.1, 0.03
FARTHER, DIFFERENT, ALL_DIFFERENT = 0.15, 0.45, 0.75  # shares of the room's pixels


def covered(time_s: float, depth: Floats, room: Floats | None) -> Fault | None:
    usual = 0 if room is None else float((room > TOO_NEAR_M).mean())
    if (depth > TOO_NEAR_M).mean() >= max(LEAST_READINGS, LEAST_KEPT * usual):
        return None
    return Fault("covered", "covered: it gets hardly any readings", time_s)


def is_elsewhere(depth: Floats, room: Floats) -> bool:
    """People only ever bring surfaces nearer, and seldom nearly all of them."""
    both = (depth > 0) & (room > 0)
    gap, margin = (depth - room)[both], DIFFERS_M + DIFFERS_SHARE * room[both]
    if len(gap) < 0.1 * room.size:
        return False
    farther, different = (gap > margin).mean(), (abs(gap) > margin).mean()
    return bool(different > ALL_DIFFERENT or (farther > FARTHER and different > DIFFERENT))
