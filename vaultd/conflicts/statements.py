"""Cuts a note into statements, and picks the passages that claims are read from.

Those *remembered* passages are all of a short note, or the first of an agent's longer memory file.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from vaultd.notes.blocks import split_cells
from vaultd.notes.model import Note, Passage
from vaultd.notes.plain import plain_line, plain_text
from vaultd.text.languages import CODE_END, CODE_START, any_of, split_sentences
from vaultd.text.languages import words as listed

_SHORT_NOTE_CHARS = 1000
_LONG_PROSE_CHARS = 300
_MAX_STATEMENT_CHARS = 600
_MEMORY_TYPES = frozenset(("user", "feedback", "project", "reference"))  # as Claude Code has them
_MEMORY_FOLDERS = frozenset(("memory", "memories"))
_INSTRUCTIONS = re.compile(
    r"(?:^|/)(?:(?:agents|claude|claude\.local|gemini|memory|copilot-instructions)\.md$"
    r"|\.\w+rules(?:/|$)|\.\w+/(?:rules|steering|instructions)/)",
    re.IGNORECASE,
)
_QUOTING_CALLOUTS = frozenset((">", "quote", "cite", "question", "faq", "help", "example", "todo"))
_LABEL = re.compile(r"\W*([^\s:][^:\n]{0,50}?)(?:::?| [-–—])\s+(?=\S)")
_LABELLED_LINE = re.compile(r"\n(?=[^\s:.][^:.\n]{0,40}::?\**\s)")
_CODE = re.compile(r"(?<!`)`[^`\n]{1,120}`(?!`)")
_STRUCK = re.compile(r"~~[^~\n]*~~")
_FORMULA = re.compile(r"\$[^\s$](?:[^$]*[^\s$])?\$(?!\w)|\\[(\[]|(?<![^\s(])[A-Za-z](?:\(\w\))? = ")
# An entry of an index opens with a link and a gloss on it, or with the long title of a web page.
_INDEX_ENTRY = re.compile(
    r"\**(?:(?:\[\[[^\[\]]*\]\]|\[[^\[\]]*\]\([^()]*\))\** ?[-–—:]"
    r"|\[(?:[^\s\[\]]+ ){2}[^\[\]]*\]\(https?:)"
)
# A field whose links include one with a long title, which would read as a sentence.
_TITLE_FIELD = re.compile(
    r"[^:\n]{1,50}::?\**(?: \[\[[^\[\]]*\]\],?)*? \[\[?(?:[^\s\[\]]+ ){2}[^\[\]]*\](?!\]? \w)"
)
_CROSSES = ("❌", "✗", "✘", "🚫", "⛔")


class Statement(NamedTuple):
    """A sentence, a `label: value` line, a table cell or a line of code."""

    line: int
    quote: str  # as a finding shows it
    label: str  # what stands before its colon, a cell's row and column, or the comment above code
    text: str  # the rest
    sentence: str = ""  # the whole, with inline code marked; empty if it makes no claim
    code: bool = False


def statements(note: Note, passage: Passage) -> Iterator[Statement]:
    """Yield what a passage states, leaving out quotations, open tasks, questions and formulas."""
    if passage.quote in _QUOTING_CALLOUTS or passage.task not in ("", "x", "X"):
        return
    if passage.kind in ("paragraph", "item") and _INDEX_ENTRY.match(passage.text):
        return
    if passage.kind == "code":
        yield from (each for each in _code_lines(passage) if each.line not in note.muted_lines)
    elif passage.kind == "row" and passage.line not in note.muted_lines:
        yield from _cells(passage)
    elif passage.kind in ("paragraph", "item") and not _is_denied(note, passage):
        yield from _sentences(passage, note.muted_lines)


def headings_above(note: Note, passage: Passage) -> tuple[str, ...]:
    """Return a passage's headings and the lead-in of its list, without the note's title."""
    lead_in = _last_phrase(passage.lead[-200:]) if passage.kind == "item" else ""
    return tuple(h for h in (*passage.headings, lead_in) if h and h != note.title)


def remembered_passages(note: Note) -> Sequence[Passage]:
    """Return the whole of a short note, or the lead statement of an agent's longer memory file."""
    if sum(len(passage.text) for passage in note.passages) <= _SHORT_NOTE_CHARS:
        return note.passages
    return [p for p in note.passages if p.kind != "heading"][:1] if is_memory(note) else ()


