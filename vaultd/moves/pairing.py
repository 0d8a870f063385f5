"""Pairs the files that went with those that came, and tells a move from a mere likeness."""

from __future__ import annotations

import hashlib
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePosixPath
from typing import NamedTuple

from vaultd import layout
from vaultd.links.resolve import fold, is_placeholder, lookup_name
from vaultd.links.spelling import spelling_distance
from vaultd.moves.observed import take_pairs
from vaultd.notes.parse import frontmatter_and_body, parse_note
from vaultd.sources.source import BLOCKED, SKIPPED, TARGET_ONLY, Source, UnreadableError
from vaultd.text.unicode import decode

MAX_BYTES = 256 * 2**20
_MOST_SHARERS = 20  # a line in more new files than this is a template's, and tells nothing
_LITTLE, _MUCH = 15, 150  # letters of a note's own text
_LEAST_KEPT = 0.8  # the share of those letters that a note with a new name and title keeps

_QUERY = re.compile(r"^```(?:dataview|tasks|query|base)[^`]*```", re.MULTILINE)
_HEADING = re.compile(r"#{1,6} ")
_FIELD = re.compile(r"[-*> ]{0,8}([^\W\d][\w ]{0,30})[*_]{0,2}::?[*_]{0,2}(?: (.*))?")
_WORD = re.compile(r"[^\W_]+")
_CHANGES_WITH_THE_NAME = re.compile("title|alias|updated|modified|lastmod|slug|permalink")


@dataclass(frozen=True, slots=True)
class Version:
    """A file's path and bytes at one time."""

    path: str
    data: bytes


class _Content(NamedTuple):
    digest: bytes
    lines: frozenset[bytes]  # none for an attachment, which is compared only as a whole


@dataclass(frozen=True)
class MoveTest:
    """Tells a move from a deletion and a similar new file.

    It reads the vault's other notes only if it has to.
    """

    vault: Source

    def is_move(self, went: Version, came: Version, today: str) -> bool:
        """Whether `came` is the same note as `went`. `today` is where the file that came is now."""
        own = self._lines_in(today)
        return _is_same_note(went, came, lambda line: self._holders[hash(line)] > (line in own))

    @cached_property
    def _holders(self) -> Counter[int]:
        """How many of the vault's notes have each line, by the line's hash."""
        paths = _readable(self.vault)
        return Counter(hash(line) for path in paths for line in self._lines_in(path))

    def _lines_in(self, path: str) -> frozenset[str]:
        return _lines(decode(content_of(self.vault, path)).text if layout.is_note(path) else "")


def moves_between(then: Source, now: Source) -> dict[str, str]:
    """Pair files that went with files that came, by content, wherever only one pairing fits."""
    old, new = _readable(then), _readable(now)
    gone, arrived = old - new, new - old
    kinds = set(map(_extension, gone)) & set(map(_extension, arrived))
    went, came = _contents(then, gone, kinds), _contents(now, arrived, kinds)
    likenesses: list[Callable[[str, _Content], Hashable]] = [
        lambda path, content: (layout.file_name(path), content.digest),
        lambda path, content: content.digest or path,  # being empty is no likeness
    ]
    found = take_pairs(went, came, likenesses)
    return found | _similar(went, came)


def folders_moved(old: str, new: str) -> Iterator[tuple[str, str]]:
    """Yield the folders that a file may have moved with, as they were and as they are."""
    while layout.file_name(old) == layout.file_name(new):
        old, new = layout.folder_of(old), layout.folder_of(new)
        if not (old and new):
            return
        yield old, new


def version_in(source: Source, path: str) -> Version:
    return Version(path, content_of(source, path))


def content_of(source: Source, path: str) -> bytes:
    """Return a file with git's line-end conversion undone; empty if it cannot be read."""
    try:
        return (source.read(path, MAX_BYTES) or b"").replace(b"\r\n", b"\n")
    except UnreadableError:
        return b""


def _similar(went: dict[str, _Content], came: dict[str, _Content]) -> dict[str, str]:
    """Pair notes that have over half their text in common with each other, and with no third."""
    holders = defaultdict(list)
    for path, content in came.items():
        for line in content.lines:
            holders[line].append(path)
    common = {line for line, paths in holders.items() if len(paths) > _MOST_SHARERS}
    size = {path: sum(map(len, content.lines - common)) for path, content in (went | came).items()}
    pairs = []
    for old, content in went.items():
        shared: Counter[str] = Counter()
        for line in content.lines - common:
            shared.update(dict.fromkeys(holders[line], len(line)))
        pairs += [(old, new) for new in shared if 2 * shared[new] > max(size[old], size[new])]
    times_paired = Counter(path for pair in pairs for path in pair)
    return {old: new for old, new in pairs if times_paired[old] == times_paired[new] == 1}


