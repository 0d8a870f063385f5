"""Cuts text of any script into words, and stems them into the terms that the index holds.

Text is first mapped to a string of the same length with one ASCII letter for each class of
character. Small patterns then serve every script, and offsets stay those of the text.
"""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable, Collection, Iterator
from functools import lru_cache
from itertools import chain
from typing import NamedTuple, TypeVar

import Stemmer

from vaultd.errors import VaultError
from vaultd.text.languages import DataFile, language_codes, meanings, words
from vaultd.text.unicode import from_bytes, is_unspaced_character, to_bytes

K = TypeVar("K")
V = TypeVar("V")

# The lists are in `text/data/*.search.txt`.
FUNCTION_WORDS = words("search", "function words")
FUNCTION_WORDS_BY_LANGUAGE = [
    frozenset(DataFile(f"{code}.search.txt").items("function words"))
    for code in language_codes("search")
]
ASKING_WORDS = words("search", "asking words")
QUESTION_WORDS = words("search", "question words")
_BASE_FORMS = meanings("search", "irregular forms")
# Spellings that Indonesian does not have. Its stemmer would make "permission" match "mission".
_NOT_INDONESIAN = re.compile(r"ss|ll|tt|rr|ff|th|ph|ck|ch|[ts]ions?$|[cvs]e$|[cv]es$")
# These prefixes swallow a root's first letter (tulis, menulis), and Snowball does not restore it.
_SWALLOWING_PREFIX = re.compile(r"[mp]en(g?)(?=[aeiou].{3})")

# Marks that writers often omit. Those of Indic scripts, Thai and kana change the word, and stay.
_OPTIONAL_MARKS = (
    (0x00AD, 0x00AD),  # soft hyphen
    (0x0300, 0x036F),  # Latin, Greek and Cyrillic accents
    (0x0591, 0x05C7),  # Hebrew points
    (0x0610, 0x061A),  # Arabic signs
    (0x0640, 0x0640),  # tatweel
    (0x064B, 0x065F),  # Arabic vowels and hamza
    (0x0670, 0x0670),
)
_PLAIN_LETTERS = dict(
    zip("đðøłıħæœþىیکة", ("d", "d", "o", "l", "i", "h", "ae", "oe", "th", *"ييكه"), strict=True)
)

_WORD_PUNCTUATION = "_.+#"
_WORD = re.compile(
    r"""
      c+                                       # a run of an unspaced script
    | [aA]{1,3}\+\+(?![aA]) | [aA]\#(?![aA0])  # C++, C#
    | [aA0]+ (?: (?:_+|(?<=0)\.(?=0)) [aA0]+ )*
    """,
    re.VERBOSE,
)
_LONGEST_COMPOUND = 200  # longer ones are encoded data
# Wi-Fi and state-of-the-art, but not a date, a --flag or a piece of an address.
_HYPHENATED = re.compile(r"(?<![aA0/-])[aA]+(?:-[aA]+){1,3}(?![aA0/-])")
_HYPHENS = "-\u2010\u2011"
_NO_HYPHENS = dict.fromkeys(map(ord, _HYPHENS))
_PICTURE = r"[\u2300-\u23ff\u25a0-\u27bf\u2b00-\u2bff\U0001f000-\U0001faff]"
# A flag, or pictures joined into one. Arrows and the like count only when marked as emoji.
_EMOJI = re.compile(
    rf"[\U0001f1e6-\U0001f1ff]{{2}}|(?:{_PICTURE}|[^\w\s](?=\ufe0f))"
    rf"(?:[\ufe0f\U0001f3fb-\U0001f3ff]|\u200d{_PICTURE})*"
)
_EMOJI_STYLES = dict.fromkeys([0xFE0F, *range(0x1F3FB, 0x1F400)])  # colour and skin tone
_PART = re.compile(r"0+(?:\.0+)+|A{2,}(?=Aaa)|A*(?:a|0(?!0*\.))+|A+")

_ALWAYS_STEMMED = ("english", "indonesian")
_LONGEST_TERM = 128  # a SHA-512 in hex; longer words are found by their start
# Turns the ASCII characters that are part of no word into spaces.
_SEPARATORS = bytes(
    code if code > 127 or chr(code).isalnum() or chr(code) in _WORD_PUNCTUATION else ord(" ")
    for code in range(256)
)
_BETWEEN_LETTERS = re.compile(rf"[{_HYPHENS}](?<=[^\s\d-].)[^\W\d]")


class Memo(dict[K, V]):
    """Caches a function's results in a dictionary, for quick use in `map`. Empties when full."""

    def __init__(self, function: Callable[[K], V], limit: int = 10_000) -> None:
        self._function = function
        self._limit = limit

    def __missing__(self, key: K) -> V:
        if len(self) >= self._limit:
            self.clear()
        value = self[key] = self._function(key)
        return value


