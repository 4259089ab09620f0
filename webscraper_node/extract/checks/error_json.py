"""JSON answers that report an error with status 200, and those that report an empty list."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice
from operator import eq
from typing import Any

from webscraper_node.extract.checks.error_pages import KEEP_SUCH_ANSWERS
from webscraper_node.extract.checks.wording import api_complaint, plain, says_nothing_found, says_throttled
from webscraper_node.model.values import Problem, unexpected
from webscraper_node.text.excerpts import excerpt


def _keys(words: str) -> frozenset[str]:
    """Keys are compared in lower case, without spaces and underscores."""
    return frozenset(words.split())


_ERROR_KEYS = _keys(
    "error errors err errormessage errormessages errormsg errmsg errordescription fault exception"
)
_MESSAGE_KEYS = _ERROR_KEYS | _keys(
    "message messages msg note notice information info detail details reason warning statusmessage"
)
_VERDICT_KEYS = _keys("success ok status statuscode code errorcode stat result response")
_ENVELOPE_KEYS = (_MESSAGE_KEYS | _VERDICT_KEYS) | _keys(
    "meta title type description retryafter retry requestid traceid timestamp path instance documentationurl"
)
_BAD_VERDICTS = _keys("error fail failed failure nok notok throttled ratelimited overquerylimit")
_COUNT_KEYS = _keys("count total totalcount totalitems totalresults resultsizeestimate numfound")


def is_envelope(name: str) -> bool:
    """Whether APIs use this key to say how a request went, and not for its data."""
    return _key(name) in _ENVELOPE_KEYS


def is_message(names: Iterable[str]) -> bool:
    keys = set(map(_key, names))
    return keys <= _ENVELOPE_KEYS and not keys.isdisjoint(_MESSAGE_KEYS)


def error_body(answer: Any, has_no_rows: bool) -> Problem | None:
    """An object with data of its own is no error, even if that data has a field called `error`.

    One value beside an error that speaks of throttling only repeats what was asked for.
    """
    answer = {"message": answer} if isinstance(answer, str) else answer
    if not isinstance(answer, dict):
        return None
    if not has_no_rows and len(_data_in(answer.items())) > 1:
        return None
    entries = list(_entries(answer))
    if not has_no_rows and (data := _data_in(entries)):
        errors = _texts(entries, _ERROR_KEYS)
        if len(data) > 1 or isinstance(data[0], dict | list) or not any(map(says_throttled, errors)):
            return None
    messages = _texts(entries, _MESSAGE_KEYS)
    complaints = set(map(api_complaint, messages)) - {None}
    is_marked = any(
        (key in _ERROR_KEYS and value) or (key in _VERDICT_KEYS and _is_bad(key, value))
        for key, value in entries
    )
    if not (complaints or is_marked):
        return None
    says_missing = "trouble" not in complaints and (
        bool(complaints) or any(map(says_nothing_found, messages))
    )
    detail = f"the site answered with an error: {excerpt('; '.join(messages) or answer, 200)}"
    return unexpected(f"{detail}. {KEEP_SUCH_ANSWERS}", says_missing=says_missing)


def graphql_error(answer: Any, rows: str) -> Problem | None:
    """Beside its data, a GraphQL answer names each place that it could not fill, and leaves a null there."""
    errors = answer.get("errors") if isinstance(answer, dict) and "data" in answer else None
    wanted = re.findall(r"\w+", re.split(r"[|{(?]", rows)[0])
    for error in errors if isinstance(errors, list) else ():
        if isinstance(error, dict) and isinstance(path := error.get("path"), list) and path:
            place = ["data", *(step for step in path if isinstance(step, str))]
            if all(map(eq, place, wanted)):
                said = excerpt(error.get("message"), 200)
                return unexpected(
                    f"the site could not give {excerpt('.'.join(place))}: {said}. {KEEP_SUCH_ANSWERS}"
                )
    return None


def says_empty(answer: Any, rows: str) -> bool:
    """For an answer without the list. Some APIs write an empty one as null, or leave it out beside a count of 0."""
    if not isinstance(answer, dict):
        return False
    entries = list(_entries(answer))
    if any(key in _COUNT_KEYS and value in (0, "0") for key, value in entries):
        return True
    if messages := _texts(entries, _MESSAGE_KEYS):
        return any(map(says_nothing_found, messages))
    return len(answer) > 1 and has_key(answer, rows)


def has_key(answer: Any, path: str) -> bool:
    """JMESPath gives null both for a null and for a key that is not there. This tells them apart in a plain path."""
    for name in path.split("."):
        if not isinstance(answer, dict) or (name := name.strip('" ')) not in answer:
            return False
        answer = answer[name]
    return True


def _entries(answer: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    """With those of objects such as `meta`."""
    for name, value in answer.items():
        yield (key := _key(name)), value
        if isinstance(value, dict) and key in _ENVELOPE_KEYS - _ERROR_KEYS:
            yield from ((_key(inner), item) for inner, item in value.items())


def _data_in(entries: Iterable[tuple[str, Any]]) -> list[Any]:
    """The first two values, which is enough to tell."""
    return list(islice((v for k, v in entries if _holds_anything(v) and not is_envelope(k)), 2))


def _texts(entries: list[tuple[str, Any]], keys: frozenset[str]) -> list[str]:
    values = (value for key, value in entries if key in keys)
    items = (item for value in values for item in (value[:5] if isinstance(value, list) else [value]))
    parts = (part for item in items for part in (item.values() if isinstance(item, dict) else [item]))
    return [part[:1000] for part in parts if isinstance(part, str) and part.strip()]


def _is_bad(key: str, value: Any) -> bool:
    if isinstance(value, bool):
        return not value and key in ("success", "ok")
    if isinstance(value, int):
        return 400 <= value < 600 and key != "result"
    return isinstance(value, str) and _key(value) in _BAD_VERDICTS


def _holds_anything(value: Any) -> bool:
    return (
        any(map(_holds_anything, value.values())) if isinstance(value, dict) else value not in (None, [], "")
    )


def _key(name: str) -> str:
    return name if name.isalpha() and name.islower() else plain(name[:100]).replace(" ", "")
