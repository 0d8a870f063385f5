"""Opening the catalog, and starting afresh when it is outdated or damaged."""

from __future__ import annotations

import marshal
import pickle
import shutil
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass, field, replace
from datetime import date
from pathlib import Path
from typing import Any, TypeVar

from vaultd.config.settings import Config
from vaultd.errors import VaultError
from vaultd.store.workspace import build_id

T = TypeVar("T")
Row = tuple[Any, ...]
_History = dict[str, list[Row]]

# SQLite's words for trouble with the disk, which a rebuild would only meet again.
_DISK_TROUBLE = ("is full", "readonly", "unable to open", "I/O error", "locked")


@dataclass(eq=False, repr=False)
class Catalog:
    """An open catalog, with the settings and the date that checks are to use."""

    db: sqlite3.Connection
    folder: Path
    config: Config
    today: date
    fresh: bool = False  # nothing had been stored when it was opened
    hidden: frozenset[str] = frozenset()  # the files that queries pass over for now
    # The findings that changed since opening, by id: their old rows and their new rows.
    before: dict[str, Row] = field(default_factory=dict)
    after: dict[str, Row] = field(default_factory=dict)
    owners: set[str] = field(default_factory=set)  # those that have raised a finding since then
    # The files that changed since then, with the digests that they had. None is a new file.
    replaced: dict[str, str | None] = field(default_factory=dict)
    # Work on other cores. Closing it waits for that work, and closing the catalog closes it.
    background: ExitStack = field(default_factory=ExitStack)
    is_being_indexed: bool = False  # for search, in the background

    def rows(self, sql: str, *values: object) -> list[Row]:
        return self.run(sql, *values).fetchall()

    def column(self, sql: str, *values: object) -> list[Any]:
        return [row[0] for row in self.run(sql, *values)]

    def value(self, sql: str, *values: object) -> Any:
        """Return the first value that a query gives, or None."""
        row = self.run(sql, *values).fetchone()
        return None if row is None else row[0]

    def run(self, sql: str, *values: object) -> sqlite3.Cursor:
        try:
            return self.db.execute(sql, values)
        except UnicodeEncodeError:  # half a character, as in a name from a shell in another locale
            mended = [v.encode(errors="replace").decode() if type(v) is str else v for v in values]
            return self.db.execute(sql, mended)

    def recall(self, key: str) -> str:
        return self.value("SELECT value FROM meta WHERE key = ?", key) or ""

    def remember(self, key: str, value: str) -> None:
        self.run("INSERT OR REPLACE INTO meta VALUES (?, ?)", key, value)

    def is_new_day(self) -> bool:
        """Whether the last update was made on another day."""
        return self.recall("day") != self.today.isoformat()

    def has_new_severities(self) -> bool:
        """Whether the last update was made with other severities."""
        return self.recall("severities") != repr(self.config.severities)

    def mark_filled(self) -> None:
        """Record that the first index is done, and switch to WAL for faster small commits."""
        self.fresh = False
        self.db.execute("PRAGMA journal_mode = WAL")

    @contextmanager
    def transaction(self, *, keep: bool = True) -> Iterator[None]:
        """Keep all of the changes or none. With `keep=False` none are kept, to try a change out."""
        self.db.execute("BEGIN")
        try:
            yield
            if keep:
                self.db.commit()
        finally:
            self.db.rollback()


# Starts background work once the files are stored, to run beside the rechecks and the reports.
Meanwhile = Callable[[Catalog], None]


def packed(value: Any) -> bytes:
    """Serialize builtin values. With marshal's version 2, equal values give equal bytes."""
    return marshal.dumps(value, 2)


def inside(folder: str) -> tuple[str, str]:
    """Return the bounds of the paths in a folder. "0" is the character after "/"."""
    return f"{folder}/", f"{folder}0"


def outdate(catalog: Catalog) -> None:
    """Have the catalog rebuilt when it is next opened."""
    catalog.remember("signature", build_id())


