"""Storing findings, each under the check that owns it, and reading them back."""

from __future__ import annotations

import dataclasses
import hashlib
import json
from collections.abc import Container, Iterable, Iterator
from functools import partial
from typing import NamedTuple

from vaultd import layout
from vaultd.config.settings import Config
from vaultd.model import Finding, Kind, Place, Severity
from vaultd.store import due, privacy
from vaultd.store.catalog import Catalog, Row
from vaultd.store.fragments import bounds, key_of
from vaultd.text.secrets import mask_known
from vaultd.text.unicode import composed
from vaultd.text.wording import clip

_COLUMNS = (
    "id, kind, severity, path, line, message, related, quote, report, section, detail, found_by"
)
_OWNED = f"SELECT rowid, {_COLUMNS} FROM findings WHERE owner = ?"
_IN_ORDER = "ORDER BY path, line, kind, message, id"
LIKELY, POSSIBLE = "likely", "possible"  # how the sections of the conflicts report begin


class Detail(NamedTuple):
    """What a report needs beyond the finding itself."""

    about: str = ""  # the missing target, or why a conflict's rule fired
    meant: str = ""  # the file that a broken link probably meant
    edit: str = ""  # the link as it should be written
    sides: tuple[int, ...] = ()  # the number of places on each side of a conflict
    fact_ids: tuple[str, ...] = ()  # the fact id at each of those places; empty for a note
    keeps_severity: bool = False  # the severity set for its kind does not apply to it
    quotes_key: str = ""  # a conflict's `quotes_key`, taken before secrets were masked
    cause: str = ""  # what it may share with other findings, worded to follow "12 links"
    remedy: str = ""  # what settles all of those; unlike the cause, it quotes no note


_NO_DETAIL = Detail()


class Record(NamedTuple):
    finding: Finding
    report: str
    section: str  # where the report lists it; empty to only count it
    detail: Detail = _NO_DETAIL


class Tally(NamedTuple):
    report: str
    kind: str
    severity: Severity
    listed: bool
    number: int


def finding_id(*identity: object) -> str:
    """Return an id made from what a finding is about, which is never a line number."""
    return hashlib.sha256("\0".join(map(str, identity)).encode()).hexdigest()[:12]


def replace(catalog: Catalog, owner: str, records: Iterable[Record]) -> None:
    """Make `records` all that `owner` has found, and note what that changed."""
    new = {record.finding.id: _masked(catalog, record) for record in records}
    has_none = catalog.fresh and owner not in catalog.owners
    for rowid, *columns in () if has_none else catalog.rows(_OWNED, owner):
        old = tuple(columns)
        if old[0] in new and _row(new[old[0]]) == old:
            del new[old[0]]
        else:
            _delete(catalog, rowid, old)
    for record in new.values():
        _insert(catalog, owner, record)


def _masked(catalog: Catalog, record: Record) -> Record:
    """Return a record with its secrets masked. Every finding is masked before it is stored."""
    finding, detail = record.finding, record.detail
    if detail.sides:
        detail = detail._replace(quotes_key=quotes_key(place.quote for place in places(finding)))
    hide = partial(mask_known, secrets=privacy.secrets_at(catalog, places(finding)))
    finding = dataclasses.replace(
        finding,
        message=hide(finding.message),
        quote=hide(finding.quote),
        related=tuple(Place(p.path, p.line, hide(p.quote)) for p in finding.related),
    )
    detail = detail._replace(
        about=hide(detail.about), edit=hide(detail.edit), cause=hide(detail.cause)
    )
    return record._replace(finding=finding, detail=detail)


def quotes_key(quotes: Iterable[str]) -> str:
    """Return the key by which a dismissal names a conflict. Users store it, so never change it."""
    texts = {composed("".join(quote.split())) for quote in quotes}
    return hashlib.sha256("\n".join(sorted(texts)).encode("utf-8", "replace")).hexdigest()[:16]


def set_aside(catalog: Catalog, records: Iterable[Record]) -> None:
    """Hide other checks' findings. The next update starts by restoring them with `bring_back`."""
    sql = (
        f"SELECT rowid, owner, {_COLUMNS} FROM findings WHERE report = ? AND section = ? AND id = ?"
    )
    for record in records:
        for rowid, owner, *row in catalog.rows(
            sql, record.report, record.section, record.finding.id
        ):
            catalog.run("INSERT INTO set_aside VALUES (?, ?)", owner, json.dumps(row))
            _delete(catalog, rowid, tuple(row))


def aside(catalog: Catalog) -> list[Record]:
    rows = catalog.column("SELECT finding FROM set_aside")
    return [_record(tuple(json.loads(row))) for row in rows]


def bring_back(catalog: Catalog) -> bool:
    """Restore the findings that were set aside. Returns whether there were any."""
    rows = catalog.rows("SELECT owner, finding FROM set_aside")
    for owner, row in rows:
        _insert(catalog, owner, _record(tuple(json.loads(row))))
    catalog.run("DELETE FROM set_aside")
    return bool(rows)


