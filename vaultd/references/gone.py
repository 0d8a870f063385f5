"""Decides whether a name is gone from the code, or a manifest says otherwise than a note."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from vaultd.model import Place
from vaultd.references.declarations import PACKAGE, declared, successor
from vaultd.references.manifests import Requirement, package_name
from vaultd.references.mentions import describes_project, is_listed
from vaultd.references.missing import Fate, Repository, is_aside, is_on_line, stem_of, told
from vaultd.references.names import Mention
from vaultd.text.languages import word_list

_LEAST = re.compile(r"\d+(?:\.\d+)*")


class Disproof(NamedTuple):
    why: str
    successor: str = ""  # a line that gives this too is telling of the change
    proof: Place | None = None  # in a manifest, by its path from the top


def disproofs(
    note: str, mentions: Sequence[Mention], repository: Repository
) -> dict[Mention, Disproof]:
    """Return the mentions that are wrong in the note at `note`, a path from the top, and why."""
    names = {each.name for each in mentions if each.form == "name"}
    ours = sum(bool(repository.presence(name) or repository.fate(name)) for name in names)
    if ours < len(names) / 2 and not describes_project(note):
        return {}  # it is the manual of other code, whose names ours may once have shared
    checks = {"name": _of_name, "package": _of_package, "version": _of_version}
    return {each: why for each in mentions if (why := checks[each.form](note, each, repository))}


def _of_name(note: str, mention: Mention, repository: Repository) -> Disproof | None:
    _, name, run = mention
    presence = repository.presence(name)
    # A flag or variable may be put together from parts, and then only a comment spells it out.
    if presence == "code" or (presence and (name.startswith("-") or name.isupper())):
        return None
    if run and not repository.with_stem(stem_of(run)).ending_in(run):
        return None
    fate = repository.fate(name)
    if fate is None or _may_be_another(note, name, fate, repository):
        return None
    if name.startswith("-") and _may_be_derived(name, fate, repository):
        return None
    if not fate.commit:
        text = repository.text(fate.file)
        if text is None or (name in text and not presence and re.search(rf"{name}\b", text)):
            return None  # the file is not indexed
        now = declared(fate.file, text)
        new = {key: line for key, line in now.items() if line.replace(key, name) == fate.line}
        new = {key: line for key, line in new.items() if repository.fate(key) is None}
        fate = fate._replace(successor=successor(name, {name: fate.line}, new))
    if fate.successor and repository.presence(fate.successor) != "code":
        fate = fate._replace(successor="")
    if not fate.successor and repository.presence(name[0].swapcase() + name[1:]) == "code":
        return None  # the class is gone, but the thing that it named lives on
    change = f"renamed it to `{fate.successor}` in" if fate.successor else "removed it from"
    why = f"`{name}` is not in the code; {told(fate)} {change} {fate.file}"
    return Disproof(why, fate.successor)


def _may_be_another(note: str, name: str, fate: Fate, repository: Repository) -> bool:
    """Whether a note may mean a namesake, or what has left the code for another package."""
    if describes_project(note):
        is_far = is_aside(fate.file) or (fate.is_old and not repository.text(fate.file))
        return is_far and not is_listed("instruction notes", note)
    # Whoever writes a name into a guide after the code has lost it knows it from somewhere else.
    is_newer = fate.commit and repository.fate(f"+{fate.commit} {name} {note}")
    return is_aside(fate.file) or fate.is_old or bool(is_newer)


def _may_be_derived(flag: str, fate: Fate, repository: Repository) -> bool:
    """Whether a parser may make a flag from another name, as `--dry-run` from `dry_run`."""
    first, *rest = words = flag.removeprefix("--").removeprefix("no-").split("-")
    plain = "-".join(words)
    if any(map(repository.presence, (f"--{plain}", f"--no-{plain}", *[plain] * bool(rest)))):
        return True
    # A typed parameter or field, as Python's and Rust's parsers read; or a key with its settings.
    snake, camel = "_".join(words), first + "".join(map(str.title, rest))
    value = r"\w" if fate.file.endswith((".py", ".rs")) else r"\{"
    field = re.compile(rf"\b(?:{snake}|{camel}): {value}")
    return field.search(repository.text(fate.file) or "") is not None


def _of_package(note: str, mention: Mention, repository: Repository) -> Disproof | None:
    _, written, package = mention
    if package in repository.requirements() or package in word_list("runtimes"):
        return None
    last = written.rpartition("/")[2]
    if any(map(repository.presence, (last, last.lower(), last.lower().replace("-", "_")))):
        return None
    fate = repository.fate(PACKAGE + package)
    if fate is None or is_aside(fate.file) or not is_on_line(note, fate.file):
        return None
    if written.lower() in (repository.text(fate.file) or "").lower():
        return None
    return Disproof(f"No manifest requires {written}: {told(fate)} removed it from {fate.file}.")


def _of_version(note: str, mention: Mention, repository: Repository) -> Disproof | None:
    """Return the manifest that needs a later version, unless another allows the note's.

    A higher version than the manifest's proves nothing: it may be of a server, and not its client.
    """
    requirements = repository.requirements()
    names = package_name(mention.name), package_name(mention.name.split()[-1])
    if not (package := next((name for name in names if name in requirements), None)):
        return None
    is_runtime = package in word_list("runtimes")
    if mention.detail.endswith("+") and not is_runtime:
        return None
    said = _numbers(mention.detail)
    found = [(path, each) for path, each in requirements[package] if not is_aside(path)]
    near = [(path, each) for path, each in found if is_on_line(note, path)]
    if not near or not all(_needs_later(each, said, is_runtime) for _, each in near):
        return None
    path, first = near[0]
    why = f"That needs a later version than {mention.detail.rstrip('+')}."
    later = ".".join(map(str, _numbers(first.range)[: len(said)]))
    return Disproof(why, later, Place(path, first.line, first.quote))


def _needs_later(requirement: Requirement, said: tuple[int, ...], is_runtime: bool) -> bool:
    """Whether the least version allowed is of a later line: a major one, or a runtime's minor."""
    if requirement.range.startswith("<"):
        return False
    least = min(map(_numbers, requirement.range.split("||")))
    length = min(len(said), len(least), 2 if is_runtime or said[0] == 0 else 1)
    return said[:length] < least[:length]


def _numbers(text: str) -> tuple[int, ...]:
    found = _LEAST.search(text)
    return tuple(map(int, found[0].split("."))) if found else (0,)
