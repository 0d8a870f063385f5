"""Many findings with one cause are one entry, and each report says what to do next."""

import json
import re

import pytest

from tests.support import found, report, write, write_all
from vaultd import Vault

NAMES = ["Ash", "Birch", "Cedar", "Elm", "Fir", "Oak"]


def linking(form):
    return {f"Walk {n}.md": form.format(name) for n, name in enumerate(NAMES)}


def titles(text):
    return re.findall(r"^> \[!\w+\]-? (.*)", text, re.M)[1:]


TREES = {f"Park/Trees/{name}.md": f"---\naliases: The {name}\n---\n# In May" for name in NAMES}
TREES |= {f"{name} grove.md": "" for name in NAMES}


@pytest.mark.parametrize(
    ("form", "cause", "is_repaired"),
    [
        (
            "[[Backup/Park/Trees/{}]]",
            "look in Backup/ for paths that start at the top instead",
            True,
        ),
        ("[[Wood/{}]]", "look in Wood/ for files that are in Park/Trees/", True),
        ("[a](/Trees/{}.md)", "leave out Park/ at the start of the path", True),
        ("[[The {}]]", "name a note by its alias, which opens nothing", True),
        ("[[{}_grove!]]", "spell a file's name with other spaces or punctuation", True),
        ("[[{}#in-may]]", "spell a heading in a way that opens nothing", True),
        ("[[Oak#{} grafts]]", "name parts of Park/Trees/Oak.md that it does not have", False),
        ("[Site]({}.example.org/a)", "take a web address for a file", False),
        ("[[https://example.org/{}s]]", "take a web address for a file", False),
        ("![]({}.png|500)", "have a pipe in their address", False),
        ("![[{} notes]]", "name notes that are not there", False),
        ("![[{} leaf.png]]", "name attachments that are not there", False),
        ("[[.skills/{}/SKILL]]", "lead into hidden folders", False),
        ("[[Park/Birds/{} owl]]", "lead into Park/Birds/, and there is no such folder", False),
    ],
)
def test_one_cause_is_one_entry(make_vault, vaultd, form, cause, is_repaired):
    root = make_vault(TREES | linking(form) | {"vaultd.yaml": "severities: {orphan: off}"})
    Vault(root).reindex()
    text = report(root, "broken-links")
    assert titles(text) == [f"6 links in 6 files {cause}"]
    assert text.count("line 1") == 3
    assert ("Next: Run `vaultd fix`, which prints a diff that repairs 6" in text) == is_repaired
    assert len(re.findall("^[+][^+]", vaultd("fix", root).out, re.M)) == 6 * is_repaired
    *examples, rest = vaultd("check", root).out.splitlines()
    assert (len(examples), f"and 3 more: 6 links in 6 files {cause}." in rest) == (3, True)
    assert len(vaultd("check", root, "--all").out.splitlines()) == 6
    assert len(json.loads(vaultd("check", root, "--format", "json").out)["findings"]) == 6


def test_two_links_with_one_cause_are_one_entry_that_shows_both(make_vault, vaultd):
    root = make_vault({"A.md": "![[map.png]]", "B.md": "![[plan.png]]"})
    Vault(root).reindex()
    text = report(root, "broken-links")
    assert titles(text) == ["2 links in 2 files name attachments that are not there"]
    assert (text.count("line 1"), "more" in text) == (2, False)
    assert vaultd("check", root).out.count("matches no file") == 2


def test_an_entrys_examples_differ_and_a_line_is_shown_once(make_vault):
    root = make_vault(linking("![[map.png]] ![[map.png]]") | {"Z.md": "![[plan.png]]"})
    Vault(root).reindex()
    text = report(root, "broken-links")
    assert ("plan.png" in text, text.count("line 1"), "And 8 more" in text) == (True, 3, True)


def test_a_note_is_not_a_rival_for_its_own_link(make_vault):
    assert found(make_vault({"Map.md": "", "a/Map.md": "[[Map]]"}), "ambiguous-link") == []


