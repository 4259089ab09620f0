"""Builds a site of any size from real HTML manuals."""

import math
from collections.abc import Sequence
from pathlib import Path

DEBIAN_MANUALS = (
    Path("/usr/share/doc/postgresql-doc-15/html"),
    Path("/usr/share/doc/python3.11-doc/html"),
)
START_PAGE = "start.html"


def build_site(root: Path, manuals: Sequence[Path], min_pages: int) -> int:
    """Link copies of the manuals below `root`, under one start page, and return the number of copies."""
    copies = max(1, math.ceil(min_pages / sum(len(pages_of(manual)) for manual in manuals)))
    items = []
    for copy in range(copies):
        for number, manual in enumerate(manuals):
            name = f"copy{copy}-manual{number}"
            (root / name).symlink_to(manual.resolve())
            items.append(f'<li><a href="{name}/index.html">{name}</a></li>')
    # Crawl4AI takes a page without a body tag, or with hardly any text, for a bot challenge.
    body = f"<p>Each link leads to a copy of a manual, with all of its pages.</p><ul>{''.join(items)}</ul>"
    (root / START_PAGE).write_text(f"<!doctype html><title>Manuals</title><body>{body}</body>")
    return copies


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
