import gzip
import socket
import tracemalloc
import zlib

import aiohttp
import pytest

from tests.support.site import Reply, in_turn, links
from tests.support.wire import HTML, endings, endless, raw, seen
from webscraper_node.fetch.http.client import Client

PAGE = b"<p>whole</p>"
OK = b"HTTP/1.1 200 OK\r\n"


@pytest.fixture(autouse=True, params=["plain", "httpx"])
def way_of_sending(request, monkeypatch):
    """httpx sends a GET too, where it goes through a proxy or needs a new connection."""
    if request.param == "httpx":
        send = Client._send_by
        monkeypatch.setattr(
            Client, "_send_by", lambda self, route, sent: send(self, route._replace(fresh=True), sent)
        )


def encoded(body, coding):
    return Reply(body, headers={"Content-Encoding": coding})


def test_odd_but_real_responses_are_pages(project, site):
    routes = {
        "/long-header": raw(HTML, b"Content-Security-Policy: " + b"x" * 60_000, body=PAGE),
        "/many-headers": raw(HTML, *(b"X-Tag-%d: a" % number for number in range(200)), body=PAGE),
        "/latin-1-header": raw(HTML, b"Server: caf\xe9", body=PAGE),
        "/latin-1-reason": raw(HTML, status=b"200 Tr\xe8s bien", body=PAGE),
        "/no-reason": raw(HTML, status=b"200", body=PAGE),
        "/type-twice": raw(HTML, HTML, body=PAGE),
        "/no-type": raw(body=PAGE),
        "/bare-line-feeds": lambda request: request.connection.sendall(b"HTTP/1.0 200 OK\n\n" + PAGE),
        "/early-hints": lambda request: request.connection.sendall(b"HTTP/1.1 103 Hints\r\n\r\n") or PAGE,
        "/chunked": raw(HTML, b"Transfer-Encoding: chunked", body=b"c\r\n" + PAGE + b"\r\n0\r\n\r\n"),
        "/gzip": encoded(gzip.compress(PAGE), "GZip"),
        "/identity-and-gzip": encoded(gzip.compress(PAGE), "identity, gzip"),
        "/gzip-in-transfer": raw(
            HTML,
            b"Transfer-Encoding: gzip, chunked",
            body=b"%x\r\n%b\r\n0\r\n\r\n" % (len(gzip.compress(PAGE)), gzip.compress(PAGE)),
        ),
        "/deflate": encoded(zlib.compress(PAGE), "deflate"),
        "/raw-deflate": encoded(zlib.compress(PAGE, wbits=-15), "deflate"),
        "/charset-as-coding": encoded(PAGE, "UTF-8"),
    }
    # The same short page at many URLs would be taken for an error page.
    result = project.run(site.serve(routes), http={"retries": 0}, browser={"accept": ["unexpected_answer"]})
    assert endings(result) == dict.fromkeys(routes, (None, 1))
    assert set(result.column("content")) == {"whole"}


def test_an_answer_without_a_body_is_an_empty_page(project, site):
    urls = site.serve({"/204": raw(status=b"204 No Content"), "/empty": encoded(b"", "gzip")})
    result = project.run(urls)
    assert (result.column("status"), result.column("content")) == ([204, 200], ["", ""])


def test_an_unusable_answer_is_named_and_not_retried(project, site):
    routes = {
        "/not-http": lambda request: request.connection.sendall(b"SSH-2.0-OpenSSH_9.2\r\n\r\n"),
        "/endless-header": endless(site, OK + b"X-Long: ", b"x" * 4096),
        "/endless-headers": endless(site, OK, b"X-More: x\r\n" * 100),
        "/brotli": encoded(b"\x0b\x00\x80", "br"),
        "/dictionary": encoded(b"\xffDCB", "dcb"),
        "/304": raw(status=b"304 Not Modified"),
        "/404": raw(status=b"404 Non trouv\xe9"),
    }
    assert endings(project.run(site.serve(routes))) == {
        **dict.fromkeys(["/not-http", "/endless-header", "/endless-headers"], ("bad_response", 1)),
        **dict.fromkeys(["/brotli", "/dictionary"], ("bad_encoding", 1)),
        **{"/304": ("http_304", 1), "/404": ("http_404", 1)},
    }


def test_a_body_cut_short_is_retried_and_never_stored(project, site):
    cut = raw(HTML, b"Content-Length: 500", body=b"<p>half")
    broken = {
        "/length": cut,
        "/chunked": raw(HTML, b"Transfer-Encoding: chunked", body=b"7\r\n<p>half\r\n"),
        "/gzip": encoded(gzip.compress(PAGE)[:-12], "gzip"),
    }
    result = project.run(site.serve(broken | {"/once": in_turn(cut, PAGE)}), http={"retries": 1})
    assert endings(result) == dict.fromkeys(broken, ("truncated", 2)) | {"/once": (None, 2)}
    assert result.column("content") == ["whole"]


