"""A shop's listing in pages, with a page for each product."""

from tests.support.site import Reply

TEAS = [
    "Assam",
    "Sencha",
    "Oolong",
    "Darjeeling",
    "Rooibos",
    "Matcha",
    "Ceylon",
    "Keemun",
    "Yunnan",
    "Bancha",
]
PRICES = {name: f"{10 + at}.50" for at, name in enumerate(TEAS)}
MENU = "<nav>" + "".join(f"<a href=/c/{n}>Department {n}</a>" for n in range(12)) + "</nav>"


def card(name, price, prefix=""):
    return (
        f"<div class={prefix}card><img src=/{name}.jpg><h3 class={prefix}title><a href=/tea/{name}>{name} tea</a></h3>"
        f"<p class={prefix}price>${price}</p></div>"
    )


def listing(names, prices=PRICES, prefix="", after=""):
    cards = "".join(card(name, prices[name], prefix) for name in names)
    return f"{MENU}<main><h1>Teas</h1><div>{cards}</div>{after}</main>"


def serve_shop(site, prices=PRICES, prefix=""):
    pager = f"<div class={prefix}pager><b>1</b> <a href=/teas?page=2>2</a> <a class={prefix}on href=/teas?page=2>Next</a></div>"
    site["/teas"] = Reply(listing(TEAS[:6], prices, prefix, pager))
    site["/teas?page=2"] = Reply(
        listing(TEAS[6:], prices, prefix, "<div class=pager><a href=/teas>1</a> <b>2</b></div>")
    )
    for at, name in enumerate(TEAS):
        site[f"/tea/{name}"] = Reply(
            f"<main><h1>{name} tea</h1><p class=price>${prices[name]}</p><button>Add to cart</button><p>SKU: T-10{at}</p></main>"
        )
    return site.url("/teas")
