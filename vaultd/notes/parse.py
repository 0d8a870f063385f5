"""Parses a markdown or canvas file into a `Note`, with its title, summary and problems.

Parsing never fails: whatever is wrong with the file comes back as a `Problem`.
"""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import islice
from typing import Any, NamedTuple

from vaultd import layout
from vaultd.model import Problem
from vaultd.notes.blocks import Syntax
from vaultd.notes.body import Body, read_body
from vaultd.notes.inline import link_context
from vaultd.notes.model import (
    MAX_LINE_CHARS,
    MAX_LINES,
    MAX_LINKS,
    MAX_NOTE_BYTES,
    Frontmatter,
    Link,
    Note,
    OptOut,
    Passage,
    Property,
    UnreadableError,
)
from vaultd.notes.plain import plain_opening
from vaultd.notes.unmerged import markers, unmerged
from vaultd.text.languages import any_of, is_blank, meanings, split_sentences
from vaultd.text.unicode import Decoded, decode

_TAG_IN_PROPERTY = re.compile(r"[^\s,#]+")
_SUMMARY_CHARS = 200
_PASSAGES_TRIED = 10
_NOT_PROSE = ("<", "![", "[![", "{{", "import ")  # banners, badges, templates and MDX
# Lines of "Key: value", or one such line with no words in its value, such as a date.
_FIELD_LINES = re.compile(r"[^:\n]{1,30}:[:*]* (?:[^\n]*\n[^:\n]{1,30}:[:*]* |[\W\d]*\Z)")
_WORD = re.compile(r"[^\W_]")


_GENERATED = re.compile(
    r"(?:---\n.*?\n---\n)?\s*(?:# [^\n]*\n\s*)?<!--(?:(?!-->).){0,200}?"
    r"(?:@generated|auto(?:-?|matically )generated|generated\b.{0,120}?do not edit)",
    re.IGNORECASE | re.DOTALL,
)
_HEAD_CHARS = 4000
_LIKE_OPT_OUT = re.compile(
    r"""(?:^|\r)[^\w\r\n`]{0,8}
        (?: vaultd["']?[ \t\xa0]*[:：=;]{1,2} \W{0,12} (?:no|ig)[\w-]*(?:\ conf\w+)?
          | vaultd\ +(?:no[-_\ ]?conflicts?|ignore) | \w+:\ *["']?no[-_]conflicts? )
        (?=[^\w\r\n]{0,8}(?:[,\#\r]|$))""",
    re.MULTILINE | re.VERBOSE,
)
_OPT_OUT_KEY = re.compile(r"^vaultd[ \t]*:", re.IGNORECASE | re.MULTILINE)
_MISTYPED = "this is taken for `vaultd: no-conflicts`; write it so, in the frontmatter"
_OPT_OUTS: tuple[OptOut, ...] = ("ignore", "no-conflicts")  # the stronger one first
_LIKE_FRONTMATTER = re.compile(r"(\s*)---[ \t]*\n\s*((?:(?!---).+\n?)+)")
_OPENS_WITH_KEY = re.compile(r"[\w -]+:\s")
_SURROGATE = re.compile(r"[\x00\ud800-\udfff]")  # JSON can spell these; no store can hold them
_QUOTE_OR_ESCAPE = re.compile(r'"|\\.')


