"""Lists and reads the vault as it is on disk, less the folders of a repository that are skipped."""

from __future__ import annotations

import fnmatch
import os
import re
import stat
import sys
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from itertools import islice
from pathlib import Path

from vaultd import layout
from vaultd.config.vault_files import Coverage, folder_names
from vaultd.errors import ConfigError, VaultError
from vaultd.sources.git import left_off_disk, repository_of
from vaultd.sources.source import (
    BLOCKED,
    EVICTED,
    SKIPPED,
    TARGET_ONLY,
    UNSETTLED,
    Folders,
    UnreadableError,
    cause_of,
    too_large,
)

MAX_SETTING_BYTES = 2**20
_SECOND = 10**9
_SETTING_PATIENCE = 0.5  # seconds, for which a sync tool or a virus scanner may lock a file
_MAX_PATH = 256  # Windows' 260, less what it adds to list a folder
_WINDOWS = sys.platform == "win32"
_BY_DESCRIPTOR = os.scandir in os.supports_fd
_PLACEHOLDER = re.compile(r"\.(.+)\.icloud")  # what macOS 13 and older leave of an evicted file
_EVICTED_STAMP = "0:0:0/0"
_SUBMODULE_PATH = re.compile(r'^[ \t]*path[ \t]*=[ \t]*"?([^"\r\n]*[^"\s/])', re.MULTILINE)
_LEAVES = "it is a symlink that leaves the vault; pass --follow-symlinks to follow it"


class SettingBusyError(ConfigError):
    """A settings file cannot be read now. No event need say when it can."""


@dataclass(frozen=True)
class WorkingTree:
    root: str  # a real path
    follow_symlinks: bool = False
    cache: str = ""  # the real path of vaultd's cache, which may lie in the repository
    coverage: Coverage = field(default_factory=Coverage)
    well_spelled: frozenset[str] = frozenset()  # paths that need no look at their folders' names
    _device: int | None = None  # that the root was first seen on

    def __post_init__(self) -> None:
        if self._device is None:
            with suppress(OSError):
                object.__setattr__(self, "_device", os.stat(self.root).st_dev)

    def covering(self, coverage: Coverage) -> WorkingTree:
        return replace(self, coverage=coverage)

    def on_disk(self, path: str) -> str:
        return self.coverage.on_disk(self.root, path)

    def lists(self, path: str) -> bool:
        return self.coverage.lists(path) and not f"{path}/".startswith(self._unlisted)

    @cached_property
    def _unlisted(self) -> tuple[str, ...]:
        top = os.path.normpath(self.on_disk(self.coverage.from_vault("")))
        if not self.cache or not is_within(self.cache, top):
            return ()
        from_top = os.path.relpath(self.cache, top).replace(os.sep, "/")
        return (f"{self.coverage.from_vault(from_top)}/",)

    def require_root(self) -> None:
        """Raise if the root has gone, which must never look as if every note was deleted."""
        try:
            with os.scandir(self.root) as entries:
                # An empty folder on another device is a bare mount point.
                mounted = os.stat(self.root).st_dev == self._device or any(entries)
        except (FileNotFoundError, NotADirectoryError):
            mounted = False
        except OSError as error:
            raise VaultError(f"cannot read the vault {self.root}: {error.strerror}") from error
        if not mounted or os.path.realpath(self.root) != self.root:
            raise VaultError(f"the vault {self.root} has been moved, removed or unmounted")

    def listing(self, scopes: Collection[str] | None) -> dict[str, str]:
        scan, folders = _Scan(self), Folders(self.root)
        scan.stamps.update(dict.fromkeys(self._left_off_disk(scopes), TARGET_ONLY))
        if scopes is None:
            scan.folders += "", *self.coverage.folders_above
            scopes = layout.INBOXES
        for scope in scopes:
            if self._is_listed(scope) and (scope in self.well_spelled or folders.lists(scope)):
                scan.add_scope(scope)
        stamps = scan.run()
        self.require_root()
        if "" in stamps:
            raise VaultError(f"cannot read the vault {self.root}: {stamps[''].lstrip(BLOCKED)}")
        return stamps

    def _left_off_disk(self, scopes: Collection[str] | None) -> Iterator[str]:
        """Yield the files that a sparse checkout leaves out. Links and references may name them."""
        folders = ("",) if scopes is None else tuple(f"{scope}/" for scope in scopes)
        elsewhere = self.coverage.repository
        paths = left_off_disk(Path(elsewhere or self.root))
        for path in map(self.coverage.from_vault, paths) if elsewhere else paths:
            is_generated = path.partition("/")[0] == layout.GENERATED
            if f"{path}/".startswith(folders) and self.lists(path) and not is_generated:
                yield storable(path)

    def read(self, path: str, limit: int) -> bytes | None:
        # Non-blocking, in case a FIFO has taken the file's place since the scan.
        flags = os.O_RDONLY | getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_BINARY", 0)
        if not self.follow_symlinks:
            flags |= getattr(os, "O_NOFOLLOW", 0)

        def opener(name: str, _: int) -> int:
            return os.open(name, flags)

        try:
            with open(self.on_disk(path), "rb", 0, opener=opener) as file:
                info = os.fstat(file.fileno())
                if not stat.S_ISREG(info.st_mode):
                    raise UnreadableError("it is not a regular file")
                if info.st_size > limit:
                    raise too_large(info.st_size, limit)
                return file.readall()
        except (FileNotFoundError, NotADirectoryError, IsADirectoryError):
            self.require_root()
            if _has_placeholder(self.root, path):
                raise UnreadableError(EVICTED) from None
            return None
        except OSError as error:
            raise UnreadableError(cause_of(error)) from error

    def read_setting(self, path: str) -> bytes | None:
        """Return a settings file, or None. One that cannot be read is an error, never absent."""
        deadline = time.monotonic() + _SETTING_PATIENCE
        while True:
            try:
                return self._read_setting(path)
            except (FileNotFoundError, NotADirectoryError):
                return None
            except (OSError, UnreadableError) as error:
                if isinstance(fault := error.__cause__ or error, OSError):
                    if time.monotonic() > deadline:
                        raise SettingBusyError(
                            f"{path}: cannot be read: {cause_of(fault)}"
                        ) from error
                elif path == layout.CONFIG:
                    raise ConfigError(f"{path}: cannot be read: {error}") from error
                else:
                    return None
            time.sleep(0.05)

    def _read_setting(self, path: str) -> bytes | None:
        os.lstat(file := os.path.join(self.root, path))
        real = os.path.realpath(file)
        if not self.follow_symlinks and not self.holds(real):
            raise UnreadableError(_LEAVES)
        if os.path.isdir(real) or (os.path.islink(file) and not os.path.exists(real)):
            raise UnreadableError("it is not a regular file")
        return self.read(real, MAX_SETTING_BYTES)

    def modified(self, path: str) -> float:
        try:
            return os.stat(self.on_disk(path)).st_mtime
        except OSError:
            return time.time()

    def holds(self, real_path: str) -> bool:
        return is_within(real_path, self.root)

    def _is_listed(self, path: str) -> bool:
        """Whether a full scan would come to `path`."""
        folder = os.path.normpath(self.on_disk(layout.folder_of(path)))
        real = os.path.realpath(folder)
        if real != folder and (not self.follow_symlinks or self.holds(real)):
            return False
        return self.lists(path)


