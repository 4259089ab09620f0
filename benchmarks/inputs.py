"""Sites of each kind and of any size, made when they are first asked for, and served by nginx."""

import json
import random
import re
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any

from benchmarks import moto, nginx
from benchmarks.labelled_pages import read_pages
from benchmarks.manuals import DEBIAN_MANUALS, pages_of
from benchmarks.nodes import Settings
from benchmarks.synthetic import words
from tests.support.databases import Warehouse, running_postgres
from tests.support.pdfs import pdf

# So many real pages are repeated, so that ten times the pages is ten times the work.
SAMPLE, FEW = 200, 20
ROWS_A_PAGE = 100
COLUMNS = ("id", "name", "day", "units", "price")


def _rows(page: int) -> Iterator[dict[str, Any]]:
    for number in range(page * ROWS_A_PAGE, (page + 1) * ROWS_A_PAGE):
        day = f"2026-{number % 12 + 1:02}-{number % 28 + 1:02}"
        yield dict(
            zip(COLUMNS, (number, f"Blend {number}", day, number % 977, number % 9973 / 4), strict=True)
        )


def table_page(page: int) -> bytes:
    head = "".join(f"<th>{name}</th>" for name in COLUMNS)
    body = "".join(
        f"<tr>{''.join(f'<td>{value}</td>' for value in row.values())}</tr>" for row in _rows(page)
    )
    return f"<title>Sales</title><table><tr>{head}</tr>{body}</table>".encode()


def cards_page(page: int) -> bytes:
    cards = (
        "".join(f'<span class="{name}">{value}</span>' for name, value in row.items()) for row in _rows(page)
    )
    return f"<title>Shop</title>{''.join(f'<div class=card>{card}</div>' for card in cards)}".encode()


def json_page(page: int) -> bytes:
    return json.dumps(list(_rows(page))).encode()


def scripted_page(page: int) -> bytes:
    script = f"document.querySelector('main').innerHTML = '<h1>Page {page}</h1><p>{words(200, page)}</p>'"
    return f"<title>App</title><main></main><script>{script}</script>".encode()


def report_pdf(number: int) -> bytes:
    """Of five pages."""
    return pdf(*("\n".join(words(12, number + page + line) for line in range(45)) for page in range(5)))


class Inputs:
    def __init__(self, root: Path, origin: str, data: Path | None, servers: ExitStack) -> None:
        self._root = root
        self._origin = origin
        self._data = data
        self._servers = servers

    def site(self, name: str, build: Callable[[Path], object]) -> str:
        """The URL of a folder that `build` has filled."""
        if not (folder := self._root / name).exists():
            folder.mkdir()
            build(folder)
        return f"{self._origin}/{name}"

    def numbered(self, make: Callable[[int], bytes], count: int, suffix: str = ".html") -> str:
        """A URL in which `{page}` is from 1 to `count`."""

        def build(folder: Path) -> None:
            for number in range(count):
                (folder / f"{number + 1}{suffix}").write_bytes(make(number))

        return f"{self.site(f'{make.__name__}-{count}', build)}/{{page}}{suffix}"

    def urls(self, make: Callable[[int], bytes], count: int, suffix: str = ".html") -> list[str]:
        template = self.numbered(make, count, suffix)
        return [template.format(page=number + 1) for number in range(count)]

    def listed(self, make: Callable[[int], bytes], count: int, suffix: str = ".html") -> Settings:
        """A source that reads the URLs from a file."""
        path = self._root / f"{make.__name__}-{count}.txt"
        path.write_text("\n".join(self.urls(make, count, suffix)))
        return {"urls": {"file": str(path)}}

    def real_page(self, number: int, among: int = SAMPLE) -> bytes:
        """Each copy differs, since one short page at many URLs is taken for an error page."""
        return self._sample[number % among % len(self._sample)] + f"<p>Copy {number}</p>".encode()

    def one_of_few_real_pages(self, number: int) -> bytes:
        return self.real_page(number, FEW)

    @cached_property
    def _sample(self) -> list[bytes]:
        if self._data:
            # A refresh could lead a contender off this machine.
            texts = (
                page.html for page in read_pages(self._data) if not re.search("(?i)=.?refresh", page.html)
            )
            return [text.encode(errors="replace") for text in islice(texts, SAMPLE)]
        paths = [path for manual in DEBIAN_MANUALS for path in pages_of(manual)]
        return [path.read_bytes() for path in random.Random(0).sample(paths, SAMPLE)]

    @cached_property
    def bucket(self) -> str:
        self._servers.enter_context(moto.serve())
        return moto.BUCKET

    @cached_property
    def postgres(self) -> Warehouse:
        return self._servers.enter_context(running_postgres())


@contextmanager
def serve(data: Path | None = None) -> Iterator[Inputs]:
    """The real pages are those of `data`, or else of Debian's manuals."""
    with tempfile.TemporaryDirectory(prefix="inputs-") as root, ExitStack() as servers:
        yield Inputs(Path(root), servers.enter_context(nginx.serve(Path(root))), data, servers)
