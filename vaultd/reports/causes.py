"""Joins findings that have one cause into one entry, for the reports and the terminal."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from itertools import islice
from typing import NamedTuple

from vaultd.model import Finding, Severity
from vaultd.store.findings import Record
from vaultd.text.wording import count, finding_line

FEWEST = 5  # findings that are cut to examples; fewer are quicker to read than to look up
EXAMPLES = 3  # shown of many findings, where one remedy settles them all
MOST_PLACES = 10  # listed in a report, where each needs an edit of its own


class Group(NamedTuple):
    """Findings of one kind and severity that are about the same thing, or have the same cause."""

    records: list[Record]
    cause: str = ""  # only if their subjects differ; it follows their number, as in "12 links"

    @property
    def is_large(self) -> bool:
        return len(self.records) >= FEWEST

    @property
    def title(self) -> str:
        """Say how many they are, and their cause if they have one."""
        size, files = len(self.records), len({record.finding.path for record in self.records})
        if self.cause and self.records[0].finding.kind == "duplicate":
            return f"{size:,} notes {self.cause}"
        counted = "links" if self.cause else "in all,"
        return f"{size:,} {counted} in {count(files, 'file')} {self.cause}".rstrip()

    @property
    def examples(self) -> list[Record]:
        """Return a few of the findings, from different files and about different things."""
        if not self.is_large:
            return self.records
        chosen: list[Record] = []
        for record in self.records:
            path, about = record.finding.path, record.detail.about
            if all(path != r.finding.path and about != r.detail.about for r in chosen):
                chosen.append(record)
                if len(chosen) == EXAMPLES:
                    break
        rest = (record for record in self.records if record not in chosen)
        return [*chosen, *islice(rest, EXAMPLES - len(chosen))]


def by_cause(records: Iterable[Record]) -> list[Group]:
    """Group findings by their cause, else their subject, in the order of each group's first."""
    numbered = list(records)
    caused: dict[object, list[Record]] = defaultdict(list)
    for record in numbered:
        if record.detail.cause:
            caused[_key(record, record.detail.cause)].append(record)
    # A cause counts only if the links differ: many to one missing file are about that file.
    shared = {
        key
        for key, members in caused.items()
        if len({member.detail.about.lower() for member in members}) > 1
    }
    groups: dict[object, Group] = {}
    for record in numbered:
        finding, detail = record.finding, record.detail
        cause = detail.cause if _key(record, detail.cause) in shared else ""
        about = finding.id if detail.sides else cause or detail.about.lower() or finding.message
        groups.setdefault(_key(record, about), Group([], cause)).records.append(record)
    return list(groups.values())


def _key(record: Record, about: str) -> tuple[str, ...]:
    return record.finding.kind, record.finding.severity, record.detail.remedy, about


class TerminalEntry(NamedTuple):
    severity: Severity
    size: int  # how many findings it stands for
    lines: list[str]


def terminal_entries(found: list[Finding], records: Iterable[Record]) -> list[TerminalEntry]:
    """Return the lines to print. Many findings of one cause are one entry, where the first was."""
    by_id = {record.finding.id: record for record in records}
    groups = by_cause(by_id[finding.id] for finding in found if finding.id in by_id)
    joined = {r.finding.id: group for group in groups if group.is_large for r in group.records}
    entries = []
    for finding in found:
        if not (group := joined.get(finding.id)):
            entries.append(TerminalEntry(finding.severity, 1, [finding_line(finding)]))
        elif group.records[0].finding.id == finding.id:
            entries.append(TerminalEntry(finding.severity, len(group.records), _lines(group)))
    return entries


def _lines(group: Group) -> list[str]:
    remedy = group.records[0].detail.remedy if group.cause else "`vaultd check --all` lists each."
    examples = [finding_line(record.finding) for record in group.examples]
    return [*examples, f"  and {len(group.records) - EXAMPLES:,} more: {group.title}. {remedy}"]
