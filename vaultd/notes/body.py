"""Reads the markdown of a note or canvas card: its links, headings, tags, passages and comments."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import accumulate

from vaultd.notes import blocks
from vaultd.notes.blocks import Block, Syntax, scan_blocks
from vaultd.notes.github_markdown import GitHubView, without_site_comments
from vaultd.notes.inline import Inline, link_context
from vaultd.notes.model import MAX_LINKS, Heading, Link, Passage, UnreadableError, WebAnchors
from vaultd.notes.plain import plain_line

_MAX_REPEATED_CHARS = 1_000  # of a heading or lead, which every passage under it carries
# After a space, on a line of its own, or straight after an embed.
_BLOCK_ID = re.compile(r"\^(?:(?<!\S\^)|(?<=\]\]\^))([A-Za-z0-9-]+)\s*\Z")
_FOOTNOTE = re.compile(r"[ \t>]*(\[\^[^\]\s]+)\]:")
# Without one of these, an inline pass would find nothing.
_INLINE_SYNTAX = re.compile(r"\[\[|\]\((?!https?:)|%%|<!--|#(?<!\S#)")

_MARK_OR_HTML_COMMENT = re.compile(r"%%|<!--.*?(?:-->|\Z)", re.DOTALL)
_IGNORE = re.compile(r"%%\s*vaultd\s*:\s*ignore\s*%%", re.IGNORECASE)

_Spans = list[tuple[int, int]]


@dataclass(slots=True, eq=False, repr=False)
class Body:
    links: list[Link] = field(default_factory=list)
    headings: list[Heading] = field(default_factory=list)
    block_ids: set[str] = field(default_factory=set)
    anchors: WebAnchors = field(default_factory=WebAnchors)
    tags: list[str] = field(default_factory=list)
    passages: list[Passage] = field(default_factory=list)
    muted_lines: set[int] = field(default_factory=set)


def read_body(
    text: str, first_line: int = 1, first_column: int = 0, syntax: Syntax = "obsidian"
) -> Body:
    """Parse markdown that starts at this line and column. Raises UnreadableError past a limit."""
    parser = _BodyParser(text, first_line, first_column, syntax)
    body = parser.read()
    if syntax != "obsidian":
        view = GitHubView(parser.blocks, parser.lines, first_line)
        body.links, body.anchors = view.links(body.links), view.anchors()
    return body


class _BodyParser:
    def __init__(self, text: str, first_line: int, first_column: int, syntax: Syntax) -> None:
        self.lines = text.split("\n")
        self.first_line = first_line
        self.first_column = first_column
        self.body = Body()
        self.blocks = scan_blocks(self.lines, first_line, syntax)
        if syntax != "obsidian":
            self.blocks = without_site_comments(self.blocks)
        in_code = sum("\n".join(b.lines).count("%%") for b in self.blocks if b.kind == "code")
        self.comments = _Comments(text, in_code)
        self.footnotes = self._footnotes() if "[^" in text else []
        self.ignore_lines: set[int] = set()
        self.levels: list[int] = []
        self.trail: tuple[str, ...] = ()
        self.quote_ids: dict[int, str] = {}  # by the quote's line: only the last one counts

    def read(self) -> Body:
        for block in self.blocks:
            text = "\n".join(block.lines)
            if block.kind == "code":
                self._read_code(block)
            elif block.kind == "html":
                self._read_html(block, text)
            elif block.kind == "heading":
                self._read_heading(block, text)
            else:
                self._add_passage(block, self._read_prose(block, text))
        self.body.muted_lines = {
            _muted_line(self.lines, line - self.first_line) + self.first_line
            for line in self.ignore_lines
        }
        self.body.block_ids.update(self.quote_ids.values(), self.footnotes)
        return self.body

    def _footnotes(self) -> list[str]:
        """Return each footnote that is defined, as `[^id`."""
        code = {b.line + n for b in self.blocks if b.kind == "code" for n in range(len(b.lines))}
        prose = (text for n, text in enumerate(self.lines, self.first_line) if n not in code)
        return [found[1].lower() for found in map(_FOOTNOTE.match, prose) if found]

    def _read_code(self, block: Block) -> None:
        lines = block.lines
        end_line = block.line + len(lines) - 1
        if block.fenced and not lines[0].startswith("$"):
            lines = lines[1:-1] if block.closed else lines[1:]
        elif block.closed and (block_id := _BLOCK_ID.search(lines[-1])):  # after math
            self.body.block_ids.add(block_id[1].lower())
        text = "\n".join(lines).rstrip()
        if text and not self.comments.open:
            language = block.lines[0].strip("`~ \t").lower() if block.fenced else ""
            passage = Passage(block.line, end_line, "code", text, self.trail, quote=block.quote)
            self.body.passages.append(passage._replace(language=language.partition(" ")[0]))

    def _read_html(self, block: Block, text: str) -> None:
        if text.startswith("<!--") and text.find("-->") == len(text) - 3:
            return
        marks, hidden = _scan_html(text)
        hidden += self._commented(block, text, marks)
        self._add_passage(block, _blank_out(text, hidden))

    def _read_heading(self, block: Block, text: str) -> None:
        source = text.strip() if block.underlined else blocks.heading_source(text)
        shown = source
        if "^" in source or self.comments.open or _INLINE_SYNTAX.search(source):
            shown = self._read_prose(block, text)
            shown = shown.strip() if block.underlined else blocks.heading_source(shown.lstrip())
        if not block.nested:
            self.body.headings.append(Heading(block.line, block.level, source))
        if not shown:
            return
        name = _heading_name(shown[:_MAX_REPEATED_CHARS])
        if block.nested:  # a heading in a list or quote opens no section
            self._add_passage(block, shown, (*self.trail, name))
            return
        outer = bisect_left(self.levels, block.level)
        self.levels[outer:] = [block.level]
        self.trail = (*self.trail[:outer], name)
        self._add_passage(block, shown)

    def _read_prose(self, block: Block, text: str) -> str:
        """Collect the links, tags and block id, and return the text that is left to read."""
        shown = self._read_row(block, text) if block.kind == "row" else self._read_run(block, text)
        if "^" not in text:
            return shown
        if block_id := _BLOCK_ID.search(text):
            if block.quote_line and block.kind != "item":
                self.quote_ids[block.quote_line] = block_id[1].lower()
            else:
                self.body.block_ids.add(block_id[1].lower())
        return _BLOCK_ID.sub("", shown)

    def _read_row(self, block: Block, text: str) -> str:
        shown, offset = [], 0
        for cell in blocks.split_cells(text):
            shown.append(self._read_run(block, cell, offset))
            offset += len(cell) + 1
        return "|".join(shown)

    def _read_run(self, block: Block, text: str, offset: int = 0) -> str:
        if not (self.comments.open or _INLINE_SYNTAX.search(text)):
            return text
        inline = Inline(text)
        commented: _Spans = []
        if inline.comment_marks or self.comments.open:
            commented = self._commented(block, text, inline.comment_marks)
        if inline.links:
            self._add_links(block, inline, offset, commented)
        for start, tag in inline.tags:
            if not tag.isdigit() and not _covers(commented, start):
                self.body.tags.append(tag.lower())
        hidden = commented + inline.html_comments
        return _blank_out(text, hidden) if hidden else text

    def _commented(self, block: Block, text: str, marks: list[int]) -> _Spans:
        spans = self.comments.spans(text, marks)
        if marks and _IGNORE.search(text):
            starts = _line_starts(block)
            ignores = (span for span in spans if _IGNORE.fullmatch(text, *span))
            self.ignore_lines.update(block.line + bisect_right(starts, at) - 1 for at, _ in ignores)
        return spans

    def _add_links(self, block: Block, inline: Inline, offset: int, commented: _Spans) -> None:
        links = self.body.links
        if len(links) + len(inline.links) > MAX_LINKS:
            raise UnreadableError(block.line, f"it has more than {MAX_LINKS:,} links")
        starts = _line_starts(block)
        spans = sorted(inline.links)  # a link closes after the image inside it
        for start, end, (path, fragment), style in spans:
            row = bisect_right(starts, offset + start) - 1
            index = block.line + row - self.first_line
            source = self.lines[index]
            # Markers were taken off the front, so count back from the end of the line.
            column = len(source) - (starts[row + 1] - 1 - offset - start)
            raw = inline.text[start:end]
            context = link_context(source, column, len(raw))
            column = -1 if "\n" in raw else column + (0 if index else self.first_column)
            hidden = bool(commented) and _covers(commented, start)
            line, in_table = block.line + row, block.kind == "row"
            links.append(Link(line, column, raw, path, fragment, style, hidden, context, in_table))

    def _add_passage(self, block: Block, text: str, trail: tuple[str, ...] = ()) -> None:
        shown = text.strip()
        if not shown:
            return
        line = end_line = block.line
        if len(block.lines) > 1:
            line += text.count("\n", 0, text.index(shown[0]))
            end_line = line + shown.count("\n")
        block.shown = shown
        lead = block.lead.shown[:_MAX_REPEATED_CHARS] if block.lead else ""
        trail = trail or self.trail
        self.body.passages.append(
            Passage(line, end_line, block.kind, shown, trail, lead, block.task, block.quote)
        )


# Notes made from a template share their headings.
_heading_name = lru_cache(maxsize=1024)(plain_line)


def _line_starts(block: Block) -> list[int]:
    """Return the offset of each line in the block's text, and one more for the end."""
    if len(block.lines) == 1:
        return [0, len(block.lines[0]) + 1]
    return [0, *accumulate(len(line) + 1 for line in block.lines)]