def _class_of(code: int) -> str:
    character = chr(code)
    if character in _WORD_PUNCTUATION:
        return character
    if character in _HYPHENS:
        return "-"
    category = unicodedata.category(character)
    is_emoji_mark = 0xFE00 <= code <= 0xFE0F or category == "Me"
    if (category[0] not in "LMN" and code != 0xAD) or is_emoji_mark:
        return " "
    if is_unspaced_character(character):
        return "c"
    return {"Lu": "A", "Nd": "0"}.get(category, "a")


def _folded(code: int) -> str:
    character = chr(code)
    if any(low <= code <= high for low, high in _OPTIONAL_MARKS):
        return ""
    if character.isdecimal():
        return str(int(character))
    return _PLAIN_LETTERS.get(character, character)


_CLASSES = Memo(_class_of)
_FOLDED = Memo(_folded)


def fold(text: str) -> str:
    """Drop case, accents and the other differences that people do not type in a search."""
    if text.isascii():
        return text.lower()
    bare = unicodedata.normalize("NFKD", text).casefold().translate(_FOLDED)
    return unicodedata.normalize("NFC", bare)


def is_unspaced(word: str) -> bool:
    return _CLASSES[ord(word[0])] == "c"


def word_spans(text: str) -> Iterator[tuple[int, int]]:
    return map(re.Match.span, _WORD.finditer(text.translate(_CLASSES)))


def words_in(text: str) -> list[str]:
    return [text[start:end] for start, end in word_spans(text)]


def hyphenated_spans(text: str) -> Iterator[tuple[int, int]]:
    return map(re.Match.span, _HYPHENATED.finditer(text.translate(_CLASSES)))


def is_identifier(text: str) -> bool:
    """Whether the text is several words that punctuation joins, like test:unit."""
    words = words_in(text)
    return len(words) > 1 and len(text.split()) == 1 and not any(map(is_unspaced, words))


def emoji_in(text: str) -> list[tuple[int, int, str]]:
    """Return where each emoji starts and ends, and its form without a colour or skin tone."""
    if text.isascii():
        return []
    return [(*m.span(), m[0].translate(_EMOJI_STYLES) or m[0]) for m in _EMOJI.finditer(text)]


def parts_of(word: str) -> list[str]:
    """Return the pieces of snake_case, camelCase or v1.2, or nothing for a word of one piece."""
    if len(word) > _LONGEST_COMPOUND or (word.isalpha() and word[1:].islower()):
        return []
    parts = [word[m.start() : m.end()] for m in _PART.finditer(word.translate(_CLASSES))]
    return parts if len(parts) > 1 else []


def folded_words(text: str) -> str:
    """Return the folded words, one space apart. Phrases and names are compared in this form."""
    folded = filter(None, map(fold, words_in(text)))
    return " ".join(" ".join(word) if is_unspaced(word) else word for word in folded)


def name_key(name: str) -> str:
    """Return the key that all spellings of a name share. A name with no word is its own key."""
    return folded_words(name) or name.strip()


class Word(NamedTuple):
    text: str  # as typed, an emoji, or one pair of characters of an unspaced script
    position: int
    hyphenated: str = ""  # the word that it is a part of, or all of


def words_of(text: str) -> Iterator[Word]:
    """Yield the words of a query, as the index is asked for them."""
    position = 0
    spans = hyphenated_spans(text)
    wholes = {at: text[start:end] for start, end in spans for at in range(start, end)}
    for start, end in word_spans(text):
        word = text[start:end]
        if is_unspaced(word):
            run = fold(word)
            for offset, pair in enumerate(pairs_of(run) or [run]):
                yield Word(pair, position + offset)
            position += len(run)
        else:
            yield Word(word, position, wholes.get(start, ""))
            position += 1
    yield from (Word(emoji, position) for _, _, emoji in emoji_in(text))


def looks_like_a_name(word: Word) -> bool:
    """Whether a word's capitals mark it as a name: IT and Will are not "it" and "will"."""
    text = word.text
    if word.position == 0:
        return not text[1:].islower() and text[1:] != text[1:].lower()
    return text != text.lower() and text != "I"


class Token(NamedTuple):
    start: int
    end: int
    position: int  # words, or unspaced characters, before it
    terms: tuple[str, ...]


