"""Pages that answer 200 and are not the page: empty shells, bot challenges, login walls and errors.

A false alarm loses data, so each needs a page with little text of its own, and a sign besides.
"""

import re
from collections.abc import Collection
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from turbohtml import Document, Element

from webscraper_node.extract.checks.empty_lists import shows_empty_list
from webscraper_node.extract.checks.error_pages import (
    FULL_SIZE,
    error_page,
    error_text,
    explains,
    short_size_of,
    short_text_of,
)
from webscraper_node.extract.checks.page_summary import TOP_HEADINGS, PageSummary, summarize, summarize_start
from webscraper_node.extract.checks.wording import says_nothing_found
from webscraper_node.extract.extractor import Extractor
from webscraper_node.extract.html.media import is_html, parse_html, read_text
from webscraper_node.model.values import Extraction, Problem, Response, Task, failed, skipped
from webscraper_node.text.decoding import GZIP_MAGIC
from webscraper_node.text.excerpts import excerpt
from webscraper_node.text.figures import PRICE
from webscraper_node.text.urls import names_login

if TYPE_CHECKING:  # a worker starts in half the time without Pydantic
    from webscraper_node.config.sections.browser import Render

UNRENDERED = failed("unrendered", "the page needs the browser")

_EMPTY_LIST = Extraction(note=("empty_list", "the page shows an empty list"))
_A_FEW_LINES, _A_NOTICE = 200, 800  # characters

_SCRIPT_TYPE = re.compile(r"|module|.*(?:java|ecma)script.*|text/babel", re.I)
_APP_ROOT = re.compile(r"(?:(?:react|vue|q|ember)[-_]?)?(?:root|app)|app-root|_+(?:next|nuxt|gatsby)|svelte")
_PLACEHOLDER = re.compile(
    r"(?:loading|please wait|(?:\w+ )?(?:wird|werden) geladen|lädt|bitte warten|chargement|cargando|carregando"
    r"|caricamento|(?:bezig met )?laden|laddar|ładowanie|načítání|загрузка|завантаження|yükleniyor|جار\w* التحميل"
    r"|読み込み中|(?:正在)?[加載][载載入]中?|로딩(?: ?중)?)(?:\W*|\b.{0,30}(?:\.\.\.|…))"
    r"|(?:please|you (?:need to|must)) (?:enable|turn on) javascript.*|javascript is (?:required|disabled).*"
    r"|(?:this|we're sorry).{0,60} (?:requires|needs|without) javascript.*|\{\{.+\}\}",
    re.I,
)
_CONTENT_WITHOUT_TEXT = ("img", "video", "audio", "iframe", "frame", "object", "embed", "canvas", "input")
_SPINNER = re.compile(r"spinner|skeleton|\b(?:pre)?load(?:er|ing)\b", re.I)
_DECORATION = re.compile(r"load(?:er|ing)|spin|logo|splash", re.I)

_CHALLENGE_HEADERS = ("cf-mitigated", "x-amzn-waf-action")
_CHALLENGE_PARTS = (
    "#challenge-running, #challenge-error-text, #cf-challenge-running, .cf-browser-verification, "
    "form[action*=__cf_chl], script[src*=chl_page], #px-captcha, #anubis_challenge, #sec-if-cpt-container, "
    "form[action*=validateCaptcha], iframe[src*=_Incapsula_Resource], [src*='captcha-delivery.com/']"
)
_CAPTCHA = "[class*=captcha i], [id*=captcha i], [name*=captcha i], .cf-turnstile, #challenge-form"
_CHALLENGE_TITLE = re.compile(
    r"(?:(?P<telling>just a moment\.\.\.|attention required! \| cloudflare|ddos-guard|pardon our interruption"
    r"|(?:human|bot) verification|(?:ro)?bot check|client challenge|access to this page has been denied)"
    r"|just a moment|one more step|attention required|access denied|security check(?:point)?|captcha"
    r"|verification required)\W*(?:[|–-] .*)?",
    re.I,
)
_CHALLENGE_WORDS = re.compile(
    r"(?:^|[.!?] )(?:please |to continue, (?:please )?)?"
    r"(?:(?:verify(?:ing)?|confirm|prove|making sure) (?:that )?you(?: are|['’]re) (?:a human|human|not a (?:ro)?bot)"
    r"|are you a (?:robot|human)\?|checking (?:your browser|if the site connection is secure)"
    r"|(?:complete|solve) the (?:security check|captcha|challenge)(?: below)? to (?:access|continue|proceed)"
    r"|enable javascript and cookies to continue|press (?:&|and) hold to confirm"
    r"|(?:our systems have|we have|we['’]ve) detected unusual (?:traffic|activity)"
    r"|as you were browsing,? something about your browser|(?:sorry, )?you have been blocked)",
    re.I,
)

