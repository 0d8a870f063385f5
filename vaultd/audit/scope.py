"""Decides which notes an audit covers: those that people correct, within `--only` and `--since`."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import NamedTuple

from vaultd import layout
from vaultd.audit.verdicts import line_key
from vaultd.code.index import words_of
from vaultd.config.settings import matches
from vaultd.notes.model import MAX_NOTE_BYTES
from vaultd.sources.git import repository_of
from vaultd.sources.git_snapshot import Blobs, committed
from vaultd.sources.source import Source, UnreadableError
from vaultd.sources.tree import WorkingTree
from vaultd.store.catalog import Catalog
from vaultd.text.languages import words
from vaultd.text.unicode import decode

_DATED = re.compile(r"(?<!\d)20\d\d[-_/]?[01]\d[-_/]?[0-3]\d(?!\d)")
_LANGUAGE = r"([a-z]{2})(?:[-_][a-z]{2,4})?"
_LANGUAGE_IN_NAME = re.compile(rf"[-_.]{_LANGUAGE}(?=\.md$)", re.IGNORECASE)
_LANGUAGE_FOLDER = re.compile(rf"(?<![^/])(?:(?:i18n|locales?|translations)/)?{_LANGUAGE}/", re.I)


class Scope(NamedTuple):
    """What an audit is for. The default is the whole vault, with notes read against each other."""

    only: frozenset[str] | None = None  # paths of files
    since: str = ""  # a commit's id
    code: bool = False  # notes are read against the code

    @property
    def is_whole(self) -> bool:
        return self.only is None and not self.since and not self.code


class Changed(NamedTuple):
    """The files that differ from a commit, and the keys of the lines that they had in it."""

    paths: set[str]
    old_keys: set[str]


def left_out(catalog: Catalog) -> dict[str, str]:
    """Return the notes that nobody corrects, with their kinds, except those in `audit.include`."""
    config, generated = catalog.config, dict(catalog.run("SELECT path, generated FROM notes"))
    found = dict.fromkeys(_translations(generated.keys()), "translation")
    for path, is_generated in generated.items():
        if config.is_source(path):
            found[path] = "raw source"
        elif config.is_wiki_log(path) or layout.is_changelog(path):
            found[path] = "log"
        elif is_generated:
            found[path] = "generated note"
    return {path: what for path, what in found.items() if not matches(config.audit_include, path)}


def left_out_against_code(catalog: Catalog) -> dict[str, str]:
    """Return `left_out`, plus plans and dated records, which today's code cannot make false."""
    found = {
        path: "planned or past note"
        for path in catalog.column("SELECT path FROM notes")
        if _DATED.search(path) or not words("audit", "not of today").isdisjoint(words_of(path))
        if not matches(catalog.config.audit_include, path)
    }
    return found | left_out(catalog)


def _translations(paths: Collection[str]) -> Iterator[str]:
    """Find the notes that have a language's code in their path, and an original beside them."""
    languages, in_folders = words("audit", "languages"), []
    for path in paths:
        for pattern in (_LANGUAGE_IN_NAME, _LANGUAGE_FOLDER):
            for code in (c for c in pattern.finditer(path) if c[1].lower() in languages):
                before, after = path[: code.start()], path[code.end() :]
                english = code[0][: code.start(1) - code.start()] + "en" + "/" * ("/" in code[0])
                if before + after not in paths and before + english + after not in paths:
                    continue
                if pattern is _LANGUAGE_IN_NAME:
                    yield path
                else:
                    in_folders.append((path[: code.end()], path))
    # A folder needs two translations to count: `it/README.md` alone may be the IT department's.
    sizes = Counter(folder for folder, _ in in_folders)
    yield from (path for folder, path in in_folders if sizes[folder] > 1)


def changed_since(tree: WorkingTree, commit: str, paths: Iterable[str]) -> Changed:
    """Compare these files with a commit. A line that only moved, even between files, is old."""
    changed, paths = Changed(set(), set()), set(paths)
    with closing(Blobs(repository_of(Path(tree.root)))) as blobs:
        then = committed(blobs, tree, commit)
        had = then.listing(None)
        gone = had.keys() - paths
        for path in (*paths, *filter(layout.is_markdown, gone)):
            old = _content(then, path) if path in had else b""
            if old != _content(tree, path):
                changed.paths.add(path)
                changed.old_keys.update(map(line_key, decode(old).text.split("\n")))
    return changed


def _content(source: Source, path: str) -> bytes:
    with suppress(UnreadableError):
        return source.read(path, MAX_NOTE_BYTES) or b""
    return b""
