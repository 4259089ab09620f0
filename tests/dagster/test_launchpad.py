import json

import dagster as dg
import pytest

from tests.support.site import json_reply, links
from webscraper_node import ConfigError, open_dataset
from webscraper_node.dagster import build_definitions
from webscraper_node.dagster.launchpad import configured


def prefilled(defs):
    job = defs.resolve_implicit_global_asset_job_def()
    return json.loads(json.dumps(dg.validate_run_config(job)["ops"]["pages"]["config"]))


@pytest.fixture
def crawl(project, site):
    site.serve({"/": links("/a", text="<b>Home</b>"), "/a": links("/b"), "/b": "b"})
    output = {"engine": "markdownify", "exclude_tags": "a"}
    return project.node([site.url()], "recursive", {"depth": 1}, output=output)


def as_run(project):
    return json.loads((project.output / "run.json").read_text())["node"]


def test_it_opens_in_the_shape_of_the_node_file_and_runs_as_it_is(project, crawl, deployment):
    defs = build_definitions(crawl)
    config = prefilled(defs)
    assert (config["source"]["depth"], config["http"]["timeout_s"]) == (1, 10)
    assert not {"name", "dagster"} & set(config)
    deployment.materialize(defs, "pages", launchpad=config)
    assert as_run(project) == crawl.settings()


@pytest.mark.parametrize("edit", [{"source": {"depth": 2}}, {"extra": {"source.depth": 2}}])
def test_one_setting_can_be_changed_alone(project, crawl, deployment, edit):
    deployment.materialize(build_definitions(crawl), "pages", launchpad=edit)
    assert deployment.metadata("pages")["dagster/row_count"] == 3
    assert as_run(project) == crawl.settings() | {"source": crawl.settings()["source"] | {"depth": 2}}


@pytest.mark.parametrize("way", ["alone", "in the prefilled text", "under extra"])
def test_another_variant_keeps_the_settings_that_it_shares(project, crawl, deployment, way):
    defs = build_definitions(crawl)
    config = prefilled(defs) if way == "in the prefilled text" else {"source": {}, "output": {}}
    if way == "under extra":
        config = {"extra": {"source.method": "urls", "output.format": "text"}}
    else:
        config["source"]["method"], config["output"]["format"] = "URLs", "text"
    deployment.materialize(defs, "pages", launchpad=config)
    assert open_dataset(crawl).to_arrow()["content"].to_pylist() == ["Home"]
    assert as_run(project)["source"]["max_urls"] is None


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        ({"preview": {"image_count": 9}}, "Launchpad preview.image_count: 9"),
        ({"source": {"dept": 1}}, "Launchpad source.dept"),
        ({"source": {"method": "urls", "depth": 5}}, "Launchpad source.depth"),
        ({"source": {"method": "crawl"}}, "Launchpad source.method"),
        ({"http": "fast"}, "Launchpad http"),
        ({"extra": {"name": "other"}}, "Launchpad name"),
        ({"extra": {"work_dir.x": 1}}, "Launchpad extra: work_dir"),
        ({"extra": "x"}, "Launchpad extra"),
    ],
)
def test_a_mistake_names_its_setting(crawl, site, deployment, edit, message):
    assert message in deployment.failure(build_definitions(crawl), "pages", launchpad=edit)
    assert site.requests == []


def test_no_secret_is_shown_and_each_is_still_sent(project, site, deployment, monkeypatch):
    monkeypatch.setenv("TOKEN", "from-the-environment")
    headers = {"Authorization": "Bearer ${TOKEN}", "X-Api-Key": "typed-in-the-file", "X-Old": "1"}
    site["/"] = lambda request: request.headers["Authorization"]
    defs = build_definitions(project.node([site.url()], http={"headers": headers}))
    config = prefilled(defs)
    assert config["http"]["headers"] == headers | {"X-Api-Key": "***"}
    del config["http"]["headers"]["X-Old"]
    deployment.materialize(defs, "pages_preview", launchpad=config)
    sent = site.requests[-1].headers
    assert [sent[name] for name in headers] == ["Bearer from-the-environment", "typed-in-the-file", None]
    shown = f"{deployment.metadata('pages_preview')} {deployment.log()}"
    assert "${TOKEN}" in shown
    assert "from-the-environment" not in shown