_LOGIN_TITLE = re.compile(
    r"\b(?:(?:log|sign)[ -]?(?:in|on)|password (?:required|protected)|authentication required|members only"
    r"|session (?:has )?expired|anmeld(?:en|ung)|connexion|iniciar sesión|inloggen|accedi|entrar)\b|ログイン|登录|вход",
    re.I,
)
_DEMANDS_LOGIN = re.compile(
    r"(?:^|[.!] )(?:(?:please |you (?:must|need to|have to) (?:be )?)?(?:log|sign)(?:ged|ed)?[ -]?in(?: again)?"
    r" to (?:continue|(?:view|see|access|read) (?:this|the) (?:page|content|article))"
    r"|your session has (?:expired|timed out)(?:[.!,]|$| due to)|this content is password.protected)",
    re.I,
)


@dataclass(frozen=True)
class WithChecks:
    """Lets an output read only pages that are the real thing. It hands on the page that it parsed."""

    inner: Extractor
    render: "Render"
    accepted: Collection[str]
    has_login: bool
    gives_rows: bool
    rows: str | None = None  # their selector
    follows_links: bool = False

    def extract(self, task: Task, response: Response) -> Extraction | Problem:
        is_judged = "unexpected_answer" not in self.accepted
        if not is_html(response) or response.body.startswith((GZIP_MAGIC, b"PK\x03\x04", b"%PDF")):
            is_short = is_judged and len(response.body) <= _A_NOTICE
            error = error_text(read_text(response), task.request.url) if is_short else None
            result = error or self.inner.extract(task, response)
            if isinstance(result, Problem) or self.gives_rows or not response.media_type.startswith("text/"):
                return result
            # Plain text has no layout to lose, so it never counts as a full page.
            return result._replace(short_size=min(len(response.body), FULL_SIZE - 1) or 1)
        document = parse_html(response)
        summary = summarize(document)
        if summary and (problem := self._barrier(task, response, document, summary)):
            return problem
        shell = _shell(document, summary, response.is_rendered) if summary else None
        # Servers label CSV as HTML too, and a browser would run its lines together.
        is_for_browser = b"<" in response.body if self.render == "always" else self.render == "auto" and shell
        if is_for_browser and not response.is_rendered:
            return UNRENDERED
        # First, since the output changes the page as it reads.
        error = error_page(summary, task.request.url) if summary and is_judged else None
        short_text = short_text_of(summary) if summary and is_judged else None
        short_size = summary and short_size_of(summary, document, response.final_url)
        result = self.inner.extract(task, response._replace(document=document))
        if isinstance(result, Problem):
            return error or result
        result = result._replace(short_size=short_size) if short_size else result
        if summary and self.gives_rows and len(result.names) > 1 and _has_a_full_row(result):
            return result
        if error:
            return error
        if not summary or shell != "certain" or self._is_wanted(result, summary):
            result = result._replace(short_text=short_text) if short_text else result
            is_past_the_end = task.page and task.page.last_row is not None
            if summary and is_past_the_end and not self.gives_rows:
                return _EMPTY_LIST if any(says_nothing_found(b.text) for b in summary.blocks) else result
            if result.text_hash is None:
                return self._without_rows(task, response, result, summary)
            return result
        if task.page and task.page.number > 1:  # the first page was no shell, so paging is past the last
            return Extraction(problem=skipped("empty_shell", "it has nothing but scripts"))
        if response.is_rendered:
            return failed("empty_shell", "still empty after its scripts ran; see browser.wait_for")
        detail = "the page is empty until its scripts have run; set browser.render to auto"
        return Extraction(links=result.links, aliases=result.aliases, problem=failed("empty_shell", detail))

    def _without_rows(
        self, task: Task, response: Response, result: Extraction, summary: PageSummary | None
    ) -> Extraction:
        """An empty list is a true answer. Of any other page, the ledger quotes the start."""
        is_later_page = task.page is not None and task.page.number > 1
        lack = result.problem if result.problem and result.problem.meaning.is_lacking else None
        if not (lack or (is_later_page and result.records)) or (self.follows_links and not summary):
            return result
        document = parse_html(response)
        summary = summarize_start(document)
        if shows_empty_list(document, summary, self.rows, not (is_later_page or response.is_rendered)):
            return _EMPTY_LIST
        lack = lack or skipped("no_rows", "the page has nothing that the output reads")
        return Extraction(
            short_text=result.short_text,
            problem=lack._replace(detail=f"{lack.detail}; it says {excerpt(summary.summary, 100)!r}"),
        )

    def _barrier(
        self, task: Task, response: Response, document: Document, summary: PageSummary
    ) -> Problem | None:
        if "bot_challenge" not in self.accepted and _is_challenge(task, response, document, summary):
            return failed(
                "bot_challenge",
                "the site answered with a check for bots; ask its owner for access, or try a longer "
                "http.min_interval_ms. To keep such pages, see browser.accept",
            )
        if "login_wall" not in self.accepted and _is_wall(task.request.url, response.final_url, summary):
            advice = "check http.auth" if self.has_login else "set http.auth"
            return failed(
                "login_wall",
                f"the site asks for a login; {advice}, or leave the URL out. To keep such pages, see browser.accept",
            )
        return None

    def _is_wanted(self, result: Extraction, summary: PageSummary) -> bool:
        """What a shell does not show, such as its metadata, may be all that is asked for."""
        if "empty_shell" in self.accepted:
            return True
        if self.gives_rows:
            return _has_a_full_row(result)
        return not summary.has_menus and any(
            len(str(row.get("content"))) > _A_NOTICE for row in result.records
        )


