"""Keeps who links to what, answers questions about it, and writes `_backlinks.json`."""

from __future__ import annotations

import json
from collections.abc import Iterable

from vaultd import layout
from vaultd.links.opening import Resolver
from vaultd.links.resolve import lookup_name, resolve, sought_by
from vaultd.links.stored import links_under, sources_naming
from vaultd.links.targets import Namer, note_named
from vaultd.model import Backlink, Finding, Place
from vaultd.reports.writer import BACKLINKS_OPENING, Output, Writer
from vaultd.store import due, findings, fragments, privacy
from vaultd.store.catalog import Catalog
from vaultd.store.check import Touched
from vaultd.store.findings import Record
from vaultd.store.fragments import key_of

SCHEMA = """
CREATE TABLE edges (
    source TEXT, name TEXT, resolved INTEGER, target TEXT,  -- the link's own text if unresolved
    PRIMARY KEY (source, name, resolved, target)
) WITHOUT ROWID;
CREATE INDEX edges_by_target ON edges (resolved, target, source);

-- The files that broken links plainly mean, which are no orphans.
CREATE TABLE meant (
    source TEXT, name TEXT, target TEXT, PRIMARY KEY (source, name, target)
) WITHOUT ROWID;
CREATE INDEX meant_by_target ON meant (target);

-- The lines that name a note without linking to it. Each also has an edge.
CREATE TABLE mentions (
    source TEXT, target TEXT, line INTEGER, context TEXT, PRIMARY KEY (source, target, line)
) WITHOUT ROWID;
"""
_MENTIONED = "/"  # in place of an edge's name, which never has a slash

Edge = tuple[bool, str]  # whether it resolved, and then its target, else the link's own text
RESOLVED, UNRESOLVED = "backlinks", "unresolved"  # the two halves of `_backlinks.json`

_OUTPUT_NAME = "backlinks"


def owner_of(source: str, name: str) -> str:
    """Return the owner of the findings about one note's links to one name."""
    return key_of("links", source, name)


def replace_edges(
    catalog: Catalog, touched: Touched, source: str, name: str, edges: set[Edge]
) -> None:
    sql = "SELECT resolved, target FROM edges WHERE source = ? AND name = ?"
    old = set() if catalog.fresh else set(catalog.run(sql, source, name))
    for edge in old - edges:
        sql = "DELETE FROM edges WHERE source = ? AND name = ? AND resolved = ? AND target = ?"
        catalog.run(sql, source, name, *edge)
    for edge in edges - old:
        catalog.run("INSERT INTO edges VALUES (?, ?, ?, ?)", source, name, *edge)
    for resolved, target in old ^ edges:
        touched.edges.add((resolved, target))
        if resolved:
            touched.neighbours.update((source, target))


def replace_meant(
    catalog: Catalog, touched: Touched, source: str, name: str, meant: set[str]
) -> None:
    where = "FROM meant WHERE source = ? AND name = ?"
    old = set() if catalog.fresh else set(catalog.column(f"SELECT target {where}", source, name))
    if old != meant:
        catalog.run(f"DELETE {where}", source, name)
        rows = ((source, name, target) for target in meant)
        catalog.db.executemany("INSERT INTO meant VALUES (?, ?, ?)", rows)
        touched.neighbours.update((source, *old ^ meant))


def replace_mentions(
    catalog: Catalog, touched: Touched, source: str, mentions: Iterable[tuple[str, Backlink]]
) -> None:
    """Store the lines of `source` that name a note without a link, given with that note."""
    rows = [(source, target, each.line, each.context) for target, each in mentions]
    catalog.run("DELETE FROM mentions WHERE source = ?", source)
    catalog.db.executemany("INSERT OR IGNORE INTO mentions VALUES (?, ?, ?, ?)", rows)
    replace_edges(catalog, touched, source, _MENTIONED, {(True, row[1]) for row in rows})


def mark_changed_edges(catalog: Catalog, touched: Touched) -> None:
    if catalog.config.publisher:  # a note may have become a draft of the site, or ceased to be one
        sql = """SELECT resolved, target FROM edges
                 WHERE source = ?1 OR (resolved = 1 AND target = ?1)"""
        touched.edges.update(edge for path in touched.origins for edge in catalog.run(sql, path))
    keys = (key_of(RESOLVED if resolved else UNRESOLVED, to) for resolved, to in touched.edges)
    due.mark(catalog, "backlinks", keys)
    due.mark(catalog, "index", (target for resolved, target in touched.edges if resolved))


def sources_of(catalog: Catalog, target: str, *, resolved: bool = True) -> list[str]:
    """Return the files that link to `target`."""
    sql = "SELECT DISTINCT source FROM edges WHERE resolved = ? AND target = ? ORDER BY source"
    return catalog.column(sql, resolved, target)


