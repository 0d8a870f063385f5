"""Puts a report together from stored sections, in parts that stay quick to open."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import partial

from vaultd import layout
from vaultd.reports import markdown
from vaultd.reports.causes import FEWEST
from vaultd.reports.writer import Output, Writer
from vaultd.store import due, findings, fragments, notes, privacy
from vaultd.store.catalog import Catalog
from vaultd.store.findings import Record, Tally
from vaultd.text.wording import count, listing

PART_CHARACTERS = 150_000
_MINOR = "minor"

Entry = tuple[str, str]  # the opening of the chapter it belongs to, and its own text


def report_output(name: str, publish: Callable[[Writer], None], *others: str) -> Output:
    later_parts = f"{layout.GENERATED}/{name}.*.report.md"
    return Output(name, (layout.report_path(name),), publish, others=(later_parts, *others))


def write_report(
    writer: Writer,
    name: str,
    title: str,
    summary: str,
    entries: Iterable[Entry],
    minor: Sequence[Entry] = (),
) -> None:
    """Write a main report and the page of its minor findings, and remove what it no longer has."""
    write = partial(write_parts, writer, due_as=(name, due.WHOLE))
    paths = write(name, title, summary, entries)
    if minor:
        top = f"Few owners act on these. The others are in {markdown.link(paths[0])}.\n\n"
        paths += write(f"{name}.{_MINOR}", f"{title}: minor findings", top, minor)
    own = re.compile(rf"{layout.GENERATED}/{name}(?:\.{_MINOR})?(?:\.\d+)?\.report\.md")
    for path in filter(own.fullmatch, writer.known(layout.GENERATED, ".report.md") - set(paths)):
        writer.remove(path)


def minor_line(name: str, counted: Sequence[str]) -> list[str]:
    """Return the line that sums up a report's minor findings, if it has any."""
    page = markdown.link(layout.report_path(f"{name}.{_MINOR}"))
    return [f"Minor: {listing(counted, len(counted))}. See {page}."] if counted else []


def write_parts(
    writer: Writer,
    name: str,
    title: str,
    summary: str,
    entries: Iterable[Entry],
    *,
    due_as: tuple[str, str],
) -> list[str]:
    """Write the report `name` in as many parts as it takes, and return their paths."""
    paths: list[str] = []
    # One part at a time, since a large index is many megabytes.
    bodies = _fill(entries)
    body: str | None = next(bodies, "")
    while body is not None:
        following, number = next(bodies, None), len(paths) + 1
        top = f"Continued from {markdown.link(paths[-1])}.\n\n" if paths else summary
        paths.append(layout.report_path(name, number))
        if following is not None:
            onward = markdown.link(layout.report_path(name, number + 1))
            body = f"{body.rstrip()}\n\nContinued in {onward}."
        heading = title if number == 1 else f"{title}, part {number}"
        writer.write(paths[-1], markdown.note(heading, top + body), *due_as)
        body = following
    return paths


def _fill(entries: Iterable[Entry]) -> Iterator[str]:
    part: list[str] = []
    size, current = 0, None
    for chapter, text in entries:
        # An entry stays whole unless it is longer than a part by itself.
        for piece in text.splitlines(keepends=True) if len(text) > PART_CHARACTERS else (text,):
            if part and size + len(piece) > PART_CHARACTERS:
                yield "".join(part)
                part, size, current = [], 0, None
            if chapter != current:
                part.append("\n" * (bool(part) and not part[-1].endswith("\n\n")) + chapter)
                current = chapter
            part.append(piece)
            size += len(piece)
    if part:
        yield "".join(part)


def ranked(catalog: Catalog, report: str, chapter: str) -> dict[str, str]:
    """Return the text of each section of a chapter, with the causes of most findings first."""
    texts = dict(fragments.in_order(catalog, report, chapter))
    return {key: texts[key] for key in findings.ranked_sections(catalog, report, chapter, FEWEST)}


def render_due(catalog: Catalog, report: str, render: Callable[[list[Record]], str]) -> None:
    """Render again the sections whose findings have changed."""
    for section in due.keys(catalog, report):
        records = findings.in_section(catalog, report, section)
        text = out_of_graph(catalog, render(records), _at_fault(records)) if records else ""
        fragments.put(catalog, report, section, text)


def more(number: int) -> list[str]:
    """Return the line that ends a list which leaves out this many findings, if it leaves any."""
    return [f"- And {number:,} more, which `vaultd check --all` lists"] if number > 0 else []


def out_of_graph(catalog: Catalog, text: str, keep: Collection[str] = ()) -> str:
    """Keep a text's links out of Obsidian's graph. A repository has no graph, so its links stay."""
    config = catalog.config
    return text if config.coverage.github else markdown.as_uris(text, keep, config.vault_name)


def _at_fault(records: list[Record]) -> set[str]:
    """Return the files with an error or a warning: a finding's own, and any that it quotes."""
    serious = [record.finding for record in records if record.finding.severity != "info"]
    quoted = {place.path for finding in serious for place in finding.related if place.quote}
    return quoted.union(finding.path for finding in serious)


def tallies(catalog: Catalog, report: str) -> list[Tally]:
    return [tally for tally in findings.tallies(catalog) if tally.report == report]


def gaps(catalog: Catalog, report: str) -> list[str]:
    """Return a sentence for each reason that a report is not the whole truth."""
    said = []
    if report != "health" and (unread := notes.unread(catalog)):
        files = count(len(unread), "file")
        said.append(f"Not checked: {files} that cannot be read, as the health report explains.")
    if hidden := privacy.hidden_findings(catalog, report):
        left_out = count(hidden, "finding")
        why = "git ignores" + " or the site leaves out" * bool(catalog.config.publisher)
        said.append(f"Left out: {left_out} about files that {why}. See `vaultd check`.")
    return said
