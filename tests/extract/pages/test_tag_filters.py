from itertools import count

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.pages import ENGINES, FORMATS, content, words

STRINGS = ("text", *ENGINES)
TAGS = st.sampled_from(["div", "section", "blockquote", "span", "b"])
TREES = st.lists(
    st.recursive(st.none(), lambda inner: st.tuples(TAGS, st.lists(inner, max_size=3))), max_size=4
)


@pytest.mark.parametrize("format_", STRINGS)
def test_nested_matches_appear_once(format_):
    body = "<div><div><p>Once <span>ad</span>only</p></div></div>"
    assert content(body, format_, ["div", "p"], ["span"]) == "Once only"


def test_tags_json_has_a_list_for_each_included_tag():
    body = "<meta name=a content=b><ul><li>c<ul><li>d</ul></ul><img src=i.png alt=e>"
    expected = {"li": ["c", "d"], "h1": [], "meta": ["b"], "img": ["e"]}
    assert content(body, "tags_json", list(expected)) == expected


@pytest.mark.parametrize("format_", FORMATS)
@pytest.mark.parametrize(
    ("body", "include", "exclude", "expected"),
    [
        ("<p>x</p><script>x</script><p>a", ["p:nth-child(3)"], [], "a"),
        ("<p class=ad>x<p>a", [".ad + p"], [".ad"], "a"),
        ("<a href=/docs>a</a><a href=/blog>x</a>", ['a[href^="/docs"]'], [], "a"),
        ("<title>a</title><p>b", ["title", "p"], [], "a b"),
        ("<p>a<script>x</script></p><script id=data>b</script>", ["p", "script#data"], [], "a b"),
        ("<div><p>a<script>x</script></div>", ["div > :not(script)"], [], "a"),
        ("<select><option>a<option>b</select>", ["option"], [], "a b"),
        ("<p>a", ["html"], [], "a"),
        ("<p>x", ["p"], ["html"], ""),
        ("a<div>x</div>b<br>c", [], ["div", "br"], "a b c"),
        ("<p>a<script>x</script><i hidden>x</i>", [], ["script", "i"], "a"),
    ],
)
def test_filters_are_matched_against_the_page_as_served(format_, body, include, exclude, expected):
    assert words(body, format_, include, exclude) == expected.split()


@pytest.mark.parametrize("engine", ENGINES)
def test_included_parts_render_as_they_did_in_place(engine):
    table = "<table><tr><th>a<th>b<tr><td class=ad>x<td>1</table>"
    assert content(table, engine, ["tr"], [".ad"]) == "| a | b |\n| --- | --- |\n|  | 1 |"
    assert content("<ol><li>a<li>b</ol>", engine, ["li"]) == "1. a\n2. b"
    assert (
        content("<pre data-lang=c><code><i>a</i>x<i>  b</i></code></pre>", engine, ["i"])
        == "```c\na\n  b\n```"
    )


@settings(max_examples=100)
@given(TREES, st.lists(TAGS, max_size=2, unique=True), st.lists(TAGS, max_size=2, unique=True))
def test_a_word_is_kept_once_if_it_is_inside_an_included_tag_and_no_excluded_one(trees, include, exclude):
    numbers, expected = count(), []

    def write(tree, path):
        if tree:
            tag, children = tree
            return f"<{tag}>{''.join(write(child, path | {tag}) for child in children)}</{tag}>"
        word = f"w{next(numbers)}"
        if (not include or path & set(include)) and not path & set(exclude):
            expected.append(word)
        return f" {word} "

    body = "".join(write(tree, set()) for tree in trees)
    for format_ in STRINGS:
        assert words(body, format_, include, exclude) == expected
    assert set(words(body, "tags_json", include, exclude)) == set(expected)
