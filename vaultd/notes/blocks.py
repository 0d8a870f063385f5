"""Cuts markdown into blocks with their line numbers, which mistune's tree does not have.

This is CommonMark's line-by-line algorithm, plus tables, math, footnotes and callouts. The github
dialect adds MkDocs' admonitions and tabs, and the highlighted code of Jekyll and Hugo. MDX has no
indented code and no HTML blocks.
"""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import lru_cache
from itertools import count
from typing import Literal

from vaultd.notes.model import MAX_NESTING, UnreadableError

Kind = Literal["paragraph", "item", "row", "code", "html", "heading"]
Syntax = Literal["obsidian", "github", "mdx"]

_MAY_BE_MARKER = frozenset(" \t>#`~$<-+*_=|:[0123456789")
_CONTAINER_MARKERS = frozenset(">-+*[0123456789")
_PLAIN_COMMENT = re.compile(r"%%(?!\s*(?i:vaultd))[^%\[]*%% *")
_PLAIN_BULLET = re.compile(r"- (?:[^\W\d_]|\[[^^]|\*\*\w)")
_PROSE = ("paragraph", "item")
_BLANK = re.compile(r"\A[ \t]*\Z")
_CALLOUT = re.compile(r"> {0,4}\[!([^\]|]+)(?:\|[^\]]*)?\][+-]? *")
_ADMONITION = re.compile(r'(?:!!!|\?\?\?\+?) ?[\w"]|===[!+]{0,2} +"')  # or a tab
_HIGHLIGHT = re.compile(r"\{(?:%-?|\{<) *highlight\b.*\} *$")
_HIGHLIGHT_END = re.compile(r"\{(?:%-? *end|\{< */ *)highlight\b")
_CHECKBOX = re.compile(r"\[([^\[\]])\](?:[ \t]+|$)")
_FOOTNOTE = re.compile(r"\[\^[^\]\s]+\]:[ \t]*")

_ATTRIBUTE = r"""\s+[A-Za-z_:][\w.:-]*(?:\s*=\s*(?:[^\s"'=<>`]+|'[^']*'|"[^"]*"))?"""
HTML_TAG = rf"<[A-Za-z][A-Za-z0-9-]*(?:{_ATTRIBUTE}){{0,100}}\s*/?>|</[A-Za-z][A-Za-z0-9-]*\s*>"

_BLOCK_TAGS = (
    "address|article|aside|base|basefont|blockquote|body|caption|center|col|colgroup|dd|details|"
    "dialog|dir|div|dl|dt|fieldset|figcaption|figure|footer|form|frame|frameset|h[1-6]|head|"
    "header|hr|html|iframe|legend|li|link|main|menu|menuitem|nav|noframes|ol|optgroup|option|p|"
    "param|search|section|summary|table|tbody|td|tfoot|th|thead|title|tr|track|ul"
)
# CommonMark's kinds of HTML block: each group of _HTML_START has its end in _HTML_ENDS.
_HTML_START = re.compile(
    r"<(?:(\?)|(!\[CDATA\[)|(![a-z])|(pre|script|style|textarea)(?=[ \t>]|$)"
    rf"|/?({_BLOCK_TAGS})(?=[ \t>]|/>|$))",
    re.IGNORECASE,
)
_HTML_ENDS = (
    *map(re.compile, (r"\?>", r"\]\]>", ">", "(?i)</(?:pre|script|style|textarea)>")),
    _BLANK,
)
_COMMENT_END = re.compile("-->")
_LONE_TAG = re.compile(rf"(?:{HTML_TAG})[ \t]*$")
_CODE_SPAN = re.compile(r"`[^`]*`")
_MATH_END = re.compile(r"\$\$")
_LIST_MARKER = re.compile(r"([-+*]|[0-9]{1,9}[.)])( +|$)")
_LEADING_MARKERS = re.compile(r"[ \t>*+\-0-9.)]{0,1000}")
_DELIMITER_CELL = re.compile(r":?-+:?")
_CELL_BORDER = re.compile(r"\|(?<!\\\|)")


