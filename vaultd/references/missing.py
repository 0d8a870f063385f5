"""Decides whether the repository has what a note names, and what the note may have meant.

A note writes a path from wherever its author stood, so a path counts as there when any file's
path ends with it. One that is not there is reported only if it is plainly this repository's.
"""

from __future__ import annotations

import posixpath
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from fnmatch import fnmatchcase
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple, Protocol

from vaultd.references.declarations import SCRIPT
from vaultd.references.manifests import ANY, Manifest, Requirement, package_name
from vaultd.references.mentions import (
    Reference,
    describes_project,
    extension,
    is_file_name,
    is_listed,
    is_placeholder,
)
from vaultd.text.languages import word_list

_DOTS = re.compile(r"\A(?:\.\.?/)+")
_SEVERAL_WORDS = re.compile(r"[^\W_][_-][^\W_]|[a-z][A-Z]")
_DIGITS = re.compile(r"\d+")
_DRAWS = 0.75  # with this share of its entries present, a tree is of this repository
_MOST_PLACES = 50  # that are tried for one name, such as "src" in a monorepo
_ALIKE = 85  # of 100, for a name to be suggested


class Paths:
    """Holds paths, and looks them up by any ending that a note might write."""

    def __init__(self, paths: Iterable[str]) -> None:
        self.paths = frozenset(paths)
        self._by_ending: dict[str, list[str]] = defaultdict(list)
        for path in sorted(self.paths):
            whole = path.rstrip("/").lower()
            # A module may be named without its extension.
            for spelling in dict.fromkeys((whole, posixpath.splitext(whole)[0])):
                if spelling == whole or not is_file_name(spelling):
                    names = spelling.split("/")
                    for start in range(len(names)):
                        self._by_ending["/".join(names[start:])].append(path)

    def ending_in(self, ending: str) -> list[str]:
        return self._by_ending.get(_DOTS.sub("", ending).rstrip("/").lower(), [])[:_MOST_PLACES]

    def has(self, path: str) -> bool:
        """Whether one of them is this whole path, in any case, with or without its extension."""
        whole = path.rstrip("/").lower()
        found = self._by_ending.get(whole, [])
        return any(each.rstrip("/").count("/") == whole.count("/") for each in found)

    @cached_property
    def made_from_templates(self) -> frozenset[str]:
        """Return the names that these are templates for: `a.json` for `a.example.json`."""
        marks = word_list("template marks")
        split = (_name(path).split(".") for path in self.paths)
        marked = (parts for parts in split if not marks.isdisjoint(parts[1:]))
        return frozenset(".".join(p for p in parts if p not in marks) for parts in marked)


class Fate(NamedTuple):
    """Says what became of something that the repository once had."""

    commit: str  # that removed it; empty if HEAD still has it
    successor: str = ""  # its new name, or where a file is in HEAD, if git shows that
    file: str = ""  # that declared a name
    line: str = ""  # its declaration, if HEAD still has it
    is_old: bool = False  # it went so long ago that a page which still names it may mean another


class Repository(Protocol):
    """Answers a checker's questions. Paths start at the top, and a folder's ends in "/"."""

    has_code: bool

    def with_stem(self, stem: str) -> Paths:
        """Return the files and folders whose `stem_of` is `stem`."""

    def children(self, folder: str) -> Sequence[str]: ...

    def has_extension(self, extension: str) -> bool: ...

    def is_unknown(self, path: str) -> bool:
        """Whether git would not list it: it is ignored, or in a submodule or behind a link."""

    def manifests(self, kind: str) -> Mapping[str, Manifest]:
        """Return the manifests of one kind, by path."""

    def requirements(self) -> Mapping[str, Sequence[tuple[str, Requirement]]]:
        """Return each package that a manifest requires, with the manifests' paths."""

    def presence(self, name: str) -> str | None:
        """Return "code" or "comments" if a name stands there."""

    def text(self, path: str) -> str | None:
        """Return a file's text. It is empty if there is no such file, and None if it is unread."""

    def fate(self, key: str) -> Fate | None:
        """Return what became of a declared name, "/PATH" or "*/ENDING", or None if it never was.

        "+COMMIT NAME NOTE" has a fate if the note has gained a mention since that commit.
        """


