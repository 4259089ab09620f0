import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.pages import ENGINES, extract, rendered
from tests.support.site import Reply, picture
from webscraper_node import ConfigError, RunError
from webscraper_node.config.sections.output import Chunk
from webscraper_node.engine.finish.chunks import Chunks
from webscraper_node.extract.pages.outline import OUTLINE, outline_of
from webscraper_node.model.values import ResponseRecords

GUIDE = """<h1>Tea</h1><h2>Green <code>tea_1</code><a href=#green>¶</a></h2><p>Steep briefly.</p>
<pre>brew\n\n# not a heading\n</pre><h3>Sencha</h3><p>Grassy.</p><h2>Black</h2><p>Boil.</p><img src=pot.png>"""


def chunks_of(markdown, **chunk):
    page = {"url": "u", "final_url": "u", "content": markdown, OUTLINE: outline_of(markdown)}
    (staged,) = Chunks(Chunk(**chunk), True).apply([ResponseRecords(1, 1, "u", 0, [page], None, False, 0)])
    return staged.records


@pytest.mark.parametrize("format_", ["markdown", "text"])
def test_a_page_is_split_at_its_headings(project, site, format_):
    site["/pot.png"] = picture()
    output = {"format": format_, "chunk": {}}
    result = project.run(site.serve({"/a": GUIDE}), output=output, images={"include": True})
    green = ["Tea", "Green tea_1"]
    assert result.column("headings") == [green, [*green, "Sencha"], ["Tea", "Black"]]
    assert result.column("chunk_index") == [0, 1, 2]
    assert "# not a heading" in result.records[0]["content"]
    assert list(map(len, result.column("images"))) == ([0, 0, 1] if format_ == "markdown" else [1, 0, 0])
    assert OUTLINE not in result.records[0]


def test_the_report_expect_and_the_preview_count_chunks(project, site):
    urls, output = site.serve({"/a": GUIDE, "/b": GUIDE, "/empty": ""}), {"chunk": {"size": 500}}
    result = project.run(urls, output=output, expect={"min_records": 7})
    assert (result.report.records, result.report.non_empty_records) == (7, 6)
    assert len(set(result.column("chunk_id"))) == 7
    assert len(project.preview(urls, output=output, preview={"max_records": 4}).records) == 4
    with pytest.raises(RunError, match=r"7 records, and expect\.min_records is 8"):
        project.run(urls, output=output, expect={"min_records": 8})


def test_an_edit_leaves_the_other_chunks_unchanged_under_their_ids(project, site):
    urls = site.serve({"/a": GUIDE})
    first = project.run(urls, output={"chunk": {}}, incremental=True)
    site["/a"] = GUIDE.replace("<h3>Sencha", "<h3>Matcha</h3>Whisk.<h3>Sencha").replace("Boil", "Simmer")
    second = project.run(urls, output={"chunk": {}}, incremental=True)
    assert second.column("_change") == ["unchanged", "new", "unchanged", "new"]
    for name in ("chunk_id", "_changed_at"):
        assert second.column(name)[::2] == first.column(name)[:2]
    assert second.report.changes == {"new": 2, "changed": 0, "unchanged": 2, "stale": 0, "removed": 1}
    assert second.line(urls[0])["change"] == "changed"
    third = project.run(urls, output={"chunk": {}}, incremental=True)
    assert set(third.column("_change")) == {"unchanged"}
    assert third.report.data_version == second.report.data_version != first.report.data_version


def test_a_long_section_is_split_at_paragraphs_and_overlaps_by_words():
    markdown = "# Tea\n\nOne two three four five six.\n\nSeven eight nine ten eleven."
    assert [chunk["content"] for chunk in chunks_of(markdown, size=45, overlap=12)] == [
        "# Tea\n\nOne two three four five six.",
        "five six.\n\nSeven eight nine ten eleven.",
    ]


def test_one_vast_line_is_split_too():
    assert [chunk["content"] for chunk in chunks_of("x" * 300_000, size=1000)] == ["x" * 1000] * 300


