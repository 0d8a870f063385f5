"""Opens a vault's catalog under its lock, and brings it up to date with the files.

Most runs find no change, so the features are imported only once there is work for them.
"""

from __future__ import annotations

import math
import os
from collections.abc import Callable, Collection
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from vaultd import layout
from vaultd.config.load import load_config, with_enclosing
from vaultd.config.settings import Config, Features
from vaultd.conflicts import ticks
from vaultd.errors import VaultError, describe
from vaultd.pipeline.scan import Changes, ignored, known_digest, scan, stamps_of
from vaultd.sources.source import Source, real_path
from vaultd.sources.tree import WorkingTree
from vaultd.store import privacy
from vaultd.store.catalog import Catalog, Meanwhile, outdate, with_catalog
from vaultd.store.locks import locked, other_daemon_version
from vaultd.store.repository import changed_beside_files
from vaultd.store.workspace import (
    Progress,
    Workspace,
    cache_folder,
    log_warning,
    make_private,
    no_progress,
)
from vaultd.version import is_newer

T = TypeVar("T")


class Session(Workspace):
    """One vault. All access to its catalog goes through this class."""

    def config(self) -> Config:
        return config_of(self.tree)

    def covered_tree(self) -> WorkingTree:
        """Return the working tree, listing the files that the settings on disk call for."""
        return self.tree.covering(self.config().coverage)

    def current(
        self,
        work: Callable[[Catalog], T],
        hints: Collection[str] = (),
        *,
        everywhere: bool = True,
        config: Config | None = None,
        meanwhile: Meanwhile | None = None,
    ) -> T:
        """Bring the catalog up to date, then run `work` on it.

        `hints` are paths that had an event. Unless `everywhere`, only they are looked at.
        """

        def caught_up(catalog: Catalog) -> T:
            # If the last run had another --follow-symlinks setting, scan everything.
            view = "followed" if self.tree.follow_symlinks else "not followed"
            if switched := catalog.recall("symlinks") != view:
                catalog.remember("symlinks", "")
            is_whole = everywhere or switched
            tree = self.tree.covering(catalog.config.coverage)
            # Only a new path can be a change of case, so known paths need no check of spelling.
            if all(known_digest(catalog, path) for path in hints):
                tree = replace(tree, well_spelled=frozenset(hints))
            reconcile(catalog, tree, hints, self.progress, everywhere=is_whole, meanwhile=meanwhile)
            if switched:
                catalog.remember("symlinks", view)
            return work(catalog)

        return self.as_it_is(caught_up, config)

    def as_it_is(
        self,
        work: Callable[[Catalog], T],
        config: Config | None = None,
        *,
        name: str = "tree",
        patience: float = math.inf,
    ) -> T:
        """Run `work` on the catalog called `name`, without looking at any note."""
        try:
            make_private(self.cache)
            if name == "tree" and is_newer(other_daemon_version(self.cache)):
                name = "older"  # or the two versions would keep rebuilding one catalog
            with locked(self.cache / f"{name}.lock", patience, self.warn):
                self.tree.require_root()
                config = config or self.config()
                return with_catalog(self.cache / name, config, self.today(), _schema, work)
        except OSError as error:
            raise VaultError(describe(error)) from error

    def forget(self) -> None:
        """Mark the catalog as outdated, so that the next use rebuilds it and the search index."""
        self.as_it_is(outdate)


def open_session(
    root: str | os.PathLike[str],
    *,
    follow_symlinks: bool = False,
    warn: Callable[[str], None] = log_warning,
    progress: Progress = no_progress,
) -> Session:
    real = real_path(os.path.expanduser(root))
    if not real.is_dir():
        cause = "is not a folder" if real.exists() else "does not exist"
        raise VaultError(f"the vault {os.fspath(root)} {cause}")
    cache = cache_folder(real)
    return Session(real, cache, WorkingTree(str(real), follow_symlinks, str(cache)), warn, progress)


def reconcile(
    catalog: Catalog,
    source: Source,
    hints: Collection[str] = (),
    progress: Progress = no_progress,
    *,
    everywhere: bool = True,
    meanwhile: Meanwhile | None = None,
) -> None:
    """Update the catalog in one transaction, from all files or only those at or under `hints`."""
    everywhere = everywhere or catalog.fresh
    listing = source.listing(None if everywhere else hints)
    changes = scan(catalog, listing, hints, everywhere=everywhere)
    ticked = ticks.on_disk(source.root)
    with catalog.transaction():
        if isinstance(source, WorkingTree) and (everywhere or _adds_a_file(catalog, changes)):
            # A change to what git ignores brings a full scan, so other files are as they were.
            stamps = listing
            if not everywhere:
                stamps = stamps_of(catalog, privacy.private(catalog)) | changes.stale
            privacy.store_private(catalog, ignored(catalog, source.root, stamps), changes.removed)
        is_behind = any(changes) or catalog.is_new_day() or catalog.has_new_severities()
        is_behind = is_behind or changed_beside_files(catalog, source.root)
        if not is_behind and ticked == ticks.remembered(catalog):
            return
        from vaultd.pipeline.update import update

        ticks.remember(catalog, ticked)
        update(catalog, source, changes, progress, meanwhile)
        if changes.removed or everywhere:
            privacy.forget_gone(catalog)
    catalog.mark_filled()


def _adds_a_file(catalog: Catalog, changes: Changes) -> bool:
    users = (path for path in changes.stale if layout.top_folder(path) != layout.GENERATED)
    return any(known_digest(catalog, path) is None for path in users)


def config_of(source: Source) -> Config:
    def of_outer(root: Path) -> Config:
        return load_config(root, WorkingTree(str(root)).read_setting, feature_names)

    root = Path(source.root)
    return with_enclosing(load_config(root, source.read_setting, feature_names), root, of_outer)


def feature_names() -> Features:
    from vaultd.features import KINDS, OUTPUTS

    return Features(list(KINDS), [output.name for output in OUTPUTS if output.files])


def _schema() -> str:
    from vaultd.features import CHECKS

    return "".join(check.schema for check in CHECKS)
