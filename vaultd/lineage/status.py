"""Finds where a note states its own status, and which of the entries there holds now.

Retiring a live note hides it from search, so anything doubtful leaves the note live.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from vaultd.lineage.entries import RETIRED, StatusEntry, entries_in, undecorated
from vaultd.notes.model import Note, Passage
from vaultd.text.languages import any_of, meanings, words

_TOP = 15  # how many passages count as the top of a note
_CELL_BORDER = re.compile(r"(?<!\\)\|")
_NEXT_FIELD = re.compile(r" [|·•] (?=[*_]{0,3}\w{1,20}[*_]{0,3}:)")  # Date: ... · Status: ...

_Line = tuple[int, str]
_OF_ANOTHER = ("supersedes", "amends")  # these say nothing of the note's own standing


class Status(NamedTuple):
    retired: str = ""  # "" while live
    proposed: bool = False
    successors: tuple[_Line, ...] = ()  # (line, name)
    predecessors: tuple[_Line, ...] = ()
    partial_successors: tuple[_Line, ...] = ()
    partial_predecessors: tuple[_Line, ...] = ()


def status_of(note: Note, *, is_in_a_wiki: bool = False) -> Status:
    """Return the status that a note states. One in frontmatter outranks one in the text."""
    stated = note.properties.get("status")
    lines = _status_lines(note) if _may_state_status(note) else []
    if not stated and not lines:
        return _SILENT
    in_record = any(_title(p) in words("lineage", "record heading") for p in note.passages)
    # A wiki's page tells of its subject, and "Superseded by X" is then said of a product or a law.
    in_text = _entries(lines, in_record) if in_record or not is_in_a_wiki else []
    in_properties = []
    if stated:
        values = [(stated.line, re.sub(r"(?i)^#?status/", "", value)) for value in stated.values]
        in_properties = _entries(values, in_record)
    standing = _standing(in_properties)
    if not standing or (standing[-1].meaning in RETIRED and not standing[-1].names):
        standing = _standing(in_text) + standing  # the text may still name the successor
    now = standing[-1].meaning if standing else ""
    entries = in_properties + in_text
    return Status(
        retired=now if now in RETIRED else "",
        proposed=now == "proposed",
        successors=_named(standing, *RETIRED),
        predecessors=_named(entries, "supersedes"),
        partial_successors=_named(entries, "amended"),
        partial_predecessors=_named(entries, "amends"),
    )


_SILENT = Status()


def _named(entries: Sequence[StatusEntry], *meant: str) -> tuple[_Line, ...]:
    return tuple((e.line, name) for e in entries if e.meaning in meant for name in e.names)


def _entries(lines: Sequence[_Line], in_record: bool) -> list[StatusEntry]:
    said = [found for line, text in lines if text and (found := entries_in(text, line, in_record))]
    entries = [entry for found in said for entry in found]
    states = {entry.meaning for entry in entries} - {*_OF_ANOTHER, "amended"}
    listed = len(states) > 2 and len(said) > 2
    if listed and all(entry.day is None and not entry.names for entry in entries):
        return []  # a menu or a glossary, one status a line
    return entries


def _standing(entries: Sequence[StatusEntry]) -> list[StatusEntry]:
    """Return the entries that hold: the last, with the unbroken run of retirements before it."""
    # An undated "Amended by X" is a cross-reference, which tools append after the status.
    history = [
        e
        for e in entries
        if e.meaning not in _OF_ANOTHER and (e.meaning, e.day) != ("amended", None)
    ]
    days = [entry.day or "" for entry in history]
    if all(days) and days == sorted(days, reverse=True) and len(set(days)) > 1:
        history.reverse()  # written newest first
    start = len(history)
    while start and history[start - 1].meaning in RETIRED:
        start -= 1
    return history[start:] or history[-1:]


@cache
def _cues() -> tuple[str, ...]:
    """Return the words to look for first: any status in a note's text contains one of them."""
    phrases = words("lineage", "status label") | words("lineage", "banner")
    return tuple(p for p in phrases if not any(q != p and q in p for q in phrases))


def _may_state_status(note: Note) -> bool:
    """Whether a note has any word of a status. Most have none, and need no closer reading."""
    texts = [p.text for p in note.passages[:_TOP]]
    texts += [p.lead for p in note.passages[:_TOP] if p.kind == "row"]
    texts += [p.text for p in note.passages[_TOP:] if p.kind == "heading"]
    text = "\n".join(texts).lower()
    return any(cue in text for cue in _cues())


def _status_lines(note: Note) -> list[_Line]:
    passages = [p for p in note.passages if p.kind != "code" and p.task != " "]
    top = list(_top(passages))
    labelled = [p for p in passages if p.kind != "heading" and any(_labelled(p))]
    lines = [line for p in top for line in _lines(p) if _is_banner(line[1])]
    # Status lines side by side describe several things, as in an inventory; so does a nested one.
    if labelled and (own := labelled[0]) in top:
        alone = all(len(other.headings) > len(own.headings) for other in labelled[1:])
        if alone and not any(p.kind == "item" and p.text == own.lead for p in top):
            lines += _labelled(own)
            lines += [
                line for p in top if (p.kind, p.lead) == ("item", own.text) for line in _lines(p)
            ]
    return sorted(set(lines).union(_section(passages)))


