"""Crawl a site where a fifth of the answers go wrong, kill the run at random moments, and check the dataset.

Half of the kills fall in the crawl, and half just after the last page, while the run publishes. All along, a
reader checks that it sees one whole edition of the site. Exits with 1 at the first dataset that is not exact.
"""

import io
import random
import sqlite3
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import pyarrow.parquet as pq

from benchmarks import moto, options
from benchmarks.nodes import WEBSCRAPER, crawl_from, unpaced, write_database, write_node
from benchmarks.synthetic import SyntheticSite, serve

COLUMNS = ["url", "title", "depth", "content"]
HTTP = unpaced() | {"timeout_s": 1, "retry_delay_ms": 20}

Reader = Callable[[], list[tuple[Any, ...]]]
Place = tuple[dict[str, Any], Reader]


def rows_of(parquet: bytes) -> list[tuple[Any, ...]]:
    return list(zip(*pq.read_table(io.BytesIO(parquet), columns=COLUMNS).to_pydict().values(), strict=True))


@contextmanager
def local(folder: Path) -> Iterator[Place]:
    yield {"path": "local"}, lambda: rows_of((folder / "local/data/records.parquet").read_bytes())


@contextmanager
def s3(folder: Path) -> Iterator[Place]:
    with moto.serve() as client:
        key = {"Bucket": moto.BUCKET, "Key": "pages/data/records.parquet"}
        yield {"path": f"s3://{moto.BUCKET}/pages"}, lambda: rows_of(client.get_object(**key)["Body"].read())


@contextmanager
def sql(folder: Path) -> Iterator[Place]:
    def read() -> list[tuple[Any, ...]]:
        with closing(sqlite3.connect(folder / "pages.db", timeout=60)) as database:
            return database.execute(f"SELECT {', '.join(COLUMNS)} FROM pages").fetchall()

    write_database(folder, "sqlite:///pages.db")
    yield {"path": "sql", "table": {"connection": "db", "name": "pages"}}, read


PLACES = {place.__name__: place for place in (local, s3, sql)}


def trial(folder: Path, place: Place, site: SyntheticSite, kills: int, chance: random.Random) -> str:
    destination, read = place
    node = write_node(folder, source=crawl_from(*site.start_urls), destination=destination, http=HTTP)
    command = [WEBSCRAPER, "run", node]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    undisturbed = read()
    site.fault_share = 0.2

    def edition_of(rows: list[tuple[Any, ...]]) -> int | None:
        edition = rows[0][1].split()[0] if rows else ""
        expected = [(url, f"{edition} {title.split()[1]}", *rest) for url, title, *rest in undisturbed]
        return int(edition) if rows == expected else None

    seen: list[int | None] = []
    done = threading.Event()

    def keep_reading() -> None:
        while not done.wait(0.05):
            seen.append(None)  # it stays so if the read fails
            seen[-1] = edition_of(read())

    (reader := threading.Thread(target=keep_reading, daemon=True)).start()
    landed, window_s = [0, 0], 0.25
    while 2 * min(landed) < kills:  # a late kill may miss a run that has just ended
        site.edition += 1
        site.served.clear()
        for phase, pages in enumerate((chance.randrange(site.pages), site.pages)):
            with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
                while len(site.served) < pages and process.poll() is None:
                    time.sleep(0.005)
                time.sleep(chance.uniform(0, window_s))
                process.kill()
            landed[phase] += process.returncode < 0
            window_s /= 1 if process.returncode < 0 else 2
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        if edition_of(read()) != site.edition or None in seen[:-1] or not reader.is_alive():
            raise SystemExit(
                f"edition {site.edition}: the dataset was not exact, or a reader saw part of one"
            )
    done.set()
    reader.join()
    return f"{landed[0]} kills in the crawl and {landed[1]} at its end, {site.faults.total():,} faults, {len(seen):,} reads: exact"


def main() -> None:
    arguments = options.parser(
        PLACES, kills=(20, "for each destination"), pages=(300, "of the site")
    ).parse_args()
    for name in arguments.only:
        with (
            tempfile.TemporaryDirectory() as folder,
            PLACES[name](Path(folder)) as place,
            serve(SyntheticSite(arguments.pages)) as site,
        ):
            print(
                f"{name}: {trial(Path(folder), place, site, arguments.kills, random.Random(0))}", flush=True
            )


if __name__ == "__main__":
    main()
