"""Picks the words of a query that count, looks them up in the index, and respells unknown ones."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path
from string import ascii_lowercase

from vaultd.errors import DamagedIndexError
from vaultd.model import Hit
from vaultd.search.documents import Document
from vaultd.search.postings import (
    FIRST_PASSAGE,
    HYPHENATED,
    LABEL,
    MOST_SLOTS,
    NAME_SLOT,
    TEXT,
    metadata_texts,
)
from vaultd.search.query import LONGEST_QUERY, parse, wanted_texts
from vaultd.search.whoosh_files import stop_words
from vaultd.search.whoosh_index import Occurrences, Snapshot
from vaultd.search.words import (
    FUNCTION_WORDS_BY_LANGUAGE,
    Memo,
    Word,
    analyzer_for,
    fold,
    hyphenated_spans,
    is_unspaced,
    looks_like_a_name,
    parts_of,
    word_spans,
    words_in,
    words_of,
)

MOST_KEYWORDS = 64
_SHORTEST_PREFIX = 3
_MOST_COMPLETIONS = 50

_MOST_RESPELLED = 8
_MOST_TRIED = 12


@dataclass(frozen=True)
class Keyword:
    """A word of a query, with the places where the index has it."""

    word: Word
    terms: frozenset[str]  # what to highlight
    places: Occurrences
    labels: Occurrences  # where it is in a passage's opening label
    respelled: Occurrences = field(default_factory=dict)  # places where only the hyphens differ

    @property
    def passage_count(self) -> int:
        return sum(map(len, map(set, self.places.values())))


def _without_grammar(words: list[Word], languages: tuple[str, ...]) -> list[Word]:
    """Drop the function words of the language that the query seems to be in."""
    said = {fold(word.text) for word in words}
    english, *bundled = FUNCTION_WORDS_BY_LANGUAGE
    others = {name: each for name, each in stop_words().items() if name != "english"}
    # One word such as "dan" or "die" may be a name or English, so a language needs two, unless the
    # settings name it. The first language wins a tie.
    claims = [
        *((each, 1) for name, each in others.items() if name in languages),
        (english, 1),
        *((each, 2) for each in (*bundled, *others.values())),
    ]
    likely = (each for each, least in claims if len(said & each) >= least)
    grammar = max(likely, key=lambda each: len(said & each), default=english)
    return [w for w in words if fold(w.text) not in grammar or looks_like_a_name(w)]


class SearchIndex:
    """The open index as a search reads it: keywords, documents and their weights.

    `weights` multiply scores by document key. An absent key weighs 1, and 0 hides the document.
    """

    def __init__(
        self,
        folder: Path,
        load: Callable[[str], Document | None],
        languages: tuple[str, ...],
        weights: Mapping[str, float],
    ) -> None:
        self.analyzer = analyzer_for(languages)
        self.snapshot = Snapshot(folder, languages)
        self.documents = Memo(self._fetch, limit=500)  # by number
        self._languages = languages
        self._forms = self.analyzer.query_forms
        self._load = load
        self._weights = weights
        self._known = Memo(self._look_up)
        self._completed = Memo(self._complete)

    def weight(self, key: str) -> float:
        return self._weights.get(key, 1.0)

    def is_shown(self, number: int) -> bool:
        return self.weight(self.snapshot.key(number)) > 0

    def hit(self, number: int, slot: int, score: float, terms: Collection[str]) -> Hit:
        """Return a passage as a hit, with these terms highlighted."""
        document = self.documents[number]
        passage = document.passages[slot - FIRST_PASSAGE]
        return Hit(
            path=document.path,
            line=passage.line,
            end_line=passage.end_line,
            title=document.title,
            heading=passage.trail,
            text=passage.text,
            score=round(score, 4),
            highlights=tuple(self.analyzer.matches(passage.text, terms)),
            is_code=passage.kind == "code",
        )

    def _fetch(self, number: int) -> Document:
        key, slots = self.snapshot.key(number), len(self.snapshot.layout(number))
        document = self._load(key)
        if document and min(FIRST_PASSAGE + len(document.passages), MOST_SLOTS) == slots:
            return document
        raise DamagedIndexError(f"the search index is out of step with {key}")

    def keywords(self, text: str, *, complete: bool = False) -> list[Keyword]:
        """Look up a text's words, less its function words unless it has no others.

        With `complete`, a word that no note has stands for the words that start with it.
        """
        words = list(words_of(text))
        content = _without_grammar(words, self._languages)
        # Dropping the function word from "A-frame" leaves any frame, so look up the whole word too.
        kept = set(content)
        dropped = (word for word in words if word.hyphenated and word not in kept)
        spellings = {w.hyphenated.lower(): w._replace(text=w.hyphenated) for w in dropped}
        tried = map(self.keyword, islice(spellings.values(), MOST_KEYWORDS))
        wholes = [keyword for keyword in tried if keyword.places]
        distinct: dict[tuple[str, ...], Word] = {}
        for word in content if content or wholes else words:
            distinct.setdefault(self._forms(word.text)[:1], word)
        counted = islice(distinct.values(), MOST_KEYWORDS)
        return [self.keyword(word, complete=complete) for word in counted] + wholes

    def keyword(self, word: Word, *, complete: bool = False) -> Keyword:
        keyword = self._known[word._replace(position=0)]
        if complete and not keyword.places and not word.hyphenated:
            keyword = self._completed[keyword.word]
        return replace(keyword, word=word)

    def spelled_as(self, word: str) -> set[int]:
        """Return the documents that hyphenate a word as typed, or none if all spell it alike.

        A note whose name has the word counts, however it spells it.
        """
        if list(word_spans(word)) == [(0, len(word))]:
            whole = Word(word, 0)
        elif list(hyphenated_spans(word)) == [(0, len(word))]:
            whole = Word(word, 0, word)
        else:
            return set()
        keyword = self.keyword(whole)
        if not keyword.respelled:
            return set()
        return {
            number
            for number, slots in keyword.places.items()
            if chr(NAME_SLOT) in slots or set(slots) - set(keyword.respelled.get(number, ""))
        }

    def _look_up(self, word: Word) -> Keyword:
        unhyphenated = self.analyzer.unhyphenated_term(word.hyphenated or word.text)
        if word.text == word.hyphenated:
            terms, places = {unhyphenated}, self.snapshot.occurrences(HYPHENATED, unhyphenated)
        else:
            terms, places = self._as_typed(word.text)
        other = self.snapshot.occurrences(TEXT if word.hyphenated else HYPHENATED, unhyphenated)
        respelled = {
            number: new
            for number, slots in other.items()
            if (new := slots.translate(dict.fromkeys(map(ord, places.get(number, "")))))
        }
        _unite(places, respelled)
        labels = self._any_of(LABEL, self._forms(word.text))
        return Keyword(word, frozenset({*terms, unhyphenated}), places, labels, respelled)

    def _as_typed(self, word: str) -> tuple[set[str], Occurrences]:
        forms = self._forms(word)
        terms, places = set(forms), self._any_of(TEXT, forms)
        # getUser is also found in get_user_name, where all of its parts are.
        pieces = parts_of(word)
        if pieces[:1] in (["v"], ["V"]):  # a version, which notes write with or without
            del pieces[0]
        if parts := list(map(self._forms, pieces)):
            terms.update(*parts)
            _unite(places, shared_slots([self._any_of(TEXT, part) for part in parts]))
        return terms, places

    def _complete(self, word: Word) -> Keyword:
        """Look up the shortest terms that start with a word. A number is not completed."""
        prefix = fold(word.text).replace("_", "")
        terms: tuple[str, ...] = ()
        if len(prefix) >= _SHORTEST_PREFIX and any(map(str.isalpha, prefix)):
            longer = sorted(self.snapshot.terms(TEXT, prefix), key=lambda term: (len(term), term))
            live = (term for term in longer if self.snapshot.occurrences(TEXT, term))
            terms = tuple(islice(live, _MOST_COMPLETIONS))
        places, labels = self._any_of(TEXT, terms), self._any_of(LABEL, terms)
        return Keyword(word, frozenset(terms), places, labels)

    def _any_of(self, field: str, terms: tuple[str, ...]) -> Occurrences:
        places = self.snapshot.occurrences(field, terms[0]) if terms else {}
        for term in terms[1:]:
            _unite(places, self.snapshot.occurrences(field, term))
        return places


def shared_slots(everywhere: list[Occurrences]) -> Occurrences:
    """Return the slots in which every one of these occurs."""
    shared = {}
    for number in min(everywhere, key=len):
        if all(number in places for places in everywhere):
            slots = set.intersection(*(set(places[number]) for places in everywhere))
            if slots:
                shared[number] = "".join(sorted(slots))
    return shared


def _unite(places: Occurrences, more: Occurrences) -> None:
    """Add the slots of `more` that `places` lacks, so that a word counts once in each."""
    for number, slots in more.items():
        known = places.setdefault(number, slots)
        if known != slots:
            seen = set(known)
            places[number] = known + "".join(slot for slot in slots if slot not in seen)


def respell(query: str, index: SearchIndex) -> str | None:
    """Return the query with its unknown words respelled, if the vault has any like them."""
    query = query[:LONGEST_QUERY]
    texts = wanted_texts(parse(query))
    typed = dict.fromkeys(word for leaf in texts for word in words_in(leaf.text))
    unknown = [
        word
        for word in typed
        if len(word) > 2
        and not word.isdigit()
        and not is_unspaced(word)
        and not index.keyword(Word(word, 0)).places
    ]
    respelled = {word: _nearest(fold(word), index) for word in unknown[:_MOST_RESPELLED]}
    suggestion = query
    for start, end in reversed(list(word_spans(query))):
        if better := respelled.get(query[start:end]):
            suggestion = suggestion[:start] + better + suggestion[end:]
    return suggestion if suggestion != query else None


def _nearest(word: str, index: SearchIndex) -> str | None:
    """Return the vault's closest word: find the near stems, then see how a note spells them."""
    from rapidfuzz import process  # a heavy dependency, for a search that finds nothing
    from rapidfuzz.distance import OSA

    if not word:
        return None
    snapshot, most_edits = index.snapshot, 1 if len(word) < 6 else 2
    analyzer = index.analyzer
    terms = snapshot.terms(TEXT, word[0]).union(*map(analyzer.forms, _other_beginnings(word)))
    near = {
        term: edits
        for form in (word, *analyzer.forms(word))
        for term, edits, _ in process.extract(
            form, terms, scorer=OSA.distance, score_cutoff=most_edits, limit=None
        )
    }
    shown = {t: list(filter(index.is_shown, snapshot.occurrences(TEXT, t))) for t in near}
    likeliest = sorted((near[term], -len(found), term) for term, found in shown.items() if found)
    choices = [
        (OSA.distance(word, fold(spelling)), commonness, spelling)
        for _, commonness, term in likeliest[:_MOST_TRIED]
        for spelling in _spellings(term, min(shown[term], key=snapshot.key), index)
    ]
    return min((c for c in choices if c[0] <= most_edits), default=(0, 0, None))[2]


def _other_beginnings(word: str) -> set[str]:
    """Return what the word could be if its first letter is a typing error."""
    rests = word, word[1:]
    replaced = {letter + rest for letter in ascii_lowercase for rest in rests}
    return {word[1:], word[1:2] + word[0] + word[2:], *replaced}


def _spellings(term: str, number: int, index: SearchIndex) -> set[str]:
    document, analyzer = index.documents[number], index.analyzer
    texts = [text for slot in metadata_texts(document) for text in slot]
    texts += (passage.text for passage in document.passages)
    words = {word for text in texts if term in analyzer.terms(text) for word in words_in(text)}
    pieces = {piece for word in words for piece in (word, *parts_of(word))}
    return {piece.lower() for piece in pieces if term in analyzer.forms(piece)}
