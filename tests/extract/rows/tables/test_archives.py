import gzip

import pytest

from tests.support.site import Reply, links
from tests.support.tables import SEVERAL, archive, extract, grid, xlsx

CSV = "tea,kg\nGreen,1\nBlack,2\n"
BOOK = xlsx(
    Cover=[["The harvest of this year"]],
    North=[["Tea", "KG"], ["Oolong", 3]],
    South=[["kg", "_table"], [4, "x"]],
)


def labels(*arguments):
    return [record["_table"] for record in extract(*arguments).records]


def test_all_sheets_and_members_are_aligned_by_name():
    body = archive({"b.xlsx": BOOK, "a.csv": CSV, "README.txt": "Read me", "__MACOSX/._a.csv": "\0"})
    assert grid(body, "all=true") == [
        ["tea", "kg", "_table_2"],
        ["Green", "1", None],
        ["Black", "2", None],
        ["Oolong", 3, None],
        [None, 4, "x"],
    ]
    assert labels(body, "all=true") == ["a.csv", "a.csv", "b.xlsx/North", "b.xlsx/South"]
    reason, detail = extract(body, "all=true").note
    assert (reason, "README.txt" in detail, "b.xlsx/Cover" in detail) == ("text_left_out", True, True)


def test_all_takes_only_the_tables_of_a_page_that_match():
    assert labels(SEVERAL, "columnname=Revenue Est && all=true") == ["table 2", "table 3"]


@pytest.mark.parametrize(
    ("pattern", "names"),
    [
        ("*.csv", ["data/A.CSV", "old.zip/b[1].csv"]),
        ("a.csv", ["data/A.CSV"]),
        ("b[1].csv", ["old.zip/b[1].csv"]),
        ("*.gz", ["c.txt.gz"]),
    ],
)
def test_member_picks_files_at_any_depth(pattern, names):
    inner = archive({"b[1].csv": CSV})
    body = archive({"data\\A.CSV": CSV, "old.zip": inner, "c.txt.gz": gzip.compress(CSV.encode())})
    assert labels(body, f"member={pattern} && all=true")[::2] == names


def test_without_all_the_first_member_is_read_and_the_others_are_named():
    result = extract(archive({"b.txt": CSV, "a.txt": "x,y\n1,2\n"}))
    assert (result.names, result.note[0], "b.txt" in result.note[1]) == (["x", "y"], "other_tables", True)


def nested(depth):
    return archive({"a.zip": nested(depth - 1)} if depth else {"a.csv": CSV})


@pytest.mark.parametrize(
    ("make", "reason", "words"),
    [
        (lambda: archive({f"{n}.csv": "a,b\n" + " " * 400_000 for n in range(3)}), "too_large", "larger"),
        (lambda: archive({f"{n}.png": "" for n in range(10_001)}), "too_large", "10,000 members"),
        (lambda: nested(3), "too_large", "nested"),
        (lambda: archive({"a.csv": CSV})[:-30], "bad_table", "archive"),
        (lambda: archive({"a.csv": CSV, "b.xlsx": BOOK[:-30]}), "bad_table", "b.xlsx"),
        (lambda: archive({"a.csv": CSV, "b.csv": 'x,y\n"1,2\n3,4\n'}), "bad_table", "b.csv"),
    ],
)
def test_an_archive_is_read_whole_or_fails_with_the_cause(make, reason, words):
    problem = extract(make(), "all=true")
    assert (problem.outcome, problem.reason, words in problem.detail) == ("failed", reason, True)


def test_an_archive_without_a_match_lists_its_members():
    assert "a.csv" in extract(archive({"a.csv": CSV}), "member=*.tsv").problem.detail


@pytest.mark.parametrize("criteria", ["all=true", "member=*.csv && all=true"])
def test_a_crawl_loads_every_linked_file_and_a_page_in_a_files_place_fails(project, site, criteria):
    files = {"/a.xlsx": xlsx(**{"2025": [["tea", "kg"], ["Green", 1.5]]}), "/b.zip": archive({"b.csv": CSV})}
    site.serve({path: Reply(body, content_type="application/zip") for path, body in files.items()})
    site.serve(
        {"/": links(*files, "/c.xlsx") + SEVERAL, "/c.xlsx": "<html>" + "<p>Our new site." * 99 + SEVERAL}
    )
    result = project.run(
        [site.url()],
        "recursive",
        {"keep_urls": ["*.xlsx", "*.zip"]},
        output={"format": "table", "criteria": criteria},
    )
    assert [(r["_url"][-3:], r["_table"], r["kg"]) for r in result.records] == [
        ("lsx", "2025", 1.5),
        ("zip", "b.csv", 1),
        ("zip", "b.csv", 2),
    ]
    assert result.reason(site.url("/c.xlsx")) == "unexpected_answer"


def test_a_later_member_does_not_lose_its_first_row_as_a_header():
    body = archive({"1.csv": "name,city\nAnn,Rome\n", "2.csv": "Cy,Bern\nDi,Riga\n"})
    problem = extract(body, "all=true")
    assert (problem.reason, "2.csv: the row 'Cy | Bern'" in problem.detail) == ("unclear_table", True)
    assert len(extract(body, "all=true && header_rows=1").records) == 2
    body = archive({"1.csv": "name,city\nAnn,Rome\n", "2.csv": CSV})
    assert len(extract(body, "all=true").records) == 3
