"""Reads the Whoosh index as one whole, and updates it by adding and merging segments."""

from __future__ import annotations

import heapq
import math
import pickle
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import cached_property, partial
from itertools import accumulate, chain, groupby, islice
from operator import itemgetter
from pathlib import Path
from tempfile import TemporaryFile
from threading import Event

from vaultd.parallel import parallel_map
from vaultd.search.documents import unpack
from vaultd.search.postings import FIRST_PASSAGE, InvertedIndex, Layout, Postings, Row
from vaultd.search.whoosh_files import (
    OpenSegment,
    Segment,
    commit_contents,
    delete_keys,
    has_index,
    read_contents,
    write_segment,
)
from vaultd.search.words import analyzer_for
from vaultd.text.unicode import from_bytes

Occurrences = dict[int, str]  # by document number, `chr(slot)` for each occurrence
Change = tuple[str, bytes | None]  # a key, and its packed document or None to remove it

_BATCH_BYTES = 3_000_000  # of packed documents; each batch becomes a segment
_MANY_DOCUMENTS = 100  # a batch of this size is worth big word caches
_MERGED_AT_ONCE = 5  # this many segments of similar size become one
_SMALLEST = 16_000  # bytes; all smaller segments count as similar in size
_LARGEST = 1_000_000  # bytes; larger ones are left apart, which bounds a merge's memory


class Snapshot:
    """Reads all segments as one index, without deleted documents, so past edits affect no score.

    Documents are numbered across segments. The numbers depend on history: never sort by them.
    """

    def __init__(self, folder: Path, languages: tuple[str, ...]) -> None:
        with ExitStack() as stack:
            self._segments = [
                stack.enter_context(closing(OpenSegment(folder, segment)))
                for segment in read_contents(folder, languages)[1]
            ]
            self.close = stack.pop_all().close
        self._starts = [0, *accumulate(segment.count for segment in self._segments)]
        self._placed = list(zip(self._starts, self._segments, strict=False))
        self._deleted = {start + n for start, segment in self._placed for n in segment.deleted}
        self.document_count = self._starts[-1] - len(self._deleted)

    def numbers(self) -> list[int]:
        return [number for number in range(self._starts[-1]) if number not in self._deleted]

    def occurrences(self, field: str, term: str) -> Occurrences:
        found: Occurrences = {}
        for start, segment in self._placed:
            numbers, slots = segment.postings(field, term)
            found.update(zip(map(start.__add__, numbers), slots, strict=True))
        for number in found.keys() & self._deleted:
            del found[number]
        return found

    def terms(self, field: str, prefix: str) -> set[str]:
        """Return the terms with this prefix. Some may occur in deleted documents only."""
        return {term for segment in self._segments for term in segment.terms(field, prefix)}

    def key(self, number: int) -> str:
        return from_bytes(self._cell("key", number))

    def path(self, number: int) -> str:
        return from_bytes(self._cell("path", number))

    def layout(self, number: int) -> Layout:
        return Layout(self._cell("layout", number))

    @cached_property
    def lengths(self) -> Sequence[int]:
        return list(chain.from_iterable(segment.lengths for segment in self._segments))

    @cached_property
    def term_count(self) -> int:
        return sum(self.lengths) - sum(self.lengths[number] for number in self._deleted)

    @cached_property
    def passage_count(self) -> int:
        slots = sum(segment.slot_count for segment in self._segments)
        slots -= sum(len(self.layout(number)) for number in self._deleted)
        return slots - FIRST_PASSAGE * self.document_count

    @cached_property
    def numbers_by_key(self) -> dict[str, int]:
        return {self.key(number): number for number in self.numbers()}

    def _cell(self, field: str, number: int) -> bytes:
        start, segment = self._placed[bisect_right(self._starts, number) - 1]
        return bytes(segment.columns[field][number - start])


