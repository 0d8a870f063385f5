"""Links as an owner sees them: repairs first, and unwritten notes as a habit."""

import json
import re

import pytest

from tests.support import found, report, write
from vaultd import Vault

NOTES = {
    "Trip.md": "[[Japan]] [[Alps]] [[Alps]] [[Alps]] [[Pakcing]] ![[map.png]] [[Packing#Shoes]]",
    "Dream.md": "Next spring: [[japan|there]].",
    "Packing.md": "Socks.",
}


def test_repairs_come_first_and_wanted_notes_by_how_many_notes_want_them(make_vault):
    root = make_vault(NOTES)
    Vault(root).reindex()
    text = report(root, "broken-links")
    assert "> [!failure] 3 links to repair\n> Next: Correct 1 link with a likely repair." in text
    assert "> Most wanted: 5 links to 2 notes not yet" in text
    assert re.findall(r"^(?:## |> \[!(?:missing|todo)\]-? )(.*)", text, re.M) == [
        *("Links with a likely repair", "Pakcing (1 link)"),
        *("Missing headings", "Packing\\#Shoes (1 link)"),
        *("Missing files", "map.png (1 link)"),
        *("Most wanted notes", "2 notes not yet written"),
    ]
    assert re.findall(r"^> - (.*?): .*\n", text, re.M)[-2:] == [
        "japan (in 2 notes)",
        "Alps (in 1 note)",
    ]


@pytest.mark.parametrize(("level", "left"), [("error", 5), ("info", 5), ("off", 0)])
def test_a_setting_lowers_placeholders_alone(make_vault, level, left):
    root = make_vault(NOTES | {"vaultd.yaml": f"links: {{placeholders: {level}}}"})
    broken = [f for f in Vault(root).findings() if f.kind.startswith("broken")]
    wanted = [f.severity for f in broken if re.match(r"(?i)\[\[(japan|alps)", f.message)]
    assert wanted == [level] * left
    assert [f.severity for f in broken].count("error") == 3 + left * (level == "error")


def test_an_unwritten_note_has_backlinks(make_vault, vaultd):
    root = make_vault(NOTES)
    listed = json.loads(vaultd("backlinks", "Japan", "--vault", root, "--json").out)["backlinks"]
    assert [each["path"] for each in listed] == ["Dream.md", "Trip.md"]
    assert [each.path for each in Vault(root).backlinks("Japan")] == ["Dream.md", "Trip.md"]
    assert "no file is named Peru" in vaultd("backlinks", "Peru", "--vault", root).err


def test_daily_notes_are_not_orphans(make_vault):
    names = ["2026-03-04", "04.03.2026 Wednesday", "2026-W10", "Journal/Rainy day", "2026 plans"]
    root = make_vault({f"{name}.md": "Text." for name in names})
    write(root / ".obsidian/daily-notes.json", '{"folder": "Journal/"}')
    assert found(root, "orphan") == [("2026 plans.md", 1, "orphan")]


@pytest.mark.parametrize("folder", [".obsidian-mobile", ".config"])
def test_a_renamed_settings_folder_counts(make_repo, check, folder):
    settings = {f"{folder}/app.json": '{"userIgnoreFilters": ["Old/"]}'}
    make_repo(settings | {"Old/A.md": "[[Gone]]", "B.md": "[x](#a-b)\n\n# A b"})
    assert check() == [("B.md", 1, "broken-heading")]  # a slug, which only GitHub would follow


def test_a_link_may_open_an_inline_footnote(make_vault):
    root = make_vault({"A.md": "Herons fish. ^[[[B]]] ^[[[B|so]] says] ^[[B]]", "B.md": ""})
    assert found(root, "broken-link") == []
    assert [each.path for each in Vault(root).backlinks("B.md")] == ["A.md"]


@pytest.mark.parametrize(
    "math",
    [
        "1. So that: $$\n   x = 1\n$$",
        "So that $$x =\n1\n$$",
        "1. So that\n   $$\n   x = 1\n $$",
        "- $$\nx = 1\n$$",
        "Use `$$` for math:\n$$\nx = [[1]]\n$$",
        "> $$\nx = 1\n$$",
        "- Run:\n\t```js\nlet x = [[1]]\n\t```",
    ],
)
def test_math_or_code_ends_at_its_closing_mark_however_it_is_indented(make_vault, math):
    root = make_vault({"A.md": f"[[#Proof]]\n\n{math}\n\n# Proof\n[[Gone]]\n\n$$\n[[y]]\n$$\n"})
    assert [f.message for f in Vault(root).findings() if f.severity == "error"] == [
        "[[Gone]] matches no file"
    ]


@pytest.mark.parametrize(
    ("line", "advice"),
    [
        ("friends: [[Ann]], [[Bo]]", "put quotes around each link"),
        ('title: "The "best" tea"', "put a backslash before a quote"),
    ],
)
def test_a_common_slip_in_a_property_is_named(make_vault, line, advice):
    root = make_vault({"A.md": f"---\n{line}\n---\n"})
    [bad] = [f for f in Vault(root).findings() if f.kind == "bad-frontmatter"]
    assert advice in bad.message


def test_a_link_that_fits_several_files_is_to_no_unwritten_note(make_vault):
    root = make_vault({"A.md": "[[green tea]]", "a/green-tea.md": "", "b/green-tea.md": ""})
    Vault(root).reindex()
    assert "> Give each the path of the one it means." in report(root, "broken-links")


def test_a_block_id_may_follow_math(make_vault):
    root = make_vault({"A.md": "[[#^rule]]\n\n- Product\n\t$$(f\n\tg)'$$ ^rule\n"})
    assert found(root, "broken-block") == []


def test_a_sentence_that_opens_with_a_highlight_tag_hides_nothing(make_repo):
    root = make_repo({"README.md": "{% highlight ruby %} is Jekyll's tag.\n\n[a](gone.md)\n"}).top
    assert found(root, "broken-link") == [("README.md", 3, "broken-link")]
