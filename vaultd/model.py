"""The values that the public API returns, and a few that every layer shares."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal, NamedTuple

Severity = Literal["error", "warning", "info"]


@dataclass(frozen=True, slots=True)
class Place:
    """A line of a file, and what it says."""

    path: str
    line: int
    quote: str


@dataclass(frozen=True, slots=True)
class Finding:
    """Something wrong at one place. Its `id` survives edits elsewhere in the note."""

    id: str
    kind: str
    severity: Severity
    path: str
    line: int
    message: str
    related: tuple[Place, ...] = ()
    quote: str = ""
    by: Literal["rules", "judge"] = "rules"  # a judge is the model that an audit asks


@dataclass(frozen=True, slots=True)
class Hit:
    """One passage that matches a query."""

    path: str
    line: int
    end_line: int
    title: str
    heading: str  # the trail of headings, joined by " > "
    text: str
    score: float
    highlights: tuple[tuple[int, int], ...] = ()  # start and end of each match in `text`
    archived: bool = False
    conflicts: tuple[Place, ...] = ()  # the other sides of the open conflicts that involve it
    fact_id: str = ""  # for a line of a fact log
    is_code: bool = False  # a code block, whose `text` has no fences


@dataclass(frozen=True, slots=True)
class Backlink:
    """A line that links to a note."""

    path: str
    line: int
    context: str


SEVERITIES: tuple[Severity, ...] = ("error", "warning", "info")  # the gravest first


class Kind(NamedTuple):
    name: str  # in findings, and under `severities` in vaultd.yaml
    severity: Severity  # unless the vault sets another
    report: str  # the name of the output that lists it
    title: str  # its heading there
    meaning: str
    remedy: str
    is_about_a_file: bool = False  # not about a line, so a report lists only the file
    is_minor: bool = False  # few owners act on it, so it is listed apart while it is `info`


def at_or_above(level: str) -> tuple[Severity, ...]:
    return SEVERITIES[: SEVERITIES.index(level) + 1]


class Problem(NamedTuple):
    """What is wrong with one line of a file, as parsing found it."""

    kind: Literal["unreadable", "bad-frontmatter", "bad-fact", "unmerged"]
    line: int
    message: str
