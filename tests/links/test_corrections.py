"""Which file a broken link is taken to mean, and when that is sure enough to repair."""

import pytest

from tests.support import found, write
from vaultd import Vault

BOOKS = {f"Books/{book}/Preface.md": "" for book in ("asters", "roses", "violets")}
BOOKS |= {"Books/roses/Thorns.md": "", "Books/roses/README.md": "", ".obsidian/app.json": "{}"}


@pytest.mark.parametrize(
    ("source", "link", "meant", "is_sure"),
    [
        ("Home.md", "[[Old/roses/Preface]]", "[[Books/roses/Preface]]", True),
        ("Books/asters/a.md", "[[Old/roses/Preface]]", "[[Books/roses/Preface]]", True),
        ("Home.md", "[[roses/Prefcae]]", "[[Books/roses/Preface]]", False),
        ("Books/violets/a.md", "[[Prefcae]]", "[[Preface]]", False),
        ("Books/violets/a.md", "[[Old/Preface]]", "[[Books/violets/Preface]]", False),
        ("Books/tulips/a.md", "[[Old/Preface]]", "", False),
        ("Home.md", "[[Prefcae]]", "", False),
        ("Home.md", "[[Old/Thorns]]", "[[Books/roses/Thorns]]", True),
        ("Home.md", "[[asters/Thorns]]", "[[Books/roses/Thorns]]", False),
        ("Home.md", "[[Old/README]]", "", False),
    ],
)
def test_the_named_folder_comes_first_then_the_notes_own(
    make_vault, vaultd, source, link, meant, is_sure
):
    root = make_vault(BOOKS | {source: f"{link}\n"})
    [broken] = [f for f in Vault(root).findings() if f.kind == "broken-link"]
    assert broken.message.partition("; did you mean ")[2] == (meant and f"{meant}?")
    assert (f"+{meant}" in vaultd("fix", root).out) == is_sure


def test_on_github_a_stale_start_is_repaired_but_not_a_path_from_a_sites_root(make_repo, fix):
    text = "[a](../old/pump/main.py) [b](/pump/main.py)\n"
    repo = make_repo({"docs/Guide.md": text, "src/pump/main.py": "", "src/main.py": ""})
    assert fix(repo.top)[0] == {"docs/Guide.md": text.replace("old", "src").encode()}


def test_fix_takes_only(make_vault, vaultd):
    root = make_vault(BOOKS | dict.fromkeys(["a/One.md", "Two.md"], "[[Old/Thorns]] [[Peru]]\n"))
    done = vaultd("fix", root, "--only", "a")
    assert ("One.md" in done.out, "Two.md" in done.out + done.err) == (True, False)
    assert "is named Three" in vaultd("fix", root, "--only", "Three").err


def test_a_note_that_a_broken_link_means_is_no_orphan(make_vault):
    root = make_vault({"Home.md": "[[Old/Thorns]]", "Thorns.md": ""})
    assert found(root, "orphan") == []
    write(root / "Home.md", "[[Peru]]")
    assert len(found(root, "orphan")) == 2


def test_a_broken_link_may_mean_any_file_of_its_name(make_vault):
    root = make_vault(BOOKS | {"Home.md": "[[Old/Preface]]"})
    assert found(root, "orphan") == [("Books/roses/Thorns.md", 1, "orphan")]


@pytest.mark.parametrize(
    ("link", "other"),
    [
        ("[[Port USB]]", "Port USA.md"),
        ("[[Unsupervised]]", "Supervised.md"),
        ("![[Lecture.webm]]", "Lecture.md"),
        ("[[Meetings/Home]]", "Away.md"),
        ("[[Hash]]", "Bash.md"),
        ("[[Ollama]]", "Llama.md"),
        ("[[Medication]]", "Meditation.md"),
        ("[[Forum]]", "Form.md"),
        ("[[Solar wind]]", "Solar mind.md"),
        ("[[机器学习]]", "机器学者.md"),
        ("[[Old/Next.js.md]]", "next.js"),
        ("[[SUMS]]", "files/SUMS"),
        ("[[Old/Security]]", "app/node_modules/jar/Security.md"),
        ("[[Redis]]", "@Redis.md"),
        ("[[Harbour]]", "harbour.png"),
        ("[[Meetings/2024-05-01]]", "Days/2024-05-01.md"),
        ("[[Tests]]", "test.pdf"),
        ("![[shots/bookmark.png]]", "icons/bookmark.svg"),
        ("![[actor.png]]", "actor.js"),
        ("[[@Home]]", "Away.md"),
        ("[[../raw/talks/May.md]]", "wiki/talks/May.md"),
    ],
)
def test_a_like_name_for_another_thing_is_not_suggested(make_vault, link, other):
    root = make_vault({"wiki/Home.md": link, other: "", "raw/talks/June.md": ""})
    [broken] = [f for f in Vault(root).findings() if f.kind == "broken-link"]
    assert broken.message == f"{link} matches no file"


def test_a_file_whose_title_is_its_name_is_still_the_only_one(make_vault, vaultd):
    files = {"Home.md": "[[Old/a/rose-bed]]\n", "a/rose-bed.md": "---\ntitle: Rose bed\n---\n"}
    assert "+[[a/rose-bed]]" in vaultd("fix", make_vault(files)).out


