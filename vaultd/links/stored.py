"""Keeps each note's names, links and anchors in the catalog."""

from __future__ import annotations

import marshal
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from vaultd import layout
from vaultd.config.settings import Config
from vaultd.links import targets
from vaultd.links.anchors import Anchors
from vaultd.links.resolve import fold, link_lookup_name, lookup_name
from vaultd.notes.model import Heading, Link, Note, WebAnchors, names_a_file
from vaultd.notes.parse import parse_note
from vaultd.sources.source import UnreadableError
from vaultd.store import repository
from vaultd.store.catalog import Catalog, packed
from vaultd.store.check import File, Touched, is_quiet

SCHEMA = """
-- A source's links to one name, resolved or not: the unit that is rechecked.
CREATE TABLE links (
    source TEXT NOT NULL,
    name TEXT NOT NULL,
    has_fragment INTEGER NOT NULL,
    links BLOB NOT NULL,
    UNIQUE (source, name)
);
CREATE INDEX links_by_name ON links (name, has_fragment);

-- Only of the notes whose fragments are checked. Outside the vault, once a link has asked.
CREATE TABLE anchors (path TEXT NOT NULL UNIQUE, anchors BLOB NOT NULL);

-- In the github dialect, the notes that link to other files.
CREATE TABLE linking (path TEXT PRIMARY KEY, has_wikilinks INTEGER NOT NULL) WITHOUT ROWID;
"""
WIKILINKS = "wikilinks"  # remembered if a repository's notes use them
_NOTES_PER_WIKILINKER = 10  # with more, double brackets are taken for the odd exception
_PAGE = 1000  # rows

Links = list[tuple[Link, bool]]  # a source's links to a name, each with whether it is silenced


class Extract(NamedTuple):
    other_names: dict[str, str]  # folded aliases and title, each with which of the two it is
    anchors: bytes | None
    links: dict[str, tuple[bool, bytes]]  # by lookup name: whether any has a fragment, and them all
    has_wikilinks: bool | None = None  # None if it links to no other file


def extract(note: Note, config: Config) -> Extract:
    quiet, by_name = is_quiet(note, config), defaultdict(list)
    for link in links_of(note, config):
        by_name[link_lookup_name(link, note.path, config.coverage)].append(link)
    links = {
        name: (
            any(link.fragment for link in links),
            packed([(tuple(link), quiet or link.line in note.muted_lines) for link in links]),
        )
        for name, links in by_name.items()
    }
    other_names = {fold(note.title): "title"} | {fold(alias): "alias" for alias in note.aliases}
    is_wiki = max((link.style == "wiki" for link in note.links if link.path), default=None)
    return Extract(other_names, _packed_anchors(note), links, is_wiki)


def links_of(note: Note, config: Config) -> tuple[Link, ...]:
    """Return a note's links. In a page of a wiki, those include the paths of its sources."""
    if not config.wiki or config.is_source(note.path):
        return note.links
    cited = (
        link for link in note.sources if names_a_file(link.path) or config.cites_source(link.path)
    )
    return (*cited, *note.links)


def _packed_anchors(note: Note) -> bytes | None:
    if not layout.is_markdown(note.path) or note.is_drawing:
        return None
    # Without line numbers, so that moving a heading down rechecks nothing.
    headings = [(heading.level, heading.source) for heading in note.headings]
    return packed((headings, sorted(note.block_ids), tuple(note.anchors)))


def store(catalog: Catalog, touched: Touched, file: File, extracted: Extract | None) -> None:
    path, (other_names, anchors, links, is_wiki) = file.path, extracted or Extract({}, None, {})
    if file.digest is None:
        targets.remove(catalog, touched, path)
        targets.store_spellings(catalog, touched, path, {})
    else:
        targets.add(catalog, touched, path)
        targets.store_spellings(catalog, touched, path, other_names | {lookup_name(path): "name"})
    _store_anchors(catalog, touched, path, anchors)
    _store_links(catalog, touched, path, links)
    if catalog.config.coverage.github:
        catalog.run("DELETE FROM linking WHERE path = ?", path)
        if is_wiki is not None:
            catalog.run("INSERT INTO linking VALUES (?, ?)", path, is_wiki)


def count_wikilinks(catalog: Catalog) -> tuple[int, int]:
    """Return how many notes use wikilinks, and how many link at all. A clone has the same."""
    sql = """SELECT sum(has_wikilinks), count(*) FROM linking
             WHERE path NOT IN (SELECT path FROM private)"""
    with_wikilinks, linking = catalog.rows(sql)[0]
    return with_wikilinks or 0, linking


