"""Tags each word of a statement with the lists in `data/*.values.txt` that have it."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache
from typing import NamedTuple

from vaultd.conflicts.model import TermSet
from vaultd.conflicts.quantities import Numerals
from vaultd.conflicts.words import Lexicon, Stems, group_named, group_names, scope_words
from vaultd.text.languages import any_of, in_every_language, meanings

_TOKEN = re.compile(
    r"\w+://\S+|e\.g\.|i\.e\.|\.net\b|[<>]=|[-=]>"
    r"|(?:rp|v)(?=\d)|\d+(?:[.,:]\d+)*(?:\.x\b|e-?\d+\b)?"
    r"|[^\W\d]\w*(?:['’.-]\w+)*(?:\+\+|#)?|\S",
    re.IGNORECASE,
)
_PARTS = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\dA-Z_]+|\d+")
# The sections of the `values` files that are plain lists. Each tags the words that it has.
_LISTS = """small joining breaks unsure changes switches from to for denials or targets defaults per
    numbered conditions ranges using products models versions"""
_NO_THING = {"small", "joining", "breaks", "bounds", "defaults", "periods", "denials", "numbers"}
_CLAUSE_ENDS = frozenset(",;()—–|.")
_MAX_ASIDE = 5


class Word(NamedTuple):
    text: str
    start: int
    end: int
    terms: tuple[str, ...]  # stemmed, with synonyms folded; none for a small word or a mark
    tags: dict[str, str]  # the sections that list it, each with the key of its line

    def has(self, *tags: str) -> bool:
        return not self.tags.keys().isdisjoint(tags)

    @property
    def is_capitalised(self) -> bool:
        return self.text[:1].isupper()

    @property
    def is_noun(self) -> bool:
        """Whether it may be a noun. An unlisted verb passes too."""
        plain = not self.has("unsure", "changes", "targets", "units")
        return bool(self.terms) and self.text[0].isalpha() and plain

    @property
    def is_measure(self) -> bool:
        return self.terms == (self.tags.get("measures"),)


class Group(NamedTuple):
    """An option group: tools of which a project, or a part of one, uses only one."""

    name: str
    family: str
    single: bool  # one for the whole project
    purposes: tuple[TermSet, ...]  # each of the ways to say what they are for


class ValueWords:
    """The word lists for values, in every language at once, since notes mix them."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._data = data = in_every_language("values")
        self._own_groups = lexicon.own_groups
        self.numerals = Numerals(in_every_language("grammar"), decimal="")
        self._stem = Stems("english")
        self._known = lru_cache(maxsize=1 << 13)(self._look_up)
        self._endings = data.items("endings")
        self.units_of = dict(data.rows("measure units"))
        self.options = lexicon.options
        self._ordinary = {word for word, option in self.options.items() if option.capitalised}
        entries = [(p, section, p) for section in _LISTS.split() for p in data.items(section)]
        for table in ("bounds", "measures", "synonyms", "commands"):
            entries += [(p, table, key) for p, key in meanings("values", table).items()]
        for table in ("numbers", "multipliers", "units", "periods", "months"):
            entries += [(p, table, key) for p, key in meanings("grammar", table).items()]
        entries += [(spelling, "option", option.term) for spelling, option in self.options.items()]
        self._tags: dict[str, dict[str, str]] = {}
        self._longest: dict[str, int] = {}  # how many words may follow the first of a phrase
        for phrase, section, key in entries:
            first, *others = [phrase] if phrase.isalpha() else _TOKEN.findall(phrase) or [""]
            self._tags.setdefault(" ".join((first, *others)), {})[section] = key
            self._longest[first] = max(self._longest.get(first, 0), len(others))
        self.roles = self.terms(", ".join(data.items("roles")))
        named = (item for item in scope_words().items() if item[0].isalpha())
        self.scopes = {term: scope for word, scope in named for term in self.terms(word)}
        self.plain = self.roles.difference(self.scopes)  # words that do not narrow what is meant
        self.unasserted = _pattern(data.items("void"))
        self.records = _pattern(data.items("records"))
        self.record_files = _pattern(data.items("records") + data.items("record files"))

    @cached_property
    def groups(self) -> dict[str, list[Group]]:
        """The groups that each option belongs to."""
        tools = self._data.items("tool groups")
        names = [*tools, *self._data.items("part groups"), *map(group_named, self._own_groups)]
        said = {name: [name, *group_names().get(name, ())] for name in names}
        for name, more in self._data.rows("purposes"):
            said[name] += more
        purposes = {name: tuple(filter(None, map(self.terms, said[name]))) for name in names}
        families = meanings("values", "families")
        return {
            term: [Group(g, families.get(term, ""), g in tools, purposes[g]) for g in known]
            for term, groups, _ in self.options.values()
            if (known := [group for group in groups if group in purposes])
        }

    def tokens(self, text: str) -> Iterator[Word]:
        found = list(_TOKEN.finditer(text))
        words = [match[0].lower() for match in found]
        at = 0
        while at < len(found):
            last = min(at + self._longest.get(words[at], 0), len(found) - 1)
            while last > at and " ".join(words[at : last + 1]) not in self._tags:
                last -= 1
            start, end = found[at].start(), found[last].end()
            written = " ".join(m[0] for m in found[at : last + 1]) if last > at else found[at][0]
            yield Word(text[start:end], start, end, *self._known(written))
            at = last + 1

    def terms(self, text: str) -> TermSet:
        return frozenset(term for token in self.tokens(text) for term in token.terms)

    def _look_up(self, written: str) -> tuple[tuple[str, ...], dict[str, str]]:
        """Return a word's terms and tags. An identifier is read part by part."""
        word = written.lower().replace("’", "'")
        if word not in self._tags:
            word = next((word.removesuffix(e) for e in self._endings if word.endswith(e)), word)
        tags = dict(self._tags.get(word, {}))
        if "option" in tags and word in self._ordinary and written.islower():
            tags["word or option"] = tags.pop("option")
        if name := tags.get("measures") or tags.get("option"):
            return (name,), tags
        if tags.keys() & _NO_THING or not any(map(str.isalnum, word)) or "://" in word:
            return (), tags
        parts = _PARTS.findall(written[: len(word)])
        if len(parts) < 2 or tags or word[0].isdigit():
            return (self._stem(tags.get("synonyms", word)),), tags
        inner = list(self.tokens(" ".join(parts)))  # SESSION_TTL_DAYS, maxRetries, line-length
        for token in inner:
            tags |= {tag: token.tags[tag] for tag in ("measures", "bounds") if tag in token.tags}
        if "units" in inner[-1].tags:
            tags["named unit"] = inner.pop().tags["units"]
        return tuple(term for token in inner for term in token.terms), tags


