"""Each note's title and summary, and what keeps a file from being read."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import TYPE_CHECKING, NamedTuple

from vaultd import layout
from vaultd.config.settings import Config
from vaultd.model import Kind, Place, Problem
from vaultd.sources.source import BLOCKED, SKIPPED, TARGET_ONLY
from vaultd.store import due, findings
from vaultd.store.catalog import Catalog
from vaultd.store.check import Check, File, FileChange, Touched, is_left_alone, is_quiet
from vaultd.store.findings import Record, raised
from vaultd.store.fragments import key_of
from vaultd.text.secrets import has_label, mask_known, secrets_in

if TYPE_CHECKING:
    from vaultd.notes.model import Note

UNREADABLE = Kind(
    "unreadable",
    "warning",
    report="health",
    title="Unreadable files",
    meaning="A file cannot be read as it is.",
    remedy="Mend the cause, or list the file under `ignore:`.",
)
BAD_FRONTMATTER = Kind(
    "bad-frontmatter",
    "warning",
    report="health",
    title="Bad frontmatter",
    meaning="A note's frontmatter cannot be used.",
    remedy="Correct the line. The rest of the note is indexed.",
)
UNMERGED = Kind(
    "unmerged",
    "warning",
    report="health",
    title="Unfinished merges",
    meaning="A note holds merge markers, or is a sync tool's conflict copy.",
    remedy="Keep what is right of both versions, then delete the markers or the copy.",
)

_KINDS = {kind.name: kind for kind in (UNREADABLE, BAD_FRONTMATTER, UNMERGED)}

_SCHEMA = """
CREATE TABLE notes (
    path TEXT NOT NULL UNIQUE,
    top_folder TEXT NOT NULL,
    title TEXT NOT NULL,
    summary TEXT NOT NULL,
    quiet INTEGER NOT NULL,  -- raises no findings
    opts_out INTEGER NOT NULL,  -- is given to no model
    generated INTEGER NOT NULL
);
CREATE INDEX notes_by_folder ON notes (top_folder);

-- The files that should be read and cannot be, such as those that are too large.
CREATE TABLE unread (path TEXT PRIMARY KEY) WITHOUT ROWID;
"""


class Description(NamedTuple):
    title: str
    summary: str
    quiet: bool
    opts_out: bool
    generated: bool


class _Extract(NamedTuple):
    description: Description
    problems: tuple[Problem, ...]
    secrets: set[tuple[int, str]]  # with their lines
    is_unread: bool


def _extract(note: Note, config: Config) -> _Extract:
    quiet, secrets = is_quiet(note, config), set(_labelled_secrets(note))
    title, summary = (mask_known(t, (s for _, s in secrets)) for t in (note.title, note.summary))
    description = Description(title, summary, quiet, bool(note.opt_out), note.is_generated)
    if is_left_alone(note, config):
        return _Extract(description, (), secrets, is_unread=False)
    return _Extract(description, note.problems, secrets, is_unread=not note.is_read)


def _labelled_secrets(note: Note) -> Iterator[tuple[int, str]]:
    """Yield the line and text of each secret that has a label such as "Password:".

    They are stored so that a quotation which omits the label can still be masked.
    """
    texts = [
        (given.line, v, f"{key}:") for key, given in note.properties.items() for v in given.values
    ]
    before = ""
    for passage in note.passages:
        texts.append((passage.line, passage.text, passage.lead or before))
        before = passage.text if passage.text.rstrip("*_").endswith(":") else ""
    if has_label("\n".join(chain((text for _, text, _ in texts), note.properties))):
        for first, text, lead in texts:
            for line, row in enumerate(text.split("\n") if has_label(lead + text) else (), first):
                yield from ((line, secret) for secret in secrets_in(row, lead))


def _store(catalog: Catalog, touched: Touched, file: File, extract: _Extract | None) -> None:
    path, old = file.path, described(catalog, file.path) if file.known else None
    new, problems, secrets, is_unread = extract or (None, (), (), False)
    if old:
        catalog.run("DELETE FROM secrets WHERE path = ?", path)
    if secrets:
        rows = ((path, line, secret) for line, secret in secrets)
        catalog.db.executemany("INSERT INTO secrets VALUES (?, ?, ?)", rows)
    if old != new:
        if new:
            sql = "INSERT OR REPLACE INTO notes VALUES (?, ?, ?, ?, ?, ?, ?)"
            catalog.run(sql, path, layout.top_folder(path), *new)
        else:
            catalog.run("DELETE FROM notes WHERE path = ?", path)
        due.mark(catalog, "index", [path])
        touched.neighbours.add(path)
    last = old if file.digest is None else new
    identity, title = file.stamp.partition("/")[0], last.title if last else ""
    touched.files.append(FileChange(path, file.known, file.digest, identity, title))
    if file.fault and not catalog.config.leaves_alone(path):
        problems = (Problem("unreadable", 1, f"cannot be read: {file.fault}"),)
        is_unread = True
    if file.known or is_unread:
        _store_unread(catalog, path, is_unread)
    findings.replace(catalog, key_of("file", path), from_problems(catalog.config, path, problems))


def _store_unread(catalog: Catalog, path: str, is_unread: bool) -> None:
    sql = (
        "INSERT OR IGNORE INTO unread VALUES (?)"
        if is_unread
        else "DELETE FROM unread WHERE path = ?"
    )
    if catalog.run(sql, path).rowcount:
        for report in ("broken-links", "conflicts"):  # whose summaries count them
            due.mark(catalog, report)


def unread(catalog: Catalog) -> list[str]:
    """Return the files that no check has seen, because they cannot be read."""
    return catalog.column("SELECT path FROM unread ORDER BY path")


def from_problems(config: Config, path: str, problems: Iterable[Problem]) -> Iterator[Record]:
    seen: Counter[str] = Counter()
    for kind, line, message in problems:
        seen[message] += 1
        place = Place(path, line, "")
        yield from raised(config, _KINDS[kind], place, message, (message, seen[message]))


def described(catalog: Catalog, path: str) -> Description | None:
    """Return a note's description, or None if the file is not a note or is not read."""
    sql = "SELECT title, summary, quiet, opts_out, generated FROM notes WHERE path = ?"
    rows = catalog.rows(sql, path)
    return Description(*rows[0]) if rows else None