class Block:
    """Holds an innermost block. Its lines lose only leading markers, so links can be placed."""

    # Class-level defaults: a vault has millions of blocks, and few of them set any of these.
    level: int = 0  # of a heading
    underlined: bool = False  # a setext heading; its underline is not in `lines`
    fenced: bool = False  # `lines` starts with the opening fence, and ends with any closing one
    closed: bool = False
    nested: bool = False  # inside a list, quote or footnote
    quote: str = ""  # as in Passage
    quote_line: int = 0  # where the outermost quote around it starts
    task: str = ""
    lead: Block | None = None
    shown: str = ""  # its passage's text, once it has been read

    def __init__(self, kind: Kind, line: int, text: str) -> None:
        self.kind = kind
        self.line = line
        self.lines = [text]


@dataclass(slots=True, eq=False, repr=False)
class _Container:
    kind: Literal["quote", "item", "indented"]  # the last is a footnote, admonition or tab
    indent: int = 0  # what a line needs to stay inside, unless it is a quote
    quote: str = ""
    quote_line: int = 0
    lead: Block | None = None
    first: Block | None = None


def scan_blocks(lines: list[str], first_line: int = 1, syntax: Syntax = "obsidian") -> list[Block]:
    """Return the leaf blocks in order, less one-line comments with no link or instruction.

    Raises UnreadableError past the nesting limit.
    """
    scanner = _Scanner(syntax)
    markers = _MAY_BE_MARKER if syntax == "obsidian" else _MAY_BE_MARKER.union("!?{")
    containers = scanner.containers
    for number, line, next_line in zip(count(first_line), lines, [*lines[1:], ""]):
        # `read` can take any line. The rest are short cuts for the commonest ones.
        first = line[:1]
        if scanner.raw_end and not containers:
            scanner.continue_raw(line)
        elif first == "-" and _PLAIN_BULLET.match(line):
            scanner.add_bullet(number, line[2:])
        elif containers and (first or scanner.raw_end or containers[-1].quote):
            scanner.read(number, line)
        elif not first:
            scanner.leaf = None
        elif first == "%" and not (scanner.leaf or next_line) and _PLAIN_COMMENT.fullmatch(line):
            pass
        elif first not in markers:
            scanner.add_text(number, line)
        elif first == "<" and line[:4] == "<!--" and line.find("-->") == len(line) - 3:
            scanner.leaf = None
        elif first in "#<":
            scanner.add_leaf(number, line, 0)
        else:
            scanner.read(number, line)
    return scanner.blocks


