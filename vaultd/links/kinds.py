"""Defines the kinds of finding about links."""

from __future__ import annotations

from vaultd.model import Kind

BROKEN_LINK = Kind(
    "broken-link",
    "error",
    report="broken-links",
    title="Missing files",
    meaning="A link matches no file.",
    remedy="Restore or create the file, or correct the link.",
)
BROKEN_HEADING = Kind(
    "broken-heading",
    "error",
    report="broken-links",
    title="Missing headings",
    meaning="A link names a heading that its note does not have.",
    remedy="Link to a heading that the note has, or put the missing one back.",
)
BROKEN_BLOCK = Kind(
    "broken-block",
    "error",
    report="broken-links",
    title="Missing blocks",
    meaning="A link names a block that its note does not have.",
    remedy="Put the block's id at the end of its paragraph, with a blank line after it.",
)
LINKS_TO_ARCHIVED = Kind(
    "links-to-archived",
    "info",
    report="health",
    title="Links to archived notes",
    meaning="A live note links to an archived one.",
    remedy="Link to the successor instead.",
)
AMBIGUOUS_LINK = Kind(
    "ambiguous-link",
    "info",
    report="health",
    title="Ambiguous links",
    meaning="A link could mean more than one file.",
    remedy="Add the folder to the link.",
)

BROKEN = {kind.name: kind for kind in (BROKEN_LINK, BROKEN_HEADING, BROKEN_BLOCK)}

# Besides one for each of those, the chapters of their report.
SURE, REPAIRS, WANTED = "sure", "repairs", "wanted"
PASTED, PAST, EXAMPLE = "pasted", "past", "example"
# Wikilinks into a folder that is not there. If only one name follows it, the slash may instead be
# part of the name of an unwritten note, such as "TCP/IP".
FOLDER = "folder"
