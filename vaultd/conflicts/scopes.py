"""Works out where a line holds, from its note's path and properties and the headings above it.

Two lines can conflict only where their scopes overlap. A line with no scope overlaps every scope.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache
from itertools import pairwise, takewhile, zip_longest
from typing import NamedTuple

from vaultd.conflicts.grammar import CHOOSING
from vaultd.conflicts.model import EITHER, Scope
from vaultd.conflicts.quantities import is_year
from vaultd.conflicts.statements import is_instructions, is_memory
from vaultd.conflicts.tokens import split_words, tokenize
from vaultd.conflicts.words import Language, Lexicon, Token, scope_words
from vaultd.notes.model import Note
from vaultd.text.languages import meanings
from vaultd.text.languages import words as listed
from vaultd.text.unicode import subject_key

_WIKILINK = re.compile(r"\[\[(?:[^|\]]*/)?([^|\]]*).*")
_DAY = re.compile(r"(?<!\d)(?:19|20)\d\d([-_./]?)(?:[01]\d\1[0-3]\d|W[0-5]\d)(?!\d)")
_NUMBERING = re.compile(
    r"\W*(?:(?:adr|rfc)\W{0,2}[0-9]{1,4}\W+|0[0-9]{1,3}\W+|[0-9]{1,4} ?[.:)-]\W*)(?=[^\W\d])",
    re.IGNORECASE,
)
_MAX_HEADING_CHARS = 200
_MAX_NAME_WORDS = 4
_MAX_CONTEXT_WORDS = 6
CHOICE_VERBS = (*CHOOSING, "avoid")
_CALENDAR = ("date", "weekday")


def note_scope(note: Note) -> Scope:
    """Return the scope that a note's project folder and frontmatter give to all its lines."""
    scope = {}
    for parent, child in pairwise(note.path.split("/")[:-1]):
        if parent.lstrip("0123456789 .-_").lower() in listed("grammar", "project folders"):
            scope["project"] = folded(child)
    keys = meanings("common", "scope keys")
    for key in sorted(note.properties.keys() & keys.keys()):
        given = (folded(_WIKILINK.sub(r"\1", value)) for value in note.properties[key].values)
        if names := {scope_words().get(name, ("", name))[1] for name in given if name}:
            scope[keys[key]] = EITHER.join(sorted(names))
    return tuple(sorted(scope.items()))


def named_scope(terms: Iterable[str], known: Mapping[str, tuple[str, str]]) -> Scope:
    """Return the environments, platforms and so on that the terms name."""
    found: dict[str, set[str]] = {}
    for dimension, value in (known[term] for term in terms if term in known):
        found.setdefault(dimension, set()).add(value)
    return tuple((name, EITHER.join(sorted(values))) for name, values in sorted(found.items()))


def difference(ours: Scope, theirs: Scope) -> tuple[str, str, str] | None:
    """Return a dimension in which two scopes do not overlap, with the value of each."""
    others = dict(theirs)
    for dimension, value in ours:
        other = others.get(dimension, value)
        if other != value and set(value.split(EITHER)).isdisjoint(other.split(EITHER)):
            return dimension, value, other
    return None


def folded(name: str) -> str:
    """Return a name in a canonical form, so that its variant spellings are equal."""
    return subject_key(name).replace("-", " ")


def day_in(text: str) -> str:
    """Return the digits of the first date in a name such as "2026-03-01 Standup"."""
    day = _DAY.search(text)
    return re.sub(r"\D", "", day[0]) if day else ""


def undated(text: str) -> str:
    return _DAY.sub(" ", text)


class Heading(NamedTuple):
    """A title, a heading, or the lead-in of a list."""

    terms: tuple[str, ...] = ()  # all its content words
    subject: tuple[str, ...] = ()  # those that name a thing; none for "Meeting notes"
    kind: tuple[str, ...] = ()  # a noun, then the words that say which: "card", "visa"
    entity: bool = False  # it is just the name of a thing
    scope: Scope = ()
    name: str = ""  # its words as written, less "guide" and the like
    series: Scope = ()  # its day, or its number in a series such as "Sprint 12"
    unasserted: bool = False  # what stands under it is not asserted
    thing: bool = False  # it names a person, an item or an article, even with a date or many words


class Section(NamedTuple):
    """The headings above a sentence, and the scope of its note."""

    headings: tuple[Heading, ...]  # the title first
    scope: Scope = ()  # from frontmatter, or a fact's subject


