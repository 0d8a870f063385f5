"""Names the cause that a broken or ambiguous link may share with others, and its remedy."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from vaultd.config.settings import Config
from vaultd.links.kinds import BROKEN_BLOCK, BROKEN_HEADING, BROKEN_LINK
from vaultd.links.resolve import differing_starts, fold
from vaultd.notes.model import ATTACHMENT_EXTENSION, Link

_IN_A_HIDDEN_FOLDER = re.compile(r"(?:^|/)\.[^./][^/]*/")
_SCHEME = re.compile(r"https?:?//")
_HOST = re.compile(r"(?:[\w-]+\.)+(?:com|org|net|edu|gov|io)(?:/|$)")
_RUN_FIX = "`vaultd fix` prints a diff that repairs them."
RESTORE_THE_FOLDER = "Restore the folder, or point each link at where its file went."


class Cause(NamedTuple):
    """Describes a fault that many links share, and the one thing to do about it."""

    text: str = ""  # follows "12 links"
    remedy: str = ""


NONE = Cause()
ALIASES = Cause("name a note by its alias, which opens nothing", _RUN_FIX)
PUNCTUATION = Cause("spell a file's name with other spaces or punctuation", _RUN_FIX)
HEADINGS = Cause("spell a heading in a way that opens nothing", _RUN_FIX)
MISSPELLED = Cause("spell a path in a way that opens nothing where it is published", _RUN_FIX)
NEARLY = Cause("are spelled almost like a file's name", "Correct each, if that file is meant.")
ADDRESSES = Cause(
    "take a web address for a file", "Make each a markdown link that starts with `https://`."
)
ATTACHMENTS = Cause(
    "name attachments that are not there", "Restore or sync what is missing, or remove each link."
)
_PIPE = Cause(
    "have a pipe in their address",
    "In a markdown link, a text or size goes in the square brackets, as in `![|500](map.png)`.",
)


def of_missing_file(config: Config, link: Link, missing_folder: str, *, is_near: bool) -> Cause:
    """Return the cause of a link with no correction. It `is_near` if some files have its name."""
    if _SCHEME.match(link.path) or (link.style == "markdown" and _HOST.match(link.path)):
        return ADDRESSES
    if "|" in link.path:
        return _PIPE
    if not config.coverage.github and _IN_A_HIDDEN_FOLDER.search(link.path):
        remedy = "Obsidian opens nothing in a folder whose name starts with a dot. Move the files."
        return Cause("lead into hidden folders", remedy)
    if link.style == "source" or config.cites_source(link.path):
        remedy = (
            "Save each source, or correct its name. In a list, a name with a comma needs quotes."
        )
        return Cause("cite sources that are not there", remedy)
    if ATTACHMENT_EXTENSION.search(link.path):
        return ATTACHMENTS
    if missing_folder:
        text = f"lead into {missing_folder}/, and there is no such folder"
        return Cause(text, RESTORE_THE_FOLDER)
    if is_near:
        text = "are spelled almost like the names of several files"
        return Cause(text, "Give each the path of the one it means.")
    # A repository's links break one by one. In a vault, many notes may be awaited.
    if config.is_vault_or_wiki and (link.style == "markdown" or link.raw.startswith("!")):
        return Cause("name notes that are not there", BROKEN_LINK.remedy)
    return NONE


def of_missing_part(link: Link, target: str) -> Cause:
    if "|" in link.fragment:
        return _PIPE
    kind = BROKEN_BLOCK if link.fragment.startswith("^") else BROKEN_HEADING
    return Cause(f"name parts of {target} that it does not have", kind.remedy)


def of_wrong_folder(looked_at: str, path: str, *, sure: bool) -> Cause:
    """Return the cause of a link that looks for the file at `path` in another folder."""
    old, new = differing_starts(looked_at, path)
    if old and new:
        text = f"look in {old}/ for files that are in {new}/"
    elif old:
        text = f"look in {old}/ for paths that start at the top instead"
    elif new:
        text = f"leave out {new}/ at the start of the path"
    else:
        return NONE
    return Cause(text, _RUN_FIX if sure else "Correct the folder in each, if that file is meant.")


def of_doubt(config: Config, target: str, rivals: Sequence[str]) -> Cause:
    """Return the cause of a link that opens `target`, but could mean one of the `rivals`."""
    if fold(target) in map(fold, rivals):
        text = "open a file whose name differs from another's only in letter case or encoding"
        return Cause(text, "Rename or merge one of the two. Windows and macOS cannot hold both.")
    if config.is_source(target) and not all(map(config.is_source, rivals)):
        remedy = "Add the page's folder to each link, or give the pages names of their own."
        return Cause("open a raw source, and not the page of the same name", remedy)
    folder = differing_starts(target, rivals[0])[1]
    text = f"have namesakes in {folder}/" if folder else "have namesakes higher up"
    return Cause(text, "Add the folder to each link, or rename or delete one of the namesakes.")
