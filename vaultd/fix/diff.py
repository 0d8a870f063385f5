"""Writes the planned repairs into copies of the notes, changing no other byte, and diffs them.

An edited note is parsed again, and an edit is kept only if it gave exactly the link intended.

That one check covers names that a wikilink cannot hold, YAML and JSON quoting, and lookalikes in
code spans.
"""

from __future__ import annotations

import io
import json
import os
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Container, Iterable, Iterator
from contextlib import closing, nullcontext, suppress
from dataclasses import dataclass, field
from functools import partial
from itertools import accumulate, groupby
from typing import NamedTuple
from urllib.parse import quote

from vaultd import layout
from vaultd.errors import VaultError
from vaultd.fix.plan import Doubt, LineageNames, MovedHeadings, Repair, plan
from vaultd.fix.references import MovedReference, moved_references, with_references_repaired
from vaultd.lineage.declarations import declared_in
from vaultd.lineage.entries import LINK, link_name, names_in
from vaultd.lineage.standing import declaring
from vaultd.links.resolve import joined, lookup_name
from vaultd.moves.history import MoveHistory
from vaultd.moves.pairing import content_of
from vaultd.notes.model import MAX_NOTE_BYTES, Link, Note
from vaultd.notes.parse import parse_note
from vaultd.pipeline.session import Session
from vaultd.sources.git import Repository
from vaultd.sources.git_snapshot import Blobs
from vaultd.sources.source import UnreadableError
from vaultd.store.catalog import Catalog
from vaultd.text.unicode import decode

_CONTEXT_LINES = 3
_NEEDS_QUOTES = re.compile(rb'[\x00-\x1f\x7f"\\]')

# How a link's text may be spelled in the file: as it is, or quoted for JSON or YAML.
_LINK_SPELLINGS: tuple[Callable[[str], str], ...] = (
    str,
    lambda text: text.replace("\n", "\r\n"),
    lambda text: json.dumps(text, ensure_ascii=False)[1:-1],
    lambda text: json.dumps(text)[1:-1],
    lambda text: json.dumps(text)[1:-1].replace("/", "\\/"),
    lambda text: text.replace("'", "''"),
)
_MOST_LINK_TRIES = 20  # for one link

# How a name may be spelled: as it is, in a markdown link, or quoted for YAML.
_NAME_SPELLINGS: tuple[Callable[[str], str], ...] = (
    str,
    lambda name: name.replace("'", "''"),
    lambda name: json.dumps(name, ensure_ascii=False)[1:-1],
    lambda name: json.dumps(name)[1:-1],
    lambda name: name.replace(" ", "%20"),
    lambda name: quote(name, errors="replace"),
)
_MOST_NAME_TRIES = 200  # for one name

_Planned = Repair | Doubt | MovedReference


@dataclass
class Repairs:
    files: dict[str, tuple[bytes, bytes]] = field(default_factory=dict)  # as it is, and repaired
    links: int = 0
    doubts: list[Doubt] = field(default_factory=list)
    references: int = 0
    references_left: list[MovedReference] = field(default_factory=list)


def repairs_for(
    session: Session, repository: Repository | None, only: Container[str] | None = None
) -> Repairs:
    """Return the vault's files, or `only` some, with every sure repair made, and the links left."""
    result = Repairs()
    by_source = defaultdict(list)
    references = defaultdict(list)
    for item in _unless_ignored(session, repository, _planned(session, repository)):
        if only is not None and item.source not in only:
            continue
        if isinstance(item, MovedReference):
            references[item.source].append(item)
        elif isinstance(item, Doubt):
            result.doubts.append(item)
        else:
            by_source[item.source].append(item)
    github = session.config().coverage.github
    for path, repairs in by_source.items():
        try:
            data = _read(session, path)
        except UnreadableError as error:
            result.doubts += (Doubt(path, repair.link, str(error)) for repair in repairs)
            continue
        spliced = _apply_repairs(path, data, repairs, github=github)
        if spliced.repaired:
            result.files[path] = data, spliced.data
        result.links += spliced.repaired
        result.doubts += spliced.doubts
    result.doubts.sort(key=lambda doubt: (doubt.source, doubt.link.line, doubt.link.column))
    for path, moved in references.items():
        left = moved
        with suppress(UnreadableError):
            old, new = result.files.get(path) or (_read(session, path),) * 2
            new, left = with_references_repaired(new, moved)
            if new != old:
                result.files[path] = old, new
        result.references += len(moved) - len(left)
        result.references_left += left
    return result


