"""A wiki with raw sources, as its owner sees it."""

import json

import pytest

from tests.support import found, write
from vaultd import Vault


def page(sources, text="See [[cups]]."):
    return f"---\nsources: {sources}\n---\n{text}\n"


WIKI = {
    ".obsidian/app.json": "{}",
    "wiki/index.md": "- [[tea]]\n- [[cups]]\n",
    "wiki/log.md": "Added [[tea]], and dropped [[old tea]]. Avoid Riverpod.\n",
    "wiki/tea.md": page("[raw/clip.md]"),
    "wiki/cups.md": "Cups hold [[tea]]. Prefer Riverpod.\n",
    "raw/clip.md": "---\nsupersedes: cups\nstatus: archived\n---\n[[Its author]] Avoid Riverpod.\n",
    "raw/assets/banner.png": "",
}


def test_sources_and_the_log_raise_nothing_and_retire_nothing(make_vault, vaultd):
    root = make_vault(WIKI)
    assert Vault(root).findings() == []
    assert {"raw/clip.md", "wiki/cups.md"} <= {hit.path for hit in Vault(root).search("riverpod")}
    assert (
        "with sources in raw/, because the vault has raw/ and wiki/" in vaultd("status", root).out
    )


@pytest.mark.parametrize(
    "written",
    [
        "raw/clip.md",
        "\n  - 'raw/clip.md'",
        "[../raw/clip.md]",
        "clip.md",
        "raw/clip",
        "raw/clip.md (second half)",
        "raw/clip.md#Brewing",
        "cups.md, raw/clip.md",
        "\n  - path: raw/clip.md\n    url: https://example.org/clip.md",
    ],
)
def test_a_path_under_sources_is_a_link(make_repo, fix, written):
    root = make_repo(WIKI | {"wiki/tea.md": page(written)}).top
    assert [each.path for each in Vault(root).backlinks("raw/clip.md")] == ["wiki/tea.md"]
    (root / "raw/clip.md").rename(root / "raw/leaf.md")
    assert [path for path, _, _ in found(root, "broken-link")] == ["wiki/tea.md"]
    mended = page(written.replace("clip", "leaf", 1))
    assert fix(root)[0] == {"wiki/tea.md": mended.encode()}


@pytest.mark.parametrize(
    "written",
    ["https://a.org/b.md", "a.org/b.md", "A talk, 5/2026", "~/b.pdf", "raw/*.md", "[[b.md]]", "3"],
)
def test_other_values_are_no_links(make_vault, written):
    assert found(make_vault(WIKI | {"wiki/tea.md": page(written)}), "broken-link") == []


@pytest.mark.parametrize(
    "name",
    ["Node.js - modules.md", "Vue.js (part 1).pdf", "D3.js, again.md", "AGENTS.md (2026) tips.md"],
)
def test_a_sources_name_may_have_an_extension_inside(make_vault, name):
    files = {"wiki/tea.md": page(f'"raw/{name}, raw/clip.md"'), f"raw/{name}": ""}
    assert Vault(make_vault(WIKI | files)).findings() == []


def test_outside_a_wiki_a_source_is_no_link(make_vault):
    assert found(make_vault({"tea.md": page("raw/gone.md", "")}), "broken-link") == []


def test_a_cited_folder_breaks_when_it_goes(make_vault):
    root = make_vault(WIKI | {"wiki/tea.md": page("[raw/clip.md, raw/book/]"), "raw/book/1.md": ""})
    assert Vault(root).findings() == []
    (root / "raw/book/1.md").unlink()
    assert found(root, "broken-link") == [("wiki/tea.md", 2, "broken-link")]


