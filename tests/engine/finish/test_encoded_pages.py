import pickle
import random

import pytest

from webscraper_node.columns.arrow import arrow_batch, arrow_schema
from webscraper_node.engine.finish.batching import Batcher
from webscraper_node.engine.guards.health import FillCounter
from webscraper_node.journal.results import decode
from webscraper_node.model.column_types import STRING
from webscraper_node.model.records import EncodedPage, content_hash, packed, records_of, unpacked
from webscraper_node.model.values import ResponseRecords

COLUMNS = {"url": STRING, "content": STRING, "content_hash": STRING}


def saved(text, is_encoded):
    content = text.encode() if is_encoded else text
    record = {"url": "http://127.0.0.1/", "content": content, "content_hash": content_hash(content)}
    return unpacked(decode(packed(EncodedPage(record) if is_encoded else [record]).data))


def batches(pages):
    responses = (
        ResponseRecords(n, n, "http://127.0.0.1/", 0, page, None, False, 0) for n, page in enumerate(pages)
    )
    return list(Batcher(COLUMNS, (), {}).batches(responses))


def all_that_is_read_from(pages):
    (untyped,) = batches(pages)
    batch, urls, _ = pickle.loads(pickle.dumps(untyped))  # as when it waits on disk
    (counter := FillCounter(COLUMNS, (), by_host=False)).add(batch, urls)
    (arrow := arrow_batch(batch, arrow_schema(COLUMNS))).validate(full=True)
    content = batch["content"]
    return arrow, records_of(batch), counter.fills(), content[-1], list(content[1:3]), pages[0][0]


@pytest.mark.parametrize("share_encoded", [1, 0.5])  # an earlier release's state has plain pages
def test_pages_in_utf_8_give_the_same_values_as_plain_ones(share_encoded):
    chance = random.Random(1)
    for _ in range(100):
        texts = [
            "".join(chance.choices("a \n\0é’漢😀\ufeff", k=chance.choice([0, 1, 300])))
            for _ in range(chance.randint(1, 8))
        ]
        encoded = [saved(text, chance.random() < share_encoded) for text in texts]
        assert all_that_is_read_from(encoded) == all_that_is_read_from([saved(text, False) for text in texts])


def test_many_small_responses_do_not_pile_up_in_one_batch():
    sizes = [len(urls) for _, urls, _ in batches([saved("a", True)] * 10_000)]
    assert sum(sizes) == 10_000
    assert max(sizes) < 5000