def test_trickling_answers_time_out_and_free_their_connections(project, site):
    slow = {f"/body{number}": endless(site, OK + HTML + b"\r\n\r\n", b"x", 0.05) for number in range(3)}
    slow["/head"] = endless(site, OK + b"X-Slow: ", b"x", 0.05)
    http = {"timeout_s": 0.5, "retries": 0, "concurrency": 2, "respect_robots": False}
    result = project.run(site.serve(slow | {"/good": PAGE}), http=http)
    assert endings(result) == dict.fromkeys(slow, ("timeout", 1)) | {"/good": (None, 1)}


def two_gigabytes_of_spaces(wbits):
    packer = zlib.compressobj(9, wbits=wbits)
    first, block = (packer.compress(b" " * 2**20) + packer.flush(zlib.Z_FULL_FLUSH) for _ in range(2))
    return first + block * 2047  # after a full flush, a block stands alone and can be repeated


def test_compression_bombs_fail_in_little_memory(project, site):
    codings = {"/gzip": (31, "gzip"), "/deflate": (15, "deflate"), "/raw-deflate": (-15, "deflate")}
    bombs = {path: encoded(two_gigabytes_of_spaces(wbits), name) for path, (wbits, name) in codings.items()}
    project.run(site.serve({"/": PAGE}))  # so that imports are not measured
    tracemalloc.start()
    try:
        result = project.run(site.serve(bombs))
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert endings(result) == dict.fromkeys(bombs, ("too_large", 1))
    assert peak < 50 * 2**20


def test_the_size_limit_is_exact_however_the_size_is_learnt(project, site):
    fits = b" " * (2**20 - len(PAGE)) + PAGE
    over = {
        "/over": fits + b" ",
        "/over-gzip": encoded(gzip.compress(fits + b" "), "gzip"),
        "/announced": raw(HTML, b"Content-Length: 2000000000", body=PAGE),
        "/endless": endless(site, OK + HTML + b"\r\n\r\n", b" " * 65536),
    }
    urls = site.serve(over | {"/fits": fits, "/fits-gzip": encoded(gzip.compress(fits), "gzip")})
    result = project.run(urls, http={"max_response_mb": 1})
    assert result.paths == ["/fits", "/fits-gzip"]
    assert endings(result).items() >= dict.fromkeys(over, ("too_large", 1)).items()


def test_a_huge_download_is_skipped_without_waiting_for_its_body(project, site):
    def stalled(media_type, start=b""):
        head = OK + b"Content-Length: 2000000000\r\nContent-Type: " + media_type + b"\r\n\r\n"
        return endless(site, head + start, b"", 60)

    archive = b"PK\x03\x04" + bytes(26) + b"photos/harbour-at-dawn.jpg"
    downloads = {
        "/a.zip": stalled(b"application/zip", archive),
        "/film": stalled(b"video/mp4"),
        "/unlabelled": stalled(b"application/octet-stream", archive),
    }
    site.serve(downloads | {"/": links(*downloads)})
    result = project.run([site.url()], "recursive")
    assert endings(result) == dict.fromkeys(downloads, ("content_type", 1)) | {"/": (None, 1)}


def test_a_url_is_sent_as_a_browser_would_spell_it(project, site):
    site.fallback = PAGE
    project.run(site.urls("/a b/é?q=é", "/100%/%zz?a[]=1|2", "/%7e/%2F?"))
    assert set(site.paths) == {"/a%20b/%C3%A9?q=%C3%A9", "/100%/%zz?a[]=1|2", "/%7e/%2F"}


def test_a_host_that_refuses_connections_is_named(project, deaf_host):
    (line,) = project.run([f"http://{deaf_host}/"], http={"retries": 1, "respect_robots": False}).ledger
    assert (line["reason"], line["attempts"], line["detail"]) == ("connection", 2, "Connection refused")


@pytest.mark.parametrize(("code", "attempts"), [(socket.EAI_NONAME, 1), (socket.EAI_AGAIN, 4)])
def test_a_failed_lookup_is_retried_only_if_it_may_pass(project, site, monkeypatch, code, attempts):
    async def fail(*arguments, **options):
        raise socket.gaierror(code, "no answer")

    monkeypatch.setattr(aiohttp.DefaultResolver, "resolve", fail)
    url = site.url().replace("127.0.0.1", "localhost")
    assert endings(project.run([url])) == {"/": ("dns", attempts)}
    assert seen(site, "/") == []


def test_a_part_of_a_body_is_stored_only_if_it_was_asked_for(project, site):
    spans = {"/whole": "bytes 0-3/4", "/part": "bytes 0-3/99"}
    urls = site.serve({path: Reply("page", 206, headers={"Content-Range": s}) for path, s in spans.items()})
    assert endings(project.run(urls, http={"retries": 1})) == {"/whole": (None, 1), "/part": ("truncated", 2)}
    assert project.run(urls, http={"headers": {"Range": "bytes=0-3"}}).paths == list(spans)
