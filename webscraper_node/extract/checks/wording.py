"""How sites say that they are in trouble, that a page is missing, or that a list is empty."""

import re
from typing import Literal

Complaint = Literal["trouble", "missing"]

# A whole title or heading.
_TROUBLE_HEADLINE = (
    r"(?:(?:the |this |our )?(?:web ?site|site|service|server|system|shop|store|page|app) (?:is )?)?"
    r"(?:(?:currently|temporarily) )?"
    r"(?:(?:down|closed|offline) for (?:\w+ )?maintenance|(?:under(?:going)?|in) (?:\w+ )?maintenance(?: mode)?"
    r"|maintenance (?:mode|in progress|break|underway))"
    r"|(?:the )?(?:web ?site|site|service|server|system|shop|store|page) (?:is )?(?:(?:currently|temporarily) )?"
    r"(?:unavailable|not available|offline|down|(?:too )?busy|overloaded|maintenance)"
    r"|temporarily (?:unavailable|offline|down)|(?:we(?: ll| will) )?be (?:right )?back(?: soon| shortly)?"
    r"|(?:internal server|server|application|database|fatal|runtime|unexpected) error(?: in .*)?|bad gateway"
    r"|gateway time ?out|error establishing a database connection|something went wrong|an error (?:has )?occurred"
    r"|request (?:rejected|blocked|denied)|access denied|web page blocked|too many requests|slow down"
    r"|rate limit(?:ed| exceeded| reached)|the request could not be satisfied|account (?:has been )?suspended"
    r"|wartungsarbeiten|wartungsmodus|wir sind (?:bald|gleich) (?:wieder da|zurück)|zugriff verweigert"
    r"|(?:site|sitio|sito) (?:en|in|em) (?:maintenance|mantenimiento|manutenzione|manutenção)|maintenance en cours"
    r"|en mantenimiento|em manutenção|in onderhoud|przerwa techniczna|технические работы|сайт временно недоступен"
    r"|(?:ただいま)?メンテナンス中(?:です)?|(?:系统|网站)?维护中"
)
_MISSING_HEADLINE = (
    r"(?:(?:the |this |that )?(?:page|file|product|item|article|content|resource|document) )?"
    r"(?:(?:was )?not found|(?:can ?not|can t|could not|couldn t) be found|does(?: not|n t) exist)"
    r"|seite (?:wurde )?nicht gefunden|page (?:introuvable|non trouvée)|p[áa]gina (?:no|não) encontrada"
    r"|pagina (?:non trovata|niet gevonden)|nie znaleziono strony|страница не найдена|ページが見つかりません|页面(?:不存在|未找到)"
)
_LEAD_IN = r"(?:(?:oops|whoops|sorry|uh oh|error|http|fehler|erreur|[45]\d\d) )*"
_HEADLINE = re.compile(
    rf"{_LEAD_IN}(?:(?P<trouble>{_TROUBLE_HEADLINE}|(?:40[13] )(?:forbidden|unauthorized)|error (?:403|429|5\d\d))"
    rf"|(?P<missing>{_MISSING_HEADLINE}|error 404|404 error))(?: (?:error|[45]\d\d))*"
)
# These head ordinary pages too, so they need a sentence that agrees.
_VAGUE_HEADLINE = re.compile(
    r"(?:oops|whoops|sorry|error|(?:scheduled |planned )?maintenance|unavailable|forbidden|blocked|[45]\d\d"
    r"|wartung|fehler|erreur|mantenimiento|manutenzione|onderhoud| )+"
)
_PART_OF_TITLE = re.compile(r"\s[-–—·•/]\s|[|:!.,]")

