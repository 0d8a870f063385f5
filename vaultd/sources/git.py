"""Runs git on the repository that holds a vault.

A vault may arrive with a `.git/config` of its own, and git's settings can name commands. So only
plumbing is used, never on the working tree's content (filters), with the file monitor and every
transport (lazy fetches) turned off.
"""

from __future__ import annotations

import os
import posixpath
import shlex
import subprocess
import sys
import threading
import time
import zlib
from collections.abc import Collection, Generator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path

from vaultd import layout
from vaultd.config.vault_files import Coverage
from vaultd.errors import VaultError
from vaultd.launching import NO_WINDOW
from vaultd.sources.source import Folders, folded, may_be_misspelled
from vaultd.text.unicode import composed

_SAFELY = ("-c", "core.fsmonitor=", "-c", "safe.bareRepository=explicit", "--no-pager")
_OFFLINE = {"GIT_ALLOW_PROTOCOL": "", "GIT_NO_LAZY_FETCH": "1", "GIT_OPTIONAL_LOCKS": "0"}
_IN_ENGLISH = {"LC_ALL": "C"}  # so that git's complaints can be told apart
_NO_WORK_TREE = b"not a git repository", b"work tree", b"bare repository"
_LOCATING = ("GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE")
_MERGED = "GITHEAD_"  # and a commit's id
_UNFINISHED = {
    "MERGE_HEAD": "a merge",
    "rebase-merge": "a rebase",
    "rebase-apply": "a rebase",
    "CHERRY_PICK_HEAD": "a cherry-pick",
    "REVERT_HEAD": "a revert",
    "sequencer": "a cherry-pick or revert",
    "BISECT_LOG": "a bisection",
}
_LOCK_PATIENCE = 0.3  # seconds; an editor's `git status` holds the index for less


class NoRepositoryError(VaultError):
    """The vault is not in a git working tree, or there is no git to ask."""


