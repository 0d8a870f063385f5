"""Where things are in a vault. Paths are vault-relative POSIX strings."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache

CONFIG = "vaultd.yaml"
OBSIDIAN = ".obsidian"
BACKLINKS = "_backlinks.json"
GENERATED = "_vaultd"
ACTIVITY = f"{GENERATED}/activity.log.md"
ASK = f"{GENERATED}/ask"
ANSWERS = f"{GENERATED}/answers"
BRIEFS = f"{GENERATED}/briefs"
REPLIES = f"{GENERATED}/replies"
VERDICTS = f"{GENERATED}/verdicts"
INDEX_PARTS = f"{GENERATED}/index"
INBOXES = (ASK, REPLIES, VERDICTS)  # the folders of its own that vaultd reads

# The files of each output that quotes notes.
OUTPUT_FILES = {
    "backlinks": (BACKLINKS,),
    "briefs": (f"{BRIEFS}/*.brief.md",),
    "answers": (f"{ANSWERS}/*.answer.md",),
    "activity": (ACTIVITY,),
    "index": (f"{GENERATED}/index.report.md", f"{INDEX_PARTS}/*.report.md"),
    **{
        name: tuple(f"{GENERATED}/{name}{part}.report.md" for part in ("", ".*", ".minor"))
        for name in ("broken-links", "conflicts", "health")
    },
}

RULE_FILES = (".mdc", ".clinerules", ".cursorrules", ".windsurfrules")
OTHER_MARKDOWN = (".mdx", *RULE_FILES)  # which Obsidian does not take for notes
_MARKDOWN = (".md", *OTHER_MARKDOWN)
_NOTES = (*_MARKDOWN, ".canvas")


def report_path(report: str, part: int = 1) -> str:
    return f"{GENERATED}/{report}{'' if part == 1 else f'.{part}'}.report.md"


def brief_path(subject: str) -> str:
    return f"{BRIEFS}/{subject}.brief.md"


def answer_path(ask: str) -> str:
    return f"{ANSWERS}/{stem(ask)}.answer.md"


def unlinked(name: str) -> str:
    """Return the name in a pasted wikilink: `[[Plan#Dates|when]]` gives `Plan`."""
    link = re.fullmatch(r"!?\[\[([^|#]*?)\\?(?:[|#].*)?\]\]", name.strip())
    return (link[1] if link else name).strip()


def is_ask(path: str) -> bool:
    return folder_of(path) == ASK and path.lower().endswith(".md")


def is_reply(path: str) -> bool:
    return folder_of(path) == REPLIES and path.lower().endswith(".json")


def is_verdict(path: str) -> bool:
    return folder_of(path) == VERDICTS and path.endswith(".txt")


def is_markdown(path: str) -> bool:
    return path.lower().endswith(_MARKDOWN)


def is_note(path: str) -> bool:
    return path.lower().endswith(_NOTES)


def is_visible(path: str) -> bool:
    """Whether a file or folder is the user's content, rather than hidden or vaultd's own output."""
    parts = path.split("/")
    if any(part.startswith(".") for part in parts) or path == BACKLINKS:
        return False
    if GENERATED not in parts:
        return True
    return path in INBOXES or is_ask(path) or is_reply(path) or is_verdict(path)


def is_in_templates(path: str) -> bool:
    return bool(re.search(r"(?i)(?:^|/)[\W\d_]*templates?/", path))


def is_in_a_dependency(path: str) -> bool:
    """Whether a file came with an installed package, and so is nobody's note."""
    return "/node_modules/" in f"/{path}" or "/site-packages/" in path


def folder_of(path: str) -> str:
    return path.rpartition("/")[0]


def folders_of(path: str) -> Iterator[str]:
    """Return every folder that a path lies in, the nearest first."""
    while path := folder_of(path):
        yield path


def top_folder(path: str) -> str:
    return folder_of(path).partition("/")[0]


def file_name(path: str) -> str:
    return path.rpartition("/")[2]


def without_line(place: str) -> str:
    """Return the path in `Notes/Plan.md:12`. A name such as "Standup 9:30" has no line."""
    path, colon, line = place.rpartition(":")
    is_path = "/" in path or is_note(path) or path.endswith(".jsonl")
    return path if colon and line.isdecimal() and is_path else place


def stem(path: str) -> str:
    """Return a file's name as Obsidian shows it: only notes lose their extension."""
    return file_name(path)[:-3] if path.lower().endswith(".md") else file_name(path)


# "History" and "News" can be ordinary notes, so only the all-capitals names count.
_CHANGELOG = re.compile(
    r"(?:^|/)(?:\d+[-_ ])?(?:(?i:change[-_ ]?logs?|release[-_ ]?notes|\.changeset)"
    r"|CHANGES|HISTORY|NEWS|RELEASES)"
    r"(?:[-_.][a-zA-Z]{2}(?:[-_]\w+)?|[-_ ]v?\d[\w.-]*)?(?:/|\.md$)"
)


def is_changelog(path: str) -> bool:
    return bool(_CHANGELOG.search(path))


# As Syncthing names a copy, and as Dropbox, Nextcloud and Obsidian Sync do.
_CONFLICT_COPY = re.compile(
    r"\.sync-conflict-\d{8}-\d{6}(?:-\w+)?| \((?:[^()]* )?conflicted copy .*\d{4}.*\)",
    re.IGNORECASE,
)


@lru_cache(maxsize=1)  # each check asks it of the same note
def original_of_conflict_copy(path: str) -> str:
    """Return the name of the file that a sync tool's conflict copy was made of, or "" if none."""
    original, marks = _CONFLICT_COPY.subn("", file_name(path))
    return original if marks else ""