def _has_a_full_row(result: Extraction) -> bool:
    return any(all(row.get(name) not in (None, []) for name in result.names) for row in result.records)


def _shell(
    document: Document, summary: PageSummary, is_rendered: bool
) -> Literal["certain", "likely"] | None:
    """A likely shell is worth rendering. Only a certain one is worth withholding."""
    if summary.size > _A_FEW_LINES:
        return None
    if not any(_SCRIPT_TYPE.fullmatch(e.attr("type") or "") for e in document.iter_elements("script")):
        return None
    said = [block for block in summary.blocks if not _PLACEHOLDER.fullmatch(block.text)]
    waits = len(said) < len(summary.blocks)
    empty = [e for e in summary.elements if not e.text.strip() and not e.select_one("template")]
    has_app_root = any(_APP_ROOT.fullmatch(e.attr("id") or e.tag) for e in empty)
    shows_nothing = not any(map(_is_content, summary.elements)) and not document.meta_refresh()
    says_nothing = all(block.element.tag in TOP_HEADINGS for block in said)
    spins = any(_SPINNER.search(e.attr("class") or "") or e.attr("aria-busy") == "true" for e in empty)
    if shows_nothing and says_nothing and (waits or spins or has_app_root or not (said or summary.has_menus)):
        return "certain"
    # Its scripts have had their time, and the placeholder has only the site's name or the like beside it.
    if (
        is_rendered
        and waits
        and shows_nothing
        and summary.size <= _A_FEW_LINES / 2
        and not PRICE.search(summary.text)
    ):
        return "certain"
    has_a_gap = any(
        e.tag in ("main", "tbody", "table", "ul") or (e.tag in ("div", "section") and e.attr("id"))
        for e in empty
        if not e.select_one("img")
    )
    return "likely" if waits or spins or has_app_root or has_a_gap or (shows_nothing and not said) else None


def _is_content(element: Element) -> bool:
    if element.tag not in _CONTENT_WITHOUT_TEXT or element.attr("type") == "hidden":
        return False
    return not _DECORATION.search(f"{element.attr('src')!s:.300} {element.attr('class')}")


def _is_challenge(task: Task, response: Response, document: Document, summary: PageSummary) -> bool:
    if summary.size > _A_NOTICE:
        return False
    if any(name in response.headers for name in _CHALLENGE_HEADERS) or document.select_one(_CHALLENGE_PARTS):
        return True
    says_so = any(
        _CHALLENGE_WORDS.search(text) for text in (summary.title, *(b.text for b in summary.blocks))
    )
    title = _CHALLENGE_TITLE.fullmatch(summary.title)
    if not (says_so or title):
        return False
    # A contact form has a captcha too, but other things to fill in.
    fields = [e for e in summary.elements if e.matches("textarea, input:not([type=hidden], [type=submit])")]
    if len(fields) > 1 or summary.has("article") or explains(summary, task.request.url):
        return False
    has_captcha = any(e.matches(_CAPTCHA) and _is_widget(e) for e in summary.elements)
    is_bare = not summary.has_menus and summary.size <= (
        _A_FEW_LINES if says_so or (title and title["telling"]) else 0
    )
    return has_captcha or is_bare or bool(says_so and title)


def _is_widget(element: Element) -> bool:
    """And not a heading or a section that has the word for its anchor."""
    if element.tag in ("a", "span"):
        return False
    return (
        not element.text.strip() or element.tag == "form" or bool(element.select_one("input, iframe, button"))
    )


def _is_wall(asked: str, landed: str, summary: PageSummary) -> bool:
    if names_login(asked):  # the site's own login page, and no wall before another
        return False
    passwords = [e for e in summary.elements if e.tag == "input" and e.matches("[type=password i]")]
    if not passwords and summary.size > _A_FEW_LINES and not names_login(landed):
        return False
    # A login box has a heading too, but the page's own is the higher one.
    top = sorted((b for b in summary.blocks if b.element.tag in TOP_HEADINGS), key=lambda b: b.element.tag)[
        :1
    ]
    is_titled_so = any(_LOGIN_TITLE.search(text) for text in (summary.title, *(block.text for block in top)))
    if names_login(landed):
        return bool(passwords) or is_titled_so or not summary.size
    if explains(summary, asked) or PRICE.search(summary.text):
        return False
    demands = any(_DEMANDS_LOGIN.search(block.text) for block in summary.blocks)
    if not passwords:
        return demands
    if len(passwords) > 1 and len({e.closest("form") for e in passwords}) == 1:  # to choose a password
        return False
    form = passwords[0].closest("form")
    beside = [b for b in summary.blocks if not form or b.element.closest("form") != form]
    size = sum(len(block.text) for block in beside)
    is_all_there_is = not beside and summary.size <= _A_FEW_LINES
    return is_all_there_is or (size <= _A_NOTICE / 2 and (demands or is_titled_so))
