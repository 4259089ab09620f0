"""A shop that can be read in every way that a node can, and that misbehaves on request."""

import json
import re
from dataclasses import dataclass, field
from urllib.parse import parse_qs, urlsplit

from tests.support.site import Reply, json_reply, redirect

PAGE_SIZE = 4
GROUPS = "abcdef"


def page(body, title="Tea shop"):
    return f'<title>{title}</title><nav><a href="/">Home</a></nav><main>{body}</main><script src="/app.js"></script>'


FAULTS = {
    "outage": lambda reply: Reply(status=503),
    "maintenance": lambda reply: page(
        "<h1>We'll be back soon</h1><p>We are performing maintenance.</p>", "Maintenance"
    ),
    "firewall": lambda reply: (
        "<title>Request Rejected</title>The requested URL was rejected. Your support ID is: 81"
    ),
    "soft 404": lambda reply: page("<h1>Page not found</h1>"),
    "unknown notice": lambda reply: page("<p>Sivusto on huollossa.</p>", "Huolto"),
    "throttled": lambda reply: json_reply({"Note": "slow down"}),
    "unknown note": lambda reply: json_reply({"viesti": "hidasta"}),
    "graphql error": lambda reply: json_reply({"data": None, "errors": [{"message": "boom"}]}),
    "blank": lambda reply: Reply("", content_type=reply.content_type),
    "home": lambda reply: redirect("/"),
    "rows renamed": lambda reply: _edited(reply, r'(?<=")items?(?=")|table(?=>)|main(?=>)', "tile"),
    "price renamed": lambda reply: _edited(reply, r'(?<=[">])price(?=["<])', "cost"),
    "pager renamed": lambda reply: _edited(reply, r'(?<=")next(?=")', "more"),
}


def _edited(reply, pattern, replacement):
    return Reply(re.sub(pattern, replacement, reply.body), reply.status, reply.content_type)


@dataclass
class Shop:
    site: object
    output: str
    paging: str | None
    items: dict = field(default_factory=dict)  # by group: name to price
    fault: str | None = None
    is_faulty: object = None  # of a group and a page number

    def __post_init__(self):
        self.site.serve({f"/list/{group}": self._list for group in GROUPS})
        self.site["/"] = page(
            "<h1>Welcome</h1>" + "".join(f'<a href="/list/{group}">{group}</a> ' for group in GROUPS)
        )
        places = "".join(f"<url><loc>{self.site.url(f'/list/{group}')}</loc></url>" for group in GROUPS)
        self.site["/sitemap.xml"] = Reply(f"<urlset>{places}</urlset>", content_type="application/xml")

    def truth(self):
        return sorted(pair for items in self.items.values() for pair in items.items())

    def settings(self, method):
        query = "?page={page}" if self.paging == "step" else ""
        is_json = self.output == "json"
        source = {
            "urls": {"urls": [self.site.url(f"/list/{group}{query}") for group in GROUPS]},
            "template": {
                "url": self.site.url("/list/{group}" + query),
                "parameters": [{"group": g} for g in GROUPS],
            },
            "recursive": {"urls": [self.site.url()]},
            "sitemap": {"urls": [self.site.url("/sitemap.xml")]},
        }[method]
        if self.paging:
            source["paging"] = {"method": self.paging} | {
                "step": {},
                "next_link": {"json_path": "next"} if is_json else {},
                "cursor": {"json_path": "next", "parameter": "page"},
            }[self.paging]
        output = {
            "json": {"rows": "items"},
            "table": {},
            "fields": {"rows": ".item", "fields": {"name": ".name", "price": ".price", "sale": ".sale"}},
            "markdown": {"include_tags": "main"},
        }[self.output]
        return {"method": method, "source": source, "output": {"format": self.output} | output}

    def pairs_in(self, records):
        if self.output == "markdown":
            found = (
                pair for record in records for pair in re.findall(r"(tea-\w+)\s+(\d+)", record["content"])
            )
            return sorted((name, int(price)) for name, price in found)
        return sorted(((record.get("name"), record.get("price")) for record in records), key=str)

    def _list(self, request):
        url = urlsplit(request.path)
        group, number = url.path[-1], int(parse_qs(url.query).get("page", [1])[0])
        items = list(self.items[group].items())
        shown = items[(number - 1) * PAGE_SIZE : number * PAGE_SIZE] if self.paging else items
        following = number + 1 if self.paging and number * PAGE_SIZE < len(items) else None
        reply = (
            self._json(shown, following)
            if self.output == "json"
            else Reply(self._html(group, shown, following))
        )
        return FAULTS[self.fault](reply) if self.fault and self.is_faulty(group, number) else reply

    def _json(self, shown, following):
        rows = [
            {"name": name, "price": price} | ({"sale": True} if price % 7 == 0 else {})
            for name, price in shown
        ]
        following = following and (f"?page={following}" if self.paging == "next_link" else following)
        return Reply(json.dumps({"items": rows, "next": following}), content_type="application/json")

    def _html(self, group, shown, following):
        if self.output == "table":
            rows = "".join(f"<tr><td>{name}<td>{price}" for name, price in shown)
            body = f"<table><tr><th>name<th>price</th>{rows}</table>"
        else:
            body = "".join(
                f'<div class="item"><p class="name">{name}</p><p class="price">{price}</p>'
                + ('<i class="sale">sale</i></div>' if price % 7 == 0 else "</div>")
                for name, price in shown
            )
            body = body or "<p>No products found.</p>"
        pager = f'<nav><a rel="next" href="?page={following}">more</a></nav>' if following else ""
        return page(body, f"Teas {group}") + pager