@pytest.mark.parametrize(
    ("link", "name", "is_sure"),
    [
        ("What is tea: a guide?", "What is tea - a guide", True),
        ("don't steep", "Don’t steep", True),
        ("green_tea", "Green-tea", True),
        ("resign", "re-sign", False),
        ("Grade A-", "Grade A", False),
        ("Steep at -5", "Steep at 5", False),
        ("Plan A'", "Plan A", False),
        (".NET", "NET", False),
        ("má", "ma", False),
        ("🍵 green tea", "🌱 green tea", False),
        ("Teapots", "Teapot", False),
        ("Ketle", "Kettle", False),
        ("Oloong tea", "Oolong tea", False),
        ("Seperate leaves", "Separate leaves", False),
    ],
)
def test_only_other_punctuation_makes_a_like_name_sure(make_vault, vaultd, link, name, is_sure):
    root = make_vault({"Home.md": f"[[{link}]]\n", f"{name}.md": ""})
    [broken] = [f for f in Vault(root).findings() if f.kind == "broken-link"]
    meant = f"[[{name}|{link}]]" if is_sure else f"[[{name}]]"
    assert broken.message.endswith(f"did you mean {meant}?")
    assert (f"+{meant}" in vaultd("fix", root).out) == is_sure


def test_punctuation_is_not_repaired_if_another_file_fits_too(make_vault, vaultd):
    root = make_vault({"a/Home.md": "[[green tea]]\n", "a/green-tea.md": "", "b/green_tea.md": ""})
    assert vaultd("fix", root).out == ""


@pytest.mark.parametrize(("title", "is_suggested"), [("Garden", False), ("Garden plan", True)])
def test_a_title_of_one_word_is_not_what_a_link_means(make_vault, title, is_suggested):
    root = make_vault({"Home.md": f"[[{title}]]", "Start.md": f"# {title}"})
    [broken] = [f for f in Vault(root).findings() if f.kind == "broken-link"]
    assert ("[[Start]]" in broken.message) == is_suggested


def test_a_web_address_is_not_repaired_to_a_note_by_its_last_word(make_vault, vaultd):
    root = make_vault({"Clip.md": "[a](/tags/tea) [b](/old/tea.md)\n", "tea.md": ""})
    assert "+[a](/tags/tea) [b](/tea.md)" in vaultd("fix", root).out


def test_a_citation_means_a_source_before_a_page(make_vault):
    page = "---\nsources: [green tea.md]\n---\n"
    root = make_vault({"wiki/a.md": page, "wiki/green-tea.md": "", "raw/green_tea.md": ""})
    [broken] = [f for f in Vault(root).findings() if f.kind == "broken-link"]
    assert broken.message.endswith("did you mean green_tea.md?")


@pytest.mark.parametrize(
    ("fragment", "meant"), [("Spring tides", "2. Spring tides (draft)"), ("Tides", "")]
)
def test_the_one_heading_that_has_a_links_words_is_suggested(make_vault, vaultd, fragment, meant):
    root = make_vault({"Sea.md": f"# 1. Neap tides\n# 2. Spring tides (draft)\n[[#{fragment}]]\n"})
    [broken] = [f for f in Vault(root).findings() if f.kind == "broken-heading"]
    assert broken.message.partition("; did you mean ")[2] == (meant and f"[[#{meant}]]?")
    assert vaultd("fix", root).out == ""


@pytest.mark.parametrize(
    ("page", "is_sure"), [("wiki/List.md", True), ("wiki/kilns/List.md", False)]
)
def test_a_source_is_no_sure_repair_if_a_page_has_more_of_the_path(
    make_vault, vaultd, page, is_sure
):
    root = make_vault({"wiki/A.md": "[[raw/kilns/List]]\n", "raw/glazes/List.md": "", page: ""})
    assert ("+[[raw/glazes/List]]" in vaultd("fix", root).out) == is_sure


def test_a_title_with_a_slash_is_not_repaired_to_its_last_word(make_vault, vaultd):
    root = make_vault({"Home.md": "[[acme/kiln]]\n", "tools/kiln.md": ""})
    assert "+[[tools/kiln]]" in vaultd("fix", root).out
    write(root / "repos/first.md", "# acme/kiln")
    [broken] = [f for f in Vault(root).findings() if f.kind == "broken-link"]
    assert broken.message.endswith("did you mean [[repos/first]]?")
    assert vaultd("fix", root).out == ""


def test_a_path_that_may_work_elsewhere_is_not_repaired_by_an_alias(make_vault, vaultd):
    files = {"Home.md": "[a](/net/dns.md)\n", "Names.md": "---\naliases: dns\n---\n"}
    assert vaultd("fix", make_vault(files)).out == ""


def test_an_installed_package_raises_nothing(make_vault):
    assert found(make_vault({"app/node_modules/jar/README.md": "[a](#b) [[c]]"})) == []


def test_a_link_into_an_ignored_folder_that_a_clone_lacks_is_not_repaired(make_repo, vaultd):
    files = {"Home.md": "[[Diary/Thorns]] [[Old/Thorns]]\n", ".gitignore": "Diary/\n"}
    done = vaultd("fix", make_repo(BOOKS | files).top)
    assert "+[[Diary/Thorns]] [[Books/roses/Thorns]]" in done.out
    assert "git ignores its file" in done.err


def test_an_alias_with_a_slash_is_shown_whole(make_vault, vaultd):
    root = make_vault({"Home.md": "[[TCP/IP]]\n", "Net.md": "---\naliases: TCP/IP\n---\n"})
    assert "+[[Net|TCP/IP]]" in vaultd("fix", root).out
