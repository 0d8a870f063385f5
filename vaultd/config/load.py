"""Gathering a vault's settings from its files, and choosing the dialect of its links."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from vaultd import layout
from vaultd.config import claude_memory
from vaultd.config.generators import SETTINGS_FILES
from vaultd.config.settings import Config, Features, Publisher
from vaultd.config.vault_files import MOUNT
from vaultd.config.wiki import detect_wiki
from vaultd.errors import VaultError
from vaultd.text.unicode import composed

# In a settings folder of Obsidian's.
_APP, _DAILY_NOTES = "app.json", "daily-notes.json"
_FILTERS = "userIgnoreFilters"
_TEMPLATE_FOLDERS = {
    "templates.json": "folder",
    "plugins/templater-obsidian/data.json": "templates_folder",
}
_ON_THE_WAY = {"", "plugins", "plugins/templater-obsidian"}

_LIKE_CONFIG = re.compile(r"\.?vaultd\.(?:ya?ml|json|toml)(?:\.(?:ya?ml|txt|md))?", re.IGNORECASE)

ReadSetting = Callable[[str], "bytes | None"]


def load_config(root: Path, read: ReadSetting, features: Callable[[], Features]) -> Config:
    config = Config()
    if data := read(layout.CONFIG):
        from vaultd.config.parse import parse_config

        config = parse_config(data, features)
    github, reason, prefix, repository = choose_dialect(config.dialect, root)
    folders = settings_folders(root)
    daily = (_path_in(read(f"{folder}/{_DAILY_NOTES}"), "folder") for folder in folders)
    return replace(
        config,
        dialect_reason=reason,
        wiki=detect_wiki(root, config.wiki),
        publisher=detect_publisher(root),
        coverage=replace(config.coverage, github=github, prefix=prefix, repository=repository),
        excluded=tuple(dict.fromkeys(e for folder in folders for e in _exclusions(read, folder))),
        unread_settings=misnamed_config(root) or next(_damaged_exclusions(root, read, folders), ""),
        daily_folders=tuple(filter(None, daily)),
        # People find a repository's notes by browsing its folders, not by links.
        severities={"orphan": None, **config.severities} if github else config.severities,
    )


def folders_around(root: Path) -> list[Path]:
    """Return a vault's folder, and those above it up to the top of its repository."""
    folders = [root, *root.parents]
    return folders[: folders.index(next(filter(is_repository_top, folders), root)) + 1]


def detect_publisher(root: Path) -> Publisher | None:
    """Return the site that would publish the generated files, in either dialect."""
    around = folders_around(root)
    if root.name == "content" and not is_repository_top(around[-1]):
        # Outside a repository nothing above the vault may be read, so Hugo's defaults are assumed.
        names = (name for name, generator in SETTINGS_FILES.items() if generator.name == "Hugo")
        if any(os.path.lexists(root.parent / name) for name in names):
            return Publisher("", (".*",), has_drafts=True, copies=True)
    paths = (f"{folder}/{name}" for folder in around for name in SETTINGS_FILES)
    if not any(map(os.path.lexists, paths)):  # so other vaults need not load the rest
        return None
    from vaultd.config.sites import publisher_of

    return publisher_of(around)


def with_enclosing(config: Config, root: Path, load: Callable[[Path], Config]) -> Config:
    """Add the settings of each vault that `root` is a folder of, since its opt-outs still hold."""
    enclosing, unread = [], config.unread_settings
    ways_down = {outer: f"{root.relative_to(outer).as_posix()}/" for outer in root.parents}
    if config.coverage.repository:
        ways_down[Path(config.coverage.repository)] = config.coverage.prefix
    for outer, down in ways_down.items():
        if any(os.path.lexists(outer / n) for n in (layout.CONFIG, layout.OBSIDIAN, "vaultd.yml")):
            try:
                own = load(outer)
            except VaultError as error:
                own = Config(unread_settings=str(error))
            enclosing.append((down, own))
            if own.unread_settings and not unread:
                unread = f"in {outer}, which holds this folder, {own.unread_settings}"
    return replace(config, enclosing=tuple(enclosing), unread_settings=unread)


def misnamed_config(root: Path) -> str:
    """Return what to say of a file that was meant to hold the settings, if there is one."""
    try:
        names = [] if os.path.lexists(root / layout.CONFIG) else os.listdir(root)
    except OSError:
        return ""
    near = list(filter(_LIKE_CONFIG.fullmatch, names))
    return f"{min(near)} is not read: settings must be in {layout.CONFIG}" if near else ""


