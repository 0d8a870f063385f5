"""The catalog's copy of the verdicts, and of the lines that they may be about.

The lines are kept only while there are verdicts, so a vault with no judge pays nothing.
"""

from __future__ import annotations

import json
import pickle
from collections.abc import Collection, Iterable, Mapping
from typing import Any, TypeVar

from vaultd.audit import read_records
from vaultd.audit.points import Found
from vaultd.audit.read_records import Outline
from vaultd.audit.verdicts import Conflict, Mark, Read, Unfinished, Verdict, place_key
from vaultd.store.catalog import Catalog

V = TypeVar("V", bound=Verdict)

SCHEMA = """
-- What `pending` has planned.
CREATE TABLE history_plans (
    plan INTEGER PRIMARY KEY,  -- the latest has the highest
    after TEXT NOT NULL,  -- the read record that the plan's next one follows
    gone TEXT NOT NULL,  -- the keys of absent lines, which that record takes back
    private INTEGER NOT NULL  -- whether it covers a note that git ignores
);
CREATE TABLE history_packets (
    plan INTEGER NOT NULL,
    position INTEGER NOT NULL,
    answered INTEGER NOT NULL,
    id TEXT PRIMARY KEY,
    tokens INTEGER NOT NULL,
    packet BLOB NOT NULL
);

CREATE TABLE verdicts (file TEXT PRIMARY KEY, kind TEXT NOT NULL, verdict BLOB NOT NULL);
CREATE INDEX verdicts_by_kind ON verdicts (kind);
CREATE TABLE cited (key TEXT, file TEXT, PRIMARY KEY (key, file)) WITHOUT ROWID;
CREATE TABLE read_records (
    file TEXT PRIMARY KEY, after TEXT, added INTEGER NOT NULL, gone INTEGER NOT NULL
) WITHOUT ROWID;

-- The lines that count as read.
CREATE TABLE marks (key TEXT, place TEXT, PRIMARY KEY (key, place)) WITHOUT ROWID;

CREATE TABLE readable_lines (
    path TEXT, line INTEGER, key TEXT NOT NULL, section TEXT NOT NULL,
    quote TEXT NOT NULL, fact_id TEXT NOT NULL, role TEXT NOT NULL, place TEXT NOT NULL,
    PRIMARY KEY (path, line)
) WITHOUT ROWID;
CREATE INDEX readable_lines_by_key ON readable_lines (key);

-- The notes whose lines are kept above, though no judge is shown them.
CREATE TABLE unjudged (path TEXT PRIMARY KEY, is_private INTEGER NOT NULL) WITHOUT ROWID;

-- For each text, in how many places it stands, and in how many of them no judge has seen it.
CREATE TABLE texts (
    key TEXT PRIMARY KEY, places INTEGER NOT NULL, unread INTEGER NOT NULL
) WITHOUT ROWID;
"""

_COUNTED = "counted read records"
_IS_READ = """
    EXISTS (SELECT 1 FROM texts WHERE texts.key = line.key AND NOT unread)
    OR EXISTS (SELECT 1 FROM marks WHERE marks.key = line.key AND marks.place = line.place)
"""
_FOUND = "SELECT path, line, key, section, quote, fact_id, role FROM readable_lines"


def put_verdict(catalog: Catalog, file: str, verdict: Verdict | None) -> None:
    """Store what a file now says. None is a file that has gone, or that cannot be used."""
    run = catalog.db.executemany
    run("DELETE FROM cited WHERE key = ? AND file = ?", _cited(_verdict(catalog, file), file))
    catalog.run("DELETE FROM verdicts WHERE file = ?", file)
    catalog.run("DELETE FROM read_records WHERE file = ?", file)
    if verdict is not None:
        kind = type(verdict).__name__
        catalog.run("INSERT INTO verdicts VALUES (?, ?, ?)", file, kind, pickle.dumps(verdict))
        run("INSERT OR IGNORE INTO cited VALUES (?, ?)", _cited(verdict, file))
    if isinstance(verdict, Read):
        outline = Outline(verdict.after, len(verdict.marks), len(verdict.gone))
        catalog.run("INSERT INTO read_records VALUES (?, ?, ?, ?)", file, *outline)


def _verdict(catalog: Catalog, file: str) -> Any:
    blob = catalog.value("SELECT verdict FROM verdicts WHERE file = ?", file)
    return blob and pickle.loads(blob)


def _cited(verdict: Verdict | None, file: str) -> list[tuple[str, str]]:
    sides = verdict.sides if isinstance(verdict, Conflict) else ()
    return [(line.key, file) for side in sides for line in side]


def read_outlines(catalog: Catalog) -> dict[str, Outline]:
    return {file: Outline(*rest) for file, *rest in catalog.run("SELECT * FROM read_records")}


def counted(catalog: Catalog) -> list[str]:
    """Return the files of the read records that count, in order."""
    return list(json.loads(catalog.recall(_COUNTED) or "[]"))


def count_marks_again(catalog: Catalog, changed: Collection[str]) -> set[str]:
    """Apply the read records that count, now that these files changed. Returns the keys touched."""
    old, new = counted(catalog), read_records.counted(read_outlines(catalog))
    catalog.remember(_COUNTED, json.dumps(new))
    if new[: len(old)] == old and set(old).isdisjoint(changed):
        records = [_verdict(catalog, file) for file in new[len(old) :]]
        gone = {key for record in records for key in record.gone}
        added = read_records.marks_after(records)
    else:
        was = read_marks(catalog)
        now = read_records.marks_after(_verdict(catalog, file) for file in new)
        gone = {mark.key for mark in was - now}
        added = {mark for mark in now if mark.key in gone or mark not in was}
    catalog.db.executemany("DELETE FROM marks WHERE key = ?", ((key,) for key in gone))
    catalog.db.executemany("INSERT OR IGNORE INTO marks VALUES (?, ?)", sorted(added))
    return gone | {mark.key for mark in added}


