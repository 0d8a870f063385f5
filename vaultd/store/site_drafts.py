"""Tracks the notes that Hugo does not publish, although it copies vaultd's files beside them.

Where there is doubt a note counts as such a draft, since omitting it only costs its backlinks.
"""

from __future__ import annotations

import re
from datetime import timedelta
from typing import TYPE_CHECKING

from vaultd import layout
from vaultd.config.settings import Config
from vaultd.store.catalog import Catalog
from vaultd.store.check import Check, File, Touched
from vaultd.text.dates import DateError, date_pattern, parse_day

if TYPE_CHECKING:
    from vaultd.notes.model import Note

_SCHEMA = """
-- Each page that hides the notes whose paths have some start, and the last day that it does.
CREATE TABLE embargoes (page TEXT PRIMARY KEY, start TEXT, last_day TEXT) WITHOUT ROWID;
CREATE TABLE site_drafts (note TEXT PRIMARY KEY) WITHOUT ROWID;
"""
# YAML, TOML or JSON. Keys are read at any depth, which takes in `build` and `cascade`.
_FRONTMATTER = r'(?ms)\s*(?:(---|\+\+\+).*?(?:^\1|\Z)|\{\s*".*?(?:^\}|\Z))'
_KEY = r"""(?:^|[{,.])[ \t-]*["']?(\w[\w-]*)["']?[ \t]*[:=]"""
_SETTING = "(?m)" + _KEY + r"""(?=(?:[ \t]*\n[ \t])?[ \t]*["']?(\w.{0,80}))"""
_HIDES = r"(?:draft|headless)=(?:true|t|1)\b|render=(?:never|link|false)\b"
_DATE_KEYS = ("date", "publishdate", "pubdate", "published", "lastmod", "modified")
_EXPIRY_KEYS = ("expirydate", "unpublishdate")
_FOREVER = "9999-99-99"


def _extract(note: Note, config: Config) -> tuple[str, str] | None:
    site = config.publisher
    if not (site and site.copies and site.has_drafts):
        return None
    head = found[0].lower() if (found := re.match(_FRONTMATTER, note.text)) else ""
    name = layout.file_name(note.path)
    days = re.findall(r"(?:^|/)(\d{4}-\d\d-\d\d)", note.path)  # settings may take it for the date
    for key, value in re.findall(_SETTING, head):
        if key in (*_DATE_KEYS, *site.date_keys):
            days.append(_day_in(value))
        # A verdict is kept for ever, so it must not quote a page that is yet to expire.
        if key in (*_EXPIRY_KEYS, *site.expiry_keys) or re.match(_HIDES, f"{key}={value}"):
            days.append(_FOREVER)
    hides_folder = name.startswith("index.") or (name.startswith("_index.") and "cascade" in head)
    return (note.path.removesuffix(name * hides_folder), max(days)) if days else None


def _day_in(value: str) -> str:
    found = re.search(date_pattern(), value)
    try:
        return "" if value.startswith(("true", "null")) else parse_day(found[0] if found else "")
    except DateError:
        return _FOREVER


def _store(catalog: Catalog, _: Touched, file: File, embargo: tuple[str, str] | None) -> None:
    if embargo:
        catalog.run("INSERT OR REPLACE INTO embargoes VALUES (?, ?, ?)", file.path, *embargo)
    elif catalog.config.publisher:
        catalog.run("DELETE FROM embargoes WHERE page = ?", file.path)


def _recheck(catalog: Catalog, touched: Touched) -> None:
    yesterday = catalog.today - timedelta(days=1)  # which has not ended in every time zone
    sql = """SELECT path FROM embargoes JOIN notes
             ON path >= start AND path < start || char(0x10FFFF) WHERE last_day >= ?"""
    old, new = everyone(catalog), set(catalog.column(sql, yesterday.isoformat()))
    catalog.db.executemany("DELETE FROM site_drafts WHERE note = ?", zip(old - new))
    catalog.db.executemany("INSERT INTO site_drafts VALUES (?)", zip(new - old))
    touched.origins |= old ^ new


def everyone(catalog: Catalog) -> set[str]:
    return set(catalog.column("SELECT note FROM site_drafts"))


def has(catalog: Catalog, path: str) -> bool:
    return bool(catalog.value("SELECT 1 FROM site_drafts WHERE note = ?", path))


CHECK = Check("site drafts", (), _SCHEMA, _extract, _store, _recheck)
