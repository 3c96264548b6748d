"""The steps of the light stage, which can be switched one by one."""

from typing import Literal, get_args

LightStep = Literal["merge", "gain", "denoise", "curve"]  # in the order in which they run
LightSteps = frozenset[LightStep]

ALL_STEPS: tuple[LightStep, ...] = get_args(LightStep)
DEFAULT_STEPS: LightSteps = frozenset({"merge", "gain", "denoise"})


def read_steps(given: object) -> LightSteps:
    """From a list or a text of names, or from `none`. Raises `ValueError` for anything else."""
    words = given if isinstance(given, list | tuple | set | frozenset) else [given]
    names = set(" ".join(map(str, words)).lower().replace(",", " ").split())
    if not names and isinstance(given, str):
        raise ValueError("is empty; say none to switch the light stage off")
    if names <= {"none", "off", "false"}:  # YAML reads `off` as false
        return frozenset()
    if names <= {"on", "true"}:
        return DEFAULT_STEPS
    if not names <= set(ALL_STEPS):
        raise ValueError(f"must be none, or some of {', '.join(ALL_STEPS)}")
    if "denoise" in names and "gain" not in names:
        raise ValueError("denoise works on brightened pictures, so it needs gain too")
    return frozenset(step for step in ALL_STEPS if step in names)
