"""Which track an incident's person is now. Ids get lost and swapped, above all around a helper."""

from collections.abc import Set

from lowlux.alarm.body import CLEAR_SCORE, Body
from lowlux.alarm.cast import (
    BODY_LENGTH,
    HANDOVER_S,
    SAME_PLACE,
    VANISHED_S,
    Cast,
    is_beside,
    overlap,
)
from lowlux.alarm.incident import Incident
from lowlux.core.track import Track

NOBODY = 0  # track ids count from 1
SWAP_S = 3.0  # a body that was seen this lately has not been replaced by another
# How far from the place, in torsos, a new upright track may be the person who lay there.
RISES_WITHIN, WANDERS_WITHIN, WANDERS_FOR_S = 0.3, 4.0, 8.0


def lies_at(cast: Cast, id: int, incident: Incident) -> bool:
    if id not in cast.seen:
        return False
    moment = cast.histories[id].latest
    return moment.on_floor and overlap(moment.body, incident.place.body) > SAME_PLACE / 2


def is_covered_by(cast: Cast, id: int, incident: Incident) -> bool:
    """Whether this track, which is down, is only a second track of the incident's person."""
    theirs, ours = cast.histories[id], cast.histories.get(incident.track)
    if _is_same_body(cast, theirs.latest.body, incident):
        return True
    if ours is None or ours.origin != theirs.origin:
        return False
    return min(ours.latest.time_s, theirs.latest.time_s) < cast.time_s - VANISHED_S / 2


def is_double(incident: Incident, other: Incident) -> bool:
    """Two tracks have landed on one body, and its fall has been raised already."""
    ours, theirs = incident.place, other.place
    if incident.is_raised or not other.has_fallen or abs(ours.time_s - theirs.time_s) >= SWAP_S:
        return False
    both_clear = (
        ours.time_s == theirs.time_s and min(ours.body.score, theirs.body.score) >= CLEAR_SCORE
    )
    return not both_clear and overlap(ours.body, theirs.body) > SAME_PLACE


def note_helpers(cast: Cast, incident: Incident) -> None:
    """Remembers who is known to be someone else, and whether one has vanished at the place."""
    confirmed = {id for id in cast.seen if cast.tracks[id].confirmed}
    incident.helpers &= cast.tracks.keys()
    if lies_at(cast, incident.track, incident):
        incident.helpers |= {id for id in confirmed if not cast.histories[id].latest.on_floor}
    if len(confirmed) > 1:
        incident.helper_hidden = False
    for id in incident.helpers - cast.seen - {incident.track}:
        body = cast.histories[id].latest.body
        incident.helper_hidden |= is_beside(body, incident.place.body, 1) and not body.at_edge


def find_owner(cast: Cast, incident: Incident, owners: Set[int]) -> int:
    """`owners` are the tracks of all incidents."""
    if lies_at(cast, incident.track, incident):
        return incident.track
    others = [track for id, track in cast.tracks.items() if id not in owners]
    for takes_over in (_lies_in_their_place, _has_their_id_now, _reappears):
        if heir := next((track for track in others if takes_over(cast, track, incident)), None):
            return heir.id
    # Someone upright, out of nowhere, where a helper vanished too: that may be the helper.
    unseen_s = cast.time_s - incident.latest.time_s
    is_up = incident.track in cast.seen and not cast.histories[incident.track].latest.on_floor
    return NOBODY if is_up and incident.helper_hidden and unseen_s > HANDOVER_S else incident.track


def _is_same_body(cast: Cast, body: Body, incident: Incident) -> bool:
    """An old, unseen incident must not swallow someone else's fall on the same spot."""
    lately = cast.time_s - incident.place.time_s < SWAP_S
    return lately and overlap(body, incident.place.body) > SAME_PLACE


def _lies_in_their_place(cast: Cast, track: Track, incident: Incident) -> bool:
    if not lies_at(cast, track.id, incident):
        return False
    if track.id in incident.helpers and incident.track not in cast.seen:
        return False  # a helper who kneels over them, and hides them
    if track.silhouette and not track.confirmed:
        return False  # a shadow, for all that is known of it
    ours = cast.histories[incident.track].latest if incident.track in cast.seen else None
    if ours and not ours.posture.is_up and not track.confirmed:
        return False  # a faint second reading, which will soon be gone
    is_new = track.first_seen_s > cast.time_s - HANDOVER_S
    return is_new or _is_same_body(cast, cast.histories[track.id].latest.body, incident)


def _has_their_id_now(cast: Cast, track: Track, incident: Incident) -> bool:
    """A helper's track vanishes just as ours is suddenly upright: the ids were swapped."""
    if incident.track not in cast.seen or track.id in cast.seen or not track.confirmed:
        return False
    ours, theirs = cast.histories[incident.track].latest, cast.histories[track.id].latest
    sudden = incident.latest.on_floor and ours.posture.is_up
    just_vanished = cast.time_s - track.last_seen_s < HANDOVER_S
    return sudden and just_vanished and overlap(ours.body, theirs.body) > SAME_PLACE


def _reappears(cast: Cast, track: Track, incident: Incident) -> bool:
    history, was = cast.histories[track.id], incident.latest.body
    if incident.track in cast.seen or track.id not in cast.seen or not track.confirmed:
        return False
    if track.first_seen_s <= was.time_s:
        return False
    if history.latest.on_floor:
        never_up = history.stood is None or history.stood.time_s <= was.time_s
        return never_up and is_beside(history.latest.body, was, BODY_LENGTH)
    first = next(m.body for m in history.moments if m.time_s >= track.first_seen_s)
    entered = first.at_edge and not was.at_edge
    if entered or incident.helper_hidden or track.first_seen_s < cast.time_s - 2 * HANDOVER_S:
        return False
    # To end an alarm on the wrong person is the worse mistake, so once raised we ask for more.
    just_lost = track.first_seen_s - was.time_s < WANDERS_FOR_S
    may_wander = not incident.is_raised or (just_lost and not incident.place.on_floor)
    return is_beside(first, was, WANDERS_WITHIN if may_wander else RISES_WITHIN)
