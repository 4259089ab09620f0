"""What a link says that it does: in words, with an arrow, or in the names of its classes and icons."""

import re
import unicodedata
from enum import Enum, auto
from functools import lru_cache

from turbohtml import Element

from webscraper_node.extract.html.lookup import has_few_siblings


class Label(Enum):
    NEXT_PAGE = auto()
    NEXT = auto()
    ARROW = auto()  # or another hint that may also mean the last page, or more of something else
    UNKNOWN = auto()  # a link of a pager, in words that are not listed here
    BACK = auto()
    OTHER = auto()  # the first or last page, or the next article, picture or month


MAX_LABEL_LENGTH = 48

# Words are compared in lower case and without accents.
_PAGE = (
    r"pages?|pg|pag|pagin\w+|seite|sida|side[n]?|sivu\w*|stron\w+|stran\w+|oldal|sayfa|halaman|trang|puslapis|lapa"
    r"|leht|ukurasa|страниц\w+|стр|сторінк\w+|страна|σελιδα|(?:ال)?صفحة|صفحه|[הל]?עמוד|דף|หน้า|पृष्ठ|पेज|페이지|ページ|页|頁"
)
_NEXT = (
    r"next|nxt|forward|older|weiter|vor|vorwarts|nachste\w?|altere?|suiv\w*|prochaine?|(?:plus )?ancien\w*"
    r"|siguientes?|sig|seguinte|seguent|proxim[oa]s?|prox|avancar|adelante|(?:mas |mais )?antig\w+|successiv\w|succ"
    r"|avanti|prossim\w|seguente|(?:piu )?vecchi|meno recenti|volgende|verder|oudere?|nasta|næste|neste|aldre|ældre|eldre"
    r"|seuraava\w*|vanhemmat|nastepn\w+|dalej|starsze|dalsi|dalsia|dalsie|dale|nasleduj\w+|starsi|kovetkezo|tovabb"
    r"|urmato\w+|inainte|sonraki|ileri|sl[ij]*edec\w+|naslednj\w+|naprej|dalje|kitas|toliau|nakam\w+|jargmine|edasi"
    r"|hurrengoa|berikut\w*|selanjutnya|seterusnya|lanjut|tiep(?: theo)?|ke tiep|sau|susunod"
    r"|след\w*|далее|дальше|вперед|туда|наступн\w+|далі|напред|επομεν\w+|التالي\w?|بعدی?|הבא\w{0,2}"
    r"|ถัดไป|ต่อไป|अगला|आगे|পরবর্তী|다음|次[のへに]?|つぎへ|進む|[下后後]一?"
)
_BACK = (
    r"prev\w*|back|newer|earlier|zuruck|vorherige\w?|neuere?|prec\w*|anterior\w*|indietro|vorige|foregaende|forrige"
    r"|edellinen|poprzedni\w*|predchozi|elozo|onceki|sebelumnya|truoc|пред\w*|назад|попередн\w+|προηγουμεν\w+"
    r"|السابق\w?|قبلی?|הקודם|이전|前[のへ]?|[上前]一?"
)
_ENDS = (
    r"last|first|end|oldest|letzte\w?|erste|ende|dernier\w?|fin|ultim\w|laatste|sista|sidste|ostatni\w?|posledni|son"
    r"|terakhir|cuoi|последн\w+|конец|остання|마지막|最[後后]\w*|[末尾][页頁]"
)
_ROWS = (
    r"posts|entries|articles|results?|items|products|stories|news|topics|threads|records|jobs|listings|reviews|comments"
    r"|beitrage|eintrage|ergebnisse|produkte|entradas|articulos|resultados|productos|postagens|resultats|produits"
    r"|articoli|risultati|berichten|inlagg|wpisy|записи|件"
)
_MORE = (
    r"(?:load|show|view|see) more|more|mehr(?: laden| anzeigen)?|weitere|(?:voir|afficher|charger) plus"
    r"|(?:ver|cargar|carregar|mostrar) m(?:as|ais)|(?:carica|mostra) altri|meer(?: laden)?|(?:показать |загрузить )?еще"
    r"|もっと見る|더 ?보기|加载更多|continue"
)
_ONE_THING = (
    r"post|article|story|entry|topic|thread|product|item|project|chapter|lesson|episode|step|question|image|photo"
    r"|picture|slide|day|week|month|year|beitrag|thema|bild|monat|mois|mes|articulo|articolo|статья|тема|記事|篇"
)
_FILLER = r"go|goto|to|the|of|zur|la|a|ir|aller|vai|alla|naar|de|на|へ|を?表示|を見る|の|\d++"