def test_guesses_are_one_entry_that_shows_each(make_vault):
    root = make_vault(TREES | linking("[[{} groves]]"))
    Vault(root).reindex()
    text = report(root, "broken-links")
    assert titles(text) == ["6 links in 6 files are spelled almost like a file's name"]
    assert re.findall(r"Write `\[\[(\w+) grove", text) == NAMES


def test_a_notes_missing_headings_are_one_entry_with_or_without_a_guess(make_vault):
    root = make_vault(TREES | {"A.md": "[[Oak#In Mayy]] [[Oak#Bark]]"})
    Vault(root).reindex()
    [title] = titles(report(root, "broken-links"))
    assert title == "2 links in 1 file name parts of Park/Trees/Oak.md that it does not have"


def test_missing_sources_are_one_entry(make_vault):
    pages = {f"wiki/{name}.md": f"---\nsources: [{name} facts.pdf]\n---\n" for name in NAMES}
    root = make_vault(pages | {"raw/a.md": ""})
    Vault(root).reindex()
    assert titles(report(root, "broken-links")) == [
        "6 links in 6 files cite sources that are not there"
    ]


@pytest.mark.parametrize(
    ("name", "title"),
    [
        ("Old/Wires/Net", "Old/Wires/Net (14 links)"),
        ("TCP/IP", "1 note not yet written"),
    ],
)
def test_many_links_to_one_name_show_nothing_of_a_folder(make_vault, name, title):
    root = make_vault({"Wires.md": f"[[{name}]]\n" * 14})
    Vault(root).reindex()
    assert titles(report(root, "broken-links")) == [title]


def test_a_citation_of_a_source_is_not_ambiguous(make_vault):
    page = "---\nsources: [tea.md]\n---\n"
    root = make_vault({"raw/tea.md": "", "wiki/sources/tea.md": "", "wiki/ideas/leaf.md": page})
    assert found(root, "ambiguous-link") == []


@pytest.mark.parametrize(
    ("path", "query"),
    [("README.md", '```dataview\nLIST FROM "Books"\n```'), ("All.base", 'file.inFolder("Books")')],
)
def test_a_note_that_a_query_lists_is_no_orphan(make_vault, path, query):
    root = make_vault({"Books/Old/Emma.md": "", path: query})
    assert found(root, "orphan") == []
    (root / path).unlink()
    assert found(root, "orphan") == [("Books/Old/Emma.md", 1, "orphan")]


def test_a_generated_copy_makes_one_entry_of_ambiguous_links(make_vault):
    pictures = {f"{top}/{name}.png": "" for name in NAMES for top in ("site", "assets")}
    root = make_vault(pictures | linking("![[{}.png]]"))
    Vault(root).reindex()
    assert titles(report(root, "health")) == ["6 links in 6 files have namesakes in assets/"]


def test_a_link_that_opens_the_nearer_namesake_is_not_ambiguous(make_vault):
    files = {"work/people/Ann.md": "", "old/family/Ann.md": ""}
    root = make_vault(files | dict.fromkeys(["work/days/A.md", "old/days/B.md"], "[[Ann]]"))
    assert found(root, "ambiguous-link") == [("work/days/A.md", 1, "ambiguous-link")]


def test_names_that_differ_in_case_are_named_as_the_cause(make_vault):
    root = make_vault({"A.md": "[[MAP]] [[SUN]]", "Map.md": "", "Sun.md": ""})
    if (root / "MAP.md").exists():
        pytest.skip("this disk ignores letter case")
    write_all(root, {"MAP.md": "", "SUN.md": ""})
    Vault(root).reindex()
    assert "only in letter case" in titles(report(root, "health"))[0]


def test_agents_instructions_are_no_duplicates(make_vault):
    text = " ".join(f"Water the {name} on every dry day." for name in NAMES)
    root = make_vault(dict.fromkeys(["AGENTS.md", "CLAUDE.md", "x/SKILL.md", "a.md", "b.md"], text))
    assert found(root, "duplicate") == [("a.md", 1, "duplicate")]


