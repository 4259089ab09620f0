"""Where a node's secrets are sent. Being allowed to launch a run must not mean being able to collect them."""

import re
from collections.abc import Iterator
from typing import Any

from webscraper_node.errors import ConfigError
from webscraper_node.text.secrets import SECRET
from webscraper_node.text.secrets.rules import Path, Typed, masked_settings

_ADDRESS = re.compile(r"\s*(?:https://)?((?:http://)?[^/?#]*)")
_PLACEHOLDER = re.compile(r"(?<!\$)\{")


def refuse_new_routes(before: dict[str, Any], edited: dict[str, Any]) -> None:
    known = _routes(before)
    secrets = {secret for secret, _ in known}
    for (secret, recipient), setting in _routes(edited).items():
        if secret in secrets and (secret, recipient) not in known:
            raise ConfigError(
                f"Launchpad: this change could send the secret in {setting} to a new host; make it in the node file"
            )


def _routes(settings: dict[str, Any]) -> dict[tuple[str, str], str]:
    """Each secret with each of its recipients, and the setting that holds it."""
    http, routes = settings["http"], {}
    # Whoever is on the way can read it too.
    on_the_way = f"{http['proxy'] and _address(http['proxy'])} {http['ca_bundle']}"
    # A path to the next page can make up any URL, which gets the first request's body.
    paging = settings["source"].get("paging") or {}
    next_link = f"{paging.get('json_path')} {paging.get('selector')}" * (paging.get("method") == "next_link")
    for path, value in _leaves(settings, ()):
        typed: list[Typed] = []
        masked_settings(value, path, typed.append)
        for secret in (*SECRET.findall(str(value)), *(f"typed {each.value}" for each in typed)):
            for recipient in _recipients(settings, path, str(value)):
                routes[secret, f"{recipient} {on_the_way} {next_link * (path[0] == 'source')}"] = ".".join(
                    map(str, path)
                )
    return routes


def _recipients(settings: dict[str, Any], path: Path, value: str) -> list[str]:
    http = settings["http"]
    if path[:2] in (("http", "proxy"), ("source", "urls")):
        return [_address(value)]
    if path[0] == "source":
        return _sites(settings)
    if path[0] != "http":
        return []
    auth = http["auth"] or {}
    logins = [_address(auth[name]) for name in ("login_url", "token_url") if auth.get(name)]
    return [*logins, *(map(_address, http["trusted_hosts"]) if http["trusted_hosts"] else _sites(settings))]


def _sites(settings: dict[str, Any]) -> list[str]:
    """Hosts that are read from a file or a table are known only by the way in which they are read."""
    source = settings["source"]
    if isinstance(urls := source.get("urls"), list):
        return list(map(_address, urls))
    if urls is None and not _PLACEHOLDER.search(_address(source["url"])):
        return [_address(source["url"])]
    return [repr((urls or (_address(source["url"]), source["parameters"]), settings["pre_actions"]))]


def _address(url: str) -> str:
    """As it is written, so that no two ways to parse it can disagree."""
    found = _ADDRESS.match(url)
    assert found
    return found[1]


def _leaves(value: Any, path: Path) -> Iterator[tuple[Path, Any]]:
    if isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _leaves(item, (*path, key))
    else:
        yield path, value
