"""Holds the paths of a vault and its private cache, and the callbacks that inform the user."""

from __future__ import annotations

import hashlib
import os
import re
import shutil
import stat
import zlib
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from functools import cache
from pathlib import Path

from vaultd import layout
from vaultd.errors import VaultError
from vaultd.sources.tree import WorkingTree

Progress = Callable[[str, int, int], None]  # the stage, how much is done, out of how much


def no_progress(stage: str, done: int, total: int) -> None:
    """The progress display of callers that want none."""


def log_warning(message: str) -> None:
    import logging

    logging.getLogger("vaultd").warning("%s", message)


@dataclass(frozen=True)
class Workspace:
    root: Path
    cache: Path
    tree: WorkingTree
    warn: Callable[[str], None] = log_warning
    progress: Progress = no_progress
    today: Callable[[], date] = date.today


_OPEN_TO_OTHERS = stat.S_IRWXG | stat.S_IRWXO


def cache_root() -> Path:
    if named := os.environ.get("VAULTD_CACHE_DIR"):
        return Path(os.path.realpath(os.path.expanduser(named)))
    from platformdirs import user_cache_path

    return Path(os.path.realpath(user_cache_path("vaultd", appauthor=False)))


def cache_folder(root: Path) -> Path:
    name = re.sub(r"[^A-Za-z0-9]+", "-", root.name).strip("-")[:32] or "vault"
    folder = cache_root() / f"{name}-{hashlib.sha256(os.fsencode(root)).hexdigest()[:16]}"
    if folder.is_relative_to(root) and layout.is_visible(folder.relative_to(root).as_posix()):
        raise VaultError(f"the cache {folder.parent} is inside the vault; set VAULTD_CACHE_DIR")
    return folder


def make_private(folder: Path) -> None:
    """Make a cache folder that nobody else can write in, since loading the cache unpickles it."""
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        info = folder.lstat()
        if stat.S_ISLNK(info.st_mode):
            raise VaultError(f"the cache {folder} is a symlink; set VAULTD_CACHE_DIR instead")
        if not hasattr(os, "geteuid"):
            return
        if info.st_uid != os.geteuid():
            raise VaultError(f"the cache {folder} belongs to another user; set VAULTD_CACHE_DIR")
        if info.st_mode & _OPEN_TO_OTHERS:
            _reclaim(folder)
    except OSError as error:
        raise VaultError(f"cannot use the cache {folder}: {error.strerror}") from error


def _reclaim(folder: Path) -> None:
    """Empty a cache that others could write in, such as one that came with a clone."""
    with suppress(PermissionError):
        folder.chmod(0o700)
    if not folder.stat().st_mode & _OPEN_TO_OTHERS:  # some disks keep no modes to judge by
        shutil.rmtree(folder)
        folder.mkdir(mode=0o700, exist_ok=True)


@cache
def build_id() -> str:
    """Return a checksum of vaultd's own code and data. The cache is rebuilt when it changes."""
    checksum, folders = 0, [os.path.dirname(os.path.dirname(__file__))]
    while folders:
        with os.scandir(folders.pop()) as entries:
            for entry in sorted(entries, key=lambda entry: entry.name):
                if not entry.is_dir():
                    with open(entry, "rb", buffering=0) as file:
                        checksum = zlib.crc32(file.read(), checksum)
                elif entry.name not in ("__pycache__", "cli", "daemon"):
                    folders.append(entry.path)
    return f"{checksum:08x}"
