"""Writes the health report, which has every finding that is no broken link and no conflict."""

from __future__ import annotations

from collections.abc import Iterable
from functools import partial

from vaultd import layout
from vaultd.model import Kind
from vaultd.reports import markdown, parts
from vaultd.reports.causes import FEWEST, MOST_PLACES, Group, by_cause
from vaultd.reports.parts import report_output, write_report
from vaultd.reports.writer import Output, Writer
from vaultd.store import findings
from vaultd.store.catalog import Catalog
from vaultd.store.findings import DRAFTS, VARIANTS, Record, places
from vaultd.text.wording import count

_NAME = "health"
_LINKS_A_LINE = 5
_MOST_FILES = 100  # listed for one folder
_PROMOTING = "Settle these before promoting a draft by moving it out of its notebook."
_DRAFTS = Kind(DRAFTS, "info", _NAME, "Drafts", "", _PROMOTING)
_MERGING = "They may be variants of one text on purpose. If they are not, merge them."
_VARIANTS = Kind(
    VARIANTS, "info", _NAME, "Like notes with unlike names", "", _MERGING, is_minor=True
)


def health_report(kinds: Iterable[Kind]) -> Output:
    """Return the output, with a chapter for each of its kinds: faults, then drafts, then advice."""
    own = (kind for kind in kinds if kind.report == _NAME)
    chapters = sorted([_DRAFTS, *own, _VARIANTS], key=lambda kind: kind.severity == "info")
    return report_output(_NAME, partial(_publish, chapters))


def _publish(chapters: list[Kind], writer: Writer) -> None:
    bare = {kind.name for kind in chapters if kind.is_about_a_file}
    parts.render_due(catalog := writer.catalog, _NAME, partial(_section, bare))
    listed: dict[Kind, int] = {}
    apart: dict[Kind, int] = {}
    entries: dict[Kind, list[parts.Entry]] = {}
    for kind in chapters:
        if sizes := findings.section_sizes(catalog, _NAME, kind.name):
            is_advice = not findings.serious_in_chapter(catalog, _NAME, kind.name)
            texts = parts.ranked(catalog, _NAME, kind.name)
            sections = [(text, sizes[key][1]) for key, text in texts.items()]
            heading = f"## {kind.title}\n\n{kind.remedy}\n\n"
            entries[kind] = [(heading, t) for t in _joined(kind, sections, is_advice=is_advice)]
            (apart if kind.is_minor and is_advice else listed)[kind] = sum(n for _, n in sections)
    main, minor = ([e for kind in kinds for e in entries[kind]] for kinds in (listed, apart))
    write_report(writer, _NAME, "Health", _summary(catalog, listed, apart), main, minor)


def _summary(catalog: Catalog, listed: dict[Kind, int], minor: dict[Kind, int]) -> str:
    """Return the report's opening, given how many findings it and its minor page have."""
    counted = [f"{kind.title.lower()} ({number:,})" for kind, number in minor.items()]
    lines = [*parts.minor_line(_NAME, counted), *parts.gaps(catalog, _NAME)]
    if not listed:
        if lines:
            return markdown.callout("info", "Nothing to list here", lines)
        return markdown.callout("success", "All is well: nothing needs attention")
    first = next(iter(listed))
    totals = (f"- {kind.title}: {number:,}" for kind, number in listed.items())
    lines = [f"Next: “{first.title}”. {first.remedy}", *lines, "", *totals]
    tone = "warning" if findings.serious(catalog, _NAME, 1) else "info"
    return markdown.callout(tone, count(sum(listed.values()), "finding"), lines)


def _joined(kind: Kind, sections: list[tuple[str, int]], *, is_advice: bool) -> list[str]:
    """Return a chapter's entries: one for each cause, and one for the rest, which share a remedy.

    `sections` has the text of each section, and the number of its findings.
    """
    caused = [text for text, _ in sections if text.startswith(">")]
    rest = [(text, number) for text, number in sections if not text.startswith(">")]
    text, total = "".join(text for text, _ in rest), sum(number for _, number in rest)
    if total > 1:
        noun = "file" if kind.is_about_a_file else "other finding" if caused else "finding"
        title = count(total, noun)
        tone, is_folded = "info" if is_advice else "warning", is_advice and total >= FEWEST
        text = markdown.callout(tone, title, text.splitlines(), folded=is_folded)
    return [*caused, *filter(None, [text])]


def _section(bare: set[str], records: list[Record]) -> str:
    if records[0].finding.kind not in bare:
        return "".join(map(_group, by_cause(records)))
    paths = [record.finding.path for record in records]
    folder = layout.folder_of(paths[0])
    # A link to a note shows only its name.
    where = f" in {markdown.escape(folder)}/" if folder and layout.is_note(paths[0]) else ""
    lines = [f"- {markdown.link(path)}{where}" for path in paths[:_MOST_FILES]]
    return "\n".join([*lines, *parts.more(len(paths) - _MOST_FILES), ""])


def _group(group: Group) -> str:
    records, first = group.records, group.records[0]
    if group.cause and (group.is_large or first.finding.kind != "duplicate"):  # two show no copy
        examples = group.examples
        lines = [first.detail.remedy, *"".join(map(_entry, examples)).splitlines()]
        lines += parts.more(len(records) - len(examples))
        kind = "info" if first.finding.severity == "info" else "warning"
        return markdown.callout(kind, markdown.escape(group.title), lines)
    if not group.is_large and len({r.finding.related or r.finding.message for r in records}) > 1:
        return "".join(map(_entry, records))
    others = (places(record.finding)[0] for record in records[1:MOST_PLACES])
    lines = [f"- Also in {markdown.cite_and_quote(place)}" for place in others]
    lines += parts.more(len(records) - MOST_PLACES)
    return _entry(first) + "".join(f"  {line}\n" for line in lines)


def _entry(record: Record) -> str:
    finding = record.finding
    own, *related = places(finding)
    lines = [f"- {markdown.cite(own)}: {markdown.escape(finding.message)}"]
    if own.quote:
        lines.append(f"  - {markdown.quoted(own.quote)}")
    links = [markdown.link(path) for path in dict.fromkeys(place.path for place in related)]
    for at in range(0, len(links), _LINKS_A_LINE):
        lines.append(f"  - See {', '.join(links[at : at + _LINKS_A_LINE])}")
    return "\n".join(lines) + "\n"