def parse_note(path: str, data: bytes, *, github: bool = False) -> Note:
    """Read a `.md` or `.canvas` file. `path` is vault-relative, and `github` the dialect."""
    try:
        decoded = _decode_within_limits(data)
        if path.lower().endswith(".canvas"):
            if marked := markers(decoded.text):  # no JSON can hold them
                return Note(path, _name(path), problems=marked, is_read=False)
            frontmatter, body = Frontmatter(), _read_canvas(decoded.text)
        else:
            frontmatter, body = _read_markdown(path, decoded.text, github)
    except UnreadableError as error:
        problem = Problem("unreadable", error.line, f"not read because {error.cause}")
        return Note(path, _name(path), problems=(problem,), is_read=False)
    tags = _TAG_IN_PROPERTY.findall(" ".join(frontmatter.values("tags", "tag")).lower())
    opt_out, bad_options = _read_opt_out(frontmatter.properties.get("vaultd"))
    if "vaultd" not in frontmatter.properties and (
        line := _mistyped_opt_out(decoded.text, frontmatter, body)
    ):
        opt_out = "no-conflicts"
        bad_options = [] if frontmatter.problems else [Problem("bad-frontmatter", line, _MISTYPED)]
    problems = (*_encoding_problems(decoded), *frontmatter.problems, *bad_options)
    return Note(
        path=path,
        title=_title(frontmatter, body) or _name(path),
        summary=_summary(" ".join(frontmatter.values("description")), body.passages),
        aliases=tuple(dict.fromkeys(frontmatter.values("aliases", "alias"))),
        tags=tuple(dict.fromkeys(tags + body.tags)),
        properties=frontmatter.properties,
        links=(*frontmatter.links, *body.links),
        sources=frontmatter.sources,
        headings=tuple(body.headings),
        block_ids=frozenset(body.block_ids),
        anchors=body.anchors,
        passages=tuple(body.passages),
        muted_lines=frozenset(body.muted_lines),
        opt_out=opt_out,
        is_generated=_says_it_is_generated(decoded.text[:2000]),
        # Markers are themselves the cause of bad frontmatter.
        problems=unmerged(path, decoded.text, body.passages) or problems,
        text=decoded.text,
    )


def _says_it_is_generated(head: str) -> bool:
    return "generated" in head.lower() and bool(_GENERATED.match(head))  # the pattern is slow


def _decode_within_limits(data: bytes) -> Decoded:
    if len(data) > MAX_NOTE_BYTES:
        raise UnreadableError(1, f"it is larger than {MAX_NOTE_BYTES >> 20} MB")
    decoded = decode(data)
    text = decoded.text
    if "\0" in text:
        cause = "binary data, or UTF-16 with no byte order mark; save it as UTF-8"
        raise UnreadableError(1, f"it has NUL bytes: {cause}")
    if len(text) > MAX_LINES and text.count("\n") > MAX_LINES:
        raise UnreadableError(1, f"it has more than {MAX_LINES:,} lines")
    if len(text) > MAX_LINE_CHARS:
        for number, line in enumerate(text.split("\n"), 1):
            if len(line) > MAX_LINE_CHARS:
                raise UnreadableError(number, f"a line is over {MAX_LINE_CHARS:,} characters long")
    return decoded


def _read_markdown(path: str, text: str, github: bool) -> tuple[Frontmatter, Body]:
    is_for_an_agent = "/." in f"/{path}" or path.lower().endswith(layout.RULE_FILES)
    frontmatter, body = frontmatter_and_body(text, loose=is_for_an_agent)
    syntax: Syntax = "github" if github else "obsidian"
    # Docusaurus reads `.md` as MDX too, which matters inside its tabs.
    if github and (path.lower().endswith(".mdx") or "<TabItem " in text):
        syntax = "mdx"
    if len(body) == len(text):
        return Frontmatter(problems=_misplaced_frontmatter(text)), read_body(text, syntax=syntax)
    start = len(text) - len(body)
    line, column = text.count("\n", 0, start) + 1, start - text.rfind("\n", 0, start) - 1
    return frontmatter, read_body(body, line, column, syntax)


def frontmatter_and_body(text: str, *, loose: bool = False) -> tuple[Frontmatter, str]:
    """Split a note's text. With `loose`, frontmatter that is not valid YAML is read by lines."""
    if not text.startswith("---"):
        return Frontmatter(), text
    from vaultd.notes.frontmatter import split_frontmatter  # loads YAML, a heavy dependency

    return split_frontmatter(text, loose=loose)


def _encoding_problems(decoded: Decoded) -> tuple[Problem, ...]:
    if decoded.damaged_line:
        message = (
            f"some bytes are not {decoded.encoding.upper()}, and are not read; save it as UTF-8"
        )
        return (Problem("unreadable", decoded.damaged_line, message),)
    if "\n" not in decoded.text and "\r" in decoded.text.rstrip():
        message = "its lines end in a bare CR, so it reads as one line; save it with LF or CRLF"
        return (Problem("unreadable", 1, message),)
    return ()