class _Scanner:
    def __init__(self, syntax: Syntax) -> None:
        self.is_for_the_web, self.is_mdx = syntax != "obsidian", syntax == "mdx"
        self.blocks: list[Block] = []
        self.containers: list[_Container] = []
        self.leaf: Block | None = None  # the block that the next line may continue
        self.raw_end: re.Pattern[str] | None = None  # ends the open fence, math or HTML block
        self.callout_line = 0
        self.list_lead: Block | None = None  # the paragraph that a list starting here follows

    def read(self, number: int, line: str) -> None:
        rest, depth = self._stay_inside(line)
        if self.raw_end:
            if depth == len(self.containers) or self._continues_lazily(rest):
                self.continue_raw(rest)
                return
            self.leaf = self.raw_end = None
        if "\t" in rest:
            rest = _expand_leading_tabs(rest)
        while text := rest.lstrip(" "):
            indent = len(rest) - len(text)
            if indent >= 4 and not (self.is_mdx or self._is_deep_item(text)):
                self._add_indented(number, rest, depth)
                return
            inside = self._open_container(number, text, indent, depth)
            if inside is None:
                self.add_leaf(number, text, depth)
                return
            rest, depth = inside, depth + 1
        self._close(depth)

    def _continues_lazily(self, rest: str) -> bool:
        """Whether a line belongs to the math in a list or quote, although it is not indented.

        Unlike CommonMark, Obsidian also keeps such a line in a list's fenced code.
        """
        assert self.leaf
        is_in_a_list = self.containers[-1].kind == "item" and not self.containers[-1].quote
        is_fence = self.leaf.fenced and is_in_a_list and not self.is_for_the_web
        text = rest.lstrip()
        is_unbroken = text and self.leaf.lines[-1].strip()  # by a blank line
        if not (is_unbroken and (self.raw_end is _MATH_END or is_fence)):
            return False
        return not (_list_marker(text, False) or _heading_level(text))

    def _ends_inline_math(self, text: str) -> bool:
        """Whether a line's `$$` closes one that stands inside the open paragraph."""
        if not (text.startswith("$$") and self.leaf and self._is_prose_open()):
            return False
        return sum(_CODE_SPAN.sub("", line).count("$$") for line in self.leaf.lines) % 2 == 1

    def continue_raw(self, line: str) -> None:
        assert self.leaf
        assert self.raw_end
        if self.raw_end is _BLANK and not line.strip(" \t"):
            self.leaf = self.raw_end = None
            return
        self.leaf.lines.append(line)
        if self.raw_end.search(line.lstrip() if self.is_mdx else line):
            self.leaf.closed = True
            self.leaf = self.raw_end = None

    def add_text(self, number: int, text: str, depth: int = 0) -> None:
        leaf = self.leaf
        if leaf and leaf.kind in _PROSE:
            if leaf.line == self.callout_line:  # a callout's title is not part of its body
                self.leaf = self._add("paragraph", number, text, len(self.containers))
            else:
                leaf.lines.append(text)
        elif leaf and leaf.kind == "row" and "|" in text and depth == len(self.containers):
            self.leaf = self._add("row", number, text, depth)
            self.leaf.lead = leaf.lead or leaf
        else:
            self.leaf = self._add("paragraph", number, text, depth)

    def add_bullet(self, number: int, text: str) -> None:
        """Start a top-level "- " item with a paragraph in it."""
        self.containers[:] = [_Container("item", 2, "", 0, self.list_lead)]
        self.raw_end = None
        self.leaf = self._add("paragraph", number, text, 1)

    def _stay_inside(self, line: str) -> tuple[str, int]:
        """Take off the markers of the open containers, and count those that the line is in."""
        for depth, container in enumerate(self.containers):
            if container.kind == "quote":
                inside = _unquote(line)
            else:
                inside = _unindent(line, container.indent) if line else line
            if inside is None:
                return line, depth
            line = inside
        return line, len(self.containers)

    def _in_paragraph(self, depth: int) -> bool:
        return bool(self.leaf and self.leaf.kind in _PROSE and depth == len(self.containers))

    def _is_deep_item(self, text: str) -> bool:
        """Whether an indented line is a list item. Unlike CommonMark, Obsidian takes any depth."""
        return bool(self.leaf and self.leaf.kind == "item" and _list_marker(text, False))

    def _open_container(self, number: int, text: str, indent: int, depth: int) -> str | None:
        """Open the container that `text` starts, if any, and return what is inside."""
        if self.is_for_the_web and _ADMONITION.match(text):
            self._add("paragraph", number, text, depth)
            self._push(_Container("indented", indent + 4), number, depth)
            return ""
        if text[0] not in _CONTAINER_MARKERS:
            return None
        if text[0] == ">":
            quote = self._push(_Container("quote"), number, depth)
            quote.quote, quote.quote_line = quote.quote or ">", quote.quote_line or number
            if callout := _CALLOUT.match(text):
                quote.quote, self.callout_line = callout[1].strip().lower(), number
                return text[callout.end() :]
            return text[1:].removeprefix(" ")
        if text[0] == "[" and (footnote := _FOOTNOTE.match(text)):
            self._push(_Container("indented", 4), number, depth)
            return text[footnote.end() :]
        if width := _list_marker(text, self._in_paragraph(depth)):
            parent = self.containers[depth - 1] if depth else None
            lead = parent.first if parent and parent.kind == "item" else self.list_lead
            self._push(_Container("item", indent + width, lead=lead), number, depth)
            return text[width:]
        return None

    def _push(self, container: _Container, number: int, depth: int) -> _Container:
        if depth >= MAX_NESTING:
            raise UnreadableError(number, f"lists or quotes nest more than {MAX_NESTING} deep")
        self._close(depth)
        if depth:
            outer = self.containers[-1]
            container.quote, container.quote_line = outer.quote, outer.quote_line
        self.containers.append(container)
        return container

    def _close(self, depth: int) -> None:
        self.leaf = None
        del self.containers[depth:]

    def _add_indented(self, number: int, rest: str, depth: int) -> None:
        leaf = self.leaf
        if leaf and leaf.kind in _PROSE:
            self.add_text(number, rest.lstrip(" "), depth)
        elif leaf and leaf.kind == "code" and depth == len(self.containers):
            leaf.lines.append(rest[4:])
        else:
            self.leaf = self._add("code", number, rest[4:], depth)

    def add_leaf(self, number: int, text: str, depth: int) -> None:
        first = text[0]
        if first == "#" and (level := _heading_level(text)):
            self._add("heading", number, text, depth).level = level
        elif (first == "<" and self.is_mdx and text[:4] != "<!--") or self._ends_inline_math(text):
            self.add_text(number, text, depth)
        elif first in "<`~$" and (end := _raw_block_end(text, self._is_prose_open())):
            block = self._add("html" if first == "<" else "code", number, text, depth)
            block.fenced = first != "<"
            if block.fenced or not end.search(text):
                self.leaf, self.raw_end = block, end
        elif first == "{" and self.is_for_the_web and _HIGHLIGHT.match(text):
            block = self._add("code", number, text, depth)
            if not _HIGHLIGHT_END.search(text):
                self.leaf, self.raw_end = block, _HIGHLIGHT_END
        elif first in "=-|:" and self._in_paragraph(depth) and self._underline(text):
            pass
        elif first in "-*_" and _is_rule(text):
            self._close(depth)
            self.list_lead = None
        else:
            self.add_text(number, text, depth)

    def _is_prose_open(self) -> bool:
        return bool(self.leaf and self.leaf.kind in _PROSE)

    def _underline(self, text: str) -> bool:
        """Turn the open paragraph into a heading or a table's header, if `text` says so."""
        leaf = self.leaf
        assert leaf
        if level := _underline_level(text):
            leaf.kind, leaf.level, leaf.underlined = "heading", level, True
            self.leaf = self.list_lead = None
            return True
        if not _starts_table(leaf.lines[-1], text):
            return False
        if len(leaf.lines) > 1:
            header = leaf.lines.pop()
            leaf = self._add("row", leaf.line + len(leaf.lines), header, len(self.containers))
        leaf.kind, leaf.lead = "row", None
        self.leaf, self.list_lead = leaf, None
        return True

    def _add(self, kind: Kind, number: int, text: str, depth: int) -> Block:
        self.leaf = None
        block = Block(kind, number, text)
        self.blocks.append(block)
        if self.containers:
            del self.containers[depth:]
            if depth:
                _place(block, self.containers[-1])
        if block.kind == "paragraph":
            self.list_lead = block
        elif not depth:
            self.list_lead = None
        return block


