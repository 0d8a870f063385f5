"""Keeps the lines that verdicts may be about. A vault with no verdicts never loads this."""

from __future__ import annotations

from collections.abc import Iterator

from vaultd.audit import stored
from vaultd.audit.excerpts import Readable, blocks_of, readable
from vaultd.audit.neighbours import is_on_progress
from vaultd.audit.points import HEADING, PROGRESS, QUOTE_CHARS, Found
from vaultd.audit.scope import left_out
from vaultd.audit.verdicts import said_in
from vaultd.store import origins, privacy
from vaultd.store.catalog import Catalog
from vaultd.store.check import Touched
from vaultd.text.wording import clip


def store_lines(catalog: Catalog, touched: Touched, *, of_all: bool) -> set[str]:
    """Store the lines of the touched files, or of all. Return the keys of those that changed."""
    paths = {file.path for file in touched.files} | set(map(origins.path_of, touched.origins))
    files = readable(catalog, None if of_all else paths, with_private=True)
    keys = set[str]()
    for path in () if of_all else paths.difference(file.path for file in files):
        keys |= stored.put_lines(catalog, path, ())
    for file in files:
        keys |= stored.put_lines(catalog, file.path, _lines(file, touched.read(file.path)))
    if touched.files or of_all:
        private = dict.fromkeys(privacy.kept_from_tools(catalog), True)
        keys |= stored.put_unjudged(catalog, dict.fromkeys(left_out(catalog), False) | private)
    return keys


def _lines(file: Readable, data: bytes | None) -> Iterator[Found]:
    beneath = ""
    for block in blocks_of(file, data):
        if block.level:
            beneath = PROGRESS if any(is_on_progress(line.text) for line in block.lines) else ""
        for number, text, key, section in block.lines:
            fact = (file.facts or {}).get(number)
            quote = clip(fact.text if fact else said_in(text), QUOTE_CHARS)
            role = HEADING if block.level else beneath
            yield Found(file.path, number, key, section, quote, fact.id if fact else "", role)
