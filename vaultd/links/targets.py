"""Finds a file in the catalog: by a link to it, by a near spelling, or as a person names it."""

from __future__ import annotations

import marshal
import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from vaultd import layout
from vaultd.errors import VaultError
from vaultd.links.resolve import (
    Candidates,
    lookup_name,
    resolve,
)
from vaultd.links.spelling import spelling_distance, spelling_keys
from vaultd.store import notes
from vaultd.store.catalog import Catalog, inside
from vaultd.store.check import Touched
from vaultd.store.notes import why_outside, why_unread

SCHEMA = """
-- Everything a link can name, generated notes included, under the name that links look up.
CREATE TABLE targets (name TEXT, path TEXT, PRIMARY KEY (name, path)) WITHOUT ROWID;
"""

SPELLINGS_SCHEMA = """
-- Names, aliases and titles, under keys that any near spelling shares.
CREATE TABLE spellings (
    key TEXT, spelling TEXT, path TEXT, via TEXT NOT NULL,
    PRIMARY KEY (key, spelling, path)
) WITHOUT ROWID;
CREATE TABLE spelled (path TEXT PRIMARY KEY, spellings BLOB NOT NULL) WITHOUT ROWID;

-- Names that a link has looked up in vain, under their spelling keys.
CREATE TABLE missing (key TEXT, name TEXT, PRIMARY KEY (key, name)) WITHOUT ROWID;
"""

PREFERENCE = ("alias", "name", "title")

README = "readme"  # the lookup name of the note that GitHub shows for a folder

_RECORD_NUMBER = re.compile(r"(?:[a-z]{2,8}[ _-]?)?#?0*(\d{1,6})(?!\d)")


def add(catalog: Catalog, touched: Touched, path: str) -> None:
    """Make a file one that links can name."""
    name = lookup_name(path)
    if catalog.run("INSERT OR IGNORE INTO targets VALUES (?, ?)", name, path).rowcount:
        touched.names.add(name)


def remove(catalog: Catalog, touched: Touched, path: str) -> None:
    name = lookup_name(path)
    if catalog.run("DELETE FROM targets WHERE name = ? AND path = ?", name, path).rowcount:
        touched.names.add(name)


def has(catalog: Catalog, path: str) -> bool:
    sql = "SELECT 1 FROM targets WHERE name = ? AND path = ?"
    return bool(catalog.value(sql, lookup_name(path), path))


def named(catalog: Catalog, name: str) -> Candidates:
    """Return the paths of all files with this lookup name."""
    paths = catalog.column("SELECT path FROM targets WHERE name = ?", name)
    return Candidates(
        [*paths, *_report_parts(catalog, name)] if name.endswith(".report") else paths
    )


def folders(catalog: Catalog) -> set[str]:
    """Return the folders that hold a file: in the github dialect, all of the repository's."""
    if catalog.config.coverage.github:
        return set(catalog.column("SELECT path FROM repository WHERE kind != 'file'"))
    parents = set(map(layout.folder_of, catalog.column("SELECT path FROM targets")))
    found = parents.union(*map(layout.folders_of, parents))
    return {each for each in found if each.partition("/")[0] not in ("", layout.GENERATED)}


def changed_folders(catalog: Catalog, touched: Touched) -> set[str]:
    """Return those of `folders` that came or went in an update."""
    if catalog.config.coverage.github:
        return touched.repository.names & set(map(layout.folder_of, touched.repository.names))
    came = {file.path for file in touched.files if file.old is None}
    parents = {layout.folder_of(f.path) for f in touched.files if None in (f.old, f.new)}
    sql = "SELECT path FROM files WHERE path > ? AND path < ? LIMIT ?"
    return {
        folder
        for folder in parents.union(*map(layout.folders_of, parents)) - {""}
        if came.issuperset(catalog.column(sql, *inside(folder), len(came) + 1))
    }


def _report_parts(catalog: Catalog, name: str) -> list[str]:
    """Return the report part with this name, whether or not the report is that long today."""
    if re.fullmatch(r".+ folder\.index(\.\d+)?\.report|[\w-]+\.index(\.\d+)?\.report", name):
        return [f"{layout.INDEX_PARTS}/{name}.md"]
    later = re.fullmatch(r"([\w-]+)(?:\.\d+|\.minor(?:\.\d+)?)\.report", name)
    if later and layout.report_path(later[1]) in named(catalog, f"{later[1]}.report"):
        return [f"{layout.GENERATED}/{name}.md"]
    return []


class Match(NamedTuple):
    distance: int
    via: str
    path: str
    spelling: str


