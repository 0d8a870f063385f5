"""A page of a wiki is stale when a later commit changed its source."""

import pytest

from tests.support import found, report, write
from vaultd import Vault

PAGE = "---\nsources: [raw/kiln.md]\n---\nIt takes a day.\n"
STALE = [("wiki/firing.md", 2, "stale")]


@pytest.fixture
def repo(make_repo):
    return make_repo({"raw/kiln.md": "Fire for a day.\n", "wiki/firing.md": PAGE})


def test_a_commit_makes_a_page_stale_and_any_edit_of_it_clears_that(repo):
    write(repo.top / "raw/kiln.md", "Fire for two days.\n")
    assert found(repo.top, "stale") == []
    repo.save()
    assert found(repo.top, "stale") == STALE
    assert "raw/kiln.md changed after it" in Vault(repo.top).findings()[0].message
    write(repo.top / "wiki/firing.md", PAGE.replace("\n", "\r\n"))
    assert found(repo.top, "stale") == STALE
    write(repo.top / "wiki/firing.md", PAGE.replace("a day", "two days"))
    assert found(repo.top, "stale") == []
    repo.save()
    assert found(repo.top, "stale") == []


@pytest.mark.parametrize(
    "versions",
    [["---\ningested: true\n---\nFire for\na day.\n"], ["Never fire.\n", "Fire for a day.\n"]],
)
def test_a_source_that_says_the_same_makes_nothing_stale(repo, versions):
    for text in versions:
        write(repo.top / "raw/kiln.md", text)
        repo.save()
    assert found(repo.top, "stale") == []


def test_the_pages_that_are_stale_are_one_entry(make_repo):
    sources = [f"raw/kiln{n}.md" for n in range(5)]
    pages = {f"wiki/firing{n}.md": PAGE.replace("kiln", f"kiln{n}") for n in range(5)}
    repo = make_repo(dict.fromkeys(sources, "A day.") | pages)
    for source in sources:
        write(repo.top / source, "Two days.")
    repo.save()
    Vault(repo.top).reindex()
    assert "5 links in 5 files cite sources that have changed" in report(repo.top, "health")
