"""From verdicts to points: finding each verdict's lines again, and joining verdicts that agree."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import combinations
from typing import NamedTuple

from vaultd import layout
from vaultd.audit.verdicts import Citation, Conflict
from vaultd.search.words import FUNCTION_WORDS, fold, is_unspaced, words_in
from vaultd.text.languages import words

Address = tuple[str, int]

HEADING = "heading"
PROGRESS = "progress"  # under a heading such as "To do" or "Done"
QUOTE_CHARS = 400

_TELLING_WORDS = 4  # with fewer, as in "Status: done", a line says nothing away from its place
_ALIKE = 0.35  # of their words, for two reasons to be about one point


class Found(NamedTuple):
    """A line of the vault as it is now."""

    path: str
    line: int
    key: str
    section: str
    quote: str
    fact_id: str
    role: str  # HEADING, PROGRESS or nothing


class Point(NamedTuple):
    kind: str
    sure: bool
    why: str
    sides: list[list[Found]]
    name: tuple[str, ...]  # the same wherever its lines move


def locate(conflict: Conflict, lines_with: Callable[[str], Sequence[Found]]) -> Point | None:
    """Find a verdict's lines as they are now. Returns None if the verdict has lapsed."""
    sides, taken, sure = [], set[Found](), conflict.sure
    for cited in conflict.sides:
        now = {line: _follow(line, lines_with(line.key), taken) for line in cited}
        if side := _standing(now):
            taken.update(side.values())
            sides.append(sorted(set(side.values())))
            # Moving a task from one list to another may well have settled the matter.
            sure &= all(f.role != PROGRESS or f.section == c.section for c, f in side.items())
    name = sorted(f"{line.key} {line.path}" for side in conflict.sides for line in side)
    return Point(conflict.kind, sure, conflict.why, sides, tuple(name)) if len(sides) > 1 else None


def _standing(now: dict[Citation, Found | None]) -> dict[Citation, Found]:
    """Return the lines that still stand. A section's lapse together, with their note's headings."""
    lapsed = {_place(cited) for cited, line in now.items() if line is None}
    notes = {path for path, _ in lapsed}
    return {
        cited: line
        for cited, line in now.items()
        if line and _place(cited) not in lapsed
        if cited.path not in notes or (line.role != HEADING and _is_telling(line))
    }


def _is_telling(line: Found) -> bool:
    said = words_in(line.quote)
    return sum(len(word) // 2 if is_unspaced(word) else 1 for word in said) >= _TELLING_WORDS


def _place(cited: Citation) -> tuple[str, str]:
    return cited.path, cited.section


def _follow(cited: Citation, alike: Sequence[Found], taken: set[Found]) -> Found | None:
    """Choose which of the lines that have the cited text is the one that was cited."""
    free = [line for line in alike if line not in taken]
    in_section = [line for line in free if line.section == cited.section]
    if in_place := [line for line in in_section if line.path == cited.path]:
        return in_place[0]
    if len(alike) < cited.copies or not free:  # it has gone, and these are the other copies
        return None
    in_note = [line for line in free if line.path == cited.path]
    name = layout.file_name(cited.path)
    in_namesake = [line for line in in_section if layout.file_name(line.path) == name]
    anywhere = free if _is_telling(free[0]) else []
    if cited.copies == 1:
        return next(iter(in_note or in_namesake or in_section or anywhere), None)
    return next((lines[0] for lines in (in_note, in_namesake, in_section) if len(lines) == 1), None)


def joined(points: Iterable[Point]) -> list[Point]:
    """Return one point for each set of verdicts on one matter. A sure one speaks for the rest."""
    kept: list[Point] = []
    citing = defaultdict[Found, set[int]](set)
    for point in sorted(points, key=_fullest_first):
        lines = [line for side in point.sides for line in side]
        near = sorted({number for line in lines for number in citing[line]})
        number = next((n for n in near if _is_same(kept[n], point)), len(kept))
        if number == len(kept):
            kept.append(point._replace(sides=[list(side) for side in point.sides]))
        elif point.sure == kept[number].sure:
            _add_lines(kept[number].sides, point.sides)
        for line in lines:
            citing[line].add(number)
    # The side with the fewest lines leads, so that a long one cannot push it out of view.
    return [point._replace(sides=sorted(point.sides, key=len)) for point in kept]


def _fullest_first(point: Point) -> tuple[object, ...]:
    return not point.sure, -len(point.name), point.name, point


def addresses(point: Point) -> list[set[Address]]:
    return [{(line.path, line.line) for line in side} for side in point.sides]


def oppose_the_same(one: Sequence[set[Address]], other: Sequence[set[Address]]) -> bool:
    """Whether two conflicts set the same two lines against each other."""
    shared = [(i, j) for i, a in enumerate(one) for j, b in enumerate(other) if a & b]
    return any(a[0] != b[0] and a[1] != b[1] for a, b in combinations(shared, 2))


def _is_same(one: Point, other: Point) -> bool:
    """Whether two verdicts that share a line are about the same point."""
    if oppose_the_same(addresses(one), addresses(other)):
        return True
    a, b = _subject(one), _subject(other)
    return 2 * len(a & b) > _ALIKE * (len(a) + len(b))


def _subject(point: Point) -> set[str]:
    """Return the words of a point's reason, less those that only say which notes disagree."""
    paths = " ".join(line.path for side in point.sides for line in side)
    return _stems(point.why) - _stems(paths)


def _stems(text: str) -> set[str]:
    said = {fold(word) for word in words_in(text) if len(word) > 3 or not word.isalpha()}
    return {word[:5] for word in said.difference(FUNCTION_WORDS, words("audit", "reporting"))}


def _add_lines(sides: list[list[Found]], more: list[list[Found]]) -> None:
    known = {line: number for number, side in enumerate(sides) for line in side}
    homes = [next((known[line] for line in side if line in known), None) for side in more]
    unmatched = [number for number in range(len(sides)) if number not in homes]
    for home, side in zip(homes, more, strict=True):
        new = [line for line in side if line not in known]
        if home is None and not unmatched:
            sides.append(new)
        else:
            sides[unmatched.pop(0) if home is None else home] += new
