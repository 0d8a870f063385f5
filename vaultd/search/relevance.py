"""Measures how well a passage answers a question: how much of it is there, and how compactly.

A *foreign* question is in neither English nor Indonesian, whose grammar vaultd knows best.
"""

from __future__ import annotations

import math
import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice, pairwise

from vaultd.search.keywords import MOST_KEYWORDS, Keyword, SearchIndex, shared_slots
from vaultd.search.postings import FIRST_PASSAGE
from vaultd.search.words import (
    ASKING_WORDS,
    FUNCTION_WORDS,
    QUESTION_WORDS,
    Word,
    emoji_in,
    fold,
    is_unspaced,
    looks_like_a_name,
    pairs_of,
    words_in,
)

_ENOUGH_COVERAGE = 0.4  # of the question, by weight, in the passage and around it
_ENOUGH_PIECES = 0.6  # of unspaced text, whose pieces are often found in other words
_REACH = 2  # passages either side
_ELSEWHERE = 0.5  # credit for a word that is further off in the same note
_ANSWER_WORDS = 30  # about as many as it takes to state an answer
_LENGTH_COST = 0.2  # words count for about three quarters in a passage four times that long
_LITTLE = 0.2  # the weight of a word that says little about the subject
_STEM_SHARE, _SHORTEST_STEM = 0.7, 4  # the start of a foreign word that its other forms share


def without_unspaced_grammar(question: str) -> str:
    """Cut out hiragana, and little words that no space sets off, unless there is search syntax."""
    little = "|".join(sorted(filter(is_unspaced, ASKING_WORDS), key=len, reverse=True))
    rest = re.sub(f"{little}|[\u3041-\u309f]+", " ", question)
    return rest if words_in(rest) and not re.search(r'["“#\[]|\w:\S', question) else question


