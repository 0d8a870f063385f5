import re

import pytest

from tests.support import outputs, read, report, write
from vaultd import Vault
from vaultd.links.kinds import BROKEN
from vaultd.overview import index
from vaultd.reports import parts


@pytest.fixture
def indexed(make_vault):
    def make(files):
        root = make_vault(files)
        Vault(root).reindex()
        return root

    return make


@pytest.mark.parametrize("name", ["broken-links", "health"])
@pytest.mark.parametrize("files", [{}, {"a.md": "[[b]]", "b.md": ""}])
def test_an_empty_report_says_that_all_is_well(indexed, files, name):
    assert "> [!success] All is well" in report(indexed(files), name)


def test_broken_links_are_grouped_by_target_with_the_edit_to_make(indexed):
    files = {"a.md": "See [[Oter]].", "x/b.md": "\n[[oter|it]] %% [[Gone]] %%", "Otter.md": ""}
    text = report(indexed(files | {"c.md": "[[Otter#Diet]]"}), "broken-links")
    assert text.partition("\n---\n")[2] == (
        "# Broken links\n\n"
        "> [!failure] 3 links to repair\n"
        "> Next: Correct 2 links with a likely repair.\n"
        "> Not listed: 1 unresolved link inside comments.\n\n"
        "## Links with a likely repair\n\n"
        "> [!missing] Oter (2 links)\n"
        "> Did you mean [Otter](obsidian://open?file=Otter)?\n"
        "> - [[a]] line 1: “See \\[\\[Oter\\]\\].”\n"
        ">   - Write `[[Otter]]`\n"
        "> - [[x/b|b]] line 2: “\\[\\[oter\\|it\\]\\] \\%\\% \\[\\[Gone\\]\\] \\%\\%”\n"
        ">   - Write `[[Otter|it]]`\n\n"
        "## Missing headings\n\n"
        "Link to a heading that the note has, or put the missing one back.\n\n"
        "> [!missing] Otter\\#Diet (1 link)\n"
        "> - [[c]] line 1: “\\[\\[Otter\\#Diet\\]\\]”\n"
    )


def test_the_index_gives_summaries_references_and_lineage(indexed):
    files = {
        "zoo/Otter.md": "# Otter\n\nOtters **swim**. They also nap.\n",
        "zoo/Old.md": "---\nsuperseded_by: Otter\ndescription: First try.\n---\n",
        "Start.md": "[[Otter]]",
    }
    text = re.sub(r"\(obsidian://open\?file=(.*?)\)", r"(\1)", report(indexed(files), "index"))
    assert "- [Otter](zoo%2FOtter): Otters swim.\n  - Referenced by: [Start](Start)\n" in text
    assert "- [Old](zoo%2FOld) (archived, see [Otter](zoo%2FOtter)): First try.\n" in text
    assert '```mermaid\nflowchart LR\n  n0["Old"]\n  n1["Otter"]\n  n0 --> n1\n```' in text


def test_a_long_report_continues_in_parts_and_shrinks_again(indexed, monkeypatch):
    monkeypatch.setattr(parts, "PART_CHARACTERS", 2000)
    many = "\n".join(f"[[Gone {n}]]" for n in range(260))
    root = indexed({"a.md": many})
    texts = [text for name, text in outputs(root).items() if "broken-links" in name]
    assert len(texts) > 5
    assert max(map(len, texts)) < 2500
    lines = sorted(int(n) for text in texts for n in re.findall(r"\[\[a\]\] line (\d+)", text))
    assert lines == list(range(1, 261))
    write(root / "a.md", "[[Gone]]")
    Vault(root).reindex()
    assert [name for name in outputs(root) if "broken" in name] == [
        "_vaultd/broken-links.report.md"
    ]


def test_every_link_in_every_report_opens_a_file(indexed, make_vault, monkeypatch):
    monkeypatch.setattr(parts, "PART_CHARACTERS", 400)
    monkeypatch.setattr(index, "MOST_NOTES_INLINE", 2)
    names = ["Plan", "a/Plan", "Chart.js", "日本/予定", "50% [old] ^2", "a/b c (d)", "$5 `x`"]
    files = {f"{name}.md": "[[Gone]] [[Plan]]\n\nPrefer Riverpod." for name in names}
    root = indexed(files | {"Chart.js": "", "z.md": "Avoid Riverpod."})
    generated = {name: text for name, text in outputs(root).items() if name.endswith(".md")}
    assert any(name.startswith("_vaultd/index/") for name in generated)
    # As ordinary notes beside the real ones, so that their links are checked.
    for number, text in enumerate(generated.values()):
        write(root / f"copies/{number}.md", text)
    vault = Vault(root)
    assert [f for f in vault.findings() if f.kind in BROKEN and "copies" in f.path] == []
    linked = {path for path in files if any("copies" in b.path for b in vault.backlinks(path))}
    assert linked == set(files)
    mentioned = {m for text in generated.values() for m in re.findall(r"\[\[(_vaultd/[^|]+)", text)}
    assert mentioned <= set(generated)


def test_reports_hold_no_absolute_path(indexed):
    root = indexed({"a.md": "[[Gone]]", "b.md": b"\0\0\0"})
    assert "cannot" in report(root, "health") or "binary" in report(root, "health")
    assert not any(str(root) in text for text in outputs(root).values())


def test_the_activity_log_tells_of_a_move_and_what_it_broke(indexed):
    root = indexed({"A.md": "Text. [[Long gone]]", "x.md": "[[A]]", "y.md": "[[A]]"})
    (root / "A.md").rename(root / "B.md")
    Vault(root).reindex()
    log = read(root / "_vaultd/activity.log.md")
    assert "A.md became B.md; these 2 links broke" in log
    assert "New: x.md:1: broken-link" in log
    assert "Long gone" not in log


def test_each_move_is_told_with_the_links_that_it_broke(indexed):
    root = indexed(
        {"a/One.md": "1", "a/Two.md": "[x](../Far.md) [y](./Near.md)", "a/Near.md": "Stays."}
        | {"a/Unlinked.md": "3", "Far.md": "[[a/One]] [[a/One|again]] [[Gone]]", "Gone.md": "4"}
    )
    (root / "b").mkdir()
    for name in ("One.md", "Two.md", "Unlinked.md"):
        (root / "a" / name).rename(root / "b" / name)
    (root / "Gone.md").unlink()
    Vault(root).reindex()
    log = read(root / "_vaultd/activity.log.md")
    assert "a/One.md became b/One.md; 2 links broke" in log
    assert "a/Two.md became b/Two.md; 1 link broke" in log
    assert "a/Unlinked.md became b/Unlinked.md\n" in log


def test_a_line_that_repeats_a_broken_link_is_listed_once(indexed):
    text = report(indexed({"a.md": "[[Gone]] and [[Gone]]"}), "broken-links")
    assert "Gone (in 1 note)" in text
    assert text.count("[[a]] line 1") == 1