def _title(frontmatter: Frontmatter, body: Body) -> str:
    if title := frontmatter.values("title"):
        return " ".join(title[0].split())
    if body.passages:
        first = body.passages[0]
        if any((heading.line, heading.level) == (first.line, 1) for heading in body.headings):
            return first.headings[-1]
    return ""


def _name(path: str) -> str:
    name = path.rpartition("/")[2]
    return name.rpartition(".")[0] or name


def _summary(description: str, passages: Sequence[Passage]) -> str:
    """Return the description, else the first sentence of prose, else the first item or field."""
    if description and (summary := plain_opening(description)):
        return _clip(summary)
    for markdown in islice(_openings(passages), _PASSAGES_TRIED):
        text = plain_opening(markdown)
        if _WORD.search(text):
            _, first = next(split_sentences(text))
            return _clip(first)
    return ""


def _openings(passages: Sequence[Passage]) -> Iterator[str]:
    """Yield the texts that could sum a note up, best first."""
    second_best = []
    for passage in passages:
        if passage.kind == "item":
            second_best.append(passage.text)
        elif passage.kind == "paragraph" and not passage.text.startswith(_NOT_PROSE):
            if _FIELD_LINES.match(passage.text):
                second_best.append(passage.text.partition("\n")[0])
            else:
                yield passage.text
    yield from second_best


