"""What a test uses in place of a sleep."""

import asyncio
import glob
import sqlite3
from contextlib import closing, suppress

import pyarrow as pa


class SkippingLoop(asyncio.SelectorEventLoop):
    """An event loop whose clock a test can put forward."""

    _skipped_s = 0

    def time(self):
        return super().time() + self._skipped_s

    def skip(self, seconds):
        self._skipped_s += seconds


def saved_answers(folder):
    """How many answers the runs under way in a folder have saved, and so would not lose to a kill."""
    keys = set()
    # Path.glob fails when a run removes a folder during the search.
    for name in glob.glob(  # noqa: PTH207
        ".webscraper/**/results.sqlite", root_dir=folder, recursive=True, include_hidden=True
    ):
        with (
            suppress(sqlite3.OperationalError),  # not made yet, or gone again
            closing(sqlite3.connect(f"{(folder / name).as_uri()}?mode=ro", uri=True)) as db,
        ):
            keys.update(db.execute("SELECT key FROM results"))
    for path in folder.glob("output/*/work/*/shard-*.sqlite.zst"):  # of the shards that have ended
        with pa.input_stream(path) as stream, closing(sqlite3.connect(":memory:")) as db:
            db.deserialize(stream.read())
            keys.update(db.execute("SELECT key FROM results"))
    return len(keys)