def paths(catalog: Catalog) -> list[str]:
    return catalog.column("SELECT path FROM notes")


def raises_findings(catalog: Catalog, path: str) -> bool:
    return not catalog.value("SELECT quiet FROM notes WHERE path = ?", path)


def beside(catalog: Catalog, path: str) -> list[str]:
    """Return the notes in the same folder as `path`."""
    near = catalog.column("SELECT path FROM notes WHERE top_folder = ?", layout.top_folder(path))
    return [other for other in near if layout.folder_of(other) == layout.folder_of(path)]


def count_by_top_folder(catalog: Catalog) -> dict[str, int]:
    return dict(catalog.run("SELECT top_folder, count(*) FROM notes GROUP BY top_folder"))


CHECK = Check("notes", tuple(_KINDS.values()), _SCHEMA, _extract, _store)


_NO_NOTE = "it is not a markdown note, a canvas or a fact log, so only links to it are checked"


def why_unread(catalog: Catalog, path: str) -> str:
    """Return a sentence that says why a file or folder is not read, or "" if nothing stops it."""
    cause = _outside(catalog, path) or _passed_over(catalog, path)
    return cause and f"{path} is not read: {cause}"


def why_outside(catalog: Catalog, path: str) -> str:
    """Return a sentence that says why a path is not in the vault at all, or "" if it is."""
    cause = _outside(catalog, path)
    return cause and f"{path} is not read: {cause}"


def _outside(catalog: Catalog, path: str) -> str:
    path = path.removeprefix("./").rstrip("/")
    if path in ("", ".") or layout.is_ask(path):
        return ""
    if path.startswith("../") or path == "..":
        return "it is outside the vault; name a folder that holds it with --vault"
    for part in (*reversed(list(layout.folders_of(path))), path):
        name, stamp = layout.file_name(part), _stamp(catalog, part)
        include = f"add `include: [{part}]` to {layout.CONFIG}"
        if name in (layout.GENERATED, ".git") or part == layout.BACKLINKS:
            return "it is git's own" if name == ".git" else ""
        if not catalog.config.coverage.holds(part) and not catalog.config.coverage.holds(path):
            is_other_file = _stamp(catalog, path) not in (None, SKIPPED) and not layout.is_note(
                path
            )
            return _NO_NOTE if is_other_file else f"{part} is hidden; {include}"
        if stamp == SKIPPED:
            return f"{part} is a git-ignored dependency or build folder, or a worktree; {include}"
    return ""


def _passed_over(catalog: Catalog, path: str) -> str:
    config, stamp = catalog.config, _stamp(catalog, path)
    if path.partition("/")[0] in (layout.GENERATED, layout.BACKLINKS) and not layout.is_ask(path):
        return "vaultd writes it"
    if config.ignores(path) or (stamp is None and config.ignores(f"{path.rstrip('/')}/")):
        return f"`ignore` in {layout.CONFIG} covers it; take it out of that list"
    if stamp is None:
        for folder in layout.folders_of(path):
            if (above := _stamp(catalog, folder)) and above[0] in (TARGET_ONLY, BLOCKED):
                return f"{folder} is a symlink, a submodule or unreadable; see --follow-symlinks"
        return ""
    if stamp == TARGET_ONLY:
        cause = "it is a symlink, so ask about what it leads to; or a sparse checkout leaves it out"
        return cause if layout.is_note(path) else ""
    is_log = path.lower().startswith(f"{config.facts_folder.lower()}/")
    is_log &= path.lower().endswith(".jsonl")
    if is_log or config.coverage.is_note(path):
        return ""
    if layout.is_note(path):
        return f"Obsidian does not take it for a note; add `include: [{path}]` to {layout.CONFIG}"
    return _NO_NOTE


def _stamp(catalog: Catalog, path: str) -> str | None:
    stamp: str | None = catalog.value("SELECT stamp FROM files WHERE path = ?", path)
    return stamp
