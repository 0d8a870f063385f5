"""Loads the word lists of each language and the option groups, and looks words up in them.

A *term* is the English stem that a word shares with its inflections, synonyms and translations.
"""

from __future__ import annotations

import re
import threading
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache, cached_property, lru_cache
from typing import NamedTuple

import Stemmer

from vaultd.conflicts.quantities import Numerals
from vaultd.text.languages import DataFile, in_every_language, language_codes

OptionGroups = Mapping[str, tuple[tuple[str, ...], ...]]
_MIN_ROOT = 3
_MAX_WORD = 40
_MIN_INFLECTED = 5
MAX_REMEMBERED_WORDS = 8_000


class Option(NamedTuple):
    term: str
    groups: tuple[str, ...]
    capitalised: bool  # the spelling is an ordinary word unless it has a capital


def group_named(name: str) -> str:
    """Return the group that a name in the settings stands for."""
    name = " ".join(re.split(r"[\s_-]+", name.strip().lower()))
    for group, others in group_names().items():
        if {name, name.removesuffix("s")} & {group, *others}:
            return group
    return name


@cache
def group_names() -> dict[str, list[str]]:
    """Return each shipped group, with its other names."""
    names = [section.split(" | ") for section in _option_file().sections]
    return {first: others for first, *others in names}


@cache
def _option_file() -> DataFile:
    return DataFile("options.txt")


class Stems:
    """A Snowball stemmer that threads can share."""

    def __init__(self, algorithm: str) -> None:
        self._stemmer = Stemmer.Stemmer(algorithm, 0)
        self._lock = threading.Lock()

    def __call__(self, word: str) -> str:
        with self._lock:
            return str(self._stemmer.stemWord(word))


class Concepts:
    """Synonyms, antonyms and word classes, all by term."""

    def __init__(self, english: DataFile) -> None:
        self._stem = Stems("english")
        self._unstemmed = {
            form: word for word in english.items("unstemmed") for form in (word, f"{word}s")
        }
        self._synonyms: dict[str, str] = {}
        self._synonyms = {
            self.term(word): self.term(head)
            for word, head in english.keys_by_item("synonyms").items()
        }
        self.light_nouns = self._terms(english, "light")
        self.light = self.light_nouns | self._terms(english, "light modifiers")
        self.attributes = self._terms(english, "attributes")
        self.occasions = self._terms(english, "occasions")
        self.aspects = self._terms(english, "aspects")
        self.prices = self._terms(english, "prices")
        self.turning = self._terms(english, "turning")
        self.means = self._classes(english, "alike means")
        self.sending = {term for term, kind in self.means.items() if kind == "send"}
        self.measures = self._classes(english, "measures")
        self.scopes = {self.term(word): scope for word, scope in scope_words().items()}
        # term -> (the pair of antonyms it is one of, whether denying it asserts the other)
        self.antonyms: dict[str, list[tuple[tuple[str, str], bool]]] = {}
        for section in ("opposites", "contraries"):
            for other, head in [(o, h) for h, others in english.rows(section) for o in others]:
                pair = self.term(head), self.term(other)
                for term in pair:
                    self.antonyms.setdefault(term, []).append((pair, section == "opposites"))

    def term(self, word: str) -> str:
        """Return the spelling that a lowercase word shares with its inflections and synonyms."""
        stem = self._unstemmed.get(word) or self._stem(word)
        return self._synonyms.get(stem, stem)

    def _terms(self, data: DataFile, section: str) -> frozenset[str]:
        return frozenset(map(self.term, data.items(section)))

    def _classes(self, data: DataFile, section: str) -> dict[str, str]:
        return {self.term(word): name for word, name in data.keys_by_item(section).items()}


@cache
def scope_words() -> dict[str, tuple[str, str]]:
    """Return the words that name a scope, each with its dimension and value."""
    data = in_every_language("words")
    return {
        word: (dimension, head)
        for dimension, name in data.family("scopes").items()
        for head, others in data.rows(name)
        for word in (head, *others)
    }


class Token(NamedTuple):
    """A word, a fixed phrase, a quantity or a mark."""

    role: str  # "word", "value", "prep", a mark, or a function word's role in the data files
    term: str  # a value's is "dimension=magnitude"
    text: str
    verb: str = ""  # its class if it can be a verb; "verb" for one of no special class
    form: str = ""  # "base", "third", "past", "gerund", "passive" or "state"
    name: bool = False  # a proper name, an identifier or a listed option
    unit: str = ""  # a value's dimension
    scale: float = 1.0  # the size of the unit that a value was written in
    groups: tuple[str, ...] = ()  # the option groups it belongs to
    denies: str = ""  # the term that its negating prefix denies

    @property
    def value(self) -> str:
        return self.term.partition("=")[2]


