import pytest

from webscraper_node import ConfigError, RunError


def test_pinned_types_are_applied_and_the_rest_is_kept_as_drift(project, site):
    result = project.run(
        site.serve({"/": "<title>42</title>x"}),
        columns={"status": "string", "title": "Integer", "gone": "date"},
    )
    record = result.records[0]
    assert (record["status"], record["title"], record["gone"], record["content"]) == ("200", 42, None, "x")
    assert "gone is pinned, but was not found" in result.report.drift
    assert "content (string) was found, but is not pinned" in result.report.drift


def test_a_pinned_struct_gains_a_tag_that_was_added_later(project, site):
    output = {"format": "tags_json", "include_tags": "h1, p.note"}
    columns = {"content": "struct<h1: list<string>>"}
    result = project.run(site.serve({"/": "<h1>A</h1><p class=note>B"}), output=output, columns=columns)
    assert result.records[0]["content"] == {"h1": ["A"], "p.note": ["B"]}
    assert result.report.columns["content"] == 'struct<h1: list<string>, "p.note": list<string>>'


def test_a_value_that_does_not_fit_fails_the_run_by_name(project, site):
    urls = site.serve({"/a": "<title>1</title>", "/b": "<title>Two</title>"})
    with pytest.raises(RunError, match=f"{urls[1]}: column title holds 'Two', which does not fit integer"):
        project.run(urls, columns={"title": "integer"})
    assert sorted(path.name for path in project.output.iterdir()) == ["runs"]


def priced(project, site, prices, **columns):
    rows = "".join(f"<tr><td>Tea<td>{price}" for price in prices)
    urls = site.serve({"/": f"<table><tr><th>Name<th>Price{rows}</table>"})
    return project.run(urls, output={"format": "table"}, columns=columns)


def test_the_values_that_do_not_fit_are_named_together(project, site):
    with pytest.raises(RunError) as caught:
        priced(project, site, ["$1", "Call", "$2", "Call", "$3*", "$4", "Free", "$5"], Price="decimal")
    assert "holds 'Call', which does not fit decimal; in columns.Price, add" in str(caught.value)
    assert str(caught.value).endswith("These do not fit either: '$3*', 'Free'")


@pytest.mark.parametrize("type_", ["float", None])
def test_a_regex_picks_the_value_and_a_second_column_keeps_the_text(project, site, type_):
    prices = ["ab 1.299,50 €", "Auf Anfrage", "12,5 €*", "0 Stück"]
    result = priced(
        project,
        site,
        prices,
        listed={"from": "Price"},
        price={"from": "Price", "type": type_, "regex": r"(\d[\d.,]*)", "null_values": "0 Stück"},
    )
    assert (result.column("price"), result.column("listed")) == ([1299.5, None, 12.5, None], prices)


def test_a_regex_that_a_sites_text_sends_backtracking_fails_the_run(project, site, monkeypatch):
    monkeypatch.setattr("webscraper_node.columns.schema._REGEX_S", 0.05)
    urls = site.serve({"/": f"<table><tr><th>Code<tr><td>{'a' * 80}!</table>"})
    with pytest.raises(RunError, match=r"took over 0.05 s on 'aaa"):
        project.run(urls, output={"format": "table"}, columns={"Code": {"regex": "^(a|aa)+$"}})


def test_a_dropped_column_is_no_drift_and_no_change(project, site):
    def rows(views):
        urls = site.serve({"/": f"name,views\nTea,{views}\nJam,2"})
        return project.run(
            urls, output={"format": "table"}, columns={"views": {"drop": True}}, incremental=True
        )

    rows(1)
    result = rows(5)
    assert ("views" in result.records[0], result.report.drift) == (False, [])
    assert result.column("_change") == ["unchanged"] * 2


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("_url", {"output": {"format": "json"}}),
        ("content", {}),
        ("id", {"output": {"format": "json"}, "destination": {"key": ["id"]}}),
    ],
)
def test_a_column_that_the_node_needs_cannot_be_dropped(project, name, settings):
    with pytest.raises(ConfigError, match="cannot be dropped"):
        project.node(["http://127.0.0.1/"], columns={name: {"drop": True}}, **settings)
