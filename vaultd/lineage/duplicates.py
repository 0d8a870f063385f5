"""Finds near-identical notes through index keys, and decides on the two notes alone.

A note is reduced to the hashes of its three-word runs. Two notes are near-identical when they
share 85% of the larger one's runs. Notes made from one template can pass that test too, so what
a template has filled in (the date in a name, the short `Label: value` fields) must also be equal.
"""

from __future__ import annotations

import pickle
import re
import struct
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache, partial
from itertools import chain
from typing import NamedTuple
from zlib import crc32

from vaultd.config.settings import Config
from vaultd.links.orphans import FOR_AGENTS
from vaultd.links.resolve import differing_starts, lookup_name
from vaultd.model import Kind, Place
from vaultd.notes.model import Note, Passage
from vaultd.store import topics
from vaultd.store.catalog import Catalog
from vaultd.store.check import Check, File, Touched, is_quiet
from vaultd.store.findings import VARIANTS, Detail, Record, raised
from vaultd.store.fragments import key_of
from vaultd.store.topics import Item, Items
from vaultd.text.dates import date_pattern
from vaultd.text.unicode import unspaced_characters
from vaultd.text.wording import listing

DUPLICATE = Kind(
    "duplicate",
    "info",
    report="health",
    title="Duplicates",
    meaning="Notes are nearly the same.",
    remedy='Merge them, and leave `redirect_to: "[[Survivor]]"` behind.',
)

_SHARED_PERCENT = 85
_FEWEST_WORDS = 20
_SKETCH = 128  # the smallest hashes of a long note are a fair sample of it
_BUCKETS = 4
_PROMPT_ENDS = ("?", ":", "?*", ":*", "?**", ":**", "?_", ":_")
_UNREAD = ("heading", "html")

_MARKUP = bytes.maketrans(b'*_`~[]|,;:!?"', b" " * 13)
# `Label: value`, with a value of up to six words.
_FIELD = re.compile(r"\n[*_]{0,3}\w[\w /-]{0,30}\*{0,3}::?[*_]{0,3} +(\S+(?: \S+){0,5}) *$", re.M)
_YEAR = re.compile(r"\d{4}")


class Fingerprint(NamedTuple):
    path: str
    buckets: tuple[str, ...]  # sorted
    sketch: bytes  # the smallest hashes, as little-endian 32-bit numbers


def fingerprint(note: Note) -> Fingerprint | None:
    """Return the hashes by which a note is compared, or None if it has too little prose."""
    if note.is_drawing:  # its text is labels and formulas, which say little of what is drawn
        return None
    written = [p for p in note.passages if p.kind not in _UNREAD and not _is_scaffolding(p)]
    text = "\n".join([p.text for p in written if p.kind != "code" and p.task != " "])
    # Splitting gives the text between fields at even places, and the fields' values at odd ones.
    parts = _FIELD.split("\n" + text) if ":" in text else [text]
    prose = _words(" ".join(parts[::2]))
    if len(prose) < _FEWEST_WORDS:
        return None
    hashes = set(map(crc32, map(b" ".join, zip(prose, prose[1:], prose[2:], strict=False))))
    # Code and open tasks tell notes apart, but are what templates repeat, so a line counts once.
    for passage in written:
        if passage.kind == "code" or passage.task == " ":
            hashes.update(map(crc32, map(bytes.strip, _utf8(passage.text).splitlines())))
            hashes.discard(0)  # a blank line
    smallest = sorted(hashes)[:_SKETCH]
    form = crc32(_utf8("\n".join(_filled_in(note.path, parts[1::2]))))
    buckets = tuple(f"{form:08x}{number:08x}" for number in smallest[:_BUCKETS])
    return Fingerprint(note.path, buckets, struct.pack(f"<{len(smallest)}I", *smallest))


def _is_scaffolding(passage: Passage) -> bool:
    """Whether a passage is an image, markup, prompt or unfilled slot, and so says nothing."""
    text = passage.text
    return (
        text.startswith(("<", "![", "[!["))
        or (text.endswith(_PROMPT_ENDS) and "\n" not in text)
        or "{{" in text
        or "<%" in text
    )


def _utf8(text: str) -> bytes:
    return text.encode("utf-8", "surrogatepass")


def _words(text: str) -> list[bytes]:
    text = unicodedata.normalize("NFC", text)
    if unspaced := unspaced_characters(text):  # each of which counts as a word
        text = text.translate({ord(each): f" {each} " for each in unspaced})
    spaced = _utf8(text.lower() + " ").translate(_MARKUP)
    return spaced.replace(b".\n", b" ").replace(b". ", b" ").split()


@cache
def _period() -> re.Pattern[str]:
    week_month_or_quarter = r"(?<!\d)\d{4}[-_ ](?:w\d\d?|q[1-4]|[01]\d(?:[-_ ][0-3]\d)?)(?!\d)"
    return re.compile(f"{date_pattern()}|{week_month_or_quarter}", re.IGNORECASE)


def _filled_in(path: str, values: Sequence[str]) -> Iterator[str]:
    """Yield what would tell this note from another made from the same template."""
    # Only a date that reaches into the file name: backups/2024-05-01/Plan.md is still a copy.
    if _YEAR.search(path):
        name_at = path.rfind("/") + 1
        yield from (day[0] for day in _period().finditer(path) if day.end() > name_at)
    for value in values:
        if not (_YEAR.search(value) and _period().match(value)):  # a copy may be dated anew
            yield value.lower()