class _Listed(NamedTuple):
    """What the word lists say of one word."""

    concept: str  # an English word
    verb: str = ""
    form: str = ""


class Language:
    """One language's words. If its settings say `borrows`, it also knows that language's words."""

    def __init__(self, code: str, concepts: Concepts, others: dict[str, Language]) -> None:
        data = DataFile(f"{code}.grammar.txt", f"{code}.words.txt")
        settings = {key: values[0] for key, values in data.rows("settings") if values}
        self.concepts = concepts
        self.fallback = others.get(settings.get("borrows", ""))
        self.head_first = settings["head"] == "first"
        self.verbless = "verbless" in settings  # it can leave "is" out
        self._stem = Stems(settings["stemmer"])
        self._clitics = data.items("clitics")
        self._suffixes = _affixes(data, "suffixes")
        self._prefixes = _affixes(data, "prefixes")
        self._affix_starts = tuple(prefix for prefix, _, _ in self._prefixes)
        self._affix_ends = (*self._clitics, *(suffix for suffix, _, _ in self._suffixes))
        self._negating = data.items("negating prefixes")

        self.entries: dict[str, _Listed] = _entries(data, others["en"].entries if others else {})
        self.functions = _function_words(data)
        self.rewrites = {key: values[0].split() for key, values in data.rows("rewrites")}
        counted = map(data.keys_by_item, ("units", "numbers", "weekdays", "announcers"))
        self._own_words = frozenset(self.functions).union(self.entries, self.rewrites, *counted)
        self._english = others.get("en", self)
        self.vote = lru_cache(maxsize=MAX_REMEMBERED_WORDS)(self._vote)
        self.knows = lru_cache(maxsize=MAX_REMEMBERED_WORDS)(self._knows)
        self.switches = data.keys_by_item("switches")
        codes = (*filter(None, [settings.get("borrows")]), code)
        grammars = DataFile(*(f"{each}.grammar.txt" for each in codes))
        self.numerals = Numerals(grammars, settings["decimal"])
        self.entry_lengths = _phrase_lengths(self.entries)
        if self.fallback:
            self.entry_lengths = self.fallback.entry_lengths | self.entry_lengths
            self.functions = self.fallback.functions | self.functions
            self.rewrites = self.fallback.rewrites | self.rewrites
            self.switches = self.fallback.switches | self.switches
        self.rewrite_starts = {tuple(phrase.split()[:2]) for phrase in self.rewrites}
        self.rewrite_lengths = _phrase_lengths(self.rewrites)
        self.function_lengths = _phrase_lengths(self.functions)
        parts = self.numerals
        self.value_starts = frozenset(
            phrase.split()[0]
            for table in (parts.numbers, parts.periods, parts.months, parts.weekdays)
            for phrase in (*table, *parts.announcers, *parts.every)
        ) | {word for word, unit in parts.units.items() if unit.startswith("money")}

    def word(self, text: str) -> Token:
        """Return the token of a lowercase content word."""
        if len(text) > _MAX_WORD:
            return Token("word", text, text)
        return self._listed(text) or self._unlisted(text)

    def phrase_openers(self, text: str) -> list[str]:
        """Return the first words of listed phrases that this word is an inflection of."""
        return [lemma for lemma in self._lemmas(text) if lemma in self.entry_lengths]

    def phrase(self, text: str, lemma: str, rest: str) -> Token | None:
        """Return the token of the listed phrase `lemma + rest`, inflected as `text` is."""
        entry = self.entries.get(lemma + rest)
        if entry is None:
            return self.fallback.phrase(text, lemma, rest) if self.fallback else None
        form = entry.form if text == lemma else self.word(text).form
        return Token("word", self.concepts.term(entry.concept), text + rest, entry.verb, form)

    def keeps_hyphen(self, text: str) -> bool:
        """Whether a hyphenated word is listed, or is an affix on one word."""
        first, _, rest = text.partition("-")
        if first in self._negating or f"{first}-" in self._affix_starts:
            return True
        if f"-{rest}" in self._clitics or text in self.entries or text in self.numerals.periods:
            return True
        return bool(self.fallback and self.fallback.keeps_hyphen(text))

    def _knows(self, text: str) -> bool:
        return text in self.functions or text in self.rewrites or self._listed(text) is not None

    def _vote(self, text: str) -> int:
        """Return 1 if a word is a sign of this language, and -1 if it is a sign of English."""
        english = self._english
        if text in english._own_words:
            return -(text in english.functions and text.isalpha() and text not in self._own_words)
        if text in self._own_words:
            return 1
        if "-" in text and text.endswith(tuple(c for c in self._clitics if "-" in c)):
            return 1
        if len(text) <= _MIN_INFLECTED or not text.isalpha():
            return 0
        if text.startswith(self._affix_starts) or text.endswith(self._affix_ends):
            roots = [root for root, _ in self._roots(text)]
            return not self.entries.keys().isdisjoint(roots) and not english._listed(text)
        return 0

    def _listed(self, text: str) -> Token | None:
        """Return the token of a word that is listed, or that inflects a listed one."""
        for root, form in self._roots(text):
            entry = self.entries.get(root)
            if entry is None or (form and entry.form != "base" and not self.fallback):
                continue
            term = self.concepts.term(entry.concept)
            if form == "noun":
                return Token("word", term, text)
            return Token("word", term, text, entry.verb or (form and "verb"), form or entry.form)
        return self.fallback._listed(text) if self.fallback else None

    def _lemmas(self, text: str) -> list[str]:
        roots = [root for root, _ in self._roots(text)]
        if self.fallback:
            return roots + self.fallback._lemmas(text)
        return roots + [self.entries[root].concept for root in roots if root in self.entries]

    def _roots(self, text: str) -> Iterator[tuple[str, str]]:
        """Yield the word itself, then each way to undo its inflection, with the form undone."""
        if not (text.endswith(self._affix_ends) or text.startswith(self._affix_starts)):
            yield text, ""
            return
        for word in (text, *(text.removesuffix(c) for c in self._clitics if text.endswith(c))):
            stems = [(word, "")] + [
                (letter + word[len(prefix) :], form)
                for prefix, letter, form in self._prefixes
                if word.startswith(prefix) and len(word) - len(prefix) >= _MIN_ROOT
            ]
            yield from (stem for stem in stems if stem[1] != "noun")
            for stem, prefixed in stems:
                yield from self._unsuffixed(stem, prefixed)

    def _unsuffixed(self, stem: str, prefixed: str) -> Iterator[tuple[str, str]]:
        for suffix, letter, form in self._suffixes:
            # A noun takes both its affixes or neither: "peng-guna-an".
            paired = (form == "noun") == (prefixed == "noun")
            if paired and stem.endswith(suffix) and len(stem + letter) > len(suffix) + 1:
                root = stem[: -len(suffix)]
                yield root + letter, prefixed or form
                if not letter and root[-1] == root[-2]:  # "stopped"
                    yield root[:-1], prefixed or form

    def _unlisted(self, text: str) -> Token:
        """Return the token of a word that is not listed, going by its affixes."""
        for clitic in self._clitics:
            if text.endswith(clitic) and len(text) - len(clitic) > _MIN_ROOT - ("-" in clitic):
                return self.word(text.removesuffix(clitic))
        for prefix, _, form in self._prefixes:
            if text.startswith(prefix) and prefix.endswith("-"):
                root = self.word(text[len(prefix) :])
                return root._replace(verb=root.verb or "verb", form=form)
            if text.startswith(prefix) and form != "noun" and self._stem(text) != text:
                return Token("word", self.concepts.term(self._stem(text)), text, "verb", form)
        if self.fallback:
            return self.fallback.word(text)
        forms = (f for suffix, _, f in self._suffixes if text.endswith(suffix) and len(text) > 4)
        term = self.concepts.term(text)
        return Token("word", term, text, form=next(forms, ""), denies=self._denied(text))

    def _denied(self, text: str) -> str:
        """Return the term under "un-" or "non-", if the prefix is really there: not in "unit"."""
        for prefix in self._negating:
            root = text.removeprefix(prefix).lstrip("-")
            if root == text or len(root) <= _MIN_ROOT:
                continue
            token = self.word(root)
            known = token.term in self.concepts.antonyms or (token.verb and token.form == "past")
            if known or text[len(prefix)] == "-" or (prefix != "dis" and root.endswith("ble")):
                return token.term
        return ""


