"""Changes one entry of a YAML text, and leaves every other character and all comments in place.

Libraries that load and dump again respell numbers and quotes, and drop the comments that follow a
deleted entry.
"""

import itertools
import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

import yaml

from lowlux.config.document import NOTHING

Plain = str | float | Sequence["Plain"] | Mapping[str, "Plain"]


class SharedError(Exception):
    """The place is reached through an alias, so it has no text of its own."""


@dataclass
class _Node:
    """`end` is just after its last character. A block's own end mark lies past later comments."""

    event: yaml.Event
    end: int
    children: list["_Node"] = field(default_factory=list)

    @property
    def start(self) -> int:
        assert self.event.start_mark
        return self.event.start_mark.index

    @property
    def column(self) -> int:
        assert self.event.start_mark
        return self.event.start_mark.column

    @property
    def text(self) -> str | None:
        return self.event.value if isinstance(self.event, yaml.ScalarEvent) else None

    @property
    def is_flow(self) -> bool:
        return isinstance(self.event, yaml.CollectionStartEvent) and bool(self.event.flow_style)

    def entry(self, name: str) -> tuple["_Node", "_Node"] | None:
        """A mapping's key and value. The very spelling goes before another letter case."""
        pairs = list(zip(self.children[::2], self.children[1::2], strict=True))
        exact = (pair for pair in pairs if pair[0].text == name)
        folded = (pair for pair in pairs if (pair[0].text or "").lower() == name)
        return next(itertools.chain(exact, folded if isinstance(name, Setting) else ()), None)


class Setting(str):
    """A key that may be in any letter case, unlike a name."""


def _node(event: yaml.Event, rest: Iterator[yaml.Event]) -> _Node:
    assert event.end_mark
    node = _Node(event, event.end_mark.index)
    if isinstance(event, yaml.CollectionStartEvent):
        while not isinstance(inner := next(rest), yaml.CollectionEndEvent):
            node.children.append(_node(inner, rest))
        assert inner.end_mark
        node.end = inner.end_mark.index if node.is_flow else node.children[-1].end
    return node


def _root(text: str) -> _Node:
    events = yaml.parse(text, yaml.CBaseLoader)
    return _node(next(e for e in events if isinstance(e, yaml.NodeEvent)), events)


def _flow(value: Plain) -> str:
    if isinstance(value, str):
        if re.fullmatch(r"\w+( \w+)*", value) and value not in NOTHING:
            return value
        return yaml.dump(value, default_style='"', allow_unicode=True, width=10**6).strip()
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{_flow(str(k))}: {_flow(v)}" for k, v in value.items()) + "}"
    if isinstance(value, Sequence):
        return "[" + ", ".join(map(_flow, value)) + "]"
    return json.dumps(value)


def _comments(text: str, start: int, end: int) -> list[str]:
    """Those between two places. Whatever no token covers is white space or a comment."""
    marks = ((token.start_mark, token.end_mark) for token in yaml.scan(text, yaml.CBaseLoader))
    spans = [(a.index, b.index) for a, b in marks if a and b and start <= a.index <= end]
    gaps = (text[first[1] : second[0]] for first, second in itertools.pairwise(spans))
    return [comment for gap in gaps for comment in re.findall(r"#.*", gap)]


def _replaced(text: str, key: _Node, end: int, entry: str) -> str:
    """Comments inside the old entry move above the new one."""
    start, indent = key.start, " " * key.column
    kept = "".join(f"{comment}\n{indent}" for comment in _comments(text, start, end))
    return text[:start] + kept + entry + text[end:]


def _entry(path: Sequence[str], value: Plain, column: int | None) -> str:
    """In block style from that column, or without one in flow style."""
    key = _flow(str(path[0]))
    if len(path) == 1:
        return f"{key}: {_flow(value)}"
    if column is None:
        return f"{key}: {{{_entry(path[1:], value, None)}}}"
    return f"{key}:\n{' ' * (column + 2)}{_entry(path[1:], value, column + 2)}"


def with_entry(text: str, path: Sequence[str], value: Plain) -> str:
    """Sections on the way that are missing or empty are made."""
    mapping = _root(text)
    while found := mapping.entry(path[0]):
        key, inner = found
        if len(path) == 1 or inner.text in NOTHING:
            entry = _entry([key.text or "", *path[1:]], value, _column(mapping))
            return _replaced(text, key, inner.end, entry)
        if not isinstance(inner.event, yaml.MappingStartEvent):
            raise SharedError
        mapping, path = inner, path[1:]
    entry, column = _entry(path, value, _column(mapping)), _column(mapping)
    if column is None:
        at = mapping.children[-1].end if mapping.children else mapping.end - 1
        return text[:at] + ", " * bool(mapping.children) + entry + text[at:]
    at = (text + "\n").index("\n", mapping.end - text.endswith("\n", 0, mapping.end))
    return f"{text[:at]}\n{' ' * column}{entry}{text[at:]}"


def _column(mapping: _Node) -> int | None:
    return None if mapping.is_flow else mapping.children[0].column


def _written_at(text: str, path: Sequence[str]) -> tuple[_Node, _Node, _Node] | None:
    """The mapping, the key and the value."""
    mapping = value = _root(text)
    for name in path:
        if not isinstance(value.event, yaml.MappingStartEvent) or not (found := value.entry(name)):
            return None
        mapping, (key, value) = value, found
    return mapping, key, value


def without_entry(text: str, path: Sequence[str]) -> str:
    if not (found := _written_at(text, path)):
        raise SharedError
    mapping, key, value = found
    if mapping.is_flow:
        comma = re.match(r"\s*, *", text[value.end :])
        return _replaced(text, key, value.end + (comma.end() if comma else 0), "")
    after = text[value.end :]
    before = _replaced(text, key, value.end, "").removesuffix(after)
    leaves_blank_line = after[:1] in ("\n", "")
    return (before.rstrip(" ").removesuffix("\n") if leaves_blank_line else before) + after


def has_entry(text: str, path: Sequence[str]) -> bool:
    """Whether it is written at that place, and not only merged in or aliased."""
    found = _written_at(text, path)
    return found is not None and not isinstance(found[2].event, yaml.AliasEvent)
