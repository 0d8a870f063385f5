"""Remembers the renames and lost headings that vaultd saw itself, without git."""

from __future__ import annotations

import json
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from functools import cache, partial
from typing import TypeVar

from vaultd import layout
from vaultd.links import targets
from vaultd.links.kinds import BROKEN_HEADING
from vaultd.links.resolve import Candidates, lookup_name, resolve
from vaultd.links.stored import anchors
from vaultd.search.documents import Section, load_document, sections_of
from vaultd.store import findings
from vaultd.store.catalog import Catalog
from vaultd.store.check import Check, File, FileChange, Touched
from vaultd.store.findings import Record

T = TypeVar("T")

RENAMES_SCHEMA = """
CREATE TABLE history_renames (
    old TEXT PRIMARY KEY,
    new TEXT NOT NULL,
    doubt TEXT NOT NULL  -- empty if sure; the digest if only that paired them; else "?"
) WITHOUT ROWID;
CREATE INDEX history_renames_by_new ON history_renames (new);
"""

_HEADINGS_SCHEMA = """
CREATE TABLE history_headings (
    path TEXT, heading TEXT,
    lines TEXT NOT NULL,
    beside TEXT NOT NULL,  -- the note's other headings at the time
    PRIMARY KEY (path, heading)
) WITHOUT ROWID;
"""


def links_broken_by(
    catalog: Catalog, renames: Mapping[str, str], broken: Iterable[Record]
) -> Counter[str]:
    """Count the links that each move broke, by the file's old path.

    A link counts for its target if that moved, and otherwise for the note that it is in.
    """
    was = {new: old for old, new in renames.items()}
    olds = defaultdict(list)
    for old in renames:
        olds[lookup_name(old)].append(old)
    named = partial(targets.named, catalog)
    before = cache(lambda name: Candidates([*olds[name], *set(named(name)) - was.keys()]))

    blamed: Counter[str] = Counter()
    for finding, _, _, detail in broken:
        # A heading or block goes missing when its link falls to a namesake.
        opens = finding.related[0].path if finding.related else None
        path = layout.file_name(opens) if opens else detail.about
        place = was.get(finding.path, finding.path)
        opened = resolve(path, place, before(lookup_name(path))).target
        if opened and renames.get(opened, opened) != opens:
            blamed[opened if opened in renames else place] += 1
    return blamed


def seen_renames(catalog: Catalog) -> dict[str, str]:
    """Return where each file that was seen to move is today, by old path."""
    return dict(catalog.run("SELECT old, new FROM history_renames"))


def unsure_renames(catalog: Catalog) -> dict[str, str]:
    """Return the renames that may be a deletion and a new file, each with its `_doubt`."""
    return dict(catalog.run("SELECT old, doubt FROM history_renames WHERE doubt != ''"))


def pair_renames(changes: list[FileChange]) -> dict[str, str]:
    """Pair the files that one update lost with those it gained, by content and by name."""
    went = {c.path: c.old for c in changes if c.old and c.new is None}
    came = {c.path: c.new for c in changes if c.new and c.old is None}
    likenesses: list[Callable[[str, str], Hashable]] = [
        lambda path, digest: (layout.file_name(path), digest),
        lambda path, digest: digest,
        lambda path, digest: layout.file_name(path),
    ]
    return take_pairs(went, came, likenesses)


def take_pairs(
    went: dict[str, T], came: dict[str, T], likenesses: Iterable[Callable[[str, T], Hashable]]
) -> dict[str, str]:
    """Pair files by each likeness in turn, wherever only one pairing fits.

    A likeness gives a key that a pair has to share. Paired files are removed from both mappings.
    """
    found = {}
    for likeness in likenesses:
        groups: dict[Hashable, tuple[list[str], list[str]]] = defaultdict(lambda: ([], []))
        for side, files in enumerate((went, came)):
            for path, content in files.items():
                groups[likeness(path, content)][side].append(path)
        for olds, news in groups.values():
            if len(olds) == len(news) == 1:
                found[olds[0]] = news[0]
                del went[olds[0]], came[news[0]]
    return found


def remember_renames(catalog: Catalog, changes: list[FileChange], renames: dict[str, str]) -> None:
    """Store new renames, follow the earlier ones on, and drop those that no longer hold."""
    by_path = {change.path: change for change in changes}
    for old, new in renames.items():
        doubt = _doubt(by_path[old], by_path[new])
        sql = """UPDATE history_renames SET new = ?, doubt = coalesce(nullif(doubt, ''), ?)
                 WHERE new = ?"""
        catalog.run(sql, new, doubt, old)
        catalog.run("INSERT OR REPLACE INTO history_renames VALUES (?, ?, ?)", old, new, doubt)
    for change in changes:
        column = "new" if change.new is None else "old"
        catalog.run(f"DELETE FROM history_renames WHERE {column} = ?", change.path)


def _doubt(went: FileChange, came: FileChange) -> str:
    """Return "" for a sure rename, the digest if only that paired the files, else "?"."""
    same_name = layout.file_name(went.path) == layout.file_name(came.path)
    if went.identity == came.identity or (same_name and went.title == came.title):
        return ""
    return came.new if came.new and came.new == went.old else "?"


def _remember_lost_sections(catalog: Catalog, touched: Touched, file: File, _: None) -> None:
    """Keep the text under each heading that an edit removed, if links name headings there.

    The note's links are stored by now, and its document is still the old one.
    """
    name = lookup_name(file.path)
    sql = "SELECT 1 FROM links WHERE name = ? AND has_fragment = 1"
    if not (file.known and file.digest and name in touched.anchors and catalog.value(sql, name)):
        return
    now = anchors(catalog, file.path)
    kept = {heading.source for heading in now.headings} if now else set()
    if document := load_document(catalog, file.path):
        sections = sections_of(document)
        beside = json.dumps([each.heading for each in sections if each.heading in kept])
        sql = "INSERT OR REPLACE INTO history_headings VALUES (?, ?, ?, ?)"
        for heading, lines in (each for each in sections if each.heading not in kept):
            catalog.run(sql, file.path, heading, json.dumps(sorted(lines)), beside)


def _forget_lost_sections(catalog: Catalog, touched: Touched) -> None:
    """Forget a note's lost sections once no link to a heading of it is broken."""
    if touched.anchors or touched.links:
        for path in catalog.column("SELECT DISTINCT path FROM history_headings"):
            kinds = {record.finding.kind for record in findings.involving(catalog, [path])}
            if BROKEN_HEADING.name not in kinds:
                catalog.run("DELETE FROM history_headings WHERE path = ?", path)


def lost_sections(catalog: Catalog, path: str) -> Iterator[tuple[Section, set[str]]]:
    """Yield each section that a note was seen to lose, with the headings that stayed."""
    sql = "SELECT heading, lines, beside FROM history_headings WHERE path = ?"
    for heading, lines, beside in catalog.rows(sql, path):
        yield Section(heading, frozenset(json.loads(lines))), set(json.loads(beside))


HEADINGS_CHECK = Check(
    "headings",
    schema=_HEADINGS_SCHEMA,
    store=_remember_lost_sections,
    recheck=_forget_lost_sections,
)