_SENTENCE = re.compile(
    r"\b(?:(?P<missing>(?:page|url|file|resource)\b.{0,40} (?:was not found|not found|(?:can ?not|can t|could not"
    r"|couldn t) be found|(?:does not|doesn t|no longer) exists?)|(?:can t|can ?not|couldn t|could not) find (?:the|that|this) page"
    r"|invalid page|page\b.{0,20} out of (?:range|bounds))"
    r"|(?P<trouble>(?:down|closed|offline|unavailable) (?:for|due to) (?:\w+ )?maintenance"
    r"|(?:performing|undergoing|doing|under) (?:\w+ ){0,2}maintenance|(?:temporarily|currently) (?:unavailable|offline|down)"
    r"|service unavailable|try again (?:later|in|shortly|soon)|(?:we ll|we will) be (?:right )?back|back (?:soon|shortly)"
    r"|url was rejected|request (?:was|has been) (?:blocked|rejected|denied)|too many requests|slow down"
    r"|rate limit(?:ed| exceeded| reached)|something went wrong|an error (?:has )?occurred|internal server error"
    r"|später (?:noch einmal|erneut)|réessayer plus tard|(?:inténtalo|inténtelo)\b.{0,12} más tarde))\b"
)
_THROTTLING = re.compile(
    r"\b(?:rate ?limit\w*|throttl\w+|call frequency|(?:calls|requests) per (?:second|minute|hour|day)"
    r"|too many requests|slow down)\b"
)
# An API's messages are for programmers, and there these words mean nothing else.
_API_WORDS = re.compile(
    rf"{_THROTTLING.pattern}|\b(?:limits? (?:exceeded|reached)|(?:exceeded|reached) .{{0,30}}limit|quota"
    r"|maintenance|unavailable|overloaded|time(?:d )?out"
    r"|try again|retry later|unauthori[sz]ed|forbidden|access denied|internal error"
    r"|(?:invalid|missing|expired) (?:api|access|token|key|cursor)\w*|(?:token|key|cursor) .{0,20}(?:invalid|expired))\b"
)
_NOTHING = re.compile(
    r"\b(?:(?:no|0|zero) (?:\w+ ){0,2}(?:results?|matches|items|products|entries|records|rows|data|posts|articles|jobs"
    r"|positions|openings|vacancies|listings|events|incidents|alerts|issues|outages|offers|orders|tenders|notices|news)"
    r"|there (?:are|is|were) (?:currently )?no|no (?:\w+ ){1,3}(?:found|available|listed|reported|to (?:show|display))"
    r"|nothing (?:was )?(?:found|here|to (?:show|display|see|report)|matche[sd])|no more|end of (?:the )?(?:list|results)"
    r"|(?:list|category|collection) is empty|all systems (?:are )?operational"
    r"|keine (?:\w+ )?(?:ergebnisse|treffer|produkte|artikel|einträge)|aucune? (?:résultat|produit|article|offre)"
    r"|(?:sin|no hay|no se encontraron) (?:resultados|productos)|nessun (?:risultato|prodotto)|nenhum (?:resultado|produto)"
    r"|geen (?:resultaten|producten)|brak wyników|ничего не найдено)\b|該当する.{0,12}ありません|没有找到|暂无"
)
_NOT_THE_LIST = re.compile(r"\b(?:cart|basket|bag|wish ?list|reviews?|comments?|compare|fees?|costs?)\b")
_LONGEST_NOTE = 160


def plain(text: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", text.casefold()))


def headline_complaint(text: str) -> tuple[Complaint, str] | None:
    """What a title or a heading complains of, and in which words. A site's name may stand beside them."""
    for part in (text, *_PART_OF_TITLE.split(text)):
        if found := _HEADLINE.fullmatch(plain(part)):
            return "missing" if found["missing"] else "trouble", found[0]
    return None


def is_vague_complaint(headline: str) -> bool:
    return any(_VAGUE_HEADLINE.fullmatch(plain(part)) for part in _PART_OF_TITLE.split(headline))


def sentence_complaint(text: str) -> tuple[Complaint, str] | None:
    found = _SENTENCE.search(plain(text))
    return ("missing" if found["missing"] else "trouble", found[0]) if found else None


def api_complaint(message: str) -> Complaint | None:
    if _API_WORDS.search(plain(message)):
        return "trouble"
    found = headline_complaint(message) or sentence_complaint(message)
    return found[0] if found else None


def says_throttled(message: str) -> bool:
    return bool(_THROTTLING.search(plain(message)))


def says_nothing_found(text: str) -> bool:
    words = plain(text) if len(text) <= _LONGEST_NOTE else ""
    return bool(_NOTHING.search(words)) and not _NOT_THE_LIST.search(words)
