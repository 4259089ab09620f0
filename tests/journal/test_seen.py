import random
import sqlite3

from webscraper_node.journal import seen


def test_a_name_is_new_once_whether_it_is_in_memory_or_on_disk(monkeypatch):
    monkeypatch.setattr(seen, "_MAX_IN_MEMORY", 7)
    chance, names, met = random.Random(0), seen.Seen(sqlite3.connect(":memory:"), "names"), set()
    for _ in range(2000):
        name = str(chance.randrange(60)) * chance.choice((1, 300))
        assert names.first_time(name) == (name not in met)
        met.add(name)
