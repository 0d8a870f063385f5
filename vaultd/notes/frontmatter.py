"""Parses a note's YAML frontmatter into its properties and the links among them."""

from __future__ import annotations

import re
from collections.abc import Iterator

import yaml
from frontmatter.default_handlers import YAMLHandler

from vaultd.model import Problem
from vaultd.notes.inline import Inline, link_context
from vaultd.notes.model import (
    ATTACHMENT_EXTENSION,
    MAX_FRONTMATTER_CHARS,
    MAX_NESTING,
    MAX_YAML_ALIASED_VALUES,
    MAX_YAML_ALIASES,
    Frontmatter,
    Link,
    Property,
    UnreadableError,
    names_a_file,
)

# Obsidian's boundaries: "---" alone on the first line, then any line that starts with it.
_HANDLER = YAMLHandler(fm_boundary=re.compile(r"\A---(?=[ \t]*\n)|(?<=\n)---+"))
_PLACEHOLDER = re.compile(r"<%(?:(?!<%).){0,5000}?%>|\{\{[^{}\n]*\}\}", re.DOTALL)
_STAND_IN = "\ue000"  # a private-use character, which YAML takes for a letter
_LONE_STAND_IN = re.compile(rf"^[ \t]*{_STAND_IN}[0-9]+[ \t]*$", re.MULTILINE)
_NULLS = frozenset(("", "~", "null", "Null", "NULL"))
_TOO_DEEP = f"it nests more than {MAX_NESTING} deep"
_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
# PyYAML refuses these or, being YAML 1.1, counts them as line breaks.
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\ufffe\uffff]")
_BLANK_LINE = re.compile(r"\n[ \t]+(?=\n)")  # YAML 1.2 allows a tab on one
_KEY_AND_VALUE = re.compile(r"([\w-]+):(?:[ \t](.*))?")

_SOURCE_KEYS = ("source", "sources")
# What may follow a file's name in a citation: another name, a remark, a heading or a line.
# In "Node.js - modules.md" and "AGENTS.md (2026) tips.md", the name goes on to its real extension.
_KNOWN = r"\.md|" + ATTACHMENT_EXTENSION.pattern.removesuffix(r"\Z")
_AFTER_A_NAME = re.compile(
    rf"({_KNOWN}|\.[a-zA-Z]\w{{1,9}}(?![^/]{{1,255}}(?:{_KNOWN})\b))"
    rf"(?:[,;] *|(?![^/]{{1,255}}(?:{_KNOWN})(?:[,;]|\Z))(?: +[(—–]| +- |#|:\d).*)"
)
# An address, a pattern, a link, a template, or a path that starts outside the vault.
_NO_PATH = re.compile(r"[:*\n\\]|\]\(|\A(?:[\[~/$<{]|(?:[\w-]+\.)+[a-z]{2,}/)")


class _BadYamlError(Exception):
    def __init__(self, line: int, cause: str) -> None:
        super().__init__(cause)
        self.line = line
        self.cause = cause


def split_frontmatter(text: str, *, loose: bool = False) -> tuple[Frontmatter, str]:
    """Return the frontmatter and the body, which starts with the rest of the closing line.

    `loose` accepts invalid YAML, as agents do with their own files: Cursor writes `globs: *.ts`.
    """
    if not _HANDLER.detect(text):
        return Frontmatter(), text
    try:
        source, body = _HANDLER.split(text)
    except ValueError:  # never closed
        return Frontmatter(), text
    # `source` starts with the rest of line 1, so YAML's line numbers are the note's.
    source = source.lstrip(" \t")
    frontmatter = _read(source)
    if loose and any(problem.kind == "bad-frontmatter" for problem in frontmatter.problems):
        return _read_loosely(source), body
    return frontmatter, body


def _read_loosely(source: str) -> Frontmatter:
    """Read each key by itself: as YAML if it is that, else as the rest of its line."""
    properties: dict[str, Property] = {}
    line = 1
    for entry in re.split(r"\n(?=[\w-]+:)", source):
        if pair := _KEY_AND_VALUE.fullmatch(entry.partition("\n")[0]):
            key = pair[1].lower()
            parsed = _read(f"{entry}\n").properties.get(key)
            values = parsed.values if parsed else tuple((pair[2] or "").strip().splitlines())
            properties.setdefault(key, Property(line, values))
        line += entry.count("\n") + 1
    return Frontmatter(properties)


