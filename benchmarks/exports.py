"""Two large exports of about 58 MB at their full size, for benchmarks.large_tables."""

import csv
import json
import random
from collections.abc import Iterable, Iterator
from datetime import UTC, date, datetime, timedelta
from pathlib import Path
from typing import Any
from uuid import UUID

Row = dict[str, Any]

_TEAS = ("black", "green", "white", "oolong", "smoked", "spring")
_WORDS = (
    "late",
    "parcel,",
    "refund",
    '"urgent"',
    "größe",
    "café",
    "茶葉",
    "broken",
    "lid.\n",
    "thanks",
    "€5",
)


def orders(rows: int) -> Iterator[Row]:
    """Short values that repeat, and no quotes."""
    chance = random.Random(1)
    days = [str(date(2020, 1, 1) + timedelta(number)) for number in range(2000)]
    for number in range(rows):
        yield {
            "id": number,
            "tea": chance.choice(_TEAS),
            "day": chance.choice(days),
            "units": chance.randrange(1000),
            "price": chance.randrange(100, 50_000) / 100,
            "zone": f"{chance.choice('NSEW')}{chance.randrange(9)}",
        }


def tickets(rows: int) -> Iterator[Row]:
    """Texts that seldom repeat, with quotes and line breaks; times, blanks and long fractions."""
    chance, start = random.Random(2), datetime(2024, 1, 1, tzinfo=UTC)
    for number in range(rows):
        opened = start + timedelta(seconds=chance.randrange(10**8))
        yield {
            "ref": str(UUID(int=chance.getrandbits(128))),
            "opened": opened.isoformat(),
            "day": str(opened.date() + timedelta(7)),
            "email": f"user{chance.randrange(10**7)}@example.com",
            "subject": f"{' '.join(chance.choices(_WORDS, k=5))} #{number}",
            "refund": chance.randrange(10**7) / 100 if chance.random() < 0.7 else None,
            "score": chance.uniform(1, 5),
            "solved": chance.random() < 0.8,
        }


def write_csv(path: Path, rows: Iterator[Row]) -> None:
    first = next(rows)
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerows((first.keys(), first.values()))
        writer.writerows(map(dict.values, rows))


def write_json(path: Path, rows: Iterable[Row]) -> None:
    path.write_text(json.dumps(list(rows), ensure_ascii=False), encoding="utf-8")
