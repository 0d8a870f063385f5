"""Reading the files that changed, storing what they say, and checking again what that touches.

A first index is the same update, from an empty catalog.
"""

from __future__ import annotations

import hashlib
from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from functools import partial
from typing import Any

from vaultd import layout
from vaultd.config.settings import Config
from vaultd.config.vault_files import Coverage
from vaultd.features import CHECKS, KINDS, OUTPUTS
from vaultd.links import targets
from vaultd.memory.fact_log import subject_of
from vaultd.notes.model import MAX_NOTE_BYTES
from vaultd.notes.parse import parse_note
from vaultd.parallel import parallel_map
from vaultd.pipeline.scan import SETTLED, Changes, known_digest
from vaultd.sources.ignored import ignored_from_top
from vaultd.sources.source import (
    BLOCKED,
    EVICTED,
    SKIPPED,
    TARGET_ONLY,
    UNSETTLED,
    Source,
    UnreadableError,
)
from vaultd.store import due, findings, repository
from vaultd.store.catalog import Catalog, Meanwhile
from vaultd.store.check import Check, File, RepositoryChanges, Touched
from vaultd.store.workspace import Progress

_OWNING = [check for check in CHECKS if check.owns]


def update(
    catalog: Catalog,
    source: Source,
    changes: Changes,
    progress: Progress,
    meanwhile: Meanwhile | None = None,
) -> None:
    """Store what each file now says, then derive again whatever that touches."""
    read = partial(_read_from_top, catalog, source)
    ignored = partial(ignored_from_top, catalog.config.coverage.repository or source.root)
    in_repository = RepositoryChanges(read, ignored)
    touched = Touched(in_repository, partial(_read, source), source.root, catalog.is_new_day())
    touched.set_aside = findings.bring_back(catalog)
    catalog.remember(SETTLED, "")
    if catalog.has_new_severities():
        _regrade(catalog, touched)
    if catalog.fresh:
        _start(catalog, touched)
    for path in changes.removed:
        _store(catalog, touched, File(path, "", known_digest(catalog, path), None), {})
    for done, (file, extracts) in enumerate(parse(catalog, source, changes.stale), 1):
        _store(catalog, touched, file, extracts)
        progress("Reading notes", done, len(changes.stale))
    if meanwhile:
        meanwhile(catalog)
    for check in CHECKS:
        if check.recheck:
            check.recheck(catalog, touched)
    catalog.remember("day", catalog.today.isoformat())


def _read_from_top(catalog: Catalog, source: Source, path: str) -> bytes | None:
    is_file = repository.kind_of(catalog, path) == "file"
    return _read(source, catalog.config.coverage.from_vault(path)) if is_file else None


def _read(source: Source, path: str) -> bytes | None:
    with suppress(UnreadableError):
        return source.read(path, MAX_NOTE_BYTES)
    return None


def _regrade(catalog: Catalog, touched: Touched) -> None:
    for kind in KINDS.values():
        findings.regrade(catalog, kind)
    touched.set_aside = True  # severity decides which findings a verdict replaces
    catalog.remember("severities", repr(catalog.config.severities))
    catalog.remember("kinds off", " ".join(catalog.config.kinds_off))


def _start(catalog: Catalog, touched: Touched) -> None:
    for output in OUTPUTS:
        due.mark(catalog, output.name)
        # Register outputs as link targets now, so that no link depends on what is published yet.
        for path in output.paths:
            targets.add(catalog, touched, path)


def _store(catalog: Catalog, touched: Touched, file: File, extracts: dict[str, object]) -> None:
    path, coverage = file.path, catalog.config.coverage
    if file.digest != file.known and not touched.new_day:  # as it is for a first index, too
        catalog.replaced[path] = file.known
    if file.digest is None:
        last_stamp = catalog.value("SELECT stamp FROM files WHERE path = ?", path)
        file = file._replace(stamp=last_stamp or "")
        catalog.run("DELETE FROM files WHERE path = ?", path)
    else:
        catalog.run("INSERT OR REPLACE INTO files VALUES (?, ?, ?)", path, file.stamp, file.digest)
    owner = owner_of(path)
    if coverage.github and not owner:
        touched.repository.written.add(coverage.from_top(path))
    # To the checks, a file that the vault does not hold counts as absent.
    if not is_in_vault(coverage, path, file.known):
        file = file._replace(known=None)
    if not is_in_vault(coverage, path, file.digest):
        file = file._replace(digest=None)
    if file.digest == file.known:
        return
    for check in [owner] if owner else (check for check in CHECKS if not check.owns):
        if check.store and (file.known or extracts.get(check.name, True)):
            check.store(catalog, touched, file, extracts.get(check.name))