@dataclass(frozen=True)
class Repository:
    top: Path  # of the working tree
    git_dir: Path  # this working tree's own
    common_dir: Path  # shared with linked worktrees
    prefix: str  # the vault's folder as git spells it, ending in "/" unless it is empty

    def start(self, *words: str, **variables: str) -> subprocess.Popen[bytes]:
        return _start(words, self.top, self._environment | variables)

    def run(
        self, *words: str, given: bytes = b"", fine: Collection[int] = (0,), **variables: str
    ) -> bytes:
        """Run git and return its output. Raise `VaultError` unless its exit code is in `fine`."""
        with self.start(*words, **variables) as process:
            output, complaint = process.communicate(given)
        if process.returncode not in fine:
            raise self._failure(words, complaint)
        return output

    def lines(self, *words: str, given: bytes) -> Generator[bytes, None, None]:
        """Yield the lines of an output that may not fit in memory. Raise as `run` does."""
        complaint = bytearray()

        def feed() -> None:
            assert process.stdin
            with suppress(OSError), process.stdin:  # git has stopped, and says why
                process.stdin.write(given)

        def listen() -> None:
            assert process.stderr
            complaint.extend(process.stderr.read())

        with self.start(*words) as process:
            assert process.stdout
            threads = [threading.Thread(target=work, daemon=True) for work in (feed, listen)]
            for thread in threads:
                thread.start()
            try:
                yield from process.stdout
            except BaseException:
                process.kill()
                raise
            finally:
                for thread in threads:
                    thread.join()
        if process.returncode:
            raise self._failure(words, bytes(complaint))

    def _failure(self, words: tuple[str, ...], complaint: bytes) -> VaultError:
        command = next(word for word in words if word != "-c" and "=" not in word)
        partial = "; this is a partial clone, and vaultd fetches nothing" * self.is_partial
        return VaultError(f"git {command} failed in {self.top}: {_cause(complaint)}{partial}")

    def history(self, *words: str, given: bytes = b"") -> bytes:
        """Run a command that walks old commits. In a partial clone it stops at what git lacks."""
        return self.run(*words, given=given, fine=(0, 128) if self.is_partial else (0,))

    @cached_property
    def is_partial(self) -> bool:
        """Whether it was cloned with `--filter`, and so may lack trees and files."""
        return any(self.common_dir.glob("objects/pack/*.promisor"))

    def has_staged_changes(self) -> bool:
        head = self.commit("HEAD") or self.empty_tree
        return bool(self.run("diff-index", "--cached", "--name-only", head, "--"))

    def commit(self, ref: str) -> str | None:
        """Return the id of the commit that `ref` names, if it names one."""
        if ref.startswith("-"):
            return None
        found = self.run("rev-parse", "--verify", "--quiet", f"{ref}^{{commit}}", fine=(0, 1, 128))
        return found.decode().strip() if found.strip().isalnum() else None

    def required(self, ref: str) -> str:
        """Return the id of the commit that `ref` names, or raise `VaultError`."""
        if commit := self.commit(ref):
            return commit
        advice = "; this clone is shallow, so fetch it" * (self.common_dir / "shallow").exists()
        raise VaultError(f"git knows no commit `{ref}`{advice}")

    def parents(self) -> list[str]:
        """Return the next commit's parents: HEAD, and whatever is being merged into it."""
        merging = self.git_dir / "MERGE_HEAD"
        if merging.exists():
            others = merging.read_text("ascii", "replace").split()
        else:  # `git merge` writes that file only after its hook, but names each head to it
            others = sorted(n.removeprefix(_MERGED) for n in os.environ if n.startswith(_MERGED))
        return [commit for ref in ("HEAD", *others) if (commit := self.commit(ref))]

    def ignored(self, paths: Collection[str]) -> set[str]:
        """Return those of these vault paths that `.gitignore` covers, tracked or not."""
        if not paths:
            return set()
        # "./" keeps a name that starts with a colon from being read as pathspec magic.
        spelled = {
            os.fsencode(f"./{self.prefix}{form}"): path
            for path in paths
            for form in (composed(path), path)
            if form == path or os.path.lexists(self.top / self.prefix / form)
        }
        words = "check-ignore", "--no-index", "-z", "--stdin"
        found = self.run(*words, given=b"\0".join(spelled), fine=(0, 1))
        return {spelled[name] for name in found.split(b"\0") if name in spelled}

    def in_vault(self, path: str) -> str:
        """Turn git's path into a vault path. On macOS git composes accents; the disk may not."""
        return self.as_on_disk(self._coverage.from_vault(path))

    def tracked_as(self, path: str) -> str:
        """Turn a vault path into git's, from the top of the repository."""
        is_same = self.as_on_disk(composed(path)) == path
        return posixpath.normpath(self.prefix + (composed(path) if is_same else path))

    def as_on_disk(self, path: str) -> str:
        return path if path.isascii() else self._folders.spelled(path.split("/"), composed)

    def argument(self, path: str = "") -> str:
        """Return a vault path, or the vault itself, as it is typed in a shell at the top."""
        full = posixpath.normpath(self.prefix + path)
        return shlex.quote(f"./{full}" if full.startswith(("-", ":")) else full)

    def hooks_folder(self) -> Path:
        named = os.fsdecode(self.run("rev-parse", "--git-path", "hooks")).rstrip("\r\n")
        return Path(os.path.realpath(self.top / named))

    @cached_property
    def empty_tree(self) -> str:
        return self.run("hash-object", "-t", "tree", "--stdin").decode().strip()

    @cached_property
    def _coverage(self) -> Coverage:
        return Coverage(prefix=self.prefix)

    @cached_property
    def _folders(self) -> Folders:
        return Folders(str(self.top / self.prefix))

    @cached_property
    def _environment(self) -> dict[str, str]:
        located = {"GIT_DIR": str(self.git_dir), "GIT_WORK_TREE": str(self.top)}
        # `commit -a` and partial commits each name an index of their own, relative to the top.
        if named := os.environ.get("GIT_INDEX_FILE"):
            folder = Path(os.path.realpath((self.top / named).parent))
            if folder == self.git_dir or (folder.is_dir() and not (folder / "HEAD").exists()):
                located["GIT_INDEX_FILE"] = str(self.top / named)  # else another repository's
        return _environment_without_repository() | located


