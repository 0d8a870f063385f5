"""Turning verdicts into findings, and counting how much a judge has read."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import cache, partial
from itertools import product

from vaultd import layout
from vaultd.audit import stored, verdict_folder, verdicts
from vaultd.audit.points import (
    QUOTE_CHARS,
    Found,
    Point,
    addresses,
    joined,
    locate,
    oppose_the_same,
)
from vaultd.audit.verdicts import Checked, Conflict, FormatError, Outdated, Unfinished
from vaultd.conflicts import audit_progress
from vaultd.conflicts.model import CONFLICTS
from vaultd.conflicts.stored import conflict_record
from vaultd.model import Place, Problem
from vaultd.notes.plain import plain_line
from vaultd.reports.writer import Output, Writer
from vaultd.store import due, findings, notes, privacy, standing
from vaultd.store.catalog import Catalog
from vaultd.store.check import Check, File, Touched
from vaultd.store.findings import Record
from vaultd.store.fragments import key_of
from vaultd.text.unicode import decode
from vaultd.text.wording import clip, printable

_OWNER = "verdicts"
_KEEPS_LINES = "keeps lines for verdicts"


def _store(catalog: Catalog, touched: Touched, file: File, _: None) -> None:
    verdict, fault = None, file.fault
    if file.data is not None:
        try:
            verdict = verdicts.read(decode(file.data).text)
        except FormatError as error:
            fault = str(error)
    stored.put_verdict(catalog, file.path, verdict)
    touched.verdicts.add(file.path)
    if verdict_folder.is_private(file.path):
        due.mark(catalog, _OWNER)
    problems = [Problem("unreadable", 1, f"this verdict is not used: {fault}")] if fault else []
    found = notes.from_problems(catalog.config, file.path, problems)
    findings.replace(catalog, key_of("file", file.path), found)


def _recheck(catalog: Catalog, touched: Touched) -> None:
    if touched.verdicts and any(_misplaced_against_code(catalog)):
        due.mark(catalog, _OWNER)
    is_judged = stored.has_any(catalog)
    had_any = bool(catalog.recall(_KEEPS_LINES))
    has_any = is_judged or stored.has_any(catalog, Outdated)
    if not (had_any or has_any):
        return
    catalog.remember(_KEEPS_LINES, "yes" * has_any)
    keys = stored.count_marks_again(catalog, touched.verdicts) if touched.verdicts else set()
    if has_any:
        from vaultd.audit.current_lines import store_lines

        keys |= store_lines(catalog, touched, of_all=not had_any)
    else:
        stored.forget_lines(catalog)
    if keys or touched.verdicts or touched.files:
        is_unfinished = stored.has_any(catalog, Unfinished)
        now = audit_progress.Seen(
            *stored.count_again(catalog, keys), is_unfinished, *stored.count_unjudged(catalog)
        )
        audit_progress.record(catalog, now if is_judged else None)
    cited_changed = touched.verdicts or any(stored.is_cited(catalog, key) for key in keys)
    if cited_changed or touched.origins or touched.topics or touched.set_aside:
        _raise_findings(catalog)
    if cited_changed and any(_misplaced(catalog)):
        due.mark(catalog, _OWNER)


def _raise_findings(catalog: Catalog) -> None:
    """Raise a finding for each point. One that the rules found too stays theirs, if as grave."""
    lines_with = cache(partial(stored.lines_with, catalog))
    coexisting = standing.pairs(catalog, standing.COEXISTS)
    conflicts = stored.verdicts(catalog, Conflict).values()
    points = (locate(each, lines_with) for each in conflicts if each.kind in CONFLICTS)
    records, outranked = [], []
    for point in joined(p for p in points if p and not _coexist(p, coexisting)):
        rivals = list(_by_rules(catalog, point))
        if rivals and not (point.sure and all(r.finding.severity == "info" for r in rivals)):
            continue
        for record in _raised(catalog, point):
            records.append(record)
            outranked += rivals
    findings.replace(catalog, _OWNER, records)
    findings.set_aside(catalog, outranked)


def _misplaced(catalog: Catalog) -> Iterator[tuple[str, Conflict]]:
    """Find the conflicts on private notes that git could track, and the reverse."""
    for file, conflict in stored.verdicts(catalog, Conflict).items():
        if privacy.any_private(catalog, conflict.paths):
            if not verdict_folder.is_private(file):
                yield file, conflict
        elif verdict_folder.is_private(file):
            point = locate(conflict, partial(stored.lines_with, catalog))
            paths = [line.path for side in point.sides for line in side] if point else []
            if len(paths) == sum(map(len, conflict.sides)) and not privacy.any_private(
                catalog, paths
            ):
                yield file, conflict


def _misplaced_against_code(catalog: Catalog) -> Iterator[tuple[str, Outdated | Checked]]:
    kept: dict[str, Outdated | Checked] = {
        **stored.verdicts(catalog, Outdated),
        **stored.verdicts(catalog, Checked),
    }
    for file, verdict in kept.items():
        is_private = privacy.is_private(catalog, verdict.note)
        if is_private != verdict_folder.is_private(file) and notes.described(catalog, verdict.note):
            yield file, verdict


def _publish(writer: Writer) -> None:
    """Keep the verdicts on private notes, and only those, out of git."""
    for file, verdict in (*_misplaced(writer.catalog), *_misplaced_against_code(writer.catalog)):
        verdict_folder.add(writer, verdict, private=not verdict_folder.is_private(file))
        writer.discard(file)
    if any(map(verdict_folder.is_private, stored.files(writer.catalog))):
        verdict_folder.keep_private_out_of_git(writer)


def _coexist(point: Point, coexisting: set[tuple[str, str]]) -> bool:
    first, *others = ({line.path for line in side} for side in point.sides)
    pairs = product(first, set[str]().union(*others))
    return all((min(pair), max(pair)) in coexisting for pair in pairs)


def _by_rules(catalog: Catalog, point: Point) -> Iterator[Record]:
    paths = {line.path for side in point.sides for line in side}
    for record in findings.involving(catalog, paths):
        if record.finding.by == "rules" and record.detail.sides:
            sides = [{(p.path, p.line) for p in side} for side in findings.sides(record)]
            if oppose_the_same(sides, addresses(point)):
                yield record


def _raised(catalog: Catalog, point: Point) -> Iterator[Record]:
    sides = [{_place(line): line.fact_id for line in side} for side in point.sides]
    why = clip(printable(point.why), QUOTE_CHARS) or "A judge found that these disagree."
    own = conflict_record(catalog.config, point.kind, point.name, why, sides, likely=point.sure)
    return (record._replace(finding=replace(record.finding, by="judge")) for record in own)


def _place(line: Found) -> Place:
    return Place(line.path, line.line, plain_line(line.quote) or line.quote)


CHECK = Check("verdicts", (), stored.SCHEMA, store=_store, recheck=_recheck, owns=layout.is_verdict)
OUTPUT = Output(_OWNER, (), _publish, in_one_transaction=False, writes_verdicts=True)
