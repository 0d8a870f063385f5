"""What is read and watched."""

import json
import os

import pytest

from tests.support import read, write
from vaultd import Vault, VaultError
from vaultd.daemon.events import folders_to_watch
from vaultd.pipeline.session import open_session

IGNORED = "node_modules/\ndist/*\n!dist/kept.md\nmemory/\n.claude/\nbuild/\n.next/\n"
READ = """
    .claude/skills/build/SKILL.md .cursor/rules/style.mdc .cursorrules web/.kiro/spec.md
    memory/build/notes.md vendor/tracked.md dist/kept.md
"""
UNREAD = """
    node_modules/pad/README.md web/node_modules/a.md memory/node_modules/a.md dist/api/a.md
    build/a.md .next/a/b.md .notes/a.md .claude/.cache/a.md tools/lib/site-packages/a/b.md
"""


@pytest.fixture
def repo(make_repo):
    notes = dict.fromkeys((READ + UNREAD).split(), "[[Gone]]\n")
    return make_repo(notes | {".gitignore": IGNORED, "tools/.gitignore": "*", "main.py": ""})


def read_in(root):
    return {finding.path for finding in Vault(root).findings()}


def test_agents_notes_are_read_and_dependencies_are_not(repo):
    repo.git("worktree", "add", ".claude/worktrees/task")
    repo.git("init", "clone")
    repo.write({"clone/node_modules/a.md": "[[Gone]]\n"})
    assert read_in(repo.top) == set(READ.split())


def test_skipped_folders_are_not_watched(repo):
    folders = folders_to_watch(open_session(repo.top).covered_tree())
    watched = {os.path.relpath(folder, repo.top).replace(os.sep, "/") for folder in folders}
    assert {".claude/skills/build", "memory/build", ".notes"} <= watched
    assert not [f for f in watched if "node_modules" in f or f in ("build", ".next", ".git")]


def test_include(repo):
    repo.write({"vaultd.yaml": "include: [.notes/**, build/, ./node_modules/pad]"})
    repo.write({"node_modules/other/README.md": "[[Gone]]\n"})
    added = {".notes/a.md", "build/a.md", "node_modules/pad/README.md"}
    assert read_in(repo.top) == {*READ.split(), *added}


def test_an_obsidian_vault_reads_hidden_folders_only_if_included(make_vault):
    paths = [".claude/a.md", ".config/notes/a.md", ".config/b.md", "c.mdc", "build/a.md"]
    root = make_vault(dict.fromkeys(paths, "[[Gone]]\n"))
    assert read_in(root) == {"build/a.md"}
    write(root / "vaultd.yaml", "include: [.config/notes, c.mdc]")
    assert read_in(root) == {"build/a.md", ".config/notes/a.md", "c.mdc"}


@pytest.mark.parametrize("entry", ["../up", ".git", "a/_vaultd", "~/notes", "'.notes/*.md'"])
def test_include_names_a_place_in_the_vault(make_vault, entry):
    with pytest.raises(VaultError, match="yaml:1: include"):
        Vault(make_vault({"vaultd.yaml": f"include: [{entry}]"})).findings()


def test_a_cache_in_the_repository_is_not_listed(repo, monkeypatch):
    monkeypatch.setenv("VAULTD_CACHE_DIR", str(repo.top / ".cache"))
    Vault(repo.top).reindex()
    listing = open_session(repo.top).covered_tree().listing(None)
    assert not [path for path in listing if path.startswith(".cache")]


@pytest.mark.parametrize(
    ("path", "remedy"),
    [
        (".notes/a.md", "add `include: [.notes]`"),
        ("node_modules/pad/README.md", "add `include: [node_modules]`"),
        ("vendor/tracked.md", "take it out of that list"),
        (".gitignore", "only links to it are checked"),
        ("main.py", "only links to it are checked"),
    ],
)
def test_a_file_that_is_not_read_is_never_said_to_have_no_findings(repo, vaultd, path, remedy):
    tools = pytest.importorskip("vaultd.mcp", reason="the mcp extra is not installed")
    repo.write({"vaultd.yaml": "ignore: [vendor/]", "README.md": ""})
    repo.write({"_vaultd/ask/q.md": f"[[{path}]]"})
    vaultd("reindex")
    with pytest.raises(VaultError) as refusal:
        tools.Tools(open_session(repo.top)).findings(path)
    replies = [
        vaultd("check", "--only", path).err,
        *json.loads(vaultd("check", "--only", path, "--format", "json").out)["not_read"],
        vaultd("related", path).err,
        vaultd("explain", path).err,
        read(repo.top / "_vaultd/answers/q.answer.md").replace("\\", ""),
        str(refusal.value),
    ]
    if "include" in remedy:
        replies.append(vaultd("backlinks", path).err)
    for reply in replies:
        assert f"{path} is not read" in reply
        assert remedy in reply
        assert "no findings" not in reply.lower()


def test_a_note_that_icloud_left_a_placeholder_for_says_what_it_last_said(make_vault):
    root = make_vault({"A.md": "[[B#Part]]\n", "B.md": "# Part\n\n[[Nowhere]]\n"})
    before = Vault(root).findings()
    (root / "B.md").rename(root / ".B.md.icloud")
    assert Vault(root).findings() == before
    (root / ".B.md.icloud").unlink()
    assert [f.path for f in Vault(root).findings() if f.kind == "broken-link"] == ["A.md"]
