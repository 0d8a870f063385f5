"""Reads a note as GitHub and site generators do: its anchors, reference-style links and HTML."""

from __future__ import annotations

import html
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from urllib.parse import unquote

from vaultd.notes.blocks import HTML_TAG, Block, heading_source
from vaultd.notes.inline import (
    DEFINITION,
    HTML_ATTRIBUTE,
    QUERY,
    Target,
    link_context,
    markdown_target,
)
from vaultd.notes.model import MAX_LINKS, Link, Style, UnreadableError, WebAnchors
from vaultd.notes.plain import spaced_text

_LABEL = re.compile(r"\[([^\[\]]{1,999})\]")
_LABEL_AFTER_TEXT = re.compile(r"(?<=\])\[([^\[\]]{1,999})\]")
_WHOLE_DEFINITION = re.compile(rf"""({DEFINITION.pattern})(?:[ \t]+(?:".*"|'.*'|\(.*\)))?\s*""")
_CODE_OR_COMMENT = re.compile(r"(?<!`)(`{1,3})[^`]+\1(?!`)|<!--.*?(?:-->|\Z)", re.DOTALL)
_TAG = re.compile(HTML_TAG)
_ANCHOR = re.compile(r"""\s(?:id|name)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s"'<>]+))""", re.IGNORECASE)
_HTML_HEADING = re.compile(r"<h[1-6]\b[^<>]*>((?:(?!</?h[1-6]).)*)</h[1-6]", re.I | re.DOTALL)
# GitHub ignores `{#id}`, but the site generators that publish a repository's docs use it.
CUSTOM_ID = re.compile(
    r"""\{(?::|/\*)? *(?:\.[\w-]+ +){0,9}(?:#|id=["']?)([^\s{}"'#]{1,200})[^{}]{0,200}\}"""
)
_ID_IN_COMMENT = re.compile(r"<!-- *#([\w.-]+) *-->")  # as Docusaurus allows
_LINKING_TAG = re.compile(r"(?<!\\)<(?:a|img|source|video|audio|LinkCard|LinkButton)\s[^<>]*", re.I)
_LINKING_ATTRIBUTE = re.compile(rf"(?<=\s){HTML_ATTRIBUTE.pattern}", re.IGNORECASE)
# What opens a comment on a site after a "{", and what closes it. The patterns have no groups.
_SITE_COMMENTS = (
    (r"\s*/\*(?! *#?[\w.-]+ *\*/)", r"\*/\s*\}"),  # MDX, where one word may be a heading's id
    (r"::comment\}", r"\{:/(?:comment)?\}"),  # kramdown
    (r"%-?\s*comment\b", r"\{%-?\s*endcomment\s*-?%\}"),  # Liquid
    (r"%-?\s*#", r"%\}"),
    (r"\{[<%] *comment\b", r"\{\{[<%] */ *comment *[>%]\}\}"),  # Hugo
)
_SITE_COMMENT = r"\{(?<!\\\{)(?:" + "|".join(f"({opening})" for opening, _ in _SITE_COMMENTS) + ")"
_CONTENTS = ("[[toc]]", "[[_toc_]]")
_ADDRESS_FOLLOWS = re.compile(r"\([^\s()]*[/#.][^\s()]")  # as in [[1]](https://example.org)
_NOT_PLAIN = re.compile(r"[^a-z0-9 _-]")


def slug_of(text: str) -> str:
    """Return GitHub's slug: only letters, marks, digits, hyphens and underscores, untrimmed."""
    return _NOT_PLAIN.sub(_kept, text.lower()).replace(" ", "-")


def slugs_on_github(anchors: WebAnchors) -> list[str]:
    """Return a note's heading slugs and then its ids, in lowercase."""
    ids = (name.lower().removeprefix("user-content-") for name in anchors.ids)
    return [*numbered(map(slug_of, anchors.headings)), *ids]


def _kept(match: re.Match[str]) -> str:
    category = unicodedata.category(match[0])
    is_word = category[0] in "LM" or category in ("Nd", "Nl", "Pc")
    is_enclosed_letter = category == "So" and (match[0].islower() or match[0].isupper())
    return match[0] if is_word or is_enclosed_letter else ""


def without_site_comments(blocks: list[Block]) -> list[Block]:
    """Turn the comments of site generators into spaces. One that is never closed is text."""
    texts = ["\n".join(block.lines) for block in blocks]
    text = "\n".join(texts)
    if "{" not in text:
        return blocks
    prose = "\n".join(
        _spaces(each) if block.kind == "code" else _CODE_OR_COMMENT.sub(_blanked, each)
        for block, each in zip(blocks, texts, strict=True)
    )
    closings = {kind: re.compile(end) for kind, (_, end) in enumerate(_SITE_COMMENTS, 1)}
    shown, position = list[str](), 0
    for opening in re.finditer(_SITE_COMMENT, prose):
        if opening.start() >= position and (kind := opening.lastindex or 0) in closings:
            if closing := closings[kind].search(text, opening.end()):
                start, end = opening.start(), closing.end()
                shown += text[position:start], _spaces(text[start:end])
                position = end
            else:
                del closings[kind]  # searching again for each opening would take quadratic time
    rows = iter("".join([*shown, text[position:]]).split("\n"))
    for block in blocks:
        block.lines = [next(rows) for _ in block.lines]
    return [block for block in blocks if any(map(str.strip, block.lines))]