class Missing(NamedTuple):
    """Holds a reference that the repository does not bear out."""

    reference: Reference
    suggestion: str  # a path from the repository's top, a script's name, or empty
    unchecked: str = ""  # why it could not be checked, if it may be there after all
    place: str = ""  # the path at which it should be, or the manifest that should define it
    fate: Fate | None = None  # of that path
    is_elsewhere: bool = False  # there is such a file, but a command would not find it


def told(fate: Fate) -> str:
    """Return the change that removed something, as a message names it."""
    return f"commit {fate.commit[:9]}" if fate.commit else "an uncommitted change"


def is_aside(path: str) -> bool:
    """Whether a file is a test or an example, and so may hold what is not the project's."""
    return not word_list("side code").isdisjoint(re.split(r"[/_.-]", path.lower()))


def is_on_line(one: str, other: str) -> bool:
    """Whether one of two files lies in the other's folder, or below it."""
    folders = sorted(path[: path.rfind("/") + 1] for path in (one, other))
    return folders[1].startswith(folders[0])


def stem_of(path: str) -> str:
    """Return the part of a name that `io.py`, `IO.test.ts` and `io/` have in common."""
    name = _name(path).lower()
    return name[:1] + name[1:].partition(".")[0]


class ReferenceChecker:
    """Checks the references of the note at `note`, a path from the repository's top."""

    def __init__(self, note: str, references: Sequence[Reference], repository: Repository) -> None:
        self._note, self._references = _name(note), references
        self._repository = repository
        self._instructs = is_listed("instruction notes", note)
        self._describes = describes_project(note)
        self._imports = is_listed("importing notes", note)
        self._bases = folders_from(note)  # the note's folder, and each above it

    def broken(self) -> Iterator[Missing]:
        trees = defaultdict(list)
        for reference in self._references:
            if reference.form == "entry":
                trees[reference.block].append(reference)
            elif reference.target and self._is_claimed(reference):
                check = self._missing_script if reference.manifest else self._missing_path
                if missing := check(reference):
                    yield missing
        for entries in trees.values():
            yield from self._missing_entries(entries)

    def file_of(self, reference: Reference) -> str | None:
        """Return the file that a reference means: the nearest above the note, or the only one."""
        matches = self._nearby(reference.target)[:1] or self._matches(reference.target)
        return matches[0] if len(matches) == 1 else None

    def _is_claimed(self, reference: Reference) -> bool:
        claim, folder = reference.claim, reference.folder
        if claim == "shipped" and reference.form != "plain":
            first, slash, _ = _DOTS.sub("", reference.target).partition("/")
            return bool(slash and not folder) and self._exists(f"{self._bases[0]}{first}/")
        return claim == "sure" and (folder in ("", ".") or bool(self._matches(folder)))

    def _missing_script(self, script: Reference) -> Missing | None:
        manifests = self._repository.manifests(script.manifest)
        if not manifests or (script.form == "command" and not self._is_script(script)):
            return None
        places = self._places(script)
        own = next((p for f in places for p in manifests if p.removesuffix(_name(p)) == f), "")
        # A manifest that defines anything at all, as Sphinx's does, counts only where it stands.
        near = {*places, *self._folders_named}
        names, elsewhere = set[str](), False
        for path, manifest in manifests.items():
            scripts = set() if manifest.fault else self._scripts(manifest)
            if not own or path.removesuffix(_name(path)) in near:
                names |= scripts
            elif is_on_line(own, path):
                names |= scripts - {ANY}
            else:
                elsewhere |= script.target in scripts
        if _defines(names, script.target):
            return None
        suggestion = _nearest(script.target, names)
        return Missing(script, suggestion, self._obstacle(script), own * elsewhere)

    def _is_script(self, command: Reference) -> bool:
        """Whether the word after `pnpm` or the like names a script, and no installed program."""
        name, manifests = command.target, self._repository.manifests(command.manifest).values()
        if not self._describes or package_name(name) in self._repository.requirements():
            return False
        is_usual = name in word_list("usual scripts")
        is_defined = any(name in manifest.scripts for manifest in manifests)
        return is_usual or not (is_defined or self._repository.fate(SCRIPT + name) is None)

    def _scripts(self, manifest: Manifest) -> set[str]:
        """Return what a manifest defines, with the parts that it includes."""
        names, globs = set(manifest.scripts), list(manifest.includes)
        for glob in globs:
            parts = self._repository.manifests("part of a Makefile")
            found = [part for path, part in parts.items() if fnmatchcase(_name(path), glob)]
            names.update(name for part in found or [Manifest((ANY,))] for name in part.scripts)
            globs += {each for part in found for each in part.includes}.difference(globs)
        return names

    def _obstacle(self, script: Reference) -> str:
        """Return the path and fault of a manifest that may define the script, if one is faulty.

        It may if it holds that name, or stands where the command is run.
        """
        for path, manifest in self._repository.manifests(script.manifest).items():
            if manifest.fault and (
                _defines(manifest.scripts, script.target)
                or path.removesuffix(_name(path)) in self._places(script)
            ):
                return f"{path} {manifest.fault}"
        return ""

    def _places(self, command: Reference) -> list[str]:
        """Return the folders in which a command may be run, the likeliest first."""
        found = self._matches(command.folder) if command.folder not in ("", ".") else []
        rooted = [f for f in found if f.removesuffix(f"{command.folder}/") in self._bases]
        return [*rooted, *found, *self._bases]

    @cached_property
    def _folders_named(self) -> set[str]:
        """Return the folders that the note goes to or names. Its commands may be run in any."""
        named = {r.target if r.form == "path" else r.folder for r in self._references}
        found = (path for name in named - {"", "."} for path in self._matches(name))
        return {path[: path.rfind("/") + 1] for path in found}

    def _missing_path(self, reference: Reference) -> Missing | None:
        target = reference.target
        is_exact = reference.form == "import" and self._imports
        found = (self._nearby if is_exact else self._matches)(target)
        if (found and not self._is_run_elsewhere(reference)) or self._is_excused(target):
            return None
        paths = [posixpath.normpath(place + target) for place in self._places(reference)]
        fates = ((path, self._repository.fate(f"/{path}")) for path in paths)
        place, fate = next(((path, fate) for path, fate in fates if fate), ("", None))
        if fate and fate.is_old and not self._describes:
            return None
        if found:
            if not (fate or self._has_neighbour(reference)):
                return None
            return Missing(reference, self._suggestion(target), "", place, fate, is_elsewhere=True)
        if not fate and reference.claim == "sure" and _is_distinct(target) and self._is_about_us:
            fate = self._repository.fate(f"*/{_DOTS.sub('', target)}")
            is_weak = fate and (fate.is_old or is_aside(fate.file))
            fate = None if is_weak and not self._instructs else fate
        # One name alone may be anyone's file, and more so anyone's folder.
        is_close = self._is_about_us if "." in _name(target) else self._instructs
        is_proved = fate and (is_close or "/" in _DOTS.sub("", target).rstrip("/"))
        is_plain = reference.form == "plain"
        if is_proved or reference.claim == "shipped" or (not is_plain and self._is_ours(reference)):
            return Missing(reference, self._suggestion(target), "", place, fate)
        return None

    def _is_run_elsewhere(self, command: Reference) -> bool:
        """Whether a command's file is in none of the folders in which the command may be run."""
        is_inside = "/" in command.target and not command.target.startswith("../")
        if command.form not in ("run", "argument") or command.claim == "shipped" or not is_inside:
            return False
        places = *self._places(command), *self._folders_named
        return not any(self._exists(place + command.target) for place in places)

    def _has_neighbour(self, command: Reference) -> bool:
        """Whether another file that its code block runs shows where the block is run."""
        return self._instructs and any(
            self._exists(place + other.target)
            for other in self._references
            if other.form == "run" and command.block == other.block != 0
            if other.folder == command.folder
            for place in self._places(command)
        )

    def _missing_entries(self, entries: list[Reference]) -> Iterator[Missing]:
        """Yield the entries of a tree that are missing, but not those under a missing folder.

        The tree is taken to start wherever most of it exists. It may be another project's, or a
        design, so most of it must exist, or must once have if git had the entry.
        """
        if not any(entry.claim == "sure" for entry in entries):
            return
        targets = {entry.target for entry in entries}
        present = {r: {t for t in targets if self._exists(r + t)} for r in self._roots(entries)}
        root = max(present, key=lambda each: len(present[each]), default="")
        if len(there := present.get(root, set())) < 2:
            return
        gone = {target.rstrip("/") + "/" for target in targets - there}
        missing = [
            entry
            for entry in entries
            if entry.target not in there and gone.isdisjoint(folders_from(entry.target.rstrip("/")))
            if not self._is_excused(root + entry.target)
        ]
        fates = {e: self._repository.fate(f"/{root}{e.target.rstrip('/')}") for e in missing}
        total = len(there) + len(missing)
        was_ours = (len(there) + sum(map(bool, fates.values()))) / total >= _DRAWS
        for entry in (each for each in missing if each.claim == "sure"):
            path = root + entry.target
            is_ours = len(there) / total >= _DRAWS and self._is_our_entry(entry, path)
            if is_ours or (was_ours and fates[entry]):
                yield Missing(entry, self._suggestion(path), "", path, fates[entry])

    def _roots(self, entries: list[Reference]) -> list[str]:
        """Return the folders at which a tree may start. Its root may be the clone's own name."""
        root = entries[0].folder.rstrip("/")
        if not root:
            firsts = {entry.target.partition("/")[0] for entry in entries}
            homes = {home for first in firsts for home in self._homes(f"{first}/any")}
            return [*self._bases, *sorted(homes)[:_MOST_PLACES]]
        if is_placeholder(root) or is_listed("built folders", root) or root[0] in "~$<{[":
            return []
        folders = (path for path in self._matches(root.lstrip("/")) if path.endswith("/"))
        return [*folders, *self._bases]

    def _is_our_entry(self, entry: Reference, path: str) -> bool:
        """Whether an entry that git never had is source, which is nowhere else either."""
        is_code_folder = path.endswith("/") and is_listed("code folders", _folder(path))
        is_source = is_code_folder or extension(path) in word_list("source extensions")
        return is_source and self._describes and not self._matches(_name(entry.target))

    def _is_ours(self, reference: Reference) -> bool:
        """Whether a path that git never had is plainly one of this repository's."""
        path = _DOTS.sub("", reference.target)
        homes, is_note = self._homes(path), extension(path) in word_list("note extensions")
        if reference.form == "import":
            return is_note or bool(homes)
        # A site's folder has a `src/` or the like, but its pages name the one that readers have.
        is_rooted = not set(homes).isdisjoint(self._bases if self._describes else [""])
        is_source = extension(path) in word_list("source extensions")
        if reference.form == "argument":  # which may be an example, or the command's to make
            return is_source and is_rooted and self._describes and self._has_kin(path)
        if is_source:
            return self._is_our_source(reference, is_rooted)
        if "." in path.rpartition("/")[2]:  # a program may write data, so only a note counts
            return is_note and is_rooted and self._is_about_us and self._has_kin(path)
        is_ours = is_rooted and self._describes and _in_code_folder(path)
        return is_ours and bool(self._matches(_folder(path)))

    def _has_kin(self, path: str) -> bool:
        """Whether a file's folder holds others of its type."""
        folders = self._matches(_folder(path))
        kin = (child for place in folders for child in self._repository.children(place))
        return extension(path) in map(extension, kin)

    def _is_our_source(self, reference: Reference, is_rooted: bool) -> bool:
        path, is_run = _DOTS.sub("", reference.target), reference.form == "run"
        is_local = is_run and reference.target.startswith("./")
        if not self._repository.has_extension(extension(path)):
            was_last = _in_code_folder(path) and not self._repository.has_code
            return (is_rooted or is_local or was_last) if self._instructs else is_rooted and is_run
        if not (self._describes or self._matches(_folder(path)) or self._matches(_name(path))):
            return False
        is_loose = "/" in path and self._describes and self._is_about_us
        return is_rooted or ((is_run or is_loose) and _is_distinct(reference.target))

    def _is_excused(self, target: str) -> bool:
        """Whether a path may be missing from git and still be right."""
        path = _DOTS.sub("", target)
        homes = self._homes(path)
        inner = path.partition("/")[2]  # if the clone's own folder comes first
        return (
            posixpath.normpath(self._bases[0] + target).startswith("../")
            or is_listed("built folders", path)
            or _name(path) in self._namesakes(path).made_from_templates
            or (not homes and "/" in inner and bool(self._matches(inner)))
            or any(self._repository.is_unknown(place + path) for place in (*self._open, *homes))
        )

    @cached_property
    def _open(self) -> list[str]:
        """Return the folders above the note, less those ignored whole, which excuse any path."""
        return [b for b in self._bases if not (b and self._repository.is_unknown(b + self._note))]

    @cached_property
    def _is_about_us(self) -> bool:
        """Whether the note is an instruction, or half of its files exist, and at least two."""
        named = {r.target for r in self._references if r.form in ("path", "import", "run")}
        present = [bool(self._matches(path)) for path in named if is_file_name(path)]
        return self._instructs or sum(present) >= max(2, len(present) / 2)

    def _suggestion(self, target: str) -> str:
        path = _DOTS.sub("", target).rstrip("/")
        name, folder = _name(path), _folder(path)
        folders = self._matches(folder) if folder else self._bases
        siblings = [child for place in folders for child in self._repository.children(place)]
        root = posixpath.splitext(name)[0]
        retyped = [s for s in siblings if posixpath.splitext(_name(s))[0] == root]
        moved = [p for p in self._matches(name) if _name(p) == name]
        moved_with_folder = [p for p in moved if _name(_folder(p)) == _name(folder)]
        for candidates in (moved_with_folder, retyped if is_file_name(name) else [], moved):
            if len(candidates) == 1:
                return candidates[0]
        by_root = {
            posixpath.splitext(_name(s))[0]: s for s in siblings if extension(s) == extension(name)
        }
        return by_root.get(_nearest(root, by_root), "")

    def _exists(self, path: str) -> bool:
        return self._namesakes(path).has(posixpath.normpath(path))

    def _namesakes(self, target: str) -> Paths:
        return self._repository.with_stem(stem_of(target))

    def _matches(self, target: str) -> list[str]:
        return self._namesakes(target).ending_in(target)

    def _nearby(self, target: str) -> list[str]:
        """Return the files at `target` from the note's folder or one above it, nearest first."""
        paths = (posixpath.normpath(base + target) for base in self._bases)
        return [path for path in paths if path in self._namesakes(target).paths]

    def _homes(self, path: str) -> list[str]:
        """Return the folders that `path` could start from, since they have its first folder."""
        first, slash, _ = path.rstrip("/").partition("/")
        found = self._matches(first) if slash else []
        return [p.removesuffix(f"{first}/") for p in found if f"/{p}".endswith(f"/{first}/")]


