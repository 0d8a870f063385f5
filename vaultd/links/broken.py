"""Finds broken and ambiguous links."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache, partial
from typing import NamedTuple

from vaultd import layout
from vaultd.links import backlinks, causes, stored, targets
from vaultd.links.anchors import is_footnote
from vaultd.links.causes import Cause
from vaultd.links.chapters import chapter_of, is_unwritten, period_of
from vaultd.links.corrections import Correction, Corrector, may_be_a_title
from vaultd.links.kinds import (
    AMBIGUOUS_LINK,
    BROKEN,
    BROKEN_BLOCK,
    BROKEN_HEADING,
    BROKEN_LINK,
    EXAMPLE,
    LINKS_TO_ARCHIVED,
    WANTED,
)
from vaultd.links.opening import Opened, Resolver
from vaultd.links.resolve import fold, is_placeholder, lookup_name
from vaultd.links.stored import Links, all_links, links_under
from vaultd.model import Finding, Kind, Place
from vaultd.notes.model import Link
from vaultd.sources.source import UnreadableError
from vaultd.store import findings, privacy, repository, standing
from vaultd.store.catalog import Catalog, inside
from vaultd.store.check import Check, Touched
from vaultd.store.findings import Detail, Record, finding_id, raised
from vaultd.store.fragments import key_of
from vaultd.store.notes import UNREADABLE
from vaultd.text.wording import clip

_SCHEMA = """
-- In the github dialect, the paths from the top at which a name's links have found no file.
CREATE TABLE sought (path TEXT, name TEXT, PRIMARY KEY (path, name)) WITHOUT ROWID;
-- The names that have led to a file of another name: a folder's README, or a page of a site.
CREATE TABLE leads (file TEXT, name TEXT, PRIMARY KEY (file, name)) WITHOUT ROWID;
-- The pages of sites that say something of how they are served.
CREATE TABLE site_pages (path TEXT PRIMARY KEY, page BLOB NOT NULL) WITHOUT ROWID;
"""


def _recheck(catalog: Catalog, touched: Touched) -> None:
    stored.forget_anchors_outside(catalog, touched)
    has_new_rules = catalog.config.coverage.github and _store_rules(catalog, touched)
    checker = _Checker(catalog, touched)
    for source, name, links in _affected(catalog, touched, has_new_rules=has_new_rules):
        edges, records = checker.check(source, name, links)
        backlinks.replace_meant(catalog, touched, source, name, checker.meant)
        backlinks.replace_edges(catalog, touched, source, name, edges)
        findings.replace(catalog, backlinks.owner_of(source, name), records)
    backlinks.mark_changed_edges(catalog, touched)


def _store_rules(catalog: Catalog, touched: Touched) -> bool:
    """Store what decides how a repository's links are judged. Return whether that changed."""
    is_new = stored.store_wikilink_use(catalog) or touched.repository.has_new_ignores
    # A site begins with a new file that is no note, or docsify's `_sidebar.md`, or with an edit to
    # a file whose name other programs use too. Nothing else is worth loading the generators for.
    new = (p for p in touched.repository.names if "/_" in f"/{p}" or not layout.is_note(p))
    edited = (path for path in touched.repository.written if "config." in path)
    if repository.sites(catalog)[0] or any(new) or any(edited):
        from vaultd.links.sites import store_sites

        is_new |= store_sites(catalog, touched)
    return is_new


def _affected(
    catalog: Catalog, touched: Touched, *, has_new_rules: bool
) -> Iterable[tuple[str, str, Links]]:
    """Return the links that an update may have changed, grouped by source and name."""
    if catalog.fresh:
        return all_links(catalog)
    select = "SELECT source, name FROM links"
    # A suggested link is written shorter or longer as its target gains or loses namesakes.
    respelled = touched.spellings.union(
        *(
            targets.spellings_of(catalog, p)
            for name in touched.names
            for p in targets.named(catalog, name)
        )
    )
    names = touched.names.union(
        *(map(lookup_name, targets.missing_spelled_like(catalog, text)) for text in respelled)
    )
    if catalog.config.coverage.github:
        names.update(_affected_in_repository(catalog, touched))
    affected = touched.links.union(catalog.run(select) if has_new_rules else ())
    if folders := targets.changed_folders(catalog, touched):
        names.update(map(lookup_name, folders))
        sql = "SELECT source, name FROM edges WHERE resolved = 0 AND instr(target, '/')"
        affected.update(catalog.run(sql))
    if touched.new_day:  # a daily note may have become a record
        for path in filter(period_of, findings.files_in(catalog, BROKEN_LINK.report)):
            affected.update(catalog.run(f"{select} WHERE source = ?", path))
    for name in names:
        affected.update(catalog.run(f"{select} WHERE name = ?", name))
    for name in touched.anchors - names:
        affected.update(catalog.run(f"{select} WHERE name = ? AND has_fragment = 1", name))
    return ((at, name, links_under(catalog, at, name)) for at, name in sorted(affected))


