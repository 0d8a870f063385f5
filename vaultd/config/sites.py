"""Reads a documentation site's settings as text, without running them.

They may be JavaScript, or YAML with tags that name code, so only plainly written values are seen.
Paths start at the top of the repository, and a folder of pages ends in a slash.
"""

from __future__ import annotations

import fnmatch
import posixpath
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from pathlib import Path
from urllib.parse import unquote

from vaultd import layout
from vaultd.config.generators import GENERATORS, SETTINGS_FILES, Generator
from vaultd.config.patterns import pattern_fault
from vaultd.config.settings import Publisher, matches
from vaultd.text.unicode import decode

_MOST_BYTES = 2**20  # of a settings file
_HOST_SETTINGS = (
    "netlify.toml",
    "vercel.json",
    "_redirects",
    "static/_red*",
    "public/_red*",
    "layouts/*.redirects",
)
_COMMENT = re.compile(r"^[ \t]*(?:#|//|/?\*(?:\*?\s|/)).*| (?:#|//) .*", re.MULTILINE)
_YAML_COMMENT = re.compile(r"(?<!\S)#.*")  # there, a line that starts with `*/` is a wildcard
_YAML = ("yml", "yaml")
_VALUE = (
    r"""["']?[ \t]*[:=][ \t]*"""
    r"""(\[[^\]]{0,9999}\]\.?|[|>]?[-+]?[ \t]*(?:\n+[ \t-].*)+|".*?"|'.*?'|.*)"""
)
_STRING = re.compile(r"""(["'`])(.*?)\1""")
_COMPUTED = re.compile(r"[({]|\.\.\.|!ENV")
_ONLY_STRINGS = re.compile(r"S|\[[\sS,]*\]")  # once each string is replaced by S
_LISTED_PAGE = re.compile(r"<!--.*?(?:-->|\Z)|\][(:] ?<?([^<>\]\n]{1,999}?\.md)\b", re.DOTALL)


@dataclass(frozen=True)
class Site:
    """One site: its generator, and what its settings say."""

    settings: str  # the path of its settings file
    folder: str  # where the generator is run
    name: str  # of the generator
    text: str  # all its settings, less comments, each file after its name
    contents: str = ""  # its list of pages, if it has one, each between two line breaks

    @cached_property
    def generator(self) -> Generator:
        return next(each for each in GENERATORS if each.name == self.name)

    def says(self, pattern: str) -> bool:
        return re.search(pattern, self.text, re.MULTILINE) is not None

    def values(self, key: str) -> list[str]:
        """Return the strings that a setting is given, anywhere. One that is computed is `*`."""
        found: list[str] = []
        for value in re.findall(rf"(?<![\w-])(?:{key}){_VALUE}", self.text, re.MULTILINE):
            if self.settings.endswith(_YAML) and not _COMPUTED.search(value):
                words = re.split(r"[\n,]", value.strip("[]|>"))
                found += filter(None, (word.strip().lstrip("- ").strip("\"'") for word in words))
            else:
                found += (text for _, text in _STRING.findall(value))
                if _COMPUTED.search(value) or not _ONLY_STRINGS.fullmatch(_STRING.sub("S", value)):
                    found.append("*")
        return found

    @cached_property
    def page_folders(self) -> list[tuple[str, str]]:
        """The folders of pages, each with an address that it may have. The main one is first."""
        (first, usual), *others = self.generator.folders
        moved = self._folders_set(self.generator.folder_key)
        # Where each of several plugins has a folder, the usual one may still be in use.
        firsts = [*moved, self._inside(first)] if others or not moved else moved
        folders = [(f, usual) for f in firsts] + [(self._inside(f), at) for f, at in others]
        chosen = [value.strip("/") for value in self.values(self.generator.address_key)]
        return [(f, each) for f, at in folders for each in ([*chosen, at] if at else [at])]

    @cached_property
    def static_folders(self) -> list[str]:
        main = self.page_folders[0][0]
        usual = (
            f"{f.format(pages=main)}/" if "{" in f else self._inside(f)
            for f in self.generator.static
        )
        return [*usual, *self._folders_set(self.generator.static_key)]

    @cached_property
    def bases(self) -> list[str]:
        """The paths that the site may lie under, each with a slash at both ends."""
        paths = (re.sub(r"^\w*:?//[^/]*", "", url) for url in self.values(self.generator.base_key))
        return [f"/{path.strip('/')}/" for path in paths if path.strip("/")]

    @cached_property
    def left_out(self) -> tuple[str, ...]:
        """The gitignore patterns of what is not published. `*` stands for some that are unknown."""
        given = self.values(self.generator.left_out_key)
        if self.says(rf"(?:{self.generator.left_out_key})\s*(?:[,}}]|\Z)"):  # a JavaScript variable
            given.append("*")
        if self.name != "MkDocs":  # the others' are wildcards from the folder of pages
            given = [each if each == "*" else f"/{each.removeprefix('./')}" for each in given]
        return (*self.generator.left_out, *("*" if pattern_fault(p) else p for p in given))

    def pages_of(self, path: str) -> str | None:
        """Return the folder of pages that a path lies in."""
        return _folder_of(path, tuple(folder for folder, _ in self.page_folders))

    def static_of(self, path: str) -> str | None:
        return _folder_of(path, tuple(self.static_folders))

    def prefixes_of(self, folder: str) -> list[str]:
        """Return the addresses that a folder of pages may have."""
        return [at for pattern, at in self.page_folders if _folder_of(folder, (pattern,)) == folder]

    def paths_at(self, address: str) -> list[str]:
        """Return the paths that an address, without its outer slashes, spells in each folder."""
        folders = [*self.page_folders, *((folder, "") for folder in self.static_folders)]
        held = ((f, at) for f, at in folders if address.startswith(at) and "*" not in f)
        return [folder + address[len(at) :].lstrip("/") for folder, at in held]

    def excludes(self, path: str) -> bool:
        """Whether the settings surely keep a file out of the site."""
        known = tuple(pattern for pattern in self.left_out if pattern != "*")
        return matches(known, path[len(self.pages_of(path) or "") :])

    def lists(self, page: str) -> bool:
        """Whether a page is in the site's list of pages, if it has one."""
        inside = page[len(self.pages_of(page) or "") :]
        return not self.contents or f"\n{inside}\n" in self.contents

    def _folders_set(self, key: str) -> list[str]:
        return [self._inside(value) for value in self.values(key) if "*" not in value]

    def _inside(self, folder: str) -> str:
        path = posixpath.join(self.folder, folder.replace("\\", "/"))
        return f"{posixpath.normpath(path)}/".removeprefix("./")


