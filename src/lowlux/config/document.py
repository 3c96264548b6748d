"""YAML as plain strings, lists and mappings, with the line on which each stands.

No scalar is given a type here. YAML would read `16:9` as 969 and a camera called `on` as true.
"""

import re

import yaml

from lowlux.core.errors import ConfigError

MAX_DEPTH = 16
MAX_VALUES = 500_000  # aliases count each time they are used
HINTS = {
    "\t": "use spaces, not tabs",
    "\N{NO-BREAK SPACE}": "there is a non-breaking space here",
    "```": "remove the ``` lines",
    "${": "put a value with ${ in quotes",
    ": @": "put a value that starts with @ in quotes",
}
SECRETS = {"password", "url", "secret", "heartbeat"}
NOTHING = {"", "~", "null", "Null", "NULL"}

Place = tuple[str | int, ...]


def _folded(place: Place) -> Place:
    return tuple(part.lower() if isinstance(part, str) else part for part in place)


class Document:
    def __init__(self, name: str, text: str) -> None:
        self._name, self._text = name, text
        self._lines: dict[Place, int] = {(): 1}
        self._values = 0
        try:
            self._check_depth(text)
            root = yaml.compose(text, yaml.CBaseLoader)
        except yaml.MarkedYAMLError as error:
            # Neither the line nor anything quoted from it is shown: it may hold a password.
            problem = re.sub(r" '\w[^']+'", "", error.problem or "").removeprefix("but ")
            line = error.problem_mark.line + 1 if error.problem_mark else 1
            nearby = "".join(text.splitlines()[max(line - 2, 0) : line])
            hints = [hint for character, hint in HINTS.items() if character in nearby]
            raise self._error(line, "; ".join([f"not valid YAML: {problem}", *hints])) from None
        except yaml.YAMLError:
            raise ConfigError(f"{name}: not a YAML text file") from None
        self.data = {} if root is None else self._plain(root, ())

    def locate(self, place: Place) -> str:
        """The file and line of a value, or of the nearest section around it."""
        while _folded(place) not in self._lines:
            place = place[:-1]
        return f"{self._name}, line {self._lines[_folded(place)]}"

    def _error(self, line: int, problem: str) -> ConfigError:
        return ConfigError(f"{self._name}, line {line}: {problem}")

    def _has_colon(self, key: yaml.Node) -> bool:
        return self._text.startswith(":", key.end_mark.index)

    def _check_depth(self, text: str) -> None:
        """Before composing, which recurses in C and would crash rather than raise."""
        depth = 0
        for event in yaml.parse(text, yaml.CBaseLoader):
            depth += isinstance(event, yaml.CollectionStartEvent)
            depth -= isinstance(event, yaml.CollectionEndEvent)
            if depth > MAX_DEPTH:
                raise ConfigError(f"{self._name}: nested deeper than the limit of {MAX_DEPTH}")

    def _plain(self, node: yaml.Node, place: Place, depth: int = 0) -> object:
        self._values += 1
        if self._values > MAX_VALUES or depth > MAX_DEPTH:
            limits = f"{MAX_VALUES:,} values or {MAX_DEPTH} levels"
            raise ConfigError(f"{self._name}: with its aliases it exceeds the limit of {limits}")
        self._lines.setdefault(_folded(place), node.start_mark.line + 1)
        if isinstance(node, yaml.MappingNode):
            return self._mapping(node, place, depth + 1)
        if isinstance(node, yaml.SequenceNode):
            return [self._plain(item, (*place, i), depth + 1) for i, item in enumerate(node.value)]
        assert isinstance(node, yaml.ScalarNode)
        return None if node.value in NOTHING and not node.style else node.value

    def _mapping(self, node: yaml.MappingNode, place: Place, depth: int) -> dict[str, object]:
        own: dict[str, object] = {}
        merged: dict[str, object] = {}
        for key_node, value_node in node.value:
            key, line = key_node.value, key_node.start_mark.line + 1
            if not isinstance(key, str):
                raise self._error(
                    line, "a key must be plain text; put values with { or [ in quotes"
                )
            # In {braces} a comma ends a value, and the rest of a secret would show as a key.
            lacks_colon = value_node.value == "" and not self._has_colon(key_node)
            if node.flow_style and SECRETS & set(map(str.lower, own)) and lacks_colon:
                raise self._error(line, "put a password or an address that holds a comma in quotes")
            if "://" in key:
                raise self._error(line, "an address belongs after `url:`, under a camera's name")
            if key in own:
                raise self._error(line, f"{key} is given twice; one would be lost")
            if key == "<<" and not key_node.style:
                sources = self._plain(value_node, place, depth)
                for source in sources if isinstance(sources, list) else [sources]:
                    if not isinstance(source, dict):
                        raise self._error(line, "<< takes a mapping, or a list of them")
                    merged = source | merged
            else:
                self._lines[_folded((*place, key))] = line
                own[key] = self._plain(value_node, (*place, key), depth)
        return merged | own
