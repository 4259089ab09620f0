import random
import sqlite3

import pytest

from webscraper_node.journal import seen


def test_a_name_is_new_once_whether_it_is_in_memory_or_on_disk(monkeypatch):
    monkeypatch.setattr(seen, "_MAX_IN_MEMORY", 7)
    chance, names, met = random.Random(0), seen.Seen(sqlite3.connect(":memory:"), "names"), set()
    for _ in range(2000):
        name = str(chance.randrange(60)) * chance.choice((1, 300))
        assert names.first_time(name) == (name not in met)
        met.add(name)


@pytest.mark.parametrize(("in_memory", "listed"), [(7, 9999), (400, 9999), (400, 100), (9999, 9999)])
def test_names_that_come_many_at_once_are_new_once_too(monkeypatch, in_memory, listed):
    monkeypatch.setattr(seen, "_MAX_IN_MEMORY", in_memory)
    monkeypatch.setattr(seen, "_MAX_LISTED", listed)
    chance, names, met = random.Random(0), seen.Seen(sqlite3.connect(":memory:"), "names"), set()
    for _ in range(60):
        batch = [
            str(chance.randrange(900)) * chance.choice((1, 1, 300))
            for _ in range(chance.choice((1, 5, 30, 90)))
        ]
        assert [name in names for name in batch] == [name in met for name in batch]
        assert names.first_times(batch) == [name not in met and not met.add(name) for name in batch]