def with_catalog(
    folder: Path,
    config: Config,
    today: date,
    schema: Callable[[], str],
    work: Callable[[Catalog], T],
) -> T:
    """Run `work` on the catalog in `folder`. If it is damaged or outdated, retry on a new one.

    The caller holds the folder's lock. The catalog is closed afterwards, so it is safe to delete.
    """
    history: _History = {}
    for last_try in (False, True):
        try:
            with _opened(folder, config, today, schema) as catalog:
                for table, rows in history.items():
                    for row in rows:
                        catalog.run(f"INSERT INTO {table} VALUES (?{', ?' * (len(row) - 1)})", *row)
                return work(catalog)
        except (sqlite3.DatabaseError, pickle.UnpicklingError, OutdatedError) as error:
            if last_try or any(words in str(error) for words in _DISK_TROUBLE):
                raise VaultError(f"cannot use the cache {folder}: {error}") from error
            history = error.history if isinstance(error, OutdatedError) else {}
        discard(folder)  # only now: the error held cursors, and Windows deletes no open file
    raise AssertionError("the last try returns or raises")


def discard(folder: Path) -> None:
    # Delete the database first, so that a kill cannot leave it with half of its search index.
    for path in (folder / "catalog.sqlite", folder):
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path, ignore_errors=True)
        else:
            with suppress(FileNotFoundError, NotADirectoryError):
                path.unlink()


class OutdatedError(Exception):
    """Raised to have the catalog rebuilt. Only the rows in `history` are kept."""

    def __init__(self, history: _History) -> None:
        super().__init__("it is out of date")
        self.history = history


def _history(catalog: Catalog) -> _History:
    """Return the history tables' rows, which a rebuild cannot derive, if this build wrote them."""
    sql = "SELECT name FROM sqlite_master WHERE type = 'table' AND name GLOB 'history_*'"
    tables = catalog.column(sql) if build_id() in catalog.recall("signature") else []
    if catalog.recall("publisher") != repr(catalog.config.publisher):
        # The activity log may name files that a site has since come to leave out.
        tables = [table for table in tables if table != "history_events"]
    return {table: catalog.rows(f"SELECT * FROM {table}") for table in tables}


@contextmanager
def _discarded_if_altered(path: Path) -> Iterator[None]:
    """Discard a database that something else has written to since it was closed.

    SQLite has no checksums, so damage inside a row would pass for data. The seal is the file's
    size and time on closing. There is none after a kill, which SQLite's own journal repairs.
    """
    seal, sealed = path.with_name("seal"), b""
    with suppress(OSError):
        sealed = seal.read_bytes()
    stamp = _stamp(path)
    if not stamp or sealed not in (b"", stamp):
        discard(path.parent)
        path.parent.mkdir()
    seal.unlink(missing_ok=True)
    try:
        yield
    finally:
        with suppress(OSError):
            seal.write_bytes(_stamp(path))


def _stamp(path: Path) -> bytes:
    """Return a file's size and time, or nothing if it is missing or empty."""
    if not path.is_file() or not (info := path.stat()).st_size:
        return b""
    return f"{info.st_size}:{info.st_mtime_ns}".encode()


@contextmanager
def _opened(
    folder: Path, config: Config, today: date, schema: Callable[[], str]
) -> Iterator[Catalog]:
    path = folder / "catalog.sqlite"
    with _discarded_if_altered(path), closing(sqlite3.connect(path, isolation_level=None)) as db:
        db.execute("PRAGMA locking_mode = EXCLUSIVE")
        db.execute("PRAGMA page_size = 16384")  # keys are whole paths
        db.execute("PRAGMA cache_size = -2048")
        db.execute("PRAGMA temp_store = MEMORY")
        db.execute("PRAGMA synchronous = NORMAL")
        catalog = Catalog(db, folder, config, today)
        signature = f"{build_id()} {replace(config, severities={}).signature()}"
        if not catalog.value("SELECT count(*) FROM sqlite_master"):
            shared = Path(__file__).with_name("schema.sql").read_text("utf-8")
            db.executescript(f"BEGIN; {shared} {schema()}")
            catalog.remember("signature", signature)
            catalog.remember("publisher", repr(config.publisher))
            db.commit()
        elif catalog.recall("signature") != signature or _lacks_a_kind(catalog):
            raise OutdatedError(_history(catalog))
        catalog.fresh = not catalog.recall("day")
        if catalog.fresh:
            db.execute("PRAGMA cache_size = -131072")
        else:
            catalog.mark_filled()
        with catalog.background:
            yield catalog


def _lacks_a_kind(catalog: Catalog) -> bool:
    """Whether a kind was turned on since the last update. Its findings then need a rebuild."""
    return not catalog.config.kinds_off.issuperset(catalog.recall("kinds off").split())
