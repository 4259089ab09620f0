from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from webscraper_node import ConfigError, Node, load_node
from webscraper_node.config.base import fields_of, models_in
from webscraper_node.config.files.loading import load_connections, parse_node
from webscraper_node.config.files.yaml_file import YamlDocument


def message_of(function, *arguments):
    with pytest.raises(ConfigError) as error:
        function(*arguments)
    return str(error.value)


@pytest.mark.parametrize(
    ("text", "start", "way_out"),
    [
        ("preview:\n  image_count: 9", "5 preview.image_count: 9 is too many", "use 1 to 4"),
        ("http: {timeout_s: 0}", "4 http.timeout_s: 0 is too small", "more than 0"),
        ("http: {timeout_s: 10s}", "4 http.timeout_s: '10s'", "a number"),
        ("  max_urls: none", "4 source.max_urls: 'none'", "or null"),
        ("images: {include: maybe}", "4 images.include: 'maybe'", "true or false"),
        ("images:\n  formats:\n  - png\n  - svg", "7 images.formats[1]: 'svg'", "jpeg, jpg, png"),
        ("output: {format: html}", "4 output.format: 'html'", "markdown, text"),
        ("output: text", "4 output: 'text'", "with the names format"),
        ("output: {include_tags: 'a[href'}", "4 output.include_tags[0]: 'a[href'", "CSS selector"),
        ("output:\n  exclude_tags: #cookies", "5 output.exclude_tags: YAML reads #cookies", "quotes"),
        ("output:\n  exclude_tags: nav, #ad", "5 output.exclude_tags: YAML reads #ad", "quotes"),
        ("output:\n  exclude_tags:\n  - #ad\n  - p", "6 output.exclude_tags: YAML reads #ad", "quotes"),
        ("http:\n  retrys: 1", "5 http.retrys:", "did you mean retries?"),
        ("http:\n  max_urls: 1", "5 http.max_urls:", "belongs under source"),
        ("  images: {}", "4 source.images:", "top level"),
        ("http.retries: 1", "4 http.retries:", "under extra"),
        ("  depth: 1", "4 source.depth:", "when method is recursive"),
        ("  include_urls: /docs/*", "4 source.include_urls[0]: '/docs/*'", "'*/docs/*'"),
        ("http:\n  rate_limit: {max_requests: 5}", "5 http.rate_limit.per_s: is missing", "add it"),
        ("http:\n  use_default_truststore: no", "5 http.use_default_truststore:", "ca_bundle"),
        ("destination:\n  path: gs://a", "5 destination.path: 'gs://a'", "s3://bucket"),
        ("columns:\n  '<5': whole", "5 columns.<5.type: 'whole'", "string, integer"),
        ("extra:\n  htp.retries: 1", "5 htp:", "did you mean http?"),
        ("extra:\n  name.x: 1", "5 name.x:", "as a whole"),
        ("http:\n  retries: ${N}", "5 http.retries: ${N} is a secret", "${plain:N}"),
        ("http:\n  user_agent: a ${N}", "5 http.user_agent: ${N} is a secret", "${plain:N}"),
        ("work_dir: ${plain:NEVER_SET}", "4 work_dir: the environment variable NEVER_SET", "export"),
        ("http:\n  headers:\n    A: ${env:N}", "6 http.headers.A:", "${VAR}"),
        ("name: a\nsource: {urls: lists/a.txt}", "2 source.urls[0]: 'lists/a.txt'", "{file: lists/a.txt}"),
        ("name: a\nsource: {urls: s3://b/a}", "2 source.urls[0]: 's3://b/a'", "bucket:"),
        ("name: a\nsource: {urls: []}", "2 source.urls: is empty", "at least one"),
        ("name: my node\nsource: {urls: a.test}", "1 name: 'my node'", "use letters"),
        ("name: a", "1 source: is missing", "add it"),
        ("- name: a", "1 is not a node", "`source:`"),
        ("source: {}", "4 source: is set twice", "line 2"),
        ("http:\n\tretries: 1", "5 is not valid YAML", "not tabs"),
        ("notes: 'open\nhttp: {}\n\n", "4 is not valid YAML", "closing quotes"),
        ('work_dir: "C:\\work"', "4 is not valid YAML", "single quotes"),
        ('work_dir: "work\\01"', "4 work_dir:", "single quotes"),
        ("http: {proxy: ${P}}", "4 is not valid YAML", "put quotes"),
        ("```yaml\nname: a\n```", "1 is not valid YAML", "remove the ```"),
        ("notes: a\x01", "4 holds a control character", "plain text"),
        ("---\nnotes: a", "5 starts a second document", "two files"),
    ],
)
def test_a_mistake_is_named_with_its_line_and_the_way_out(load, text, start, way_out):
    message = message_of(load, text)
    assert message.startswith(f"n.yaml:{start}")
    assert way_out in message


