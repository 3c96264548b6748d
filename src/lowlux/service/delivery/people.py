"""Notices in words, for phones and e-mail, through Apprise."""

from collections.abc import Sequence
from datetime import datetime, tzinfo

from apprise import Apprise, AppriseAsset, NotifyFormat, NotifyType
from apprise.attachment.memory import AttachMemory

from lowlux.core.errors import ConfigError
from lowlux.service.alarm import TITLES, Message, State
from lowlux.service.delivery.destination import DeliveryError, Destination

PREFIXES: dict[State, str] = {
    "raised": "",
    "reminder": "Not acknowledged: ",
    "acknowledged": "Acknowledged: ",
    "ended": "Over: ",
}
MAX_LINES = 20
MAX_NAMED = 3


class People(Destination):
    gathers = True
    longest_wait_s = 30.0  # these services ration requests

    def __init__(self, url: str, local_time: tzinfo | None) -> None:
        # Without the addresses of Apprise's own icons, which phones would fetch from elsewhere.
        asset = AppriseAsset(app_id="lowlux", app_desc="lowlux", image_url_mask="", app_url="")
        asset.image_url_logo = ""
        self._apprise, self._local_time = Apprise(asset=asset), local_time
        if not self._apprise.add([url.strip()]):
            raise ConfigError("Apprise cannot use its url; see Apprise's list of services")

    def send(self, messages: Sequence[Message], picture: bytes | None) -> None:
        title, body = notice(messages, self._local_time)
        is_alarming = messages[0].state in ("raised", "reminder")
        level = NotifyType.FAILURE if is_alarming else NotifyType.SUCCESS
        attachments = [AttachMemory(picture, "snapshot.jpg", "image/jpeg")] if picture else []
        for attachment in *attachments, None:  # the words matter more than the picture
            if self._apprise.notify(body, title, level, NotifyFormat.TEXT, attach=attachment):
                return
        raise DeliveryError("the service did not take the notice")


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
    more = [f"And {len(messages) - MAX_LINES} more."] * (len(messages) > MAX_LINES)
    return " ".join(title.split()), "\n".join([*map(line, messages[:MAX_LINES]), *more])