@dataclass(eq=False, repr=False)
class _Scan:
    """Walks the disk once, and gives each file its stamp."""

    tree: WorkingTree
    now: int = field(default_factory=time.time_ns)
    folders: list[str] = field(default_factory=list)  # still to be listed
    stamps: dict[str, str] = field(default_factory=dict)

    @cached_property
    def skipped(self) -> Skipped:
        return Skipped(self.tree.root, self.tree.coverage)

    @cached_property
    def submodules(self) -> set[str]:
        """Return the submodules' paths. One that is not checked out is only an empty folder."""
        coverage = self.tree.coverage
        with suppress(UnreadableError):
            file = coverage.from_vault(".gitmodules")
            data = self.tree.read(file, MAX_SETTING_BYTES) if coverage.github else None
            return set(map(coverage.from_vault, _SUBMODULE_PATH.findall(os.fsdecode(data or b""))))
        return set()

    def add_scope(self, path: str) -> None:
        """Add a file or folder, unless a full scan would stop short of it."""
        for folder in reversed(list(layout.folders_of(path))):
            is_there = os.path.isdir(self.tree.on_disk(folder))
            if is_there and self.tree.lists(folder) and folder in self.skipped:
                self.stamps[folder] = SKIPPED
                return
        self.add(path)

    def run(self) -> dict[str, str]:
        while self.folders:
            folder = self.folders.pop()
            try:
                self._list(folder)
            except OSError as error:
                self._add_fault(folder, error)
        return self.stamps

    def _list(self, folder: str) -> None:
        prefix = folder and f"{folder}/"
        is_plain = folder not in layout.INBOXES and layout.is_visible(folder)
        with _entries(self.tree.on_disk(folder)) as entries:
            for entry in entries:
                path = prefix + entry.name
                # Only these names can be invisible, and the full test is too slow for every file.
                if (is_plain and entry.name[0] not in "._") or self.tree.lists(path):
                    self.add(path, entry)
                elif (evicted := _PLACEHOLDER.fullmatch(entry.name)) and self.tree.lists(
                    prefix + evicted[1]
                ):
                    self.add(prefix + evicted[1])

    def add(self, path: str, entry: os.DirEntry[str] | None = None) -> None:
        if _WINDOWS and path.endswith((".", " ")):  # which Windows drops, to open another file
            self.stamps[storable(path)] = f"{BLOCKED}its name ends in a dot or a space"
            return
        try:
            if entry and _BY_DESCRIPTOR:
                info = entry.stat(follow_symlinks=False)
            else:  # on Windows, an entry's own answer lags behind and has no inode
                info = os.lstat(self.tree.on_disk(path))
            if not path.isascii() and (spelled := storable(path)) != path:
                self.stamps[spelled] = f"{BLOCKED}its name is not valid UTF-8"
            elif stat.S_ISREG(info.st_mode):
                self.stamps[path] = self._stamp(info)
            elif stat.S_ISLNK(info.st_mode) or _is_junction(info):
                self._add_symlink(path)
            else:
                self._add_other(path, info)
        except OSError as error:
            self._add_fault(path, error)

    def _add_fault(self, path: str, error: OSError) -> None:
        if not isinstance(error, (FileNotFoundError, NotADirectoryError)):
            self.stamps[storable(path)] = BLOCKED + cause_of(error)
        elif _has_placeholder(self.tree.root, path):
            self.stamps[storable(path)] = _EVICTED_STAMP
        elif _WINDOWS and len(os.path.normpath(self.tree.on_disk(path))) >= _MAX_PATH:
            # Unless long paths are turned on, Windows lists it and then says that it is not there.
            self.stamps[storable(path)] = f"{BLOCKED}its path is too long for Windows"

    def _add_other(self, path: str, info: os.stat_result) -> None:
        if stat.S_ISDIR(info.st_mode):
            self._add_folder(path)
        elif stat.S_ISREG(info.st_mode):
            self.stamps[path] = self._stamp(info)
        elif layout.is_note(path):
            self.stamps[path] = f"{BLOCKED}it is not a regular file"

    def _add_folder(self, path: str) -> None:
        if path in self.skipped:
            self.stamps[path] = SKIPPED
            return
        self.folders.append(path)
        if path in self.submodules:
            self.stamps[path] = TARGET_ONLY

    def _add_symlink(self, path: str) -> None:
        real = os.path.realpath(self.tree.on_disk(path))
        if self.tree.coverage.github and not self._may_lead_to_notes(path, real):
            self.stamps[path] = TARGET_ONLY
        elif not self.tree.holds(real) and not self.tree.follow_symlinks:
            self.stamps[path] = BLOCKED + _LEAVES
        elif not os.path.exists(real):
            self.stamps[path] = f"{BLOCKED}it is a symlink that leads nowhere, or in a loop"
        elif self.tree.holds(real):
            # Its content is already read under the real name.
            if os.path.isfile(real):
                self.stamps[path] = TARGET_ONLY
        elif self._loops(path, real):
            self.stamps[path] = f"{BLOCKED}it is a symlink to a folder that contains it"
        else:
            self._add_other(path, os.stat(real))

    def _may_lead_to_notes(self, path: str, real: str) -> bool:
        """Whether a symlink matters to the notes. Build tools leave many that are no fault."""
        is_followed = self.tree.follow_symlinks and not self.tree.holds(real)
        return self.tree.coverage.holds(path) and (is_followed or layout.is_note(path))

    def _loops(self, path: str, real: str) -> bool:
        while path:
            path = layout.folder_of(path)
            if is_within(os.path.realpath(self.tree.on_disk(path)), real):
                return True
        return False

    def _stamp(self, info: os.stat_result) -> str:
        # On Windows, `st_ctime` is when the file was made.
        changed = info.st_mtime_ns if _WINDOWS else info.st_ctime_ns
        stamp = f"{info.st_size}:{info.st_mtime_ns}:{info.st_ino}/{changed}"
        # A clock tick is a few milliseconds, or two seconds on a disk that keeps no fractions.
        tick = _SECOND // 20 if changed % _SECOND else 2 * _SECOND
        return f"{stamp}{UNSETTLED}{self.now}" if abs(self.now - changed) < tick else stamp


