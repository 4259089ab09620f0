"""The URL fetch methods: where the URLs that a source starts from are written."""

import re
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from operator import itemgetter
from pathlib import Path
from typing import TYPE_CHECKING

from webscraper_node.errors import ConfigError
from webscraper_node.model.values import Rows
from webscraper_node.sources.inputs.url_list import MAX_LIST_BYTES, Entry, numbered
from webscraper_node.text.excerpts import excerpt
from webscraper_node.text.secrets import Secrets
from webscraper_node.text.urls import PLAIN_URL, WEB_SCHEMES, read_typed, with_folder, without_anchor
from webscraper_node.text.user_files import read_file

if TYPE_CHECKING:
    from webscraper_node.connections.storage.s3 import S3Folder

# What file managers, editors and Hadoop leave beside the lists.
_CLUTTER = re.compile(r"(?:^|/)(?:\.|~\$|__MACOSX/|_SUCCESS$|Thumbs\.db$|desktop\.ini$)|_\$folder\$$")
_READS_AT_ONCE = 8
_CELLS_AT_ONCE = 100


def typed_entries(urls: Iterable[str], folder: Path, secrets: Secrets) -> list[Entry]:
    entries = []
    for typed in urls:
        filled = secrets.fill_url(typed, "source.urls")
        url = read_typed(with_folder(filled, folder))
        if url is None:
            raise ConfigError(f"source.urls: {typed} is not a web address once it is filled in")
        entries.append(Entry(without_anchor(url)))
    return entries


def local_files(path: Path, setting: str) -> Iterator[tuple[str, bytes]]:
    yield path.name, read_file(path, f"{setting}.file: {path}", MAX_LIST_BYTES)


def s3_files(bucket: "S3Folder", path: str, setting: str) -> Iterator[tuple[str, bytes]]:
    path = path.lstrip("/")
    is_object = path and not path.endswith("/") and bucket.exists(path)
    names = [name for name in bucket.names(path) if not _CLUTTER.search(name.removeprefix(path))]
    if not (names := [path] * bool(is_object) + names):
        raise ConfigError(f"{setting}.path: there is nothing at {bucket.location(path)}; check the path")
    with ThreadPoolExecutor(_READS_AT_ONCE) as pool:
        for start in range(0, len(names), _READS_AT_ONCE):
            batch = names[start : start + _READS_AT_ONCE]
            yield from zip(map(bucket.location, batch), pool.map(bucket.read, batch), strict=True)


def column_entries(table: Rows, label: str) -> Iterator[Entry]:
    """The URLs in a table's only column, or else in its column `url`. A cell may hold a list of them."""
    names = table.names if len(table.names) == 1 else [name for name in table.names if name.lower() == "url"]
    if not names:
        raise ConfigError(f"source.urls.column: is missing; use one of {', '.join(table.names)}")
    cells, first = map(itemgetter(names[0]), table.rows), 1
    while part := list(islice(cells, _CELLS_AT_ONCE)):
        if set(map(type, part)) == {str} and all(map(PLAIN_URL.fullmatch, part)):
            yield from numbered(part, label, first)
        else:
            for number, cell in enumerate(part, first):
                for value in cell if isinstance(cell, list) else [cell]:
                    yield _entry_of(value, f"{label}:{number}")
        first += len(part)


def _entry_of(value: object, place: str) -> Entry:
    url = read_typed(value) if isinstance(value, str) else None
    if url and url.startswith(WEB_SCHEMES):
        return Entry(url, place)
    return Entry("" if value is None else excerpt(value, 200), place, "other")
