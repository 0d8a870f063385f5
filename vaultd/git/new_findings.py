"""Tells new findings from old ones that only moved or were reworded."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterator
from dataclasses import replace
from functools import partial

from vaultd import layout
from vaultd.code.kinds import OUTDATED
from vaultd.conflicts.model import CONFLICTS
from vaultd.links.kinds import BROKEN
from vaultd.links.resolve import fold, lookup_name
from vaultd.model import Finding, Place, at_or_above
from vaultd.references.kinds import BROKEN_REFERENCE
from vaultd.store.findings import Record, places, sides
from vaultd.text.wording import clip

_FileKey = Callable[[str], str]  # gives a path back, or "" for a file that only one state has


def new_among(
    after: list[Record], before: list[Record], transient: Collection[str]
) -> list[Record]:
    """Return the findings of `after` that match none in `before` of the same or higher severity.

    `transient` are the files that only one of the two states has. They count as one file, so a note
    keeps its old findings through a move, however much it is edited on the way.
    """

    def file_key(path: str) -> str:
        return "" if path in transient else path

    def split(records: list[Record]) -> tuple[list[Record], list[Record]]:
        ordered = sorted(records, key=lambda r: (r.finding.path, r.finding.line, r.finding.id))
        conflicts = [record for record in ordered if record.finding.kind in CONFLICTS]
        return conflicts, [record for record in ordered if record.finding.kind not in CONFLICTS]

    (conflicts, new), (old_conflicts, old) = split(after), split(before)
    # Match on the strictest key first, so that of two equal links the added one is left as new.
    match_keys: list[Callable[[Record], Hashable]] = [
        lambda record: (_gist(file_key, record), record.finding.quote, record.detail.about),
        lambda record: (_gist(file_key, record), record.finding.quote),
        lambda record: record.finding.id,
        partial(_gist, file_key),
    ]
    for match_key in match_keys:
        new, old = _unpaired(new, old, match_key)
    return [
        *new,
        *_new_conflicts(conflicts, [record.finding for record in old_conflicts], file_key),
    ]


def _gist(file_key: _FileKey, record: Record) -> Hashable:
    """Return what a finding is about, without its line or wording."""
    finding, about = record.finding, record.detail.about
    if finding.kind == "broken-link":
        return finding.kind, file_key(finding.path), lookup_name(about)
    if finding.kind == BROKEN_REFERENCE.name:
        return finding.kind, file_key(finding.path), about
    if finding.kind in BROKEN:
        target = finding.related[0].path
        fragment = about.removeprefix(layout.stem(target))
        return finding.kind, file_key(finding.path), file_key(target), fold(fragment)
    paths = tuple(sorted(file_key(place.path) for place in places(finding)))
    return finding.kind, paths, "" if finding.related else finding.message


def _unpaired(
    new: list[Record], old: list[Record], match_key: Callable[[Record], Hashable]
) -> tuple[list[Record], list[Record]]:
    """Pair new and old findings that are alike, and return what is left of each."""
    waiting: dict[Hashable, list[Record]] = defaultdict(list)
    for record in old:
        waiting[match_key(record), record.finding.severity].append(record)
    left = []
    for record in new:
        key, levels = match_key(record), reversed(at_or_above(record.finding.severity))
        if matches := next(filter(None, (waiting.get((key, level)) for level in levels)), None):
            matches.pop()
        else:
            left.append(record)
    return left, [record for records in waiting.values() for record in records]


def _new_conflicts(new: list[Record], old: list[Finding], file_key: _FileKey) -> Iterator[Record]:
    """Yield the new conflicts, and old ones that another note has joined under the same id."""
    by_id = {finding.id: finding for finding in old}
    by_quote = defaultdict(list)
    for finding in old:
        for quote in {place.quote for place in places(finding)}:
            by_quote[quote].append(finding)
    for record in new:
        finding = record.finding
        alike = [by_id[finding.id]] if finding.id in by_id else by_quote[finding.quote]
        as_severe = [each for each in alike if each.severity in at_or_above(finding.severity)]
        joined = min(
            (_newcomers(finding, each, file_key) for each in as_severe), key=len, default=None
        )
        if joined is None or (joined and finding.id not in by_id):
            yield record
        elif joined:
            yield _seen_from(joined[0], record)


def _newcomers(now: Finding, then: Finding, file_key: _FileKey) -> list[Place]:
    """Return the places that the conflict `now` has and the conflict `then` lacked."""
    said = {(file_key(place.path), place.quote) for place in places(then)}
    # A note that only reworded its side of the same conflict has not joined it.
    parties = {file_key(place.path) for place in places(then)} if now.id == then.id else set()
    if len({place.path for place in places(now)}) > len({place.path for place in places(then)}):
        parties.discard("")
        said = {claim for claim in said if claim[0]}
    return [
        place
        for place in places(now)
        if file_key(place.path) not in parties and (file_key(place.path), place.quote) not in said
    ]


def _seen_from(newcomer: Place, record: Record) -> Record:
    """Return an old conflict, reported at the place that has just joined it."""
    if record.finding.kind == OUTDATED.name:  # this kind is always reported at the note
        return record
    rival = next(side[0] for side in sides(record) if newcomer not in side)
    finding = replace(
        record.finding,
        path=newcomer.path,
        line=newcomer.line,
        quote=newcomer.quote,
        message=f"“{clip(newcomer.quote, 160)}” joins a conflict with “{clip(rival.quote, 160)}” "
        f"({rival.path}:{rival.line}). {record.detail.about}",
        related=tuple(place for place in places(record.finding) if place != newcomer),
    )
    return record._replace(finding=finding)
