"""Masking secrets in records, as soon as they are extracted and before anything is saved."""

from typing import Any

from webscraper_node.engine.collect.loop import Handler
from webscraper_node.model.records import Record, content_hash, packed
from webscraper_node.model.values import Extraction, Task, TaskResult
from webscraper_node.text.secrets import Secrets

_ADDRESSES = ("_url", "url", "final_url")  # we put the secret there, so masking it changes no data


def masking(inner: Handler, secrets: Secrets) -> Handler:
    async def handle(task: Task) -> TaskResult:
        done = await inner(task)
        if secrets.has_any and isinstance(done.result, Extraction):
            return done._replace(result=_masked(done.result, secrets))
        return done

    return handle


def _masked(result: Extraction, secrets: Secrets) -> Extraction:
    records = packed(result.records)
    if not secrets.may_be_in(records.data.decode(errors="ignore")):
        return result
    has_changed = False

    def masked(values: Any) -> Any:
        nonlocal has_changed
        if isinstance(values, list):
            return list(map(masked, values))
        changed = secrets.mask(values)
        if _data_of(changed) != _data_of(values):
            has_changed = True
            if "content_hash" in values and values["content_hash"] == content_hash(values.get("content")):
                changed["content_hash"] = content_hash(changed.get("content"))
        return changed

    records = records.with_values(masked)
    return result._replace(records=records, is_masked=has_changed)


def _data_of(record: Record) -> Record:
    return {name: value for name, value in record.items() if name not in _ADDRESSES}
