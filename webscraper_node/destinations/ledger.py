"""urls.jsonl. `home` is the subfolder that holds it, with its slash."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

from webscraper_node.connections.storage.folder import Folder
from webscraper_node.errors import StorageError
from webscraper_node.model.values import LedgerLine

LEDGER = "urls.jsonl"

_to_json = json.JSONEncoder(default=str).encode


def write_ledger(folder: Folder, home: str, lines: Iterable[LedgerLine]) -> None:
    with folder.create(home + LEDGER) as file:
        file.writelines(f"{_to_json(line._asdict())}\n".encode() for line in lines)


def read_ledger(folder: Folder, home: str) -> Iterator[dict[str, Any]]:
    if not folder.exists(home + LEDGER):
        return
    with folder.open(home + LEDGER) as file:
        try:
            yield from map(json.loads, filter(bytes.strip, file))
        except ValueError:
            raise StorageError(
                f"{folder.location(home + LEDGER)} is damaged; delete it, and run again"
            ) from None
