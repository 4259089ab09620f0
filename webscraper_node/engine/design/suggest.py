"""`suggest`: from addresses to a node that has been seen to work."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path
from typing import Any

from webscraper_node.config.files.yaml_text import rewritten
from webscraper_node.config.node import Node
from webscraper_node.detect.readings import Reading
from webscraper_node.engine.design.explorer import Explorer, Found, name_for
from webscraper_node.engine.preview import Preview
from webscraper_node.errors import ConfigError, RunError
from webscraper_node.text.urls import read_typed

MAX_URLS = 20


@dataclass(frozen=True)
class SuggestedNode:
    label: str  # what it reads
    node: Node
    settings: dict[str, Any]  # as its file would have them
    notes: Sequence[str] = ()

    @property
    def yaml(self) -> str:
        return rewritten("", self.settings)


@dataclass(frozen=True, kw_only=True)
class Suggestion(SuggestedNode):
    """The best node for some addresses, with its preview."""

    sample: Preview
    others: Sequence[SuggestedNode]  # the best first; they have not been previewed
    row_pages: SuggestedNode | None  # the one of `others` that reads the pages that the rows link to
    why_no_row_pages: str | None


def suggest(
    urls: str | Iterable[str],
    examples: Mapping[str, object] | None = None,
    *,
    overrides: Mapping[str, Any] | None = None,
    folder: str | Path = ".",
) -> Suggestion:
    """Read the pages and work out a node. `examples` gives, for each wanted column, a value that a page shows.

    `overrides` are settings by their dotted keys, such as `http.headers`. They go into the node too.
    """
    addresses = list(dict.fromkeys(map(_address, [urls] if isinstance(urls, str) else urls)))
    if not 0 < len(addresses) <= MAX_URLS:
        raise ConfigError(f"suggest takes 1 to {MAX_URLS} URLs; add any more to the node afterwards")
    explorer = Explorer(addresses, overrides or {}, Path(folder))

    def suggested(reading: Reading) -> SuggestedNode:
        settings = explorer.settings(reading.settings)
        return SuggestedNode(reading.label, explorer.node(reading.settings), settings, reading.notes)

    untried = explorer.readings({name: str(value) for name, value in (examples or {}).items()})
    reasons: list[str] = []
    while untried:
        reading, sample = _tried(explorer, untried.pop(0))
        if sample.records and (reading.settings["output"]["format"] != "table" or _is_a_grid(sample)):
            break
        reasons += [f"{reading.label}: {reason}" for reason in sample.reasons[:1]]
    else:
        raise RunError(
            "\n".join(["No node could be found that gives records.", *explorer.notes, *reasons[:3]])
        )
    best = suggested(reading._replace(notes=[*reading.notes, *explorer.notes]))
    row_pages = explorer.row_pages(reading, best.node.name)
    second = None if isinstance(row_pages, str) else suggested(row_pages)
    others = [suggested(each.reading) for each in untried]
    return Suggestion(
        **vars(best),
        sample=sample,
        others=[second, *others] if second else others,
        row_pages=second,
        why_no_row_pages=row_pages if isinstance(row_pages, str) else None,
    )


def free_name(url: str, file: Path | None, taken: Collection[str]) -> str:
    """After the file, or else the address. With a number if that name, or its second node's, is taken."""
    is_usable = file and re.fullmatch(r"\w[\w-]{,60}", file.stem, re.ASCII)
    usual = file.stem if file and is_usable else name_for(_address(url))
    names = (f"{usual}_{number}" if number > 1 else usual for number in count(1))
    return next(name for name in names if name not in taken and f"{name}_pages" not in taken)


def _address(text: str) -> str:
    if "://" not in text and Path(text[:255]).is_file():
        return Path(text).resolve().as_uri()
    if text.startswith("file:"):  # it may start at the node's folder
        return text
    if "${" not in text and not read_typed(text):
        raise ConfigError(f"{text!r} is not a web address or a file; write it like https://example.com/")
    return text.strip() if "://" in text or "${" in text else read_typed(text) or text


def _tried(explorer: Explorer, found: Found) -> tuple[Reading, Preview]:
    """With paging, the preview goes on to the second page. Paging that leads to no more rows is taken out."""
    reading, source = found.reading, found.reading.settings.get("source", {})
    if "paging" not in source:
        return reading, explorer.preview(found)
    sample = explorer.preview(found, len(reading.rows) + 1)
    later = [line for line in sample.ledger if (line.page or 0) > 1]
    if reading.is_paging_a_guess and not sample.records:  # a strict API refuses the guessed parameter
        later = list(sample.ledger)
    if not later or any(line.records for line in later):
        return reading, replace(sample, records=sample.records[:10])
    line = later[0]
    was_answered = line.status is not None and line.status < 300
    if not (was_answered or reading.is_paging_a_guess):
        note = f"The second page gave no rows ({line.reason}): {line.detail}"
        unpaged = explorer.preview(found._replace(reading=_without_paging(reading)))
        return reading._replace(notes=[*reading.notes, note]), unpaged
    if line.outcome != "failed" and not reading.is_paging_a_guess:  # the list ends after one page, for now
        return reading, replace(sample, records=sample.records[:10])
    note = f"Only this page is read, since {line.url} gave no new rows. If there are more, set source.paging."
    reading = _without_paging(reading)._replace(notes=[*reading.notes, note])
    return reading, explorer.preview(found._replace(reading=reading))


def _without_paging(reading: Reading) -> Reading:
    source = reading.unpaged_source or {k: v for k, v in reading.settings["source"].items() if k != "paging"}
    return reading._replace(settings=reading.settings | {"source": source})


def _is_a_grid(sample: Preview) -> bool:
    """Any text can be read as a table of one column."""
    return sum(not name.startswith("_") for name in sample.columns) > 1 or all(
        len(str(next(iter(record.values()))).split()) < 6 for record in sample.records
    )