def _affected_in_repository(catalog: Catalog, touched: Touched) -> set[str]:
    names = set(map(lookup_name, touched.repository.names))
    for file in names | touched.names | touched.anchors:
        names.update(catalog.column("SELECT name FROM leads WHERE file = ?", file))
    for folder in touched.repository.closed | targets.changed_folders(catalog, touched):
        sql = "SELECT name FROM sought WHERE path > ? AND path < ?"
        names.update(catalog.column(sql, *inside(folder)))
    return names


class _Occurrence(NamedTuple):
    source: str
    name: str
    link: Link
    identity: tuple[str, str, bool, int]  # tells it from the source's other links, with no line

    @property
    def place(self) -> Place:
        return Place(self.source, self.link.line, self.link.context)

    @property
    def shown(self) -> str:
        return clip(self.link.raw, 200)


class _Checker:
    """Resolves links and raises their faults. It remembers lookups, so it lasts one update."""

    def __init__(self, catalog: Catalog, touched: Touched) -> None:
        self.catalog = catalog
        recent = lru_cache(maxsize=16384)
        self.resolver = Resolver(catalog, partial(stored.read_anchors, catalog, touched))
        self.standing = recent(partial(standing.of, catalog))
        self.note_missing = cache(partial(targets.remember_missing, catalog))
        self.corrector = Corrector(catalog, self.resolver)
        self.meant: set[str] = set()  # by the broken ones of the links that were last checked

    def check(
        self, source: str, name: str, links: Links
    ) -> tuple[set[backlinks.Edge], list[Record]]:
        edges: set[backlinks.Edge] = set()
        records: list[Record] = []
        self.meant = set()
        seen: Counter[tuple[str, str, bool]] = Counter()
        for link, muted in links:
            opened = self._open(source, name, link)
            if opened.target is None:
                if opened.is_unknown or is_placeholder(link.path):
                    continue
                edges.add((False, link.path))
            elif opened.target != source and self._has_backlinks(opened.target):
                edges.add((True, opened.target))
            if not muted:
                key = link.path, link.fragment, link.commented
                seen[key] += 1
                records += self._faults(_Occurrence(source, name, link, (*key, seen[key])), opened)
        return edges, records

    def _open(self, source: str, name: str, link: Link) -> Opened:
        """Resolve a link, and file it under whatever else could change the answer."""
        opened = self.resolver.open(link, source)
        if opened.sought is not None:
            self.catalog.run("INSERT OR IGNORE INTO sought VALUES (?, ?)", opened.sought, name)
        files = self.resolver.files_behind(source, opened.target) if opened.target else []
        for file in [*map(lookup_name, files), *[targets.README] * opened.is_folder]:
            self.catalog.run("INSERT OR IGNORE INTO leads VALUES (?, ?)", file, name)
        return opened

    def _has_backlinks(self, target: str) -> bool:
        return not self.resolver.coverage.github or self.resolver.is_in_vault(target)

    def _faults(self, at: _Occurrence, opened: Opened) -> Iterator[Record]:
        link, target = at.link, opened.target
        if target is None:
            yield from self._file_faults(at, opened)
            return
        if link.fragment.strip() and not is_placeholder(link.fragment):
            yield from self._fragment_faults(at, target)
        if link.commented:
            return
        rivals = [p for p in opened.rivals if self._is_a_rival(at.source, target, p)]
        if rivals and not (link.style == "source" and self.catalog.config.is_source(target)):
            others = ", ".join(rivals[:3]) + " and more" * (len(rivals) > 3)
            message = f"{at.shown} opens {target}, but could mean {others}"
            cause = causes.of_doubt(self.catalog.config, target, rivals)
            yield from self._advice(at, AMBIGUOUS_LINK, message, target, cause=cause)
        if self.standing(target).state == "archived" and not self._may_cite(at.source, target):
            heir = self.standing(target).detail
            message = f"{at.shown} is archived" + (f"; its successor is {heir}" if heir else "")
            yield from self._advice(at, LINKS_TO_ARCHIVED, message, *filter(None, [target, heir]))

    def _is_a_rival(self, source: str, target: str, other: str) -> bool:
        """Whether a link that opens `target` could have meant `other`."""
        is_source = self.catalog.config.is_source
        if other == source:
            return False
        if is_source(target) != is_source(other):  # a link means a page before a source
            is_likely = is_source(target)
        else:
            own = set(layout.folders_of(source))
            near, rival = (len(own.intersection(layout.folders_of(p))) for p in (target, other))
            is_likely = rival >= near
        return is_likely and privacy.may_name(self.catalog, source, other)

    def _file_faults(self, at: _Occurrence, opened: Opened) -> Iterator[Record]:
        link, corrector = at.link, self.corrector
        self.note_missing(at.name)
        if may_be_a_title(link):
            self.note_missing(fold(link.path))
        hint = None if link.commented else corrector.for_file(at.source, link, opened)
        near = set() if link.commented else corrector.could_mean(at.source, link)
        self.meant |= (near | {hint.target} if hint else near) - {at.source}
        if hint:
            cause = hint.cause
        else:
            folder = corrector.missing_folder(link)
            cause = causes.of_missing_file(self.catalog.config, link, folder, is_near=bool(near))
        yield from self._broken(at, BROKEN_LINK, opened.fault, hint, cause, sought=opened.sought)

    def _fragment_faults(self, at: _Occurrence, target: str) -> Iterator[Record]:
        try:
            anchors, fragment = self.resolver.anchors(at.link, at.source, target), at.link.fragment
        except UnreadableError as error:
            if not at.link.commented:
                message = f"{at.shown} was not checked, since {error}"
                yield from self._advice(at, UNREADABLE, message)
            return
        if anchors is not None and not anchors.has(fragment):
            is_block = fragment.lstrip().startswith("^")
            kind, part = (BROKEN_BLOCK, "block") if is_block else (BROKEN_HEADING, "heading")
            if is_footnote(fragment):
                kind, part = BROKEN_BLOCK, "footnote"
            hint = (
                None if at.link.commented else self.corrector.for_fragment(at.link, target, anchors)
            )
            cause = hint.cause if hint else causes.of_missing_part(at.link, target)
            yield from self._broken(at, kind, f"names no {part} in {target}", hint, cause, target)

    def _may_cite(self, source: str, archived: str) -> bool:
        """Whether a note may link to an archived one: it is archived too, or replaced it."""
        return (
            self.standing(source).state == "archived"
            or self.standing(archived).detail == source
            or standing.are_paired(self.catalog, standing.SUPERSEDED_BY, archived, source)
        )

    def _advice(
        self, at: _Occurrence, kind: Kind, message: str, *paths: str, cause: Cause = causes.NONE
    ) -> Iterator[Record]:
        related = tuple(Place(path, 1, "") for path in paths)
        detail = Detail(at.link.path or at.link.raw, cause=cause.text, remedy=cause.remedy)
        return raised(self.catalog.config, kind, at.place, message, at.identity, related, detail)

    def _broken(
        self,
        at: _Occurrence,
        kind: Kind,
        fault: str,
        hint: Correction | None,
        cause: Cause,
        target: str = "",
        sought: str | None = None,
    ) -> Iterator[Record]:
        config, link = self.catalog.config, at.link
        severity = config.severity_of(kind)
        chapter = chapter_of(self.catalog, kind, at.source, link, hint, cause)
        is_a_placeholder = not (hint or target) and is_unwritten(config, link, cause)
        if (lowered := config.placeholders if is_a_placeholder else None) and severity:
            severity = None if lowered == "off" else lowered
        if chapter in (WANTED, EXAMPLE):
            cause = causes.NONE
        if severity is None:
            return
        finding = Finding(
            id=finding_id(kind.name, at.source, *at.identity),
            kind=kind.name,
            severity="info" if link.commented else severity,
            path=at.source,
            line=link.line,
            message=f"{at.shown} {fault}"
            + (f"; did you mean {clip(hint.link, 200)}?" if hint else ""),
            related=(Place(target, 1, ""),) if target else (),
            quote=link.context,
        )
        about = f"{layout.stem(target)}#{link.fragment}" if target else link.path
        missing = f"{target}#{fold(link.fragment)}" if target else sought or at.name
        section = "" if link.commented else key_of(chapter, kind.name, cause.text or missing)
        detail = Detail(about, hint.target, hint.link) if hint else Detail(about)
        detail = detail._replace(cause=cause.text, remedy=cause.remedy)
        if link.commented or lowered:
            detail = detail._replace(keeps_severity=True)
        yield Record(finding, kind.report, section, detail)


CHECK = Check(
    "links",
    kinds=(*BROKEN.values(), LINKS_TO_ARCHIVED, AMBIGUOUS_LINK),
    schema=targets.SCHEMA + targets.SPELLINGS_SCHEMA + stored.SCHEMA + backlinks.SCHEMA + _SCHEMA,
    extract=stored.extract,
    store=stored.store,
    recheck=_recheck,
)