def is_linked(catalog: Catalog, path: str) -> bool:
    """Whether any link leads to or from a file, or is plainly meant to."""
    sql = """SELECT EXISTS (SELECT 1 FROM edges WHERE resolved = 1 AND target = ?1)
                 OR EXISTS (SELECT 1 FROM edges WHERE source = ?1 AND +resolved)
                 OR EXISTS (SELECT 1 FROM meant WHERE target = ?1 OR source = ?1)"""
    return bool(catalog.value(sql, path))


def backlinks(catalog: Catalog, target: str) -> list[Backlink]:
    """Return the lines that link to `target`, or mention it."""
    resolver = Resolver(catalog)
    sql = "SELECT source, name FROM edges WHERE resolved = 1 AND target = ? ORDER BY source, name"
    edges = catalog.rows(sql, target)
    found = (
        Backlink(source, link.line, link.context)
        for source, name in edges
        for link, _ in links_under(catalog, source, name)
        if resolver.open(link, source).target == target
    )
    mentions = "SELECT source, line, context FROM mentions WHERE source = ? AND target = ?"
    mentioned = (
        Backlink(*row)
        for source, name in edges
        if name == _MENTIONED
        for row in catalog.rows(mentions, source, target)
    )
    by_place = {(each.path, each.line): each for each in (*mentioned, *found)}
    return [_quotable(catalog, by_place[place]) for place in sorted(by_place)]


def _quotable(catalog: Catalog, link: Backlink) -> Backlink:
    quote = privacy.quotable(catalog, Place(link.path, link.line, link.context)).quote
    return Backlink(link.path, link.line, quote)


def _could_open(catalog: Catalog, broken: Record, path: str) -> bool:
    """Whether a broken link to this name may want this file, of the many that share it."""
    coverage, link, source = catalog.config.coverage, broken.detail.about, broken.finding.path
    if not coverage.github or not layout.is_note(path):
        return True
    is_sought = coverage.from_top(path) == sought_by(link, source, coverage)
    return is_sought or resolve(link, source, [path]).target is not None


def backlinks_by_name(catalog: Catalog, name: str) -> tuple[str, list[Backlink]]:
    """Return a file's path and backlinks or, for an unwritten note, its name and theirs."""
    if Namer(catalog).file_named(name) is None and (wanting := unresolved_links(catalog, name)):
        return name, wanting
    path = note_named(catalog, name)
    return path, backlinks(catalog, path)


def unresolved_links(catalog: Catalog, written: str) -> list[Backlink]:
    """Return the lines whose links look for this name in vain."""
    resolver, name = Resolver(catalog), lookup_name(written)
    found = {
        (source, link.line): Backlink(source, link.line, link.context)
        for source in sources_naming(catalog, name)
        for link, _ in links_under(catalog, source, name)
        if resolver.open(link, source).target is None
    }
    return [_quotable(catalog, link) for link in found.values()]


def findings_about(catalog: Catalog, path: str) -> list[Finding]:
    """Return the findings that involve a file, and the links that its absence breaks."""
    name = lookup_name(path)
    elsewhere = (
        record.finding
        for source in sources_naming(catalog, name)
        for record in findings.owned_by(catalog, owner_of(source, name))
        if record.finding.kind == "broken-link" and _could_open(catalog, record, path)
    )
    return findings.in_order(
        [*(r.finding for r in findings.involving(catalog, [path])), *elsewhere]
    )


def _publish(writer: Writer) -> None:
    """Write `_backlinks.json`, sorted, with one target a line."""
    catalog = writer.catalog
    encode = json.JSONEncoder(ensure_ascii=False).encode
    for key in due.keys(catalog, _OUTPUT_NAME):
        half, _, target = key.partition(fragments.SEPARATOR)
        sources = sources_of(catalog, target, resolved=half == RESOLVED)
        fragments.put(
            catalog, _OUTPUT_NAME, key, f"{encode(target)}: {encode(sources)}" if sources else ""
        )
    pieces = [BACKLINKS_OPENING.encode()]
    for half, closing in ((RESOLVED, b'\n}, "unresolved": {'), (UNRESOLVED, b"\n}}\n")):
        lines = fragments.encoded(catalog, _OUTPUT_NAME, half)
        pieces += [b"\n" * bool(lines), b",\n".join(lines), closing]
    writer.write_bytes(layout.BACKLINKS, b"".join(pieces), _OUTPUT_NAME)


OUTPUT = Output(_OUTPUT_NAME, (layout.BACKLINKS,), _publish)
