import json

import pytest

from webscraper_node import __version__


def test_the_smallest_node_has_the_documented_defaults(load, tmp_path):
    node = load("name: docs\nsource: {method: recursive, urls: [https://docs.example.com/]}")
    documented = {
        "source": {"depth": 2, "same_domain": True, "max_urls": 1000, "include_urls": [], "keep_urls": []},
        "output": {"format": "markdown", "engine": "turbohtml", "main_only": False, "include_tags": []},
        "images": {"include": False, "formats": ["jpeg", "jpg", "png"]},
        "preview": {
            "max_records": 10,
            "sampling": "top_n",
            "seed": None,
            "max_image_kb": 4096,
            "image_count": 4,
        },
        "http": {
            "timeout_s": 10,
            "retries": 3,
            "retry_delay_ms": 1000,
            "backoff_factor": 0.3,
            "use_default_truststore": True,
            "concurrency": 64,
            "per_host_concurrency": 8,
            "min_interval_ms": 25,
            "respect_robots": True,
            "allow_private_hosts": False,
            "max_response_mb": 100,
            "user_agent": f"webscraper-node/{__version__}",
        },
        "expect": {"min_records": None, "max_failed": 0.5, "max_shrink": 0.5, "max_shrink_on_failures": 0.1},
        "destination": {"format": "parquet", "mode": "replace"},
    }
    settings = node.settings()
    assert {
        name: {key: settings[name][key] for key in keys} for name, keys in documented.items()
    } == documented
    assert (node.destination_path, node.work_dir) == (str(tmp_path / "output/docs"), ".webscraper")
    assert load("  method: sitemap").source.max_urls is None


@pytest.mark.parametrize("typed", ["ON", "no", "00730", "1.10", "1e3", "0x1F", "12:30", "2026-01-01"])
def test_a_value_is_the_text_that_was_typed(load, typed):
    node = load(f"http:\n  headers:\n    A: {typed}\ncolumns:\n  {typed}: string", f"http.headers.B={typed}")
    assert (node.http.headers, list(node.columns)) == ({"A": typed, "B": typed}, [typed])


def test_choices_are_read_in_any_letter_case(load):
    node = load(
        "  method: Recursive\noutput: {format: TEXT}\nimages: {formats: '.PNG, Jpg'}\ncolumns: {A: List<DATE>}"
    )
    assert (node.source.method, node.output.format, node.images.formats) == (
        "recursive",
        "text",
        ["png", "jpg"],
    )
    assert node.columns["A"].type == "list<date>"


@pytest.mark.parametrize(
    ("typed", "tags"),
    [
        ("h1, H2,<p>, h1", ["h1", "h2", "p"]),
        ("['h1, h2', p]  #headings", ["h1", "h2", "p"]),
        ("""'#main, :is(a, b), [title="a,b"]'""", ["#main", ":is(a, b)", '[title="a,b"]']),
        ("# none yet", []),
    ],
)
def test_tags_may_be_typed_as_one_text(load, typed, tags):
    assert load(f"output:\n  include_tags: {typed}").output.include_tags == tags


@pytest.mark.parametrize(
    ("typed", "urls"),
    [
        ("a.test, b.test", ["a.test", "b.test"]),
        ("http://a.test;http://b.test www.c.test", ["http://a.test", "http://b.test", "www.c.test"]),
        ("http://a.test/?p=1, http://b.test/?p=2", ["http://a.test/?p=1", "http://b.test/?p=2"]),
        ("http://a.test/?to=a,http://b.test", ["http://a.test/?to=a,http://b.test"]),
        ("“a.test/sitemap.xml”", ["a.test/sitemap.xml"]),
    ],
)
def test_urls_may_be_typed_as_one_text(load, typed, urls):
    assert load(f"name: a\nsource:\n  urls: {typed}").source.urls == urls


def test_globs_may_be_typed_as_one_text(load):
    assert load("  exclude_urls: '*/a,b/*, */c/*'").source.exclude_urls == ["*/a,b/*", "*/c/*"]


def test_an_empty_key_keeps_its_default_and_null_lifts_a_limit(load):
    node = load("  method: recursive\n  depth: null\nhttp:\nexpect:\n  min_records:\n---\n")
    assert (node.source.depth, node.http.retries, node.expect.min_records) == (None, 3, None)


def test_json_is_a_node_file_too(load):
    text = json.dumps({"name": "a", "notes": "name: 🍵", "source": {"urls": ["a.test"]}}, indent="\t")
    assert load(text).notes == "name: 🍵"


def test_set_wins_over_extra_which_wins_over_the_rest(load):
    text = "http: {retries: 1, timeout_s: 1, concurrency: 1}\nextra: {http.retries: 2, http.timeout_s: 2}"
    node = load(text, "http.retries=3", "source.urls={file: a.txt}", "notes=a=b: #c", "preview.seed=null")
    assert (node.http.concurrency, node.http.timeout_s, node.http.retries) == (1, 2, 3)
    assert (node.source.urls.file, node.notes, node.preview.seed) == ("a.txt", "a=b: #c", None)


def test_a_plain_variable_is_filled_in_and_a_secret_is_not(load, monkeypatch):
    monkeypatch.setenv("N", "7")
    monkeypatch.setenv("TOKEN", "hunter2")
    node = load("http:\n  retries: ${plain:N}\n  headers:\n    Authorization: v${plain:N} ${TOKEN}")
    assert (node.http.retries, node.shown()["http"]["headers"]) == (7, {"Authorization": "v7 ${TOKEN}"})
    assert "hunter2" not in repr(node)


def test_typed_passwords_are_not_shown(load):
    http = "{proxy: 'me:hunter2@p:1', auth: {username: me, password: hunter2}, headers: {X-Api-Key: hunter2}}"
    node = load(f"name: a\nsource: {{urls: ['https://me:hunter2@a.test/']}}\nhttp: {http}")
    assert json.dumps(node.settings()).count("hunter2") == json.dumps(node.shown()).count("***") == 4


@pytest.mark.parametrize(
    ("assignment", "changes"),
    [
        ("source.urls=b.test", True),
        ("source.method=sitemap", True),
        ("output.format=text", True),
        ("output.exclude_tags=nav", True),
        ("images.include=true", True),
        ("columns.url=string", True),
        ("http.headers.Accept-Language=de", True),
        ("http.respect_robots=false", True),
        ("output.format=MARKDOWN", False),
        ("images.include=false", False),
        ("http.retries=9", False),
        ("preview.max_records=1", False),
        ("destination.format=csv", False),
        ("notes=new", False),
    ],
)
def test_the_fingerprint_follows_only_what_shapes_the_data(load, assignment, changes):
    assert (load("", assignment).fingerprint() != load().fingerprint()) == changes


@pytest.mark.parametrize(("typed", "path"), [("..\\out\\a", "../out/a"), ("~draft", "~draft")])
def test_a_relative_path_starts_at_the_node_file(load, tmp_path, typed, path):
    assert load().path_to(typed) == (tmp_path / path).resolve()