def store_wikilink_use(catalog: Catalog) -> bool:
    """Store whether the notes use wikilinks, and return whether that has changed."""
    with_wikilinks, linking = count_wikilinks(catalog)
    old, new = (
        catalog.recall(WIKILINKS),
        "yes" * (0 < linking <= with_wikilinks * _NOTES_PER_WIKILINKER),
    )
    catalog.remember(WIKILINKS, new)
    return old != new


def _store_anchors(catalog: Catalog, touched: Touched, path: str, new: bytes | None) -> None:
    if new != catalog.value("SELECT anchors FROM anchors WHERE path = ?", path):
        if new:
            catalog.run("INSERT OR REPLACE INTO anchors VALUES (?, ?)", path, new)
        else:
            catalog.run("DELETE FROM anchors WHERE path = ?", path)
        touched.anchors.add(lookup_name(path))


def read_anchors(catalog: Catalog, touched: Touched, path: str) -> Anchors | None:
    """Return a file's anchors, reading it first if it is markdown outside the vault.

    Raises UnreadableError if it cannot be read.
    """
    config, found = catalog.config, anchors(catalog, path)
    if found or config.coverage.holds(path) or not layout.is_markdown(path) or config.ignores(path):
        return found
    data = touched.repository.read(config.coverage.from_top(path))
    if data is None and repository.kind_of(catalog, config.coverage.from_top(path)) == "file":
        raise UnreadableError(f"{path} cannot be opened, or is too large")
    if data is not None and (new := _packed_anchors(parse_note(path, data, github=True))):
        catalog.run("INSERT INTO anchors VALUES (?, ?)", path, new)
    return anchors(catalog, path)


def forget_anchors_outside(catalog: Catalog, touched: Touched) -> None:
    """Forget the anchors of changed markdown files that the vault does not hold."""
    coverage = catalog.config.coverage
    for path in map(coverage.from_vault, filter(layout.is_markdown, touched.repository.written)):
        if not coverage.holds(path):
            catalog.run("DELETE FROM anchors WHERE path = ?", path)
            touched.anchors.add(lookup_name(path))


def _store_links(
    catalog: Catalog, touched: Touched, path: str, links: dict[str, tuple[bool, bytes]]
) -> None:
    old = dict(catalog.run("SELECT name, links FROM links WHERE source = ?", path))
    for name in old.keys() - links.keys():
        catalog.run("DELETE FROM links WHERE source = ? AND name = ?", path, name)
        touched.links.add((path, name))
    rows = [(path, name, *group) for name, group in links.items() if group[1] != old.get(name)]
    catalog.db.executemany("INSERT OR REPLACE INTO links VALUES (?, ?, ?, ?)", rows)
    if not catalog.fresh:
        touched.links.update(row[:2] for row in rows)


def linked_names(catalog: Catalog, path: str) -> list[str]:
    return catalog.column("SELECT name FROM links WHERE source = ?", path)


def anchors(catalog: Catalog, path: str) -> Anchors | None:
    """Return a file's stored anchors, or None if its fragments go unchecked."""
    blob = catalog.value("SELECT anchors FROM anchors WHERE path = ?", path)
    if blob is None:
        return None
    headings, block_ids, on_the_web = marshal.loads(blob)
    return Anchors(
        [Heading(0, level, source) for level, source in headings],
        frozenset(block_ids),
        WebAnchors(*on_the_web) if catalog.config.coverage.github else None,
    )


def headings_by_note(catalog: Catalog) -> Iterator[tuple[str, list[str]]]:
    for path, blob in catalog.rows("SELECT path, anchors FROM anchors"):
        yield path, [source for _, source in marshal.loads(blob)[0]]


def links_under(catalog: Catalog, source: str, name: str) -> Links:
    blob = catalog.value("SELECT links FROM links WHERE source = ? AND name = ?", source, name)
    return _unpacked(blob) if blob else []


def all_links(catalog: Catalog) -> Iterator[tuple[str, str, Links]]:
    """Yield each source's links to each name.

    They are read a page at a time, since a cursor that an error left open would keep the catalog
    locked.
    """
    sql = "SELECT rowid, source, name, links FROM links WHERE rowid > ? ORDER BY rowid LIMIT ?"
    last = 0
    while page := catalog.rows(sql, last, _PAGE):
        yield from ((source, name, _unpacked(blob)) for _, source, name, blob in page)
        last = page[-1][0]


def _unpacked(blob: bytes) -> Links:
    return [(Link(*link), muted) for link, muted in marshal.loads(blob)]


def sources_naming(catalog: Catalog, name: str) -> list[str]:
    return catalog.column("SELECT source FROM links WHERE name = ? ORDER BY source", name)
