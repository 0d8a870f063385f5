"""Decides the one sure repair of each link, or why there is none."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

from vaultd import layout
from vaultd.config.generators import SETTINGS_FILES
from vaultd.config.load import folders_around
from vaultd.config.sites import sites_in
from vaultd.links.anchors import Anchors
from vaultd.links.corrections import Corrector
from vaultd.links.opening import Opened, Resolver
from vaultd.links.resolve import (
    Candidates,
    fold,
    follows_github,
    is_placeholder,
    lookup_name,
    resolve,
)
from vaultd.links.rewrite import rewrite
from vaultd.links.spelling import spelling_distance
from vaultd.links.stored import headings_by_note, linked_names, links_under, sources_naming
from vaultd.links.targets import Namer, named, record_named, record_number_of
from vaultd.moves.history import Move
from vaultd.moves.observed import lost_sections
from vaultd.moves.pairing import folders_moved
from vaultd.notes.github_markdown import slug_of
from vaultd.notes.model import Heading, Link
from vaultd.notes.parse import parse_note
from vaultd.notes.plain import plain_line
from vaultd.search.documents import Section, document_of, load_document, sections_of
from vaultd.store import notes, standing
from vaultd.store.catalog import Catalog
from vaultd.text.wording import listing

_LEAST_TEXT = 20  # characters; less may be a template's
_MOST_NAMESAKES = 200  # a heading in more notes than this is a template's


class Repair(NamedTuple):
    source: str
    link: Link
    mended: Link  # with its new raw text, path and fragment
    is_name: bool = False  # in lineage, and no link to Obsidian; its raw text is only its path


class Doubt(NamedTuple):
    source: str
    link: Link
    reason: str


class LineageNames(NamedTuple):
    """Holds the notes that one note names in its lineage."""

    names: frozenset[str]  # every lookup name in it
    unlinked: tuple[Link, ...]  # the names that are not also among the note's links


def plan(
    catalog: Catalog,
    root: Path,
    moves: list[Move],
    headings: MovedHeadings,
    lineage: Mapping[str, LineageNames],
) -> Iterator[Repair | Doubt]:
    """Yield a repair or a doubt for each link that is broken, or that a move may have misled."""
    past = _BeforeMoves(catalog, moves)
    planner = _Planner(catalog, root, past, headings, lineage)
    suspects = set(catalog.run("SELECT source, name FROM edges WHERE resolved = 0"))
    suspects.update(catalog.run("SELECT source, name FROM links WHERE has_fragment = 1"))
    suspects.update(past.unsettled())
    for name in set(map(lookup_name, planner.survivors)):
        suspects.update((source, name) for source in sources_naming(catalog, name))
    for source, name in sorted(suspects):
        for link, muted in links_under(catalog, source, name):
            if not muted:
                yield from planner.consider(source, link)
    for source in sorted(lineage):
        for link in lineage[source].unlinked:
            yield from planner.consider_name(source, link)


class _Planner:
    def __init__(
        self,
        catalog: Catalog,
        root: Path,
        past: _BeforeMoves,
        headings: MovedHeadings,
        lineage: Mapping[str, LineageNames],
    ) -> None:
        self.survivors = dict(standing.pairs(catalog, standing.MERGED_INTO))
        self._catalog, self._past, self._lineage = catalog, past, lineage
        self._headings = headings
        self._resolver = Resolver(catalog)
        self._is_also_a_site = _is_also_a_site(catalog, root)
        self._corrector, self._namer = Corrector(catalog, self._resolver), Namer(catalog)

    def consider(self, source: str, link: Link) -> Iterator[Repair | Doubt]:
        opened = self._resolver.open(link, source)
        # Obsidian's rules may still find by name what a move has broken on GitHub.
        is_moved = opened.sought is not None and self._past.on_github(source, link)
        if (target := opened.target) is None or is_moved:
            if not (opened.is_unknown or is_placeholder(link.path)):
                yield from self._find_file(source, link, opened)
            return
        meanings, fragment = self._past.of_link(source, link), self._fragment(source, link, target)
        survivor = self._survivor(source, link, target)
        if fragment is None and not survivor:
            yield from self._find_fragment(source, link, target, meanings)
        elif reason := self._past.displaced(source, link, target, meanings):
            yield Doubt(source, link, reason)
        elif survivor and self._fragment(source, link, survivor) is None:
            reason = f"{target} redirects to {survivor}, which has no #{link.fragment}"
            yield Doubt(source, link, reason)
        elif survivor:
            yield from self._point(source, link, survivor)
        elif fragment is not None and fragment != link.fragment:
            raw = rewrite(link, fragment=fragment)
            yield Repair(source, link, link._replace(raw=raw, fragment=fragment))

    def consider_name(self, source: str, link: Link) -> Iterator[Repair | Doubt]:
        if target := self._namer.find(link.path, source):
            meanings = self._past.of_name(source, link)
            if reason := self._past.displaced(source, link, target, meanings):
                yield Doubt(source, link, reason)
        elif not (meanings := self._past.of_name(source, link)):
            yield Doubt(source, link, "it names no note")
        elif reason := _uncertainty(meanings):
            yield Doubt(source, link, reason)
        else:
            target = meanings[0].path
            path = self._resolver.path_to(target, source, link) or target
            yield Repair(source, link, link._replace(raw=path, path=path), is_name=True)

    def _find_file(self, source: str, link: Link, opened: Opened) -> Iterator[Repair | Doubt]:
        moved = self._past.of_link(source, link)
        hint = self._corrector.for_file(source, link, opened)
        shown = hint.shown if hint and hint.sure else None
        is_unmoved = not any(meaning.moves for meaning in moved)  # found by Obsidian's rules alone
        if is_unmoved or (shown and not any(meaning.is_sure for meaning in moved)):
            moved = []
        # What history shows of a move counts for more than a like path.
        is_evident = hint and hint.sure and (shown or not moved) and not self._may_work(link)
        meanings = [*moved, _FormerTarget(hint.target, ())] if hint and is_evident else moved
        if not meanings:
            if not link.commented:
                guess = f"; perhaps {hint.link}" if hint else ""
                yield Doubt(source, link, f"it {opened.fault}{guess}")
        elif reason := _uncertainty(meanings):
            yield Doubt(source, link, reason)
        else:
            target = meanings[0].path
            survivor = self._survivor(source, link, target)
            if survivor and self._fragment(source, link, survivor) is not None:
                target = survivor
            yield from self._point(source, link, target, None if moved else shown)

    def _find_fragment(
        self, source: str, link: Link, target: str, meanings: list[_FormerTarget]
    ) -> Iterator[Repair | Doubt]:
        """Repair a link whose heading is missing.

        After a move, a link may have fallen to a namesake, which lacks its heading.
        """
        others = [meaning for meaning in meanings if meaning.path != target]
        if (
            others
            and not _uncertainty(others)
            and self._fragment(source, link, others[0].path) is not None
        ):
            yield from self._point(source, link, others[0].path)
        else:
            yield self._follow_heading(source, link, target) or self._no_fragment(
                source, link, target
            )

    def _follow_heading(self, source: str, link: Link, target: str) -> Repair | None:
        may_follow = link.style != "card" and not self._may_work(link)
        went = self._headings.find(target, link.fragment) if may_follow else None
        anchors = went and self._resolver.anchors(link, source, went.path)
        fragment = went and anchors and anchors.fragment_for(went.heading, link.style)
        if not (went and fragment):
            return None
        path = link.path if went.path == target else self._resolver.path_to(went.path, source, link)
        if path is None:
            return None
        raw = rewrite(link, path=None if path == link.path else path, fragment=fragment)
        return Repair(source, link, link._replace(raw=raw, path=path, fragment=fragment))

    def _survivor(self, source: str, link: Link, target: str) -> str | None:
        """Return the note that `target` was merged into, if this link should follow it.

        An archived note may link to a merged one, and so may the survivor.
        """
        survivor = self.survivors.get(target)
        if not survivor or not link.path or source == survivor:
            return None
        # "supersedes: [[Old]]" must not come to retire the note that Old was merged into.
        if source in self._lineage and lookup_name(link.path) in self._lineage[source].names:
            return None
        return None if standing.of(self._catalog, source).state == "archived" else survivor

    def _point(
        self, source: str, link: Link, target: str, display: str | None = None
    ) -> Iterator[Repair | Doubt]:
        if (path := self._resolver.path_to(target, source, link)) is None:
            yield Doubt(source, link, f"it means {target}, which the site does not serve")
            return
        fragment = self._fragment(source, link, target)
        if fragment is None:
            yield self._no_fragment(source, link, target)
        changed = None if fragment == link.fragment else fragment
        raw = rewrite(link, path=path, fragment=changed, display=display)
        mended = link._replace(raw=raw, path=path, fragment=changed or link.fragment)
        yield Repair(source, link, mended)

    def _fragment(self, source: str, link: Link, target: str) -> str | None:
        """Return the link's fragment as it must be written for `target`; None if unsure."""
        fragment = link.fragment
        anchors = self._resolver.anchors(link, source, target) if fragment.strip() else None
        if anchors is None or is_placeholder(fragment) or anchors.has(fragment):
            return fragment
        suggestion = anchors.suggest(fragment, link.style)
        # A card keeps its fragment in a field of its own, which `rewrite` does not reach.
        is_safe = link.style != "card" and not self._may_work(link)
        return suggestion.text if suggestion and suggestion.sure and is_safe else None

    def _may_work(self, link: Link) -> bool:
        """Whether a link that is broken in Obsidian may work where the vault is published."""
        return self._is_also_a_site and link.style == "markdown"

    def _no_fragment(self, source: str, link: Link, target: str) -> Doubt:
        anchors = self._resolver.anchors(link, source, target)
        suggestion = anchors and anchors.suggest(link.fragment, link.style)
        guess = f"; perhaps #{suggestion.text}" if suggestion else ""
        return Doubt(source, link, f"{target} has no #{link.fragment}{guess}")