def _phrase_lengths(phrases: Iterable[str]) -> dict[str, int]:
    """Return, for each first word, how many words its longest phrase has."""
    lengths: dict[str, int] = {}
    for phrase in phrases:
        first, space, rest = phrase.partition(" ")
        if space:
            lengths[first] = max(lengths.get(first, 0), rest.count(" ") + 2)
    return lengths


def _affixes(data: DataFile, section: str) -> list[tuple[str, str, str]]:
    return [(affix, letter.strip("-"), form) for affix, (letter, form) in data.rows(section)]


def _function_words(data: DataFile) -> dict[str, Token]:
    tokens = {
        word: Token(role, "", word)
        for role, section in data.family("role").items()
        for word in data.items(section)
    }
    prepositions = data.keys_by_item("prepositions")
    return tokens | {word: Token("prep", kind, word) for word, kind in prepositions.items()}


def _entries(data: DataFile, english: dict[str, _Listed]) -> dict[str, _Listed]:
    phrases = [word for word in data.keys_by_item("synonyms") if " " in word or "-" in word]
    entries = {word: _Listed(word) for word in (*phrases, *data.items("unstemmed"))}
    entries |= {word: _Listed(word, "verb", "base") for word in data.items("verbs")}
    for family, form in (("verbs", "base"), ("states", "state")):
        for kind, section in data.family(family).items():
            entries |= {word: _Listed(word, kind, form) for word in data.items(section)}
    for word, verb in data.keys_by_item("irregular").items():
        entries[word] = _Listed(verb, entries.get(verb, _Listed(verb, "verb")).verb, "past")
    for word, concept in data.keys_by_item("translations").items():
        known = english.get(concept)
        entries[word] = known if known and known.form == "state" else _Listed(concept)
    for word, concept in data.keys_by_item("translated verbs").items():
        entries[word] = english.get(concept, _Listed(concept, "verb", "base"))
    return entries