def repository_of(root: Path) -> Repository:
    """Return the repository whose working tree holds the real path `root`."""
    # Git sets GIT_DIR for some hooks. Asked in a subfolder, it would take that for the top.
    try:
        own = _discover(root, root, _environment_without_repository())
    except NoRepositoryError:
        if "GIT_DIR" not in os.environ:
            raise
        return _discover(root, Path.cwd(), os.environ)
    if "GIT_DIR" in os.environ and "GIT_WORK_TREE" in os.environ:
        named_top = Path(os.path.realpath(os.environ["GIT_WORK_TREE"]))
        if named_top.is_relative_to(own.top) and root.is_relative_to(named_top):
            return _discover(root, Path.cwd(), os.environ)
    return own


def repository_if_any(root: Path) -> Repository | None:
    """Return the repository of `root`, or None. Raise if there is one and git refuses it."""
    try:
        return repository_of(root)
    except NoRepositoryError:
        return None


def refusal(root: Path) -> str:
    """Return git's cause, if it refuses the repository of `root` for being another user's."""
    git_dir = _nearest_git_dir(root)
    if git_dir is None:
        return ""
    try:
        owners = {folder.stat().st_uid for folder in (root, git_dir, git_dir.parent)}
        if sys.platform == "win32" or owners != {os.geteuid()}:  # or git need not be started
            repository_if_any(root)
    except (VaultError, OSError) as error:
        return str(error)
    return ""


def left_off_disk(root: Path) -> set[str]:
    """Return the tracked files that a sparse checkout leaves out, by vault path."""
    git_dir = _nearest_git_dir(root)
    if git_dir is None or not os.path.exists(git_dir / "info" / "sparse-checkout"):
        return set()
    repository = repository_if_any(root)
    if repository is None:
        return set()
    listed = os.fsdecode(repository.run("ls-files", "-z", "-t")).split("\0")
    return {repository.in_vault(entry[2:]) for entry in listed if entry.startswith("S ")}


def history_mark(root: str) -> str:
    """Return a text that differs whenever the history that leads to HEAD does."""
    with suppress(VaultError, OSError):
        if repository := _nearest_git_dir(Path(root)) and repository_if_any(Path(root)):
            shallow = repository.common_dir / "shallow"
            ends = zlib.crc32(shallow.read_bytes()) if shallow.exists() else 0
            return f"{repository.commit('HEAD')} {ends} {repository.is_partial}"
    return "no history"


def _nearest_git_dir(root: Path) -> Path | None:
    """Find the repository's own folder without starting git."""
    for folder in (root, *root.parents):
        if os.path.isdir(marker := folder / ".git"):
            return marker
        if os.path.isfile(marker):  # in a linked worktree or a submodule
            with suppress(OSError), marker.open("rb") as file:
                return folder / os.fsdecode(file.readline(4096).removeprefix(b"gitdir:").strip())
    return None


def _discover(root: Path, folder: Path, environment: Mapping[str, str]) -> Repository:
    words = "rev-parse", "--show-toplevel", "--git-dir", "--git-common-dir"
    with _start(words, folder, environment) as process:
        output, complaint = process.communicate()
    lines = os.fsdecode(output).removesuffix("\n").split("\n")
    if process.returncode or len(lines) != len(words) - 1:
        is_refusal = process.returncode and not any(sign in complaint for sign in _NO_WORK_TREE)
        error = VaultError if is_refusal else NoRepositoryError
        raise error(f"git cannot be used in {root}: {_cause(complaint)}")
    top, git_dir, common_dir = (Path(os.path.realpath(folder / line)) for line in lines)
    # By identity, as a file system may answer to several spellings of one name.
    same = next((above for above in (root, *root.parents) if above.samefile(top)), None)
    if same is None:
        raise NoRepositoryError(f"{root} is outside the git working tree {top}")
    prefix = "".join(f"{part}/" for part in root.relative_to(same).parts)
    found = Repository(same, git_dir, common_dir, prefix)
    if prefix and may_be_misspelled(str(same), prefix):
        return replace(found, prefix=_tracked_prefix(found))
    return found


def _tracked_prefix(repository: Repository) -> str:
    """Return the vault's folder as the index spells it, whatever its case and accents on disk."""
    prefix, depth = repository.prefix, repository.prefix.count("/")
    for scope in ([f":(literal){prefix}"], []):
        paths = os.fsdecode(repository.run("ls-files", "-z", "--", *scope)).split("\0")
        folders = {"".join(f"{name}/" for name in path.split("/")[:-1][:depth]) for path in paths}
        for folder in sorted(folders):
            there = repository.top / folder
            is_alike = folded(folder) == folded(prefix) and there.exists()
            if is_alike and there.samefile(repository.top / prefix):
                return folder
    return prefix