@lru_cache(maxsize=1024)
def read_heading(text: str, language: Language, lexicon: Lexicon) -> Heading:
    day, text = day_in(text), undated(text[:_MAX_HEADING_CHARS])
    if not day and (numbered := _NUMBERING.match(text)):
        text = text[numbered.end() :]
    words = split_words(text if " " in text.strip() else text.replace("-", " ").replace("_", " "))
    lower = [word.lower() for word in words]
    language = lexicon.language_of(lower, language)
    tokens = tokenize(words, language, lexicon)
    concepts = lexicon.concepts
    content = [t for t in tokens if t.role == "value" or (t.role == "word" and len(t.text) > 1)]
    day = day or next((t.value for t in content if t.unit == "date" and "|" in t.term), "")
    if len(content) > 1 and content[0].verb in CHOICE_VERBS:  # "Avoid Riverpod" is about Riverpod
        del content[0]
    nouns = [t for t in content if t.term not in concepts.scopes and t.unit not in _CALENDAR]
    named = [token for token in nouns if token.term not in concepts.aspects]
    is_occasion = _is_occasion(tokens, language)
    thing = 0 < len(named) == len(nouns) and not is_occasion  # "Backup guide" names a topic
    named = [] if day or is_occasion else named
    subject = tuple({token.term: None for token in named if token.term not in concepts.light})
    subject = subject if len(subject) <= _MAX_NAME_WORDS else ()
    name = " ".join(token.text for token in tokens if token.term not in concepts.aspects)
    label = " ".join(word for word in lower if word[0].isalpha())
    doubting = any(token.role in ("hedge", "report", "history", "formerly") for token in tokens)
    doubting |= not listed("grammar", "void heading words").isdisjoint(lower)
    return Heading(
        terms=tuple(token.term for token in content) if len(content) <= _MAX_CONTEXT_WORDS else (),
        subject=subject,
        kind=_kind(nouns, tokens, language) if named else (),
        entity=bool(subject) and len(tokens) == len(content) and len(named) == len(nouns),
        name=(name or text).lower() if len(text) > 1 else "",
        scope=named_scope((token.term for token in content), concepts.scopes),
        series=(("day", day),) if day else _series(content),
        unasserted=doubting or label in listed("grammar", "void labels"),
        thing=thing,
    )


def _is_occasion(tokens: list[Token], language: Language) -> bool:
    """Whether a heading names an event or document: "Session notes", but not "Session store"."""
    concepts = language.concepts
    ordered = tokens[::-1] if language.head_first else tokens
    for token, noun in zip_longest(ordered, ordered[1:]):
        qualifies = noun and noun.role == "word" and not noun.name
        if token.term in concepts.occasions and (not qualifies or noun.term in concepts.aspects):
            return True
    return False


def _series(words: list[Token]) -> Scope:
    """Return which one of a series a heading names: "Sprint 12" or "Budget 2026"."""
    for at, word in enumerate(words):
        if word.unit in ("number", "version") and len(words) > 1:
            name = "year" if is_year(word.text) else f"number of {words[abs(at - 1)].term}"
            return ((name, word.text),)
    return ()


def _kind(nouns: list[Token], tokens: list[Token], language: Language) -> tuple[str, ...]:
    """Return a heading's noun and then its qualifiers: "card", "visa" for "Visa card"."""
    if not 1 < len(nouns) <= _MAX_CONTEXT_WORDS:
        return ()
    opening = takewhile(lambda token: token.role not in ("prep", "but", ":"), tokens)
    leading = [token for token in opening if token in nouns] or nouns
    head = leading[0 if language.head_first else -1]
    return head.term, *(noun.term for noun in nouns if noun is not head)


def note_section(note: Note, language: Language, lexicon: Lexicon) -> Section:
    """Return the section of a sentence that stands under no heading."""
    *folders, file = note.path.split("/")
    name = file.rpartition(".")[0]
    fronts_folder = folders and note.title.lower() in listed("grammar", "front pages")
    title = read_heading(folders[-1] if fronts_folder else note.title, language, lexicon)
    if note.title.lower() in listed("grammar", "plain titles"):
        title = title._replace(unasserted=False)
    if is_memory(note) or is_instructions(note.path):  # an agent names these for a topic
        title = title._replace(thing=False)
    dated = note.properties["date"].values if "date" in note.properties else ()
    if day := day_in(name) or day_in("" if title.subject else " ".join(dated)):
        title = title._replace(series=(("day", day),))
    if folders:  # "Alice/Preferences" and "Bob/Preferences"
        folder = f"folder of {name.lower()}", "/".join(folders)
        title = title._replace(scope=(*title.scope, folder))
    if name != note.title:
        title = _told_apart(title, read_heading(name, language, lexicon))
    return Section((title,), note_scope(note))


def _told_apart(title: Heading, name: Heading) -> Heading:
    """Add the file name to a title's scope, since notes from one template share a title."""
    title = title._replace(series=title.series or name.series)
    if not name.subject or set(title.terms).issubset(name.terms):
        return title
    sibling = f"file of {' '.join(title.terms)}", " ".join(name.subject)
    return title._replace(scope=(*title.scope, sibling))