@contextmanager
def _entries(folder: str) -> Iterator[Iterator[os.DirEntry[str]]]:
    """List a folder, by descriptor where possible, which spares each `stat` its path's walk."""
    if sys.platform == "win32" or not _BY_DESCRIPTOR:
        with os.scandir(folder) as entries:
            yield entries
        return
    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
    try:
        with os.scandir(descriptor) as entries:
            yield entries
    finally:
        os.close(descriptor)


def _has_placeholder(root: str, path: str) -> bool:
    folder, name = layout.folder_of(path), layout.file_name(path)
    return os.path.isfile(os.path.join(root, folder, f".{name}.icloud"))


def storable(path: str) -> str:
    """Return `path` with any bytes that are not UTF-8 spelled out, as `\\xff`."""
    return os.fsencode(path).decode("utf-8", "backslashreplace")


def is_within(path: str, folder: str) -> bool:
    return os.path.join(path, "").startswith(os.path.join(folder, ""))


def _is_junction(info: os.stat_result) -> bool:
    if sys.platform == "win32":
        return info.st_reparse_tag == stat.IO_REPARSE_TAG_MOUNT_POINT
    return False


@dataclass(frozen=True, eq=False, repr=False)
class Skipped:
    """Holds the folders of a repository that are neither read nor watched, for one walk.

    Git is asked at most once, and only if a folder depends on it.
    """

    root: str
    coverage: Coverage

    def __contains__(self, folder: str) -> bool:
        coverage = self.coverage
        names = coverage.past_included(folder)
        if not coverage.github or not names or coverage.leads_to_included(folder):
            return False
        if self._is_unwanted(folder):
            return True
        # Beside what `include` names in an unwanted folder, nothing is wanted.
        passed = islice(layout.folders_of(folder), len(names) - 1 if coverage.include else 0)
        return any(self._is_unwanted(f) for f in passed if coverage.leads_to_included(f))

    def _is_unwanted(self, folder: str) -> bool:
        names = self.coverage.past_included(folder)
        if self._is_worktree(folder):
            return True
        if not self.coverage.holds(folder):  # so no note is lost
            return self._is_home or self._is_ignored(folder) or self._is_under_ignored(folder)
        if _is_named("dependency")(names[-1]) and self._is_beyond_git(folder):
            return True
        # Git names the folders inside `dist/`, and not `dist/` itself, if that has a tracked file.
        return any(map(_is_tool_folder, names)) and self._is_ignored(folder)

    def _is_ignored(self, folder: str) -> bool:
        if self._ignored is None:
            return bool(_is_named("dependency")(layout.file_name(folder)))
        return self.coverage.from_top(folder) in self._ignored

    def _is_under_ignored(self, folder: str) -> bool:
        ignored = self._ignored or frozenset()
        return not ignored.isdisjoint(layout.folders_of(self.coverage.from_top(folder)))

    def _is_beyond_git(self, folder: str) -> bool:
        """Whether git says nothing of it, as it is in an ignored folder or another repository."""
        markers = (self._on_disk(f"{above}/.git") for above in layout.folders_of(folder))
        return self._is_under_ignored(folder) or any(map(os.path.lexists, markers))

    def _is_worktree(self, folder: str) -> bool:
        """Whether it is a second checkout, as agents make, which would double every note."""
        marker = self._on_disk(f"{folder}/.git")
        if os.path.isfile(marker):
            with suppress(OSError), open(marker, "rb") as file:
                return re.search(rb"/worktrees/[^/]+$", file.read(4096)) is not None
        return False

    def _on_disk(self, path: str) -> str:
        return self.coverage.on_disk(self.root, path)

    @cached_property
    def _is_home(self) -> bool:
        """Whether the working tree is the whole home folder, as with dotfiles."""
        top = self._on_disk(self.coverage.from_vault(""))
        return os.path.normpath(top) == os.path.realpath(os.path.expanduser("~"))

    @cached_property
    def _ignored(self) -> frozenset[str] | None:
        """Return the folders that git ignores, from the top, or None if git cannot say."""
        words = "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"
        try:
            repository = repository_of(Path(self.coverage.repository or self.root))
            scope = [f":(literal){repository.prefix}"] if self._is_home else []
            paths = os.fsdecode(repository.run(*words, "--", *scope)).split("\0")
        except VaultError:
            return None
        # Git also names a folder that merely holds nothing but ignored files, and then those.
        opened = {layout.folder_of(path.rstrip("/")) for path in paths}
        folders = (path[:-1] for path in paths if path.endswith("/"))
        whole = (f for f in folders if f not in opened or _is_tool_folder(layout.file_name(f)))
        spelled = map(repository.in_vault, whole)
        return frozenset(
            spelled if self.coverage.repository else map(self.coverage.from_top, spelled)
        )


def _is_tool_folder(name: str) -> bool:
    return bool(_is_named("dependency")(name) or _is_named("build")(name))


@cache
def _is_named(kind: str) -> Callable[[str], object]:
    return re.compile("|".join(map(fnmatch.translate, folder_names(kind)))).match