def _title(passage: Passage) -> str:
    """Return a heading's words in lowercase, less numbering and emoji; "" for other passages."""
    return _bare(passage.text) if passage.kind == "heading" else ""


def _bare(text: str) -> str:
    return " ".join(re.findall(r"[^\W\d_]+", undecorated(text).lower()))


def _top(passages: Sequence[Passage]) -> Iterator[Passage]:
    """Yield the passages before the first section that is neither the title nor metadata."""
    titled = False
    for passage in passages[:_TOP]:
        if passage.kind != "heading":
            yield passage
        elif _title(passage) not in words("lineage", "metadata"):
            if titled:
                return
            titled = True


def _section(passages: Sequence[Passage]) -> list[_Line]:
    """Return the lines under the note's one Status heading."""
    found = [
        (at, passage)
        for at, passage in enumerate(passages)
        if passage.kind == "heading"
        and (_title(passage) in words("lineage", "status label") or _after_label(passage.text))
        # Any deeper, and it is the status of one part of the note.
        and all(_bare(parent) in words("lineage", "metadata") for parent in passage.headings[1:-1])
    ]
    if len(found) != 1:
        return []
    at, heading = found[0]
    lines = [(heading.line, _after_label(heading.text) or "")]
    for passage in passages[at + 1 :]:
        if passage.kind == "heading":
            break
        lines += [(line, _after_label(text) or text) for line, text in _lines(passage)]
    return lines


def _lines(passage: Passage) -> list[_Line]:
    """Return a passage's lines, with wrapped sentences joined and a row's cells run together."""
    if passage.kind == "row":
        return [(passage.line, ": ".join(filter(None, _cells(passage.text))))]
    lines: list[tuple[int, list[str]]] = []
    for line, text in enumerate(passage.text.split("\n"), passage.line):
        if lines and _continues(lines[-1][1][-1], text):
            lines[-1][1].append(text.strip())
        else:
            lines.append((line, [text.strip()]))
    return [(line, " ".join(parts)) for line, parts in lines]


def _continues(previous: str, text: str) -> bool:
    first, last = text.partition(" ")[0], previous.rpartition(" ")[2]
    if first in words("lineage", "by") or last in words("lineage", "by"):
        return True
    return first.islower() and ":" not in first and previous.count(" ") > 1


def _cells(row: str) -> list[str]:
    return [cell.strip() for cell in _CELL_BORDER.split(row.strip().strip("|"))]


def _labelled(passage: Passage) -> Iterator[_Line]:
    """Yield what follows "Status:", or stands in the Status column of a metadata table."""
    if passage.kind == "row" and passage.lead != passage.text:
        header = [_bare(cell) for cell in _cells(passage.lead)]
        if set(header) - words("lineage", "metadata") <= words("lineage", "status label"):
            for name, cell in zip(header, _cells(passage.text), strict=False):
                if name in words("lineage", "status label"):
                    yield passage.line, cell
    lines = [(line, part) for line, text in _lines(passage) for part in _NEXT_FIELD.split(text)]
    for (line, text), following in zip(lines, [*lines[1:], (0, "")], strict=True):
        value = _after_label(text)
        if value is not None and _bare(value.partition(":")[0]) not in words("lineage", "metadata"):
            yield (line, value) if value or not following[1] else following


@cache
def _label() -> re.Pattern[str]:
    label = "|".join(
        sorted(words("lineage", "status label"), key=lambda label: (-len(label), label))
    )
    mark = r"(?:[*_]{1,3}|</(?:b|strong)>)"
    return re.compile(
        rf"(?:[^\w`]|_|<b>|<strong>){{0,12}}(?:{label})"
        rf"(?:{mark}? ?(?:::?|：| [-–—] ){mark}?|{mark}(?= |$))",
        re.IGNORECASE,
    )


def _after_label(text: str) -> str | None:
    label = _label().match(text)
    return text[label.end() :].strip() if label else None


@cache
def _banner() -> re.Pattern[str]:
    lead = any_of(word for name in ("self", "filler", "partly") for word in words("lineage", name))
    return re.compile(rf"(?:\W|{lead})*({any_of(words('lineage', 'banner'))})", re.IGNORECASE)


def _is_banner(text: str) -> bool:
    """Whether an unlabelled line says "Superseded by X" or "Supersedes X", and names X."""
    banner = _banner().match(undecorated(text))
    if not banner or banner[1].lower() not in meanings("lineage", "status"):
        return False
    return any(entry.names for entry in entries_in(text, 0, in_record=False))
