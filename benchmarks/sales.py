"""One table of sales, written in each form that benchmarks.tables reads."""

import csv
import json
import random
from collections.abc import Iterable, Iterator
from datetime import date, timedelta
from itertools import count, islice
from pathlib import Path
from typing import Any

NAMES = ("id", "name", "city", "day", "units", "price", "change", "revenue", "code", "note")
WORDS = ("black", "green", "white", "oolong", "smoked", "spring", "harbour", "mountain")
ROWS_A_PAGE = 50

Row = dict[str, Any]

_FORMATS = {"price": ".2f", "revenue": ",.2f"}
_HEAD = "<!doctype html><meta charset=utf-8><title>Sales</title>"


def sales(rows: int) -> Iterator[Row]:
    chance = random.Random(0)
    for number in range(rows):
        values = (
            number,
            f"{chance.choice(WORDS)} {number}",
            chance.choice(WORDS).title(),
            date(2020, 1, 1) + timedelta(chance.randrange(2000)),
            chance.randrange(1000),
            round(chance.uniform(1, 500), 2),
            round(chance.uniform(-9, 9), 1),
            round(chance.uniform(0, 1e6), 2),
            f"SKU-{chance.randrange(10**6):06}",
            " ".join(chance.choices(WORDS, k=3)),
        )
        yield dict(zip(NAMES, values, strict=True))


def write_html(path: Path, rows: Iterable[Row]) -> None:
    with path.open("w") as page:
        page.write(f"{_HEAD}<table><thead><tr>")
        page.write("".join(f"<th>{name}</th>" for name in NAMES) + "</tr></thead><tbody>\n")
        for row in rows:
            page.write("<tr>" + "".join(f"<td>{cell}</td>" for cell in _marked_up(row).values()) + "</tr>\n")
        page.write("</tbody></table>")


def write_pages(pattern: Path, rows: Iterable[Row]) -> None:
    remaining = iter(rows)
    for page in count(1):
        if not (part := list(islice(remaining, ROWS_A_PAGE))):
            return
        write_html(pattern.with_name(pattern.name.format(page=page)), part)


def write_listing(path: Path, rows: Iterable[Row]) -> None:
    with path.open("w") as page:
        page.write(f"{_HEAD}<ul>\n")
        for row in rows:
            parts = (f'<div class="{name}">{cell}</div>' for name, cell in _marked_up(row).items())
            page.write(f"<li>{''.join(parts)}</li>\n")
        page.write("</ul>")


def write_csv(path: Path, rows: Iterable[Row]) -> None:
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, NAMES)
        writer.writeheader()
        writer.writerows(map(_shown, rows))


def write_xlsx(path: Path, rows: Iterable[Row]) -> None:
    from openpyxl import Workbook

    book = Workbook(write_only=True)
    sheet = book.create_sheet()
    sheet.append(NAMES)
    for row in rows:
        sheet.append(list(row.values()))
    book.save(path)


def write_json(path: Path, rows: Iterable[Row]) -> None:
    path.write_text(json.dumps(list(rows), default=str))


def _shown(row: Row) -> Row:
    return {name: format(value, _FORMATS.get(name, "")) for name, value in row.items()}


def _marked_up(row: Row) -> Row:
    return _shown(row) | {"name": f'<a href="/items/{row["id"]}">{row["name"]}</a>'}
