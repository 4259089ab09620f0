"""Where a product's title stands on its page, and which parts of the page are about something else."""

import re
from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import chain, count, islice
from urllib.parse import unquote, urlsplit

from turbohtml import Document, Element, Node, Text

from webscraper_node.extract.html.class_words import has_class_words
from webscraper_node.extract.html.links import Resolver
from webscraper_node.extract.html.lookup import root_of
from webscraper_node.extract.html.style_sheets import hidden_by_style_sheet
from webscraper_node.extract.html.visibility import is_hidden
from webscraper_node.extract.rows.product.money import SIGN

_NO_TEXT = frozenset(("script", "style", "title", "option", "textarea", "template"))
_NEVER_SHOWN = frozenset(("template", "noscript", "dialog", "svg", "head"))
_HIDDEN_CLASSES = frozenset(("hidden", "hide", "d-none", "is-hidden", "u-hidden", "modal"))
_OTHERS_CLASS = re.compile(
    r"\b(?:related|recomm?end\w*|recos?|recs|up ?sells?|cross ?sell\w*|similar\w*|also|recently|viewed|sponsored|"
    r"accessories|suggest\w*|alternatives?|complementary|bought|add ?ons?|sims|mini ?(?:cart|basket|bag)|"
    r"(?:cart|basket) (?:drawer|total|preview)|mega ?menu|announcement)\b"
)

_TITLE_LIKE = "h2, h3, [itemprop=name], [class*=title i], [class*=name i], [id*=title i]"
_WORD = re.compile(r"[\u3040-\u9fff]|[^\W_\u3040-\u9fff]+")  # Chinese and Japanese have no spaces
_ONE_CLASS = re.compile(r"\s*\w*\.([\w-]+)\s*")
_MAX_TITLES = 300
_LONGEST_TITLE = 300
_MOST_TEXTS_IN_CARD = 30
_CART_CONTROLS = (
    "form[action*='cart/add'] [type=submit], [name=add-to-cart], :is(button, input, a):is([id*=add-to-cart i], "
    "[id*=addtocart i], [id*=add_to_cart i], [class*=add-to-cart i], [class*=addtocart i], [class*=add_to_cart i])"
)


def words_of(text: str) -> frozenset[str]:
    return frozenset(_WORD.findall(text[:_LONGEST_TITLE].casefold()))


def likeness(first: frozenset[str], second: frozenset[str]) -> float:
    """From 0 to 1. One name often adds a brand or a size to the other, which costs little."""
    if not (shared := len(first & second)):
        return 0
    return (shared / min(len(first), len(second)) + shared / len(first | second)) / 2


def path_of(url: str) -> str:
    try:
        return unquote(urlsplit(url).path).rstrip("/").lower()
    except ValueError:
        return url


def elements_around(node: Node) -> Iterator[Element]:
    return (each for each in node.ancestors if type(each) is Element)