def duplicates(bucket: str, fingerprints: Sequence[Fingerprint]) -> list[tuple[str, ...]]:
    """Return the groups of near-identical notes among the `fingerprints` in this bucket.

    Notes that also share an earlier bucket are reported there. Here the first of them stands for
    the rest, so no two notes are ever together in more than one group.
    """
    if len(fingerprints) < 2:
        return []
    alike: dict[bytes, list[Fingerprint]] = {}
    for note in sorted(fingerprints):
        alike.setdefault(note.sketch, []).append(note)
    copies = list(alike.values())
    sketches = [frozenset(struct.unpack(f"<{len(s) // 4}I", s)) for s in alike]
    groups = []
    for cluster in _clusters(sketches):
        group: list[str] = []
        reported: set[str] = set()
        for note in sorted(chain.from_iterable(copies[number] for number in cluster)):
            earlier = [key for key in note.buckets if key < bucket]
            if reported.isdisjoint(earlier):
                group.append(note.path)
                reported.update(earlier)
        if len(group) > 1:
            groups.append(tuple(group))
    return sorted(groups)


def _needed(size: int) -> int:
    return -(-size * _SHARED_PERCENT // 100)


def _near(one: frozenset[int], other: frozenset[int]) -> bool:
    return len(one & other) >= _needed(max(len(one), len(other)))


def _clusters(sketches: Sequence[frozenset[int]]) -> list[list[int]]:
    """Return the connected groups of near sketches, by position.

    Near sketches must share one of each one's rarest hashes (prefix filtering), which notes with
    only boilerplate in common do not. Rarity saves comparisons, and never changes a verdict.
    """
    counts = Counter(chain.from_iterable(sketches))
    rank = {value: place for place, (value, _) in enumerate(reversed(counts.most_common()))}
    parents = list(range(len(sketches)))

    def root(number: int) -> int:
        while parents[number] != number:
            parents[number] = parents[parents[number]]
            number = parents[number]
        return number

    # The holders of a hash are kept by cluster, so that joining a crowd takes one comparison.
    holders: dict[int, dict[int, list[int]]] = {}
    for number, sketch in enumerate(sketches):
        rarest = sorted(sketch, key=rank.__getitem__)[: len(sketch) - _needed(len(sketch)) + 1]
        postings = [holders.setdefault(value, {}) for value in rarest if counts[value] > 1]
        for crowd in chain.from_iterable(posting.values() for posting in postings):
            if root(crowd[0]) != root(number) and any(_near(sketch, sketches[n]) for n in crowd):
                older, newer = sorted((root(crowd[0]), root(number)))
                parents[newer] = older
        for posting in postings:
            posting.setdefault(root(number), []).append(number)
    clusters: dict[int, list[int]] = {}
    for number in range(len(sketches)):
        clusters.setdefault(root(number), []).append(number)
    return list(clusters.values())


def _extract(note: Note, config: Config) -> Items:
    # Each agent reads its own copy of the instructions and skills, so those are alike on purpose.
    is_for_agents = lookup_name(note.path) in (*FOR_AGENTS, "skill")
    sketch = None if is_quiet(note, config) or is_for_agents else fingerprint(note)
    return {Item(1, pickle.dumps(sketch)): sketch.buckets} if sketch else {}


def _store(catalog: Catalog, touched: Touched, file: File, items: Items | None) -> None:
    topics.store(catalog, touched, CHECK.name, file.path, items or {})


def _recheck(catalog: Catalog, touched: Touched) -> None:
    topics.recheck(catalog, touched, CHECK.name, partial(_compare, catalog.config))


def _compare(config: Config, bucket: str, items: list[Item]) -> Iterator[Record]:
    prints = {each.path: each for each in sorted(pickle.loads(item.content) for item in items)}
    for first, *others in duplicates(bucket, list(prints.values())):
        related = tuple(Place(path, 1, "") for path in others)
        message = f"nearly the same as {listing(others)}"
        own, other = differing_starts(first, others[0])
        here, there = (f"in {folder}/" if folder else "higher up" for folder in (own, other))
        cause = f"{here} are nearly the same as notes {there}" if own != other else ""
        detail = Detail(first, cause=cause, remedy="If they are copies, keep one of each.")
        place = Place(first, 1, "")
        for record in raised(config, DUPLICATE, place, message, bucket, related, detail):
            is_a_copy = any(_is_a_copy(prints[first], prints[path]) for path in others)
            yield record if is_a_copy else record._replace(section=key_of(VARIANTS, first))


def _is_a_copy(one: Fingerprint, other: Fingerprint) -> bool:
    """Whether two near-identical notes have the same text, or one's name holds the other's.

    Others are often two things written up on one pattern, such as a circle and an ellipse.
    """
    ours, theirs = (set(re.findall(r"[^\W_]+", lookup_name(each.path))) for each in (one, other))
    return one.sketch == other.sketch or ours <= theirs or theirs <= ours


CHECK = Check("duplicates", (DUPLICATE,), extract=_extract, store=_store, recheck=_recheck)