class Analyzer:
    """Turns text into terms, without guessing its language.

    A word is indexed under its stem in every configured language, and two words match when they
    share any of these forms.
    """

    def __init__(self, languages: tuple[str, ...], words_kept: int) -> None:
        self._english, self._indonesian = map(_stemmer, _ALWAYS_STEMMED)
        self._extra_stemmers = [_stemmer(name) for name in languages if name not in _ALWAYS_STEMMED]
        self._word_terms = Memo(self._terms_of_word, words_kept)
        self._chunk_terms = Memo(self._terms_of_chunk, words_kept)
        self._unhyphenated = Memo(self._unhyphenated_in_chunk, words_kept)

    def terms(self, text: str) -> list[str]:
        """Return every term of a text, repeats included. This is the inner loop of indexing."""
        chunks = to_bytes(text).translate(_SEPARATORS).split()
        return list(chain.from_iterable(map(self._chunk_terms.__getitem__, chunks)))

    def tokens(self, text: str) -> Iterator[Token]:
        """Yield the terms of each word, with its place in the text."""
        position = 0
        for start, end in word_spans(text):
            word = text[start:end]
            if not is_unspaced(word):
                yield Token(start, end, position, self._word_terms[word])
                position += 1
                continue
            run = fold(word)
            for offset in range(len(run)):
                at = min(start + offset, end - 1)  # folding can change the length
                yield Token(at, at + 1, position, (run[offset],))
                if offset + 1 < len(run):
                    yield Token(at, min(at + 2, end), position, (run[offset : offset + 2],))
                position += 1

    def unhyphenated_terms(self, text: str) -> list[str]:
        """Return a term for each hyphenated word, so that Wi-Fi is found as wifi."""
        if not _BETWEEN_LETTERS.search(text):
            return []
        chunks = [c for c in filter(_BETWEEN_LETTERS.search, text.split()) if "://" not in c]
        return list(chain.from_iterable(map(self._unhyphenated.__getitem__, chunks)))

    def unhyphenated_term(self, word: str) -> str:
        """Stem a word less its hyphens, in English only: Indonesian would make per-user "user"."""
        return self._english_stem(
            fold(word).translate(_NO_HYPHENS).replace("_", "")[:_LONGEST_TERM]
        )

    def matches(self, text: str, terms: Collection[str]) -> list[tuple[int, int]]:
        """Return the spans of a text that have these terms, in order and with no overlap."""
        found = [(t.start, t.end) for t in self.tokens(text) if any(f in terms for f in t.terms)]
        found += (
            s for s in hyphenated_spans(text) if self.unhyphenated_term(text[slice(*s)]) in terms
        )
        found += ((start, end) for start, end, emoji in emoji_in(text) if emoji in terms)
        spans: list[tuple[int, int]] = []
        for start, end in sorted(found):
            if spans and start <= spans[-1][1]:
                start, end = spans[-1][0], max(end, spans.pop()[1])
            spans.append((start, end))
        return spans

    def forms(self, word: str) -> tuple[str, ...]:
        """Return the stems of a whole word in every language."""
        folded = fold(word).replace("_", "")[:_LONGEST_TERM]
        if not folded:
            return ()
        indonesian = self._indonesian
        forms = [
            self._english_stem(folded),
            folded if _NOT_INDONESIAN.search(folded) else indonesian.stemWord(folded),
        ]
        if prefix := _SWALLOWING_PREFIX.match(folded):
            forms.append(indonesian.stemWord(("k" if prefix[1] else "t") + folded[prefix.end() :]))
        if self._extra_stemmers:
            # These stemmers read accents, but the searcher may not have typed any.
            accented = unicodedata.normalize("NFKC", word[:_LONGEST_TERM]).lower()
            for stemmer in self._extra_stemmers:
                forms += map(fold, stemmer.stemWords((accented, folded)))
        return tuple(dict.fromkeys(filter(None, forms)))

    def query_forms(self, word: str) -> tuple[str, ...]:
        """Return the terms under which the index may have one of `words_of`."""
        return (word,) if is_unspaced(word) or emoji_in(word) else self.forms(word)

    def _english_stem(self, folded: str) -> str:
        stem: str = self._english.stemWord(_BASE_FORMS.get(folded, folded))
        return stem

    def _terms_of_word(self, word: str) -> tuple[str, ...]:
        if is_unspaced(word):
            run = fold(word)
            return (*run, *pairs_of(run))
        parts = parts_of(word)
        if not parts and "." not in word:
            return self.forms(word)
        terms = [*self.forms(word)]
        for part in parts or [word]:
            terms += self.forms(part)
            terms += _shorter_versions(part)
        return tuple(dict.fromkeys(terms))

    def _terms_of_chunk(self, chunk: bytes) -> tuple[str, ...]:
        text = from_bytes(chunk)
        if chunk.isalnum():
            return self._word_terms[text]
        return tuple(chain.from_iterable(map(self._word_terms.__getitem__, words_in(text))))

    def _unhyphenated_in_chunk(self, chunk: str) -> list[str]:
        return [self.unhyphenated_term(chunk[start:end]) for start, end in hyphenated_spans(chunk)]


@lru_cache(maxsize=1)
def analyzer_for(languages: tuple[str, ...], words_kept: int = 5_000) -> Analyzer:
    """Return the shared analyzer. Its caches are small by default, since a daemon keeps them."""
    return Analyzer(languages, words_kept)


def pairs_of(run: str) -> list[str]:
    return [run[at : at + 2] for at in range(len(run) - 1)]


def _shorter_versions(version: str) -> list[str]:
    """Return 1.2 and 1.2.3 for 1.2.3.4, so that those find it too."""
    numbers = version.split(".", 4)
    return [".".join(numbers[:count]) for count in range(2, len(numbers))]


def _stemmer(language: str) -> Stemmer.Stemmer:
    try:
        return Stemmer.Stemmer(language, 0)
    except (KeyError, UnicodeError):
        known = ", ".join(Stemmer.algorithms())
        raise VaultError(f"no stemmer for the language {language!r}; choose from {known}") from None
