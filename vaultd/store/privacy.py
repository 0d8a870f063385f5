"""What a model may see, and what may be quoted.

A file is *private* if git ignores it and does not track it. It is checked and searched like any
other, but stays out of every file that git would track. A file is *withheld* from models if it is
private or if any opt-out covers it. A secret is masked in whatever quotes its line.
"""

from __future__ import annotations

import posixpath
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager

from vaultd import layout
from vaultd.config.settings import Config, matches
from vaultd.errors import ConfigError
from vaultd.model import Place
from vaultd.sources.ignored import Ignored
from vaultd.store import site_drafts
from vaultd.store.catalog import Catalog, OutdatedError
from vaultd.text.secrets import mask_known, secrets_in

BY_GIT = "that git ignores"
_IGNORED_OUTPUTS = "outputs that git ignores"

# The columns that hold a file's path, in any table. A row is hidden with the file that it names.
_PATH_COLUMNS = {"path", "source", "target", "origin", "detail", "a", "b"}
_NEVER_HIDDEN = {"published", "findings", "tallies"}
_SHOWN_FINDINGS = """
    findings AS SELECT rowid AS rowid, * FROM main.findings WHERE rowid NOT IN
        (SELECT finding FROM main.involved WHERE path IN hidden)
"""
_SHOWN_TALLIES = """
    tallies AS SELECT report, kind, severity, section != '' AS listed, count(*) AS count
        FROM temp.findings GROUP BY 1, 2, 3, 4
"""
# A subject is hidden when all its logs are, or when the note that they were merged into is.
_SHOWN_SUBJECTS = """
    subjects AS SELECT key, CASE WHEN note IN hidden THEN '' ELSE note END AS note
        FROM main.subjects WHERE key IN (SELECT subject FROM temp.logs)
        OR (key NOT IN (SELECT subject FROM main.logs) AND note NOT IN hidden
            AND note IN (SELECT note FROM main.subjects JOIN temp.logs ON subject = key))
"""


def store_private(catalog: Catalog, ignored: Ignored, leaving: Collection[str]) -> None:
    """Store which files are private. Call it before an update, with the files it removes.

    If a stored file has become private or ceased to be, any output may wrongly quote or omit it.
    The catalog is then rebuilt, without its history.
    """
    old, outputs = private(catalog), " ".join(sorted(ignored.outputs))
    staying = old.difference(leaving)
    changed = (staying - ignored.files) | ignored.files.difference(old, leaving)
    if any(catalog.value("SELECT 1 FROM files WHERE path = ?", path) for path in changed) or (
        staying and outputs != catalog.recall(_IGNORED_OUTPUTS)
    ):
        raise OutdatedError({})
    if new := ignored.files.difference(old, leaving):
        rows = ((path, matches(catalog.config.audit_include, path)) for path in new)
        catalog.db.executemany("INSERT INTO private VALUES (?, ?)", rows)
        catalog.remember(_IGNORED_OUTPUTS, outputs)


def forget_gone(catalog: Catalog) -> None:
    """Drop deleted files from the list of private ones. Call it after the update."""
    sql = "SELECT 1 FROM files WHERE files.path = private.path"
    catalog.run(f"DELETE FROM private WHERE NOT EXISTS ({sql})")


def private(catalog: Catalog) -> set[str]:
    return set(catalog.column("SELECT path FROM private"))


def is_private(catalog: Catalog, path: str) -> bool:
    return bool(catalog.value("SELECT 1 FROM private WHERE path = ?", path))


def any_private(catalog: Catalog, paths: Iterable[str]) -> bool:
    return any(is_private(catalog, path) for path in paths)


def may_name(catalog: Catalog, source: str, path: str) -> bool:
    """Whether a finding in `source` may suggest or mention this file."""
    return not is_private(catalog, path) or is_private(catalog, source)


def require_sound_opt_outs(config: Config) -> None:
    """Raise if some settings could not be read, since they might withhold notes from models."""
    if config.unread_settings:
        raise ConfigError(f"no note is given to a model while {config.unread_settings}")


def why_withheld(catalog: Catalog, path: str) -> str:
    """Return why no model is given a file, or nothing if one may be."""
    config = catalog.config
    # Code outside the vault may be listed as git spells it.
    from_top = config.coverage.from_top(path) if path.startswith("../") else path
    if why := _why_excluded(config, path) or (from_top != path and _why_excluded(config, from_top)):
        return why
    outer = ((posixpath.normpath(down + path), c) for down, c in config.enclosing)
    if any(c.ignores(full) or _why_excluded(c, full) for full, c in outer):
        return "excluded by the vault that holds this folder"
    if catalog.value("SELECT opts_out FROM notes WHERE path = ?", path):
        return "opted out with `vaultd:` in the frontmatter"
    if _verdict_would_leak(catalog, path):
        return "left out by a site that would publish the verdicts; exclude vaultd's files from it"
    is_by_git = catalog.value("SELECT 1 FROM private WHERE path = ? AND NOT included", path)
    return BY_GIT if is_by_git else ""


def _verdict_would_leak(catalog: Catalog, path: str) -> bool:
    """Whether a documentation site leaves a file out, but would copy the verdicts about it."""
    site = catalog.config.publisher
    return bool(site and site.copies and (site.leaves_out(path) or site_drafts.has(catalog, path)))


def _why_excluded(config: Config, path: str) -> str:
    if matches(config.audit_exclude, path.lower()):
        return "listed in `audit.exclude`"
    return {
        True: "among Obsidian's excluded files or templates",
        None: "perhaps matched by a filter in Obsidian's excluded files that cannot be used",
        False: "",
    }[config.excludes(path)]