class Subject:
    """Holds the words of a question, each weighed by how much it says about what is asked."""

    def __init__(self, question: str, keywords: list[Keyword], index: SearchIndex) -> None:
        self._index = index
        said = words_in(question)
        pieces = (p for run in filter(is_unspaced, said) for p in _pieces(fold(run), index))
        keywords = [k for k in keywords if not is_unspaced(k.word.text)]
        keywords += islice(pieces, MOST_KEYWORDS)
        lowered = {word.lower() for word in said} | {k.word.text.lower() for k in keywords}
        self._little = _foreign_little_words(lowered)
        self._is_foreign = bool(self._little) or (
            FUNCTION_WORDS.isdisjoint(lowered) and not all(map(str.isascii, said))
        )
        self._words = [(self._weight(k), k) for k in map(self._in_any_form, keywords)]
        # A word that the vault lacks is probably the subject, so the words found must outweigh it.
        # But in "What languages does she speak?" it is the kind of answer, which few answers name.
        kinds = {b for a, b in pairwise(said) if a.lower() in QUESTION_WORDS}
        lacking = [w for w, k in self._words if not k.places and k.word.text not in kinds]
        self._total = sum(weight for weight, _ in self._words)
        enough = _ENOUGH_PIECES if any(map(is_unspaced, said)) else _ENOUGH_COVERAGE
        # Foreign words are found more loosely, so one that is still not found says more.
        times = 2 if self._is_foreign else 1
        self.least_coverage = max([enough, *(times * w / self._total for w in lacking)])

    def coverage(self, number: int, slot: int) -> float:
        """Return the share of the words, by weight, that is in a passage or around it."""
        layout, covered = self._index.snapshot.layout(number), 0.0
        for weight, keyword in self._words:
            if slots := set(map(ord, keyword.places.get(number, ""))):
                is_near = any(
                    other < FIRST_PASSAGE
                    or abs(other - slot) <= _REACH
                    or (layout.is_heading(other) and slot in layout.section(other))
                    for other in slots
                )
                covered += weight if is_near else weight * _ELSEWHERE
        return covered / self._total if self._total else 1.0

    def directness(self, number: int, slot: int) -> float:
        """Return a factor for how compactly a passage has the words: 1 if it is short, else less.

        A long passage has many words by chance, while an answer has them in one statement.
        """
        document, analyzer = self._index.documents[number], self._index.analyzer
        passage = document.passages[slot - FIRST_PASSAGE]
        tokens = list(analyzer.tokens(passage.text))
        length = tokens[-1].position + 1 if tokens else 0
        if length <= _ANSWER_WORDS:
            return 1.0
        # What the title, a heading or an opening label says goes for the whole passage.
        above = set(analyzer.terms(f"{document.title} {passage.trail}"))
        throughout, found = 0.0, []
        for weight, keyword in self._words:
            if keyword.terms & above or chr(slot) in keyword.labels.get(number, ""):
                throughout += weight
            elif places := [t.position for t in tokens if not keyword.terms.isdisjoint(t.terms)]:
                found.append((weight, places))

        def in_line(start: int) -> float:
            end = start + _ANSWER_WORDS
            return sum(w for w, at in found if bisect_left(at, start) < bisect_left(at, end))

        if not found:
            return 1.0
        best = max(in_line(start) for _, places in found for start in places)
        diluted = best * math.pow(_ANSWER_WORDS / length, _LENGTH_COST)
        return (throughout + diluted) / (throughout + sum(weight for weight, _ in found))

    def _in_any_form(self, keyword: Keyword) -> Keyword:
        """Find a foreign word that the vault lacks by its start, as its ending may differ."""
        text = keyword.word.text
        stem = text[: max(_SHORTEST_STEM, round(len(text) * _STEM_SHARE))]
        if keyword.places or not self._is_foreign or stem == text or is_unspaced(text):
            return keyword
        return replace(self._index.keyword(Word(stem, 0), complete=True), word=keyword.word)

    def _weight(self, keyword: Keyword) -> float:
        """Weigh a word. Rare words and names count most, even if the vault lacks them."""
        text = keyword.word.text
        if text.lower() in ASKING_WORDS or emoji_in(text):
            return _LITTLE
        # A small vault says little about which words are common.
        among = 100 + self._index.snapshot.document_count
        weight = 1 - 0.7 * math.log(1 + len(keyword.places)) / math.log(among)
        if looks_like_a_name(keyword.word):
            weight *= 1.5
        elif is_unspaced(text):
            weight *= min(len(text) / _word_length(text[0]), 2)
        return weight * _LITTLE if text.lower() in self._little else weight


def _foreign_little_words(said: set[str]) -> set[str]:
    """Return the little words among these, if they show a question to be foreign.

    The lists hold real words too, such as Russian "water", so these are weighed and never dropped.
    """
    import stopwordsiso  # reads the lists of all its languages, which a search does not need

    found = {code: said & stopwordsiso.stopwords(code) for code in stopwordsiso.langs()}
    # One word such as "son" or "war" may be English, unless its letters are not.
    signs = {code: sum(1 if w.isascii() else 2 for w in words) for code, words in found.items()}
    most = max(signs.values())
    is_foreign = most > max(1, signs["en"], signs["id"])
    return {word for code in found if is_foreign and signs[code] == most for word in found[code]}


def _pieces(run: str, index: SearchIndex) -> Iterator[Keyword]:
    """Cut unspaced text into pieces as long as words that the vault has, and what lies between.

    Its pairs of characters would not do: some straddle two words, and in Thai all are common.
    """

    def look_up(text: str) -> Keyword:
        pairs = pairs_of(text) or [text]
        places = shared_slots([index.keyword(Word(pair, 0)).places for pair in pairs])
        return Keyword(Word(text, 0), frozenset(pairs), places, {})

    done = at = 0
    while at < len(run):
        length = _word_length(run[at])
        piece = look_up(run[at : at + length])
        if not piece.places or len(piece.word.text) == 1:
            at += 1
            continue
        if done < at:
            yield look_up(run[done:at])
        yield piece
        done = at = at + length
    if done < len(run):
        yield look_up(run[done:])


def _word_length(character: str) -> int:
    """Return how long a short word is in a character's script: an alphabet, kana, or syllables."""
    return 5 if character < "\u3000" else 3 if character < "\u3200" else 2