value_words = lru_cache(maxsize=2)(ValueWords)


def _pattern(phrases: Iterable[str]) -> re.Pattern[str]:
    return re.compile(rf"(?<!\w){any_of(phrases)}", re.IGNORECASE)


_EDGE = Word("", -1, -1, (), {})


class Tagged:
    """A statement's words, with the label first. An index beyond either end gives a blank."""

    def __init__(self, label: str, text: str, words: ValueWords) -> None:
        self.words = words
        self.text = f"{label}: {text}" if label else text
        self.tokens = list(words.tokens(self.text))
        self.body = sum(token.start <= len(label) for token in self.tokens) if label else 0

    def __getitem__(self, at: int) -> Word:
        return self.tokens[at] if 0 <= at < len(self.tokens) else _EDGE

    def __len__(self) -> int:
        return len(self.tokens)

    def written(self, start: int, end: int) -> str:
        return self.text[self[start].start : self[end - 1].end]

    def terms(self, start: int, end: int) -> TermSet:
        return frozenset(term for token in self.tokens[start:end] for term in token.terms)

    def tagged(self, tag: str, start: int, end: int) -> list[str]:
        return [token.tags[tag] for token in self.tokens[max(start, 0) : end] if tag in token.tags]

    def touches(self, at: int) -> bool:
        """Whether no space stands before this token."""
        return self[at - 1].end == self[at].start >= 0

    def opens_clause(self, at: int) -> bool:
        return at == self.body or self._parts_clauses(at - 1)

    def clause(self, start: int, end: int) -> tuple[int, int]:
        """Return the bounds of the clause around those words, with any short bracket after it."""
        while not self._parts_clauses(start - 1):
            start -= 1
        if self[end].text == "(":
            end = next((n for n in range(end, end + _MAX_ASIDE + 1) if self[n].text == ")"), end)
        while not self._parts_clauses(end):
            end += 1
        return start, end

    def so_far(self, end: int) -> TermSet:
        """Return every term up to the end of that clause."""
        return self.terms(0, self.clause(end, end)[1])

    def asserts(self, start: int, end: int, *, standing: bool = False) -> bool:
        """Whether those tokens are said to hold: not quoted, denied, guessed at or changed.

        With `standing`, a condition that opens the sentence is ignored.
        """
        first, last = self.clause(start, end)
        since = self.clause(0, 0)[1] if standing and first and self[0].has("conditions") else 0
        return not (
            sum(token.text in '"“”' for token in self.tokens[:start]) % 2
            or any(self.tagged(tag, since, last) for tag in ("unsure", "changes", "switches"))
            or self.tagged("denials", first, end)
            or self.tagged("denials", 0, self.body)
            or (self[end].has("or") and self._alike(start, end + 1))
            or (self[start - 1].has("or") and self._alike(start, start - 2))
        )

    def _alike(self, one: int, other: int) -> bool:
        return self[one].text[:1].isdigit() == self[other].text[:1].isdigit()

    def _parts_clauses(self, at: int) -> bool:
        token = self[at]
        return token is _EDGE or token.text in _CLAUSE_ENDS or token.has("breaks")
