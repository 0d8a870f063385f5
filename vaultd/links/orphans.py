"""Finds orphans, which are notes with no link in or out, and attachments that nothing uses.

People delete unused attachments, so a file counts as used wherever its name is written: in a link
or an embed, but also in HTML, a plain property or a plugin's code block.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from html import unescape
from urllib.parse import unquote

from vaultd import layout
from vaultd.config.settings import Config
from vaultd.links import backlinks, targets
from vaultd.links.resolve import lookup_name
from vaultd.model import Kind, Place
from vaultd.notes.model import Note
from vaultd.store import findings, notes, standing
from vaultd.store.catalog import Catalog, inside
from vaultd.store.check import Check, File, Touched
from vaultd.store.findings import Record, raised
from vaultd.store.fragments import key_of
from vaultd.text.dates import is_period
from vaultd.text.unicode import composed

ORPHAN = Kind(
    "orphan",
    "info",
    report="health",
    title="Orphans",
    meaning="Nothing links to a note, and it links to nothing.",
    remedy="No link leads to or from these. Link each from a related note.",
    is_about_a_file=True,
    is_minor=True,
)

UNUSED_ATTACHMENT = Kind(
    "unused-attachment",
    "info",
    report="health",
    title="Unused attachments",
    meaning="No note or canvas uses a file.",
    remedy="No note or canvas names these. Embed each, or delete it if nothing else needs it.",
    is_about_a_file=True,
    is_minor=True,
)

# People and agents open these notes by their names, so they need no link.
FOR_AGENTS = ("agents", "claude", "gemini")
FOUND_BY_NAME = (targets.README, *FOR_AGENTS)

_LISTED_SCHEMA = """
-- The folders that a Dataview query or a base lists, and the file that it is in.
CREATE TABLE listed_folders (folder TEXT, path TEXT, PRIMARY KEY (folder, path)) WITHOUT ROWID;
"""

_SCHEMA = """
CREATE TABLE named_attachments (name TEXT, source TEXT, PRIMARY KEY (name, source)) WITHOUT ROWID;
CREATE INDEX named_attachments_by_source ON named_attachments (source);
"""
# What Obsidian can embed, other than notes, canvases and bases.
_EXTENSION = re.compile(
    r"\.(?:avif|bmp|gif|jpe?g|png|svg|webp|3gp|flac|m4a|mp3|ogg|wav|mkv|mov|mp4|ogv|webm|pdf)\b",
    re.IGNORECASE,
)
_BEFORE_NAME = re.compile(r'[/\\"<>|\n]')
_WORD_START = re.compile(r"(?<![^\s(\[='`:,*])\S")
_LONGEST_NAME = 255


def _recheck_orphans(catalog: Catalog, touched: Touched) -> None:
    for path in sorted(touched.neighbours):
        findings.replace(catalog, key_of("orphan", path), _orphan(catalog, path))


def replace_listed(catalog: Catalog, touched: Touched, path: str, folders: set[str]) -> None:
    """Store the folders that a file's queries list. The notes in them are no orphans."""
    old = set(catalog.column("SELECT folder FROM listed_folders WHERE path = ?", path))
    catalog.run("DELETE FROM listed_folders WHERE path = ?", path)
    catalog.db.executemany("INSERT INTO listed_folders VALUES (?, ?)", ((f, path) for f in folders))
    sql = "SELECT path FROM notes WHERE path > ? AND path < ?"
    touched.neighbours.update(*(catalog.column(sql, *inside(folder)) for folder in old ^ folders))


def _orphan(catalog: Catalog, path: str) -> Iterator[Record]:
    config, sql = catalog.config, "SELECT 1 FROM listed_folders WHERE folder = ?"
    if backlinks.is_linked(catalog, path) or _needs_no_link(config, path):
        return
    if any(catalog.value(sql, folder) for folder in layout.folders_of(path)):
        return
    note = notes.described(catalog, path)
    if note and not note.quiet and standing.of(catalog, path) == standing.LIVE:
        message = "nothing links here, and it links to nothing"
        yield from raised(config, ORPHAN, Place(path, 1, ""), message)


def _needs_no_link(config: Config, path: str) -> bool:
    """Whether a note is found by its date or its name, as a daily note or a README is."""
    folders = tuple(f"{folder.lower()}/" for folder in config.daily_folders)
    is_daily = composed(path).lower().startswith(folders) or is_period(layout.stem(path))
    return is_daily or lookup_name(path) in FOUND_BY_NAME or config.wiki.is_index(path)


def _attachments_named(note: Note, config: Config) -> set[str]:
    if config.coverage.github:
        return set()
    values = (value for each in note.properties.values() for value in each.values)
    text = "\n".join([*values, *(passage.text for passage in note.passages)])
    return {
        name for found in _EXTENSION.finditer(text) for name in names_ending_at(text, found.end())
    }


def names_ending_at(text: str, end: int) -> Iterator[str]:
    """Yield each file name that may end at `end`. One with spaces could start at any word."""
    written = _BEFORE_NAME.split(text[max(0, end - _LONGEST_NAME) : end])[-1]
    for start in _WORD_START.finditer(written):
        name = written[start.start() :]
        yield from map(lookup_name, (name, unquote(unescape(name))))


def _store_attachments_named(
    catalog: Catalog, touched: Touched, file: File, names: set[str] | None
) -> None:
    old = set(catalog.column("SELECT name FROM named_attachments WHERE source = ?", file.path))
    new = names or set()
    sql = "DELETE FROM named_attachments WHERE name = ? AND source = ?"
    catalog.db.executemany(sql, ((name, file.path) for name in old - new))
    sql = "INSERT INTO named_attachments VALUES (?, ?)"
    catalog.db.executemany(sql, ((name, file.path) for name in new - old))
    for name in () if catalog.fresh else old ^ new:
        touched.neighbours.update(targets.named(catalog, name))


def _recheck_attachments(catalog: Catalog, touched: Touched) -> None:
    for path in sorted(touched.neighbours.union(file.path for file in touched.files)):
        if _EXTENSION.fullmatch(path[path.rfind(".") :]):
            findings.replace(catalog, key_of("unused", path), _unused_attachment(catalog, path))


def _unused_attachment(catalog: Catalog, path: str) -> Iterator[Record]:
    config = catalog.config
    if config.coverage.github or config.ignores(path) or config.leaves_alone(path):
        return
    is_named = catalog.value("SELECT 1 FROM named_attachments WHERE name = ?", lookup_name(path))
    if targets.has(catalog, path) and not is_named and not backlinks.sources_of(catalog, path):
        yield from raised(
            config, UNUSED_ATTACHMENT, Place(path, 1, ""), "no note or canvas uses it"
        )


CHECK: Check[None] = Check("orphans", (ORPHAN,), _LISTED_SCHEMA, recheck=_recheck_orphans)


ATTACHMENTS_CHECK = Check(
    "attachments",
    (UNUSED_ATTACHMENT,),
    _SCHEMA,
    _attachments_named,
    _store_attachments_named,
    _recheck_attachments,
)
