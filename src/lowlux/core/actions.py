"""The actions that the shipped recogniser knows, and how users' names for actions are compared."""

import re
import unicodedata

NONE, FALL, LIE_DOWN = "none", "fall", "lie_down"
ACTIONS = (
    *(NONE, FALL, LIE_DOWN, "get_up"),
    *("drink", "jump", "pick", "push", "run", "sit", "stand_up", "turn", "walk", "wave"),
)


def action_name(typed: str) -> str:
    """`Stand up`, `stand-up` and `STAND_UP` are one action."""
    plain = unicodedata.normalize("NFKC", typed).casefold()  # macOS spells folders' accents apart
    return "_".join(re.findall(r"[^\s\x00-\x1f_-]+", plain))
