"""Explains a broken link or reference by what a commit does to its file, and says what to do.

Only the commit hook gives this advice, since it is about what is staged.
"""

from __future__ import annotations

import shlex
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cache, cached_property
from pathlib import Path

from vaultd import layout
from vaultd.config.vault_files import Coverage
from vaultd.links.kinds import BROKEN
from vaultd.links.resolve import lookup_name, resolve, sought_by
from vaultd.moves.pairing import MoveTest, content_of, folders_moved, moves_between, version_in
from vaultd.references.broken import HINT
from vaultd.references.kinds import BROKEN_REFERENCE
from vaultd.references.missing import Paths
from vaultd.sources.git_snapshot import Snapshot, staged_departures
from vaultd.sources.source import SKIPPED
from vaultd.store.findings import Record, places

_DELETED = ""


def explain_links(new: list[Record], base: Snapshot, index: Snapshot) -> list[Record]:
    """Add to each broken link what the commit did to its target, and what to do about it.

    A link to a file that exists but does not belong in git is dropped from the list.
    """
    adviser = _LinkAdviser(base, index)
    targets = [adviser.on_disk.target_of(record) for record in new]
    staged = {at for path in index.listing(None) for at in (path, *layout.folders_of(path))}
    unstaged = {path for path in targets if path and path not in staged}
    excused = index.beyond_git(unstaged) | {p for p in unstaged if not index.tree.lists(p)}
    return [
        adviser.advise(record, target if target in unstaged else None)
        for record, target in zip(new, targets, strict=True)
        if target not in excused
    ]


class _LinkTargets:
    """Resolves links against one state of the vault's files."""

    def __init__(self, stamps: Mapping[str, str], coverage: Coverage) -> None:
        self._stamps, self._coverage = stamps, coverage
        self._named = defaultdict(list)
        for path in (p for p in stamps if coverage.holds(p) or p.startswith(layout.GENERATED)):
            self._named[lookup_name(path)].append(path)

    def target_of(self, record: Record) -> str | None:
        """Return the file that a broken link would open in this state, if any."""
        if record.finding.kind != "broken-link":
            return None
        link, source = record.detail.about, record.finding.path
        if self._coverage.github and not record.finding.message.startswith(("[[", "![[")):
            path = self._coverage.from_vault(sought_by(link, source, self._coverage))
            is_skipped = SKIPPED in map(self._stamps.get, layout.folders_of(path))
            if path in self._stamps or path in self._folders or is_skipped:
                return path
        return resolve(link, source, self._named[lookup_name(link)]).target

    @cached_property
    def _folders(self) -> set[str]:
        folders = {folder for path in self._stamps for folder in layout.folders_of(path)}
        return folders.difference(self._coverage.folders_above)


class _LinkAdviser:
    """Explains broken links by comparing the last commit, git's index and the disk."""

    def __init__(self, base: Snapshot, index: Snapshot) -> None:
        self._base, self._index = base, index
        self._is_edited = cache(self._differs_on_disk)
        self._moved_to, self._move_test = cache(self._sure_move), MoveTest(index.tree)
        root = Path(index.tree.root)
        generated = (
            f.relative_to(root).as_posix() for f in root.glob(f"{layout.GENERATED}/*/*.md")
        )
        coverage = index.tree.coverage
        self.on_disk = _LinkTargets(
            index.tree.listing(None) | dict.fromkeys(generated, ""), coverage
        )
        self._committed = _LinkTargets(base.listing(None), coverage)

    def advise(self, record: Record, unstaged_target: str | None) -> Record:
        """Return the record with its cause, and the git command that mends it, in its message."""
        finding = record.finding
        if finding.kind not in BROKEN:
            return record
        if unstaged_target:
            add = self._git("add", unstaged_target)
            return _with_link_cause(record, f"the target exists but is not staged: {add}")
        former = self._committed.target_of(record)
        if former and former not in self._index.listing(None):
            record = _with_link_cause(record, self._what_happened_to(former))
        if edited := sorted(filter(self._is_edited, {place.path for place in places(finding)})):
            add = self._git("add", *edited)
            hint = f"if an unstaged edit mends this: {add}"
            return _with_message(record, f"{record.finding.message} ({hint})")
        return record

    def _what_happened_to(self, path: str) -> str:
        if moved := self._moved_to(path):
            fix = f"vaultd fix {self._index.blobs.repository.argument()}"
            return f"this commit moves {path} to {moved}, and `{fix}` prints the repair"
        restore = self._git("checkout HEAD --", path)
        return f"this commit deletes {path}: change the link, or {restore}"

    def _sure_move(self, path: str) -> str | None:
        """Return where the commit moves a file or folder, or None if that is not certain."""
        if folders := self._folder_moves.get(path):
            return min(folders) if len(folders) == 1 else None
        if new := self._moves.get(path):
            went, came = version_in(self._base, path), version_in(self._index, new)
            return new if self._move_test.is_move(went, came, new) else None
        return None

    @cached_property
    def _moves(self) -> dict[str, str]:
        return moves_between(self._base, self._index)

    @cached_property
    def _folder_moves(self) -> dict[str, set[str]]:
        """The folders that each folder's files moved to."""
        found = defaultdict(set)
        for move in self._moves.items():
            for old, new in folders_moved(*move):
                found[old].add(new)
        return found

    def _differs_on_disk(self, path: str) -> bool:
        return content_of(self._index.tree, path) not in (b"", content_of(self._index, path))

    def _git(self, verb: str, *paths: str) -> str:
        """Return a git command to run at the top of the repository."""
        return f"git {verb} " + " ".join(map(self._index.blobs.repository.argument, paths))


