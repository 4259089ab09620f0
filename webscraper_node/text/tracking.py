"""URL parameters that tell who is asking, and not which page is wanted."""

import re
from functools import cached_property

_CAMPAIGN = (
    r"utm_\w+|(?:mtm|pk|piwik|matomo)_(?:campaign|source|medium|content|cid|kwd|keyword)|hsa_\w+|_hs(?:enc|mi)"
    r"|__hs(?:tc|sc|fp)|hsctatracking|mc_[ce]id|mkt_tok|_ga|_gl|gad_(?:source|campaignid)|[gw]braid|srsltid"
    r"|(?:g|d|fb|y|ys|tw|tt)clid|gclsrc|msclkid|igshid|li_fat_id|_openstat|vero_(?:id|conv)|s_kwcid|wt\.mc_id"
)
_SESSION = r"phpsessid|jsessionid|aspsessionid\w*|cfid|cftoken|oscsid|zenid|___sid"
_EITHER = r"s(?:ess(?:ion)?)?[-_]?id|sess(?:ion)?|s(?==[\da-f]{32})|ref(?:_|_src|err?er)?|source|from"


class _Parameters:
    def __init__(self, names: str) -> None:
        self._names = names

    # Compiling these takes milliseconds in each process, and many runs need none of them.
    @cached_property
    def _in_path(self) -> re.Pattern[str]:
        return re.compile(rf";(?:{self._names})=[^;/?#&]*", re.IGNORECASE)

    @cached_property
    def _in_query(self) -> re.Pattern[str]:
        return re.compile(rf"(?:{self._names})=", re.IGNORECASE)

    @cached_property
    def _in_url(self) -> re.Pattern[str]:
        return re.compile(rf"[?&;](?:{self._names})=")

    def found_in(self, url: str) -> bool:
        return bool(self._in_url.search(url.lower()))  # several times as fast as IGNORECASE

    def removed_from(self, url: str) -> str:
        """What is left stays as it is spelled."""
        if not self.found_in(url):
            return url
        address, mark, fragment = url.partition("#")
        path, _, query = self._in_path.sub("", address).partition("?")
        kept = "&".join(pair for pair in query.split("&") if not self._in_query.match(pair))
        return f"{path}{'?' if kept else ''}{kept}{mark}{fragment}"


_CERTAIN = _Parameters(f"{_CAMPAIGN}|{_SESSION}")
_POSSIBLE = _Parameters(f"{_CAMPAIGN}|{_SESSION}|{_EITHER}")

without_tracking = _CERTAIN.removed_from
without_possible_tracking = _POSSIBLE.removed_from
has_possible_tracking = _POSSIBLE.found_in
