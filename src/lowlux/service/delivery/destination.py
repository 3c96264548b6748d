"""What the courier asks of a destination."""

import ssl
from abc import ABC, abstractmethod
from collections.abc import Sequence

from lowlux.core.errors import LowluxError
from lowlux.service.alarm import Message

TIMEOUT_S = 5.0


class DeliveryError(LowluxError):
    """Its words are ours. A library's may quote an address with a token in it."""


class RefusedError(DeliveryError):
    """The destination is there, and may take other messages."""


class Destination(ABC):
    """
    Attributes:
        gathers: It tells people, so messages of one kind go as one notice.
        longest_wait_s: Between tries.
        trouble: What is wrong with a standing connection, even while there is nothing to send.
    """

    gathers = False
    longest_wait_s = 5.0
    trouble: str | None = None

    @abstractmethod
    def send(self, messages: Sequence[Message], picture: bytes | None) -> None:
        """Returns once the other side has confirmed them, and else raises `DeliveryError`."""


def in_words(error: BaseException | None) -> str:
    """The cause of a failed connection."""
    while error:
        if isinstance(error, ssl.SSLCertVerificationError):
            return f"its certificate is not trusted ({error.verify_message})"
        if isinstance(error, ssl.SSLError):
            return "TLS failed; does it speak TLS on that port?"
        if isinstance(error, TimeoutError):
            break
        if isinstance(error, OSError) and error.strerror:
            return error.strerror.lower()
        error = error.__cause__ or error.__context__
    return "it does not answer"
