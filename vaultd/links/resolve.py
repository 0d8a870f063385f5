"""Works out which file a link means, by Obsidian's rules and by GitHub's."""

from __future__ import annotations

import posixpath
import re
import unicodedata
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from vaultd import layout
from vaultd.config.vault_files import Coverage
from vaultd.notes.model import Link

_LAST = chr(0x10FFFF)  # sorts after anything that follows a prefix
_MOST_RIVALS = 4

# A file is shown at /OWNER/REPOSITORY/blob/BRANCH/PATH, so two steps above the top lie its other
# pages, and above those, other repositories.
_OTHER_PAGE = re.compile(
    r"(?:\.\./){2,}(?:[^/.]+/){0,2}(?:actions|blob|compare|raw|releases|tree|wiki)/.*"
    r"|\.\./\.\.(?:/\.\.)*(?:/[^/.]+)*"
)


class Resolution(NamedTuple):
    target: str | None
    rivals: tuple[str, ...] = ()  # some other files that a person could equally have meant


def fold(text: str) -> str:
    """Return the form in which names are compared.

    It is lowercase, not case folded: "ß" is not "ss".
    """
    if text.isascii():
        return text.lower()
    return unicodedata.normalize("NFC", text).replace("\xa0", " ").replace("\u202f", " ").lower()


def lookup_name(path: str) -> str:
    """Return the key that a link's path shares with every file it could resolve to."""
    # A capital sigma lowercases differently once ".md" follows it.
    name = fold(path.rpartition("/")[2]).replace("ς", "σ")
    end = len(name)
    while name.endswith(".md", 0, end):
        end -= 3
    return name[:end]


def is_placeholder(link_path: str) -> bool:
    """Whether a template will fill the path in.

    Templater code may lack its "%>", since a link's path ends at a pipe or "#".
    """
    return "<%" in link_path or "}}" in link_path.partition("{{")[2]


class Candidates(tuple[str, ...]):
    """Holds the paths with one `lookup_name`, and indexes them: there may be 5,000 `index.md`."""

    @cached_property
    def by_file_name(self) -> dict[str, _Namesakes]:
        groups: dict[str, _Namesakes] = defaultdict(_Namesakes)
        for folded, path in sorted((fold(path), path) for path in self):
            groups[folded.rpartition("/")[2]].paths.setdefault(folded, []).append(path)
        return groups


@dataclass(slots=True, eq=False, repr=False)
class _Namesakes:
    paths: dict[str, list[str]] = field(default_factory=dict)  # by folded path, both in order
    _endings: dict[str, list[str]] = field(default_factory=dict)

    def ending_in(self, link: str) -> list[str]:
        """Return the folded paths that end in `link`, in order."""
        if link not in self._endings:
            self._endings[link] = [folded for folded in self.paths if folded.endswith(link)]
        return self._endings[link]


def resolve(link_path: str, source: str, candidates: Sequence[str]) -> Resolution:
    """Return the file that Obsidian opens for a link in the note `source`.

    `candidates` are all the vault's paths with the link's `lookup_name`, in any order.
    """
    if not link_path:
        return Resolution(source)
    if len(candidates) == 1 and fold(layout.file_name(candidates[0])) == fold(f"{link_path}.md"):
        return Resolution(candidates[0])  # as most links are, and the steps below would agree
    link, named = _files_named(link_path, candidates)
    if named is None:
        return Resolution(None)

    folder = fold(source.rpartition("/")[0])
    anchored = link.startswith(("/", "./", "../"))
    link = joined(folder, link).removeprefix("/")
    next_door = f"{folder}/{link}"
    if link in named.paths:
        target, *twins = named.paths[link]
        siblings = [] if anchored else named.paths.get(next_door, [])
        return Resolution(target, tuple(sorted(twins + siblings)))
    matches = [] if link_path.startswith("/") else named.ending_in(link)
    if not matches:
        return Resolution(None)

    nearest = (
        matches[bisect_left(matches, folder) : bisect_left(matches, folder + _LAST)] or matches
    )
    best = min(nearest, key=len)  # the first of the shortest, so ties go alphabetically
    target = named.paths[best][0]
    # Nobody doubts a link to the file next door, or reads "work/Plan" as "homework/Plan".
    plausible = [best] if best == next_door and not anchored else nearest
    namesakes = (p for each in plausible if each.endswith(f"/{link}") for p in named.paths[each])
    rivals = islice((path for path in namesakes if path != target), _MOST_RIVALS)
    return Resolution(target, tuple(sorted(rivals)))


