"""A listing of products, whose markup a test can change."""

TEAS = [f"{kind}{'x' * n}" for kind in ("Assam", "Sencha", "Oolong") for n in range(8)]


def listing(names, price_class="price", more=""):
    cards = (
        f"<li class=product><a href=/{name}><h3>{name} tea</h3></a> <span class={price_class}>${len(name)}.50</span>"
        for name in names
    )
    return f"<title>Shop</title><h1>Teas</h1><ul>{''.join(cards)}</ul>{more}"
