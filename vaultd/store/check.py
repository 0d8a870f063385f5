"""Defines a check: the steps that one feature adds to each update. `features.py` lists them."""

from __future__ import annotations

from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Generic, NamedTuple, TypeVar

from vaultd import layout
from vaultd.config.settings import Config
from vaultd.model import Kind
from vaultd.store.catalog import Catalog

if TYPE_CHECKING:
    from vaultd.notes.model import Note

T = TypeVar("T")


class File(NamedTuple):
    """A file that was looked at again."""

    path: str
    stamp: str  # if the file is gone, the last stamp that it had
    known: str | None  # the digest that the catalog had for it
    digest: str | None  # None if it is gone
    data: bytes | None = None  # the new content of a file that is read, but is not a note
    fault: str = ""  # why it cannot be read
    modified: str = ""  # the day a draft was last written; no other note depends on its age


@dataclass(slots=True, eq=False, repr=False)
class RepositoryChanges:
    """What changed in the repository, by paths from its top. Empty in the Obsidian dialect."""

    read: Callable[[str], bytes | None]  # a file's content, in the state that is being indexed
    ignored: Callable[[Collection[str]], set[str]]  # those that git ignores and does not track
    written: set[str] = field(default_factory=set)  # files that came, went or may have changed
    names: set[str] = field(default_factory=set)  # files and folders that came or went
    closed: set[str] = field(default_factory=set)  # paths that became or ceased to be "closed"
    has_new_ignores: bool = False  # a .gitignore says something new
    code_names: set[str] = field(default_factory=set)  # names that source files gained or lost


@dataclass(slots=True, eq=False, repr=False)
class Touched:
    """What one update changed. Each check reads it to learn what it has to derive again."""

    repository: RepositoryChanges
    read: Callable[[str], bytes | None]  # a file of the vault, in the state that is being indexed
    root: str  # the vault's folder on disk
    new_day: bool = False  # since the last update
    set_aside: bool = False  # the findings that verdicts replace have to be chosen again
    files: list[FileChange] = field(default_factory=list)
    names: set[str] = field(default_factory=set)  # names whose files came, went or changed standing
    anchors: set[str] = field(default_factory=set)  # names whose headings or blocks changed
    spellings: set[str] = field(default_factory=set)  # spelling keys of names that came or went
    links: set[tuple[str, str]] = field(default_factory=set)  # as (source, name)
    edges: set[tuple[bool, str]] = field(default_factory=set)  # as (resolved, target)
    neighbours: set[str] = field(default_factory=set)  # notes that may be or stop being orphans
    topics: set[tuple[str, str]] = field(default_factory=set)  # as (check, topic)
    origins: set[str] = field(default_factory=set)  # whose standing or ties to others changed
    verdicts: set[str] = field(default_factory=set)  # the verdict files that came or went
    subjects: set[str] = field(default_factory=set)  # whose facts changed
    briefs: set[str] = field(default_factory=set)  # subjects whose briefs may have changed
    declarations: bool = False  # a note changed what it declares about its own standing


class FileChange(NamedTuple):
    path: str
    old: str | None  # its digest before, if it existed
    new: str | None
    identity: str  # of a file that came or went: the part of its stamp that a rename keeps
    title: str


@dataclass(frozen=True, eq=False, repr=False)
class Check(Generic[T]):
    """A feature's steps, each optional. All but `extract` run in the update's one transaction."""

    name: str
    kinds: tuple[Kind, ...] = ()
    schema: str = ""  # the SQL that makes its tables
    # Takes what the check needs from a changed note. It must be pure, as a worker may run it.
    extract: Callable[[Note, Config], T] | None = None
    # Stores each file that came, changed or went. Only an existing note has an extract, and a
    # new note whose extract is empty is passed over.
    store: Callable[[Catalog, Touched, File, T | None], None] | None = None
    # Runs once all files are stored, and derives again whatever `Touched` names.
    recheck: Callable[[Catalog, Touched], None] | None = None
    # Picks out files that are messages to vaultd. This check stores only those, and no other does.
    owns: Callable[[str], bool] | None = None


def is_quiet(note: Note, config: Config) -> bool:
    """Whether a note raises no findings. A conflict copy raises only that it is one."""
    return is_left_alone(note, config) or bool(layout.original_of_conflict_copy(note.path))


def is_left_alone(note: Note, config: Config) -> bool:
    """Whether the owner wants no word of a note: it opts out, is excluded, or is never edited."""
    return note.opt_out == "ignore" or config.leaves_alone(note.path)
