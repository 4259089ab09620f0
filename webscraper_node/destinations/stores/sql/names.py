"""What a table calls each column. Scraped names can be anything, and a database's cannot."""

import hashlib
from collections.abc import Collection, Iterable, Mapping

from webscraper_node.destinations.stores.sql.dialect import Dialect
from webscraper_node.destinations.stores.sql.ownership import OWNER


def table_names(
    columns: Iterable[str], known: Mapping[str, str], existing: Collection[str], dialect: Dialect
) -> dict[str, str]:
    """`known` are the names that earlier runs chose. An existing column is found whatever its letter case."""
    names = dict(known)
    by_fold = {name.casefold(): name for name in existing}
    used = {OWNER, *(name.casefold() for name in names.values())}
    for column in sorted(
        (name for name in columns if name not in names), key=lambda name: name not in existing
    ):
        name = column
        is_refused = not name or "\0" in name or name in dialect.RESERVED
        if is_refused or name.casefold() in used or len(name.encode()) > dialect.MAX_NAME_BYTES:
            start = name.replace("\0", "").encode()[: dialect.MAX_NAME_BYTES - 7].decode(errors="ignore")
            name = f"{start}_{hashlib.sha256(column.encode()).hexdigest()[:6]}"
        names[column] = name if name in existing else by_fold.get(name.casefold(), name)
        used.add(name.casefold())
    return names
