"""Stores what notes declare, and sets each one's standing: live, archived, expired or draft."""

from __future__ import annotations

import pickle
from collections.abc import Iterator
from datetime import date
from typing import NamedTuple

from vaultd.config.settings import Config
from vaultd.lineage.declarations import SUPERSEDING, Declared, declared_in
from vaultd.lineage.supersession import Lineage, trace
from vaultd.links.resolve import lookup_name
from vaultd.links.stored import linked_names
from vaultd.links.targets import Namer
from vaultd.model import Kind, Place, Problem
from vaultd.notes.model import Note
from vaultd.store import due, findings, notes, standing, topics
from vaultd.store.catalog import Catalog
from vaultd.store.check import Check, File, Touched, is_quiet
from vaultd.store.findings import Record, raised
from vaultd.store.fragments import key_of
from vaultd.store.standing import Standing
from vaultd.text.unicode import subject_key

PARTLY_SUPERSEDED_BY = "partly-superseded-by"  # a relation between two notes, for the index

BAD_LINEAGE = Kind(
    "bad-lineage",
    "warning",
    report="health",
    title="Bad lineage",
    meaning="A note supersedes or redirects to one that it cannot.",
    remedy="Name a note that exists, and leave no cycle.",
)
PENDING_REVIEW = Kind(
    "pending-review",
    "info",
    report="health",
    title="Review queue",
    meaning="A note is waiting for review.",
    remedy="Read the note, then set `review_status: approved`.",
)
STALE = Kind(
    "stale",
    "info",
    report="health",
    title="Stale and expired",
    meaning="A note or fact has expired, or is due for review.",
    remedy="Bring it up to date and move the date on, or supersede it.",
)

_SCHEMA = """
-- Only of drafts, and of the few notes that say something about their own standing.
CREATE TABLE declarations (
    path TEXT PRIMARY KEY,
    quiet INTEGER NOT NULL,
    modified TEXT NOT NULL,  -- the day a draft was last written
    declared BLOB NOT NULL
) WITHOUT ROWID;

CREATE TABLE projects (path TEXT PRIMARY KEY, project TEXT NOT NULL) WITHOUT ROWID;
CREATE INDEX projects_by_name ON projects (project);
"""


class _Extract(NamedTuple):
    declared: Declared = Declared()
    quiet: bool = False
    project: str = ""  # as a subject key
    problems: tuple[Problem, ...] = ()


def _extract(note: Note, config: Config) -> _Extract:
    if config.is_source(note.path) or config.is_wiki_log(note.path):
        return _Extract(quiet=True)  # their words are another's, or of the past, and retire nothing
    whole, quiet = declared_in(note, is_in_a_wiki=bool(config.wiki)), is_quiet(note, config)
    declared = whole._replace(project="", problems=())
    if config.agent_of(note.path):  # a draft retires nothing until it is promoted
        kept = (each for each in declared.references if each.relation not in SUPERSEDING)
        declared = declared._replace(references=tuple(kept))
    project = whole.project and subject_key(whole.project)
    return _Extract(declared, quiet, project, () if quiet else whole.problems)


def _store(catalog: Catalog, touched: Touched, file: File, extracted: _Extract | None) -> None:
    path, (declared, quiet, project, problems) = file.path, extracted or _Extract()
    declares = extracted and (file.modified or declared != Declared())
    new = [(path, quiet, file.modified, pickle.dumps(declared))] if declares else []
    if new != catalog.rows("SELECT * FROM declarations WHERE path = ?", path):
        catalog.run("DELETE FROM declarations WHERE path = ?", path)
        catalog.db.executemany("INSERT INTO declarations VALUES (?, ?, ?, ?)", new)
        touched.declarations = True
    if former := project_of(catalog, path):
        catalog.run("DELETE FROM projects WHERE path = ?", path)
        touched.briefs.add(former)
    if project:
        catalog.run("INSERT INTO projects VALUES (?, ?)", path, project)
        touched.briefs.add(project)
    records = notes.from_problems(catalog.config, path, problems)
    findings.replace(catalog, key_of("declared", path), records)


def _declarations(catalog: Catalog) -> dict[str, tuple[Declared, str]]:
    """Return what each note declares, with the day that each draft was last written."""
    rows = catalog.run("SELECT path, declared, modified FROM declarations ORDER BY path")
    return {path: (pickle.loads(blob), modified) for path, blob, modified in rows}