def _place(block: Block, container: _Container) -> None:
    block.nested, block.quote, block.quote_line = True, container.quote, container.quote_line
    if container.kind != "item" or block.kind != "paragraph":
        return
    block.kind = "item"
    lead = container.first or container.lead
    if lead and lead.quote_line == block.quote_line:
        block.lead = lead
    if not container.first:
        container.first = block
        if checkbox := _CHECKBOX.match(block.lines[0]):
            block.task, block.lines[0] = checkbox[1], block.lines[0][checkbox.end() :]


def _expand_leading_tabs(line: str) -> str:
    """Expand the tabs among a line's markers, and leave those in its text alone."""
    leading = _LEADING_MARKERS.match(line)
    assert leading
    return leading[0].expandtabs(4) + line[leading.end() :]


def _unindent(line: str, columns: int) -> str | None:
    """Return the line less that much indentation, or None if it has too little.

    Unlike CommonMark, Obsidian takes the whole of a tab that reaches past the last column.
    """
    head = line[:columns]
    spaces = len(head) - len(head.lstrip(" "))
    if spaces == len(head):
        return line[columns:]
    if head[spaces] != "\t":
        return None
    width = 0
    for index, character in enumerate(head):
        if character not in " \t":
            return None
        width += 4 - width % 4 if character == "\t" else 1
        if width >= columns:
            return line[index + 1 :]
    return ""