def _environment_without_repository() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if name not in _LOCATING}


def _start(
    words: tuple[str, ...], folder: Path, environment: Mapping[str, str]
) -> subprocess.Popen[bytes]:
    plain = {name: value for name, value in environment.items() if not name.endswith("_PATHSPECS")}
    pipe = subprocess.PIPE
    command = [git_program(), *_SAFELY, *words]
    return subprocess.Popen(
        command,
        cwd=folder,
        env=plain | _OFFLINE | _IN_ENGLISH,
        stdin=pipe,
        stdout=pipe,
        stderr=pipe,
        creationflags=NO_WINDOW,
    )


@cache
def git_program() -> str:
    """Find git on the PATH, and never in the current folder, which may be the vault."""
    for folder in filter(os.path.isabs, os.get_exec_path()):
        program = os.path.join(folder, "git.exe" if os.name == "nt" else "git")
        if os.path.isfile(program) and os.access(program, os.X_OK):
            return program
    raise NoRepositoryError("git is needed for this, and is not on the PATH")


def _cause(complaint: bytes) -> str:
    lines = complaint.decode("utf-8", "replace").strip().splitlines() or ["it gave no reason"]
    cause = next((line for line in lines if line.startswith("fatal: ")), lines[0])
    remedies = [f"; to trust it, run: {ln.strip()}" for ln in lines if "add safe.directory" in ln]
    return "".join([cause.removeprefix("fatal: "), *remedies])


def unfinished_work(git_dir: Path) -> str:
    """Return what git is in the middle of, such as "a rebase". It is empty for nothing."""
    for sign, work in _UNFINISHED.items():
        if os.path.exists(git_dir / sign):
            return work
    return "another git command" if os.path.exists(git_dir / "index.lock") else ""


@dataclass(frozen=True, eq=False, repr=False)
class GitWork:
    """Tells which generated files git's unfinished work needs left alone, for one round of writing.

    Git is started only while it is at work, and then once.
    """

    root: Path

    def needing(self, path: str) -> str:
        """Return the work that would fail if this generated file changed now, if any."""
        if not self._work():
            return ""
        # A new file can be in the way too: of a tracked one that a later commit brings.
        is_new = not os.path.lexists(self.root / path)
        folder = layout.folder_of(path)
        is_needed = path in self._tracked or (is_new and folder and folder in self._tracked)
        return self._work() if is_needed and self._lasts else ""

    def _work(self) -> str:
        return unfinished_work(self._git_dir) if self._git_dir else ""

    @cached_property
    def _lasts(self) -> bool:
        """Whether git is still at work after a short wait for its lock."""
        deadline = time.monotonic() + _LOCK_PATIENCE
        while (work := self._work()) and work not in _UNFINISHED.values():
            if "GIT_INDEX_FILE" in os.environ:  # the commit that holds the lock is running vaultd
                return False
            if time.monotonic() > deadline:
                break
            time.sleep(0.02)
        return bool(work)

    @cached_property
    def _git_dir(self) -> Path | None:
        return _nearest_git_dir(self.root)

    @cached_property
    def _tracked(self) -> frozenset[str]:
        """Return the generated files and folders in the index, or in what a rebase replays."""
        try:
            repository = repository_of(self.root)
            start = [f"--with-tree={c}" for c in [repository.commit("ORIG_HEAD")] if c]
            ours = (
                f":(literal){repository.prefix}{p}" for p in (layout.BACKLINKS, layout.GENERATED)
            )
            listed = os.fsdecode(repository.run("ls-files", "-z", *start, "--", *ours))
        except VaultError:
            return frozenset()
        paths = set(map(repository.in_vault, listed.split("\0")[:-1]))
        return frozenset({*paths, *map(layout.folder_of, paths)})


def in_git_hook() -> bool:
    """Whether a commit is running vaultd. Git names the index to its commit hooks alone."""
    return "GIT_INDEX_FILE" in os.environ