def declaring(catalog: Catalog) -> list[str]:
    """Return the notes that say anything of their own standing, and raise findings."""
    return catalog.column("SELECT path FROM declarations WHERE NOT quiet")


def project_of(catalog: Catalog, path: str) -> str:
    return catalog.value("SELECT project FROM projects WHERE path = ?", path) or ""


def projects(catalog: Catalog) -> list[str]:
    return catalog.column("SELECT DISTINCT project FROM projects")


def has_project(catalog: Catalog, project: str) -> bool:
    return bool(catalog.value("SELECT 1 FROM projects WHERE project = ?", project))


def in_project(catalog: Catalog, project: str) -> list[str]:
    """Return a project's live notes."""
    return catalog.column(
        """SELECT path FROM projects JOIN notes USING (path) LEFT JOIN standing ON origin = path
           WHERE project = ? AND NOT quiet AND state IS NULL ORDER BY path""",
        project,
    )


def _recheck(catalog: Catalog, touched: Touched) -> None:
    """Set every note's standing again, which is linear in the few that declare anything."""
    if not (touched.new_day or touched.names or touched.spellings or touched.declarations):
        return
    by_path = _declarations(catalog)
    lineage = trace({path: each[0] for path, each in by_path.items()}, Namer(catalog).find)
    standings = {path: Standing("archived", heir) for path, heir in lineage.archived.items()}
    records = list(_faults(catalog, lineage))
    for path, (declared, modified) in by_path.items():
        if path in standings:
            continue
        if expiry := _expiry(catalog, declared, modified):
            standings[path] = Standing("expired", catalog.config.agent_of(path))
            line, message = expiry
            records += raised(catalog.config, STALE, Place(path, line, ""), message)
            continue
        if agent := catalog.config.agent_of(path):
            standings[path] = Standing("draft", agent)
        records += _reminders(catalog, path, declared)
    heard = [record for record in records if notes.raises_findings(catalog, record.finding.path)]
    findings.replace(catalog, "lineage", heard)
    _set_standing(catalog, touched, standings, lineage)


def _set_standing(
    catalog: Catalog, touched: Touched, standings: dict[str, Standing], lineage: Lineage
) -> None:
    changed = set(standing.replace(catalog, standing.NOTES, standings))
    changed |= standing.replace_pairs(catalog, standing.SUPERSEDED_BY, set(lineage.steps))
    changed |= standing.replace_pairs(catalog, standing.MERGED_INTO, set(lineage.survivors.items()))
    for path in changed:
        touched.names.add(lookup_name(path))
        touched.links.update((path, name) for name in linked_names(catalog, path))
    touched.neighbours |= changed
    due.mark(catalog, "index", changed)
    standing.replace_pairs(catalog, PARTLY_SUPERSEDED_BY, set(lineage.partial_steps))
    # Where two notes differ, a partial supersession has already said which one holds.
    coexisting = {(min(pair), max(pair)) for pair in (*lineage.coexisting, *lineage.partial_steps)}
    for path in changed | standing.replace_pairs(catalog, standing.COEXISTS, coexisting):
        topics.touch(catalog, touched, path)


def _faults(catalog: Catalog, lineage: Lineage) -> Iterator[Record]:
    for fault in lineage.faults:
        place = Place(fault.path, fault.line, "")
        yield from raised(catalog.config, BAD_LINEAGE, place, fault.message, fault.name)


def _expiry(catalog: Catalog, declared: Declared, modified: str) -> tuple[int, str] | None:
    """Return the line and the reason, if the note has expired."""
    if declared.expires_at and declared.expires_at.day < catalog.today.isoformat():
        return declared.expires_at.line, f"expired after {declared.expires_at.day}"
    limit = catalog.config.draft_idle_days
    if modified and limit and (catalog.today - date.fromisoformat(modified)).days > limit:
        return 1, f"this draft has been idle for over {limit} days, so it counts as expired"
    return None


def _reminders(catalog: Catalog, path: str, declared: Declared) -> Iterator[Record]:
    if declared.pending_review:
        place = Place(path, declared.pending_review, "")
        yield from raised(catalog.config, PENDING_REVIEW, place, "waiting for review")
    if (review := declared.review_after) and review.day <= catalog.today.isoformat():
        message = f"due for review since {review.day}"
        yield from raised(catalog.config, STALE, Place(path, review.line, ""), message)


CHECK = Check(
    "lineage",
    kinds=(BAD_LINEAGE, PENDING_REVIEW, STALE),
    schema=_SCHEMA,
    extract=_extract,
    store=_store,
    recheck=_recheck,
)
