"""Writes the broken-links report, and says what to do about its links."""

from __future__ import annotations

from collections.abc import Iterator

from vaultd.links.kinds import (
    BROKEN,
    BROKEN_LINK,
    EXAMPLE,
    FOLDER,
    PAST,
    PASTED,
    REPAIRS,
    SURE,
    WANTED,
)
from vaultd.reports import markdown, parts
from vaultd.reports.causes import EXAMPLES, FEWEST, MOST_PLACES, Group, by_cause
from vaultd.reports.parts import report_output, write_report
from vaultd.reports.writer import Writer
from vaultd.store import findings, fragments
from vaultd.store.catalog import Catalog
from vaultd.store.findings import Record, places
from vaultd.store.fragments import SEPARATOR, key_of
from vaultd.text.dates import is_period
from vaultd.text.wording import clip, count

NAME = "broken-links"

_HEADINGS = {
    SURE: "## Links with a sure repair\n\n`vaultd fix` prints a diff of these.\n\n",
    REPAIRS: "## Links with a likely repair\n\n",
    **{
        name: f"## {BROKEN[name].title}\n\n{BROKEN[name].remedy}\n\n"
        for name in ("broken-heading", "broken-block", "broken-link")
    },
}
_WANTED_HEADING = "## Most wanted notes\n\nThey are ranked by how many notes link to each.\n\n"
_PLACEHOLDERS = (
    "If you link to unwritten notes on purpose, put `links: {placeholders: info}` in `vaultd.yaml`."
)
# The chapters that few owners act on, each with what its links are.
_MINOR = {
    PASTED: "written for a repository or a website",
    PAST: "in records of the past",
    EXAMPLE: "in templates and other examples",
}
# What to do about each chapter, with a place for the number of its links.
_STEPS = {
    SURE: "Run `vaultd fix`, which prints a diff that repairs {}.",
    REPAIRS: "Correct {} with a likely repair.",
    "broken-heading": "Mend {} to a missing heading.",
    "broken-block": "Mend {} to a missing block.",
    "broken-link": "Restore the missing files of {}, or remove the links.",
    WANTED: "Write the most wanted notes, or remove the {} to them.",
    PASTED: "Mend {} on the page of minor findings, or `ignore:` the notes in `vaultd.yaml`.",
}
LATER = (WANTED, PASTED)  # the steps that can wait


_Sizes = dict[str, tuple[int, int, str]]  # as `findings.section_sizes` gives them


def steps(catalog: Catalog) -> dict[str, str]:
    """Return what to do about each chapter that has errors or warnings, in the report's order."""
    numbers = {key: findings.serious_in_chapter(catalog, NAME, key) for key in _STEPS}
    if into_folders := findings.serious_in_chapter(catalog, NAME, FOLDER):
        to_names = _links_in(_slashed_names(catalog))
        numbers[WANTED] += to_names
        numbers[BROKEN_LINK.name] += max(into_folders - to_names, 0)
    for key in _MINOR.keys() - {PASTED}:  # one step serves all the minor chapters
        numbers[PASTED] += findings.serious_in_chapter(catalog, NAME, key)
    return {key: _STEPS[key].format(count(n, "link")) for key, n in numbers.items() if n}


def _publish(writer: Writer) -> None:
    """Write the report: what can be repaired first, then what is missing, then what is minor."""
    parts.render_due(catalog := writer.catalog, NAME, _section)
    wanted = findings.section_sizes(catalog, NAME, WANTED) | _slashed_names(catalog)
    entries = [
        (heading, text)
        for chapter, heading in (*_HEADINGS.items(), (FOLDER, _HEADINGS[BROKEN_LINK.name]))
        for section, text in parts.ranked(catalog, NAME, chapter).items()
        if section not in wanted
    ]
    numbers = {key: _links_in(findings.section_sizes(catalog, NAME, key)) for key in _MINOR}
    counted = [f"{count(n, 'link')} {_MINOR[key]}" for key, n in numbers.items() if n]
    minor = [
        (f"## Links {what}\n\n", text)
        for chapter, what in _MINOR.items()
        for text in parts.ranked(catalog, NAME, chapter).values()
    ]
    lines, unwritten = [], _links_in(wanted)
    if wanted:
        said = f"{count(unwritten, 'link')} to {count(len(wanted), 'note')} not yet written"
        # People link to unwritten notes by habit. An agent that keeps a wiki means to write them.
        if catalog.config.wiki or len(wanted) < FEWEST:
            entries.append(_most_wanted(catalog, wanted))
            lines.append(f"Most wanted: {said}.")
        else:
            minor.insert(0, _most_wanted(catalog, wanted))
            counted.insert(0, said)
    lines += parts.minor_line(NAME, counted)
    if wanted and not catalog.config.placeholders:
        lines.append(_PLACEHOLDERS)
    summary = _summary(catalog, lines, unwritten + sum(numbers.values()))
    write_report(writer, NAME, "Broken links", summary, entries, minor)