def _clip(text: str) -> str:
    if len(text) <= _SUMMARY_CHARS:
        return text
    head = text[: _SUMMARY_CHARS - 1]
    space = head.rfind(" ", _SUMMARY_CHARS // 2)
    return (head[:space] if space > 0 else head) + "…"


def _read_opt_out(given: Property | None) -> tuple[OptOut, list[Problem]]:
    """Read the `vaultd` property, by which a note asks to be left alone."""
    if not given:
        return "", []
    values = {re.sub("[ _]", "-", v.strip().lower()) for v in given.values if not is_blank(v)}
    advice = f"write {' or '.join(_OPT_OUTS)}"
    problems = [
        Problem("bad-frontmatter", given.line, f'vaultd: "{value[:80]}" is not an option; {advice}')
        for value in sorted(values.difference(_OPT_OUTS))
    ]
    unknown: OptOut = "no-conflicts" if values else ""  # a typo must still keep it from a judge
    return next((option for option in _OPT_OUTS if option in values), unknown), problems


def _mistyped_opt_out(text: str, frontmatter: Frontmatter, body: Body) -> int:
    """Return the line of a misspelt or misplaced opt-out near the top of a note, or 0."""
    head = text[:_HEAD_CHARS].lower()
    if frontmatter.problems and (key := _OPT_OUT_KEY.search(text)):
        return text.count("\n", 0, key.end()) + 1
    for found in _LIKE_OPT_OUT.finditer(head) if "vaultd" in head or "conflict" in head else ():
        line = head.count("\n", 0, found.end()) + 1
        if not any(p.kind == "code" and p.line < line < p.end_line for p in body.passages):
            return line
    return 0


@cache
def _key_that_vaultd_reads() -> re.Pattern[str]:
    """Return the pattern of the frontmatter keys that change what vaultd does."""
    return re.compile(
        rf"""^( super[sc]edes | super[sc]eded[-_ ]?by | coexists[-_ ]?with | redirect[-_ ]?to
              | status | vaultd | review[-_ ]?(?:status|after) | expires[-_ ]?at
              | {any_of(meanings("common", "scope keys"))} )
            [ \t]*: (?: [ \t]+\S | [ \t]*\n[ \t]*-[ ] )""",
        re.IGNORECASE | re.MULTILINE | re.VERBOSE,
    )


def _misplaced_frontmatter(text: str) -> tuple[Problem, ...]:
    """Report a key of vaultd's in what was meant as frontmatter, but is read as text."""
    if not (block := _LIKE_FRONTMATTER.match(text)) or not _OPENS_WITH_KEY.match(block[2]):
        return ()
    end = text.find("\n---", block.start(2))
    key = _key_that_vaultd_reads().search(text, block.start(2), end if end >= 0 else block.end())
    if not key:
        return ()
    if "\n" in block[1]:
        cause = "a blank line comes before the opening ---; remove it"
    elif block[1]:
        cause = "the opening --- is indented; remove the space"
    else:
        cause = "it is never closed; end it with a line of ---"
    message = f"{key[1]} has no effect: this is not read as frontmatter, because {cause}"
    return (Problem("bad-frontmatter", 1, message),)


class _JsonString(NamedTuple):
    """Holds a JSON string and where it stands."""

    value: str
    line: int
    column: int  # of its first character; -1 if it is written with escapes


def _read_canvas(text: str) -> Body:
    """Read a canvas's cards, backgrounds and labels. Raises UnreadableError if it is malformed."""
    canvas = Body()
    if text.count("\\n") > MAX_LINES:
        raise UnreadableError(1, f"its cards have more than {MAX_LINES:,} lines")
    nodes, edges = _nodes_and_edges(text)
    for node in nodes:
        kind = _string(node, "type").value
        if kind == "text":
            _add_text_card(canvas, _string(node, "text"))
        elif kind in ("file", "group"):
            file = _string(node, "file" if kind == "file" else "background")
            if file.value:
                canvas.links.append(_card_link(file, _string(node, "subpath").value))
        if len(canvas.links) > MAX_LINKS:
            raise UnreadableError(1, f"it has more than {MAX_LINKS:,} links")
    for label in (_string(each, "label") for each in (*nodes, *edges)):
        if shown := " ".join(label.value.split()):
            canvas.passages.append(Passage(label.line, label.line, "paragraph", shown))
    canvas.passages.sort(key=lambda passage: passage.line)
    return canvas


def _nodes_and_edges(text: str) -> tuple[list[dict[str, Any]], list[dict[str, Any]]]:
    if not text.strip():
        return [], []
    try:
        # Objects stay lists of pairs so that every string is met in the order of the file.
        document = json.loads(text, object_pairs_hook=tuple, parse_int=float)
        document = _with_places(document, _string_places(text))
    except json.JSONDecodeError as error:
        raise UnreadableError(error.lineno, f"it is not valid JSON ({error.msg})") from error
    except RecursionError as error:
        raise UnreadableError(1, "its JSON nests too deep") from error
    nodes = document.get("nodes", []) if isinstance(document, dict) else None
    if not isinstance(nodes, list):
        raise UnreadableError(1, 'it should be a JSON object with a list of "nodes"')
    edges = document["edges"] if isinstance(document.get("edges"), list) else []
    return [n for n in nodes if isinstance(n, dict)], [e for e in edges if isinstance(e, dict)]


def _string_places(text: str) -> Iterator[tuple[int, int]]:
    """Yield the line and column of each string in valid JSON, as _JsonString has them."""
    for number, line in enumerate(text.split("\n"), 1):
        column = None
        for match in _QUOTE_OR_ESCAPE.finditer(line):
            if match[0] != '"':
                column = -1
            elif column is None:
                column = match.end()
            else:
                yield number, column
                column = None


def _with_places(value: Any, places: Iterator[tuple[int, int]]) -> Any:
    """Return the same JSON value with dicts for objects and a _JsonString for each string."""
    if isinstance(value, str):
        return _JsonString(_SURROGATE.sub("\ufffd", value), *next(places))
    if isinstance(value, list):
        return [_with_places(item, places) for item in value]
    if isinstance(value, tuple):
        return {_with_places(key, places).value: _with_places(item, places) for key, item in value}
    return value


def _string(node: dict[str, Any], key: str) -> _JsonString:
    value = node.get(key)
    return value if isinstance(value, _JsonString) else _JsonString("", 1, -1)


def _card_link(file: _JsonString, subpath: str) -> Link:
    fragment = subpath.removeprefix("#")
    context = link_context(" ".join((file.value + subpath).split("\n")), 0, len(file.value))
    return Link(file.line, file.column, file.value, file.value, fragment, "card", False, context)


def _add_text_card(canvas: Body, text: _JsonString) -> None:
    line = text.line
    try:
        card = read_body(text.value.replace("\r\n", "\n"))
    except UnreadableError as error:
        raise UnreadableError(line, error.cause) from error
    for link in card.links:
        column = -1 if text.column < 0 else text.column + link.column
        canvas.links.append(link._replace(line=line, column=column))
    canvas.passages += [passage._replace(line=line, end_line=line) for passage in card.passages]
    canvas.tags += card.tags
    if card.muted_lines:
        canvas.muted_lines.add(line)