PARALLEL_FROM = 400  # files; below this, starting workers costs more than they save
MAX_LOG_BYTES = 256 * 2**20
BATCH_FILES, BATCH_BYTES = 100, 2**20

Parsed = tuple[File, dict[str, object]]  # with each check's extract, by its name


def parse(catalog: Catalog, source: Source, stale: dict[str, str]) -> Iterator[Parsed]:
    """Read and parse the changed files, on all cores when they are many."""
    batches = _batches(_read_file(catalog, source, path, stale[path]) for path in sorted(stale))
    work = partial(_parse_batch, catalog.config)
    if len(stale) < PARALLEL_FROM:
        done: Iterator[list[Parsed]] = map(work, batches)
    else:
        done = parallel_map(work, batches)
    for batch in done:
        yield from batch


def owner_of(path: str) -> Check[Any] | None:
    return next((check for check in _OWNING if check.owns and check.owns(path)), None)


def is_in_vault(coverage: Coverage, path: str, digest: str | None) -> bool:
    """Whether the vault holds a file, which is otherwise only a name in the repository."""
    return digest != SKIPPED and coverage.holds(path)


def _read_file(catalog: Catalog, source: Source, path: str, stamp: str) -> File:
    config, known = catalog.config, None if catalog.fresh else known_digest(catalog, path)
    # A file that is never read gets, as its digest, the part of its stamp that a rename keeps.
    file = File(path, stamp, known, digest=stamp.partition("/")[0])
    is_message = owner_of(path) is not None
    if stamp == TARGET_ONLY or (config.ignores(path) and not is_message):
        return file
    if not is_in_vault(config.coverage, path, stamp):
        return file
    if stamp.startswith(BLOCKED):
        return file._replace(fault=stamp.removeprefix(BLOCKED))
    is_log = subject_of(path, config.facts_folder) is not None
    if not (is_log or is_message or config.coverage.is_note(path)):
        return file
    try:
        data = source.read(path, MAX_LOG_BYTES if is_log else MAX_NOTE_BYTES)
    except UnreadableError as error:
        # No stamp, so that it is tried again: the cause may pass without the file changing.
        if str(error) == EVICTED and known and not known.startswith(BLOCKED):
            return File(path, "", known, known)  # keep what was last read from it
        return File(path, "", known, f"{BLOCKED}{error}", fault=str(error))
    if data is None:
        return file._replace(digest=None)
    if is_message:  # the stamp is in the digest, so saving a request unchanged asks it again
        return File(path, stamp, known, stamp.partition(UNSETTLED)[0] + content_digest(data), data)
    modified = (
        date.fromtimestamp(source.modified(path)).isoformat() if config.agent_of(path) else ""
    )
    # Empty files all hash alike, so their stamps are used to follow renames.
    digest = f"{content_digest(data) if data else file.digest}{modified}"
    return File(path, stamp, known, digest, None if digest == known else data, modified=modified)


def content_digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:24]


def _batches(files: Iterator[File]) -> Iterator[list[File]]:
    batch: list[File] = []
    size = 0
    for file in files:
        batch.append(file)
        size += len(file.data or b"")
        if len(batch) >= BATCH_FILES or size >= BATCH_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _parse_batch(config: Config, files: list[File]) -> list[Parsed]:
    return [_parse(config, file) for file in files]


def _parse(config: Config, file: File) -> Parsed:
    if file.data is None or not layout.is_note(file.path) or owner_of(file.path):
        return file, {}
    note = parse_note(file.path, file.data, github=config.coverage.github)
    extracts = {check.name: check.extract(note, config) for check in CHECKS if check.extract}
    return file._replace(data=None), extracts