def regrade(catalog: Catalog, kind: Kind) -> None:
    """Give the findings of a kind the severity that the settings now give it, or drop them."""
    severity = catalog.config.severity_of(kind)
    sql = f"SELECT rowid, owner, {_COLUMNS} FROM findings WHERE kind = ? AND severity IS NOT ?"
    for rowid, owner, *row in catalog.rows(sql, kind.name, severity):
        record = _record(tuple(row))
        if severity and record.detail.keeps_severity:
            continue
        _delete(catalog, rowid, tuple(row))
        if severity:
            finding = dataclasses.replace(record.finding, severity=severity)
            _insert(catalog, owner, record._replace(finding=finding))


def _delete(catalog: Catalog, rowid: int, row: Row) -> None:
    record = _record(row)
    catalog.run("DELETE FROM findings WHERE rowid = ?", rowid)
    for path in _paths(record.finding):
        catalog.run("DELETE FROM involved WHERE path = ? AND finding = ?", path, rowid)
    due.mark(catalog, record.report, [record.section])
    if catalog.after.pop(record.finding.id, None) is None:
        catalog.before[record.finding.id] = row


def _insert(catalog: Catalog, owner: str, record: Record) -> None:
    row = _row(record)
    sql = f"INSERT INTO findings VALUES (?{', ?' * len(row)})"
    rowid = catalog.run(sql, owner, *row).lastrowid
    for path in _paths(record.finding):
        catalog.run("INSERT INTO involved VALUES (?, ?)", path, rowid)
    due.mark(catalog, record.report, [record.section])
    catalog.owners.add(owner)
    if not catalog.fresh:
        catalog.after[record.finding.id] = row


def changed(catalog: Catalog) -> tuple[list[Finding], list[Finding]]:
    """Return the findings that changed since the catalog was opened, as they were and are."""
    before, after = (map(_finding, rows.values()) for rows in (catalog.before, catalog.after))
    return sorted(before, key=_position), sorted(after, key=_position)


def changed_records(catalog: Catalog) -> tuple[list[Record], list[Record]]:
    """Return the same as `changed`, but as records and in no order."""
    return list(map(_record, catalog.before.values())), list(map(_record, catalog.after.values()))


def clear_changed(catalog: Catalog) -> None:
    """Forget the changes so far, so that `changed` reports only later ones."""
    catalog.before.clear()
    catalog.after.clear()


def all_records(catalog: Catalog) -> list[Record]:
    return list(map(_record, catalog.run(f"SELECT {_COLUMNS} FROM findings")))


def everything(catalog: Catalog) -> list[Finding]:
    return [_finding(row) for row in catalog.run(f"SELECT {_COLUMNS} FROM findings {_IN_ORDER}")]


def in_report(catalog: Catalog, report: str) -> list[Record]:
    sql = f"SELECT {_COLUMNS} FROM findings WHERE report = ?"
    return [_record(row) for row in catalog.run(sql, report)]


def files_in(catalog: Catalog, report: str) -> list[str]:
    return catalog.column("SELECT DISTINCT path FROM findings WHERE report = ?", report)


def in_section(catalog: Catalog, report: str, section: str) -> list[Record]:
    sql = f"SELECT {_COLUMNS} FROM findings WHERE report = ? AND section = ? {_IN_ORDER}"
    return [_record(row) for row in catalog.run(sql, report, section)]


def section_sizes(catalog: Catalog, report: str, chapter: str) -> dict[str, tuple[int, int, str]]:
    """Count the files and the findings in each section of a chapter, and name its first file."""
    sql = """SELECT section, count(DISTINCT path), count(*), min(path) FROM findings
             WHERE report = ? AND section >= ? AND section < ? GROUP BY section"""
    rows = catalog.run(sql, report, *bounds(chapter))
    return {section: (files, found, first) for section, files, found, first in rows}


def subjects(catalog: Catalog, report: str, chapter: str) -> dict[str, set[str]]:
    """Return what the findings in each section of a chapter are about, in lower case."""
    sql = """SELECT DISTINCT section, detail FROM findings
             WHERE report = ? AND section >= ? AND section < ?"""
    found: dict[str, set[str]] = {}
    for section, detail in catalog.run(sql, report, *bounds(chapter)):
        found.setdefault(section, set()).add(Detail(*json.loads(detail)).about.lower())
    return found


def ranked_sections(catalog: Catalog, report: str, chapter: str, large: int) -> list[str]:
    """Return a chapter's sections: the `large` ones by size, then the others by place."""
    sql = """SELECT section FROM findings WHERE report = ? AND section >= ? AND section < ?
             GROUP BY section ORDER BY -count(*) * (count(*) >= ?),
                 min(path || char(1) || printf('%09d', line)), section"""
    return catalog.column(sql, report, *bounds(chapter), large)


def serious_in_chapter(catalog: Catalog, report: str, chapter: str) -> int:
    sql = """SELECT count(*) FROM findings WHERE report = ? AND section >= ? AND section < ?
             AND severity != 'info'"""
    return int(catalog.value(sql, report, *bounds(chapter)))


def owned_by(catalog: Catalog, owner: str) -> list[Record]:
    sql = f"SELECT {_COLUMNS} FROM findings WHERE owner = ? {_IN_ORDER}"
    return [_record(row) for row in catalog.run(sql, owner)]


