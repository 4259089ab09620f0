"""What a page offers for logging in and out."""

import re

from turbohtml import Element

from webscraper_node.extract.html.links import Resolver
from webscraper_node.extract.html.media import parse_html
from webscraper_node.extract.html.visibility import remove_invisible
from webscraper_node.model.values import LoginForm, LoginPage, Response

_TYPED_IN = "input[name]:is(:not([type]), [type=text i], [type=email i], [type=tel i])"
_SUBMIT = "button:not([type]), [type=submit i]"
_NAMES_A_USER = re.compile(r"user|login|e-?mail|account", re.I)
_SAYS_REFUSED = re.compile(
    r"(?:invalid|incorrect|wrong|bad) (?:[\w-]{1,12} or )?(?:password|credentials)|login failed", re.I
)
_SAYS_SIGN_UP = re.compile(r"sign[-_ ]?up|regist|join|create", re.I)
_SAYS_LOG_OUT = re.compile(r"\W*(?:(?:log|sign)[ -]?(?:out|off)|abmelden|déconnexion|cerrar sesión)\W*", re.I)


def read_login_page(response: Response) -> LoginPage:
    document = parse_html(response)
    resolver = Resolver(document, response.final_url)
    forms = [form for e in document.select("form") if (form := _login_form(e, resolver, response.final_url))]
    exits = [
        resolver[link.attr("href") or ""].partition("#")[0]
        for link in document.select("a[href]:not([href^='#'], [href=''])")
        if _SAYS_LOG_OUT.fullmatch(link.text)
    ]
    remove_invisible(document)
    says_refused = bool(_SAYS_REFUSED.search(document.text))
    # A form to sign up says so, or asks for more than the one to log in.
    return LoginPage(min(forms, key=lambda pair: pair[0])[1] if forms else None, exits, says_refused)


def _login_form(form: Element, resolver: Resolver, url: str) -> tuple[tuple[bool, int], LoginForm] | None:
    passwords = form.select("input[name][type=password i]")
    if len(passwords) != 1:
        return None
    typed = form.select(_TYPED_IN)
    names = [field.attr("name") or "" for field in typed]
    likely = [
        name
        for name, field in zip(names, typed, strict=True)
        if _NAMES_A_USER.search(f"{name} {field.attr('type')} {field.attr('autocomplete')}")
    ]
    values = list(form.form_data())
    if (button := form.select_one(_SUBMIT)) and (name := button.attr("name")):
        values.append((name, button.attr("value") or ""))

    def setting(name: str) -> str:  # the button's own wins
        return ((button.attr(f"form{name}") if button else None) or form.attr(name) or "").strip()

    action = setting("action")
    purpose = f"{action} {form.attr('id')} {form.attr('class')} {button.text if button else ''}"
    signs_up = _SAYS_SIGN_UP.search(purpose) or passwords[0].attr("autocomplete") == "new-password"
    return (bool(signs_up), len(typed)), LoginForm(
        resolver[action].partition("#")[0] if action else url,
        setting("method").lower() == "post",
        values,
        next(iter(likely or names), None),
        passwords[0].attr("name") or "",
    )
