"""Finds the folders that a Dataview query or a base reads, and that are gone. No query is run."""

from __future__ import annotations

import json
import marshal
import os
import re
from collections import Counter
from collections.abc import Callable, Iterator
from functools import cache, partial

from vaultd import layout
from vaultd.config.settings import Config
from vaultd.links import orphans, targets
from vaultd.links.resolve import fold, lookup_name
from vaultd.links.spelling import spelling_distance
from vaultd.model import Place
from vaultd.notes.model import Note
from vaultd.references.kinds import BROKEN_REFERENCE
from vaultd.store import findings, privacy, standing
from vaultd.store.catalog import Catalog, inside, packed
from vaultd.store.check import Check, File, Touched, is_quiet
from vaultd.store.findings import Detail, Record, raised
from vaultd.store.repository import EMPTY_FOLDERS, has_new_folders
from vaultd.text.unicode import decode
from vaultd.text.wording import clip

_SCHEMA = """
CREATE TABLE queried_folders (path TEXT PRIMARY KEY, folders BLOB NOT NULL) WITHOUT ROWID;
"""
_LONGEST_QUERY = 100_000  # characters
_STRING = r'"(?:\\.|[^"\\\n])*"'
# Strings and links are matched so that no word in one is taken for a keyword.
_DATAVIEW_TOKEN = re.compile(
    rf"""(?P<string>{_STRING}) | \[\[.*?\]\] | //.* | csv\(.*?\)
       | [-!]\s*(?:{_STRING}|\([^()]*\))  # left out, which a missing folder is anyway
       | (?<![\w.\#/-])(?P<keyword>from|where|sort|group|flatten|limit)(?![\w/-])""",
    re.IGNORECASE | re.VERBOSE,
)
_PAGES_CALL = re.compile(r"""^(?![ \t]*//).*?\bdv\.pages\(\s*(['`])([^'`\n$]*)\1\s*\)""", re.M)
_IN_FOLDER = re.compile(
    r"""(?<![!\w.])file\.(?:inFolder\(|folder\s*==)\s*\\?(["'])(?P<folder>[^"'\\\n]*)\\?\1"""
)
_NOT = re.compile(r"[ -]*not:")
_NO_FOLDER = re.compile(r"\{\{|<%|[:\\]")  # a template's slot, or no path in a vault

_Read = tuple[int, str, str]  # a line, the folder that it reads, and its text


def _extract(note: Note, config: Config) -> list[_Read]:
    reads: list[_Read] = []
    for passage in note.passages:
        if passage.language in _READERS and not is_quiet(note, config):
            for row, folder, text in _reads(passage.language, passage.text):
                # In a canvas, all of a card is on one line.
                reads.append((min(passage.line + row, passage.end_line), folder, text))
    return [read for read in reads if read[0] not in note.muted_lines]


def _reads(language: str, query: str) -> Iterator[_Read]:
    lines = query.split("\n")
    for at, written in _READERS[language](query[:_LONGEST_QUERY]):
        row, folder = query.count("\n", 0, at), written.strip("/")
        if folder and layout.is_visible(folder) and not _NO_FOLDER.search(folder):
            yield row + 1, folder, clip(lines[row].strip(), 200)


def _in_dataview(query: str) -> Iterator[tuple[int, str]]:
    """Yield each folder of the FROM clause, with its offset."""
    clause = ""
    for token in _DATAVIEW_TOKEN.finditer(query):
        clause = (token["keyword"] or clause).lower()
        if token["string"] and clause == "from":
            yield token.start(), token["string"][1:-1]


def _in_script(script: str) -> Iterator[tuple[int, str]]:
    for call in _PAGES_CALL.finditer(script):
        yield from ((call.start(), folder) for _, folder in _in_dataview(f"from {call[2]}"))


def _in_base(base: str) -> Iterator[tuple[int, str]]:
    """Yield each folder that a base's filters ask for, and none under a `not:`."""
    negated_from = None  # the column of the `not:` that the line is under
    for line in re.finditer(r"^([ -]*)[^ \n#-].*", base, re.MULTILINE):
        column = len(line[1])
        if negated_from is None or column <= negated_from:
            negated_from = column if _NOT.match(line[0]) else None
        if negated_from is None:
            yield from ((line.start(), each["folder"]) for each in _IN_FOLDER.finditer(line[0]))