def holds_settings(root: Path, path: str) -> bool:
    """Whether `load_config` reads this file, or looks in this folder."""
    folder, _, inside = path.partition("/")
    is_known = inside in {_APP, _DAILY_NOTES, *_TEMPLATE_FOLDERS, *_ON_THE_WAY}
    return bool(_LIKE_CONFIG.fullmatch(path)) or (is_known and is_settings_folder(root / folder))


def _exclusions(read: ReadSetting, folder: str) -> Iterator[str]:
    filters = (_obsidian_settings(read(f"{folder}/{_APP}")) or {}).get(_FILTERS)
    for text in filters if isinstance(filters, list) else ():
        if not isinstance(text, str) or not text.strip():
            continue
        text = composed(text.strip())
        is_expression = len(text) > 2 and text[0] == text[-1] == "/"
        yield text[1:-1] if is_expression else "^" + re.escape(text)
    for path, key in _TEMPLATE_FOLDERS.items():
        if templates := _path_in(read(f"{folder}/{path}"), key):
            yield "^" + re.escape(f"{templates}/")
    if template := _path_in(read(f"{folder}/{_DAILY_NOTES}"), "template"):
        yield f"^{re.escape(template.removesuffix('.md'))}\\.md$"


def _damaged_exclusions(root: Path, read: ReadSetting, folders: list[str]) -> Iterator[str]:
    """Say of each `app.json` whose excluded files are unknown that they are."""
    for path in (f"{folder}/{_APP}" for folder in folders):
        if os.path.lexists(root / path):
            settings = _obsidian_settings(read(path))
            if settings is None or not isinstance(settings.get(_FILTERS) or [], list):
                yield f"{path} cannot be read, so Obsidian's excluded files are unknown"


def _path_in(data: bytes | None, key: str) -> str:
    path = (_obsidian_settings(data) or {}).get(key)
    return composed(path.strip("/ ")) if isinstance(path, str) else ""


def _obsidian_settings(data: bytes | None) -> dict[str, object] | None:
    """Parse a file of Obsidian's. None is no error, since Obsidian may be halfway through it."""
    try:
        settings = json.loads(data or b"")
    except (ValueError, RecursionError):
        return None
    return settings if isinstance(settings, dict) else None


class Dialect(NamedTuple):
    github: bool
    reason: str
    prefix: str = ""  # as in Coverage
    repository: str = ""  # likewise


def choose_dialect(setting: str, root: Path) -> Dialect:
    """Choose the rules that links follow. It looks at folders alone, since git is slow to start."""
    chosen = f"`links.dialect` in {layout.CONFIG} says so"
    if setting == "obsidian":
        return Dialect(False, chosen)
    if claude_memory.is_memory(root):
        return _dialect_of_memory(root)
    folders = [root, *root.parents]
    top = next(filter(is_repository_top, folders), None)
    below_top = folders[: folders.index(top)] if top else []
    prefix = "".join(f"{folder.name}/" for folder in reversed(below_top))
    if setting == "github":
        return Dialect(True, chosen, prefix)
    for folder in (*below_top, top or root):
        if found := settings_folders(folder):
            holder = "the vault" if folder == root else folder
            return Dialect(False, f"{holder} has {found[0]}/")
    if top is None:
        return Dialect(False, "the vault is not in a git repository")
    return Dialect(True, f"the vault is in a git repository, with no {layout.OBSIDIAN}/", prefix)


def _dialect_of_memory(root: Path) -> Dialect:
    # A repository of dotfiles would have the whole home folder listed.
    projects = claude_memory.projects_of(root) - {Path(os.path.realpath(Path.home()))}
    tops = list(filter(is_repository_top, projects))
    if len(tops) == 1:
        return Dialect(True, f"it is Claude Code's memory of {tops[0]}", MOUNT, str(tops[0]))
    return Dialect(False, f"it is Claude Code's memory, and its name fits {len(tops)} repositories")


def settings_folders(vault: Path) -> list[str]:
    """Return Obsidian's settings folders. Each device may have its own, under any hidden name."""
    try:
        hidden = sorted(name for name in os.listdir(vault) if name.startswith("."))
    except OSError:
        return []
    return [name for name in hidden if is_settings_folder(vault / name)]


def is_settings_folder(folder: Path) -> bool:
    if folder.name.startswith(layout.OBSIDIAN):
        return folder.name == layout.OBSIDIAN or os.path.isdir(folder)
    return folder.name.startswith(".") and os.path.isfile(folder / "app.json")


def is_repository_top(folder: Path) -> bool:
    """Whether a folder has `.git`, which is a file in a linked worktree or a submodule."""
    return os.path.isfile(folder / ".git" / "HEAD") or os.path.isfile(folder / ".git")
