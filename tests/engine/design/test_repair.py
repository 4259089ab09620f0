from decimal import Decimal

import pytest

from tests.support.listings import PRICES, TEAS, serve_shop
from tests.support.programs import webscraper
from webscraper_node import ConfigError, RunError, load_node, repair, run

NODE = """\
name: teas  # stays
source:
  urls: ["{url}"]
  paging: {{method: next_link, selector: a.on}}
output:
  format: fields
  rows: .card
  fields:
    name: .title
    cost: {{css: .price, regex: '[\\d.]+'}}
    shop: {{value: north}}
columns:
  price: {{from: cost, type: decimal}}
http: {{min_interval_ms: 0}}
"""


@pytest.fixture
def published(site, tmp_path):
    path = tmp_path / "teas.yaml"
    path.write_text(NODE.format(url=serve_shop(site)))
    run(load_node(path))
    return path


def test_a_refusal_leads_to_a_repair_that_restores_the_values(site, published):
    prices = PRICES | {"Assam": "9.10", "Oolong": "8.20"}
    serve_shop(site, prices, prefix="x7-")
    assert "webscraper repair" in webscraper("run", published).stderr
    before = published.read_text()
    shown = webscraper("repair", published)
    assert (shown.returncode, "-  rows: .card" in shown.stdout, published.read_text()) == (0, True, before)
    assert webscraper("repair", published, "--write").returncode == 0
    assert published.read_text().startswith("name: teas  # stays\n")
    rows = run(load_node(published)).dataset.to_arrow().to_pylist()
    assert [(row["name"], row["price"], row["shop"]) for row in rows] == [
        (f"{name} tea", Decimal(prices[name]), "north") for name in TEAS
    ]


def test_a_repaired_field_is_still_read_as_a_price(site, published):
    published.write_text(published.read_text().replace("regex:", "read_as: price, regex:"))
    serve_shop(site, PRICES, prefix="x7-")
    found = repair(load_node(published))
    assert (found.fields["cost"].outcome, found.node.output.fields["cost"].read_as) == ("repaired", "price")


def test_a_node_that_works_is_left_alone(published):
    assert repair(load_node(published)).changes == {}


def test_a_field_that_is_gone_is_reported_and_exits_1(site, published):
    serve_shop(site, dict.fromkeys(TEAS, ""), prefix="x7-")
    done = webscraper("repair", published)
    assert (done.returncode, "cost: not found" in done.stdout) == (1, True)


def test_a_page_of_other_things_teaches_nothing(site, published):
    site["/teas"] = "<h1>Moved</h1>" + "".join(
        f"<div class=x><h3>Shop {n}</h3><p>Open</p></div>" for n in "ABC"
    )
    with pytest.raises(RunError, match="none of the rows"):
        repair(load_node(published))


def test_only_fields_can_be_repaired(project):
    with pytest.raises(ConfigError, match="format: fields"):
        repair(project.node(["https://example.com/"]))
