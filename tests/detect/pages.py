"""Pages to detect things in."""

from datetime import UTC, datetime

from webscraper_node.detect.page import Page
from webscraper_node.model.values import Response

TEAS = ["Assam", "Sencha", "Oolong", "Darjeeling", "Rooibos", "Matcha", "Ceylon", "Keemun"]
MENU = (
    "<nav><ul>" + "".join(f"<li><a href=/c/{n}>Department number {n}</a>" for n in range(30)) + "</ul></nav>"
)


def page_of(html, path=""):
    headers = {"content-type": "text/html; charset=utf-8"}
    return Page(Response(f"https://shop.test/{path}", 200, headers, html.encode(), datetime.now(UTC)))


def card(name, price, more=""):
    return (
        f"<div class=card><a href=/tea/{name}><img src=/{name}.jpg></a>"
        f"<h3 class=title><a href=/tea/{name}>{name} tea</a></h3><p class=price>{price}</p>{more}</div>"
    )


def cards(names=TEAS):
    return "".join(card(name, f"${10 + TEAS.index(name)}.50") for name in names)


def shop(body):
    return f"{MENU}<main><h1>Teas</h1><div class=grid>{body}</div></main><footer><p>Tea Ltd</footer>"


def column(proposal, name):
    return [record[name] for record in proposal.records]
