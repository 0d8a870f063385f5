"""Reads what a note says about itself: status, lineage, project, review and expiry."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from typing import Literal, NamedTuple

from vaultd.lineage.entries import in_part, names_in
from vaultd.lineage.status import Status, status_of
from vaultd.model import Problem
from vaultd.notes.model import Note, Property
from vaultd.text.dates import DateError, parse_day
from vaultd.text.languages import is_blank, words

Relation = Literal[
    "supersedes",
    "superseded_by",
    "partly_supersedes",
    "partly_superseded_by",
    "coexists_with",
    "redirect_to",
]
SUPERSEDING = ("supersedes", "partly_supersedes")  # as the newer note says it
PARTIAL = ("partly_supersedes", "partly_superseded_by")
_RELATIONS: Mapping[str, Relation] = {
    "supersedes": "supersedes",
    "supercedes": "supersedes",
    "superseded_by": "superseded_by",
    "superceded_by": "superseded_by",
    "coexists_with": "coexists_with",
    "redirect_to": "redirect_to",
}
_KEYS = (*_RELATIONS, "project", "review_status", "review_after", "expires_at")
# superseded_by is also spelled superseded-by, "superseded by" and supersededBy.
_SPELLINGS = {key.replace("_", gap): key for key in _KEYS for gap in ("_", "-", " ", "")}


class Reference(NamedTuple):
    relation: Relation
    line: int
    name: str  # a path, bare name, slug or record number, without link syntax


class Deadline(NamedTuple):
    line: int
    day: str  # ISO


class Declared(NamedTuple):
    """What one note says about itself. Most say nothing, which is `Declared()`."""

    status: str = ""  # "" if live, else archived, superseded, deprecated, rejected or obsolete
    references: tuple[Reference, ...] = ()
    project: str = ""
    pending_review: int = 0  # the line of `review_status: pending`
    review_after: Deadline | None = None
    expires_at: Deadline | None = None
    problems: tuple[Problem, ...] = ()
    proposed: bool = False  # only set where it matters: the note supersedes another


_NOTHING = Declared()


def declared_in(note: Note, *, is_in_a_wiki: bool = False) -> Declared:
    """Read a note's frontmatter, and its status wherever it is written."""
    status = status_of(note, is_in_a_wiki=is_in_a_wiki)
    given = [(_SPELLINGS[k], value) for k, value in note.properties.items() if k in _SPELLINGS]
    if not given and not any(status):
        return _NOTHING
    filled = [(key, _filled(value)) for key, value in given]
    properties = {key: value for key, value in filled if value.values}
    references = _references(filled, status)
    relations = {reference.relation for reference in references}
    # A successor outside the vault leaves no reference behind, but still retires the note.
    replaced_outside = "superseded_by" not in relations and any(
        _relation(key, value) == "superseded_by"
        for key in properties.keys() & _RELATIONS.keys()
        for value in properties[key].values
    )
    problems: list[Problem] = []
    return Declared(
        status=status.retired or ("superseded" if replaced_outside else ""),
        references=references,
        project=_project(properties.get("project")),
        pending_review=_pending_line(properties.get("review_status")),
        review_after=_deadline("review_after", properties, problems),
        expires_at=_deadline("expires_at", properties, problems),
        problems=tuple(problems),
        proposed=status.proposed and not relations.isdisjoint(SUPERSEDING),
    )


def _relation(key: str, value: str) -> Relation:
    relation = _RELATIONS[key]
    if relation == "supersedes" and in_part(value, older=True):
        return "partly_supersedes"
    if relation == "superseded_by" and in_part(value, older=False):
        return "partly_superseded_by"
    return relation


def _filled(given: Property) -> Property:
    return Property(given.line, tuple(v.strip() for v in given.values if not is_blank(v)))


def _references(properties: list[tuple[str, Property]], status: Status) -> tuple[Reference, ...]:
    def written() -> Iterator[Reference]:
        for key, (line, values) in properties:
            if key in _RELATIONS:
                for value in values:
                    relation = _relation(key, value)
                    yield from (Reference(relation, line, name) for name in names_in(value))
        yield from (Reference("superseded_by", *place) for place in status.successors)
        yield from (Reference("supersedes", *place) for place in status.predecessors)
        yield from (Reference("partly_superseded_by", *each) for each in status.partial_successors)
        yield from (Reference("partly_supersedes", *each) for each in status.partial_predecessors)

    first: dict[tuple[str, str], Reference] = {}
    for reference in written():
        first.setdefault((reference.relation, reference.name), reference)
    return tuple(first.values())


def _project(given: Property | None) -> str:
    if not given:
        return ""
    value = given.values[0]
    linked = names_in(value) if value.startswith("[") else []  # plain "C#" has no fragment
    return linked[0].rpartition("/")[2].removesuffix(".md") if linked else value


def _pending_line(given: Property | None) -> int:
    if not given:
        return 0
    said = {" ".join(re.findall(r"[^\W_]+", value.lower())) for value in given.values}
    return given.line if said & words("lineage", "pending review") else 0


def _deadline(
    key: str, properties: Mapping[str, Property], problems: list[Problem]
) -> Deadline | None:
    if not (given := properties.get(key)):
        return None
    written = ", ".join(given.values)
    try:
        return Deadline(given.line, parse_day(written))
    except DateError as error:
        problems.append(Problem("bad-frontmatter", given.line, f'{key}: "{written[:80]}" {error}'))
        return None
