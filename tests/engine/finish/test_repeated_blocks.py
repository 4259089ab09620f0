import pytest

from webscraper_node.engine.finish.repeated_blocks import RepeatedBlocks, keys_of
from webscraper_node.extract.pages.outline import OUTLINE, PROSE, Part
from webscraper_node.model.values import ResponseRecords

BANNER = "Our spring sale ends on Sunday, and every order over twenty pounds ships free of charge."
SHARED = "This function is experimental, and its arguments may change in any release without notice."
MAIN = {"main_only": True}


def page(number, banner=BANNER):
    own = f"The function number {number} takes a kettle of water and brings it to the heat that the leaves need."
    return f"""<main><h1>Function {number}</h1><p>{banner}</p><p>Summary:</p><p>{own}</p><p>{SHARED * (number < 3)}</p>
    <h2>Parameters</h2><table><tr><th>Name<th>Meaning<tr><td>heat<td>Degrees to reach, at most {number}</table>
    <h2>Example</h2><pre>import kettle from the kitchen</pre><p>Call it {number} times, and the water will be hot.</p>
    <h2>Before you brew</h2><p>Every function here expects <a href=#top>a kettle</a> that has been filled with water.</p>"""


def pages(site, numbers, **more):
    return site.serve({f"/{number}": page(number, **more) for number in numbers})


@pytest.mark.parametrize("format_", ["markdown", "text", "tags_json"])
def test_what_repeats_goes_and_the_structure_stays(project, site, format_):
    result = project.run(pages(site, range(8)), output=MAIN | {"format": format_})
    first = str(result.records[0]["content"])
    for kept in (SHARED, "Summary:", "number 0", "Parameters", "Meaning", "Example", "import kettle"):
        assert kept in first
    assert "spring sale" not in first
    assert "been filled" not in first
    assert format_ == "tags_json" or "Before you brew" not in first
    assert BANNER in result.report.repeated_blocks


WARNING = "Allergy advice: this cake is made in a kitchen that also handles nuts, eggs and sesame."
OUTPUTS = [
    {"format": "markdown"},
    {"format": "text"},
    {"format": "tags_json"},
    {"format": "tags_json", "include_tags": ["p", ".note", "div"]},
]


@pytest.mark.parametrize("output", OUTPUTS)
def test_what_stands_amid_a_page_s_own_text_stays_even_on_every_page(project, site, output):
    def cake(number):
        return f"""<h1>Cake {number}</h1><p>Cake {number} is baked each morning from butter, flour and fresh lemons.
        <div>{WARNING}</div><p>It keeps for {number} days in a tin, and a little longer in the cold.<div>{BANNER}</div>"""

    urls = site.serve({f"/{number}": cake(number) for number in range(6)})
    contents = list(map(str, project.run(urls, output=MAIN | output).column("content")))
    assert [(WARNING in content, BANNER in content) for content in contents] == [(True, False)] * 6


@pytest.mark.parametrize("having", [8, 15])
def test_what_only_some_pages_say_stays_even_at_their_edge(project, site, having):
    urls = pages(site, range(having), banner=WARNING) + pages(site, range(having, 20), banner="")
    assert "".join(project.run(urls, output=MAIN).column("content")).count(WARNING) == having


def test_the_order_of_the_pages_does_not_matter_and_each_site_counts_alone(project, site, new_site):
    urls = pages(site, range(6)) + pages(new_site(), range(2))
    forwards, backwards = (project.run(each, output=MAIN).column("content") for each in (urls, urls[::-1]))
    assert forwards == backwards[::-1]
    assert [BANNER in content for content in forwards] == [False] * 6 + [True] * 2


def test_copies_of_one_page_keep_their_text(project, site):
    urls = site.serve({f"/{number}": page(0) for number in range(8)})
    assert all(BANNER in content for content in project.run(urls, output=MAIN).column("content"))


def test_it_can_be_switched_off_and_a_preview_says_that_it_is_yet_to_come(project, site):
    urls = pages(site, range(8))
    assert BANNER in project.run(urls, output=MAIN | {"keep_repeated": True}).records[0]["content"]
    sample = project.preview(urls, output=MAIN)
    assert BANNER in sample.records[0]["content"]
    assert "repeat" in sample.caveat
    assert project.preview(urls[:2], output=MAIN).caveat is None


@pytest.mark.parametrize("chunk", [None, {}])
def test_unchanged_records_stay_the_same_as_the_repeated_blocks_come_and_go(project, site, chunk):
    def run(urls):
        return project.run(urls, output=MAIN | {"chunk": chunk}, incremental=True)

    def contents(result):
        return [record["content"] for record in result.records if record["_change"] == "unchanged"]

    urls = pages(site, range(8))
    few, many = run(urls[:2]), run(urls)
    assert contents(many) == few.column("content")
    assert "".join(many.column("content")).count(BANNER) == 2
    for _ in range(2):  # the banner is now on too few pages
        fewer = run(urls[:4])
        assert contents(fewer) == many.column("content")[: len(fewer.records)]


@pytest.mark.parametrize("spread", [False, True])
@pytest.mark.parametrize(("having", "excerpts"), [(199, []), (200, [BANNER])])
def test_the_share_is_of_all_of_a_large_site_wherever_the_block_stands(spread, having, excerpts):
    def responses():
        for number in range(250):
            has_it = (number * 7 % 250 if spread else 249 - number) < having
            content = f"The text of page {number}." + f"\n{BANNER}" * has_it
            record = {"final_url": f"http://site.test/{number}", "content": content, OUTLINE: "pp"}
            yield ResponseRecords(number, number, "", 0, [record], None, False, 0)

    blocks = RepeatedBlocks(responses(), None)
    contents = [staged.records[0]["content"] for staged in blocks.apply(responses())]
    assert blocks.report()["repeated_blocks"] == excerpts
    assert sum(BANNER in content for content in contents) == (0 if excerpts else having)


def test_a_block_has_the_key_that_the_first_release_stored():
    part = Part(PROSE, "Back to [the top](http://site.test/a#top)\n")
    assert keys_of([part], "http://site.test/a") == [-2669988835388247669]