class GitHubView:
    """Finds the anchors and links that a note has as a web page."""

    def __init__(self, blocks: Sequence[Block], lines: Sequence[str], first_line: int) -> None:
        self._blocks = [block for block in blocks if block.kind != "code"]
        self._lines, self._first_line = lines, first_line
        self._definitions: dict[str, tuple[int, re.Match[str]]] = {}  # the first of a label wins
        self._prose: list[str] = []
        for block in self._blocks:
            if block.kind != "html":
                self._read_definitions(block)

    def anchors(self) -> WebAnchors:
        headings: list[str] = []
        named: list[str] = []
        for block in self._blocks:
            text = "\n".join(block.lines)
            if block.kind == "heading":
                headings.append(self._heading_text(block, text))
                named += _ID_IN_COMMENT.findall(text)
            if "<" in text or "{" in text:
                text = _CODE_OR_COMMENT.sub("", text)
                headings += (html.unescape(_TAG.sub("", h)) for h in _HTML_HEADING.findall(text))
                named += ("".join(v) for tag in _TAG.findall(text) for v in _ANCHOR.findall(tag))
                named += CUSTOM_ID.findall(text)
        return WebAnchors(tuple(headings), tuple(map(html.unescape, named)))

    def links(self, found: Iterable[Link]) -> list[Link]:
        """Return the links that GitHub sees, given those that Obsidian sees."""
        every = (*found, *self._references(), *self._in_html())
        if len(every) > MAX_LINKS:
            raise UnreadableError(1, f"it has more than {MAX_LINKS:,} links")
        links = filter(self._is_internal, every)
        return [link if link.style == "wiki" else _as_address(link) for link in links]

    def _in_html(self) -> Iterator[Link]:
        """Yield a link for each `src` and `href` of the tags that show or open a file."""
        for block in self._blocks:
            text = "\n".join(block.lines)
            if "<" not in text or text.startswith(("<script", "<textarea")):
                continue
            text, line, counted = _CODE_OR_COMMENT.sub(_blanked, text) + "\n", block.line, 0
            for tag in _LINKING_TAG.finditer(text):
                for found in _LINKING_ATTRIBUTE.finditer(text, *tag.span()):
                    line, counted = line + text.count("\n", counted, found.start()), found.start()
                    target = markdown_target(found["destination"], image=True)
                    # A link to nowhere with a title is a tooltip, as in lists of contributors.
                    if target and (target.path or (target.fragment and "title=" not in tag[0])):
                        rest = text.find("\n", counted) - counted
                        yield self._link_at(line, rest, found[0], target, "html")

    def _link_at(self, line: int, rest: int, raw: str, target: Target, style: Style) -> Link:
        """Return the link that starts `rest` characters before the end of its line."""
        source = self._lines[line - self._first_line]
        column = len(source) - rest
        return Link(
            line, column, raw, *target, style, False, link_context(source, column, len(raw))
        )

    def _read_definitions(self, block: Block) -> None:
        """Record the `[label]: path` lines at the start of a paragraph, and keep its prose."""
        taken = 0
        for line in block.lines if block.kind in ("paragraph", "item") else ():
            if not (definition := _WHOLE_DEFINITION.fullmatch(line)):
                break
            self._definitions.setdefault(
                _key(definition["label"]), (block.line + taken, definition)
            )
            taken += 1
        self._prose.append("\n".join(block.lines[taken:]))

    def _references(self) -> Iterator[Link]:
        """Yield a link for each `[label]: path` definition that is used, placed at that line."""
        prose = (_CODE_OR_COMMENT.sub("", text) for text in self._prose if self._definitions)
        used = {_key(label) for text in prose for label in _LABEL.findall(text)}
        for label, (line, definition) in self._definitions.items():
            target = markdown_target(definition["destination"], image=False)
            if label in used and target and any(target):
                yield self._link_at(line, len(definition[0]), definition[1], target, "reference")

    def _is_internal(self, link: Link) -> bool:
        if link.style != "wiki":
            return not link.path.startswith("//")
        source = self._lines[link.line - self._first_line]
        if link.raw.lower() in _CONTENTS and source.strip() == link.raw:
            return False
        return not _ADDRESS_FOLLOWS.match(source, link.column + len(link.raw))

    def _heading_text(self, block: Block, text: str) -> str:
        def unlabelled(label: re.Match[str]) -> str:
            return "" if _key(label[1]) in self._definitions else label[0]

        source = text.strip() if block.underlined else heading_source(text)
        return spaced_text(_LABEL_AFTER_TEXT.sub(unlabelled, source))


def _blanked(match: re.Match[str]) -> str:
    return _spaces(match[0])


def _spaces(text: str) -> str:
    return "\n".join(" " * len(row) for row in text.split("\n"))


def _as_address(link: Link) -> Link:
    """Read a link as a browser does: drop its query, and decode the escapes that are left."""
    return link._replace(path=unquote(QUERY.sub("", link.path)), fragment=unquote(link.fragment))


def numbered(slugs: Iterable[str], separator: str = "-") -> Iterator[str]:
    """Make the slugs unique: a repeat gets the first of -1, -2 and so on that is free."""
    repeats: Counter[str] = Counter()
    taken: set[str] = set()
    for slug in slugs:
        unique = slug
        while unique in taken:
            repeats[slug] += 1
            unique = f"{slug}{separator}{repeats[slug]}"
        taken.add(unique)
        yield unique


def _key(label: str) -> str:
    return " ".join(label.split()).casefold()
