"""Tells whether a vault is a wiki with raw sources, and which of its files are which."""

from __future__ import annotations

import os
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from vaultd import layout
from vaultd.text.unicode import composed

_RAW, _PAGES, _INDEX, _LOG = ("raw", "_raw"), "wiki", "index.md", "log.md"


@dataclass(frozen=True)
class Wiki:
    """A vault's folders of raw sources. A vault with none is no wiki, and has no index or log."""

    sources: tuple[str, ...] = ()
    reason: str = field(default="", repr=False, compare=False)
    is_set: bool = field(default=False, repr=False)  # by the settings, and not detected
    has_page_folder: bool = False  # a `wiki*` folder was detected

    def __bool__(self) -> bool:
        return bool(self.sources)

    def is_source(self, path: str) -> bool:
        return bool(self) and _folded(path).startswith(self._prefixes)

    def is_log(self, path: str) -> bool:
        return self._is_at_the_top(path, _LOG)

    def is_index(self, path: str) -> bool:
        return self._is_at_the_top(path, _INDEX)

    def is_among_pages(self, path: str) -> bool:
        """Whether a file is at any depth of a `wiki*` folder that lies beside the sources."""
        return any(map(self._holds_pages, layout.folders_of(_folded(path))))

    def is_beside_pages(self, path: str) -> bool:
        """Whether a note is a working file of a wiki, outside the folder that its pages have."""
        return self.has_page_folder and not (self.is_among_pages(path) or self.is_index(path))

    def _holds_pages(self, folder: str) -> bool:
        is_named = layout.file_name(folder).startswith(_PAGES)
        return is_named and layout.folder_of(folder) in self._homes

    def _is_at_the_top(self, path: str, name: str) -> bool:
        """Whether a file of that name lies beside the sources, or in a `wiki*` folder that does."""
        if not self or layout.file_name(path).lower() != name or self.is_source(path):
            return False
        folder = layout.folder_of(_folded(path))
        return folder in self._homes or self._holds_pages(folder)

    @cached_property
    def _homes(self) -> frozenset[str]:
        """Return the top of the vault and each parent of a folder of sources, in lower case."""
        return frozenset(["", *(layout.folder_of(_folded(folder)) for folder in self.sources)])

    @cached_property
    def _prefixes(self) -> tuple[str, ...]:
        return tuple(f"{_folded(folder)}/" for folder in self.sources)


def as_set(sources: tuple[str, ...]) -> Wiki:
    return Wiki(sources, f"`sources` in {layout.CONFIG} says so", is_set=True)


def detect_wiki(root: Path, known: Wiki) -> Wiki:
    """Return the wiki that the names at the top of the vault show, unless the settings say.

    Like the dialect, it goes by the disk even for a commit, so that two states are judged alike
    and sources that git ignores still count.
    """
    if known.is_set:
        return known
    try:
        names = sorted(os.listdir(root))
    except OSError:
        return Wiki()
    raw = tuple(name for name in names if name.lower() in _RAW and os.path.isdir(root / name))
    if not raw:
        return Wiki()
    for name in names:
        if name.lower().startswith(_PAGES) and os.path.isdir(root / name):
            return Wiki(raw, f"the vault has {raw[0]}/ and {name}/", has_page_folder=True)
    if {_INDEX, _LOG} <= set(map(str.lower, names)):
        return Wiki(raw, f"the vault has {raw[0]}/, {_INDEX} and {_LOG}")
    return Wiki()


def _folded(path: str) -> str:
    return composed(path).lower()