def _slashed_names(catalog: Catalog) -> _Sizes:
    """Return the sections of the unwritten notes that have a slash in their names."""
    sizes = findings.section_sizes(catalog, NAME, FOLDER)
    names = findings.subjects(catalog, NAME, FOLDER)
    return {key: size for key, size in sizes.items() if _is_one_name(names[key])}


def _is_one_name(paths: set[str]) -> bool:
    return len(paths) == 1 and min(paths).count("/") == 1


def _links_in(sizes: _Sizes) -> int:
    return sum(links for _, links, _ in sizes.values())


def _most_wanted(catalog: Catalog, sizes: _Sizes) -> parts.Entry:
    """Return the one entry of the unwritten notes. Those named for a date come last."""
    texts = {k: t for key in (WANTED, FOLDER) for k, t in fragments.in_order(catalog, NAME, key)}
    ranked = sorted(sizes, key=lambda k: (is_period(k.rpartition(SEPARATOR)[2]), -sizes[k][0], k))
    title = f"{count(len(sizes), 'note')} not yet written"
    return _WANTED_HEADING, markdown.callout(
        "todo", title, map(texts.__getitem__, ranked), folded=True
    )


def _summary(catalog: Catalog, others: list[str], number_of_others: int) -> str:
    """Return the report's opening. `others` tells of the links that call for no repair."""
    tallies = parts.tallies(catalog, NAME)
    urgent = [f"Next: {step}" for key, step in steps(catalog).items() if key not in LATER]
    lines = urgent[:1] + others
    if commented := sum(tally.number for tally in tallies if not tally.listed):
        lines.append(f"Not listed: {count(commented, 'unresolved link')} inside comments.")
    lines += (gaps := parts.gaps(catalog, NAME))
    if faults := sum(tally.number for tally in tallies if tally.listed) - number_of_others:
        return markdown.callout("failure", f"{count(faults, 'link')} to repair", lines)
    if others:
        return markdown.callout(
            "info", f"{count(number_of_others, 'broken link')}, none urgent", lines
        )
    if gaps:
        return markdown.callout("info", "No broken link to list", lines)
    return markdown.callout("success", "All is well: no broken links", lines)


def _section(records: list[Record]) -> str:
    names = {record.detail.about.lower() for record in records}
    if _is_in(WANTED, records[0]) or (_is_in(FOLDER, records[0]) and _is_one_name(names)):
        firsts = {r.finding.path: places(r.finding)[0] for r in reversed(records)}
        cited = ", ".join(markdown.cite(firsts[path]) for path in sorted(firsts)[:EXAMPLES])
        name = markdown.escape_line(clip(records[0].detail.about, 200))
        return f"- {name} (in {count(len(firsts), 'note')}): {cited}"
    groups = by_cause(records) if records[0].detail.cause else [Group(records)]
    return "".join(map(_entry, groups))


def _is_in(chapter: str, record: Record) -> bool:
    return record.section.startswith(key_of(chapter, ""))


def _entry(group: Group) -> str:
    first = group.records[0]
    once_a_line = {(r.finding.path, r.finding.line, r.detail.edit): r for r in group.records}
    records = list(once_a_line.values())
    if group.cause:
        title, advice = markdown.escape(group.title), _remedy(first)
    else:
        missing = markdown.escape(clip(first.detail.about, 200))
        title, advice = f"{missing} ({count(len(group.records), 'link')})", _advice(records)
    # One remedy settles the links of a cause, but each guess needs a look of its own.
    is_alike = group.cause and not _is_in(REPAIRS, first)
    shown = Group(records).examples if is_alike else records[:MOST_PLACES]
    places_shown = {(r.finding.path, r.finding.line) for r in shown}
    rest = sum((r.finding.path, r.finding.line) not in places_shown for r in group.records)
    lines = [*advice, *_places(shown), *parts.more(rest)]
    return markdown.callout("missing", title, lines)


def _advice(records: list[Record]) -> list[str]:
    meant = sorted({record.detail.meant for record in records} - {""})
    if not meant or meant[MOST_PLACES:] or records[0].finding.kind != BROKEN_LINK.name:
        return _remedy(records[0])
    return [f"Did you mean {' or '.join(map(markdown.link, meant))}?"]


def _remedy(record: Record) -> list[str]:
    """Return the remedy of a link's cause, unless the chapter opens with it."""
    remedy = record.detail.remedy
    return [remedy] if remedy not in ("", BROKEN[record.finding.kind].remedy) else []


def _places(records: list[Record]) -> Iterator[str]:
    for record in records:
        yield f"- {markdown.cite_and_quote(places(record.finding)[0])}"
        if record.detail.edit:
            yield f"  - Write {markdown.code(record.detail.edit)}"


OUTPUT = report_output(NAME, _publish)