def _is_also_a_site(catalog: Catalog, root: Path) -> bool:
    """Whether an Obsidian vault lies in or beside a site's folder, or holds a site's settings."""
    if catalog.config.coverage.github:
        return False
    names = (name for name in SETTINGS_FILES if not name.startswith("config"))
    around = folders_around(root)
    beside = [folder for above in around[1:] for folder in above.iterdir() if folder.is_dir()]
    return any(sites_in([*beside, *around])) or any(named(catalog, name) for name in names)


def _uncertainty(meanings: list[_FormerTarget]) -> str | None:
    """Return why these do not all surely lead to one file, or None if they do."""
    paths = sorted({meaning.path for meaning in meanings})
    if len(paths) > 1:
        return f"it could mean any of {listing(paths)}"
    if any(meaning.is_sure for meaning in meanings):
        return None
    return f"perhaps {meanings[0].story}, but they may be two similar files"


@dataclass(frozen=True, slots=True)
class _FormerTarget:
    """Names a file that a link opened, or could have, before some moves."""

    path: str  # where the file is now
    moves: tuple[Move, ...]  # of that file and of the linking note, which this reading rests on
    was_opened: bool = True  # and not just a rival of the file that was

    @property
    def is_sure(self) -> bool:
        return all(move.is_sure() for move in self.moves)

    @property
    def story(self) -> str:
        return " and ".join(f"{move.old} became {move.new}" for move in self.moves)