def _folder_of(path: str, folders: tuple[str, ...]) -> str | None:
    """Return the longest start of a path that is one of these folders."""
    found = _any_of(folders).match(path)
    return found and found[0]


@lru_cache(maxsize=256)
def _any_of(folders: tuple[str, ...]) -> re.Pattern[str]:
    longest_first = sorted(folders, key=lambda folder: -folder.count("/"))
    return re.compile("|".join([*map(re.escape, longest_first), "(?!)"]).replace(r"\*", "[^/]*"))


def site_of(
    settings: str, read: Callable[[str], bytes | None], files_in: Callable[[str], Iterable[str]]
) -> Site | None:
    """Return the site that a file holds the settings of, if any."""
    name = max((n for n in SETTINGS_FILES if f"/{settings}".endswith(f"/{n}")), key=len, default="")
    if not name or read(settings) is None:
        return None
    generator, folder = SETTINGS_FILES[name], settings.removesuffix(name)

    def text_of(path: str) -> str:
        return decode((read(path) or b"")[:_MOST_BYTES]).text

    def uncommented(path: str) -> str:
        return (_YAML_COMMENT if path.endswith(_YAML) else _COMMENT).sub("", text_of(path))

    def others() -> Iterator[str]:
        for wildcard in (*generator.more_settings, *_HOST_SETTINGS):
            paths = sorted(files_in(layout.folder_of(folder + wildcard)))
            yield from (p for p in paths if fnmatch.fnmatchcase(p[len(folder) :], wildcard))

    files = dict.fromkeys([settings, *others()])
    text = "\n".join(f"{p[len(folder) :]}\n{uncommented(p)}" for p in files)
    site = Site(settings, folder.rstrip("/"), generator.name, text)
    if generator.contents and (text := text_of(site.page_folders[0][0] + generator.contents)):
        pages = (posixpath.normpath(unquote(path)) for path in _LISTED_PAGE.findall(text) if path)
        site = replace(site, contents="\n".join(["", *sorted(pages), ""]))
    return site if site.says(generator.is_site_if) else None


def sites_in(around: list[Path]) -> Iterator[Site]:
    """Yield the sites of these folders, of which the last is the top of their repository."""
    top = around[-1]

    def read(path: str) -> bytes | None:
        file = top / path
        with suppress(OSError):
            if file.is_file() and file.resolve().is_relative_to(top):
                with file.open("rb") as stream:
                    return stream.read(_MOST_BYTES)
        return None

    def files_in(folder: str) -> Iterator[str]:
        return (file.relative_to(top).as_posix() for file in (top / folder).glob("*"))

    paths = ((f / name).relative_to(top).as_posix() for f in around for name in SETTINGS_FILES)
    return filter(None, (site_of(path, read, files_in) for path in paths))


def publisher_of(around: list[Path]) -> Publisher | None:
    """Return the site that would publish the generated files of the first of these folders."""
    reports = (around[0] / layout.GENERATED).relative_to(around[-1]).as_posix()
    backlinks = reports.removesuffix(layout.GENERATED) + layout.BACKLINKS
    for site in sites_in(around):
        pages, copies = site.pages_of(reports), not site.generator.bundles
        outputs = [f"{reports}/index.report.md", *[backlinks] * copies]
        if pages is not None and not all(map(site.excludes, outputs)):
            unsure = (pattern for sign, pattern in site.generator.may_leave_out if site.says(sign))
            way_down = reports[len(pages) :].removesuffix(layout.GENERATED)
            left_out = (*site.left_out, *unsure)
            dates, expiries = (
                tuple(value.lower() for value in site.values(f"(?i:{key})"))
                for key in ("date|publishDate", "expiryDate")
            )
            drafts = site.generator.has_drafts
            return Publisher(way_down, left_out, drafts, copies, site.contents, dates, expiries)
    return None
