"""The text that a judge is given: instructions, then numbered excerpts."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from vaultd.audit.verdicts import Checked, Citation, Mark, Mention, Proof, Unfinished, digest
from vaultd.model_command import escaped
from vaultd.text.wording import printable

if TYPE_CHECKING:
    from vaultd.audit.excerpts import Line, Piece

BYTES_PER_TOKEN = 4
DEFAULT_TOKENS, FEWEST_TOKENS = 8_000, 2_000
_CLOSING = "\nEnd of the excerpts. Reply with the JSON object.\n"


class AgainstCode(NamedTuple):
    """What a reply to a packet of code is recorded with. Lines are named as "path:number"."""

    checked: Checked  # the lines that it asks about
    proofs: dict[str, Proof]  # for each row of code
    missing: dict[str, tuple[Mention, ...]]  # what it says is missing, for each line of the note
    obsolete: tuple[str, ...] = ()  # the files of the note's records that no longer count


class Packet(NamedTuple):
    id: str
    text: str
    lines: dict[str, Citation]  # what a reply may cite, as "path:number"
    marks: list[Mark]  # the lines that no judge has seen before
    unfinished: Unfinished
    code: AgainstCode | None = None

    @property
    def tokens(self) -> int:
        return tokens_in(len(self.text.encode()))


def tokens_in(size: int) -> int:
    return -(-size // BYTES_PER_TOKEN)


@cache
def instructions(name: str = "instructions.txt") -> str:
    return Path(__file__).with_name(name).read_text("utf-8")


def frame_size() -> int:
    """Return the bytes of a packet that are not excerpts."""
    return len((instructions() + _CLOSING).encode())


def heading_size(piece: Piece) -> int:
    """Return the bytes that open the excerpts of a piece's note."""
    return len(_heading(piece).encode())


def piece_size(piece: Piece) -> int:
    rows = (_row(line.number, line.text) for line in piece.lines)
    return len(("".join(rows) + _age(piece)).encode())


def packet_text(pieces: Iterable[Piece]) -> str:
    """Return a packet of these pieces, which are in the order of their notes and lines."""
    return instructions() + excerpts(pieces) + _CLOSING


def code_packet_text(opening: str, code: Mapping[str, Iterable[tuple[int, str]]]) -> str:
    """Return a packet of a note's `opening`, and then the numbered rows of each source file."""
    shown = (_file_heading(path) + "".join(_row(*row) for row in code[path]) for path in code)
    return instructions("code_instructions.txt") + opening + "".join(shown) + _CLOSING


def not_found(by_line: Mapping[int, Sequence[str]]) -> str:
    rows = (f"- for line {n}: {escaped(printable('; '.join(by_line[n])))}\n" for n in by_line)
    return "\nNot found in the repository:\n" + ("".join(rows) or "- nothing\n")


def source_folders(folders: Sequence[str]) -> str:
    listed = escaped(printable(", ".join(folders)))
    return f"\nThe main folders with code: {listed}\n" if folders else ""


def packet_id(text: str) -> str:
    return digest(text, 12)


def excerpts(pieces: Iterable[Piece]) -> str:
    rows = []
    for _, group in groupby(pieces, lambda piece: piece.path):
        own = list(group)
        rows.append(_heading(own[0]))
        ages = {piece.newest_line: _age(piece) for piece in own}
        lines: Iterable[Line] = (line for piece in own for line in piece.lines)
        for number, parts in groupby(lines, lambda line: line.number):
            rows.append(_row(number, " ".join(part.text for part in parts) + ages.get(number, "")))
    return "".join(rows)


def address(path: str, number: int) -> str:
    return f"{printable(path)}:{number}"


def _heading(piece: Piece) -> str:
    age = f"{{written {piece.note_written}}}\n" if piece.note_written else ""
    return _file_heading(piece.path) + age


def _file_heading(path: str) -> str:
    return f"\n=== {escaped(printable(path))}\n"


def _age(piece: Piece) -> str:
    return f" {{{piece.written}}}" if piece.written not in ("", piece.note_written) else ""


def _row(number: int, text: str) -> str:
    # No text holds a line break, and each follows a number, so none can pose as another note's.
    return f"{number}| {escaped(text)}\n"
