"""Reads dates as people write them into ISO days. An ambiguous date is refused, never guessed."""

from __future__ import annotations

import re
from contextlib import suppress
from datetime import date, timedelta
from functools import cache, lru_cache

from vaultd.text.languages import any_of, meanings, words

_ADVICE = "write it as YYYY-MM-DD"
_LONGEST = 80
_TIMESTAMP = re.compile(r"\d{4}-\d\d-\d\dT\d\d:[\d:.Z+-]+")
_YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)")
_PART_OF_A_YEAR = re.compile(r"\d{4}[-_ ]*(?P<unit>w|week|q|)[-_ ]*(?P<number>\d\d?)", re.I)
_DAYS = {"w": 7, "": 31, "q": 92}
_HYPHENS = str.maketrans("‐‑‒–−", "-----")


class DateError(ValueError):
    """A text is not one date. The message completes a sentence that starts with that text."""


@cache
def date_pattern() -> str:
    """Return a pattern, to use with IGNORECASE, for anything that has the shape of a date."""
    month = any_of(meanings("common", "month")) + r"\.?"
    day = r"\d{1,2}(?:st|nd|rd|th)?"
    gap = r"[-‐‑‒–−/.]"
    shapes = (
        rf"\d{{4}}{gap}\d{{1,2}}{gap}\d{{1,2}}",
        rf"\d{{1,2}}{gap}\d{{1,2}}{gap}\d{{4}}",
        r"(?:19|2\d)\d\d[01]\d[0-3]\d",
        r"\d{4} ?[年년] ?\d{1,2} ?[月월] ?\d{1,2} ?[日일]?",
        rf"{day}(?: of |\. |[- /]){month},?[- /]\d{{4}}",
        rf"\b{month}[- /]{day},?[- /]\d{{4}}",
        rf"\d{{4}}[- /]{month}[- /]{day}",
    )
    return rf"(?<!\d)(?:{'|'.join(shapes)})(?!\d)"


@cache
def _whole_date() -> re.Pattern[str]:
    weekday = any_of(words("common", "weekday"))
    time = (
        r"(?:t|,? (?:at )?)\d{1,2}[:.]?\d\d[\d:.,]*(?: ?[ap]m)?(?: ?[a-z]{1,4})?(?: ?[-+][\d:]+)?"
    )
    return re.compile(rf"(?:{weekday},? )?({date_pattern()})(?:,? {weekday})?(?:{time})?")


def is_period(name: str) -> bool:
    """Whether a name is only a day, week, month, quarter or year, even an ambiguous one."""
    bare = name.lower().replace("_", "-")
    units = {*meanings("common", "month"), *words("common", "weekday"), "w", "week", "q"}
    is_units = _YEAR.search(bare) and units.issuperset(re.findall(r"[^\W\d]+", bare))
    return bool(is_units or _whole_date().fullmatch(bare))


def last_day_of(period: str) -> str:
    """Return the ISO day by which a period that `is_period` accepts is surely over."""
    with suppress(DateError):
        return parse_day(period)
    year = max(_YEAR.findall(period), default="9998")
    if part := _PART_OF_A_YEAR.fullmatch(period):
        days = int(part["number"]) * _DAYS[part["unit"].lower()[:1]]
        return (date(int(year), 1, 1) + timedelta(min(days, 366) + 3)).isoformat()
    return f"{year}-12-31"


def parse_day(text: str) -> str:
    """Return the ISO day that `text` names. A time and its zone are dropped."""
    # A log has many timestamps but few days.
    return _parse_day(text[:10] if _TIMESTAMP.fullmatch(text) else text)


@lru_cache(maxsize=4096)
def _parse_day(text: str) -> str:
    bare = " ".join(text.strip(" [\"']").lower().translate(_HYPHENS).split())
    found = _whole_date().fullmatch(bare) if len(bare) <= _LONGEST else None
    if not found:
        raise DateError(f"is not a date; {_ADVICE}")
    days = sorted({day for parts in _readings(found[1]) if (day := _existing(*parts))})
    if not days:
        raise DateError(f"is not a day of the calendar; {_ADVICE}")
    if len(days) > 1:
        raise DateError(f"is ambiguous; write {days[0]} or {days[1]}")
    return days[0]


def _readings(text: str) -> list[tuple[str, str, str]]:
    """Return each (year, month, day) that a date could mean."""
    numbers = re.findall(r"\d+", text)
    if len(numbers) == 1:
        return [(text[:4], text[4:6], text[6:])]
    if len(numbers) == 2:
        months = meanings("common", "month")
        day, year = sorted(numbers, key=len)
        return [(year, months[w], day) for w in re.findall(r"[^\W\d]+", text) if w in months]
    first, second, third = numbers
    if len(first) == 4:
        return [(first, second, third)]
    return [(third, first, second), (third, second, first)]


def _existing(year: str, month: str, day: str) -> str | None:
    try:
        return date(int(year), int(month), int(day)).isoformat()
    except ValueError:
        return None


def days_since(day: str, today: date) -> int:
    """Return the days from an ISO day to today, which are negative for a day still to come."""
    return (today - date.fromisoformat(day)).days