def _readable(source: Source) -> set[str]:
    stamps = source.listing(None).items()
    return {path for path, stamp in stamps if stamp[0] not in (TARGET_ONLY, SKIPPED, BLOCKED)}


def _contents(source: Source, paths: set[str], extensions: set[str]) -> dict[str, _Content]:
    contents = {}
    for path in sorted(paths):
        if _extension(path) in extensions:
            data = content_of(source, path).strip()
            lines = frozenset(data.split(b"\n") if layout.is_note(path) else ())
            contents[path] = _Content(data and hashlib.sha256(data).digest(), lines - {b""})
    return contents


def _extension(path: str) -> str:
    return PurePosixPath(path).suffix.lower()


@dataclass(frozen=True, slots=True)
class _Profile:
    """The parts of a note that show whether another version is the same note."""

    name: str
    title: str  # empty unless the note states one
    aliases: frozenset[str]
    lines: frozenset[str]
    prose: frozenset[str]  # lines of the body that say something
    fields: dict[str, str]  # properties, and lines such as "Email: x"
    is_form: bool  # it has places to fill in


def _is_same_note(went: Version, came: Version, is_shared: Callable[[str], bool]) -> bool:
    """Whether two versions are of one note, going by names and then by the text that was kept.

    `is_shared` tells whether another note has a line too, as notes from one template do.
    """
    if not layout.is_note(went.path):
        return went.data == came.data or layout.file_name(went.path) == layout.file_name(came.path)
    old, new = _profile(went), _profile(came)
    if _is_called_the_same(old, new):
        return True
    own = [line for line in old.prose if not is_shared(line)]
    if old.lines == new.lines:
        return bool(own) or not (old.is_form or all(map(is_shared, old.lines)))
    words = _words(own)
    kept = _letters(words & _words(line for line in new.prose if not is_shared(line)))
    changed_fields = sum(
        new.fields.get(label, value) != value for label, value in old.fields.items()
    )
    if old.title and old.title == new.title and not is_shared(f"# {old.title}"):
        return 2 * kept > _letters(words) and (changed_fields <= 1 or kept >= _MUCH)
    return kept >= max(_LITTLE, _LEAST_KEPT * _letters(words)) and changed_fields <= (kept >= _MUCH)


def _is_called_the_same(old: _Profile, new: _Profile) -> bool:
    """Whether the names, titles or aliases of two versions show them to be one note."""
    if old.name in new.aliases:
        return True
    if old.title and new.title and not _reads_alike(old.title, new.title):
        return False  # as two projects' README.md are not
    # A title that is one of the names is not a template's.
    titles = [old.title] if old.title and new.title else []
    return _reads_alike(old.name, new.name) or any(
        _reads_alike(title, name) for title in titles for name in (old.name, new.name)
    )


def _reads_alike(one: str, other: str) -> bool:
    return one == other or spelling_distance(fold(one), fold(other)) == 0


def _profile(version: Version) -> _Profile:
    note, text = parse_note(version.path, version.data), decode(version.data).text
    _, text = frontmatter_and_body(text)
    body = _lines(_QUERY.sub("", text))
    headings = set(filter(_HEADING.match, body))
    labelled = {line: field for line in sorted(body) if (field := _FIELD.fullmatch(line))}
    fields = {field[1].lower(): field[2] or "" for field in labelled.values()}
    fields |= {key: " ".join(each.values) for key, each in note.properties.items()}
    blanks = {line for line, field in labelled.items() if not field[2]}
    blanks.update(filter(is_placeholder, body))
    is_titled = "title" in note.properties or f"# {note.title}" in headings
    return _Profile(
        name=lookup_name(version.path),
        title=note.title if is_titled and not is_placeholder(note.title) else "",
        aliases=frozenset(map(fold, note.aliases)),
        lines=_lines(text),
        prose=frozenset(filter(_WORD.search, body - headings - blanks)),
        fields={
            key: value for key, value in fields.items() if not _CHANGES_WITH_THE_NAME.search(key)
        },
        is_form=bool(blanks) or len(headings) > 1 or not all(fields.values()),
    )


def _lines(text: str) -> frozenset[str]:
    return frozenset(filter(None, map(str.strip, text.split("\n"))))


def _words(lines: Iterable[str]) -> Counter[str]:
    return Counter(word for line in lines for word in _WORD.findall(line))


def _letters(words: Counter[str]) -> int:
    return sum(len(word) * times for word, times in words.items())
