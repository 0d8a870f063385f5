"""Checks how a wiki hangs together: which sources its pages cite, and which pages are linked.

People delete an uncited source, so a file counts as cited wherever a page writes its name, its
folder or the address that it was clipped from, and not only in a link.
"""

from __future__ import annotations

import marshal
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from vaultd import layout
from vaultd.config.settings import Config
from vaultd.links.orphans import FOUND_BY_NAME, names_ending_at
from vaultd.links.resolve import fold, lookup_name
from vaultd.model import Kind, Place
from vaultd.notes.model import PICTURE, Note
from vaultd.store import findings, standing
from vaultd.store.catalog import Catalog, packed
from vaultd.store.check import Check, File, Touched
from vaultd.store.findings import Record, raised

UNCITED_SOURCE = Kind(
    "uncited-source",
    "info",
    report="health",
    title="Uncited sources",
    meaning="No page of a wiki cites a source.",
    remedy="No page cites these. Take each into a page, and name it there under `sources:`.",
    is_about_a_file=True,
)
UNLISTED = Kind(
    "unlisted",
    "info",
    report="health",
    title="Pages missing from the index",
    meaning="A wiki's index does not list a page.",
    remedy="Add a link to each to the index.",
    is_about_a_file=True,
)
UNLINKED_PAGE = Kind(
    "unlinked-page",
    "info",
    report="health",
    title="Pages that no other page links to",
    meaning="Only a wiki's index and log link to a page.",
    remedy="Only the index and the log lead to these. Link each from a related page.",
    is_about_a_file=True,
)

_SCHEMA = """
-- In a wiki, the names, folders and addresses that a note writes, whether or not in a link.
CREATE TABLE wiki_names (path TEXT PRIMARY KEY, names BLOB NOT NULL) WITHOUT ROWID;
"""
_EXTENSION = re.compile(r"\.[a-z][a-z0-9]{1,4}(?![\w/])", re.IGNORECASE)
_FOLDER = re.compile(r"(?:[\w.-]{1,100}/){2,10}(?![\w.-])")
_ADDRESS = re.compile(r"https?://[^\s<>()\[\]\"']*[\w/]")
_QUERIES = ("dataview", "dataviewjs", "base")
_BY_QUERY = "/"  # among the names of a note that lists others by a query; no name is a slash
_INDEXES = ("index", "_index")
_NO_PAGES = (*_INDEXES, *FOUND_BY_NAME, "schema")  # they describe the wiki


def _extract(note: Note, config: Config) -> bytes | None:
    if not config.wiki:
        return None
    values = [value for each in note.properties.values() for value in each.values]
    names = {value.rstrip("/") for value in values if _ADDRESS.fullmatch(value)}
    if not config.is_source(note.path):
        # In `[a, b]`, YAML splits a name that has a comma.
        text = "\n".join([", ".join(values), *(passage.text for passage in note.passages)])
        names.update(address.rstrip("/") for address in _ADDRESS.findall(text))
        names.update(lookup_name(layout.unlinked(value)) for value in values)
        folders = (*_FOLDER.findall(text), *(f"{link.path}/" for link in note.sources))
        names.update(fold(folder).lstrip("./") for folder in folders)
        for found in _EXTENSION.finditer(text):
            names.update(names_ending_at(text, found.end()))
        if any(passage.language in _QUERIES for passage in note.passages):
            names.add(_BY_QUERY)
    return packed(sorted(names))


def _store(catalog: Catalog, touched: Touched, file: File, names: bytes | None) -> None:
    sql = "SELECT names FROM wiki_names WHERE path = ?"
    if catalog.config.wiki and names != catalog.value(sql, file.path):
        catalog.run("DELETE FROM wiki_names WHERE path = ?", file.path)
        if names:
            catalog.run("INSERT INTO wiki_names VALUES (?, ?)", file.path, names)
        touched.neighbours.add(file.path)


def _recheck(catalog: Catalog, touched: Touched) -> None:
    """Check the whole wiki again, if any link, name or file has come or gone."""
    if catalog.config.wiki and (touched.neighbours or touched.names):
        graph = _Graph(catalog)
        findings.replace(catalog, "wiki", [*_uncited(catalog, graph), *_unlinked(catalog, graph)])


