"""Notices in words, for phones and e-mail, through Apprise."""

import copy
from collections.abc import Sequence
from datetime import datetime, tzinfo

from apprise import Apprise, AppriseAsset, NotifyBase, NotifyFormat, NotifyType, OverflowMode
from apprise.attachment.memory import AttachMemory

from lowlux.core.errors import ConfigError
from lowlux.service.alarm import TITLES, Message, State
from lowlux.service.delivery.destination import Destination, RefusedError

PREFIXES: dict[State, str] = {
    "raised": "",
    "reminder": "Not acknowledged: ",
    "acknowledged": "Acknowledged: ",
    "ended": "Over: ",
}
MAX_LINES = 20
MAX_NAMED = 3
MAX_TRIES = 4  # for one of several recipients, once another has the notice


class People(Destination):
    gathers = True
    longest_wait_s = 30.0  # these services ration requests

    def __init__(self, url: str, local_time: tzinfo | None) -> None:
        # Without the addresses of Apprise's own icons, which phones would fetch from elsewhere.
        asset = AppriseAsset(
            app_id="lowlux",
            app_desc="lowlux",
            image_url_mask="",
            app_url="",
            service_timeout=0,  # or a slow send would go on unseen, and its retry arrive as well
        )
        asset.image_url_logo = ""
        if (service := Apprise.instantiate(url.strip(), asset)) is None:
            raise ConfigError("Apprise cannot use its url; see Apprise's list of services")
        if service.overflow_mode == OverflowMode.UPSTREAM:  # or a long notice is refused for ever
            service.overflow_mode = OverflowMode.TRUNCATE
        self._recipients = [Apprise(each, asset) for each in _one_by_one(service)]
        self._local_time = local_time
        self._unfinished: dict[str, tuple[int, list[Apprise]]] = {}  # tries, and who lacks it

    def send(self, messages: Sequence[Message], picture: bytes | None) -> None:
        """One mistyped recipient must not flood the others, or hold up their later notices."""
        id = messages[-1].message_id
        tries, lacking = self._unfinished.pop(id, (0, self._recipients))
        lacking = [each for each in lacking if not self._tell(each, messages, picture)]
        if len(lacking) == len(self._recipients):
            raise RefusedError("the service did not take the notice")
        self.trouble = "one of its recipients is refused" if lacking else None
        if self.trouble and tries + 1 < MAX_TRIES:
            self._unfinished[id] = tries + 1, lacking
            raise RefusedError(self.trouble)

    def _tell(self, recipient: Apprise, messages: Sequence[Message], picture: bytes | None) -> bool:
        title, body = notice(messages, self._local_time)
        is_alarming = messages[0].state in ("raised", "reminder")
        level = NotifyType.FAILURE if is_alarming else NotifyType.SUCCESS
        attachments = [AttachMemory(picture, "snapshot.jpg", "image/jpeg")] if picture else []
        return any(
            recipient.notify(body, title, level, NotifyFormat.TEXT, attach=attachment)
            for attachment in (*attachments, None)  # the words matter more than the picture
        )


def _one_by_one(service: NotifyBase) -> list[NotifyBase]:
    """A copy for each recipient, where Apprise keeps them in a list."""
    for name in ("targets", "topics"):
        if isinstance(recipients := getattr(service, name, None), list) and len(service) > 1:
            copies = [copy.copy(service) for _ in recipients]
            for each, recipient in zip(copies, recipients, strict=True):
                setattr(each, name, [recipient])
            if sum(map(len, copies)) == len(service):
                return copies
    return [service]


def notice(messages: Sequence[Message], local_time: tzinfo | None) -> tuple[str, str]:
    """The title and the body, for messages of one kind and state."""

    def clock(at: datetime) -> str:
        return f"{at.astimezone(local_time):%a %d %b %H:%M:%S}"

    def line(message: Message) -> str:
        place = ", ".join(filter(None, (message.camera, *message.also_seen_by))) or "lowlux"
        words = f"{place}, {clock(message.raised_at)}: {message.reason}."
        if message.acknowledged_by:
            words += f" Acknowledged by {message.acknowledged_by}."
        return words + (f" Ended {clock(message.ended_at)}." if message.ended_at else "")

    first = messages[0]
    places = list(dict.fromkeys(filter(None, (message.camera for message in messages))))
    where = ", ".join(places) if len(places) <= MAX_NAMED else f"{len(places)} cameras"
    title = f"{PREFIXES[first.state]}{TITLES[first.kind]}" + (f" ({where})" if where else "")
    title = "A test of lowlux" if first.cause == "test" else title  # it must frighten nobody
    more = [f"And {len(messages) - MAX_LINES} more."] * (len(messages) > MAX_LINES)
    return " ".join(title.split()), "\n".join([*map(line, messages[:MAX_LINES]), *more])
