"""Defines the parts of a parsed note, and the limits on how much a note may hold.

The small parts are tuples because a vault has millions of them.
"""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Literal, NamedTuple

from vaultd.model import Problem

# Each limit is far above real use, and bounds time and memory.
MAX_NOTE_BYTES = 32 * 1024 * 1024
MAX_LINE_CHARS = 16 * 1024 * 1024  # drawings and base64 images put megabytes on one line
MAX_LINES = 500_000
MAX_LINKS = 200_000
MAX_NESTING = 100  # of lists and quotes, and of YAML collections
MAX_FRONTMATTER_CHARS = 1024 * 1024
MAX_YAML_ALIASES = 1_000
MAX_YAML_ALIASED_VALUES = 100_000  # what all the aliases of a note stand for, once expanded

ATTACHMENT_EXTENSION = re.compile(
    r"\.(?:avif|bmp|gif|heic|jpe?g|png|svg|tiff?|webp|3gp|flac|m4a|mp3|ogg|opus|wav|mkv|mov|mp4|ogv"
    r"|webm|pdf|base|canvas|excalidraw|csv|docx?|epub|pptx?|txt|xlsx?|zip)\Z",
    re.IGNORECASE,
)
PICTURE = re.compile(r"\.(?:avif|bmp|gif|heic|jpe?g|png|svg|webp)\Z", re.IGNORECASE)
# A card is a canvas file card or group background. A reference is a `[label]: path` line. A source
# is a bare path in a `source` or `sources` property. "html" is a `src` or `href` attribute.
Style = Literal["wiki", "markdown", "card", "reference", "source", "html"]
OptOut = Literal["", "ignore", "no-conflicts"]


def names_a_file(text: str) -> bool:
    """Whether a text ends as the name of a note or an attachment does."""
    return text.lower().endswith(".md") or ATTACHMENT_EXTENSION.search(text) is not None


class UnreadableError(Exception):
    """Stops a parser at a limit or at junk. `parse_note` turns it into a Problem."""

    def __init__(self, line: int, cause: str) -> None:
        super().__init__(cause)
        self.line = line
        self.cause = cause


class Link(NamedTuple):
    """Holds a link to something inside the vault, before it is resolved."""

    line: int
    column: int  # where `raw` starts in its line; -1 if not there verbatim (escapes, line breaks)
    raw: str  # as written, with its brackets and any "!"
    path: str  # decoded; empty for the note itself
    fragment: str  # what follows the first "#", decoded
    style: Style
    commented: bool  # inside %%a comment%%
    context: str  # its line, clipped around the link when long
    in_table: bool = False  # so a pipe in it must be escaped


class Heading(NamedTuple):
    line: int
    level: int
    source: str  # raw markdown, which is what fragments are compared with


class WebAnchors(NamedTuple):
    """Holds what gives a note its anchors once it is shown as a web page."""

    headings: tuple[str, ...] = ()  # the plain text of each, also in lists, quotes and HTML
    ids: tuple[str, ...] = ()  # from HTML tags and from `{#id}`


class Passage(NamedTuple):
    """Holds a paragraph, list item, table row, code block or heading."""

    line: int
    end_line: int
    kind: Literal["paragraph", "item", "row", "code", "html", "heading"]
    text: str  # inline markdown, line for line, less container markers, comments and block ids
    headings: tuple[str, ...] = ()  # plain text, outermost first; a heading's trail ends in itself
    lead: str = ""  # an item's parent item or the paragraph just above its list; a row's header row
    task: str = ""  # the character in a task's checkbox, so " " for an open task
    quote: str = ""  # ">" inside a blockquote, or the lowercase type of the callout it is in
    language: str = ""  # of a code block, in lowercase


class Property(NamedTuple):
    """Holds a top-level frontmatter key's raw strings. An unquoted [[link]] keeps its brackets."""

    line: int
    values: tuple[str, ...]


class Note(NamedTuple):
    path: str
    title: str  # the `title` property, else a level-1 heading that opens the note, else its name
    summary: str = ""  # one line of plain text: `description`, else the first sentence of prose
    aliases: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()  # frontmatter and inline, lowercase, without "#"
    properties: Mapping[str, Property] = {}  # by lowercase key
    links: tuple[Link, ...] = ()
    sources: tuple[Link, ...] = ()  # the paths under `source` or `sources`; links in a wiki
    headings: tuple[Heading, ...] = ()  # those that a link can name
    block_ids: frozenset[str] = frozenset()  # lowercase; a footnote is among them as "[^id"
    anchors: WebAnchors = WebAnchors()  # only in the github dialect
    passages: tuple[Passage, ...] = ()
    muted_lines: frozenset[int] = frozenset()  # silenced by %% vaultd: ignore %%
    opt_out: OptOut = ""
    problems: tuple[Problem, ...] = ()
    is_generated: bool = False  # a comment at its top says that a program wrote it
    is_read: bool = True  # False if it broke a limit, and so has only a name and a problem
    text: str = ""

    @property
    def is_drawing(self) -> bool:
        return "excalidraw-plugin" in self.properties


class Frontmatter(NamedTuple):
    properties: Mapping[str, Property] = {}
    links: tuple[Link, ...] = ()
    problems: tuple[Problem, ...] = ()
    sources: tuple[Link, ...] = ()

    def values(self, *keys: str) -> list[str]:
        return [v for key in keys if key in self.properties for v in self.properties[key].values]
