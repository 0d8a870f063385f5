"""Repairs the broken references whose file or folder has surely moved."""

from __future__ import annotations

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from vaultd.moves.history import Move
from vaultd.moves.pairing import folders_moved
from vaultd.notes.parse import parse_note
from vaultd.references.broken import named_in
from vaultd.references.kinds import BROKEN_REFERENCE
from vaultd.references.mentions import Reference, references_of
from vaultd.references.missing import Paths, folders_from
from vaultd.store import findings, privacy, repository
from vaultd.store.catalog import Catalog
from vaultd.text.unicode import decode


class MovedReference(NamedTuple):
    source: str
    line: int
    old: str  # as the note writes it
    new: str  # as the note should; empty if that is not sure
    story: str  # what became of the file, for whoever has to edit the line


def moved_references(catalog: Catalog, moves: Iterable[Move]) -> Iterator[MovedReference]:
    """Yield each broken reference whose file was seen to move, and is still there."""
    records = findings.in_report(catalog, BROKEN_REFERENCE.report)
    broken = {
        (finding.path, finding.line, detail.about)
        for finding, _, _, detail in records
        if finding.kind == BROKEN_REFERENCE.name
    }
    coverage = catalog.config.coverage
    ends = _ends(catalog, moves if broken else ())
    olds = Paths(ends)
    for source in sorted({source for source, _, _ in broken}):
        folders = folders_from(coverage.from_top(source))
        for reference in dict.fromkeys(named_in(catalog, source)[0]):
            if (source, reference.line, reference.target) not in broken:
                continue
            old = _meant(reference, folders, olds)
            if len(places := ends.get(old, {})) != 1:
                continue
            [(new, ways)] = places.items()
            if privacy.may_name(catalog, source, coverage.from_vault(new)):
                is_sure = any(move.is_sure() for move in ways)
                written = _as_written(reference, old, new, folders[0]) if is_sure else ""
                story = f"it moved to {new}" if is_sure else f"it may have moved to {new}"
                yield MovedReference(source, reference.line, reference.target, written, story)


def with_references_repaired(
    data: bytes, moved: Iterable[MovedReference]
) -> tuple[bytes, list[MovedReference]]:
    """Return a note with its references repaired, and those that could not be."""
    left = []
    for each in moved:
        before = data
        while each.new and (edited := _with_one_repaired(data, each)):
            data = edited
        if data == before:
            left.append(each)
    return data, left


def _ends(catalog: Catalog, moves: Iterable[Move]) -> dict[str, dict[str, list[Move]]]:
    """Return where each file and folder that is gone went, by paths from the top."""
    from_top = catalog.config.coverage.from_top
    ends: dict[str, dict[str, list[Move]]] = defaultdict(lambda: defaultdict(list))
    for move in moves:
        paths = from_top(move.old), from_top(move.new)
        for old, new in (paths, *folders_moved(*paths)):
            if repository.kind_of(catalog, new) and not repository.kind_of(catalog, old):
                ends[old][new].append(move)
    return ends


def _meant(reference: Reference, folders: list[str], olds: Paths) -> str:
    """Return the former path that a reference names: from a folder above it, or the only one."""
    path = posixpath.join(reference.folder, reference.target)
    for folder in folders:
        if (whole := posixpath.normpath(folder + path)) in olds.paths:
            return whole
    found = olds.ending_in(path) or olds.ending_in(reference.target)
    return found[0] if len(found) == 1 else ""


def _as_written(reference: Reference, old: str, new: str, folder: str) -> str:
    """Return the new path from where the note wrote the old one, or nothing if it cannot be."""
    target = reference.target
    plain = target.removeprefix("./").rstrip("/")
    if not (f"/{old}".endswith(f"/{plain}") or plain.startswith("../")):
        return ""  # it was written without its extension, or in another case
    start = folder if plain.startswith("../") else old.removesuffix(plain)
    if reference.form == "entry" and posixpath.dirname(old) != posixpath.dirname(new):
        return ""  # the tree has to be drawn again
    is_relative = target.startswith(("./", "../")) or reference.folder or reference.form == "import"
    if is_relative or new.startswith(start):
        new = posixpath.relpath(f"/{new}", f"/{start}")
    dot = "./" if target.startswith("./") and not new.startswith("../") else ""
    return dot + new + "/" * target.endswith("/")


def _with_one_repaired(data: bytes, moved: MovedReference) -> bytes | None:
    """Return the note with one reference changed, if parsing shows that nothing else has."""

    def parsed(content: bytes) -> tuple[Counter[str], list[str]]:
        note = parse_note(moved.source, content, github=True)
        targets = Counter(each.target for each in references_of(note) if each.line == moved.line)
        return targets, [link.raw for link in note.links]

    targets, links = parsed(data)
    lines = data.split(b"\n")
    if decode(data).encoding != "utf-8" or not targets[moved.old] or len(lines) < moved.line:
        return None
    expected = targets - Counter([moved.old]) + Counter([moved.new]), links
    line = lines[moved.line - 1]
    # An entry of a tree shows only the end of its path.
    folder = posixpath.dirname(moved.old.rstrip("/")) + "/"
    ends = moved.old.removeprefix(folder), moved.new.removeprefix(folder)
    for old, new in ((moved.old, moved.new), ends):
        for found in re.finditer(re.escape(old.encode()), line):
            lines[moved.line - 1] = line[: found.start()] + new.encode() + line[found.end() :]
            if parsed(edited := b"\n".join(lines)) == expected:
                return edited
    return None
