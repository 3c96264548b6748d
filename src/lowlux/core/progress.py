"""How long work tells how far it is."""

from collections.abc import Callable
from contextlib import AbstractContextManager

Progress = Callable[[float, float | None], None]  # how much is done, of a total if that is known
ProgressBar = Callable[[str], AbstractContextManager[Progress]]  # one for each named step
