"""The settings, and what they mean for a path or a kind of finding."""

from __future__ import annotations

import posixpath
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

from vaultd import layout
from vaultd.config.patterns import filter_matcher, gitignore_matcher
from vaultd.config.vault_files import Coverage
from vaultd.config.wiki import Wiki
from vaultd.model import Kind, Severity
from vaultd.text.unicode import composed

DIALECTS = ("auto", "obsidian", "github")

OptionGroups = Mapping[str, tuple[tuple[str, ...], ...]]


class Features(NamedTuple):
    """The names that the settings may use."""

    kinds: Collection[str]
    outputs: Collection[str]


class Publisher(NamedTuple):
    """A documentation site that has the whole vault among its pages, generated files included."""

    way_down: str  # from its folder of pages to the vault
    left_out: tuple[str, ...]  # gitignore patterns of all that it may leave out
    has_drafts: bool  # so a generated note can keep itself out
    copies: bool  # it serves files that are no pages, such as code
    contents: str = ""  # its list of pages, if it builds only those, as in `Site`
    # The frontmatter keys, beside the usual ones, that say when a page appears and when it goes.
    date_keys: tuple[str, ...] = ()
    expiry_keys: tuple[str, ...] = ()

    def leaves_out(self, path: str) -> bool:
        inside = posixpath.normpath(self.way_down + path)
        is_content = layout.is_note(path) or self.copies
        is_unlisted = (
            self.contents and layout.is_note(path) and f"\n{inside}\n" not in self.contents
        )
        is_out = inside.startswith("../") or not is_content or bool(is_unlisted)
        return is_out or matches(self.left_out, inside)


@dataclass(frozen=True, slots=True)
class Config:
    dialect: str = field(default="auto", repr=False)  # as set; `coverage` has what came of it
    dialect_reason: str = field(default="", repr=False)
    coverage: Coverage = field(default_factory=Coverage)
    wiki: Wiki = field(default_factory=Wiki)
    ignore: tuple[str, ...] = ()
    excluded: tuple[str, ...] = ()  # regular expressions, from Obsidian's settings
    daily_folders: tuple[str, ...] = ()  # likewise
    severities: Mapping[str, Severity | None] = field(default_factory=dict)
    placeholders: Severity | Literal["", "off"] = ""  # if not as any other broken link
    vault_name: str = ""  # as Obsidian knows it, for the addresses in reports
    outputs_off: tuple[str, ...] = ()
    option_groups: OptionGroups = field(default_factory=dict)
    languages: tuple[str, ...] = ()
    semantic: bool = False
    facts_folder: str = "facts"
    many_valued: tuple[str, ...] = ()
    notebooks: str = ""
    draft_idle_days: int = 30
    idle_minutes: float = 5
    after_facts: int = 20
    audit_exclude: tuple[str, ...] = ()  # in lower case
    audit_include: tuple[str, ...] = ()
    # The vaults that this one is a folder of, each with the way down from it, ending in "/".
    enclosing: tuple[tuple[str, Config], ...] = ()
    publisher: Publisher | None = None
    unread_settings: str = ""  # why some that may keep notes from a model are not in force

    def severity_of(self, kind: Kind) -> Severity | None:
        """Return the severity that a kind has in this vault, or None if it is turned off."""
        return self.severities.get(kind.name, kind.severity)

    @property
    def kinds_off(self) -> set[str]:
        return {kind for kind, severity in self.severities.items() if severity is None}

    def ignores(self, path: str) -> bool:
        """Whether a file is never read, though links to it resolve."""
        return matches(self.ignore, path)

    def excludes(self, path: str) -> bool | None:
        """Whether Obsidian excludes a note, which then raises no findings. None if unsure."""
        return filter_matcher(self.excluded)(composed(path)) if self.excluded else False

    def is_source(self, path: str) -> bool:
        """Whether a file is a raw source of a wiki, which is searched and cited but not checked."""
        return self.wiki.is_source(path)

    def cites_source(self, written: str) -> bool:
        """Whether a link's path, as it is written in any folder, leads among the raw sources."""
        return self.is_source(written.lstrip("./"))

    @property
    def is_vault_or_wiki(self) -> bool:
        """Whether the notes are an Obsidian vault or a wiki, and not only a repository's docs."""
        return bool(self.wiki) or not self.coverage.github

    def is_wiki_log(self, path: str) -> bool:
        """Whether a note is the log of a wiki, whose entries say what was true when written."""
        return self.wiki.is_log(path)

    def leaves_alone(self, path: str) -> bool:
        """Whether a file raises no findings because of where it is."""
        # In a repository, packages are not read at all unless the settings ask for them.
        is_installed = not self.coverage.github and layout.is_in_a_dependency(path)
        is_anothers = is_installed or self.is_source(path)
        return is_anothers or self.is_wiki_log(path) or bool(self.excludes(path))

    def agent_of(self, path: str) -> str:
        """Return the agent whose notebook holds `path`, if any."""
        if not self.notebooks:
            return ""
        if not composed(path).lower().startswith(f"{composed(self.notebooks).lower()}/"):
            return ""
        inside = path.split("/")[self.notebooks.count("/") + 1 :]
        return inside[0] if len(inside) > 1 else ""

    def signature(self) -> str:
        """Return a text that changes exactly when the findings of the same files may."""
        return repr(replace(self, idle_minutes=0, after_facts=0))


def matches(patterns: tuple[str, ...], path: str) -> bool:
    """Whether patterns such as those of `.gitignore` cover a path."""
    return bool(patterns) and gitignore_matcher(patterns)(composed(path))
