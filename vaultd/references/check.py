"""Stores what each note names in the repository. Only the github dialect loads the rest."""

from __future__ import annotations

from vaultd.config.settings import Config
from vaultd.notes.model import Note
from vaultd.references.kinds import BROKEN_REFERENCE
from vaultd.store.catalog import Catalog, packed
from vaultd.store.check import Check, File, Touched

_SCHEMA = """
CREATE TABLE note_references (source TEXT NOT NULL UNIQUE, found BLOB NOT NULL);

-- Each question that checking a note put to the repository. A new answer has it checked again.
CREATE TABLE reference_questions (
    question TEXT, source TEXT, PRIMARY KEY (question, source)
) WITHOUT ROWID;
CREATE INDEX reference_questions_by_source ON reference_questions (source);

-- What git's history answered, by question. It is NULL for what the repository never had.
CREATE TABLE reference_fates (question TEXT PRIMARY KEY, fate BLOB) WITHOUT ROWID;

-- The scripts of each package.json and the like.
CREATE TABLE manifests (kind TEXT, path TEXT, lines BLOB NOT NULL, UNIQUE (kind, path));
"""


def _extract(note: Note, config: Config) -> bytes | None:
    if not config.coverage.github:
        return None
    from vaultd.references import mentions, names

    found = mentions.references_of(note), names.mentions_in(note)
    return packed([list(map(tuple, each)) for each in found]) if any(found) else None


def _store(catalog: Catalog, touched: Touched, file: File, found: bytes | None) -> None:
    if catalog.config.coverage.github:
        catalog.run("DELETE FROM note_references WHERE source = ?", file.path)
    if found:
        catalog.run("INSERT INTO note_references VALUES (?, ?)", file.path, found)


def _recheck(catalog: Catalog, touched: Touched) -> None:
    if catalog.config.coverage.github:
        from vaultd.references.broken import recheck

        recheck(catalog, touched)


CHECK = Check("references", (BROKEN_REFERENCE,), _SCHEMA, _extract, _store, _recheck)