def _unless_ignored(
    session: Session, repository: Repository | None, planned: list[_Planned]
) -> Iterator[_Planned]:
    """Leave each link into a folder that git ignores and this clone lacks. It may work at home."""

    def sought(item: _Planned) -> str:
        if not isinstance(item, Repair) or item.link.path == item.mended.path:
            return ""
        path = joined(layout.folder_of(item.source), item.link.path).lstrip("/")
        is_plain = path.isprintable() and ".." not in path.split("/")
        return path if is_plain and not os.path.isdir(session.root / layout.folder_of(path)) else ""

    paths, ignored = list(map(sought, planned)), set[str]()
    with suppress(VaultError):  # a path that lies behind a symlink
        ignored = repository.ignored(set(paths) - {""}) if repository else ignored
    for item, path in zip(planned, paths, strict=True):
        if isinstance(item, Repair) and path in ignored:
            yield Doubt(item.source, item.link, "git ignores its file, which another copy may have")
        else:
            yield item


def _planned(session: Session, repository: Repository | None) -> list[_Planned]:
    def work(history: MoveHistory, catalog: Catalog) -> list[_Planned]:
        # From the files, as the catalog keeps neither how a name is written nor a draft's claims.
        parsed = (parse_note(p, content_of(session.tree, p)) for p in declaring(catalog))
        lineage = {note.path: _lineage_names_of(note) for note in parsed}
        moves, headings = history.moves(catalog), MovedHeadings(catalog, history.versions)
        links = plan(catalog, session.root, moves, headings, lineage)
        return [*links, *moved_references(catalog, moves)]

    with closing(Blobs(repository)) if repository else nullcontext() as blobs:
        return session.current(
            partial(work, MoveHistory(session.covered_tree(), blobs, session.warn))
        )


def _read(session: Session, path: str) -> bytes:
    if not session.tree.holds(os.path.realpath(session.root / path)):
        raise UnreadableError("a patch cannot reach through the symlink to this note")
    data = session.tree.read(path, MAX_NOTE_BYTES)
    if data is None:
        raise UnreadableError("the note has just been moved or deleted")
    return data


def unified_diff(path: str, old: bytes, new: bytes) -> bytes:
    """Return a diff of two versions with the same number of lines.

    It has no `diff --git` line: with one, `git apply` in a subfolder silently does nothing.
    """
    pairs = list(zip(io.BytesIO(old), io.BytesIO(new), strict=True))
    hunks = [line for span in _spans(pairs) for line in _hunk(pairs[span], span.start + 1)]
    if not hunks:
        return b""
    return b"--- %b\n+++ %b\n" % (_diff_name(f"a/{path}"), _diff_name(f"b/{path}")) + b"".join(
        hunks
    )


def _spans(pairs: list[tuple[bytes, bytes]]) -> list[slice]:
    spans: list[slice] = []
    for number, (old, new) in enumerate(pairs):
        if old != new:
            start = max(0, number - _CONTEXT_LINES)
            if spans and start <= spans[-1].stop:
                start = spans.pop().start
            spans.append(slice(start, number + _CONTEXT_LINES + 1))
    return spans


def _hunk(pairs: list[tuple[bytes, bytes]], first: int) -> Iterator[bytes]:
    yield b"@@ -%d,%d +%d,%d @@\n" % (first, len(pairs), first, len(pairs))
    for same, run in groupby(pairs, lambda pair: pair[0] == pair[1]):
        olds, news = zip(*run, strict=True)
        for mark, lines in [(b" ", olds)] if same else [(b"-", olds), (b"+", news)]:
            for line in lines:
                ending = b"" if line.endswith(b"\n") else b"\n\\ No newline at end of file\n"
                yield mark + line + ending


def _diff_name(path: str) -> bytes:
    """Return a path as git writes it: a tab ends one with spaces, and C quoting does the rest."""
    name = os.fsencode(path)
    if _NEEDS_QUOTES.search(name):
        return b'"%b"' % _NEEDS_QUOTES.sub(lambda found: b"\\%03o" % ord(found[0]), name)
    return name + b"\t" * (b" " in name)