@pytest.mark.parametrize(
    "text", ["a: &a [*a]", 'notes: "\\U99999999"', "%YAML 1.3\n---\nname: a", "a: " + "[" * 600], ids=range(4)
)
def test_yaml_that_defeats_the_parser_is_a_mistake_too(load, text):
    assert message_of(load, text).startswith("n.yaml")


def test_a_file_that_cannot_be_read_is_named(tmp_path):
    assert message_of(load_node, tmp_path).startswith(f"{tmp_path}: cannot be read")


def test_all_mistakes_are_reported_at_once_and_each_where_it_was_typed(load):
    message = message_of(load, "http:\n  retries: x\nextra:\n  preview.seed: y", "http.timeout_s=z")
    assert sorted(line.split(": ")[0] for line in message.splitlines()) == [
        "--set http.timeout_s",
        "n.yaml:5 http.retries",
        "n.yaml:7 preview.seed",
    ]


@pytest.mark.parametrize(
    "text",
    [
        "http: {auth: 'me:hunter2'}",
        "http: {auth: {username: me, password:hunter2}}",
        "http: {auth: {username: me, password: a,hunter2}}",
        "http: {auth: {username: me, password: [hunter2]}}",
        *(f"http:\n  auth:\n    username: me\n    password: {sign}hunter2" for sign in "*!&@"),
        "http: {headers: 'Authorization: hunter2'}",
        "http: {headers: {Authorization:hunter2}}",
        "http: {headers: {Authorization hunter2: x}}",
        'http: {headers: {Cookie: "hunter2\\nb"}}',
        "http: {headers: {Cookie: '${A:-hunter2}'}}",
        "http: {proxy: 'socks5://me:hunter2@h'}",
        "name: a\nsource: {urls: 'ftp://me:hunter2@h/'}",
    ],
)
def test_a_message_never_repeats_a_typed_password(load, text):
    assert "hunter2" not in message_of(load, text)


@pytest.mark.parametrize("assignment", ["http.auth.password hunter2", "http.headers.Cookie: hunter2=a"])
def test_a_malformed_assignment_is_not_repeated(load, assignment):
    message = message_of(load, "", assignment)
    assert "key=value" in message
    assert "hunter2" not in message


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("- hunter2", ":1 names no connection"),
        ("lake: hunter2", ":1 lake: this is not valid"),
        ("lake:\n  region: a", ":1 lake.type: is missing"),
        ("lake:\n  type: ftp", ":2 lake.type: 'ftp' is not a choice"),
        (
            "lake:\n  type: s3\n  aws_secret_access_key: hunter2",
            ":3 lake.aws_secret_access_key: is not a setting; did",
        ),
        ("lake: {type: s3, secret_access_key:hunter2}", ":1 lake: has an entry"),
        ("lake:\n  type: s3\n  secret_access_key: hunter2", ":1 lake.access_key_id: is missing"),
        ("lake:\n  type: s3\n  endpoint_url: minio:9000", ":3 lake.endpoint_url: 'minio:9000'"),
    ],
)
def test_a_mistake_in_a_connection_is_named_without_its_secrets(tmp_path, text, expected):
    (tmp_path / "connections.yaml").write_text(text)
    message = message_of(load_connections, tmp_path)
    assert f"connections.yaml{expected}" in message
    assert "hunter2" not in message


def dotted_keys(model):
    for name, field in fields_of(model).items():
        yield name
        yield from (f"{name}.{key}" for inner in models_in(field.annotation) for key in dotted_keys(inner))


WORDS = st.sampled_from(
    ["", "x", "-1", "1e999", "${A}", "~x", "text", "recursive", "format", "method", "<x>"]
)
VALUES = st.recursive(
    st.none() | WORDS,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(WORDS, inner, max_size=2),
    max_leaves=4,
)


@settings(max_examples=400)
@given(st.sampled_from(sorted(set(dotted_keys(Node)))), VALUES)
def test_any_value_of_any_setting_gives_a_usable_node_or_a_message(key, value):
    document = YamlDocument("n.yaml", {"name": "a", "source": {"urls": "a.test"}})
    try:
        node = parse_node(document, Path(), {key: value})
    except ConfigError as error:
        assert str(error).startswith(("--set ", "n.yaml "))
        assert "Input should" not in str(error)
    else:
        assert Node.model_validate(node.settings()).fingerprint() == node.fingerprint()
