"""Finds the pages of a wiki that are stale, because a later commit changed one of their sources."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import closing, suppress
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from vaultd import layout
from vaultd.errors import VaultError
from vaultd.lineage.standing import STALE
from vaultd.links.stored import links_under
from vaultd.model import Place
from vaultd.notes.model import MAX_NOTE_BYTES
from vaultd.notes.parse import frontmatter_and_body
from vaultd.sources.git import history_mark, repository_if_any
from vaultd.sources.git_snapshot import Blobs, writes
from vaultd.sources.source import UnreadableError
from vaultd.store import findings, notes, standing
from vaultd.store.catalog import Catalog
from vaultd.store.check import Check, Touched
from vaultd.store.findings import Detail, Record, raised
from vaultd.store.fragments import key_of
from vaultd.store.repository import SOURCES_HISTORY
from vaultd.text.unicode import decode

_SCHEMA = """
-- In a wiki, each commit that changed a source, and the last one that wrote each other note.
-- `age` counts commits back from HEAD. `old` and `new` are the ids of the content.
CREATE TABLE source_changes (
    path TEXT, age INTEGER, commit_id TEXT, old TEXT, new TEXT, PRIMARY KEY (path, age)
) WITHOUT ROWID;
CREATE TABLE page_ages (path TEXT PRIMARY KEY, age INTEGER NOT NULL) WITHOUT ROWID;
"""
# A page with no age is older than all the commits that were read.
_CHANGED_SINCE = """
    SELECT target, name, commit_id, old, new FROM edges JOIN source_changes ON path = target
    WHERE source = ?1 AND +resolved
        AND age < ifnull((SELECT age FROM page_ages WHERE page_ages.path = ?1), 1e9)
    ORDER BY target, age, name
"""


class _Change(NamedTuple):
    """All that has happened to a source since a page was last written."""

    source: str
    name: str  # under which the page links to it
    commit: str  # the last
    old: str
    new: str


def _recheck(catalog: Catalog, touched: Touched) -> None:
    if not catalog.config.wiki:
        return
    pages = touched.neighbours.union(file.path for file in touched.files)
    if (mark := history_mark(touched.root)) != catalog.recall(SOURCES_HISTORY):
        catalog.remember(SOURCES_HISTORY, mark)
        _read_history(catalog, touched.root)
        pages.update(notes.paths(catalog))
    changes = {page: list(_changes(catalog, page)) for page in pages}
    stale: dict[str, list[Record]] = {}
    if any(changes.values()) and (repository := repository_if_any(Path(touched.root))):
        with closing(Blobs(repository)) as blobs:
            for page in filter(changes.get, sorted(pages)):
                if _is_as_committed(blobs, page, touched.read(page) or b""):
                    real = (change for change in changes[page] if _alters_the_text(blobs, change))
                    stale[page] = [r for change in real for r in _stale(catalog, page, change)]
    for page in pages:
        findings.replace(catalog, key_of("sources", page), stale.get(page, ()))


def _read_history(catalog: Catalog, root: str) -> None:
    catalog.run("DELETE FROM source_changes")
    catalog.run("DELETE FROM page_ages")
    with suppress(VaultError):  # git refuses the repository, of which each command warns
        repository = repository_if_any(Path(root))
        if repository and (head := repository.commit("HEAD")):
            for write in writes(repository, head):
                if not catalog.config.is_source(write.path):
                    catalog.run("INSERT OR IGNORE INTO page_ages VALUES (?, ?)", *write[:2])
                elif write.old_blob.strip("0"):
                    catalog.run(
                        "INSERT OR IGNORE INTO source_changes VALUES (?, ?, ?, ?, ?)", *write
                    )


def _changes(catalog: Catalog, page: str) -> Iterator[_Change]:
    is_live = standing.of(catalog, page) == standing.LIVE and notes.raises_findings(catalog, page)
    if is_live and not catalog.config.wiki.is_index(page):
        for _, rows in groupby(catalog.rows(_CHANGED_SINCE, page), key=lambda row: row[0]):
            newest_first = [_Change(*row) for row in rows]
            yield newest_first[0]._replace(old=newest_first[-1].old)


def _is_as_committed(blobs: Blobs, page: str, data: bytes) -> bool:
    """Whether a page is as HEAD has it. One that was edited since is newer than any commit."""
    with suppress(VaultError, UnreadableError):
        if page.isprintable():
            in_head = f"HEAD:{blobs.repository.tracked_as(page)}"
            return decode(blobs.read(in_head, page, MAX_NOTE_BYTES)).text == decode(data).text
    return False


def _alters_the_text(blobs: Blobs, change: _Change) -> bool:
    """Whether more changed than spacing or frontmatter, where agents mark a source as taken in."""

    def words(blob: str) -> list[str]:
        text = decode(blobs.read(blob, change.source, MAX_NOTE_BYTES)).text
        return frontmatter_and_body(text)[1].split()

    if layout.is_markdown(change.source):
        with suppress(VaultError, UnreadableError):
            return words(change.old) != words(change.new)
    return change.old != change.new


def _stale(catalog: Catalog, page: str, change: _Change) -> Iterator[Record]:
    for link in [link for link, muted in links_under(catalog, page, change.name) if not muted][:1]:
        message = f"its source {change.source} changed after it, in commit {change.commit[:7]}"
        place, related = Place(page, link.line, link.context), (Place(change.source, 1, ""),)
        cause, remedy = "cite sources that have changed", "Take each change into its pages."
        detail = Detail(change.source, cause=cause, remedy=remedy)
        yield from raised(catalog.config, STALE, place, message, change.source, related, detail)


CHECK: Check[None] = Check("changed sources", schema=_SCHEMA, recheck=_recheck)