class _Comments:
    """Pairs up the "%%" marks of a note, block by block, since a comment may span blocks."""

    def __init__(self, note: str, marks_in_code: int) -> None:
        self.open = False
        self._marks_left = note.count("%%") - marks_in_code  # only whether it is odd matters

    def spans(self, text: str, marks: Sequence[int]) -> _Spans:
        """Return the commented parts of the next run of text, which has "%%" at each of `marks`."""
        self._marks_left -= text.count("%%")
        spans = []
        start = 0 if self.open else None
        for mark in marks:
            if start is None:
                start = mark
            else:
                spans.append((start, mark + 2))
                start = None
        if start is None:
            self.open = False
        elif (self.open and not marks) or self._runs_on(text, start):
            self.open = True
            spans.append((start, len(text)))
        else:
            self.open = False
        return spans

    def _runs_on(self, text: str, mark: int) -> bool:
        # A mid-line "%%" that nothing later closes, as in "100%%", opens no comment.
        return mark == 0 or text[mark - 1] == "\n" or self._marks_left % 2 == 1


def _scan_html(text: str) -> tuple[list[int], _Spans]:
    """Return the "%%" marks and the HTML comments of an HTML block."""
    marks, html_comments = [], []
    for match in _MARK_OR_HTML_COMMENT.finditer(text):
        if match[0] == "%%":
            marks.append(match.start())
        else:
            html_comments.append(match.span())
    return marks, html_comments


def _covers(spans: _Spans, offset: int) -> bool:
    after = bisect_right(spans, offset, key=lambda span: span[0])
    return after > 0 and offset < spans[after - 1][1]


def _blank_out(text: str, spans: _Spans) -> str:
    """Remove the spans, which may overlap, but keep their line breaks."""
    kept: list[str] = []
    position = 0
    for start, end in sorted(spans):
        if end > position:
            kept += text[position:start], "\n" * text.count("\n", max(start, position), end)
            position = end
    return "".join(kept) + text[position:]


def _muted_line(lines: Sequence[str], index: int) -> int:
    """Return the index of the line that an ignore comment on `lines[index]` silences."""
    if _IGNORE.sub("", lines[index], count=1).strip(" \t>"):
        return index
    later = (at for at in range(index + 1, len(lines)) if lines[at].strip(" \t>"))
    return next(later, index)
