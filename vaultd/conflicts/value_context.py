"""Reads the context of a value from its note's path and headings: project, subject and day."""

from __future__ import annotations

import re
from functools import lru_cache

from vaultd.conflicts.model import Context, TermSet
from vaultd.conflicts.scopes import day_in, note_scope, undated
from vaultd.conflicts.value_words import ValueWords
from vaultd.notes.model import Note
from vaultd.text.languages import words as listed

_SERIES = re.compile(r"\b(?:(?:19|20)\d\d|Q[1-4])\b|^\W*(?:v\d+\.\d|\d+\.\d+\.\d+\W*$)")
_NUMBERING = re.compile(r"^\W*\d+(?:\.\d+)*\W+")
_WORD_BREAK = re.compile(r"[-_.]|(?<=[a-z])(?=[A-Z])")
_MAX_TOPIC_WORDS = 2  # "docs/rate-limits.md" is a page of the manual; a longer name, an essay


def speaks_of_project(path: str, words: ValueWords) -> bool:
    """Whether a note is about its whole project, as CLAUDE.md and docs/Testing.md are."""
    if _project_depth(path) < path.count("/"):
        return _project_and_subject(path, words)[0] is not None
    # This runs for every note of a vault, so it stops at the first word that decides.
    name = _unnumbered(_names(path.rpartition("/")[2])[0])
    return all(words.roles.issuperset(token.terms) for token in words.tokens(name))


def note_context(note: Note, words: ValueWords) -> Context | None:
    """Return the context of a line under no heading, or None if the note asserts nothing."""
    names = " / ".join(_names(note.path))
    if words.unasserted.search(names):
        return None
    project, subject = _project_and_subject(note.path, words)
    day = day_in(note.path) or day_in(note.title)
    if not day and subject and "date" in note.properties:
        day = day_in(" ".join(note.properties["date"].values))
    record = bool(words.record_files.search(names) or (_SERIES.search(names) and not day))
    named = words.terms(f"{names} / {note.title}")
    return Context(project, subject, named, note_scope(note), day, record)


def under_headings(
    context: Context, headings: tuple[str, ...], words: ValueWords
) -> Context | None:
    """Return the context of a line under those headings, or None if nothing there is asserted."""
    for heading in headings:
        if not (own := _heading(heading, words)):
            return None
        context = context._replace(
            words=context.words | own.words,
            day=own.day or context.day,
            record=context.record or own.record,
            section=context.section | own.subject,
        )
    return context._replace(headings=headings)


@lru_cache(maxsize=1024)
def _heading(text: str, words: ValueWords) -> Context | None:
    if words.unasserted.search(text):
        return None
    day = day_in(text)
    record = bool(words.records.search(text) or (_SERIES.search(text) and not day))
    return Context(None, _named(text, words), words.terms(text), day=day, record=record)


@lru_cache(maxsize=1024)
def _named(name: str, words: ValueWords) -> TermSet:
    """Return the words of a name that say what it is about: none in "Tech context"."""
    return words.terms(_unnumbered(name)) - words.roles


def _unnumbered(name: str) -> str:
    return _NUMBERING.sub("", undated(name))


def _project_depth(path: str) -> int:
    """Count the folders above the first that is hidden or holds a manual."""
    folders, manuals = path.split("/")[:-1], listed("values", "manuals")
    depths = (n for n, name in enumerate(folders) if name.lower() in manuals or name[0] == ".")
    return next(depths, len(folders))


def _project_and_subject(path: str, words: ValueWords) -> tuple[str | None, TermSet]:
    """Return the folder of the project that a note speaks of, and what else its path names."""
    folders, names, depth = path.split("/")[:-1], _names(path), _project_depth(path)
    subjects = [_named(name, words) for name in names]
    subject = frozenset().union(*subjects[depth + 1 :] or subjects[-1:])
    if not subject or (depth < len(folders) and len(subject) <= _MAX_TOPIC_WORDS):
        return "/".join(folders[:depth]), subject
    return None, subject.union(*subjects)


def _names(path: str) -> list[str]:
    return _WORD_BREAK.sub(" ", undated(path.rpartition(".")[0] or path)).split("/")