@settings(max_examples=150)
@given(
    st.lists(st.sampled_from(["tea ", "茶" * 30, ". ", "\n", "\n\n", "\n# ", "\n```\n", "\n| a |", "\n- "])),
    st.integers(20, 80),
    st.integers(1, 10),
)
def test_chunks_fit_their_size_lose_nothing_and_have_ids_of_their_own(pieces, size, overlap):
    markdown = "".join(pieces)
    apart, overlapping = chunks_of(markdown, size=size), chunks_of(markdown, size=size, overlap=overlap)
    assert re.sub(r"[\s`]", "", "".join(chunk["content"] for chunk in apart)) == re.sub(
        r"[\s`]", "", markdown
    )
    assert all(len(chunk["content"]) <= size for chunk in apart + overlapping)
    assert len({chunk["chunk_id"] for chunk in apart}) == len(apart)


@pytest.mark.parametrize(
    ("output", "message"),
    [
        ({"chunk": {"size": 100, "overlap": 80}}, "output.chunk.overlap: 80 is over half"),
        ({"format": "tags_json", "chunk": {}}, "output.chunk"),
    ],
)
def test_mistakes_are_named(project, output, message):
    with pytest.raises(ConfigError, match=message):
        project.node(["https://example.test/"], output=output)


@pytest.mark.parametrize("engine", ["turbohtml", "markdownify"])
def test_an_image_goes_to_the_chunk_that_shows_it_however_its_url_is_written(project, site, engine):
    names = ["a.png.png", "a.png", "b_(1).png", "b_(2.png", "c.png?size=1|2"]
    site.serve({f"/{name}": picture() for name in [*names, "c.png"]})
    page = "<p>None here.</p>" + "".join(f'<h2>Part</h2><img src="{name}" title=T>' for name in names)
    output = {"engine": engine, "chunk": {}}
    result = project.run(site.serve({"/": page}), output=output, images={"include": True})
    shown = [[image["url"] for image in images] for images in result.column("images")]
    assert shown == [[], *([site.url(f"/{name}")] for name in names)]


def chunks_of_page(page, format_, **chunk):
    (record,) = extract(page, format_, with_outline=True).records
    staged = ResponseRecords(1, 1, "u", 0, [dict(record)], None, False, 0)
    chunks = next(Chunks(Chunk(**chunk), format_ != "text").apply([staged])).records
    assert all(len(each["content"]) <= chunk["size"] for each in chunks)
    return chunks


NESTINGS = [
    "{}",
    "<blockquote>{}</blockquote>",
    "<ul><li>a<ol><li>{}</ol></ul>",
    "<ul><li>a<ul><li>b{}c</ul></ul>",
]
TABLE = "<table><tr><th>Tea<th>Cups" + "".join(f"<tr><td>t{n}<td>{n}" for n in range(40)) + "</table>"


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("nesting", NESTINGS)
def test_each_piece_of_a_table_has_the_header(engine, nesting):
    chunks = chunks_of_page("<h1>Menu</h1>" + nesting.format(TABLE), engine, size=200, overlap=20)
    tables = [table.rows() for chunk in chunks for table in rendered(chunk["content"]).select("table")]
    assert len(tables) > 2
    assert all(rows[0] == ["Tea", "Cups"] for rows in tables)
    assert [row for rows in tables for row in rows[1:]] == [[f"t{n}", str(n)] for n in range(40)]


def test_so_has_each_piece_of_a_table_in_text():
    pieces = [chunk["content"].split("\n") for chunk in chunks_of_page(TABLE, "text", size=100)]
    assert {lines[0] for lines in pieces} == {"Tea\tCups"}
    assert [line for lines in pieces for line in lines[1:]] == [f"t{n}\t{n}" for n in range(40)]