def store_spellings(
    catalog: Catalog, touched: Touched, path: str, spellings: dict[str, str]
) -> None:
    """Set all that a file is called, each spelling with its `via`: name, alias or title."""
    old = spellings_of(catalog, path)
    if old == spellings:
        return
    catalog.db.executemany(
        "DELETE FROM spellings WHERE key = ? AND spelling = ? AND path = ?",
        ((key, text, path) for text in old for key in spelling_keys(text)),
    )
    catalog.db.executemany(
        "INSERT OR IGNORE INTO spellings VALUES (?, ?, ?, ?)",
        ((key, text, path, via) for text, via in spellings.items() for key in spelling_keys(text)),
    )
    if spellings:
        catalog.run("INSERT OR REPLACE INTO spelled VALUES (?, ?)", path, marshal.dumps(spellings))
    else:
        catalog.run("DELETE FROM spelled WHERE path = ?", path)
    touched.spellings.update(text for text, _ in old.items() ^ spellings.items())


def spellings_of(catalog: Catalog, path: str) -> dict[str, str]:
    blob = catalog.value("SELECT spellings FROM spelled WHERE path = ?", path)
    return marshal.loads(blob) if blob else {}


def spelled_like(catalog: Catalog, name: str) -> list[Match]:
    """Return the files called something like `name`, the likeliest first."""
    sql = "SELECT spelling, via, path FROM spellings WHERE key = ?"
    rows = {row for key in spelling_keys(name) for row in catalog.run(sql, key)}
    distances = {text: spelling_distance(name, text) for text in {row[0] for row in rows}}
    matches = [
        Match(d, via, path, text) for text, via, path in rows if (d := distances[text]) is not None
    ]
    return sorted(matches, key=lambda m: (m.distance, PREFERENCE.index(m.via), len(m.path), m.path))


def remember_missing(catalog: Catalog, name: str) -> None:
    """Record that a link found no file, so that a new file with a like name rechecks it."""
    rows = ((key, name) for key in spelling_keys(name))
    catalog.db.executemany("INSERT OR IGNORE INTO missing VALUES (?, ?)", rows)


def missing_spelled_like(catalog: Catalog, spelling: str) -> Iterator[str]:
    """Return the missing names for which `spelling` could be the suggestion."""
    sql = "SELECT name FROM missing WHERE key = ?"
    names = {name for key in spelling_keys(spelling) for name in catalog.column(sql, key)}
    return (name for name in names if spelling_distance(name, spelling) is not None)


class Namer:
    """Finds the note that a person named, which is looser than resolving a link.

    It tries a link, then an alias, title or slug, then a record number such as `ADR-0004`.
    """

    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._files = cache(self._user_files)
        self._records: dict[str, dict[str, list[str]]] = {}

    def find(self, name: str, source: str = "") -> str | None:
        key = lookup_name(name)
        if linked := resolve(name, source, self._files(key)).target:
            return linked
        spelled = spelled_like(self._catalog, key)
        same = {match.path for match in spelled if not match.distance and match.path != source}
        if len(same) == 1:
            return same.pop()
        if number := record_named(key):
            numbered = self._records_beside(source).get(number, [])
            return numbered[0] if len(numbered) == 1 else None
        return None

    def file_named(self, name: str) -> str | None:
        """Find a file by name, but never take an unread file's path for a namesake."""
        return None if "/" in name and why_outside(self._catalog, name) else self.find(name)

    def is_linked(self, name: str) -> bool:
        """Whether any link looks this name up, found or not."""
        return bool(self._catalog.value("SELECT 1 FROM links WHERE name = ?", lookup_name(name)))

    def _user_files(self, name: str) -> Candidates:
        """Return the files with this name, less generated ones, which come and go."""
        paths = named(self._catalog, name)
        return Candidates(path for path in paths if not path.startswith(f"{layout.GENERATED}/"))

    def _records_beside(self, source: str) -> dict[str, list[str]]:
        folder = layout.folder_of(source)
        if folder not in self._records:
            records = self._records[folder] = {}
            for path in notes.beside(self._catalog, source):
                if number := record_number_of(path):
                    records.setdefault(number, []).append(path)
        return self._records[folder]


def record_named(key: str) -> str | None:
    """Return the number in a lookup name such as `adr-0004` that holds nothing else."""
    number = _RECORD_NUMBER.fullmatch(key)
    return number[1] if number else None


def record_number_of(path: str) -> str | None:
    number = _RECORD_NUMBER.match(lookup_name(path))
    return number[1] if number else None


def note_named(catalog: Catalog, name: str) -> str:
    """Return the path of the file that a person named. Raises VaultError if there is none."""
    if path := Namer(catalog).file_named(name):
        return path
    if outside := why_outside(catalog, name):
        raise VaultError(outside)
    near = spelled_like(catalog, lookup_name(name))
    raise VaultError(
        f"no file is named {name}" + (f"; did you mean {near[0].path}?" if near else "")
    )


def read_note_named(catalog: Catalog, name: str) -> str:
    """Return the path of the named file. Raises VaultError unless vaultd reads it."""
    path = note_named(catalog, name)
    if unread := why_unread(catalog, path):
        raise VaultError(unread)
    return path
