"""Gathers what `vaultd status` shows about a vault and its outputs."""

from __future__ import annotations

from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Literal

from vaultd import layout
from vaultd.conflicts import audit_progress
from vaultd.conflicts.audit_progress import Seen
from vaultd.features import KINDS, OUTPUTS
from vaultd.links import report as links_report
from vaultd.links.kinds import SURE
from vaultd.links.opening import rules_in_force
from vaultd.model import SEVERITIES
from vaultd.pipeline.session import Session
from vaultd.reports import published
from vaultd.reports.writer import Writer, newer_writer
from vaultd.search import WHOOSH, indexing
from vaultd.store import due, findings, notes
from vaultd.store.catalog import Catalog
from vaultd.store.locks import daemon_to_restart, running_daemon

State = Literal["current", "behind", "missing", "blocked"]

_MOST_STEPS = 3
_LINK_RANKS = {SURE: 0, **dict.fromkeys(links_report.LATER, 3)}
_RANKS = {"error": 1, "warning": 2, "info": 4}


@dataclass(frozen=True, slots=True)
class OutputState:
    name: str
    state: State
    written: str | None  # local time, ISO 8601


@dataclass(frozen=True, slots=True)
class Count:
    kind: str
    severity: str
    count: int


@dataclass(frozen=True, slots=True)
class Status:
    vault: str
    cache: str
    daemon: int | None  # its process id
    notes: int
    outputs: list[OutputState]
    counts: list[Count]
    index: str  # the folder that Whoosh opens
    dialect: str
    dialect_reason: str
    version_problems: list[str]  # what to restart or upgrade, where two versions meet
    seen: Seen | None  # how much of the vault a judge has read
    sources: list[str]  # the folders of raw sources, if the vault is a wiki
    sources_reason: str
    next_steps: list[str]  # what is most worth doing, in order
    link_rules: list[str]  # in the github dialect: where links are judged, and why


def status_of(session: Session, catalog: Catalog) -> Status:
    Writer(session, catalog).mark_tampered()
    blocked = published.blocked(catalog)
    paths = {path: output.name for output in OUTPUTS for path in output.paths}
    outputs = [
        _output(path, session.root / path, due.is_due(catalog, output), path in blocked)
        for path, output in sorted(paths.items())
        if path != layout.ACTIVITY and output not in catalog.config.outputs_off
    ]
    outputs.append(
        _output("search index", indexing.folder_of(catalog), due.is_due(catalog, WHOOSH))
    )
    totals: Counter[tuple[str, str]] = Counter()
    for tally in findings.tallies(catalog):
        totals[tally.kind, tally.severity] += tally.number
    counts = [
        Count(kind, severity, totals[kind, severity])
        for severity in SEVERITIES
        for kind in KINDS
        if totals[kind, severity]
    ]
    return Status(
        vault=str(session.root),
        cache=str(session.cache),
        daemon=running_daemon(session.cache),
        notes=sum(notes.count_by_top_folder(catalog).values()),
        outputs=outputs,
        counts=counts,
        index=str(indexing.folder_of(catalog)),
        dialect="github" if catalog.config.coverage.github else "obsidian",
        dialect_reason=catalog.config.dialect_reason,
        version_problems=list(
            filter(None, (daemon_to_restart(session.cache), newer_writer(session.root)))
        ),
        seen=audit_progress.of(catalog),
        sources=list(catalog.config.wiki.sources),
        sources_reason=catalog.config.wiki.reason,
        next_steps=_next_steps(catalog, counts)[:_MOST_STEPS],
        link_rules=rules_in_force(catalog),
    )


def _next_steps(catalog: Catalog, counts: list[Count]) -> list[str]:
    """Return what to do, in order: sure repairs, errors, warnings, unwritten notes, then hints."""
    of_links = links_report.steps(catalog)
    ranked = [(_LINK_RANKS.get(chapter, 1), step) for chapter, step in of_links.items()]
    for each in counts:
        kind = KINDS[each.kind]
        if kind.report != links_report.NAME and not (kind.is_minor and each.severity == "info"):
            is_written = kind.report not in catalog.config.outputs_off
            where = layout.report_path(kind.report) if is_written else "`vaultd check`"
            step = f"{kind.title} ({each.count:,}): {kind.remedy} See {where}."
            ranked.append((_RANKS[each.severity], step))
    return [step for _, step in sorted(ranked, key=lambda pair: pair[0])]


def _output(name: str, file: Path, behind: bool, blocked: bool = False) -> OutputState:
    if blocked:
        return OutputState(name, "blocked", None)
    with suppress(OSError):
        written = datetime.fromtimestamp(file.stat().st_mtime).astimezone()
        return OutputState(
            name, "behind" if behind else "current", written.isoformat("T", "seconds")
        )
    return OutputState(name, "missing", None)
