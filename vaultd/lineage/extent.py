"""Decides whether a status covers a whole note, from the words around it.

The words after a status may tell when, why and by what. A phrase that tells where, for whom or on
what condition narrows it, and so does a contrast, as with "but" or "still".
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache

from vaultd.text.languages import any_of, meanings, split_sentences, words

NAME = "\ufffc"  # callers put this where a text names notes

_WORD = re.compile(r"\b[^\W\d_]+(?:(?<=\w\w)\d+)?\b")  # ARM64, but not v2 or Q3


@cache
def _pattern(template: str) -> re.Pattern[str]:
    """Compile a pattern in which `<only>` is any phrase of that section of the word lists."""
    filled = re.sub(r"<(\w+)>", lambda slot: rf"\b{any_of(words('lineage', slot[1]))}", template)
    return re.compile(filled, re.IGNORECASE)


def names_a_part(before: str, after: str) -> bool:
    """Whether the words around the older note's name pick out a part of it.

    Examples are "the gate section of X", "X, section 2" and "X's choice of gate".
    """
    if _pattern(r"<part>|§").search(before):
        return True
    if _pattern(r"<of>(?: <whole>)*\W*$").search(before) and not names_the_whole(before):
        return True
    return bool(_pattern(r"['’]s |[ ,:(\]]*(?:§|<part>)| ?\([^()]*<part>").match(after))


def names_the_whole(before: str) -> bool:
    """Whether the words before a name mean the whole note, as "all of" does."""
    return set(_WORD.findall(before.lower())) <= words("lineage", "whole") | words("lineage", "of")


def is_limited(rest: str) -> bool:
    """Whether the words after a status state a limit, as "for the gate only" does."""
    limit = _pattern(r"<limit>|<partly> *(?:$|[).:])|\( ?<partly>")
    only = _pattern(r"([^,;(]*)(?<!-)<only> *(?:$|[).,;:\]])")
    return any(
        limit.search(sentence) or any(map(_says_what, only.findall(sentence)))
        for sentence in _sentences(rest)
    )


def is_narrowed(rest: str) -> bool:
    """Whether the words after a status may leave some of the note standing."""
    said = _sentences(rest)
    if is_limited(rest) or any(map(_pattern("<contrast>").search, said)):
        return True
    return bool(said) and any(map(_says_what, _qualifiers(said[0])))


def _sentences(rest: str) -> list[str]:
    """Return the first two sentences, less the clauses that give a reason."""
    reason = _pattern(r"(?:<partly> )?<reason>(?! v?\d| [^\w\s])[^,;)]*")  # not "since v2"
    return [reason.sub("", text) for _, text in split_sentences(rest)][:2]


def _qualifiers(sentence: str) -> Iterator[str]:
    """Yield the phrases that bear on the status: in its own clause, or opening a later one."""
    own, *later = _pattern(r"[,;:()\[\]]| [-–—] |—|<and>").split(sentence)
    before, _, after = own.partition(NAME)
    # A capital after a name starts its title: "ADR 7 Use Valkey for caching".
    own = before if after.lstrip()[:1].isupper() else own
    yield from _pattern(r"<scope> (.*?)(?:<by>|$)").findall(own)
    opening = _pattern(r" *(?:<scope> |(?=<part>))(.*?)(?:<by>|$)")
    for clause in (after, *later):
        if found := opening.match(clause.replace("§", "section ")):
            yield found[1]
    # With no name before it, this is no title: "Deprecated (Android)".
    if (aside := re.match(r" *[(\[]([^\W\d_]+)[)\]]", sentence)) and not aside[1].islower():
        yield aside[1]


def _says_what(phrase: str) -> bool:
    """Whether a phrase names a place, a use or the like, and not just a time or a reason."""
    said = set(_WORD.findall(phrase.lower()))
    sections = "filler", "connective", "scope", "of", "partly", "whole", "occasion"
    idle = (words("lineage", section) for section in sections)
    return said.isdisjoint(words("lineage", "ground")) and bool(
        said.difference(*idle, meanings("common", "month"), words("common", "weekday"))
    )