def _files_named(link_path: str, candidates: Sequence[str]) -> tuple[str, _Namesakes | None]:
    """Return the folded link, with ".md" if it needs it, and the files so named."""
    indexed = candidates if isinstance(candidates, Candidates) else Candidates(candidates)
    for link in (fold(link_path), fold(link_path + ".md")):
        name = link.rpartition("/")[2]
        if "." in name and name in indexed.by_file_name:
            return link, indexed.by_file_name[name]
    return link, None


def joined(folder: str, link: str) -> str:
    """Apply the leading "./" and "../" segments, stopping at the vault root."""
    if not link.startswith(("./", "../")):
        return link
    parents, segments = folder.split("/") if folder else [], link.split("/")
    used = 0
    while segments[used] in (".", "..") and used < len(segments) - 1:
        if segments[used] == "..":
            del parents[-1:]
        used += 1
    return "/".join(parents + segments[used:])


def follows_github(link: Link, coverage: Coverage) -> bool:
    return coverage.github and link.style in ("markdown", "reference", "html")


def sought_by(link_path: str, source: str, coverage: Coverage) -> str:
    """Return the path, from the repository's top, at which GitHub looks for a link's file.

    It starts with `..` if it leaves the repository.
    """
    folder = "" if link_path.startswith("/") else coverage.prefix + layout.folder_of(source)
    path = posixpath.normpath(posixpath.join(folder, link_path.lstrip("/")))
    return "" if path == "." else path


def is_address(link_path: str) -> bool:
    """Whether a link names a page as a browser does, and not a file."""
    return link_path.endswith(("/", ".html")) or not re.search(r"\.[A-Za-z]\w*$", link_path)


def is_other_github_page(sought: str) -> bool:
    """Whether the path is an address such as `../../issues`, which no file stands for."""
    return _OTHER_PAGE.fullmatch(sought) is not None


def link_lookup_name(link: Link, source: str, coverage: Coverage) -> str:
    """Return the lookup name that a link is filed under."""
    if link.path and follows_github(link, coverage):
        return lookup_name(sought_by(link.path, source, coverage))
    return lookup_name(link.path or source)


def github_path_to(target: str, source: str, coverage: Coverage, like: Link) -> str:
    """Return the path to write in `source` to reach `target`, in the manner of `like`."""
    if not like.path and target == source:
        return ""
    if coverage.repository and target.startswith("../"):
        return coverage.from_top(target)  # no relative path leads there from a vault outside it
    target = coverage.from_top(target)
    if like.path.startswith("/"):
        return f"/{target}"
    path = relative(target, coverage.from_top(source))
    # Without "./", a colon would make it an address.
    return path if like.path.startswith("./") or ":" in path else path.removeprefix("./")


def relative(target: str, source: str) -> str:
    """Return the path from the folder of `source` to `target`, starting with a dot."""
    here, there = source.split("/")[:-1], target.split("/")
    while here and len(there) > 1 and here[0] == there[0]:
        del here[0], there[0]
    return ("../" * len(here) or "./") + "/".join(there)


def folders_named(path: str) -> list[str]:
    return [name for name in path.rstrip("/").split("/")[:-1] if name not in ("", ".", "..")]


def shared_folders(link: Link, path: str) -> int:
    """Count the folders that a link's path and a file's have alike, back from the name."""
    return _alike_at_the_end(folders_named(link.path), folders_named(path))


def _alike_at_the_end(one: Sequence[str], other: Sequence[str]) -> int:
    pairs = enumerate(zip(reversed(one), reversed(other), strict=False))
    return next((at for at, (a, b) in pairs if fold(a) != fold(b)), min(len(one), len(other)))


def differing_starts(one: str, other: str) -> tuple[str, str]:
    """Return the folders of two paths, less those that they have alike at the end."""
    a, b = folders_named(one), folders_named(other)
    shared = _alike_at_the_end(a, b)
    return "/".join(a[: len(a) - shared]), "/".join(b[: len(b) - shared])
