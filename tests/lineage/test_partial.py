import pytest

from tests.lineage.notes import declared
from tests.lineage.test_status import record
from vaultd import Vault


def ties(text):
    found = declared(text)
    return found.status, [(each.relation, each.name) for each in found.references]


@pytest.mark.parametrize(
    "status",
    [
        "Accepted. Supersedes the gate section of [[A]].",
        "Supersedes the choice of gate in [[A]]",
        "Supersedes [[A]] for the gate only; the rest of it stands.",
        "Supersedes [[A]] on gates. The rest stands.",
        "Supersedes [[A]], except for the fence",
        "Supersedes [[A]], section 2",
        "Supersedes [[A]] §2",
        "Supersedes [[A]] (the gate part)",
        "Supersedes [[A]]'s choice of gate",
        "Partly supersedes [[A]]",
        "Menggantikan bagian gerbang dari [[A]]",
        "Menggantikan [[A]] untuk gerbang saja",
    ],
)
def test_the_newer_note_names_a_part(status):
    assert ties(record(status)) == ("", [("partly_supersedes", "A")])


@pytest.mark.parametrize(
    "status",
    [
        "Partially superseded by [[A]]",
        "Superseded in part by [[A]]",
        "Superseded by [[A]] (partially)",
        "Superseded by [[A]] for the gate only",
        "Superseded by [[A]], but still in use for the gate",
        "Digantikan sebagian oleh [[A]]",
    ],
)
def test_the_older_note_names_a_part(status):
    assert ties(record(status)) == ("", [("partly_superseded_by", "A")])


@pytest.mark.parametrize(
    "status",
    [
        "Supersedes all of [[A]]",
        "Supersedes the earlier decision in [[A]]",
        "Supersedes [[A]], which covered the gate only.",
        "Supersedes [[A]]. Only oak lasts.",
        "Supersedes [[A]] and makes the gate read-only.",
        "Supersedes [[A]] and follows [[B]]",
    ],
)
def test_the_whole(status):
    assert ties(record(status)) == ("", [("supersedes", "A")])


@pytest.mark.parametrize(
    ("rest", "status"),
    [
        ("on Windows.", ""),
        ("for new gates. It remains available.", ""),
        ("in full.", "superseded"),
        ("in May, for good.", "superseded"),
        ("on 2024-01-02", "superseded"),
        ("in v2", "superseded"),
        ("on Windows 11", ""),
        ("(on Windows)", ""),
        ("on 2024-01-02 for new gates", ""),
        ("for performance reasons", "superseded"),
        ("in release 4.2", "superseded"),
        ("because it was slow on Windows", "superseded"),
        ("since v2 on Windows", ""),
        ("for v2 clients", ""),
        ("on ARM64", ""),
        ("when running in Docker", ""),
        ("- for new gates", ""),
        ("- In-memory cache for gates", "superseded"),
        ("(§2)", ""),
        ("but the naming rules remain", ""),
        ("pada Windows", ""),
        ("pada 3 Maret 2024", "superseded"),
    ],
)
@pytest.mark.parametrize("form", ["# Fence\n\n{}", "Status: {}", '---\nstatus: "{}"\n---'])
def test_a_status_has_to_cover_the_whole_note(form, rest, status):
    assert ties(form.format(f"Superseded by [[A]] {rest}") + "\n")[0] == status


@pytest.mark.parametrize(
    ("said", "found"),
    [
        ("Superseded on Windows by [[A]]", ("", [("partly_superseded_by", "A")])),
        ("Supersedes [[A]] on Windows", ("", [("partly_supersedes", "A")])),
        ("Deprecated on Windows", ("", [])),
        ("Deprecated in v2", ("deprecated", [])),
        ("Deprecated in favour of [[A]]", ("deprecated", [("superseded_by", "A")])),
        ("Rejected in review", ("rejected", [])),
        ("Rejected, but worth another look", ("rejected", [])),
        ("Superseded by Valkey on Windows", ("", [])),
        ("Superseded (section 3) by [[A]]", ("", [("partly_superseded_by", "A")])),
        ("Superseded by ADR-7 Use oak for gates", ("superseded", [("superseded_by", "ADR-7")])),
        ("Superseded. Kept for reference only.", ("superseded", [])),
        ("Deprecated (Android)", ("", [])),
        ("Deprecated (new projects only)", ("", [])),
        ("Deprecated, except for the CLI", ("", [])),
        ("Deprecated. It remains available.", ("", [])),
        ("Deprecated. See [[A]] for the steps.", ("deprecated", [])),
        ("Tidak berlaku, kecuali pasal 3", ("", [])),
    ],
)
def test_a_scope_narrows_a_labelled_status(said, found):
    assert ties(f"Status: {said}\n") == found


def test_a_part_of_the_successor_retires_the_whole():
    found = ties(record("Superseded by section 2 of [[A]]"))
    assert found == ("superseded", [("superseded_by", "A")])


def test_one_note_whole_and_another_in_part():
    found = ties(record("Supersedes ADR 2 and the gate section of ADR 3"))
    assert found == ("", [("supersedes", "ADR 2"), ("partly_supersedes", "ADR 3")])


@pytest.mark.parametrize(
    ("line", "tie"),
    [
        ('supersedes: "the gate section of [[A]]"', ("partly_supersedes", "A")),
        ('superseded_by: "[[A]] (in part)"', ("partly_superseded_by", "A")),
        ('superseded_by: "[[A]] on Windows"', ("partly_superseded_by", "A")),
        ('supersedes: "[[Rules, part 2]]"', ("supersedes", "Rules, part 2")),
        ("supersedes: Rules of 0003", ("supersedes", "Rules of 0003")),
    ],
)
def test_frontmatter(line, tie):
    assert ties(f"---\n{line}\n---\n") == ("", [tie])


def test_the_older_note_stays_in_search_and_the_index_shows_the_tie(tmp_path):
    (tmp_path / "Fence.md").write_text("The fence is oak. We use Postgres for billing.\n")
    newer = tmp_path / "Billing.md"
    newer.write_text("Supersedes the billing part of [[Fence]].\n\nWe use MySQL for billing.\n")
    index = tmp_path / "_vaultd" / "index.report.md"
    with Vault(tmp_path) as vault:
        vault.reindex()
        assert [hit.path for hit in vault.search("oak")] == ["Fence.md"]
        assert {finding.severity for finding in vault.findings()} <= {"info"}
        assert 'n0["Fence"]\n  n1["Billing"]\n  n0 -. in part .-> n1' in index.read_text()
        newer.write_text("We use MySQL for billing.\n")
        vault.reindex()
        assert "in part" not in index.read_text()
        assert "option-group" in {finding.kind for finding in vault.findings()}


@pytest.mark.parametrize(
    ("banner", "status"),
    [
        ("**Superseded as the default pump** by [[A]]. It remains available.", ""),
        ("Superseded by [[A]] as the default.", ""),
        ("Superseded on boats by [[A]].", ""),
        ("Superseded by [[A]].", "superseded"),
        ("This note was superseded on 3 March 2025 by [[A]].", "superseded"),
        ("Superseded as of March 2025 by [[A]].", "superseded"),
        ("Superseded after the review by [[A]].", "superseded"),
    ],
)
def test_only_a_banner_that_covers_the_whole_note_retires_it(banner, status):
    assert declared(f"> {banner}\n\nThe pump lifts two litres.").status == status


def test_taking_over_one_role_retires_no_note():
    assert ties("Supersedes [[A]] as the default pump.") == ("", [("partly_supersedes", "A")])
