"""Builds a site of any size from real HTML manuals."""

import math
import re
import shutil
from collections.abc import Sequence
from pathlib import Path

DEBIAN_MANUALS = (
    Path("/usr/share/doc/postgresql-doc-15/html"),
    Path("/usr/share/doc/python3.11-doc/html"),
)
START_PAGE = "start.html"

_CANONICAL = re.compile(rb'<link rel="canonical"[^>]*>')


def build_site(root: Path, manuals: Sequence[Path], min_pages: int) -> int:
    """Link copies of the manuals below `root`, under one start page, and return the number of copies."""
    copies = max(1, math.ceil(min_pages / sum(len(pages_of(manual)) for manual in manuals)))
    items = []
    for number, manual in enumerate(manuals):
        shutil.copytree(manual, root / f"copy0-manual{number}", copy_function=_copy_as_own_page)
    for copy in range(copies):
        for number in range(len(manuals)):
            name = f"copy{copy}-manual{number}"
            if copy:
                (root / name).symlink_to(f"copy0-manual{number}")
            items.append(f'<li><a href="{name}/index.html">{name}</a></li>')
    # Crawl4AI takes a page without a body tag, or with hardly any text, for a bot challenge.
    body = f"<p>Each link leads to a copy of a manual, with all of its pages.</p><ul>{''.join(items)}</ul>"
    (root / START_PAGE).write_text(f"<!doctype html><title>Manuals</title><body>{body}</body>")
    return copies


def _copy_as_own_page(source: str, target: str) -> None:
    """Copies that name one canonical URL are duplicates, which we would drop and the peers would keep."""
    if source.endswith(".html"):
        Path(target).write_bytes(_CANONICAL.sub(b"", Path(source).read_bytes()))
    else:
        Path(target).symlink_to(Path(source).resolve())


def pages_of(manual: Path) -> list[Path]:
    """Each is read, so that the first crawler does not pay for a cold disk."""
    if not (manual / "index.html").is_file():
        way_out = (
            "install it with `sudo apt-get install postgresql-doc-15 python3.11-doc`, or name other manuals"
            if manual in DEBIAN_MANUALS
            else "name a folder of HTML pages that has one"
        )
        raise SystemExit(f"{manual} has no index.html; {way_out}")
    pages = sorted(page for page in manual.rglob("*.html") if page.is_file())
    for page in pages:
        page.read_bytes()
    return pages
