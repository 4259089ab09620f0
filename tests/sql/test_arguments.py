import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from webscraper_node import ConfigError
from webscraper_node.sql.arguments import translate

URL = "http://127.0.0.1/"
STEPS = '{url: "http://127.0.0.1/{0}", method: "step_sequential", '


def test_the_defaults_are_xskrapes_but_an_outage_raises():
    call = translate(STEPS + "arguments: [{start: 0, step: 50}]}", None, "")
    http, paging = call.node.http, call.node.source.paging
    assert (http.timeout_s, http.min_interval_ms, http.rate_limit, call.is_relaxed) == (90, 25, None, False)
    assert (paging.start, paging.step, paging.max_pages, paging.max_pages_ok) == (0, 50, 10_000, False)


@pytest.mark.parametrize(
    ("parse_url", "config", "message"),
    [
        ("prices", None, "parseUrl: 'prices' is not a web address"),
        ("ftp://u:hunter2@127.0.0.1/", None, "not a web address"),
        ('{url: "http://127.0.0.1/", password: "hunter2}', None, "not JSON"),
        ('{url: "http://127.0.0.1/", password: "hunter2"}', None, "needs a username"),
        ('{url: "http://127.0.0.1/", headers: ["hunter2"]}', None, r"headers\[0\]: has no colon"),
        ('{url: "http://127.0.0.1/", headers: ["A: hunter2\\nB: c"]}', None, "line break"),
        ('{url: "http://127.0.0.1/", post: []}', None, "parseUrl.post: is not a setting"),
        ('{url: "http://127.0.0.1/", method: "parse_xml"}', None, "'parse_xml' is not a choice"),
        ('{url: "http://127.0.0.1/", method: "step_sequential"}', None, r"needs \{0\}"),
        ('{url: "http://127.0.0.1/{0}", arguments: [{}]}', None, "step_sequential"),
        ('{url: "a", "url": "b"}', None, "'url' is given twice"),
        ('{url: "http://127.0.0.1/", username: "\\ud800"}', None, "incomplete Unicode escape"),
        ("{}", None, "parseUrl.url: is missing"),
        (STEPS + 'stop_on: "all"}', None, "stop_on: 'all'"),
        (STEPS + "arguments: [{end: 3}]}", None, r"arguments\[0\].end"),
        (STEPS + "arguments: [{step: 0}]}", None, "a step of 0"),
        ('{"a":' * 5000, None, "not JSON"),
        (URL, "Caching=true", "'Caching=true' is not a setting"),
        (URL, "timeout=soon", "config.Timeout: 'soon'"),
        (URL, "ErrorHandling=NoData", "config.ErrorHandling: 'nodata'"),
        (URL, "MaxRequestCount=5", "needs both"),
    ],
    ids=lambda value: str(value)[-30:],
)
def test_anything_else_is_refused_by_name_and_shows_no_password(parse_url, config, message):
    with pytest.raises(ConfigError, match=message) as error:
        translate(parse_url, None, config)
    assert "hunter2" not in str(error.value)


@given(st.text('ab:,{}[]"\\ \n$é'))
def test_text_that_looks_like_a_key_is_left_alone_inside_a_string(password):
    call = translate(f'{{url: "{URL}", username : "u", password:{json.dumps(password)}}}', None, None)
    assert call.node.http.auth.password == password


SCALARS = st.sampled_from(
    [
        None,
        True,
        0,
        -1,
        10**30,
        1.5,
        float("inf"),
        "",
        "any",
        "A: b",
        "a:",
        ": é",
        "\ud800",
        "A: \ud800",
        "\0",
    ]
)
VALUES = SCALARS | st.lists(
    SCALARS | st.dictionaries(st.sampled_from(["start", "step"]), SCALARS), max_size=2
)
KEYS = st.sampled_from(["url", "arguments", "max_pass", "max_pass_ok", "headers", "username", "password", ""])


@given(st.dictionaries(KEYS, VALUES, max_size=3), st.none() | st.integers(0, 99))
def test_any_expression_is_translated_or_refused_in_words(more, cut):
    text = json.dumps({"url": URL + "{0}", "method": "step_sequential"} | more)
    try:
        call = translate(text[:cut], None, None)
    except ConfigError as error:
        assert str(error).startswith("parseUrl")
    else:
        assert repr(call.node.settings()).encode().count(b"\\ud800") == 0