class Lexicon:
    """The languages and the option groups. Data files are read when they are first needed."""

    def __init__(self, option_groups: OptionGroups) -> None:
        self.own_groups = option_groups

    @cached_property
    def concepts(self) -> Concepts:
        return Concepts(DataFile("en.words.txt"))

    @cached_property
    def languages(self) -> tuple[Language, ...]:
        loaded: dict[str, Language] = {}
        for code in language_codes():
            loaded[code] = Language(code, self.concepts, loaded)
        return tuple(loaded.values())

    @cached_property
    def options(self) -> Mapping[str, Option]:
        """Every option, under each of its spellings in lowercase."""
        data = _option_file()
        shipped = [
            (section.split(" | ")[0], [option.split("|") for option in data.items(section)], True)
            for section in data.sections
        ]
        own = [(group_named(name), each, False) for name, each in sorted(self.own_groups.items())]
        terms: dict[str, tuple[str, bool]] = {}
        groups: dict[str, dict[str, None]] = {}
        for group, members, minds_case in (*shipped, *own):
            for spellings in filter(None, members):
                keys = [" ".join(spelling.lower().split()) for spelling in spellings]
                term = next((terms[key][0] for key in keys if key in terms), keys[0])
                groups.setdefault(term, {})[group] = None
                for key, spelling in zip(keys, spellings, strict=True):
                    terms[key] = term, minds_case and spelling != key
        return {key: Option(t, tuple(groups[t]), cased) for key, (t, cased) in terms.items()}

    @cached_property
    def option_lengths(self) -> dict[str, int]:
        return _phrase_lengths(self.options)

    @cached_property
    def group_terms(self) -> dict[str, frozenset[str]]:
        """The terms that name each group. A line that says "pnpm" implies "package manager"."""
        names = {group: f"{group} {' '.join(more)}" for group, more in group_names().items()}
        names = {group_named(name): name for name in self.own_groups} | names
        return {
            group: frozenset(map(self.concepts.term, re.findall(r"[^\W_]+", words.lower())))
            for group, words in names.items()
        }

    def language_of(self, words: Sequence[str], default: Language | None = None) -> Language:
        """Return the language of some words.

        On a tie another language beats English, because it falls back on English for unknown words.
        """
        english, *others = self.languages
        best, lead = english, 0
        for language in others:
            votes = [language.vote(word.lower()) for word in words]
            if (language is default or 1 in votes) and sum(votes) >= lead:
                best, lead = language, sum(votes)
        return best


def lexicon_for(option_groups: OptionGroups) -> Lexicon:
    return _lexicon(tuple(option_groups.items()))


@lru_cache(maxsize=2)
def _lexicon(groups: tuple[tuple[str, tuple[tuple[str, ...], ...]], ...]) -> Lexicon:
    return Lexicon(dict(groups))
