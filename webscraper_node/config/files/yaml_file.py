"""YAML read as typed: every scalar is text, and every key knows its line."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML, MappingNode, SequenceNode
from ruamel.yaml.error import MarkedYAMLError, YAMLError
from ruamel.yaml.reader import ReaderError

from webscraper_node.config.base import Bare, SettingPath
from webscraper_node.errors import ConfigError
from webscraper_node.text.decoding import decode_text, join_surrogates
from webscraper_node.text.user_files import document_kind, read_file

_NULLS = ("", "~", "null", "Null", "NULL")
_CURLY_QUOTES = ("“”", "‘’")
_MAX_VALUES = 1_000_000  # aliases can make a short file expand without end
_SELECTOR_AS_COMMENT = re.compile(r"(?:_tags:|,|^\s*-) +(#[A-Za-z][\w-]*)")
_ADVICE = {
    r":\xa0": "put a plain space after the colon, not a no-break space",
    r"[\t\xa0]": "indent with plain spaces, not tabs or no-break spaces",
    "```": "remove the ``` lines",
    r'".*\\': "use single quotes around a value that holds a backslash",
    r"\$\{|[*!@%`]": "put quotes around values that hold ${...} or start with a sign such as * or @",
    "": "check the indentation and the closing quotes, and put quotes around values that hold ': ' or brackets",
}


@dataclass
class YamlDocument:
    label: str
    data: Any = None
    lines: dict[SettingPath, int] = field(default_factory=dict)

    def place_of(self, *paths: SettingPath) -> str:
        """The file, with the line of the first of these settings that it has."""
        line = next((self.lines[path] for path in paths if path in self.lines), None)
        return f"{self.label}:{line}" if line else self.label


def read_text(path: Path) -> str:
    return decode_text(read_file(path, f"{path}:"))


def read_yaml(path: Path) -> YamlDocument:
    data = read_file(path, f"{path}:")
    if kind := document_kind(data):
        raise ConfigError(f"{path} is {kind}, not YAML; save it as plain text")
    return parse_yaml(decode_text(data), str(path))


def compose(text: str, label: str) -> Any:
    """The tree of YAML nodes, with their positions in `text`."""
    try:
        trees = [tree for tree in YAML(typ="base", pure=True).compose_all(text) if tree.value != ""]
    except MarkedYAMLError as error:
        # An unclosed quote or bracket is noticed far below where it was opened.
        is_unclosed = (error.context or "").startswith(("while scanning", "while parsing a flow"))
        line = ((is_unclosed and error.context_mark) or error.problem_mark).line
        nearby = "\n".join(text.splitlines()[max(0, line - 1) : line + 1])
        advice = next(advice for sign, advice in _ADVICE.items() if re.search(sign, nearby))
        problem = re.sub(r"(?<=alias|andle) .*", "", error.problem)  # it may quote a password
        raise ConfigError(f"{label}:{line + 1} is not valid YAML: {problem}; {advice}") from None
    except ReaderError as error:
        line = text.count("\n", 0, error.position)
        raise ConfigError(f"{label}:{line + 1} holds a control character; save it as plain text") from None
    except (YAMLError, RecursionError, AssertionError, OverflowError, ValueError):
        raise ConfigError(f"{label} is not valid YAML; check its brackets, backslashes and % lines") from None
    if len(trees) > 1:
        line = trees[1].start_mark.line
        raise ConfigError(f"{label}:{line + 1} starts a second document; remove the ---, or use two files")
    return trees[0] if trees else None


def parse_yaml(text: str, label: str) -> YamlDocument:
    document = YamlDocument(label)
    tree = compose(text, label)
    try:
        document.data = None if tree is None else _convert(tree, (), document)
    except RecursionError:
        raise ConfigError(f"{label} has an alias that refers to itself; remove it") from None
    _refuse_selectors_read_as_comments(text.splitlines(), document)
    return document


def _refuse_selectors_read_as_comments(lines: list[str], document: YamlDocument) -> None:
    for path, line in document.lines.items():
        is_tags = any(str(part).endswith("_tags") for part in path)
        if is_tags and line <= len(lines) and (match := _SELECTOR_AS_COMMENT.search(lines[line - 1])):
            before = lines[line - 1][: match.start(1)]
            if not re.search(r"""[#"']""", before):
                raise _mistake(
                    document, path, f"YAML reads {match[1]} as a comment; put quotes around the value"
                )


def _mistake(document: YamlDocument, path: SettingPath, message: str) -> ConfigError:
    setting = ".".join(part for part in path if isinstance(part, str))
    return ConfigError(f"{document.label}:{document.lines[path]} {setting}: {message}")


def _convert(node: Any, path: SettingPath, document: YamlDocument) -> Any:
    document.lines.setdefault(path, node.start_mark.line + 1)
    if len(document.lines) > _MAX_VALUES:
        raise ConfigError(f"{document.label} has over {_MAX_VALUES:,} values; move long lists to a file")
    if isinstance(node, SequenceNode):
        return [_convert(item, (*path, index), document) for index, item in enumerate(node.value)]
    if isinstance(node, MappingNode):
        return _convert_mapping(node, path, document)
    if str(node.tag).startswith("!") or (node.anchor and not node.value):
        raise _mistake(
            document, path, "YAML drops a word that starts with ! or &; put quotes around the value"
        )
    if "\0" in node.value:
        raise _mistake(document, path, "holds \\0; use single quotes around a value that holds a backslash")
    if node.style:
        return join_surrogates(node.value)
    text = node.value.strip()
    if text[:1] + text[-1:] in _CURLY_QUOTES:  # as a word processor types them
        return text[1:-1]
    return None if text in _NULLS else Bare(text)


def _convert_mapping(node: Any, path: SettingPath, document: YamlDocument) -> dict[str, Any]:
    inherited: dict[str, Any] = {}
    mapping: dict[str, Any] = {}
    for key_node, value_node in node.value:
        key, line = key_node.value, key_node.start_mark.line + 1
        if not isinstance(key, str):
            raise ConfigError(
                f"{document.label}:{line} has braces where a name belongs; put quotes around them"
            )
        key = join_surrogates(key)
        if key.startswith("\xa0"):
            raise ConfigError(f"{document.label}:{line} is indented with no-break spaces; use plain spaces")
        if key in mapping:
            raise ConfigError(
                f"{document.label}:{line} {'.'.join(map(str, (*path, key)))}: is set twice, "
                f"also on line {document.lines[*path, key]}; keep one"
            )
        document.lines[*path, key] = line
        value = _convert(value_node, (*path, key), document)
        parents = value if isinstance(value, list) else [value]
        if key == "<<" and all(isinstance(parent, dict) for parent in parents):
            for parent in parents:
                inherited = parent | inherited
        else:
            mapping[key] = value
    return inherited | mapping
