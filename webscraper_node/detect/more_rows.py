"""The button that adds rows to a list which has no pager."""

import re

from webscraper_node.detect.page import Page, Part
from webscraper_node.detect.steps import steps_of

_MORE = re.compile(
    r"(?:load|show|view|see) (?:\d+ )?more|more (?:results|products|items)|mehr (?:\w+ )?(?:laden|anzeigen)"
    r"|(?:voir|afficher|charger) plus|(?:cargar|ver|mostrar) m[aá]s|(?:carregar|ver|mostrar) mais"
    r"|(?:carica|mostra) altr|meer (?:laden|tonen)|toon meer|pokaż więcej|(?:показать|загрузить) ещ"
    r"|もっと見る|加载更多|더 ?보기",
    re.IGNORECASE,
)


def more_button(page: Page, rows: str) -> str | None:
    """A selector for it. It stands after the last row, and leads to no other page."""
    last = page.rows(rows)[-1:]
    buttons = (part for part in page.shown if last and part.number > last[0].last and _is_more_button(part))
    for button in buttons:
        return next(
            (step.css for step in steps_of(button, with_id=True) if page.rows(step.css) == [button]), None
        ) or (f"//{button.tag}[normalize-space()='{button.text}']" if "'" not in button.text else None)
    return None


def _is_more_button(part: Part) -> bool:
    is_control = part.tag in ("button", "a") or part.attr("role") == "button"
    return is_control and not part.link and part.letters < 40 and bool(_MORE.match(part.text))
