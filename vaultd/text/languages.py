"""Loads the word lists of each language, and cuts text into sentences with their help.

The lists are in `data/LANGUAGE.TOPIC.txt`, such as `id.lineage.txt`. A file is `[sections]` of
comma-separated lines, some with a `key:`. A feature keeps its words under a topic of its own, and a
language may have files for only some topics.
"""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from functools import cache

_FOLDER = os.path.join(os.path.dirname(__file__), "data")

# Plain text has no backticks, so these two characters mark inline code in it.
CODE_START, CODE_END = "\ue000", "\ue001"

_CODE = rf"`[^`]*`|{CODE_START}[^{CODE_START}{CODE_END}]*{CODE_END}"
_QUOTED = r'"[^"]*"|“[^“”]*”'
_END = r"""(?P<end>[.!?؟]{1,9}["'”’)]?(?=\s)|[。！？]+)\s*"""
_IN_PROSE, _IN_QUERY = f"{_CODE}|{_END}", f"{_CODE}|{_QUOTED}|{_END}"
_LOWERCASE_WORD = re.compile(r"[a-z][^A-Z\s]*(?:\s|$)")  # but "iOS" may open a sentence
_NUMBERING = re.compile(r"\d{1,3}")
_LAST_WORD = re.compile(r"[\w.]*\Z")
_LONGEST_ABBREVIATION = 8


class DataFile:
    """Holds the sections of one or more word lists."""

    def __init__(self, *names: str) -> None:
        self.sections: dict[str, list[str]] = {}
        for name in names:
            with open(os.path.join(_FOLDER, name), encoding="utf-8") as file:
                self._read(file.read())

    def _read(self, text: str) -> None:
        lines: list[str] = []
        for line in text.splitlines():
            if line.startswith("["):
                lines = self.sections.setdefault(line.strip("[]"), [])
            elif line and not line.startswith("#"):
                lines.append(line)

    def items(self, section: str) -> list[str]:
        return [item for line in self.sections.get(section, ()) for item in line.split(", ")]

    def rows(self, section: str) -> Iterator[tuple[str, list[str]]]:
        """Yield the key and items of each `key: item, item` line. A bare key has no items."""
        for line in self.sections.get(section, ()):
            key, _, items = line.partition(": ")
            yield key, items.split(", ") if items else []

    def keys_by_item(self, section: str) -> dict[str, str]:
        return {item: key for key, items in self.rows(section) for item in items}

    def family(self, prefix: str) -> dict[str, str]:
        """Return the names of sections such as `[role not]` by their second part, here "not"."""
        return {
            name[len(prefix) + 1 :]: name for name in self.sections if name.startswith(f"{prefix} ")
        }


def language_codes(topic: str = "grammar") -> list[str]:
    """Return the languages that have a file for the topic. English, the default, comes first."""
    codes = [name.split(".")[0] for name in os.listdir(_FOLDER) if name.endswith(f".{topic}.txt")]
    return sorted(codes, key=lambda code: (code != "en", code))


@cache
def in_every_language(topic: str) -> DataFile:
    return DataFile(*(f"{code}.{topic}.txt" for code in language_codes(topic)))


@cache
def words(topic: str, section: str) -> frozenset[str]:
    """Return the phrases of a section, in every language."""
    return frozenset(in_every_language(topic).items(section))


@cache
def meanings(topic: str, section: str) -> Mapping[str, str]:
    """Return the meaning of each phrase in a section's `meaning: phrase, phrase` lines."""
    return in_every_language(topic).keys_by_item(section)


@cache
def repository_lists() -> DataFile:
    """Return the lists of what repositories hold, which belong to no language."""
    return DataFile("repositories.txt")


@cache
def word_list(section: str) -> frozenset[str]:
    """Return the items of one section of `repositories.txt`."""
    return frozenset(repository_lists().items(section))


def any_of(phrases: Iterable[str]) -> str:
    """Return a pattern for the longest of the phrases that ends where a word ends."""
    longest_first = sorted(phrases, key=lambda phrase: (-len(phrase), phrase))
    return "(?:" + "|".join(map(re.escape, longest_first)) + r")(?!\w)"


@cache
def cue(topic: str, section: str) -> re.Pattern[str]:
    """Return a pattern that finds any phrase of a section, as whole words."""
    return re.compile(r"\b" + any_of(words(topic, section)))


def joined_any_way(phrases: Iterable[str]) -> str:
    """Return a pattern for the phrases, in which a space also stands for "_", "-" or nothing."""
    longest_first = sorted(phrases, key=lambda phrase: (-len(phrase), phrase))
    return "|".join(re.escape(phrase).replace(r"\ ", "[ _-]?") for phrase in longest_first)


def is_blank(value: str) -> bool:
    """Whether a value says nothing: empty, "none", or a template's unfilled slot."""
    bare = value.strip(" \t-–—~.…[]()").lower()
    return not bare or bare in words("common", "nothing") or bare.startswith("{") or "<%" in bare


def split_sentences(text: str, *, query: bool = False) -> Iterator[tuple[int, str]]:
    """Yield each sentence, with its offset.

    In a `query`, a sentence may open in lowercase, and a quoted phrase is never cut.
    """
    start = 0
    for match in re.finditer(_IN_QUERY if query else _IN_PROSE, text):
        end, stop = match["end"], match.start()
        if not end or (
            end == "." and (_NUMBERING.fullmatch(text, start, stop) or _abbreviates(text, stop))
        ):
            continue
        goes_on = end[0] in ".!?" and end[-1] not in "!?" and not query
        if not (goes_on and _LOWERCASE_WORD.match(text, match.end())):
            yield start, text[start : match.end("end")]
            start = match.end()
    if start < len(text):
        yield start, text[start:]


def _abbreviates(text: str, stop: int) -> bool:
    """Whether a full stop closes an initial or an abbreviation."""
    last = _LAST_WORD.search(text, max(0, stop - _LONGEST_ABBREVIATION), stop)
    word = last[0] if last else ""
    letter = word.rpartition(".")[2]
    listed = words("common", "abbreviations")
    return (len(letter) == 1 and letter.isalpha()) or word in listed or word.lower() in listed