def test_a_long_cell_goes_on_in_its_own_column():
    table = f"<table><tr><th>Tea<th>Taste<th>Cups<tr><td>Sencha<td>{'very grassy ' * 40}<td>3</table>"
    rows = [rendered(chunk["content"]).tables()[0] for chunk in chunks_of_page(table, "turbohtml", size=150)]
    assert {(*header, row[0]) for header, row in rows} == {("Tea", "Taste", "Cups", "Sencha")}
    assert " ".join(row[1] for _, row in rows).split() == ["very", "grassy"] * 40
    assert "".join(row[2] for _, row in rows) == "3"


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("nesting", NESTINGS)
def test_each_piece_of_code_has_its_fence(engine, nesting):
    code = "".join(f"if {n}:\n    # brew\n" for n in range(30))
    chunks = chunks_of_page(nesting.format(f"<pre data-lang=py>{code}</pre>"), engine, size=200, overlap=20)
    blocks = [block for chunk in chunks for block in rendered(chunk["content"]).select("code.language-py")]
    assert "".join(block.text for block in blocks) == code
    assert all(chunk["content"].count("```") in (0, 2) for chunk in chunks)


@pytest.mark.parametrize("format_", ["text", *ENGINES])
@pytest.mark.parametrize(
    "box",
    [
        "<div class=note><h3>Note</h3><p>Hot.</div>",
        "<div class=theme-admonition><div><h5>Take care</h5></div><p>Hot.</div>",
        "<div class=callout><svg></svg><div><h4>Take care</h4><p>Hot.</div></div>",
        "<aside><h2>Did you know?</h2><p>Hot.</aside>",
        "<div class=x7><h4>Warning:</h4><p>Hot.</div>",
        "<h3>Note</h3><p>Hot.</p>",
        "<h2>⚠️ WARNING!</h2><p>Hot.</p>",
    ],
)
def test_the_title_of_a_box_is_not_a_section(format_, box):
    page = f"<h2>Tea</h2><h3>Green</h3><p>Steep.</p>{box}<p>Pour.</p><section><h3>Note</h3><p>Real.</section>"
    assert [chunk["headings"] for chunk in chunks_of_page(page, format_, size=200)] == [
        ["Tea", "Green"],
        ["Tea", "Note"],
    ]


def test_a_note_in_a_markdown_file_is_not_a_section(project, site):
    text = "# Tea\n\n## Green\n\nSteep.\n\n## Note\n\nHot.\n\n## Attention\n\nReal."
    urls = site.serve({"/a.md": Reply(text, content_type="text/markdown")})
    result = project.run(source={"method": "urls", "urls": urls}, output={"chunk": {"size": 200}})
    assert result.column("headings") == [["Tea", "Green"], ["Tea", "Attention"]]


@pytest.mark.parametrize("size", range(80, 200, 7))
def test_no_chunk_is_cut_inside_a_link(size):
    link = "[Dr. Who. The *long* way](https://a.test/b?c=d)"
    markdown = f"**Some tea ({link}), and !{link} too. " * 12
    chunks = [chunk["content"] for chunk in chunks_of(markdown, size=size, overlap=0)]
    assert sum(chunk.count(link) for chunk in chunks) == 24
    assert max(map(len, chunks)) <= size
    assert "".join("".join(chunks).split()) == "".join(markdown.split())


def test_a_stored_outline_that_does_not_mark_an_indented_table_still_fits():
    markdown = "# Tea\n\n- a\n  | b |\n  | --- |\n" + "  | c |\n" * 30 + "  | d |"
    page = {"url": "u", "final_url": "u", "content": markdown, OUTLINE: "1+p" + "+" * 33}
    (staged,) = Chunks(Chunk(size=100), True).apply([ResponseRecords(1, 1, "u", 0, [page], None, False, 0)])
    assert "".join(chunk["content"] for chunk in staged.records).count("c") == 30
    assert {tuple(chunk["headings"]) for chunk in staged.records} == {("Tea",)}


def test_the_overlap_does_not_begin_inside_a_link():
    markdown = 'Some tea, [one two](u "three four") five.\n\nSix seven eight nine.'
    assert chunks_of(markdown, size=62, overlap=20)[1]["content"] == "five.\n\nSix seven eight nine."
