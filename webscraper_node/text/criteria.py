"""`criteria`: the terms that pick one table, and tidy it."""

import re
from typing import NamedTuple

from webscraper_node.text.selectors import check_css

TERMS = (
    *("tableindex", "tablenumber", "columnname", "columnnameregex", "caption", "selector", "sheet"),
    *("member", "all", "header_rows", "row_names", "skiprowcount", "copywhenblank", "excludecolumns"),
)


class Criteria(NamedTuple):
    numbers: tuple[int, ...] = ()
    column_names: tuple[str, ...] = ()
    column_patterns: tuple[re.Pattern[str], ...] = ()
    captions: tuple[str, ...] = ()
    selectors: tuple[str, ...] = ()
    sheets: tuple[str, ...] = ()
    members: tuple[str, ...] = ()  # patterns for the files of an archive
    takes_all: bool = False
    header_rows: int | None = None  # None leaves these two to the evidence
    row_names: bool | None = None
    skipped_rows: int | None = None  # None leaves it to be seen whether the first row holds units
    copied_down: tuple[str, ...] = ()
    excluded: tuple[str, ...] = ()
    keeps_characters: bool = False  # no term: the cells of a file are not `normalized`

    @property
    def picks_a_table(self) -> bool:
        by_columns = self.column_names or self.column_patterns
        return bool(by_columns or self.numbers or self.captions or self.selectors or self.sheets)


def squashed(name: str) -> str:
    """What names that differ only in letter case and white space have in common."""
    return "".join(name.split()).casefold()


def is_plain_value(text: str) -> bool:
    """Whether a term can hold the text as it is, in a node file too."""
    return bool(text.strip()) and text.isprintable() and not re.search(r"""&&|&\s*$|\$\{|^\s*["']""", text)


def parse_criteria(text: str) -> Criteria:
    """Raises `ValueError`, with the way out."""
    given: dict[str, list[str]] = {term: [] for term in TERMS}
    for term in filter(str.strip, text.split("&&")):
        name, equals, value = (part.strip() for part in term.partition("="))
        if not equals or not value:
            raise ValueError(f"{term.strip()!r} is not a term; write name=value, and join terms with &&")
        if squashed(name) not in given:
            raise ValueError(f"{name!r} is not a term; use one of {', '.join(TERMS)}")
        given[squashed(name)].append(value[1:-1] if re.fullmatch(r'"[^"]+"|\'[^\']+\'', value) else value)
    skipped = [_count("skiprowcount", value, 0) for value in given["skiprowcount"]]
    height, row_names = _once("header_rows", given), _once("row_names", given)
    return Criteria(
        numbers=tuple(
            _count(term, value, 1) for term in ("tableindex", "tablenumber") for value in given[term]
        ),
        column_names=tuple(map(squashed, given["columnname"])),
        column_patterns=tuple(compile_regex(value, re.IGNORECASE) for value in given["columnnameregex"]),
        captions=tuple(map(squashed, given["caption"])),
        selectors=tuple(map(check_css, given["selector"])),
        sheets=tuple(map(squashed, given["sheet"])),
        members=tuple(given["member"]),
        takes_all=_truth("all", _once("all", given) or "false"),
        header_rows=_count("header_rows", height, 0) if height else None,
        row_names=_truth("row_names", row_names) if row_names else None,
        skipped_rows=sum(skipped) if skipped else None,
        copied_down=tuple(given["copywhenblank"]),
        excluded=tuple(given["excludecolumns"]),
    )


def compile_regex(pattern: str, flags: int = 0) -> re.Pattern[str]:
    try:
        return re.compile(pattern, flags)
    except (re.error, ValueError, OverflowError, RecursionError) as error:
        raise ValueError(f"{pattern!r} is not a regular expression ({error})") from None


def _count(term: str, value: str, least: int) -> int:
    if not re.fullmatch(r"[0-9]{1,9}", value) or int(value) < least:
        raise ValueError(f"{term}={value} is not valid; use a whole number, {least} or more")
    return int(value)


def _once(term: str, given: dict[str, list[str]]) -> str | None:
    if len(set(given[term])) > 1:
        raise ValueError(f"{term} is given more than once; keep one")
    return next(iter(given[term]), None)


def _truth(term: str, value: str) -> bool:
    if value.lower() not in ("true", "false"):
        raise ValueError(f"{term}={value} is not valid; use true or false")
    return value.lower() == "true"