def _read(source: str) -> Frontmatter:
    try:
        try:
            return _parse(source)
        except _BadYamlError:
            if not _PLACEHOLDER.search(source):
                raise
            return _parse_template(source)
    except UnreadableError as error:
        problem = Problem("unreadable", error.line, f"frontmatter not read because {error.cause}")
    except _BadYamlError as error:
        problem = Problem("bad-frontmatter", error.line, f"invalid YAML: {error.cause}")
    return Frontmatter(problems=(problem,))


def _parse_template(source: str) -> Frontmatter:
    """Read the fixed properties of YAML that is valid once its placeholders are filled in."""
    filled = _PLACEHOLDER.sub(_stand_in, source)
    properties = _parse(_LONE_STAND_IN.sub("", filled)).properties
    return Frontmatter(
        {
            key: Property(line, tuple(value for value in values if _STAND_IN not in value))
            for key, (line, values) in properties.items()
            if _STAND_IN not in key
        }
    )


def _stand_in(placeholder: re.Match[str]) -> str:
    # Numbered, so that two placeholders used as keys are not duplicates.
    return f"{_STAND_IN}{placeholder.start()}" + "\n" * placeholder[0].count("\n")


def _parse(source: str) -> Frontmatter:
    root = _compose_mapping(source)
    if root is None:
        return Frontmatter()
    lines = source.split("\n")
    maybe_links = [node for node in _scalar_values(root) if node.value.startswith("[")]
    properties: dict[str, Property] = {}
    sources: list[Link] = []
    for key, value in root.value:
        if isinstance(key.value, str):
            found = Property(_line_of(key), tuple(_values(value, lines)))
            properties.setdefault(key.value.lower(), found)
            if key.value.lower() in _SOURCE_KEYS:
                sources += (link for node in _scalar_values(value) for link in _paths(node, lines))
    links = tuple(link for node in maybe_links for link in _links(node, lines))
    return Frontmatter(properties, links, sources=tuple(sources))


def _values(node: yaml.Node, lines: list[str]) -> Iterator[str]:
    is_list = isinstance(node, yaml.SequenceNode) and not _unquoted_wikilink(node, lines)
    for item in node.value if is_list else (node,):
        if isinstance(item, yaml.ScalarNode):
            value = item.value.strip()
            if value and (item.style or value not in _NULLS):
                yield value
        elif wikilink := _unquoted_wikilink(item, lines):
            yield wikilink


def _unquoted_wikilink(node: yaml.Node, lines: list[str]) -> str:
    """Return the [[Note]] that YAML has read as a list in a list, or "" if this is not one."""
    start, end = node.start_mark, node.end_mark
    if start.line != end.line or len(node.value) != 1:
        return ""
    text = lines[start.line][start.column : end.column]
    return text if text.startswith("[[") and text.endswith("]]") and text[2] != "[" else ""


def _links(node: yaml.ScalarNode, lines: list[str]) -> Iterator[Link]:
    """Yield the link that is the whole of this value, if it is one."""
    raw = node.value
    for start, end, (path, fragment), style in Inline(raw).links:
        if (start, end) == (0, len(raw)):
            yield _placed(Link(0, 0, raw, path, fragment, style, False, ""), node, lines)


def _paths(node: yaml.ScalarNode, lines: list[str]) -> Iterator[Link]:
    """Yield what may be a path in the vault, in a value such as `raw/a.md, raw/b.pdf (page 3)`."""
    is_in_wikilink = lines[node.start_mark.line].endswith("[[", 0, node.start_mark.column)
    if is_in_wikilink or _NO_PATH.match(value := node.value.strip()) or "://" in value:
        return
    pieces = _AFTER_A_NAME.split(value)
    for name, extension in zip(pieces[::2], [*pieces[1::2], ""], strict=True):
        path = (name + extension).rstrip("/")
        if ("/" in path or names_a_file(path)) and not _NO_PATH.search(path):
            yield _placed(Link(0, 0, path, path, "", "source", False, ""), node, lines)


def _placed(link: Link, node: yaml.ScalarNode, lines: list[str]) -> Link:
    """Return a link of this value with its line, column and context."""
    row, column = node.start_mark.line, node.start_mark.column
    if node.style in ("|", ">"):
        row, column = row + 1, 0
    limit = node.end_mark.column if node.end_mark.line == row else None
    found = lines[row].find(link.raw, column, limit)
    context = link_context(lines[row], max(found, column), len(link.raw))
    return link._replace(line=row + 1, column=found, context=context)


