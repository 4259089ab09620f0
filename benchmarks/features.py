"""Run each feature at one size and at ten times that, and show how its time grows. The aim is 11 times at most.

Times are for the whole process, through the command line. Start-up flatters the growth, so the last column
leaves it out: the processor time that each further unit cost. Exits with 1 if a dataset has a wrong size.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple
from uuid import uuid4
from zlib import crc32

from benchmarks import inputs, options, report
from benchmarks.images import PICTURES, build_gallery, files_in
from benchmarks.inputs import COLUMNS, FEW, ROWS_A_PAGE, SAMPLE, Inputs
from benchmarks.labelled_pages import DATA_HELP
from benchmarks.manuals import DEBIAN_MANUALS, START_PAGE, build_site, pages_of
from benchmarks.nodes import OUTPUT, crawl_from, published, run_in_shards, run_node, write_database
from benchmarks.polling import build_api, portfolio_source
from benchmarks.synthetic import sitemap_of
from benchmarks.timing import Measurement
from benchmarks.turns import GROWTH, take_turns

JSON = {"format": "json"}


@dataclass(frozen=True)
class Trial:
    inputs: Inputs
    size: int
    folder: Path

    def run(self, **sections: Any) -> Measurement:
        timing = run_node(self.folder, **sections).timing
        return Measurement(published(self.folder).num_rows, timing)

    def real_pages(self) -> dict[str, Any]:
        return self.inputs.listed(self.inputs.real_page, self.size)


class Feature(NamedTuple):
    run: Callable[[Trial], Measurement]
    size: int = SAMPLE
    unit: str = "pages"


def pages(trial: Trial, **sections: Any) -> Measurement:
    return trial.run(source=trial.real_pages(), **sections)


def output(**settings: Any) -> Feature:
    return Feature(partial(pages, output=settings))


def rows(trial: Trial, page: Any = inputs.json_page, suffix: str = ".json", **sections: Any) -> Measurement:
    source = trial.inputs.listed(page, trial.size // ROWS_A_PAGE, suffix)
    return trial.run(**{"source": source, "output": JSON} | sections)


def of_rows(run: Callable[[Trial], Measurement] = rows, **settings: Any) -> Feature:
    return Feature(partial(run, **settings), 10_000, "rows")


def again(feature: Feature) -> Feature:
    """The second run in one folder."""

    def run(trial: Trial) -> Measurement:
        feature.run(trial)
        return feature.run(trial)

    return feature._replace(run=run)


def crawl(trial: Trial) -> Measurement:
    build = partial(build_site, manuals=DEBIAN_MANUALS[:1], min_pages=trial.size)
    start_url = f"{trial.inputs.site(f'manual-{trial.size}', build)}/{START_PAGE}"
    return trial.run(source=crawl_from(start_url) | {"keep_urls": ["*/copy*"]})


def sitemap(trial: Trial) -> Measurement:
    text = sitemap_of(trial.inputs.urls(trial.inputs.real_page, trial.size))
    site = trial.inputs.site(f"map-{trial.size}", lambda folder: (folder / "sitemap.xml").write_bytes(text))
    return trial.run(source={"method": "sitemap", "urls": [f"{site}/sitemap.xml"]})


def template(trial: Trial, format: str) -> Measurement:
    api = trial.inputs.site(f"api-{trial.size}", partial(build_api, calls=trial.size))
    source = portfolio_source(trial.folder, api, trial.size)
    return trial.run(source=source, output={"format": format})


def paging(trial: Trial) -> Measurement:
    url = trial.inputs.numbered(inputs.json_page, trial.size // ROWS_A_PAGE, ".json")
    return trial.run(source={"urls": [url], "paging": {"method": "step"}}, output=JSON)


def markdownify(trial: Trial) -> Measurement:
    source = trial.inputs.listed(trial.inputs.one_of_few_real_pages, trial.size)
    return trial.run(source=source, output={"engine": "markdownify"})


def chunks(trial: Trial) -> Measurement:
    timing = pages(trial, output={"chunk": {"size": 2000, "overlap": 200}}).timing
    return Measurement(published(trial.folder)["chunk_index"].to_pylist().count(0), timing)


def pdfs(trial: Trial) -> Measurement:
    return trial.run(source=trial.inputs.listed(inputs.report_pdf, trial.size, ".pdf"))


def images(trial: Trial) -> Measurement:
    build = partial(build_gallery, pages=trial.size // len(PICTURES))
    source = crawl_from(f"{trial.inputs.site(f'gallery-{trial.size}', build)}/0.html")
    timing = trial.run(source=source, images={"include": True}).timing
    return Measurement(len(files_in(trial.folder / OUTPUT / "images")) - 1, timing)  # the logo aside


def browser(trial: Trial) -> Measurement:
    source = trial.inputs.listed(inputs.scripted_page, trial.size)
    timing = trial.run(source=source, browser={"render": "always"}).timing
    texts = published(trial.folder)["content"].to_pylist()
    return Measurement(sum(text.startswith("# Page") for text in texts), timing)


def s3(trial: Trial) -> Measurement:
    return pages(trial, destination={"path": f"s3://{trial.inputs.bucket}/{uuid4().hex}"})


def append(trial: Trial) -> Measurement:
    first, second = (pages(trial, destination={"mode": "append"}) for _ in range(2))
    return Measurement(second.records - first.records, second.timing)


def database(trial: Trial, kind: str, **destination: Any) -> Measurement:
    url = trial.inputs.postgres.address if kind == "postgresql" else f"{kind}:///warehouse.db"
    write_database(trial.folder, url)
    table = {"connection": "db", "name": f"records_{crc32(bytes(trial.folder))}"}
    return rows(trial, destination={"table": table} | destination)


def shards(trial: Trial, steps: slice) -> Measurement:
    first, *others = run_in_shards(trial.folder, 2, source=trial.real_pages())[steps]
    return Measurement(published(trial.folder).num_rows, sum(others, first))


FIELDS = {"format": "fields", "rows": "div.card", "fields": {name: f".{name}" for name in COLUMNS}}
INCREMENTAL = Feature(partial(pages, incremental=True))
# `list` and `json` are the plain cases, of pages and of rows: both go to Parquet, the first as Markdown.
FEATURES = {
    "list": Feature(pages),
    "crawl": Feature(crawl, len(pages_of(DEBIAN_MANUALS[0]))),
    "sitemap": Feature(sitemap),
    "template": Feature(partial(template, format="json"), 500, "calls"),
    "paging": of_rows(paging),
    "markdownify": Feature(markdownify, FEW),
    "text": output(format="text"),
    "tags_json": output(format="tags_json"),
    "main_only": output(main_only=True, keep_repeated=True),
    "repeated-blocks": output(main_only=True),
    "metadata": output(metadata=True),
    "chunks": Feature(chunks),
    "pdf": Feature(pdfs, 50, "files"),
    "table": of_rows(page=inputs.table_page, suffix=".html", output={"format": "table"}),
    "fields": of_rows(page=inputs.cards_page, suffix=".html", output=FIELDS),
    "json": of_rows(),
    "payload": Feature(partial(template, format="payload"), 500, "calls"),
    "images": Feature(images, 400, "images"),
    "browser": Feature(browser, 3),
    "jsonl": Feature(partial(pages, destination={"format": "jsonl"})),
    "csv": of_rows(destination={"format": "csv"}),
    "append": Feature(append),
    "s3": Feature(s3),
    **{kind: of_rows(database, kind=kind) for kind in ("sqlite", "duckdb", "postgresql")},
    "merge": again(of_rows(database, kind="postgresql", mode="merge", key=["id"])),
    "incremental": INCREMENTAL,
    "unchanged": again(INCREMENTAL),
    "unchanged-rows": again(of_rows(incremental=True)),
    "shards": Feature(partial(shards, steps=slice(None))),
    "shard-merge": Feature(partial(shards, steps=slice(-1, None))),
}
HEADINGS = (
    "Feature",
    "Size",
    "Wall s",
    f"x{GROWTH} wall s",
    "Growth",
    "CPU s",
    f"x{GROWTH} CPU s",
    "CPU ms each",
)


def measure(name: str, site: Inputs, scale: int, repeat: int) -> list[str]:
    feature = FEATURES[name]
    size = feature.size * scale

    def run(size: int, folder: Path) -> Measurement:
        return feature.run(Trial(site, size, folder)).expect(size)

    contenders = {name: partial(run, size), f"{name} x{GROWTH}": partial(run, size * GROWTH)}
    small, large = map(report.median_timing, take_turns(contenders, repeat).values())
    each_ms = (large.cpu_s - small.cpu_s) / (size * (GROWTH - 1)) * 1000
    figures = (small.wall_s, large.wall_s, large.wall_s / small.wall_s, small.cpu_s, large.cpu_s)
    return [name, f"{size:,} {feature.unit}", *(f"{figure:.2f}" for figure in figures), f"{each_ms:.3f}"]


def main() -> None:
    parser = options.parser(
        FEATURES, scale=(1, "multiplies every size"), repeat=(1, "runs to take the median of")
    )
    parser.add_argument("--data", type=Path, help=f"real pages instead of Debian's manuals: {DATA_HELP}")
    arguments = parser.parse_args()
    with inputs.serve(arguments.data) as site:
        lines = [measure(name, site, arguments.scale, arguments.repeat) for name in arguments.only]
    print(report.markdown([HEADINGS, *lines]), report.setting(), sep="\n\n")


if __name__ == "__main__":
    main()
