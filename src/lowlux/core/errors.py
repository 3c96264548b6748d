"""Problems that the user can mend. Each message is complete without a traceback."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

MAX_PROBLEMS = 20


class LowluxError(Exception):
    """Base of every error that lowlux raises on purpose."""


class InputError(LowluxError):
    """A video, image or output file could not be used. Other files are unaffected."""


class ConfigError(LowluxError):
    """The configuration, an option or a label table is wrong."""


class ModelError(LowluxError):
    """A pose model is missing, damaged or cannot be fetched."""


class ModelUnavailableError(ModelError):
    """A model is not in the models folder, and its source cannot be reached."""


def refusal(problems: Sequence[str]) -> ConfigError:
    """It names them all at once, so that mending a file takes one round."""
    more = [f"and {len(problems) - MAX_PROBLEMS} more"] * (len(problems) > MAX_PROBLEMS)
    return ConfigError("\n".join([*problems[:MAX_PROBLEMS], *more]))


def refuse(problems: Sequence[str]) -> None:
    if problems:
        raise refusal(problems)


@contextmanager
def naming(place: str) -> Iterator[None]:
    """Says which part of the config an error is about."""
    try:
        yield
    except ConfigError as error:
        raise ConfigError(f"{place}: {error}") from None
