"""Reorders a ranking by meaning, for semantic search."""

from __future__ import annotations

import heapq
from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import islice

from vaultd.search.keywords import SearchIndex
from vaultd.search.matching import Matcher
from vaultd.search.postings import FIRST_PASSAGE
from vaultd.search.ranking import Ranked, Scorer, crowding
from vaultd.search.relevance import Subject
from vaultd.search.vectors import Vectors, digest_of
from vaultd.search.whoosh_index import Snapshot
from vaultd.search.words import Memo, words_in

MEANING = 0.8  # what a cosine of 1 adds, where a match of every word scores 1
_POOL = 100  # passages, by words
OWN, NEIGHBOUR, NOTE = 0.45, 0.2, 0.35  # weights of its cosine, its neighbours' and its note's best
LEAST_LIKENESS = 0.3  # for a passage that shares no word with the query
_MOST_DOCUMENTS = 50
_MOST_PASSAGES = 100
_MOST_LOOKED_AT = 5000  # passages, when filters turn most of them away


def blend_with_meaning(
    ranking: Iterator[Ranked],
    matcher: Matcher,
    scorer: Scorer,
    named: Mapping[int, int],
    index: SearchIndex,
    likeness: Likeness,
) -> Iterator[Ranked]:
    """Reorder the top of a ranking by meaning, adding passages that match in meaning only."""
    snapshot = index.snapshot
    first, by_words = _top_of(ranking, named, index)
    yield from first
    # Scale word scores by how much of the query their best match covers, so that a match on one
    # stray word cannot outrank a paraphrase.
    scale = 1 / scorer.ceiling()
    if by_words:
        best = max(by_words, key=by_words.__getitem__)
        scale = Subject(matcher.text, scorer.keywords, index).coverage(*best) / by_words[best]
    places = by_words.keys() | likeness.nearest(matcher)
    fused = []
    for number, slot in places - {(ranked.number, ranked.slot) for ranked in first}:
        weight = index.weight(snapshot.key(number))
        words = by_words.get((number, slot)) or scorer.passages(number, [slot])[0].score * weight
        meaning = likeness.in_context(number, slot) * scorer.emphasis(number, slot) * weight
        score = words * scale + MEANING * meaning
        fused.append(Ranked(number, slot, score, likeness.own(number, slot)))
    fused = _with_crowding(fused, first, snapshot)
    yield from fused
    for ranked in ranking:
        if (ranked.number, ranked.slot) not in places:
            yield ranked._replace(score=min(ranked.score * scale, (fused or first)[-1].score))


def _with_crowding(fused: list[Ranked], first: list[Ranked], snapshot: Snapshot) -> list[Ranked]:
    def order(ranked: Ranked) -> tuple[float, str, int]:
        return -ranked.score, snapshot.key(ranked.number), ranked.slot

    shown = Counter(snapshot.path(ranked.number) for ranked in first)
    spread = []
    for ranked in sorted(fused, key=order):
        path = snapshot.path(ranked.number)
        spread.append(ranked._replace(score=ranked.score * crowding(shown[path])))
        shown[path] += 1
    return sorted(spread, key=order)


def _top_of(
    ranking: Iterator[Ranked], named: Mapping[int, int], index: SearchIndex
) -> tuple[list[Ranked], dict[tuple[int, int], float]]:
    """Return the named notes' passages, which stay first, and other scores before crowding."""
    first, scores, shown = [], {}, Counter[str]()
    waiting = set(named)
    for ranked in islice(ranking, _POOL):
        path = index.snapshot.path(ranked.number)
        if ranked.number in waiting:
            waiting.remove(ranked.number)
            first.append(ranked)
        else:
            scores[ranked.number, ranked.slot] = ranked.score / crowding(shown[path])
        shown[path] += 1
    return first, scores


class Likeness:
    """The cosines of the query with the passages.

    The vectors may lag behind the notes, so they are looked up by what each passage says now. One
    that is not yet embedded counts as 0.
    """

    def __init__(self, query: str, scorer: Scorer, index: SearchIndex, vectors: Vectors) -> None:
        self._index = index
        self._vectors = vectors
        self._by_digest = vectors.likeness(_without_common_words(query, scorer, index.snapshot))
        self._by_slot = Memo(self._cosines)

    def own(self, number: int, slot: int) -> float:
        return self._by_slot[number][slot]

    def in_context(self, number: int, slot: int) -> float:
        cosines = self._by_slot[number]
        beside = max(cosines[slot - 1], cosines[slot] / 2, cosines[slot + 1])
        return OWN * cosines[slot] + NEIGHBOUR * beside + NOTE * max(cosines)

    def nearest(self, matcher: Matcher) -> set[tuple[int, int]]:
        """Return the closest passages that the query's filters allow."""
        close = ((c, digest) for digest, c in self._by_digest.items() if c >= LEAST_LIKENESS)
        digests = (digest for _, digest in heapq.nlargest(_MOST_LOOKED_AT, close))
        snapshot = self._index.snapshot
        allowed: dict[int, str] = {}
        for key in self._vectors.keys_with(digests):
            number = snapshot.numbers_by_key.get(key)
            if number is None or not self._index.is_shown(number):
                continue
            if matcher.admits_without_words(number):
                allowed[number] = key
            if len(allowed) >= _MOST_DOCUMENTS:
                break
        found = []
        for number, key in allowed.items():
            layout = snapshot.layout(number)
            for slot, cosine in enumerate(self._by_slot[number]):
                if cosine >= LEAST_LIKENESS and layout.is_body(slot):
                    found.append((-cosine, key, slot, number))
        return {(number, slot) for _, _, slot, number in heapq.nsmallest(_MOST_PASSAGES, found)}

    def _cosines(self, number: int) -> list[float]:
        passages = self._index.documents[number].passages
        cosines = (max(0, self._by_digest.get(digest_of(p.text), 0)) for p in passages)
        return [*[0] * FIRST_PASSAGE, *cosines, 0]


def _without_common_words(query: str, scorer: Scorer, snapshot: Snapshot) -> str:
    """Drop the query's words that much of the vault has, which would drown its meaning."""
    many = max(50, snapshot.passage_count / 5)
    common = {k.word.text for k in scorer.keywords if k.passage_count > many}
    if len(common) == len(scorer.keywords):
        return query
    return " ".join(chunk for chunk in query.split() if common.isdisjoint(words_in(chunk))) or query
