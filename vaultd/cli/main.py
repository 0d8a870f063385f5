"""Parses the command line, runs the command, and turns errors into exit codes."""

from __future__ import annotations

import gc
import os
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from typing import Any, NoReturn

from vaultd.cli import audit, check, hook, memory, reindex, search, setup, terminal, watch
from vaultd.cli.shared_flags import Commands
from vaultd.errors import VaultError, describe
from vaultd.version import VERSION

COULD_NOT_RUN = 2
INTERRUPTED = 130
_NO_FLAG = "\0"  # put before a word that only looks like a flag; no real argument can hold it


def run(argv: Sequence[str] | None = None) -> NoReturn:
    """Run the command line and exit. Installed launchers and hooks call this by name."""
    code = main(argv)
    gc.freeze()  # skips the garbage collection at exit, which takes a tenth of a short run
    sys.exit(code)


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command line, and return its exit code."""
    _restart_in_utf8()
    terminal.prepare_streams()
    # vaultd makes many objects and few cycles, so looking for cycles often only costs time.
    gc.set_threshold(100_000)
    try:
        try:
            return _dispatch(parse(sys.argv[1:] if argv is None else argv))
        finally:
            terminal.flush()  # also what argparse printed before it exited
    except (VaultError, OSError) as error:
        terminal.warn(describe(error) if isinstance(error, OSError) else str(error))
        return COULD_NOT_RUN
    except MemoryError:
        terminal.warn("out of memory")
        return COULD_NOT_RUN
    except KeyboardInterrupt:
        return INTERRUPTED
    finally:
        terminal.end_progress()


def _restart_in_utf8() -> None:
    """Restart Python in UTF-8 mode, since Obsidian's file names are UTF-8 in every locale."""
    if os.name == "posix" and sys.getfilesystemencoding() != "utf-8" and not sys.flags.utf8_mode:
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])


def _dispatch(arguments: Namespace) -> int:
    if arguments.version:
        terminal.out(f"vaultd {VERSION}")
        return 0
    if arguments.command is None:
        raise VaultError("name a command (see `vaultd --help`)")
    code: int = arguments.run(arguments)
    return code


def parse(words: Sequence[str]) -> Namespace:
    """Parse a command line. The only short flag is -h, so `-word` is a value, as in a query."""
    parser = _Parser(
        prog="vaultd",
        description="Keeps an Obsidian vault's index, backlinks and reports true.",
        epilog="Exit codes: 0 fine; 1 findings at or above --fail-on; 2 could not run.",
    )
    parser.add_argument("--version", action="store_true", help="print the version")
    commands = Commands(parser)
    for module in (watch, reindex, check, audit, search, memory, setup, hook):
        module.add_commands(commands)
        if words and words[0] in commands:  # declaring the rest would only take time
            break
    parsed = parser.parse_args([_marked(word) for word in words])
    return Namespace(**{name: _unmarked(value) for name, value in vars(parsed).items()})


def _marked(word: str) -> str:
    is_value = word.startswith("-") and not word.startswith("--") and word != "-h"
    return _NO_FLAG + word if is_value else word


def _unmarked(value: object) -> object:
    if isinstance(value, list):
        return [_unmarked(each) for each in value]
    return value.removeprefix(_NO_FLAG) if isinstance(value, str) else value


class _Parser(ArgumentParser):
    """Raises `VaultError` for a mistake, and takes no abbreviation of a flag."""

    def __init__(self, **settings: Any) -> None:
        # An abbreviation that works today would stop working when a flag is added.
        super().__init__(**settings, allow_abbrev=False)

    def print_help(self, file: Any = None) -> None:
        with terminal.writing_stdout():  # in Python 3.10, argparse raises on a closed pipe
            super().print_help(file)

    def error(self, message: str) -> NoReturn:
        as_typed = message.replace(_NO_FLAG, "").replace(r"\x00", "")
        raise VaultError(f"{as_typed} (see `{self.prog} --help`)")