class _BeforeMoves:
    """Tells what a link or a name meant before files moved."""

    def __init__(self, catalog: Catalog, moves: Iterable[Move]) -> None:
        self._catalog = catalog
        self._resolver = Resolver(catalog)
        self._named = self._resolver.named
        self._ever_named = cache(lambda n: Candidates([*self._named(n), *self._once_named[n]]))
        self._from: dict[str, list[Move]] = defaultdict(list)
        self._to: dict[str, list[Move]] = defaultdict(list)
        self._once_named: dict[str, set[str]] = defaultdict(set)
        self._from_folder: dict[str, dict[str, Move]] = defaultdict(dict)  # then by where it went
        for move in moves:
            if self._resolver.exists(move.new):
                self._to[move.new].append(move)
                if not self._resolver.exists(move.old):
                    self._from[move.old].append(move)
                    for old, new in folders_moved(move.old, move.new):
                        self._from_folder[old][new] = replace(move, old=old, new=new)
                    if self._resolver.is_in_vault(move.new):
                        self._once_named[lookup_name(move.old)].add(move.old)

    def unsettled(self) -> Iterator[tuple[str, str]]:
        """Yield the links, as (source, name), that a move may have handed to a namesake."""
        on_github = self._resolver.coverage.github  # where any move can break a link
        for name, olds in list(self._once_named.items()):
            ends = {move.new for old in olds for move in self._from[old]}
            if on_github or (self._named(name) and len(ends.union(self._named(name))) > 1):
                yield from ((source, name) for source in sources_naming(self._catalog, name))
        for source in self._to:
            names = linked_names(self._catalog, source)
            yield from ((source, name) for name in names if on_github or len(self._named(name)) > 1)

    def of_link(self, source: str, link: Link) -> list[_FormerTarget]:
        """Return what the link opened, or could have, before its target or own note moved."""
        if not link.path:
            return [_FormerTarget(source, ())]
        if meanings := self.on_github(source, link):
            return meanings
        for place, own in self._places(source):
            target, rivals = resolve(link.path, place, self._ever_named(lookup_name(link.path)))
            for path in filter(None, (target, *rivals)):
                meanings += self._today(path, own, was_opened=path == target)
        return meanings

    def on_github(self, source: str, link: Link) -> list[_FormerTarget]:
        """Return what the link opened before the moves, by GitHub's or its site's rules alone."""
        coverage = self._resolver.coverage
        meanings: list[_FormerTarget] = []
        for place, own in self._places(source) if follows_github(link, coverage) else ():
            paths = [*map(coverage.from_vault, self._resolver.paths_sought(link, place))]
            known = (p for p in paths if p in self._from or self._resolver.exists(p))
            path = next(known, paths[0])
            if path in self._from or self._resolver.exists(path):
                meanings += self._today(path, own)
            elif path in self._from_folder:
                meanings += (
                    _FormerTarget(m.new, (m, *own)) for m in self._from_folder[path].values()
                )
        return meanings

    def of_name(self, source: str, link: Link) -> list[_FormerTarget]:
        """Return what a name in lineage meant: as a link, else a slug, else a record number."""
        if linked := self.of_link(source, link):
            return linked
        name = lookup_name(link.path)
        if slugs := [old for old in self._from if spelling_distance(name, lookup_name(old)) == 0]:
            return [meaning for old in slugs for meaning in self._today(old, ())]
        number = record_named(name)
        return [
            meaning
            for place, own in (self._places(source) if number else ())
            for old in (*self._from, *(notes.beside(self._catalog, place) if own else ()))
            if layout.folder_of(old) == layout.folder_of(place) and record_number_of(old) == number
            for meaning in self._today(old, own)
        ]

    def displaced(
        self, source: str, link: Link, target: str, meanings: list[_FormerTarget]
    ) -> str | None:
        """Return why a link that opens `target` may have been written for another file."""
        opened = [meaning for meaning in meanings if meaning.was_opened and meaning.moves]
        # A note and its target that moved together still belong together.
        if any(meaning.path == target and len(meaning.moves) > 1 for meaning in opened):
            return None
        places = [place for place, _ in self._places(source)]
        for meaning in opened:
            if meaning.path != target and all(m.postdates(link.raw, places) for m in meaning.moves):
                since = "since" if meaning.is_sure else "if"
                return (
                    f"it now opens {target}, but may mean {meaning.path}, {since} {meaning.story}"
                )
        return None

    def _places(self, source: str) -> list[tuple[str, tuple[Move, ...]]]:
        return [(source, ()), *((move.old, (move,)) for move in self._to.get(source, ()))]

    def _today(
        self, path: str, own: tuple[Move, ...], *, was_opened: bool = True
    ) -> list[_FormerTarget]:
        moved = [
            _FormerTarget(move.new, (move, *own), was_opened) for move in self._from.get(path, ())
        ]
        return moved or [_FormerTarget(path, own, was_opened)]


