"""Logging in through a site's own form. The session then lives in the run's cookies."""

import asyncio
from collections.abc import Awaitable, Callable
from time import monotonic
from urllib.parse import urlencode

from webscraper_node.config.sections.auth import FormAuth
from webscraper_node.errors import RunError
from webscraper_node.fetch.auth.credentials import login_url
from webscraper_node.fetch.fetcher import Fetcher
from webscraper_node.fetch.policy.trust import Trust
from webscraper_node.fetch.redirects import REDIRECT_STATUSES, Redirecting, leaves
from webscraper_node.model.values import (
    LoginForm,
    LoginPage,
    Problem,
    Request,
    Response,
    TaskResult,
    failed,
    skipped,
)
from webscraper_node.text.excerpts import excerpt
from webscraper_node.text.secrets import Secrets
from webscraper_node.text.urls import names_login, names_logout, origin_of, resolve, site_of

_LOGINS_FOR_ONE_URL = 3
_FRUITLESS_LOGINS = 3  # in a row, after which the next has to wait
_PAUSE_S = 60
_USE_A_COOKIE = "log in with your browser, and put its cookie in http.headers"


class FormAccount:
    """The settings, with their secrets filled in."""

    def __init__(self, auth: FormAuth, secrets: Secrets) -> None:
        self.settings = auth
        self.url = login_url(auth.login_url, "http.auth.login_url", secrets)
        self.username = secrets.fill(auth.username, "http.auth")
        self.password = secrets.fill(auth.password, "http.auth.password")
        self.fields = {
            name: secrets.fill(value, f"http.auth.fields.{name}") for name, value in auth.fields.items()
        }


class FormLogin:
    def __init__(
        self, account: FormAccount, fetcher: Redirecting, trust: Trust, read: Callable[[Response], LoginPage]
    ) -> None:
        self._account = account
        self._fetcher = fetcher
        self._trust = trust
        self._read = read
        self._logging_in = asyncio.Lock()
        self._all_ended = asyncio.Event()
        self._all_ended.set()
        self._under_way = 0
        self._is_due = True
        self._failure: RunError | None = None
        self._fruitless = 0
        self._logged_in_at = 0.0
        self._exits: set[str] = set()

    async def send(self, request: Request, through: Fetcher) -> Response | Problem:
        if self._is_due and not request.url.endswith("/robots.txt"):  # whose answer is kept for the run
            return failed("login_wall", "the login has expired")  # its task is handled again
        if names_logout(request.url) or request.url in self._exits:
            return skipped("logout", "this link would log out")
        result = await through.fetch(request)
        if result.status == 401 or self._leads_to_login(request, result):
            wall = failed("login_wall", "the site still asks for a login; check that the account may see it")
            return wall._replace(status=result.status, attempts=result.attempts)
        return result

    async def logged_in(self, handle: Callable[[], Awaitable[TaskResult]]) -> TaskResult:
        """The task, handled again after a new login if it met a wall."""
        logins = 0
        while True:
            await self._be_logged_in()
            self._under_way += 1
            self._all_ended.clear()
            try:
                done = await handle()
            finally:
                self._under_way -= 1
                if not self._under_way:
                    self._all_ended.set()
            result = done.result
            if not isinstance(result, Problem):
                self._fruitless = 0
                return done
            if result.reason != "login_wall":
                return done
            if not self._is_due:
                is_futile = (
                    self._fruitless >= _FRUITLESS_LOGINS and monotonic() < self._logged_in_at + _PAUSE_S
                )
                if is_futile or logins == _LOGINS_FOR_ONE_URL:
                    return done
                logins += 1
                self._is_due = True

    def _leads_to_login(self, request: Request, result: Response | Problem) -> bool:
        """Told before the redirect is followed, as robots.txt or the crawl's scope often rules the page out."""
        if isinstance(result, Problem) or result.status not in REDIRECT_STATUSES or names_login(request.url):
            return False
        target = resolve(request.url, result.headers["location"]) or ""
        is_ours = target.partition("?")[0] == self._account.url.partition("?")[0]
        return names_login(target) and (is_ours or site_of(target) != site_of(request.url))

    async def _be_logged_in(self) -> None:
        async with self._logging_in:
            if self._failure:  # a refused password is tried once, or the account might be locked
                raise self._failure
            if self._is_due:
                await self._all_ended.wait()  # a late answer's cookie would replace the new session's
                await self._log_in()
                self._is_due, self._logged_in_at = False, monotonic()
                self._fruitless += 1

    async def _log_in(self) -> None:
        page = await self._fetcher.fetch(Request(self._account.url))
        if isinstance(page, Problem):
            raise self._refused(f"the page could not be read ({page.detail}); check login_url")
        form = (await asyncio.to_thread(self._read, page)).form
        if form is None and self._logged_in_at:
            return  # sites show no form to someone who is still logged in
        if form is None or not form.is_posted:
            raise self._refused(
                f"it has no form that posts a password; check login_url. If a script logs in, {_USE_A_COOKIE}"
            )
        hops: list[str] = []
        answer = await self._fetcher.fetch(self._submission(form, page.final_url), hops.append)
        if isinstance(answer, Problem):
            if hops and not names_login(hops[-1]):
                return  # it was accepted, whatever is wrong with the page that follows
            raise self._refused(f"the site answered {answer.detail}; check username and password")
        after = await asyncio.to_thread(self._read, answer)
        shows_form = after.form and after.form.password_field == form.password_field
        if (shows_form or after.says_refused) and not after.exits:
            raise self._refused(
                f"the site refused it; check username and password. If it wants a captcha, {_USE_A_COOKIE}"
            )
        self._exits.update(after.exits)

    def _submission(self, form: LoginForm, page_url: str) -> Request:
        account = self._account
        if leaves(account.url, form.action) and not self._trust.may_get_credentials(form.action):
            target = excerpt(form.action, 200)
            raise self._refused(f"its form sends the password to {target}; see http.trusted_hosts")
        names = [name for name, _ in form.values]
        username_field = account.settings.username_field or form.username_field or ""
        if account.username and username_field not in names:
            raise self._refused(
                f"set username_field to one of the form's fields: {excerpt(', '.join(names), 300)}"
            )
        typed = {username_field: account.username} if account.username else {}
        typed |= {form.password_field: account.password, **account.fields}
        body = urlencode([*(pair for pair in form.values if pair[0] not in typed), *typed.items()])
        return Request(
            form.action,
            "POST",
            (("Content-Type", "application/x-www-form-urlencoded"),),
            body.encode(),
            page_headers=(("origin", origin_of(page_url)), ("referer", page_url)),  # checked against forgery
        )

    def _refused(self, why: str) -> RunError:
        self._failure = RunError(f"http.auth: no login at {self._account.url}: {why}")
        return self._failure