class _Edited(NamedTuple):
    data: bytes
    repaired: int
    doubts: list[Doubt]


class _Edit(NamedTuple):
    start: int
    end: int
    text: str


def _apply_repairs(path: str, data: bytes, repairs: list[Repair], *, github: bool) -> _Edited:
    """Make one note's repairs, without adding or removing a line."""
    decoded = decode(data)
    if decoded.encoding != "utf-8":
        reason = f"a diff cannot hold {decoded.encoding.upper()} text; change it to"
        return _Edited(data, 0, [Doubt(path, r.link, f"{reason} {r.mended.raw}") for r in repairs])
    file = _File(path, data, github)
    chosen = file.settle(list(file.with_possible_edits([r for r in repairs if not r.is_name])))
    data = file.edited(edit for _, edit in chosen)
    made = [repair for repair, _ in chosen]
    for repair in (repair for repair in repairs if repair.is_name):
        if renamed := _with_name_changed(path, data, repair.link, repair.mended.path):
            data = renamed
            made.append(repair)
    doubts = [
        Doubt(path, repair.link, f"{repair.mended.raw} cannot be written there safely")
        for repair in (Counter(repairs) - Counter(made)).elements()
    ]
    return _Edited(data, len(made), doubts)


class _File:
    def __init__(self, path: str, data: bytes, github: bool) -> None:
        self._parse = partial(parse_note, path, github=github)
        self.note = self._parse(data)
        self._text = data.decode("utf-8", "surrogateescape")
        self._line_starts = [0, *accumulate(len(line) + 1 for line in self._text.split("\n"))]

    def with_possible_edits(self, repairs: list[Repair]) -> Iterator[tuple[Repair, list[_Edit]]]:
        """Yield each repair with the edits that may carry it out, the likeliest first."""
        seen: Counter[tuple[int, str]] = Counter()
        present = set(_links_in(self.note))  # it may have been saved since it was indexed
        for repair in sorted(repairs, key=lambda repair: repair.link[:2]):
            if repair.link in present:
                key = repair.link.line, repair.link.raw
                yield repair, self._possible_edits(repair, seen[key])[:_MOST_LINK_TRIES]
                seen[key] += 1

    def settle(self, options: list[tuple[Repair, list[_Edit]]]) -> list[tuple[Repair, _Edit]]:
        """Try every first choice at once, and halve the lot wherever that fails."""
        chosen: list[tuple[Repair, _Edit]] = []
        lots = [[option for option in options if option[1]]]
        while lots:
            lot = lots.pop()
            firsts = [(repair, edits[0]) for repair, edits in lot]
            if self._works(chosen + firsts):
                chosen += firsts
            elif len(lot) > 1:
                lots += lot[len(lot) // 2 :], lot[: len(lot) // 2]
            elif lot and len(lot[0][1]) > 1:
                lots.append([(lot[0][0], lot[0][1][1:])])
        return chosen

    def edited(self, edits: Iterable[_Edit]) -> bytes:
        parts: list[str] = []
        position = 0
        for start, end, text in sorted(edits):
            parts += self._text[position:start], text
            position = end
        return ("".join(parts) + self._text[position:]).encode("utf-8", "surrogateescape")

    def _possible_edits(self, repair: Repair, nth: int) -> list[_Edit]:
        link = repair.link
        first = self._line_starts[link.line - 1]
        last = self._line_starts[min(link.line + link.raw.count("\n"), len(self._line_starts) - 1)]
        edits = []
        for old, new in dict.fromkeys((f(link.raw), f(repair.mended.raw)) for f in _LINK_SPELLINGS):
            if link.column >= 0 and self._text.startswith(old, first + link.column):
                starts = [first + link.column]
            else:
                found = [
                    m.start() for m in re.compile(re.escape(old)).finditer(self._text, first, last)
                ]
                starts = found[nth:] + found[:nth]
            edits += [_narrowed(start, old, new) for start in starts]
        return edits

    def _works(self, chosen: list[tuple[Repair, _Edit]]) -> bool:
        try:
            data = self.edited(edit for _, edit in chosen)
        except UnicodeEncodeError:
            return False
        note = self._parse(data)
        expected = _destinations(_links_in(self.note))
        expected.subtract(_destinations(repair.link for repair, _ in chosen))
        expected.update(_destinations(repair.mended for repair, _ in chosen))
        return (
            _destinations(_links_in(note)) == expected
            and _shape(note) == _shape(self.note)
            and data.count(b"\n") == len(self._line_starts) - 2
        )


def _links_in(note: Note) -> tuple[Link, ...]:
    return (*note.links, *note.sources)


def _narrowed(start: int, old: str, new: str) -> _Edit:
    """Return an edit of only what differs, so an image and its link can both be repaired."""
    head = _shared_start(old, new)
    tail = _shared_start(old[head:][::-1], new[head:][::-1])
    return _Edit(start + head, start + len(old) - tail, new[head : len(new) - tail])


def _shared_start(one: str, other: str) -> int:
    differing = (at for at, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(differing, min(len(one), len(other)))


def _destinations(links: Iterable[Link]) -> Counter[tuple[int, str, str, str]]:
    return Counter((link.line, link.style, link.path, link.fragment) for link in links)


def _shape(note: Note) -> object:
    """Return what no repair may change: the note's properties and kinds of problem."""
    return list(note.properties), {p.kind for p in note.problems}


def _lineage_names_of(note: Note) -> LineageNames:
    """Return the names in a note's lineage.

    Each unlinked name comes as a link at its key's line, once for each time it is written.
    """
    references = declared_in(note).references
    keys, written = sorted(each.line for each in note.properties.values()), _property_names(note)
    unlinked = []
    for _, line, name in references:
        rows = range(line, line + 1)
        if line in keys:  # its values run to the next key, or to the body
            body = note.passages[0].line if note.passages else line + 2**20
            rows = range(line, next((key for key in keys if key > line), body))
        linked = sum(link.line in rows and _name_in(link) == name for link in note.links)
        times = max(written[line, name], 1) - linked
        unlinked += [Link(line, -1, name, name, "", "wiki", False, "")] * times
    return LineageNames(frozenset(lookup_name(each.name) for each in references), tuple(unlinked))


def _with_name_changed(path: str, data: bytes, old: Link, new: str) -> bytes | None:
    """Return the note with one name in its lineage changed.

    It is None unless parsing again shows that this name, under this key, is all that changed.
    """
    note = parse_note(path, data)
    expected = _property_names(note)
    if not expected[old.line, old.path] or "\n" in new:
        return None
    expected.subtract([(old.line, old.path)])
    expected.update([(old.line, new)])
    text = data.decode("utf-8", "surrogateescape")
    for _, edited in zip(range(_MOST_NAME_TRIES), _name_edits(text, old, new), strict=False):
        with suppress(UnicodeEncodeError):
            attempt = edited.encode("utf-8", "surrogateescape")
            again = parse_note(path, attempt)
            if _property_names(again) == expected and _all_but_names(again) == _all_but_names(note):
                return attempt
    return None


def _name_edits(text: str, old: Link, new: str) -> Iterator[str]:
    start = sum(len(line) + 1 for line in text.split("\n")[: old.line - 1])
    pairs = list(dict.fromkeys((spell(old.path), spell(new)) for spell in _NAME_SPELLINGS))
    pairs.append((old.path, json.dumps(new, ensure_ascii=False)))  # if it cannot stand bare
    end = text.find("\n---", start)
    for before, after in pairs:
        for found in re.compile(re.escape(before)).finditer(text, start, end):
            # A space would end a markdown link's destination.
            if " " not in after or not text.endswith("](", 0, found.start()):
                yield text[: found.start()] + after + text[found.end() :]


def _property_names(note: Note) -> Counter[tuple[int, str]]:
    """Count the notes that every property would name, by its key's line."""
    properties = note.properties.values()
    return Counter((line, n) for line, values in properties for v in values for n in names_in(v))


def _name_in(link: Link) -> str:
    match = LINK.fullmatch(link.raw)
    return link_name(match) if match else link.path


def _all_but_names(note: Note) -> object:
    sizes = [(key, len(each.values)) for key, each in note.properties.items()]
    return sizes, [link.raw for link in note.links], note.passages