def _name(path: str) -> str:
    return path.rstrip("/").rpartition("/")[2]


def _folder(path: str) -> str:
    return path.rstrip("/").rpartition("/")[0]


def folders_from(path: str) -> list[str]:
    """Return the folders that a path is in, the nearest first, and "" for the top."""
    return ["", *accumulate(f"{name}/" for name in path.split("/")[:-1])][::-1]


def _is_distinct(path: str) -> bool:
    """Whether a path means one file. A tool's settings, "Node.js" or "app.py" could be anyone's."""
    name = _name(path)
    is_settings = name.startswith(".") or ".config." in name
    return "." in name and not is_settings and bool("/" in path or _SEVERAL_WORDS.search(name))


def _in_code_folder(path: str) -> bool:
    return path.partition("/")[0] in word_list("code folders")


def _defines(names: Collection[str], script: str) -> bool:
    return script in names or any(script[:n] + ANY in names for n in range(len(script) + 1))


def _nearest(name: str, names: Iterable[str]) -> str:
    """Return the name that is spelled almost the same. "Step 2" is no misspelling of "Step 1"."""
    unnumbered = _DIGITS.sub("", name)
    others = sorted(n for n in names if ANY not in n and _DIGITS.sub("", n) != unnumbered)
    from rapidfuzz import fuzz, process  # slow to load, and needed only for a missing file

    best = process.extractOne(name, others, scorer=fuzz.ratio, score_cutoff=_ALIKE)
    return best[0] if best else ""