_NOT_LETTERS = re.compile(r"[\W_]+")
_FORWARD_ARROWS = re.compile(r"[\s\[(|.…=-]*[>›»→⇒⟩〉》❯▶►▸⟶➔➜➡≫⇨🡢]+[\s>›»\ufe0f\])]*")
_BACK_ARROWS = re.compile(r"[\s\[(|]*[<‹«←⇐⟨〈《❮◀◄◂⟵≪]+[\s<‹«\ufe0f\])|.…=-]*")
_ICON_NAME = re.compile(
    r"(?:keyboard |navigate )?(?:arrow|chevron|angle|caret) (?:right|forward)(?: \w+)?|navigate next"
)
_NAME_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_NAMES = (
    (Label.OTHER, re.compile(rf"\b(?:next ?(?:{_ONE_THING})|(?:page|pager|pagination|go|btn|icon|step) (?:last|end))\b")),
    (Label.NEXT, re.compile(r"(?<!prev )(?<!pre )next(?! ?prev)|\b(?:nxt|older|forward|suivant|siguiente|weiter)\b")),
    (Label.BACK, re.compile(r"\bprev(?!iew)|\bnewer\b")),
    (Label.ARROW, re.compile(r"\b(?:arrow|arr|chevron|angle|caret)s? ?(?:\w+ )?right\b|\bright ?arrow|\bload ?more\b")),
)  # fmt: skip


def _unaccented(text: str) -> str:
    return "".join(c for c in unicodedata.normalize("NFKD", text) if unicodedata.category(c)[0] != "M")


def _phrase(word: str, beside: str) -> re.Pattern[str]:
    others = rf"(?: ?(?:{beside}|{_FILLER}) ?){{0,4}}"
    return re.compile(_unaccented(rf"{others} ?(?:{word}) ?{others}"))


@lru_cache(1)
def _phrases() -> list[tuple[Label, re.Pattern[str]]]:
    """Compiled at first use, since most runs have no need of them."""
    pages = f"{_PAGE}|{_ROWS}"
    return [
        (Label.OTHER, _phrase(_ENDS, _PAGE)),
        (Label.NEXT, _phrase(_NEXT, f"{_ROWS}|{_NEXT}")),
        (Label.NEXT_PAGE, _phrase(_NEXT, f"{pages}|{_NEXT}")),
        (Label.BACK, _phrase(_BACK, f"{pages}|{_BACK}")),
        (
            Label.OTHER,
            re.compile(_unaccented(rf"(?:(?:{_NEXT}) ?(?:{_ONE_THING})|(?:{_ONE_THING}) (?:{_NEXT}))\b.*")),
        ),
        (Label.ARROW, re.compile(_unaccented(rf"(?:(?:\w+ )?(?:{_NEXT})|{_MORE})(?: \w+){{0,3}}"))),
        (Label.ARROW, _ICON_NAME),
    ]


_NUMBER = re.compile(
    _unaccented(
        rf"(?:(?:(?:go to|goto|current) )?(?:{_PAGE}|第) ?)?(\d{{1,6}}|\d{{1,3}} \d{{3}})(?: ?(?:{_PAGE}|current))?"
    )
)
_HAS_DIGIT = re.compile(r"\d").search


def _words_of(text: str) -> str:
    return _NOT_LETTERS.sub(" ", (text if text.isascii() else _unaccented(text)).lower()).strip()


def number_in(text: str) -> int | None:
    """Of a text that is only a page's number, such as `2`, `[2]` or `Page 2`."""
    match = len(text) <= MAX_LABEL_LENGTH and _HAS_DIGIT(text) and _NUMBER.fullmatch(_words_of(text))
    return int(match[1].replace(" ", "")) if match else None


@lru_cache(8192)
def _label_in(text: str) -> Label | None:
    if words := _words_of(text):
        unlisted = Label.ARROW if _FORWARD_ARROWS.fullmatch(text[-1]) else None
        return next((label for label, phrase in _phrases() if phrase.fullmatch(words)), unlisted)
    if _FORWARD_ARROWS.fullmatch(text):
        return Label.ARROW
    return Label.BACK if _BACK_ARROWS.fullmatch(text) else Label.OTHER if text.endswith(">|") else None


@lru_cache(4096)
def _label_named(names: str) -> Label | None:
    words = " ; ".join(" ".join(_NAME_WORD.findall(name)) for name in names.split()).lower()
    return next((label for label, pattern in _NAMES if pattern.search(words)), None)


def label_of(control: Element, text: str, has_telling_names: bool) -> Label | None:
    """`text` is what it shows. Words count before a tooltip, and a tooltip before names."""
    shown = _label_in(text) if text else None
    has_words = any(map(str.isalnum, text))
    if has_words and (shown or not has_telling_names):
        return shown
    icon = control.select_one("img, i, svg, span")
    parts = [control, icon] if icon is not None else [control]
    for tooltip in (part.attr(name) for part in parts for name in ("aria-label", "title", "alt")):
        if tooltip and len(tooltip) <= MAX_LABEL_LENGTH and (label := _label_in(tooltip)):
            return Label.ARROW if has_words and label in (Label.NEXT, Label.NEXT_PAGE) else label
    if isinstance(parent := control.parent, Element) and has_few_siblings(control, 2):
        parts.append(parent)
    for part in parts:
        file_name = (part.attr("src") or "").rpartition("/")[2]
        names = " ".join([*(part.attr(name) or "" for name in ("class", "id", "rel")), file_name])
        if label := _label_named(names[:300]):
            return Label.ARROW if has_words and label is Label.NEXT else label
    return shown