class Layout:
    """The page as a sequence of texts. It is only read, never changed."""

    def __init__(self, document: Document, url: str, stated_names: list[str]) -> None:
        self.document, self.url = document, url
        self.resolver = Resolver(document, url)
        self.meta: dict[str, str] = {}
        for tag in document.select("meta"):
            if (name := tag.attr("property") or tag.attr("name")) and (content := tag.attr("content")):
                self.meta.setdefault(name.lower(), content.strip())
        canonical = document.select_one("link[rel=canonical]")
        self.canonical = (canonical is not None and canonical.attr("href")) or self.meta.get("og:url", "")
        self.paths = {path_of(url), path_of(self.resolver[self.canonical]) or path_of(url)}
        self._hidden: dict[Element, bool] = {}
        self._foreign: dict[Element, bool] = {}
        tab = document.select_one("title")
        headlines = (self.meta.get("og:title"), None if tab is None else tab.text.strip())
        self.headlines = [text for text in headlines if text]
        self.title = self._find_title(stated_names)
        self._around_title = set() if self.title is None else {self.title, *elements_around(self.title)}

    @cached_property
    def nodes(self) -> list[Text]:
        return [
            node
            for node in root_of(self.document).descendants
            if type(node) is Text
            and node.data.strip()
            and getattr(node.parent, "tag", "template") not in _NO_TEXT
        ]

    @cached_property
    def title_at(self) -> int:
        """Its place in `nodes`."""
        return 0 if self.title is None else self._place_of(self.title)

    @cached_property
    def cart_controls(self) -> list[Element]:
        """The product's own, as shop platforms mark them."""
        return [each for each in self.document.select(_CART_CONTROLS)[:40] if not self.is_foreign(each)]

    @cached_property
    def cart_at(self) -> int | None:
        """The place of the button. Of several, some are for other things."""
        shown = [each for each in self.cart_controls if not self.is_hidden(each)]
        return self._place_of(shown[0]) if 0 < len(shown) < 3 else None

    @cached_property
    def struck_classes(self) -> set[str]:
        """Those that the page's own style sheets draw a line through. Generated names tell nothing else."""
        sheets = (sheet.text for sheet in self.document.select("style"))
        rules = (rule for sheet in sheets if "line-through" in sheet for rule in sheet.split("}"))
        selectors = (rule.rpartition("{")[0] for rule in rules if "line-through" in rule)
        return {
            found[1] for each in selectors for one in each.split(",") if (found := _ONE_CLASS.fullmatch(one))
        }

    @cached_property
    def _styled_away(self) -> set[Element]:
        return set(hidden_by_style_sheet(self.document))

    def _place_of(self, element: Element) -> int:
        """That of its first text, or else of the next."""
        places = dict(zip(self.nodes, count()))
        texts = (node for node in chain(element.descendants, element.following) if type(node) is Text)
        return next((places[node] for node in texts if node in places), len(places))

    def near_title(self, before: int, after: int) -> range:
        """Places in `nodes`."""
        return range(max(self.title_at - before, 0), min(self.title_at + after, len(self.nodes)))

    def text(self, at: int) -> str:
        return " ".join(self.nodes[at].data.split()) if 0 <= at < len(self.nodes) else ""

    def holder(self, at: int) -> Element:
        return next(elements_around(self.nodes[at]))

    def holds_title(self, element: Element) -> bool:
        return element in self._around_title

    def branch(self, element: Element) -> Iterator[Element]:
        """The element and those around it, up to the first that also holds the title."""
        for each in chain([element], elements_around(element)):
            if each in self._around_title or each.tag in ("body", "html"):
                return
            yield each

    def is_own(self, element: Element) -> bool:
        return not self.is_hidden(element) and not self.is_foreign(element)

    def is_hidden(self, element: Element) -> bool:
        return self._inherits(element, self._hidden, lambda each: _hides(each) or each in self._styled_away)

    def is_foreign(self, element: Element) -> bool:
        """Whether it belongs to another product, or to the frame of the site."""
        return self._inherits(element, self._foreign, self._is_about_others)

    def is_in_list(self, element: Element) -> bool:
        """Whether it is in one of several like items with a price, and a picture or a link. A card has both."""
        return any(
            _is_priced_item(each) and any(map(_is_priced_item, _twins(each))) for each in self.branch(element)
        )

    def _inherits(
        self, element: Element, known: dict[Element, bool], test: Callable[[Element], bool]
    ) -> bool:
        unknown, answer = [], False
        for each in self.branch(element):
            if each in known:
                answer = known[each]
                break
            unknown.append(each)
        for each in reversed(unknown):
            known[each] = answer = answer or test(each)
        return answer

    def _is_about_others(self, element: Element) -> bool:
        if element.tag in ("nav", "footer") or has_class_words(element, _OTHERS_CLASS):
            return True
        if (name := element.attr("id")) and _OTHERS_CLASS.search(re.sub(r"[\W\d_]+", " ", name.lower())):
            return True
        return self._leads_away(element) if element.tag == "a" else self._is_card(element)

    def _is_card(self, element: Element) -> bool:
        """A short text with a picture and a name that lead to another page."""
        if not 1 < len(element) < 30 or element.select_one("img") is None:
            return False
        texts = list(islice(element.stripped_strings, _MOST_TEXTS_IN_CARD + 1))
        if len(texts) > _MOST_TEXTS_IN_CARD or not (links := element.select("a[href]")[:8]):
            return False
        away = [link for link in links if self._leads_away(link)]
        pictured = {link.attr("href") for link in away if link.select_one("img") is not None}
        named = {link.attr("href") for link in away if " " in link.text.strip()}
        return links[0].attr("href") in pictured & named or (
            bool(away) and any(twin.select_one("img") is not None for twin in _twins(element))
        )

    def _leads_away(self, link: Element) -> bool:
        target = (link.attr("href") or "#").strip()
        return not target.startswith(("#", "javascript")) and path_of(self.resolver[target]) not in self.paths

    def _find_title(self, stated_names: list[str]) -> Element | None:
        """The heading that best repeats what the page calls itself."""
        headlines = list(map(words_of, self.headlines))
        names = headlines + (list(map(words_of, stated_names)) if len(set(stated_names)) == 1 else [])

        def fit(element: Element) -> float:
            words = words_of(" ".join(islice(element.stripped_strings, 12)))
            if not words:
                return -1
            score = max((likeness(words, name) for name in names), default=0)
            link = element.closest("a[href]") or element.select_one("a[href]")
            score -= 0.3 * (link is not None and self._leads_away(link))
            if score > 0:
                score -= 0.25 * any(map(_hides, (element, *elements_around(element))))
                score -= 0.3 * (element.closest("nav, [class*=breadcrumb i]") is not None)
            return score

        heading = max(self.document.select("h1")[:_MAX_TITLES], key=fit, default=None)
        score = -1 if heading is None else fit(heading)
        if score < 0.6:
            others = (each for each in self.document.select(_TITLE_LIKE)[:_MAX_TITLES] if len(each) < 6)
            other = max(others, key=lambda each: fit(each) + 0.1 * (each.tag == "h2"), default=None)
            if other is not None and fit(other) > max(score + 0.25, 0.5):
                return other
        return heading if score > -0.3 else None


def _hides(element: Element) -> bool:
    if element.tag in _NEVER_SHOWN or is_hidden(element):
        return True
    classes = element.attr("class") or ""
    is_shown_at_some_widths = ":" in classes or "-md-" in classes or "-lg-" in classes
    return not is_shown_at_some_widths and not _HIDDEN_CLASSES.isdisjoint(classes.split())


def _is_priced_item(element: Element) -> bool:
    text = " ".join(islice(element.stripped_strings, _MOST_TEXTS_IN_CARD))
    return element.select_one("img, a[href]:not([href^='#'])") is not None and bool(re.search(SIGN, text))


def _twins(element: Element) -> Iterator[Element]:
    """Its neighbours, if they are built like it."""
    for siblings in (element.next_siblings, element.previous_siblings):
        other = next((node for node in siblings if type(node) is Element), None)
        if other is not None and _shape(other) == _shape(element):
            yield other


def _shape(element: Element) -> list[tuple[str, list[str]]]:
    parts = islice((node for node in element if type(node) is Element), 2)
    return [(each.tag, (each.attr("class") or "").split()[:1]) for each in (element, *parts)]
