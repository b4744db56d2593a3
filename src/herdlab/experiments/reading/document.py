"""A YAML file that remembers its lines, so that a mistake can be named with its place."""

import json
import re
import unicodedata
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML, MappingNode, Node, ScalarNode, SequenceNode, YAMLError
from ruamel.yaml.error import MarkedYAMLError, YAMLWarning

from herdlab.core.parameters import ParameterError
from herdlab.experiments.reading.schema import MAX_BYTES, ExperimentError, bytes_of

MAX_VALUES = 200_000  # with every alias written out
_TAG = "tag:yaml.org,2002:"
_PLAIN = {_TAG + kind for kind in ("map", "seq", "str", "int", "float", "bool", "null")}
_READ_AS_TEXT = {_TAG + kind for kind in ("timestamp", "value")}


class Document:
    """`data` is the file's contents. Keys are text as typed, so `1.10` and `no` can be labels."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._root: Node | None = None
        yaml = YAML(typ="safe", pure=True)
        try:
            with warnings.catch_warnings(action="ignore", category=YAMLWarning):
                self._root = yaml.compose(self._text())
            if not isinstance(self._root, MappingNode):
                raise self._error_at(1, "expected the keys runs, algorithms and problems")
            self._check(self._root)
            self.data: dict[str, Any] = yaml.constructor.construct_document(self._root)
        except MarkedYAMLError as error:
            cause = ", ".join(filter(None, (error.context, error.problem)))
            raise self._error_at(error.problem_mark.line + 1, cause) from None
        except ExperimentError:
            raise
        except (YAMLError, ValueError, KeyError, RecursionError) as error:
            raise ExperimentError(f"{path}: not valid YAML: {error}".splitlines()[0]) from None

    def error(self, keys: tuple[str | None, ...], cause: str) -> ExperimentError:
        """An error on the line of the deepest of the nested `keys` that the file has."""
        node, line = self._root, 1
        for key in keys:
            for name, value in node.value if isinstance(node, MappingNode) else ():
                if name.value == key:
                    node, line = value, _line(name)
        return self._error_at(line, cause)

    @contextmanager
    def at(self, *keys: str, subject: str = "") -> Iterator[None]:
        """Add the line to errors raised in the block: that of `keys`, then of the error's key."""
        try:
            yield
        except ParameterError as error:
            cause = f"{subject}: {error}" if subject else str(error)
            raise self.error((*keys, error.key), cause) from None

    def _error_at(self, line: int, cause: str) -> ExperimentError:
        return ExperimentError(f"{self.path}:{line}: {cause}")

    def _text(self) -> str:
        data = bytes_of(self.path)
        if len(data) > MAX_BYTES:
            raise self._error_at(1, f"the file exceeds the limit of {MAX_BYTES >> 20} MiB")
        try:
            text = data.decode(json.detect_encoding(data)).replace("\xa0", " ")
        except UnicodeDecodeError as error:
            line = data.count(b"\n", 0, error.start) + 1
            raise self._error_at(line, "this is not UTF-8: save the file as UTF-8") from None
        # YAML refuses tabs, so they become spaces. If that gives a line the wrong depth, its key
        # is unknown there, which is reported.
        return "".join(line.rstrip().expandtabs(4) + "\n" for line in re.split(r"\r\n?|\n", text))

    def _check(self, root: Node) -> None:
        nodes = [root]
        for node in nodes:
            if len(nodes) > MAX_VALUES:
                raise self._error_at(_line(node), f"over the limit of {MAX_VALUES:,} values")
            if node.tag in _READ_AS_TEXT:
                node.tag = _TAG + "str"
            if node.tag not in _PLAIN:
                raise self._error_at(_line(node), f"the tag {node.tag} is not supported")
            if isinstance(node, MappingNode):
                self._check_keys(node)
                nodes += [value for _, value in node.value]
            elif isinstance(node, SequenceNode):
                nodes += node.value

    def _check_keys(self, mapping: MappingNode) -> None:
        lines: dict[str, int] = {}
        for key, _ in mapping.value:
            if not isinstance(key, ScalarNode):
                raise self._error_at(_line(key), "a key must be text: put it in quotes")
            key.value = unicodedata.normalize("NFC", key.value)
            if key.value in lines:
                cause = f"duplicate key {key.value!r} (first on line {lines[key.value]})"
                raise self._error_at(_line(key), cause)
            lines[key.value] = _line(key)
            if key.tag != _TAG + "merge":
                key.tag = _TAG + "str"


def _line(node: Node) -> int:
    return int(node.start_mark.line) + 1
