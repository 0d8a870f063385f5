"""Raises `outdated` for each verdict against code whose line and proof are both unchanged."""

from __future__ import annotations

import pickle
from collections.abc import Callable, Iterator
from functools import cache

from vaultd.audit import stored
from vaultd.audit.points import Found
from vaultd.audit.verdicts import Outdated, Proof
from vaultd.code import index
from vaultd.code.kinds import OUTDATED
from vaultd.code.outdated import outdated_record
from vaultd.code.outline import Outline
from vaultd.code.source import source_text
from vaultd.model import Place
from vaultd.notes.plain import plain_line
from vaultd.references.kinds import BROKEN_REFERENCE
from vaultd.store import findings, notes, privacy
from vaultd.store.catalog import Catalog
from vaultd.store.check import Check, Touched
from vaultd.store.findings import Record
from vaultd.text.wording import clip, printable

_OWNER = "code verdicts"
_WHY_CHARS = 400
_SCHEMA = """
-- Where the code that each verdict cites is now. None is code that has changed.
CREATE TABLE disproofs (file TEXT PRIMARY KEY, places BLOB NOT NULL) WITHOUT ROWID;
"""


def _recheck(catalog: Catalog, touched: Touched) -> None:
    for file in touched.verdicts:
        catalog.run("DELETE FROM disproofs WHERE file = ?", file)
    verdicts = stored.verdicts(catalog, Outdated)

    @cache
    def outline(path: str) -> Outline:
        return Outline(path, source_text(path, touched.repository.read(path) or b"") or "")

    # A line may have been judged more than once. A sure verdict speaks for the rest.
    by_line: dict[Found, tuple[Outdated, list[Place]]] = {}
    for file, verdict in sorted(verdicts.items(), key=lambda item: not item[1].sure):
        if not touched.repository.written.isdisjoint(paths := {e.path for e in verdict.excerpts}):
            catalog.run("DELETE FROM disproofs WHERE file = ?", file)
        if (lines := _lines(catalog, verdict)) and _may_stand(catalog, verdict, paths):
            code = _disproof(catalog, file, verdict, outline)
            if code is not None:
                by_line = dict.fromkeys(lines, (verdict, code)) | by_line
    records = (r for line, found in by_line.items() for r in _raised(catalog, line, *found))
    findings.replace(catalog, _OWNER, list(records))


def _may_stand(catalog: Catalog, verdict: Outdated, paths: set[str]) -> bool:
    """Whether what was missing still is, and the cited files may still be quoted."""
    from vaultd.audit.code_terms import is_missing

    from_vault = catalog.config.coverage.from_vault
    return all(is_missing(catalog, mention) for mention in verdict.missing) and all(
        index.has_file(catalog, path) and not privacy.why_withheld(catalog, from_vault(path))
        for path in paths
    )


def _lines(catalog: Catalog, verdict: Outdated) -> list[Found]:
    """Return the cited line as it is now: under the same headings, in its note or a renamed one."""
    cited = verdict.line
    alike = [
        line for line in stored.lines_with(catalog, cited.key) if line.section == cited.section
    ]
    is_gone = not notes.described(catalog, cited.path)
    return [line for line in alike if is_gone or line.path == cited.path]


def _disproof(
    catalog: Catalog, file: str, verdict: Outdated, outline_of: Callable[[str], Outline]
) -> list[Place] | None:
    """Return the cited rows of code, or None if any of the verdict's evidence has changed."""
    if blob := catalog.value("SELECT places FROM disproofs WHERE file = ?", file):
        kept: list[Place] | None = pickle.loads(blob)
        return kept
    starts = {excerpt: outline_of(excerpt.path).find(excerpt) for excerpt in verdict.excerpts}

    def place(proof: Proof) -> Place:
        outline, at = outline_of(proof.excerpt.path), (starts[proof.excerpt] or 0) + proof.offset
        path = catalog.config.coverage.from_vault(outline.path)
        return Place(path, outline.rows[at].number, outline.quotable(at))

    found = None if None in starts.values() else list(map(place, verdict.proofs))
    catalog.run("INSERT INTO disproofs VALUES (?, ?)", file, pickle.dumps(found))
    return found


def _raised(
    catalog: Catalog, line: Found, verdict: Outdated, code: list[Place]
) -> Iterator[Record]:
    """Yield a verdict's finding, unless vaultd has proved as much of that line with no judge."""
    proved = {OUTDATED.name} if code else {OUTDATED.name, BROKEN_REFERENCE.name}
    for other, *_ in findings.involving(catalog, [line.path]):
        if (other.path, other.line, other.by) == (*line[:2], "rules") and other.kind in proved:
            return
    why = clip(printable(verdict.why), _WHY_CHARS) or "A judge found that the code says otherwise."
    place = Place(line.path, line.line, plain_line(line.quote) or line.quote)
    identity = line.key, line.section
    yield from outdated_record(
        catalog.config, place, code, why, identity, likely=verdict.sure, by="judge"
    )


CHECK: Check[None] = Check(_OWNER, schema=_SCHEMA, recheck=_recheck)