def involving(catalog: Catalog, paths: Iterable[str]) -> list[Record]:
    sql = "SELECT finding FROM involved WHERE path = ?"
    rowids = {rowid for path in paths for rowid in catalog.column(sql, path)}
    sql = f"SELECT {_COLUMNS} FROM findings WHERE rowid = ?"
    records = (_record(row) for rowid in rowids for row in catalog.run(sql, rowid))
    return sorted(records, key=lambda record: _position(record.finding))


def owners_involving(catalog: Catalog, path: str) -> set[str]:
    sql = "SELECT owner FROM involved JOIN findings ON findings.rowid = finding"
    return set(catalog.column(f"{sql} WHERE involved.path = ?", path))


def tallies(catalog: Catalog) -> list[Tally]:
    return [Tally(*row) for row in catalog.run("SELECT * FROM tallies WHERE count > 0")]


def places(finding: Finding) -> tuple[Place, ...]:
    return (Place(finding.path, finding.line, finding.quote), *finding.related)


def involves(finding: Finding, paths: Container[str]) -> bool:
    return any(place.path in paths for place in places(finding))


def sides(record: Record) -> list[tuple[Place, ...]]:
    """Return a conflict's places, grouped by the side that they take."""
    remaining = iter(places(record.finding))
    return [tuple(next(remaining) for _ in range(size)) for size in record.detail.sides]


def in_order(findings: Iterable[Finding]) -> list[Finding]:
    """Return each finding once, in the order of their places."""
    return sorted({finding.id: finding for finding in findings}.values(), key=_position)


def _position(finding: Finding) -> tuple[str, int, str, str, str]:
    return finding.path, finding.line, finding.kind, finding.message, finding.id


def _paths(finding: Finding) -> set[str]:
    return {finding.path, *(place.path for place in finding.related)}


def _row(record: Record) -> Row:
    f = record.finding
    related = json.dumps([(p.path, p.line, p.quote) for p in f.related]) if f.related else ""
    own = f.id, f.kind, f.severity, f.path, f.line, f.message, related, f.quote
    detail = json.dumps(record.detail) if any(record.detail) else ""
    return (*own, record.report, record.section, detail, f.by)


def _finding(row: Row) -> Finding:
    identifier, kind, severity, path, line, message, related, quote = row[:8]
    others = tuple(Place(*place) for place in json.loads(related)) if related else ()
    return Finding(identifier, kind, severity, path, line, message, others, quote, row[11])


def _record(row: Row) -> Record:
    detail = Detail(*json.loads(row[10])) if row[10] else Detail()
    detail = detail._replace(sides=tuple(detail.sides), fact_ids=tuple(detail.fact_ids))
    return Record(_finding(row), row[8], row[9], detail)


def raised(
    config: Config,
    kind: Kind,
    place: Place,
    message: str,
    identity: object = "",
    related: tuple[Place, ...] = (),
    detail: Detail = _NO_DETAIL,
) -> Iterator[Record]:
    """Make a finding, unless its kind is off. `identity` tells it from others in its file.

    A report lists it beside those with the same cause, subject or message.
    """
    if severity := config.severity_of(kind):
        own_id = finding_id(kind.name, place.path, identity)
        finding = Finding(
            own_id, kind.name, severity, place.path, place.line, message, related, place.quote
        )
        alike = detail.cause or detail.about.lower() or message
        alike = layout.folder_of(place.path) if kind.is_about_a_file else alike
        yield Record(finding, kind.report, key_of(kind.name, alike), detail)


def serious(catalog: Catalog, report: str, limit: int) -> list[Finding]:
    """Return the first errors and warnings of a report."""
    where = "report = ? AND severity != 'info'"
    sql = f"SELECT {_COLUMNS} FROM findings WHERE {where} {_IN_ORDER} LIMIT ?"
    return [_finding(row) for row in catalog.run(sql, report, limit)]


# Chapters of the health report that no kind has to itself.
DRAFTS, VARIANTS = "drafts", "variants"


def if_promoted(draft: str, records: Iterable[Record]) -> Iterator[Record]:
    """Turn the findings that involve a draft into `info` findings on that draft alone."""
    for record in records:
        positions = sides(record) or [(place,) for place in places(record.finding)]
        own = [place for side in positions for place in side if place.path == draft]
        others = [p for side in positions if all(p.path != draft for p in side) for p in side]
        if not own or not others or record.section.startswith(key_of(POSSIBLE, "")):
            continue
        first = others[0]
        if record.finding.kind == "duplicate":
            outcome = f"duplicate {first.path}"
        else:
            outcome = f"conflict with “{clip(first.quote, 160)}” ({first.path}:{first.line})"
        finding = dataclasses.replace(
            record.finding,
            id=finding_id(record.finding.id, draft),
            severity="info",
            path=draft,
            line=own[0].line,
            quote=own[0].quote,
            message=f"if promoted, this draft would {outcome}",
            related=tuple(others),
        )
        yield Record(finding, "health", key_of(DRAFTS, draft), Detail(keeps_severity=True))