_READERS = {"dataview": _in_dataview, "dataviewjs": _in_script, "base": _in_base}


def _store(catalog: Catalog, touched: Touched, file: File, reads: list[_Read] | None) -> None:
    path, config = file.path, catalog.config
    is_base = path.lower().endswith(".base") and file.digest is not None
    if is_base and not (config.ignores(path) or config.leaves_alone(path)):
        reads = list(_reads("base", decode(touched.read(path) or b"").text))
    new = packed(reads) if reads else None
    if new != catalog.value("SELECT folders FROM queried_folders WHERE path = ?", path):
        catalog.run("DELETE FROM queried_folders WHERE path = ?", path)
        if new:
            catalog.run("INSERT INTO queried_folders VALUES (?, ?)", path, new)
        touched.names.add(lookup_name(path))
        orphans.replace_listed(catalog, touched, path, {read[1] for read in reads or ()})


def _recheck(catalog: Catalog, touched: Touched) -> None:
    """Check every query again, if any query, file or folder has come or gone."""
    if not (touched.names or touched.repository.names or has_new_folders(catalog, touched.root)):
        return
    on_disk: dict[str, bool] = {}
    all_folders = cache(partial(targets.folders, catalog))

    @cache
    def is_gone(folder: str) -> bool:
        sql = "SELECT 1 FROM files WHERE (path > ? AND path < ?) OR path IN (?, ?)"
        if catalog.value(sql, *inside(folder), folder, f"{folder}.md"):
            return False
        # With no `.obsidian/`, the vault that the query was written in may start at any folder.
        start = "" if catalog.config.coverage.github else "\n"
        if any(fold(f"\n/{each}").endswith(fold(f"{start}/{folder}")) for each in all_folders()):
            return False
        on_disk[folder] = os.path.isdir(os.path.join(touched.root, folder))  # but empty
        return not on_disk[folder]

    records: list[Record] = []
    alike = cache(lambda folder: _folders_like(catalog, folder, all_folders()))
    for path, blob in catalog.rows("SELECT path, folders FROM queried_folders"):
        gone = [read for read in marshal.loads(blob) if is_gone(read[1])]
        if gone and standing.of(catalog, path).state not in ("archived", "expired"):
            records += _records(catalog, path, gone, alike)
    findings.replace(catalog, "queries", records)
    catalog.remember(EMPTY_FOLDERS, json.dumps(on_disk))


def _records(
    catalog: Catalog, path: str, gone: list[_Read], alike: Callable[[str], dict[str, str]]
) -> Iterator[Record]:
    seen: Counter[str] = Counter()
    for line, folder, text in gone:
        seen[folder] += 1
        message = f"a query reads {folder}/, and there is no such folder"
        meant = [to for to, file in alike(folder).items() if privacy.may_name(catalog, path, file)]
        if len(meant) == 1:
            message += f"; did you mean {meant[0]}/?"
        place, identity = Place(path, line, text), ("query", folder, seen[folder])
        detail = Detail(f"{folder}/", alike(folder)[meant[0]] if len(meant) == 1 else "")
        yield from raised(catalog.config, BROKEN_REFERENCE, place, message, identity, (), detail)


def _folders_like(catalog: Catalog, gone: str, folders: set[str]) -> dict[str, str]:
    """Return the folders whose name is like that of one that is gone, each with a file in it."""
    name, coverage = layout.file_name(gone), catalog.config.coverage
    alike = (
        each for each in folders if spelling_distance(name, layout.file_name(each)) is not None
    )
    sql = """SELECT path FROM files WHERE path > ? AND path < ?
             ORDER BY path IN (SELECT path FROM private), path"""
    files = {to: catalog.value(sql, *inside(to)) for to in map(coverage.from_vault, alike)}
    return {folder: file for folder, file in files.items() if file}


CHECK = Check("queries", schema=_SCHEMA, extract=_extract, store=_store, recheck=_recheck)
