"""Declares the flags that commands share, and finds the vault and the note that they name."""

from __future__ import annotations

import os
import signal
from argparse import SUPPRESS, ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable, Iterable
from pathlib import Path

from vaultd import layout
from vaultd.cli import terminal
from vaultd.config.claude_memory import is_memory
from vaultd.config.load import misnamed_config, settings_folders
from vaultd.errors import VaultError
from vaultd.model import SEVERITIES, Finding, at_or_above
from vaultd.pipeline.session import Session, open_session
from vaultd.sources.git import in_git_hook, refusal, repository_if_any
from vaultd.sources.source import real_path
from vaultd.text.wording import listing

_MARKS = (layout.CONFIG, layout.OBSIDIAN, layout.GENERATED)


class Commands:
    """Adds commands to a parser, each with the flags that name the vault."""

    def __init__(self, parser: ArgumentParser) -> None:
        _add_vault_flags(parser, default=None)
        self._subparsers = parser.add_subparsers(dest="command", metavar="COMMAND")

    def __contains__(self, name: str) -> bool:
        return name in self._subparsers.choices

    def add(
        self,
        name: str,
        run: Callable[[Namespace], int],
        purpose: str,
        *,
        takes_vault: bool = False,
        json: bool = False,
    ) -> ArgumentParser:
        """Add a command, and return its parser. `run` does its work and returns the exit code."""
        command = self._subparsers.add_parser(name, help=purpose, description=purpose)
        command.set_defaults(run=run)
        _add_vault_flags(command, default=SUPPRESS)
        if takes_vault:
            command.add_argument("root", nargs="?", metavar="VAULT", help="the same as --vault")
        if json:
            command.add_argument("--json", action="store_true", help="print JSON")
        return command


def _add_vault_flags(parser: ArgumentParser, default: object) -> None:
    parser.add_argument(
        "--vault",
        metavar="PATH",
        default=default,
        help="the vault (default: $VAULTD_VAULT, else the nearest at or above this folder)",
    )
    parser.add_argument(
        "--follow-symlinks",
        action="store_true",
        default=default,
        help="follow symlinks that leave the vault",
    )


def add_gate_flags(command: ArgumentParser) -> None:
    command.add_argument(
        "--staged", action="store_true", help="check what git has staged, against HEAD"
    )
    add_fail_on_flag(command)


def add_fail_on_flag(command: ArgumentParser) -> None:
    command.add_argument(
        "--fail-on",
        choices=(*SEVERITIES, "never"),
        default="error",
        help="the least severity that gives exit code 1 (default: error)",
    )


def add_judge_flags(command: ArgumentParser, period: str) -> None:
    command.add_argument(
        "--judge-with", metavar="COMMAND", help="give unread notes to this LLM command, the judge"
    )
    add_budget_flag(command, f"the most to send it {period}; 0 is no limit")


def add_budget_flag(command: ArgumentParser, purpose: str = "0 is no limit") -> None:
    command.add_argument("--budget", type=whole_number, metavar="TOKENS", help=purpose)


def add_consolidation_flags(command: ArgumentParser) -> None:
    command.add_argument(
        "--synthesize-with", metavar="COMMAND", help="add prose from this LLM command to briefs"
    )
    command.add_argument("--commit", action="store_true", help="commit changed briefs to git")


def add_poll_flag(command: ArgumentParser) -> None:
    command.add_argument("--poll", action="store_true", help="for network drives and containers")


def whole_number(text: str) -> int:
    if not text.isascii() or not text.isdigit():
        raise ArgumentTypeError(f"`{text}` is not a whole number")
    return int(text[:12])  # as good as unlimited, and within what a slice takes


def positive_number(text: str) -> int:
    if number := whole_number(text):
        return number
    raise ArgumentTypeError("it must be at least 1")


def session_for(arguments: Namespace) -> Session:
    """Open the vault that the arguments name, and warn if they seem to name it by mistake."""
    session = open_session(
        find_vault(getattr(arguments, "root", None) or arguments.vault),
        follow_symlinks=bool(arguments.follow_symlinks),
        warn=terminal.warn,
        progress=terminal.progress,
    )
    if outer := enclosing_vault(session.root):
        terminal.warn(f"{session.root} is taken as a vault of its own, though it is inside {outer}")
    if misnamed := misnamed_config(session.root):
        terminal.warn(misnamed)
    return session