class _Referrers(NamedTuple):
    """The notes that link to a file or name it, by their part in the wiki."""

    pages: set[str]
    indexes: set[str]
    sources: set[str]


class _Graph:
    def __init__(self, catalog: Catalog) -> None:
        self._config = catalog.config
        rows = catalog.run("SELECT path, names FROM wiki_names")
        self.names: dict[str, list[str]] = {path: marshal.loads(blob) for path, blob in rows}
        self._naming, self._linking = defaultdict(set), defaultdict(set)
        for path, names in self.names.items():
            for name in names:
                self._naming[name].add(path)
        sql = """SELECT source, target FROM edges WHERE resolved
                 UNION SELECT source, target FROM meant"""
        for source, target in catalog.run(sql):
            self._linking[target].add(source)

    def referrers(self, path: str, *other_names: str) -> _Referrers:
        naming = (self._naming.get(name, ()) for name in (lookup_name(path), *other_names))
        found = _Referrers(set(), set(), set())
        for each in self._linking[path].union(*naming) - {path}:
            if self._config.is_source(each):
                found.sources.update({each} & self._linking[path])
            elif lookup_name(each) in _INDEXES:
                found.indexes.add(each)
            elif not self._config.is_wiki_log(each):
                found.pages.add(each)
        return found


def _uncited(catalog: Catalog, graph: _Graph) -> Iterator[Record]:
    config = catalog.config
    roots = set(map(fold, config.wiki.sources))
    # A page that sums up a source is often named after it.
    summed_up = {lookup_name(path) for path in graph.names if not config.is_source(path)}
    uncited, cited = {}, set()  # a document shares its folder and stem with its extracted text
    for path in filter(config.is_source, catalog.column("SELECT path FROM targets")):
        name = lookup_name(path)
        # Pictures come with a clipping, and a README describes its folder.
        if PICTURE.search(path) or name in _NO_PAGES or config.ignores(path):
            continue
        stem = name if layout.is_note(path) else name.rpartition(".")[0]
        folders = (f"{folder}/" for folder in layout.folders_of(fold(path)) if folder not in roots)
        referrers = graph.referrers(path, stem, *folders, *graph.names.get(path, ()))
        is_attached = referrers.sources and not layout.is_note(path)
        if referrers.pages or is_attached or stem in summed_up:
            cited.add((layout.folder_of(path), stem))
        else:
            uncited[path] = layout.folder_of(path), stem
    for path in (path for path, twins in uncited.items() if twins not in cited):
        yield from raised(config, UNCITED_SOURCE, Place(path, 1, ""), "no page cites it")


def _unlinked(catalog: Catalog, graph: _Graph) -> Iterator[Record]:
    config = catalog.config
    if not (indexes := list(filter(config.wiki.is_index, graph.names))):
        return
    is_by_query = any(_BY_QUERY in graph.names[index] for index in indexes)
    for path, referrers in _pages(catalog, graph).items():
        place = Place(path, 1, "")
        if not (referrers.indexes or is_by_query):
            yield from raised(config, UNLISTED, place, "the index does not list it")
        elif not referrers.pages:
            yield from raised(config, UNLINKED_PAGE, place, "no other page links to it")


def _pages(catalog: Catalog, graph: _Graph) -> dict[str, _Referrers]:
    """Return the live notes in `wiki*/`, or with no such folder, in those that an index lists."""
    not_live = standing.everyone(catalog)
    candidates = [
        path
        for path in catalog.column("SELECT path FROM notes WHERE NOT quiet")
        if layout.is_markdown(path) and path not in not_live and lookup_name(path) not in _NO_PAGES
        if not layout.is_in_templates(path)
    ]
    in_wiki = list(filter(catalog.config.wiki.is_among_pages, candidates))
    pages = {path: graph.referrers(path) for path in in_wiki or candidates}
    listed = {layout.folder_of(path) for path, referrers in pages.items() if referrers.indexes}
    return {p: each for p, each in pages.items() if in_wiki or layout.folder_of(p) in listed}


CHECK = Check(
    "wiki", (UNLISTED, UNLINKED_PAGE, UNCITED_SOURCE), _SCHEMA, _extract, _store, _recheck
)