def is_memory(note: Note) -> bool:
    """Whether a note is an agent's memory file, going by its frontmatter or its folder."""
    types = note.properties["type"].values if "type" in note.properties else ()
    typed = "description" in note.properties and not _MEMORY_TYPES.isdisjoint(types)
    return typed or not _MEMORY_FOLDERS.isdisjoint(note.path.lower().split("/")[:-1])


def is_long_prose(passage: Passage) -> bool:
    """Whether a paragraph or item is long, and is no run of `label: value` lines."""
    parts = _LABELLED_LINE.split(passage.text) if passage.kind in ("paragraph", "item") else ()
    return any(len(part) > _LONG_PROSE_CHARS for part in parts)


def is_instructions(path: str) -> bool:
    """Whether a file is one that an agent loads as its rules, such as AGENTS.md."""
    return bool(_INSTRUCTIONS.search(path))


def unmarked(text: str) -> str:
    """Remove the marks around inline code."""
    return text.replace(CODE_START, "").replace(CODE_END, "")


@lru_cache(maxsize=64)
def _last_phrase(markdown: str) -> str:
    """Return the end of a text if it works as a heading, as "Staging:" does."""
    text = plain_line(markdown)
    return "" if text.endswith(".") else text.rpartition(". ")[2]


def _is_denied(note: Note, passage: Passage) -> bool:
    """Whether a passage is crossed out, or is an item under a heading such as "What not to do"."""
    if passage.text.lstrip("*_ ").startswith(_CROSSES):
        return True
    return passage.kind == "item" and any(map(_denial().search, headings_above(note, passage)))


@cache
def _denial() -> re.Pattern[str]:
    phrases = any_of(listed("grammar", "denying headings"))
    return re.compile(rf"(?<!\w){phrases}|n['’]ts?\b|{'|'.join(_CROSSES)}", re.IGNORECASE)


def _code_lines(passage: Passage) -> Iterator[Statement]:
    lines = passage.text.split("\n")
    fenced = passage.end_line - passage.line >= len(lines)
    comment = ""
    for number, line in enumerate(map(str.strip, lines), passage.line + fenced):
        if line.startswith(("#", "//")) or not line:
            comment = line.lstrip("#/ ")
        elif len(line) <= _MAX_STATEMENT_CHARS:
            yield Statement(number, line, comment, line, code=True)


def _cells(passage: Passage) -> Iterator[Statement]:
    if not passage.lead or passage.lead == passage.text:
        return
    names, cells = (
        [plain_line(_STRUCK.sub("", cell)) for cell in split_cells(row.strip().strip("|"))]
        for row in (passage.lead, passage.text)
    )
    quote = " | ".join(cells)
    for name, cell in zip(names[1:], cells[1:], strict=False):
        if cell and len(cell) <= _MAX_STATEMENT_CHARS and not _FORMULA.search(cell):
            column = "" if name.lower() in listed("values", "plain columns") else name
            yield Statement(passage.line, quote, f"{cells[0]} {column}".strip(), cell)


def _sentences(passage: Passage, muted: frozenset[int]) -> Iterator[Statement]:
    line = passage.line
    for part in _LABELLED_LINE.split(passage.text):
        marked = _CODE.sub(rf"{CODE_START}\g<0>{CODE_END}", _STRUCK.sub("", unmarked(part)))
        text, label = plain_text(marked), ""
        for offset, written in split_sentences(text):
            body = quote = " ".join(unmarked(written).split())
            if not offset and (labelled := _LABEL.match(quote)):
                label, body = labelled[1], quote[labelled.end() :]
            if not 0 < len(quote) <= _MAX_STATEMENT_CHARS or quote.endswith("?"):
                continue
            first = line + text.count("\n", 0, offset)
            is_muted = not muted.isdisjoint(range(first, first + written.count("\n") + 1))
            if not (is_muted or _FORMULA.search(quote)):
                sentence = "" if _TITLE_FIELD.match(part) else written.replace(":: ", ": ")
                yield Statement(first, quote, label, body, sentence)
        line += part.count("\n") + 1
