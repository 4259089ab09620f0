"""Each limit of docs/limits.md, met by the real command under a cap on memory and time."""

import gzip
import json
import resource
import subprocess
import zlib
from functools import cache

import pytest

from tests.support.programs import SCRIPTS
from tests.support.site import Reply, links, picture, redirect
from tests.support.tables import table, zip_bomb

MEMORY_CAP = 700 << 20
TABLE = {"output": {"format": "table"}}


@cache
def two_gigabytes_of_spaces():
    return gzip.compress(b" " * (20 << 20)) * 100


def endless(request):
    request.connection.sendall(b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n\r\n")
    while True:
        request.connection.sendall(b"x" * (1 << 20))


def huge_png():

    header = b"IHDR" + (60_000).to_bytes(4) * 2 + bytes([8, 2, 0, 0, 0])
    return picture()[:12] + header + zlib.crc32(header).to_bytes(4) + picture()[33:]


LAUGHS = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(12))

CASES = {
    "endless body": (lambda: endless, {}, "too_large"),
    "http bomb": (
        lambda: Reply(two_gigabytes_of_spaces(), headers={"Content-Encoding": "gzip"}),
        {},
        "too_large",
    ),
    "sitemap bomb": (two_gigabytes_of_spaces, {"method": "sitemap"}, "too_large"),
    "xlsx bomb": (zip_bomb, TABLE | {"http": {"max_response_mb": 1}}, "too_large"),
    "xml entities": (
        lambda: f'<!DOCTYPE urlset [<!ENTITY e0 "ha">{LAUGHS}]><urlset>&e12;</urlset>',
        {"method": "sitemap"},
        "bad_sitemap",
    ),
    "image pixels": (lambda: "<img src=/huge.png>", {"images": {"include": True}}, "too_large"),
    "table spans": (
        lambda: table("<td colspan=1000 rowspan=0>x" * 100, *["<td>y"] * 50_000),
        TABLE,
        "too_large",
    ),
    "html nesting": (lambda: "<div><b>" * 200_000 + "text", {}, None),
    "json nesting": (lambda: "[" * 1_000_000, {"output": {"format": "json"}}, "bad_json"),
    "redirect loop": (lambda: redirect("/x"), {}, "too_many_redirects"),
    "endless calendar": (
        lambda: lambda request: links(f"/x?{len(request.path)}{request.path[3:]}"),
        {"method": "recursive"},
        "depth",
    ),
    "backtracking regex": (
        lambda: "<p>" + "a" * 60 + "!",
        {"output": {"format": "fields", "fields": {"x": {"css": "p", "regex": "^(a+)+$"}}}},
        "extract_timeout",
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_a_limit_holds_within_a_cap_on_memory_and_time(project, site, case):
    reply, sections, reason = CASES[case]
    site.serve({"/x": reply(), "/huge.png": huge_png()})
    lenient = {"expect": {"min_records": 0, "max_failed": 1}, "destination": {"format": "jsonl"}}
    path = project.write([site.url("/x")], **sections | lenient)

    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_CAP, MEMORY_CAP))
        resource.setrlimit(resource.RLIMIT_CPU, (30, 30))

    subprocess.run([SCRIPTS / "webscraper", "run", path], preexec_fn=cap, check=True, timeout=120)
    assert json.loads((project.output / "urls.jsonl").read_text().splitlines()[-1])["reason"] == reason