def withheld(catalog: Catalog) -> dict[str, str]:
    """Return each note and fact log that no model is given, with the reason."""
    paths = catalog.column("SELECT path FROM notes UNION SELECT path FROM logs")
    return {path: why for path in paths if (why := why_withheld(catalog, path))}


def warn_of_idle_exclusions(warn: Callable[[str], None], catalog: Catalog) -> None:
    """Name each pattern of `audit.exclude` that matches no file, since it may be misspelt."""
    patterns = catalog.config.audit_exclude
    paths = [path.lower() for path in catalog.column("SELECT path FROM files")] if patterns else []
    paths += [catalog.config.coverage.from_top(p).lower() for p in paths if p.startswith("../")]
    for pattern in patterns:
        if not any(matches((pattern.removeprefix("!"),), path) for path in paths):
            warn(f"`{pattern}` under `audit.exclude` matches no file, so it withholds nothing")


def for_models(catalog: Catalog) -> AbstractContextManager[None]:
    """Hide every withheld file, while making text that a model is given without asking for it."""
    require_sound_opt_outs(catalog.config)
    return hiding(
        catalog, {*withheld(catalog), *kept_from_tools(catalog), *_withheld_code(catalog)}
    )


def _withheld_code(catalog: Catalog) -> Iterator[str]:
    """Find the withheld files that an `outdated` finding quotes."""
    sql = """SELECT DISTINCT involved.path FROM involved JOIN findings ON findings.rowid = finding
             WHERE report = 'conflicts' AND kind = 'outdated'"""
    return (path for path in catalog.column(sql) if why_withheld(catalog, path))


def kept_from_tools(catalog: Catalog) -> set[str]:
    """Return the files that MCP tools must not show: private ones not in `audit.include`."""
    return set(catalog.column("SELECT path FROM private WHERE NOT included"))


def for_git(catalog: Catalog) -> AbstractContextManager[None]:
    """Hide what is private or unpublished, while making something that may be committed."""
    return hiding(catalog, private(catalog) | left_out_of_site(catalog))


def hidden_from(catalog: Catalog, output: str) -> set[str]:
    """Return the files that an output must not name.

    Those are the private ones, unless git ignores the output too, and those left out by a site
    that publishes it.
    """
    if output not in layout.OUTPUT_FILES:
        return set()
    is_ignored = output in catalog.recall(_IGNORED_OUTPUTS).split()
    hidden = left_out_of_site(catalog) | (set() if is_ignored else private(catalog))
    if output == "backlinks":  # the reports are drafts themselves
        hidden |= site_drafts.everyone(catalog)
    return hidden


def left_out_of_site(catalog: Catalog) -> set[str]:
    """Return the files, even those just deleted, that a site's generated notes must not name."""
    if not (site := catalog.config.publisher):
        return set()
    paths = {*catalog.column("SELECT path FROM files"), *catalog.replaced}
    users = (path for path in paths if layout.top_folder(path) != layout.GENERATED)
    return set(filter(site.leaves_out, users))


@contextmanager
def hiding(catalog: Catalog, paths: Iterable[str]) -> Iterator[None]:
    """Have every query pass over these files, and over the findings that involve them.

    Each table is shadowed by a temporary view of the same name, which SQLite looks up first.
    """
    outer = catalog.hidden
    if not (more := set(paths) - outer):
        yield
        return
    views = {} if outer else _views(catalog)
    catalog.run("CREATE TEMP TABLE IF NOT EXISTS hidden (path TEXT PRIMARY KEY) WITHOUT ROWID")
    catalog.db.executemany("INSERT INTO hidden VALUES (?)", ((path,) for path in more))
    for view in views.values():
        catalog.run(f"CREATE TEMP VIEW {view}")
    catalog.hidden = outer | more
    try:
        yield
    finally:
        catalog.hidden = outer
        catalog.db.executemany("DELETE FROM hidden WHERE path = ?", ((path,) for path in more))
        for name in reversed(views):
            catalog.run(f"DROP VIEW temp.{name}")


def _views(catalog: Catalog) -> dict[str, str]:
    views = {"findings": _SHOWN_FINDINGS, "tallies": _SHOWN_TALLIES, "subjects": _SHOWN_SUBJECTS}
    tables = catalog.column("SELECT name FROM sqlite_master WHERE type = 'table'")
    for table in set(tables) - _NEVER_HIDDEN:
        columns = _PATH_COLUMNS.intersection(
            row[1] for row in catalog.run(f"PRAGMA table_info({table})")
        )
        if shown := " AND ".join(f"{name} NOT IN hidden" for name in columns):
            views[table] = f"{table} AS SELECT * FROM main.{table} WHERE {shown}"
    return views


def hidden_findings(catalog: Catalog, report: str) -> int:
    """Count the errors and warnings of a report that `hiding` is keeping out of it."""
    sql = "SELECT total(count) FROM {}tallies WHERE report = ? AND severity != 'info'"
    return int(catalog.value(sql.format("main."), report) - catalog.value(sql.format(""), report))


def secrets_at(catalog: Catalog, places: Iterable[Place]) -> set[str]:
    """Return the secrets on these lines, including those whose label a quotation would lack."""
    sql = "SELECT secret FROM secrets WHERE path = ? AND line = ?"
    return {
        secret
        for place in places
        for secret in (*secrets_in(place.quote), *catalog.column(sql, place.path, place.line))
    }


def quotable(catalog: Catalog, place: Place) -> Place:
    """Return a quotation with its secrets masked."""
    return Place(place.path, place.line, mask_known(place.quote, secrets_at(catalog, [place])))