def interrupt_on_stop() -> None:
    """Make every request to stop an interrupt, so that a running LLM command is ended too."""
    stops = [signal.SIGINT, signal.SIGTERM]
    hang_up = getattr(signal, "SIGHUP", None)
    if hang_up and signal.getsignal(hang_up) != signal.SIG_IGN:  # as it is under nohup
        stops.append(hang_up)
    for stop in stops:
        signal.signal(stop, signal.default_int_handler)


def warn_if_git_refuses(session: Session) -> None:
    """Say so if a command that can do without git has to, in a repository that git refuses."""
    if cause := refusal(session.root):
        session.warn(cause)


def exit_code(found: Iterable[Finding], fail_on: str) -> int:
    """Return 1 if any finding is as grave as `fail_on`, and else 0."""
    failing = () if fail_on == "never" else at_or_above(fail_on)
    return int(any(finding.severity in failing for finding in found))


def find_vault(named: str | None, *, for_git: bool = False) -> Path:
    """Return the named or nearest vault; else the one in this git repository, or its top."""
    if marked := marked_vault(named):
        return marked
    here = Path.cwd()
    found = _vault_in_repository(here)
    if found and (for_git or in_git_hook()):
        return found
    # A repository of dotfiles would make the whole home folder a vault.
    if found and found != Path(os.path.realpath(Path.home())):
        if _is_marked(found):
            terminal.warn(f"using this repository's vault, {found}; --vault names another folder")
        return found
    if misnamed := misnamed_config(here):
        raise VaultError(f"no vault here, and {misnamed}")
    raise VaultError(
        f"no vault here: neither {here} nor a folder above it holds {', '.join(_MARKS)} "
        "or a git repository; name one with --vault"
    )


def marked_vault(named: str | None) -> Path | None:
    """Return the vault that was named, else the nearest at or above the current folder."""
    if chosen := named or os.environ.get("VAULTD_VAULT"):
        return Path(chosen)
    here = Path.cwd()
    return next(filter(_is_marked, (here, *here.parents)), None)


def enclosing_vault(root: Path) -> Path | None:
    """Return the vault that `root` is merely a folder of, if there is one."""
    return None if _is_marked(root) else next(filter(_is_marked, root.parents), None)


def _is_marked(folder: Path) -> bool:
    """Whether a folder holds something that makes it a vault, such as `.obsidian/`."""
    if any(os.path.lexists(folder / mark) for mark in _MARKS) or is_memory(folder):
        return True
    # A home folder has the settings of many programs.
    return folder != Path.home() and bool(settings_folders(folder))


def _vault_in_repository(here: Path) -> Path | None:
    """Return the repository's one marked folder that has tracked notes, or else its top."""
    repository = repository_if_any(here)
    if repository is None:
        return None
    notes = os.fsdecode(repository.run("ls-files", "-z", "--", "*.md", f"*/{layout.CONFIG}"))
    holders = set(map(layout.folder_of, notes.split("\0")))
    folders = {above for folder in holders for above in (Path(folder), *Path(folder).parents)}
    marked = {folder for folder in folders if _is_marked(repository.top / folder)}
    outermost = sorted(f.as_posix() for f in marked if marked.isdisjoint(f.parents))
    if len(outermost) > 1:
        raise VaultError(
            f"{repository.top} holds several vaults ({listing(outermost)}); name one with --vault"
        )
    return repository.top.joinpath(*outermost)


def in_vault(root: Path, name: str) -> str:
    """Turn a path from the shell into a vault path. Anything else is taken to be one already."""
    path = Path(name)
    # The folder alone is resolved: the file may be gone, or be a symlink itself.
    full = real_path(path.parent) / path.name
    from_outside = path.is_absolute() or not Path.cwd().is_relative_to(root)
    if full.is_relative_to(root) and (from_outside or os.path.lexists(full)):
        name = full.relative_to(root).as_posix()
    return layout.unlinked(name).replace(os.sep, "/")
