"""The ledger: why a page is, or is not, in the data."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from nicegui import run, ui

from webscraper_node.designer.views.parts import FIELD, box, errors_shown, named
from webscraper_node.text.plurals import counted

Lines = Callable[[], Iterable[Mapping[str, Any]]]

_SHOWN = 500
_COLUMNS = {"outcome": "Outcome", "url": "URL", "reason": "Reason", "detail": "Why", "found_on": "Found on"}
_TONES = "{scraped: 'good', failed: 'bad'}[props.value]"


async def show_ledger(lines: Lines) -> None:
    """`lines` is read anew for each search, so a ledger of any length takes little memory."""

    async def search() -> None:
        asked = words.value
        with trouble.clear(), errors_shown():
            rows, total = await run.io_bound(_matching, lines, (asked or "").lower().split()) or ([], 0)
            if asked == words.value:
                table.rows = rows
                tally.text = counted(total, "line") + (
                    f", the first {_SHOWN} shown" if total > _SHOWN else ""
                )

    with box("line"):
        words = ui.input(placeholder="Search by URL, outcome or reason", on_change=search)
        with named(words.props(f"{FIELD} clearable debounce=200"), "Search the ledger").add_slot("prepend"):
            ui.icon("search", size="18px")
        tally = ui.label().classes("muted nowrap").props("role=status")
    trouble = box()
    columns = [
        {"name": key, "field": key, "label": title, "align": "left"} for key, title in _COLUMNS.items()
    ]
    table = ui.table(rows=[], columns=columns, pagination=50).classes("grid ledger")
    table.props('flat dense wrap-cells no-data-label="No line matches."')
    table.add_slot(
        "body-cell-outcome",
        f'<q-td :props="props"><span class="pill" :class="{_TONES}">{{{{ props.value }}}}</span></q-td>',
    )
    await search()


def _matching(lines: Lines, words: list[str]) -> tuple[list[dict[str, Any]], int]:
    rows, total = [], 0
    for line in lines():
        text = " ".join(str(value) for value in line.values() if value is not None).lower()
        if all(word in text for word in words):
            total += 1
            if total <= _SHOWN:
                rows.append({"id": total} | {key: str(line.get(key) or "")[:500] for key in _COLUMNS})
    return rows, total
