"""How runs behave as they grow: memory and time by size, many slow hosts, an unchanged site, previews, shards."""

import sys
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from functools import partial
from pathlib import Path

import psutil

from benchmarks import report
from benchmarks.nodes import OUTPUT, crawl_from, preview_node, published, run_in_shards, run_node
from benchmarks.scenarios import run_scenarios
from benchmarks.synthetic import SyntheticSite, serve
from benchmarks.timing import Measurement, time_command
from benchmarks.turns import take_turns


def crawl(folder: Path, site: SyntheticSite, **sections: object) -> float:
    run = run_node(folder, source=crawl_from(*site.start_urls), **sections)
    return run.expect(site.pages * len(site.origins)).timing.wall_s


def children_mb() -> float:
    with suppress(psutil.Error):
        return sum(child.memory_info().rss for child in psutil.Process().children(recursive=True)) / 1e6
    return 0


def sizes(folder: Path) -> None:
    for pages in (10_000, 100_000):
        (own := folder / str(pages)).mkdir()
        with serve(SyntheticSite(pages)) as site, ThreadPoolExecutor() as thread:
            seconds, peak = thread.submit(crawl, own, site), 0.0
            while wait([seconds], timeout=0.1).not_done:
                peak = max(peak, children_mb())
        stored = sum(path.stat().st_size for path in (own / OUTPUT / "data").glob("*"))
        print(
            f"{pages:,} pages of {len(site.body(0)):,} bytes: {seconds.result():.1f} s, "
            f"{peak:.0f} MB of memory, {stored / 1e6:.0f} MB of Parquet"
        )


def slow_hosts(folder: Path) -> None:
    hosts, pages, concurrency, delay_s = 50, 300, 64, 0.1
    with serve(SyntheticSite(pages, delay_s=delay_s), hosts) as site:
        rate = hosts * pages / crawl(folder, site, http={})
    share = rate / (concurrency / delay_s)
    print(
        f"{hosts} hosts that take 100 ms, default limits: {rate:.0f} pages/s, {share:.0%} of what they allow"
    )


def unchanged(folder: Path) -> None:
    with serve(SyntheticSite(10_000)) as site:
        first_s, first_bytes = crawl(folder, site, incremental=True), site.bytes_sent
        second_s, second_bytes = crawl(folder, site, incremental=True), site.bytes_sent - first_bytes
    print(
        f"Incremental, 10,000 unchanged pages: {second_bytes / first_bytes:.1%} of the first run's bytes, "
        f"{second_s:.1f} s after {first_s:.1f} s"
    )


def previews(_: Path) -> None:
    def import_dagster(folder: Path) -> Measurement:
        return Measurement(0, time_command([sys.executable, "-c", "import dagster"], folder))

    def preview(site: SyntheticSite, folder: Path) -> Measurement:
        source = {"method": "sitemap", "urls": [site.sitemap_url]}
        return preview_node(folder, source=source, http={}).expect(10)

    with serve(SyntheticSite(10)) as small, serve(SyntheticSite(50_000)) as large:
        contenders = {"import dagster": import_dagster} | {
            f"Preview of a sitemap of {site.pages:,} URLs, default pace": partial(preview, site)
            for site in (small, large)
        }
        for name, runs in take_turns(contenders, repeat=7).items():
            print(f"{name}: {report.median_timing(runs).wall_s:.2f} s")


def merging(folder: Path) -> None:
    with serve(SyntheticSite(20_000)) as site:
        _, *shards, merge = run_in_shards(folder, 2, source={"method": "sitemap", "urls": [site.sitemap_url]})
    Measurement(published(folder).num_rows, merge).expect(site.pages)
    fetching_s = sum(shard.wall_s for shard in shards)
    print(
        f"Merging {site.pages:,} pages of 2 shards: {merge.wall_s:.1f} s, after {fetching_s:.1f} s in the shards"
    )


if __name__ == "__main__":
    run_scenarios(sizes, slow_hosts, unchanged, previews, merging)