def _unquote(line: str) -> str | None:
    """Return the line less its ">", or None if it is not quoted."""
    text = line.lstrip(" ")
    if len(line) - len(text) >= 4 or not text.startswith(">"):
        return None
    return text[2:] if text[1:2] in " \t" else text[1:]


def _list_marker(text: str, in_paragraph: bool) -> int:
    """Return the width of the list marker that starts `text`, with its padding, or 0."""
    match = _LIST_MARKER.match(text)
    if not match or _is_rule(text):
        return 0
    marker, padding = match.groups()
    empty = match.end() == len(text)
    if in_paragraph and (empty or marker[:-1] not in ("", "1")):
        return 0
    return len(marker) + (1 if empty or len(padding) > 4 else len(padding))


def _is_rule(text: str) -> bool:
    mark = text[0]
    return mark in "-*_" and not text.strip(mark + " \t") and text.count(mark) >= 3


def _heading_level(text: str) -> int:
    level = len(text) - len(text.lstrip("#"))
    return level if level <= 6 and text[level : level + 1] in " \t" else 0


def heading_source(text: str) -> str:
    """Return a `# heading` less its opening and closing hashes."""
    source = text.lstrip("#").rstrip(" \t")
    unclosed = source.rstrip("#")
    return (unclosed if unclosed[-1:] in " \t" else source).strip(" \t")


def _underline_level(text: str) -> int:
    if text[0] not in "=-" or text.rstrip(" \t").strip(text[0]):
        return 0
    return 1 if text[0] == "=" else 2


def _raw_block_end(text: str, in_paragraph: bool) -> re.Pattern[str] | None:
    """Return the pattern that ends the fence, math or HTML block that `text` opens, if any."""
    mark = text[0]
    if mark == "<":
        if text.startswith("<!--"):
            return _COMMENT_END
        if start := _HTML_START.match(text):
            assert start.lastindex
            return _HTML_ENDS[start.lastindex - 1]
        return _BLANK if not in_paragraph and _LONE_TAG.match(text) else None
    info = text.lstrip(mark)
    length = len(text) - len(info)
    if mark == "$":
        return _MATH_END if length == 2 and "$" not in info else None
    if length < 3 or (mark == "`" and "`" in info):
        return None
    return _fence_end(mark, length)


@lru_cache(maxsize=32)
def _fence_end(mark: str, length: int) -> re.Pattern[str]:
    return re.compile(rf"\A {{0,3}}{mark}{{{length},}}[ \t]*\Z")


def _starts_table(header: str, delimiter: str) -> bool:
    if "|" not in header or "|" not in delimiter:
        return False
    cells = delimiter.strip().removeprefix("|").removesuffix("|").split("|")
    return all(_DELIMITER_CELL.fullmatch(cell.strip()) for cell in cells)


def split_cells(row: str) -> list[str]:
    """Split at every unescaped pipe, so that joining with "|" gives the row back."""
    return _CELL_BORDER.split(row)