def _compose_mapping(source: str) -> yaml.MappingNode | None:
    """Return the mapping in `source`, or None if it is empty."""
    if len(source) > MAX_FRONTMATTER_CHARS:
        raise UnreadableError(1, f"it is over {MAX_FRONTMATTER_CHARS:,} characters long")
    source = _CONTROLS.sub(" ", source)
    if "\t" in source:
        source = _BLANK_LINE.sub("\n", source)
    try:
        # Each level of nesting needs one of these characters, so few notes need the extra pass.
        may_nest = len(source) > MAX_NESTING and sum(map(source.count, "[{-?:")) > MAX_NESTING
        if may_nest or "*" in source:
            _check_limits(source)
        root = yaml.compose(source, Loader=_LOADER)
    except yaml.MarkedYAMLError as error:
        if "nesting depth" in str(error.problem):  # libyaml reads ahead, and has its own limit
            raise UnreadableError(1, _TOO_DEEP) from error
        raise _explain(error, source) from error
    except (yaml.YAMLError, ValueError, OverflowError) as error:
        raise _BadYamlError(1, str(error).partition("\n")[0]) from error
    if root is None:
        return None
    if not isinstance(root, yaml.MappingNode):
        raise _BadYamlError(_line_of(root), "it should be `key: value` lines")
    return root


def _line_of(node: yaml.Node) -> int:
    return int(node.start_mark.line) + 1


def _scalar_values(root: yaml.Node) -> Iterator[yaml.ScalarNode]:
    """Yield every scalar value at any depth, once. Raises _BadYamlError at a duplicate key."""
    pending, seen = [root], set()
    while pending:
        node = pending.pop()
        if node in seen:
            continue
        seen.add(node)
        if isinstance(node, yaml.ScalarNode):
            yield node
        elif isinstance(node, yaml.SequenceNode):
            pending += reversed(node.value)
        else:
            _check_keys(node)
            pending += [value for _, value in reversed(node.value)]


def _check_keys(mapping: yaml.Node) -> None:
    keys = set()
    for key, _ in mapping.value:
        if isinstance(key.value, str):
            if key.value in keys:
                raise _BadYamlError(_line_of(key), f"the key {key.value[:60]!r} appears twice")
            keys.add(key.value)


def _explain(error: yaml.MarkedYAMLError, source: str) -> _BadYamlError:
    mark = error.problem_mark or error.context_mark
    # An unclosed quote or bracket, or a missing colon, is noticed later than it happens.
    if error.context_mark and error.context and "block" not in error.context:
        mark = error.context_mark
    line = min(mark.line + 1 if mark else 1, source.count("\n"))
    cause = ", ".join(filter(None, (error.context, error.problem)))
    text = source.split("\n")[line - 1]
    if "mapping values are not allowed" in cause:
        cause += " (put quotes around a value that contains a colon)"
    elif text.lstrip(" ").startswith("\t"):
        cause += " (indent with spaces, not tabs)"
    elif ": [[" in text:
        cause += ' (put quotes around each link, as in `key: ["[[A]]", "[[B]]"]`)'
    elif re.search(r': ".*".*"', text):
        cause += " (put a backslash before a quote inside a quoted value)"
    elif "cannot start any token" in cause:
        cause += " (put quotes around a value that starts with @, ` or %)"
    return _BadYamlError(max(1, line), cause)


def _check_limits(source: str) -> None:
    """Refuse too much nesting or aliasing before libyaml's composer can overflow the stack."""
    opened: list[tuple[str | None, int]] = []  # each open collection's anchor, and values before it
    sizes: dict[str | None, int] = {}
    values = aliases = aliased = 0
    for event in yaml.parse(source, Loader=_LOADER):
        if isinstance(event, yaml.CollectionStartEvent):
            opened.append((event.anchor, values))
            values += 1
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, before = opened.pop()
            sizes[anchor] = values - before
        elif isinstance(event, yaml.ScalarEvent):
            # A long string counts for more, because each alias of it is stored in full.
            sizes[event.anchor] = 1 + len(event.value) // 100
            values += sizes[event.anchor]
        elif isinstance(event, yaml.AliasEvent):
            size = sizes.get(event.anchor, 1)
            values, aliases, aliased = values + size, aliases + 1, aliased + size
        if cause := _passed_limit(len(opened), aliases, aliased):
            raise UnreadableError(event.start_mark.line + 1 if event.start_mark else 1, cause)


def _passed_limit(depth: int, aliases: int, aliased: int) -> str:
    if depth > MAX_NESTING:
        return _TOO_DEEP
    if aliases > MAX_YAML_ALIASES:
        return f"it has more than {MAX_YAML_ALIASES:,} YAML aliases"
    if aliased > MAX_YAML_ALIASED_VALUES:
        return f"its YAML aliases expand to more than {MAX_YAML_ALIASED_VALUES:,} values"
    return ""