def update_index(folder: Path, changes: Iterable[Change], languages: tuple[str, ...]) -> None:
    """Add, replace or (for None) remove packed documents by their unique keys.

    Nothing shows until the last step, and applying the same changes twice is harmless.
    """
    folder.mkdir(parents=True, exist_ok=True)
    if not has_index(folder):
        commit_contents(folder, 0, [], languages)
    generation, segments = read_contents(folder, languages)
    changed: set[str] = set()

    def batches() -> Iterator[list[bytes]]:
        documents, size = [], 0
        for key, packed in changes:
            changed.add(key)
            if packed is not None:
                documents.append(packed)
                size += len(packed)
            if size >= _BATCH_BYTES:
                yield documents
                documents, size = [], 0
        if documents:
            yield documents

    first = list(islice(rest := batches(), 2))
    write = partial(_write_batch, folder, languages)
    added = list(parallel_map(write, chain(first, rest)) if first[1:] else map(write, first))
    if changed:
        for segment in segments:
            delete_keys(folder, segment, changed)
        segments = _compact(folder, segments + added)
        commit_contents(folder, generation + 1, segments, languages)


@contextmanager
def updating_in_a_thread(
    folder: Path,
    changes: Iterable[Change],
    languages: tuple[str, ...],
    with_progress: Callable[[Iterator[Change]], Iterator[Change]],
) -> Iterator[None]:
    """Run `update_index` while the block runs, and wait for it at the end."""
    from concurrent.futures import ThreadPoolExecutor  # slow to load, and seldom needed

    stopped = Event()

    def spooled() -> Iterator[Change]:
        with suppress(EOFError):
            while not stopped.is_set():
                yield pickle.load(spool)

    # The thread cannot see the caller's transaction, so pass the documents in a temporary file.
    with TemporaryFile(dir=folder.parent) as spool, ThreadPoolExecutor(1) as thread:
        for change in changes:
            pickle.dump(tuple(change), spool)
        spool.seek(0)
        indexed = thread.submit(update_index, folder, with_progress(spooled()), languages)
        try:
            yield
            indexed.result()
        finally:
            stopped.set()  # so that Ctrl-C need not wait for the rest


def _write_batch(folder: Path, languages: tuple[str, ...], documents: list[bytes]) -> Segment:
    is_big = len(documents) >= _MANY_DOCUMENTS
    analyzer = analyzer_for(languages, 50_000) if is_big else analyzer_for(languages)
    inverted = InvertedIndex()
    for packed in documents:
        inverted.add(unpack(packed), analyzer)
    return write_segment(folder, inverted.rows, inverted.in_order())


def _compact(folder: Path, segments: list[Segment]) -> list[Segment]:
    """Merge small segments of like size, and rewrite those that are mostly deleted."""
    kept: list[Segment] = []
    tiers: defaultdict[int, list[Segment]] = defaultdict(list)
    for segment in segments:
        if segment.live_share == 0:
            continue
        if segment.live_share < 0.5:
            segment = _merge(folder, [segment])
        if segment.size > _LARGEST:
            kept.append(segment)
        else:
            tiers[int(math.log(max(1, segment.size / _SMALLEST), _MERGED_AT_ONCE))].append(segment)
    for tier in tiers.values():
        while len(tier) >= _MERGED_AT_ONCE:
            kept.append(_merge(folder, [tier.pop() for _ in range(_MERGED_AT_ONCE)]))
        kept += tier
    return kept


def _merge(folder: Path, segments: list[Segment]) -> Segment:
    """Write the segments' live documents as one, a term at a time so as to need little memory."""
    rows: list[Row] = []
    streams = []
    with ExitStack() as stack:
        for segment in segments:
            source = stack.enter_context(closing(OpenSegment(folder, segment)))
            live = [number for number in range(source.count) if number not in source.deleted]
            renumbered = {old: new for new, old in enumerate(live, len(rows))}
            streams.append(source.all_postings(renumbered))
            rows += map(source.row, live)
        return write_segment(folder, rows, _joined(heapq.merge(*streams)))


def _joined(postings: Iterable[Postings]) -> Iterator[Postings]:
    for (field, term), parts in groupby(postings, itemgetter(0, 1)):
        _, _, numbers, slots = zip(*parts, strict=True)
        yield field, term, list(chain(*numbers)), list(chain(*slots))