class _HeadingPlace(NamedTuple):
    path: str
    heading: str


class MovedHeadings:
    """Finds where a heading went that was renamed or moved to another note, by its text."""

    def __init__(self, catalog: Catalog, versions: Callable[[str], Iterable[bytes]]) -> None:
        """Take `versions`, which gives a note's earlier contents, the newest first."""
        self._catalog, self._versions = catalog, versions
        self._sections = cache(self._sections_now)
        self._earlier = cache(self._sections_in_git)
        self.find = cache(self._find)

    def _find(self, path: str, fragment: str) -> _HeadingPlace | None:
        """Return the one heading that has the text which the lost one had, or None."""
        lost, beside = next(self._lost(path, fragment), (None, set()))
        if lost is None or _size(lost.lines) < _LEAST_TEXT:
            return None
        others = self._holders[fold(lost.heading)]
        renamed = ((path, each) for each in self._sections(path) if each.heading not in beside)
        moved = (
            (other, each)
            for other in (others if len(others) <= _MOST_NAMESAKES else ())
            for each in self._sections(other)
            if fold(each.heading) == fold(lost.heading)
        )
        found = [
            _HeadingPlace(note, section.heading)
            for note, section in (*renamed, *moved)
            if _is_same_text(lost.lines, section.lines)
        ]
        if len(found) != 1:
            return None
        # A link could not tell it from a namesake in the same note.
        headings = [section.heading for section in self._sections(found[0].path)]
        return found[0] if headings.count(found[0].heading) == 1 else None

    def _lost(self, path: str, fragment: str) -> Iterator[tuple[Section, set[str]]]:
        """Yield each section that the fragment named, with the headings beside it."""
        yield from (
            seen for seen in lost_sections(self._catalog, path) if _names_section(fragment, seen[0])
        )
        for sections in self._earlier(path):
            beside = {each.heading for each in sections}
            yield from ((each, beside) for each in sections if _names_section(fragment, each))

    def _sections_now(self, path: str) -> list[Section]:
        document = load_document(self._catalog, path)
        return sections_of(document) if document else []

    def _sections_in_git(self, path: str) -> list[list[Section]]:
        return [sections_of(document_of(parse_note(path, data))) for data in self._versions(path)]

    @cached_property
    def _holders(self) -> dict[str, set[str]]:
        holders = defaultdict(set)
        for path, headings in headings_by_note(self._catalog):
            for heading in headings:
                holders[fold(heading)].add(path)
        return holders


def _names_section(fragment: str, section: Section) -> bool:
    last = fragment.rpartition("#")[2]
    is_slug = fold(last) == slug_of(fold(plain_line(section.heading)))
    alone = Anchors([Heading(0, 1, section.heading)], frozenset())
    return bool(last) and (is_slug or alone.has(last))


def _is_same_text(old: frozenset[str], new: frozenset[str]) -> bool:
    """Whether most of the old text is there, and is at least half of what is there."""
    shared = _size(old & new)
    return 3 * shared >= 2 * _size(old) and 2 * shared >= _size(new)


def _size(lines: frozenset[str]) -> int:
    return sum(map(len, lines))
