"""`schedule` and `partitions`: when a node runs, and for which dates."""

import re
from datetime import UTC, date, datetime, timedelta
from typing import Annotated, Any, Literal, Self
from zoneinfo import ZoneInfo

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from webscraper_node.config.base import Settings, or_only, setting_error
from webscraper_node.errors import ConfigError

_CRON_WORDS = ("@hourly", "@daily", "@midnight", "@weekly", "@monthly", "@yearly", "@annually")
# The last column has the forms that only this field takes: any day, and the month's last Friday.
_CRON_FIELDS = (
    ("minute", range(60), "", ""),
    ("hour", range(24), "", ""),
    ("day", range(1, 32), "l", r"\?"),
    ("month", range(1, 13), "jan feb mar apr may jun jul aug sep oct nov dec", ""),
    ("weekday", range(8), "sun mon tue wed thu fri sat", r"\?|l[0-7]"),
)
_CRON_ITEM = re.compile(r"(?:\*|r(?:\(\d+-\d+\))?|(\w+)(?:-(\w+))?)(?:/0*[1-9]\d*|#[1-5])?")


def _check_cron(text: str) -> str:
    parts = text.lower().split()
    if len(parts) == 1 and parts[0] in _CRON_WORDS:
        return parts[0]
    if len(parts) != len(_CRON_FIELDS):
        raise ValueError(
            f"{text!r} is not a cron expression; write five fields, like '0 6 * * 1-5', or '@daily'"
        )
    for part, (name, numbers, words, special) in zip(parts, _CRON_FIELDS, strict=True):
        for each in part.split(","):
            if each and re.fullmatch(special, each):
                continue
            item = _CRON_ITEM.fullmatch(each)
            ends = filter(None, item.groups()) if item else ["?"]
            if not all(int(end) in numbers if end.isdecimal() else end in words.split() for end in ends):
                raise ValueError(f"{part!r} is not a valid {name}; use {numbers[0]} to {numbers[-1]}, or *")
    return " ".join(parts)


def _check_zone(name: str) -> str:
    try:
        return ZoneInfo("UTC" if name.upper() == "UTC" else name).key
    except (KeyError, ValueError, OSError):
        raise ValueError(f"{name!r} is not a time zone; write it like Europe/London") from None


def _as_date(value: Any) -> date:
    try:
        return date.fromisoformat(str(value).strip())
    except ValueError:
        raise ValueError(f"{value!r:.40} is not a date; write it like 2026-01-31") from None


_Zone = Annotated[
    str, AfterValidator(_check_zone), Field(title="Time zone", description="Such as America/New_York.")
]


class Schedule(Settings, title="Schedule"):
    cron: Annotated[str, AfterValidator(_check_cron)] = Field(
        description="Minute, hour, day, month and weekday, as in `0 6 * * 1-5`."
    )
    timezone: _Zone = "UTC"


CronOrSchedule = Annotated[Schedule, or_only("cron", Schedule)]


class Partitions(Settings, title="Partitions"):
    every: Literal["day", "week", "month"] = Field("day", description="A partition's length.")
    start: Annotated[date, BeforeValidator(_as_date)] = Field(
        description="The first day of the first partition, as in 2026-01-01."
    )
    timezone: _Zone = "UTC"

    @model_validator(mode="after")
    def _every_month_has_the_day(self) -> Self:
        if self.every == "month" and self.start.day > 28:
            raise setting_error(("start",), f"not every month has a day {self.start.day}; use 1 to 28")
        return self

    def named(self, key: str) -> date:
        """A partition's first day, by its key or by the word `latest`."""
        if key == "latest":
            return self.latest()
        try:
            day = _as_date(key)
        except ValueError as error:
            raise ConfigError(f"partition: {error}, or latest") from None
        if day != (nearest := max(self.start, self._holding(day))):
            raise ConfigError(f"partition: no partition starts on {day}; the nearest is {nearest}")
        return day

    def latest(self) -> date:
        """The last partition that has ended, or else the first."""
        return self.last_ended(datetime.now(UTC)) or self.start

    def last_ended(self, moment: datetime) -> date | None:
        today = moment.astimezone(ZoneInfo(self.timezone)).date()
        day = self._holding(self._holding(today) - timedelta(1))
        return day if day >= self.start else None

    def overlapping(self, other: "Partitions", day: date) -> set[date]:
        """Those that share a day with one of another node's partitions."""
        days = (day + timedelta(offset) for offset in range(31))
        return {self._holding(each) for each in days if other._holding(each) == day}

    def _holding(self, day: date) -> date:
        if self.every == "month":
            month = day if day.day >= self.start.day else day.replace(day=1) - timedelta(1)
            return month.replace(day=self.start.day)
        return day - timedelta((day - self.start).days % 7 if self.every == "week" else 0)