def _with_link_cause(record: Record, cause: str) -> Record:
    """Put a known cause into a link's message, in place of a guess at a misspelling."""
    message = record.finding.message
    fault = message.rpartition("; did you mean ")[0] if record.detail.edit else message
    return _with_message(record, f"{fault or message}; {cause}")


def explain_references(new: list[Record], index: Snapshot, base: str | None) -> list[Record]:
    """Add to each broken reference what the commit did to its target.

    A reference to a file that exists but does not belong in git is dropped from the list.
    """
    if not any(map(_is_reference, new)):
        return new
    from_top = index.tree.coverage.from_top
    new_paths = _staged_moves(index, base) if base else {}
    gone = Paths(new_paths)
    unstaged = index.tree.listing(None).keys() - index.listing(None).keys()
    on_disk = Paths(map(from_top, unstaged))
    beyond_git = set(map(from_top, index.beyond_git(unstaged)))

    def explained(record: Record) -> Iterator[Record]:
        target = record.detail.about
        olds = [target] if target in new_paths else gone.ending_in(target)
        if files := on_disk.ending_in(target):
            if beyond_git.isdisjoint(files):
                add = f"git add {shlex.quote(files[0])}"
                yield _with_reference_cause(record, f"it exists but is not staged: {add}")
        elif len(olds) != 1:
            yield record
        elif moved := new_paths[olds[0]]:
            yield _with_reference_cause(record, f"this commit moves {olds[0]} to {moved}")
        else:
            yield _with_reference_cause(record, f"this commit deletes {olds[0]}")

    return [each for r in new for each in (explained(r) if _is_reference(r) else [r])]


def _is_reference(record: Record) -> bool:
    return record.finding.kind == BROKEN_REFERENCE.name


def _with_reference_cause(record: Record, cause: str) -> Record:
    """Put a known cause into a reference's message, in place of a guess."""
    return _with_message(record, f"{record.finding.message.partition(HINT)[0]}; {cause}")


def _with_message(record: Record, message: str) -> Record:
    return record._replace(finding=replace(record.finding, message=message))


def _staged_moves(index: Snapshot, base: str) -> dict[str, str]:
    """Return where each file and folder that left since `base` is, by paths from the top."""
    from_top = index.tree.coverage.from_top
    files = {
        from_top(each.old): from_top(each.new) if each.new else _DELETED
        for step in staged_departures(index.blobs.repository, base)
        for each in step
    }
    return _whole_folders(files) | files


def _whole_folders(new_paths: dict[str, str]) -> dict[str, str]:
    """Return the new path of each folder whose files were all deleted, or all moved together."""
    ends = defaultdict(set)
    for old, new in new_paths.items():
        for folder in layout.folders_of(old):
            inner = old.removeprefix(folder)
            if new == _DELETED or new.endswith(inner):
                ends[f"{folder}/"].add(new and f"{new.removesuffix(inner)}/")
            else:
                ends[f"{folder}/"].update((_DELETED, new))  # scattered
    return {folder: places.pop() for folder, places in ends.items() if len(places) == 1}
