"""What the tuned peers do with each page, on every core, with no HTTP and no output. No crawler can be faster.

Usage: conversion_alone.py FOLDER
"""

import sys
from multiprocessing import Pool
from pathlib import Path

from turbohtml_pages import Site

ORIGIN = "http://127.0.0.1"
SITE = Site(f"{ORIGIN}/")


def convert(path: Path) -> None:
    SITE.read(ORIGIN + path.as_posix(), path.read_bytes())


def main(folder: str) -> None:
    pages = [page for manual in Path(folder).iterdir() for page in manual.rglob("*.html")]
    with Pool() as pool:
        pool.map(convert, pages, chunksize=64)
    print(len(pages))


if __name__ == "__main__":
    main(*sys.argv[1:])
