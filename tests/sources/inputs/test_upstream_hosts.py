"""A host that a node names counts as named for the nodes that read its links."""

import pytest

from tests.support.site import json_reply
from webscraper_node import ConfigError

ROWS = {"format": "json"}


def links_of(name):
    return {"node": name, "column": "link"}


@pytest.mark.parametrize("way", ["typed", "file", "template"])
def test_links_may_lead_to_the_upstream_nodes_host_and_to_no_other(project, site, new_site, way):
    other = new_site()
    site["/"] = json_reply([{"link": site.url("/next")}, {"link": other.url("/inner")}])
    site["/next"] = json_reply([{"link": site.url("/last")}])
    site["/last"] = "the end"
    (project.folder / "urls.txt").write_text(site.url())
    first = {
        "typed": {"urls": [site.url()]},
        "file": {"urls": {"file": "urls.txt"}},
        "template": {
            "method": "template",
            "source": {"url": site.url("/{p}"), "parameters": [{"p": "list"}]},
        },
    }[way]
    site["/list"] = site.routes["/"]
    project.run(name="first", output=ROWS, **first)
    second = project.run(links_of("first"), name="second", output=ROWS)
    assert (second.reason(other.url("/inner")), other.requests) == ("private_host", [])
    assert project.run(links_of("second"), name="third").column("content") == ["the end"]


def test_credentials_follow_only_while_all_links_stay_on_that_host(project, site, new_site):
    http = {"headers": {"X-Key": "k"}}
    site["/next"] = "page"
    site["/"] = json_reply([{"link": site.url("/next")}])
    project.run([site.url()], name="first", output=ROWS)
    project.run(links_of("first"), http=http)
    assert site.requests[-1].headers["X-Key"] == "k"
    site["/"] = json_reply([{"link": site.url("/next")}, {"link": new_site().url()}])
    project.run([site.url()], name="first", output=ROWS)
    with pytest.raises(ConfigError, match="trusted_hosts"):
        project.run(links_of("first"), http=http)