def test_a_link_that_is_ambiguous_twice_is_one_entry(make_vault):
    root = make_vault({"a/Map.md": "", "b/Map.md": "", "X.md": "[[Map]]", "Y.md": "[[Map]]"})
    Vault(root).reindex()
    text = report(root, "health")
    assert (text.count("could mean"), text.count("Also in [Y]")) == (1, 1)


def test_a_copied_folder_is_one_entry(make_vault):
    texts = {name: " ".join(f"{name}{n}" for n in range(30)) for name in NAMES}
    root = make_vault({f"{top}/{n[0]}/{n}.md": texts[n] for top in ("a", "b") for n in NAMES})
    Vault(root).reindex()
    assert titles(report(root, "health"))[0] == "6 notes in a/ are nearly the same as notes in b/"


def test_the_cause_goes_when_the_folder_comes(make_vault):
    root = make_vault(linking("[a](Birds/{}.md)"))
    Vault(root).reindex()
    write(root / "Birds/Owl.md", "")
    Vault(root).reindex()
    assert titles(report(root, "broken-links")) == [
        "6 links in 6 files name notes that are not there"
    ]


def test_a_slash_is_part_of_a_name_until_other_names_follow_that_folder(make_vault, vaultd):
    root = make_vault({"A.md": "[[Birds/Owl]]"})

    def said():
        steps = json.loads(vaultd("status", root, "--json").out)["next_steps"]
        Vault(root).reindex()
        return titles(report(root, "broken-links")), [step[:14] for step in steps]

    assert said() == (["1 note not yet written"], ["Write the most"])
    write(root / "B.md", "[[Birds/Small/Wren]]")
    gone = "2 links in 2 files lead into Birds/, and there is no such folder"
    assert said() == ([gone], ["Restore the mi"])


def test_the_health_report_joins_findings_and_says_what_is_next(make_vault):
    notes = {f"Loose/{name}.md": "Text." for name in NAMES} | {"a/Map.md": "", "b/Map.md": ""}
    root = make_vault(notes | linking("[[Map|{}]] [[b/Map]]") | {"Z.md": "---\na: b: c\n---\n"})
    Vault(root).reindex()
    text = report(root, "health")
    assert "> Next: “Bad frontmatter”. Correct the line." in text
    assert (titles(text), text.count("could mean"), text.count("Also in")) == (["6 findings"], 1, 5)


def test_the_rest_of_a_chapter_is_one_entry_that_lists_each(make_vault):
    root = make_vault({"A.md": "---\na: b: c\n---\n", "B.md": "---\na: 1\na: 2\n---\n"})
    Vault(root).reindex()
    text = report(root, "health")
    assert "> [!warning] 2 findings\n> - [[A]] line 2" in text
    assert "appears twice" in text


def test_status_gives_the_three_things_most_worth_doing(make_vault, vaultd):
    files = {"a.md": "[[Peru]] [[Old/Trees/Oak]]", "b.md": "<<<<<<< a\n=======\n>>>>>>> b\n"}
    root = make_vault(TREES | files)
    steps = json.loads(vaultd("status", root, "--json").out)["next_steps"]
    assert [step[:16] for step in steps] == [
        "Run `vaultd fix`",
        "Unfinished merge",
        "Write the most w",
    ]
    assert f"  1. {steps[0]}" in vaultd("status", root).out


def test_a_private_file_is_no_part_of_an_entry(make_repo):
    hidden = {f"Diary/{name}.md": f"![[secret {name}.png]] [[Old/{name} 2]]" for name in NAMES}
    hidden |= {f"Diary/{name} 2.md": "" for name in NAMES}
    public = linking("![[{0}.png]] [[Old/{0} 2]]") | {".obsidian/app.json": "{}"}
    root = make_repo(public | {".gitignore": "Diary/\n"}).top
    write_all(root, hidden)
    Vault(root).reindex()
    text = report(root, "broken-links") + report(root, "health")
    assert "6 links in 6 files name attachments" in text
    assert not re.search("Diary|secret", text)
    assert len(found(root, "broken-link")) == 24
