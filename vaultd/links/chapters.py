"""Sorts broken links into the chapters of their report, by how much they matter to an owner."""

from __future__ import annotations

import re
from datetime import date

from vaultd import layout
from vaultd.config.settings import Config
from vaultd.links.causes import ADDRESSES, ATTACHMENTS, RESTORE_THE_FOLDER, Cause
from vaultd.links.corrections import Correction
from vaultd.links.kinds import BROKEN_LINK, EXAMPLE, FOLDER, PAST, PASTED, REPAIRS, SURE, WANTED
from vaultd.links.orphans import FOR_AGENTS
from vaultd.links.resolve import is_address, lookup_name
from vaultd.model import Kind
from vaultd.notes.model import ATTACHMENT_EXTENSION, Link
from vaultd.store.catalog import Catalog
from vaultd.text.dates import days_since, is_period, last_day_of
from vaultd.text.languages import word_list

_DAYS_OF_EDITING = 30  # after which a daily note is a record
_OF_A_REPOSITORY = ("readme", "license", "licence", "contributing", "code_of_conduct", "authors")
_ENDS_IN_A_DAY = re.compile(r"(?:19|20)\d\d-\d\d-\d\d\Z")
_IN_AN_ARCHIVE = re.compile(r"(?:^|/)[\W\d_]*archives?/", re.IGNORECASE)


def is_unwritten(config: Config, link: Link, cause: Cause) -> bool:
    """Whether a link that is like no file's name is taken for one to a note yet to be written."""
    is_an_attachment = link.raw.startswith("!") or ATTACHMENT_EXTENSION.search(link.path)
    if is_an_attachment or config.cites_source(link.path):
        return False
    if link.style != "wiki":
        return _is_a_bare_name(config, link)
    # Whoever links to unwritten notes on purpose may do so in a folder that is yet to come.
    return bool(config.placeholders or not cause.text or is_period(lookup_name(link.path)))


def chapter_of(
    catalog: Catalog, kind: Kind, source: str, link: Link, hint: Correction | None, cause: Cause
) -> str:
    """Return the chapter of a broken link, given any correction and its cause."""
    config, is_lost = catalog.config, kind is BROKEN_LINK and not hint
    is_pasted = cause != ADDRESSES and _is_pasted(config, source, link)
    # An anchor in GitHub's style can be repaired, but then no longer works where it came from.
    if hint and hint.sure and not (is_pasted and kind is not BROKEN_LINK):
        return SURE
    is_past = cause != ATTACHMENTS and _is_a_record(source, catalog.today)
    is_wanted = is_lost and is_unwritten(config, link, cause)
    if is_wanted and not (is_past and config.wiki):
        return EXAMPLE if _gives_examples(config, source) else WANTED
    if layout.is_in_templates(source) and config.is_vault_or_wiki:
        return EXAMPLE
    if is_past:
        return PAST
    if is_pasted:
        return PASTED
    if cause.remedy == RESTORE_THE_FOLDER and link.style == "wiki":
        return FOLDER
    return REPAIRS if hint and kind is BROKEN_LINK else kind.name


def period_of(path: str) -> str:
    """Return the day, week, month or quarter that a note is named for, or the day it ends in."""
    name = layout.stem(path)
    is_a_year = len(name) == len("1984")  # which may as well be a book
    return name if is_period(name) and not is_a_year else "".join(_ENDS_IN_A_DAY.findall(name))


def _is_a_bare_name(config: Config, link: Link) -> bool:
    """Whether a markdown link has no folder or extension, as when Obsidian links to no note."""
    is_bare = link.style == "markdown" and "/" not in link.path and "." not in link.path
    is_a_file = lookup_name(link.path) in _OF_A_REPOSITORY
    return is_bare and not (is_a_file or config.coverage.github)


def _gives_examples(config: Config, path: str) -> bool:
    is_for_agents = lookup_name(path) in (*FOR_AGENTS, "schema")
    return is_for_agents or config.wiki.is_beside_pages(path) or layout.is_in_templates(path)


def _is_a_record(path: str, today: date) -> bool:
    """Whether a note says what was true once: in an archive, a changelog or a day now past."""
    if layout.is_changelog(path) or _IN_AN_ARCHIVE.search(path):
        return True
    period = period_of(path)
    return bool(period) and days_since(last_day_of(period), today) > _DAYS_OF_EDITING


def _is_pasted(config: Config, source: str, link: Link) -> bool:
    """Whether a link among Obsidian's notes was written for a repository or a website."""
    is_in_a_repository = config.coverage.github and not config.wiki.is_among_pages(source)
    if link.style != "markdown" or is_in_a_repository or config.cites_source(link.path):
        return False
    is_in_a_package = "/" in source and lookup_name(source) in _OF_A_REPOSITORY
    if is_in_a_package or lookup_name(link.path) in _OF_A_REPOSITORY:
        return True
    if link.path.startswith("/") and is_address(link.path):
        return True
    if not link.path:  # a web page's anchor has no spaces
        return " " not in link.fragment and not link.fragment.startswith("^")
    extension = link.path.rpartition(".")[2].lower()
    return extension == "html" or extension in word_list("source extensions")
