"""Reads one line of a status: what it says of the note, when, and which other notes it names."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple
from urllib.parse import unquote

from vaultd.lineage.extent import NAME, is_limited, is_narrowed, names_a_part, names_the_whole
from vaultd.text.dates import DateError, date_pattern, parse_day
from vaultd.text.languages import any_of, is_blank, meanings, words

RETIRED = frozenset({"archived", "superseded", "deprecated", "rejected", "obsolete"})

_LONGEST = 2000  # a status comes first in its line, so the rest of a longer one is not read
# Links and dates are swapped for private-use characters, so their words and dots are not read.
_DATE, _FIRST_LINK = "\ue000", 0xE001
_LINKS = "\ue001-\uf8ff"
_STRUCK = re.compile(r"~~.*?~~|<(s|del|strike)>.*?</\1>", re.IGNORECASE)
_DECORATION = re.compile(r"</?[a-z]+\b[^<>|]*>|(?<!\w):[a-z_]+:|[*`]|==|(?<!\w)_+|_+(?!\w)")
_ARROW = re.compile(r"-{1,2}>|=>|[→⇒➡⟶➔]")
_CLAUSE_END = re.compile(r"[,;(|/]|\.(?= )| [-–—] ")
_BADGE = re.compile(r"shields\.io/badge/(?:status-)?([a-z]+)-", re.IGNORECASE)

# Group 1 is a wikilink's target; groups 2 and 3 are a markdown link's label and destination.
LINK = re.compile(
    r"!?\[\[([^\[\]\n]+)\]\]|!?\[([^\[\]\n]*)\]\((<[^<>\n]*>|(?:[^()\n]|\([^()\n]*\)){0,500})\)"
)
_EXTERNAL = re.compile(r"<?(?:[a-z][a-z0-9+.-]*://|//|mailto:|www\.)", re.IGNORECASE)
_LINK_TITLE = re.compile(r""" ["'][^"']*["']$""")


class StatusEntry(NamedTuple):
    """One thing that a status says."""

    line: int
    meaning: str  # one of RETIRED, or "live", "proposed", "amended", "supersedes" or "amends"
    names: tuple[str, ...] = ()  # the successors, or for the last two the predecessors
    day: str | None = None  # None if undated; "" if the date cannot be read


class _Grammar:
    def __init__(self, in_record: bool) -> None:
        self.meanings = {
            **meanings("lineage", "status"),
            **(meanings("lineage", "record status") if in_record else {}),
        }
        status, partly = any_of(self.meanings), any_of(words("lineage", "partly"))
        junk = rf"[^\w{_LINKS}]"
        filler, connective = words("lineage", "filler"), words("lineage", "connective")
        lead = rf"(?:{junk}|\d|{any_of(words('lineage', 'self') | filler)})*"
        prefix = "|".join(sorted(words("lineage", "record prefix")))
        record = rf"(?:(?:{prefix})[-_ ]?#?\d+|0\d\d+)(?:-[\w-]+)?\b"
        name = rf"(?:[{_LINKS}]|\b{record}|(?<![\w./-])[\w./-]+\.md\b)"
        by, favour = any_of(words("lineage", "by")), any_of(words("lineage", "in favour"))

        def compiled(pattern: str) -> re.Pattern[str]:
            return re.compile(pattern, re.IGNORECASE)

        self.date = compiled(date_pattern() + r"(?:[T ]\d\d:\d\d[\d:.]*Z?)?")
        self.status = compiled(rf"\b{status}")
        # This always matches, so that a caller can skip what it has already looked through.
        self.opening = compiled(rf"{lead}(?:(?P<partly>{partly}[ -])?(?P<status>{status}))?")
        self.sequel = compiled(
            rf" *(?:$|[^\w ?]|\d)|[ -](?:{by}|{favour}|{partly}|{record}|"
            rf"{any_of(connective | set(meanings('common', 'month')))})"
        )
        self.partly = compiled(rf"^{junk}*{partly}|\b{partly} *(?:$|[).:]|{by})|\( ?{partly}")
        self.by = compiled(rf"^[ -]{by}:?")
        self.pointer = compiled(rf"\b(?:(?P<favour>{favour})|{by})")
        self.name = compiled(name)
        self.number = compiled(r"[ :]*#?(\d{1,4})(?= *(?:$|[.,;:)]))")
        joined = any_of(words("lineage", "and"))
        self.next_name = compiled(rf"[ ,\]]*(?:{joined} )?\[?({name})")
        self.run = compiled(rf"{name}(?:[ ,:(\[\]-]*(?:{joined} )?\[?{name})*")
        self.next_run = compiled(
            rf"(?<=[\d{_LINKS}]),? {joined} (?!\[?{name})(?=[^.;,]{{1,60}}{name})"
        )
        self.choice = compiled(rf"[|/]|\b{any_of(words('lineage', 'or'))}")
        self.joint = compiled(rf"{_CLAUSE_END.pattern}| (?={any_of(filler)} {status})")


@cache
def _grammar(in_record: bool) -> _Grammar:
    return _Grammar(in_record)


def undecorated(text: str) -> str:
    """Return the text without emphasis, HTML tags and emoji codes."""
    return " ".join(_DECORATION.sub("", text[:_LONGEST]).split())


def entries_in(text: str, line: int, in_record: bool) -> list[StatusEntry]:
    """Return the statuses that a line states, in order.

    `in_record` admits words that retire only a decision record.
    """
    grammar = _grammar(in_record)
    masked, links = _mask_links(_STRUCK.sub("", text[:_LONGEST]), grammar)
    entries: list[StatusEntry] = []
    for step in _ARROW.split(undecorated(masked)):
        day = _day_of(step, grammar)
        step = grammar.date.sub(_DATE, step)
        if step.strip() and entries and not _openings(step, grammar):
            if entries[-1].meaning == "superseded" and not entries[-1].names:  # "Superseded → X"
                entries[-1] = entries[-1]._replace(names=_note_names(step, links, grammar))
            continue
        said = [StatusEntry(line, *clause, day) for clause in _clauses(step, links, grammar)]
        if _is_menu(step, said, grammar):
            return []
        entries += said
    return entries


def _mask_links(text: str, grammar: _Grammar) -> tuple[str, dict[str, str]]:
    links: dict[str, str] = {}

    def mask(link: re.Match[str]) -> str:
        label = (link[1] or link[2] or "").rpartition("|")[2].rpartition("/")[2]
        if badge := _BADGE.search(link[0]):
            return badge[1]
        if label.lower() in grammar.meanings or grammar.date.fullmatch(label):
            # [[Archived]] and [[2024-05-01]] are words; [Superseded](0007.md) also names a note.
            if link[1] or not link[3].endswith(".md"):
                return label
            label += " "
        else:
            label = ""
        mark = chr(_FIRST_LINK + len(links))
        links[mark] = link_name(link)
        return label + mark

    return LINK.sub(mask, re.sub(f"[{_DATE}{_LINKS}]", "", text)), links


def _day_of(text: str, grammar: _Grammar) -> str | None:
    if not (written := grammar.date.search(text)):
        return None
    try:
        return parse_day(written[0])
    except DateError:
        return ""


def _clauses(
    text: str, links: dict[str, str], grammar: _Grammar
) -> Iterator[tuple[str, tuple[str, ...]]]:
    """Yield the meaning and names of each status clause, if the text opens with one."""
    openings = _openings(text, grammar)
    retired = False
    for opening, following in zip(openings, [*openings[1:], None], strict=False):
        meaning = grammar.meanings.get(opening["status"].lower(), "live")
        rest = text[opening.end() : following.start() if following else None]
        partly = bool(opening["partly"] or grammar.partly.search(rest))
        if meaning not in RETIRED and meaning != "supersedes":
            if not retired:  # "Superseded by X (accepted in May)" revives nothing
                yield meaning, ()
        elif meaning == "supersedes":
            yield from _predecessors(rest, links, grammar, partly=partly)
        elif partly or _covers_a_part(meaning, grammar.run.sub(NAME, rest)):
            yield "amended", _successors(meaning, rest, links, grammar)
        elif not _is_unfilled(rest, grammar):
            retired = True
            yield meaning, _successors(meaning, rest, links, grammar)


def _covers_a_part(meaning: str, rest: str) -> bool:
    # "Rejected in review" tells when, since a note is not rejected for one place alone.
    return is_limited(rest) if meaning in ("archived", "rejected") else is_narrowed(rest)


def _openings(text: str, grammar: _Grammar) -> list[re.Match[str]]:
    openings: list[re.Match[str]] = []
    reached = 0
    for start in [0, *(joint.end() for joint in grammar.joint.finditer(text))]:
        if start < reached or not (opening := grammar.opening.match(text, start)):
            continue
        reached = opening.end()
        if opening["status"] and _is_statement(opening, text[reached:], grammar):
            openings.append(opening)
        elif not openings:
            break
    return openings


def _is_statement(opening: re.Match[str], rest: str, grammar: _Grammar) -> bool:
    """Whether a status word states a status. In "Deprecated APIs" it does not."""
    if grammar.sequel.match(rest):
        return True
    if grammar.meanings.get(opening["status"].lower()) != "supersedes":
        return False
    before, after = _around_names(rest, grammar)
    return bool(before) and (names_the_whole(before) or names_a_part(before, after))


def _is_unfilled(rest: str, grammar: _Grammar) -> bool:
    """Whether this is an empty field of a form: "Superseded by: n/a", "Deprecated: no"."""
    if by := grammar.by.match(rest):
        return is_blank(rest[by.end() :])
    return rest.startswith(":") and is_blank(rest[1:])


def _predecessors(
    rest: str, links: dict[str, str], grammar: _Grammar, *, partly: bool
) -> Iterator[tuple[str, tuple[str, ...]]]:
    """Yield the notes that are superseded or amended.

    Each run of names is read apart: "ADR 2 and the gate section of ADR 3".
    """
    for at, run in enumerate(grammar.next_run.split(rest)):
        before, after = _around_names(run, grammar)
        partial = partly or names_a_part(before, after) or is_narrowed(NAME + after)
        if partial or not at:  # "and follows ADR 4" retires nothing
            yield "amends" if partial else "supersedes", _note_names(run, links, grammar)


def _around_names(text: str, grammar: _Grammar) -> tuple[str, str]:
    """Return what stands before and after the first run of names."""
    run = grammar.run.search(text)
    return (text[: run.start()], grammar.run.sub(NAME, text[run.end() :])) if run else ("", "")


def in_part(value: str, *, older: bool) -> bool:
    """Whether a frontmatter value limits its link to the `older` note, or to the newer one."""
    grammar = _grammar(in_record=False)
    before, after = _around_names(undecorated(_mask_links(value[:_LONGEST], grammar)[0]), grammar)
    return bool(LINK.search(value)) and (
        is_narrowed(NAME + after) or (older and names_a_part(before, after))
    )


def _successors(
    meaning: str, rest: str, links: dict[str, str], grammar: _Grammar
) -> tuple[str, ...]:
    if meaning == "superseded":
        return _note_names(rest, links, grammar)
    if not (pointer := grammar.pointer.search(rest)):
        return ()
    names = _note_names(rest[pointer.end() :], links, grammar)
    # "Deprecated by ADR 7" names a successor, but "Rejected by [[Mira]]" a person.
    return tuple(name for name in names if pointer["favour"] or re.search(r"\d", name))


def _note_names(text: str, links: dict[str, str], grammar: _Grammar) -> tuple[str, ...]:
    """Return the first name in the first sentence, and those listed with it."""
    if number := grammar.number.match(grammar.by.sub("", text)):
        return (number[1],) if grammar.by.match(text) else ()
    first = grammar.name.search(text)
    if not first or re.search(r"\w\. |://", text[: first.end()]):
        return ()
    if first[0] not in links and (link := re.match(rf"[ :(-]*([{_LINKS}])", text[first.end() :])):
        return tuple(filter(None, [links[link[1]]]))  # "ADR 7: [Use Redis](0007.md)" is one name
    found, end = [first[0]], first.end()
    while more := grammar.next_name.match(text, end):
        found.append(more[1])
        end = more.end()
    return tuple(filter(None, (links.get(name, name.replace("#", "")) for name in found)))


def _is_menu(text: str, said: list[StatusEntry], grammar: _Grammar) -> bool:
    """Whether a template offers these statuses: "proposed | accepted | superseded by X"."""
    if _DATE in text or not said:
        return False
    offered = {word.lower() for word in grammar.status.findall(text)}
    offered = {word for word in offered if grammar.meanings.get(word) != "supersedes"}
    named, choice = any(entry.names for entry in said), bool(grammar.choice.search(text))
    if len(offered) > 2:
        return choice or (not named and len(said) > 1)
    return len(offered) == 2 and choice and not named


def link_name(link: re.Match[str]) -> str:
    """Return the note that a match of `LINK` names, or "" if it leaves the vault."""
    if link[1] is not None:
        return _wiki_name(link[1])
    destination = _LINK_TITLE.sub("", link[3].strip()).strip("<> ")
    if _EXTERNAL.match(destination):
        return ""
    # A log that is published as a site links to the page that a record becomes.
    return re.sub(r"\.html$", ".md", unquote(destination.partition("#")[0]))


def names_in(value: str) -> list[str]:
    """Return the notes that a frontmatter value names: its links, or else the value itself."""
    names = [link_name(link) for link in LINK.finditer(value)]
    if not names and not is_blank(value):
        numbered = re.fullmatch(r"[A-Za-z]{0,8} ?#\d+", value.strip())  # "ADR #4" is no fragment
        names = [value.strip().replace("#", "") if numbered else _wiki_name(value)]
    return [name for name in names if name]


def _wiki_name(target: str) -> str:
    name = target.partition("|")[0].removesuffix("\\").partition("#")[0].strip()
    return "" if _EXTERNAL.match(name) else name
