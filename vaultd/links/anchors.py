"""Tells whether a link's `#fragment` names a heading, slug, block or footnote, or nearly does."""

from __future__ import annotations

import re
import string
import unicodedata
from bisect import bisect_right
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import filterfalse, islice
from typing import TypeVar
from urllib.parse import unquote

from vaultd.links.resolve import fold
from vaultd.links.spelling import spelling_distance, spelling_keys
from vaultd.notes.github_markdown import slug_of, slugs_on_github
from vaultd.notes.model import Heading, WebAnchors
from vaultd.notes.plain import plain_line

T = TypeVar("T")
K = TypeVar("K")

_PUNCTUATION_TO_SPACE = {ord(mark): " " for mark in string.punctuation if mark not in "'-_"}
# These would end a wikilink, change its meaning, or make a markdown link external.
_UNSAFE_IN_LINK = re.compile(r"[#|^\\:\[\]%`<>$]")
# The page itself, or lines of its source.
_ON_ANY_GITHUB_PAGE = re.compile(r"top|readme|l\d+(?:c\d+)?(?:-l\d+(?:c\d+)?)?|fn(?:ref)?-.+")


def is_footnote(fragment: str) -> bool:
    return fragment.startswith("[^")


def letters_of(slug: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", slug.lower())))


@dataclass(frozen=True, slots=True)
class Suggestion:
    text: str  # a fragment that resolves
    sure: bool  # the same heading in another notation, so safe to apply unseen


@dataclass(frozen=True)
class Anchors:
    """Holds what a fragment can name in one note. Each index is made once, when first needed."""

    headings: Sequence[Heading]
    block_ids: frozenset[str]
    web: WebAnchors | None = None  # None in the Obsidian dialect
    is_loose: bool = False  # how slugs are made is unknown, so only letters and digits count

    @cached_property
    def slugs(self) -> frozenset[str]:
        return frozenset(map(fold, slugs_on_github(self.web)) if self.web else ())

    @cached_property
    def loose_slugs(self) -> frozenset[str]:
        return frozenset(map(letters_of, self.slugs) if self.is_loose else ())

    def slug_for(self, text: str) -> str:
        return slug_of(fold(text))

    def has(self, fragment: str) -> bool:
        if self.web:
            slug = fold(fragment).removeprefix("user-content-")
            if slug in self.slugs or _ON_ANY_GITHUB_PAGE.fullmatch(slug):
                return True
            if letters_of(slug) in self.loose_slugs:
                return True
        if is_footnote(fragment):  # a wikilink ends before the footnote's own bracket
            return fragment.lower().removesuffix("]") in self.block_ids
        if fragment.lstrip().startswith("^"):
            return self._has_block(fragment)
        return self._outline.has(fragment)

    def fragment_for(self, heading: str, style: str) -> str:
        """Return the fragment by which a link of this style names the heading."""
        if not self.web or style == "wiki":
            return _linkable(heading)
        return self.slug_for(plain_line(heading))

    def suggest(self, fragment: str, style: str) -> Suggestion | None:
        """Return a repair for a fragment that does not resolve, for a link of this style."""
        decoded = unquote(fragment)
        if is_footnote(decoded):
            return None
        if self.web and style not in ("wiki", "card") and not fragment.startswith("^"):
            return self._suggest_slug(self.slug_for(decoded))
        if decoded.startswith("^"):
            return self._suggest_block(decoded[1:])
        if decoded != fragment and self._outline.has(decoded):
            return Suggestion("#".join(map(_linkable, decoded.split("#"))), sure=True)
        if self._has_block(decoded):
            return Suggestion(f"^{decoded}", sure=False)
        return self._outline.suggest(decoded)

    def _has_block(self, fragment: str) -> bool:
        return fragment.removeprefix("^").lower() in self.block_ids

    def _suggest_block(self, block_id: str) -> Suggestion | None:
        if block_id.lower() in self.block_ids:
            return Suggestion(f"^{block_id}", sure=True)
        near = _nearest(block_id, _spelled_like(block_id, self._blocks_by_spelling))
        return Suggestion(f"^{near}", sure=False) if near else None

    def _suggest_slug(self, slug: str) -> Suggestion | None:
        if slug and slug in self.slugs:
            return Suggestion(slug, sure=True)
        near = _spelled_like(slug, self._slugs_by_spelling)
        # Such as "#setup" for "🚀 Setup", whose slug starts with a hyphen.
        same = [each for each in near if spelling_distance(slug, each) == 0]
        nearest = _nearest(slug, near)
        return Suggestion(nearest, sure=len(same) == 1) if nearest else None

    @cached_property
    def _outline(self) -> _Outline:
        return _Outline(self.headings)

    @cached_property
    def _blocks_by_spelling(self) -> dict[str, list[str]]:
        return _index(filterfalse(is_footnote, self.block_ids), spelling_keys)

    @cached_property
    def _slugs_by_spelling(self) -> dict[str, list[str]]:
        return _index(self.slugs, spelling_keys)


class _Outline:
    """Indexes a note's headings, so that a long table of contents is not checked pair by pair."""

    def __init__(self, headings: Sequence[Heading]) -> None:
        self.sources = [heading.source for heading in headings]
        self.by_name = self._positions(lambda source: (_comparable(source),))
        self.by_name_and_level = {
            name: _index(positions, lambda at: (headings[at].level,))
            for name, positions in self.by_name.items()
        }

    @cached_property
    def by_slug(self) -> dict[str, list[int]]:
        return self._positions(lambda source: (slug_of(fold(plain_line(source))),))

    @cached_property
    def by_spelling(self) -> dict[str, list[str]]:
        return _index(self.first_position, lambda source: spelling_keys(fold(source)))

    @cached_property
    def by_word(self) -> dict[str, set[str]]:
        index = _index(self.sources, _words_of)
        return {word: set(sources) for word, sources in index.items()}

    @cached_property
    def first_position(self) -> dict[str, int]:
        return {source: at for at, source in reversed(list(enumerate(self.sources)))}

    def _positions(self, keys: Callable[[str], Iterable[str]]) -> dict[str, list[int]]:
        return _index(range(len(self.sources)), lambda at: keys(self.sources[at]))

    def has(self, fragment: str) -> bool:
        """Whether the fragment names a heading.

        Each "#"-separated part must match a later and deeper heading than the part before.
        """
        position, depth = -1, 0
        for part in filter(None, fragment.split("#")):
            later = [
                (positions[bisect_right(positions, position)], level)
                for level, positions in self.by_name_and_level.get(_comparable(part), {}).items()
                if level > depth and positions[-1] > position
            ]
            if not later:
                return False
            position, depth = min(later)
        return True

    def suggest(self, fragment: str) -> Suggestion | None:
        parts = [self._suggest_part(part) for part in fragment.split("#") if part]
        found = [part for part in parts if part]
        if not parts or not parts[-1]:
            return None
        text = "#".join(part.text for part in found)
        if len(found) == len(parts) and self.has(text):
            return Suggestion(text, all(part.sure for part in found))
        return Suggestion(found[-1].text, sure=False)  # the heading is there, under other parents

    def _suggest_part(self, part: str) -> Suggestion | None:
        source, sure = self._meant_by(part)
        text = _linkable(source)
        return Suggestion(text, sure) if text else None

    def _meant_by(self, part: str) -> tuple[str, bool]:
        """Return the heading that one part of a fragment means, and whether that is sure."""
        if named := self.by_name.get(_comparable(part)):
            return self.sources[named[0]], True
        slug = fold(part)
        if slugged := self.by_slug.get(slug):
            return self.sources[slugged[0]], len(slugged) == 1
        # GitHub numbers repeated headings. Obsidian can only reach the first by that name.
        stem, _, number = slug.rpartition("-")
        if number.isdigit() and len(repeated := self.by_slug.get(stem, [])) > 1:
            return self.sources[repeated[0]], False
        near = sorted(_spelled_like(slug, self.by_spelling), key=self.first_position.__getitem__)
        return _nearest(part, near) or self._extended(part), False

    def _extended(self, part: str) -> str:
        """Return the one heading that has all these words, as "2. Tides (draft)" has "Tides"."""
        holders = [self.by_word.get(word, set()) for word in _words_of(part)]
        rarest = min(holders, key=len, default=set())
        found = list(islice((s for s in rarest if all(s in each for each in holders)), 2))
        return found[0] if len(found) == 1 else ""


def _index(items: Iterable[T], keys: Callable[[T], Iterable[K]]) -> dict[K, list[T]]:
    index: dict[K, list[T]] = {}
    for item in items:
        for key in keys(item):
            index.setdefault(key, []).append(item)
    return index


def _spelled_like(name: str, index: dict[str, list[str]]) -> list[str]:
    return sorted({each for key in spelling_keys(name) for each in index.get(key, ())})


def _nearest(missing: str, names: Sequence[str]) -> str | None:
    distances = ((spelling_distance(fold(missing), fold(name)), name) for name in names)
    near = [(distance, name) for distance, name in distances if distance is not None]
    return min(near, key=lambda pair: pair[0])[1] if near else None


def _comparable(text: str) -> str:
    return " ".join(fold(text).translate(_PUNCTUATION_TO_SPACE).split())


def _words_of(text: str) -> list[str]:
    return _comparable(text).replace("-", " ").split()


def _linkable(source: str) -> str:
    return " ".join(_UNSAFE_IN_LINK.sub(" ", source).split())
