"""Crawl a generated gallery to Markdown and store its images, with webscraper-node and Scrapy's FilesPipeline.

Each page shows photographs and a drawing of its own, and a logo that all pages share. Times are for the whole
process, start-up included. Exits with 1 unless each contender stored exactly the site's images, once each.
"""

import hashlib
import random
import tempfile
from collections.abc import Iterable
from functools import partial
from pathlib import Path

from PIL import Image

from benchmarks import environment, nginx, options, report
from benchmarks.nodes import CONCURRENCY, OUTPUT, US, crawl_from, run_node, unpaced
from benchmarks.synthetic import SyntheticSite
from benchmarks.timing import Measurement
from benchmarks.turns import take_turns

VARIANTS = {"scrapy-tuned": "tuned", "scrapy-stripped": "stripped"}
# A page's own images: the end of the name, and the size in pixels.
PICTURES = {
    "a.jpg": (800, 600),
    "b.jpg": (400, 300),
    "c.jpg": (400, 300),
    "d.jpg": (160, 120),
    "e.png": (64, 64),
}
CANVAS_SIDE = 2000


def build_gallery(root: Path, pages: int) -> None:
    """The pages start at 0.html, and the images are in images/."""
    chance, site = random.Random(0), SyntheticSite(pages)
    # Enlarged noise compresses about as well as a photograph.
    noise = Image.frombytes("RGB", (160, 160), chance.randbytes(160 * 160 * 3))
    canvas = noise.resize((CANVAS_SIDE, CANVAS_SIDE))
    corners = iter(chance.sample(range(1000 * 1000), pages * len(PICTURES)))
    (root / "images").mkdir(parents=True)
    noise.save(root / "images/logo.png")
    for number in range(pages):
        tags = '<img src="images/logo.png" alt="Logo">'
        for ending, (width, height) in PICTURES.items():
            left, top = divmod(next(corners), 1000)
            name = f"images/{number}{ending}"
            canvas.crop((left, top, left + width, top + height)).save(root / name)
            tags += f'<img src="{name}" alt="Picture {number}">'
        (root / f"{number}.html").write_bytes(site.body(number) + tags.encode())


def files_in(folder: Path) -> list[Path]:
    return [path for path in folder.rglob("*") if path.is_file()]


def digests(files: Iterable[Path]) -> list[bytes]:
    return sorted(hashlib.sha256(path.read_bytes()).digest() for path in files)


def download(name: str, start_url: str, concurrency: int, wanted: list[bytes], folder: Path) -> Measurement:
    store = folder / OUTPUT / "images"
    if name == US:
        source = crawl_from(start_url)
        timing = run_node(folder, source=source, images={"include": True}, http=unpaced(concurrency)).timing
    else:
        arguments = (start_url, concurrency, "pages.jsonl", store, VARIANTS[name])
        timing = environment.run_peer(folder, "scrapy_files.py", *arguments)
    if (stored := digests(files_in(store))) != wanted:
        raise SystemExit(f"the {len(stored):,} files of {name} are not the site's {len(wanted):,} images")
    return Measurement(len(stored), timing)


def main() -> None:
    arguments = options.parser(
        [US, *VARIANTS],
        pages=(2000, f"each has {len(PICTURES)} images of its own"),
        concurrency=(CONCURRENCY, "requests in flight"),
        repeat=(3, "runs to take the median of"),
    ).parse_args()
    with tempfile.TemporaryDirectory(prefix="gallery-") as root, nginx.serve(Path(root)) as origin:
        build_gallery(Path(root), arguments.pages)
        files = files_in(Path(root, "images"))
        megabytes = sum(path.stat().st_size for path in files) / 1e6
        job = (f"{origin}/0.html", arguments.concurrency, digests(files))
        results = take_turns(
            {name: partial(download, name, *job) for name in arguments.only}, arguments.repeat
        )
    print(report.table(results, baseline=US, unit="Images"), end="\n\n")
    print(
        f"Site: {arguments.pages:,} pages, {megabytes:.0f} MB of images, concurrency {arguments.concurrency}"
    )
    print(report.setting(with_peers=arguments.only != [US]))


if __name__ == "__main__":
    main()