@pytest.mark.parametrize(
    ("path", "text", "is_cited"),
    [
        ("wiki/cups.md", "[[Kiln notes]]", True),
        ("wiki/cups.md", "From `raw/papers/Kiln notes.md`.", True),
        ("wiki/cups.md", "All of `raw/papers/`.", True),
        ("wiki/cups.md", "See <https://example.org/kiln>.", True),
        ("wiki/cups.md", page("[Kiln notes]", ""), True),
        ("wiki/summaries/Kiln notes.md", "", True),
        ("wiki/cups.md", "Kiln notes are in `raw/`.", False),
        ("wiki/log.md", "[[Kiln notes]]", False),
        ("raw/clip.md", "[[Kiln notes]]", False),
    ],
)
def test_a_source_is_cited_wherever_a_page_names_it(make_vault, path, text, is_cited):
    root = make_vault(
        WIKI | {"raw/papers/Kiln notes.md": "---\nurl: https://example.org/kiln\n---"}
    )
    assert found(root, "uncited-source") == [("raw/papers/Kiln notes.md", 1, "uncited-source")]
    write(root / path, text)
    assert (found(root, "uncited-source") == []) == is_cited


def test_a_page_is_listed_by_the_index_and_linked_from_another(make_vault):
    root = make_vault(WIKI | {"wiki/kit/pots.md": "[[tea]]", "drafts/jars.md": "[[tea]]"})
    kinds = "unlisted", "unlinked-page"
    assert found(root, *kinds) == [("wiki/kit/pots.md", 1, "unlisted")]
    write(root / "wiki/kit/index.md", "[[pots]]")
    assert found(root, *kinds) == [("wiki/kit/pots.md", 1, "unlinked-page")]
    write(root / "wiki/cups.md", "[[tea]] [[pots]]")
    assert found(root, *kinds) == []


def test_an_index_that_is_a_query_lists_every_page(make_vault):
    root = make_vault(WIKI | {"wiki/index.md": '```dataview\nLIST FROM "wiki"\n```\n'})
    assert Vault(root).findings() == []


def test_with_no_wiki_folder_pages_are_where_the_index_points(make_vault):
    files = {"index.md": "[[tea]]", "log.md": "", "raw/a.png": "", "tools/help.md": ""}
    root = make_vault(files | {"topics/tea.md": "", "topics/cups.md": "[[tea]]"})
    assert found(root, "unlisted") == [("topics/cups.md", 1, "unlisted")]


def test_a_lookup_prefers_a_page_then_a_source(make_vault, vaultd):
    paths = "drafts/a.md", "wiki/log.md", "raw/b.md", "wiki/c.md"
    root = make_vault({path: f"Oolong is rolled in shed {n}." for n, path in enumerate(paths)})
    hits = json.loads(vaultd("lookup", "Where is oolong rolled?", "--vault", root, "--json").out)
    assert [hit["path"] for hit in hits["hits"]][:2] == ["wiki/c.md", "raw/b.md"]


def test_a_source_whose_name_yaml_splits_at_a_comma_is_still_cited(make_vault):
    files = {"raw/Clay, fired.md": "", "wiki/cups.md": page("[Clay, fired.md]", "")}
    assert found(make_vault(WIKI | files), "uncited-source") == []


@pytest.mark.parametrize(
    ("text", "is_archived"),
    [
        ("# Kiln 1\n\n**Status:** Superseded\n", False),
        ("# Kiln 1\n\n> Superseded by [[Kiln 2]]\n", False),
        ("# Kiln 1\n\nStatus: Superseded\n\n## Decision\n\nBuy it.\n", True),
        ("---\nstatus: superseded\n---\n", True),
    ],
)
def test_a_status_in_a_pages_text_is_that_of_its_subject(make_vault, text, is_archived):
    root = make_vault(WIKI | {"wiki/Kiln 1.md": f"{text}\nFirebrick.\n", "wiki/Kiln 2.md": ""})
    assert (Vault(root).search("firebrick") == []) == is_archived


def test_a_document_is_cited_through_its_extracted_text(make_vault):
    files = dict.fromkeys(["raw/Glazes.pdf", "raw/Glazes.md", "raw/old/Glazes.pdf"], "")
    root = make_vault(WIKI | files | {"wiki/cups.md": "[[raw/Glazes]]"})
    assert found(root, "uncited-source") == [("raw/old/Glazes.pdf", 1, "uncited-source")]


def test_a_template_is_no_page(make_vault):
    assert found(make_vault(WIKI | {"wiki/_templates/page.md": ""}), "unlisted") == []
