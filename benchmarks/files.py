"""Peak memory, over all processes, as `format: files` and `all=true` are given more and larger files."""

import io
import os
import tempfile
import zipfile
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path

from benchmarks import nginx
from benchmarks.nodes import run_node, unpaced
from benchmarks.scale import children_mb

FILES = {"format": "files"}
TABLES = {"format": "table", "criteria": "all=true"}


def archive() -> bytes:
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as packed:
        for region in ("north", "south"):
            rows = (f"{os.urandom(8).hex()},{number},{number}.5\n" for number in range(500))
            packed.writestr(f"{region}.csv", "code,units,price\n" + "".join(rows))
    return data.getvalue()


def measure(count: int, kilobytes: int | None) -> None:
    """Without a size, the files are archives of 1,000 rows."""
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        folder.chmod(0o755)
        for number in range(count):
            (folder / f"{number}.bin").write_bytes(os.urandom(kilobytes << 10) if kilobytes else archive())
        with nginx.serve(folder) as origin, ThreadPoolExecutor(1) as pool:
            (folder / "urls.txt").write_text("\n".join(f"{origin}/{number}.bin" for number in range(count)))
            server = children_mb()
            running = pool.submit(
                run_node,
                folder,
                source={"urls": {"file": "urls.txt"}},
                output=FILES if kilobytes else TABLES,
                http=unpaced(4) | {"max_response_mb": 900},
            )
            peak = 0.0
            while not wait([running], 0.05).done:
                peak = max(peak, children_mb() - server)
        timing = running.result().expect(count if kilobytes else count * 1000).timing
        kind = f"files of {kilobytes:,} KB" if kilobytes else "archives"
        print(f"{count:,} {kind}: {peak:.0f} MB, {timing.cpu_s:.1f} s of processor time")


if __name__ == "__main__":
    for case in ((1000, 20), (10_000, 20), (20_000, 2), (60_000, 2), (1, 500_000), (300, None), (1500, None)):
        measure(*case)