@pytest.mark.parametrize("placeholder", ["${OTHER}", "${plain:OTHER}", "${plain:TOKEN}"])
def test_it_reads_no_variable_that_the_node_does_not(project, site, deployment, monkeypatch, placeholder):
    for name in ("TOKEN", "OTHER"):
        monkeypatch.setenv(name, "of-the-deployment")
    defs = build_definitions(project.node(site.serve({"/": "hi"}), http={"headers": {"X-Key": "${TOKEN}"}}))
    edit = {"http": {"headers": {"X-Key": placeholder}}}
    assert placeholder in deployment.failure(defs, "pages", launchpad=edit)
    assert site.requests == []


@pytest.mark.parametrize("shards", [1, 2])
def test_a_refused_result_is_accepted_in_the_launchpad(project, site, deployment, shards):
    urls = site.serve({"/": json_reply([{"id": n, "price": n} for n in range(9)])})
    defs = build_definitions(project.node(urls, output={"format": "json"}, dagster={"shards": shards}))
    deployment.materialize(defs, "pages")
    site["/"] = json_reply([{"id": n} for n in range(9)])
    message = deployment.failure(defs, "pages")
    assert ("`accept: true` in the Launchpad" in message, "--accept" in message) == (True, False)
    assert deployment.metadata("pages")["fill_rates"] == {"id": 1, "price": 1}
    deployment.materialize(defs, "pages", launchpad={"accept": True})
    assert deployment.metadata("pages")["fill_rates"] == {"id": 1}


def test_a_nested_group_keeps_its_other_settings(project):
    paging = {"method": "next_link", "selector": "a.next"}
    http = {"auth": {"method": "basic", "username": "ann", "password": "typed-secret"}}
    node = project.node(["http://127.0.0.1:9/"], source={"paging": paging}, http=http)
    edited = configured(node, {"source": {"paging": {"max_pages": 2}}, "http": {"auth": {"username": "bo"}}})
    assert (edited.source.paging.selector, edited.source.paging.max_pages) == ("a.next", 2)
    assert (edited.http.auth.username, edited.http.auth.password) == ("bo", "typed-secret")
    assert configured(node, {"http": {"auth": {"method": "bearer", "token": "t"}}}).http.auth.token == "t"


HOME, OTHER = "https://shop.test/a", "https://other.test/"
BEARER = {"http": {"auth": {"method": "bearer", "token": "${TOKEN}"}}}
OAUTH = {"method": "oauth2", "token_url": HOME, "client_id": "me", "client_secret": "typed-secret"}
BY_HOST = {"method": "template", "url": "https://{host}/?k=${TOKEN}", "parameters": [{"host": "shop.test"}]}


@pytest.mark.parametrize(
    ("settings", "edit"),
    [
        (BEARER, {"source.urls": [OTHER]}),
        (BEARER, {"source.urls": ["http://shop.test/a"]}),
        (BEARER, {"source.urls": ["https://shop.test@other.test/"]}),
        (BEARER, {"source.urls": {"file": "urls.txt"}}),
        (BEARER, {"http.trusted_hosts": ["other.test"]}),
        (BEARER, {"http.proxy": OTHER}),
        (BEARER, {"http.auth": None, "source.urls": [OTHER + "${TOKEN}"]}),
        ({"http": {"headers": {"X-Api-Key": "typed-secret"}}}, {"source.urls": [OTHER]}),
        ({"http": {"auth": OAUTH}}, {"http.auth.token_url": OTHER}),
        ({"http": {"proxy": "http://me:${TOKEN}@proxy.test"}}, {"source.urls": [HOME + "${TOKEN}"]}),
        ({"source": BY_HOST, "urls": None}, {"source.parameters": [{"host": "other.test"}]}),
    ],
)
def test_it_sends_no_secret_to_a_new_host(project, settings, edit):
    with pytest.raises(ConfigError, match="could send the secret") as refusal:
        configured(project.node(**{"urls": [HOME]} | settings), {"extra": edit})
    assert "typed-secret" not in str(refusal.value)


@pytest.mark.parametrize(
    ("http", "url"),
    [
        ({}, OTHER),
        (BEARER["http"], "shop.test/b"),
        (BEARER["http"] | {"trusted_hosts": ["shop.test"]}, OTHER),
    ],
)
def test_a_url_may_change_where_no_secret_follows_it(project, http, url):
    assert configured(project.node([HOME], http=http), {"source": {"urls": [url]}}).source.urls == [url]


def test_it_names_no_program(project):
    with pytest.raises(ConfigError, match="only a node file can name a program"):
        configured(project.node([HOME]), {"browser": {"executable": "other"}})