def verdicts(catalog: Catalog, kind: type[V]) -> dict[str, V]:
    """Return the verdicts of one kind, by the paths of their files."""
    sql = "SELECT file, verdict FROM verdicts WHERE kind = ? ORDER BY file"
    return {file: pickle.loads(blob) for file, blob in catalog.run(sql, kind.__name__)}


def has_any(catalog: Catalog, kind: type[Verdict] | None = None) -> bool:
    """Whether there is a verdict of this kind, or else any from reading notes against notes."""
    sql = "SELECT 1 FROM verdicts WHERE kind = ? LIMIT 1"
    kinds = [kind] if kind else [Conflict, Read, Unfinished]
    return any(catalog.value(sql, each.__name__) for each in kinds)


def is_cited(catalog: Catalog, key: str) -> bool:
    return bool(catalog.value("SELECT 1 FROM cited WHERE key = ? LIMIT 1", key))


def read_marks(catalog: Catalog) -> set[Mark]:
    return set(map(Mark._make, catalog.run("SELECT key, place FROM marks")))


def put_lines(catalog: Catalog, path: str, lines: Iterable[Found]) -> set[str]:
    """Make `lines` all of a file's. Returns the keys of those that came, went or moved."""
    old, new = set(map(Found._make, catalog.run(f"{_FOUND} WHERE path = ?", path))), set(lines)
    run = catalog.db.executemany
    run("DELETE FROM readable_lines WHERE path = ? AND line = ?", (f[:2] for f in old - new))
    rows = ((*line, place_key(path, line.section)) for line in sorted(new - old))
    run("INSERT OR REPLACE INTO readable_lines VALUES (?, ?, ?, ?, ?, ?, ?, ?)", rows)
    return {line.key for line in old ^ new}


def forget_lines(catalog: Catalog) -> None:
    catalog.run("DELETE FROM readable_lines")
    catalog.run("DELETE FROM texts")
    catalog.run("DELETE FROM unjudged")


def lines_with(catalog: Catalog, key: str) -> list[Found]:
    return list(map(Found._make, catalog.run(f"{_FOUND} WHERE key = ? ORDER BY path, line", key)))


def count_again(catalog: Catalog, keys: Collection[str]) -> tuple[int, int]:
    """Count these texts again. Returns how many lines there are in all, and how many unread."""
    rows = [(key,) for key in sorted(keys)]
    catalog.db.executemany("DELETE FROM texts WHERE key = ?", rows)
    catalog.db.executemany(
        """INSERT INTO texts
           SELECT key, count(DISTINCT place), max(0, count(DISTINCT place) - (
               SELECT count(DISTINCT place) FROM marks WHERE marks.key = readable_lines.key))
           FROM readable_lines WHERE key = ?
           AND path NOT IN (SELECT path FROM unjudged) GROUP BY key""",
        rows,
    )
    lines, unread = catalog.rows("SELECT total(places), total(unread) FROM texts")[0]
    return int(lines), int(unread)


def put_unjudged(catalog: Catalog, new: Mapping[str, bool]) -> set[str]:
    """Store the notes that no judge is shown, and which are private. Returns keys to count."""
    old = dict(catalog.run("SELECT path, is_private FROM unjudged"))
    if old != new:
        catalog.run("DELETE FROM unjudged")
        catalog.db.executemany("INSERT INTO unjudged VALUES (?, ?)", new.items())
    sql = "SELECT key FROM readable_lines WHERE path = ?"
    return {key for path in old.keys() ^ new.keys() for key in catalog.column(sql, path)}


def count_unjudged(catalog: Catalog) -> tuple[int, int]:
    """Count the notes that no judge is shown: those that git ignores, and those left out."""
    sql = "SELECT 1 FROM readable_lines WHERE readable_lines.path = unjudged.path"
    flags = catalog.column(f"SELECT is_private FROM unjudged WHERE EXISTS ({sql})")
    return sum(flags), len(flags) - sum(flags)


def unread_shares(catalog: Catalog) -> dict[str, float]:
    """Return, for each file with unread lines, the share of its lines that they are."""
    sql = f"SELECT path, avg(NOT ({_IS_READ})) AS share FROM readable_lines AS line GROUP BY path"
    return dict(catalog.run(f"{sql} HAVING share > 0"))


def read_in(paths: Iterable[str], catalog: Catalog) -> set[Mark]:
    """Return the lines of these files that were read, here or in a place that they have left."""
    sql = f"SELECT key, place FROM readable_lines AS line WHERE path = ? AND ({_IS_READ})"
    return {Mark(*row) for path in paths for row in catalog.run(sql, path)}


def gone_keys(catalog: Catalog) -> list[str]:
    """Return the keys of the lines that were read, and that a judge cannot be shown now."""
    return catalog.column("SELECT DISTINCT key FROM marks WHERE key NOT IN (SELECT key FROM texts)")


def files(catalog: Catalog) -> list[str]:
    return catalog.column("SELECT file FROM verdicts")
