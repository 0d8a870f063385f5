import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests import effort
from tests.conflicts.in_memory import LEXICON, claims, disputes_among, disputes_in
from vaultd.conflicts.explain import compare, describe
from vaultd.conflicts.stored import as_items, assertions_in

USE, OTHER = "We use Postgres for billing.", "We use MySQL for billing."


@pytest.mark.parametrize(
    "text",
    [
        "Should we use MySQL for billing?",
        "We might use MySQL for billing.",
        "If it grew, we would use MySQL for billing.",
        "Karl thinks we use MySQL for billing.",
        'Their site: "We use MySQL for billing."',
        "> We use MySQL for billing.",
        "## Options considered\n\n- Use MySQL for billing",
        "We considered these:\n\n- Use MySQL for billing",
        "- [ ] Use MySQL for billing",
        "- [x] Use MySQL for billing",
        "- [Billing](billing.md) — Use MySQL for billing",
        "TODO: use MySQL for billing",
        "```\nWe use MySQL for billing.\n```",
        "%% We use MySQL for billing. %%",
        "~~We use MySQL for billing.~~",
        "We used to use MySQL for billing.",
        "We used MySQL for billing until 2021.",
        "We use MySQL for billing. %% vaultd: ignore %%",
        "## What we must NOT do\n\n- Use MySQL for billing",
        "## Don'ts\n\n### Storage\n\n- Use MySQL for billing",
        "Never:\n\n- use MySQL for billing",
        "- ❌ Use MySQL for billing",
        "The area is $a^2$.",
        "Choose n = 4 for the proof.",
        "- follows from:: [[Owls cannot turn their eyes]]",
        "**Up:** [[Birds]], [[Owls hunt at night]] #seed",
        "Next: [Owls hunt at night](owls.md)",
        "**Lemma 2.1.3 (Pumping)**",
        "Dulu kita pakai MySQL untuk billing.",
        "Mungkin kita pakai MySQL untuk billing.",
    ],
)
def test_not_a_claim(text):
    assert claims(text) == []


def flagged(notes):
    return bool(disputes_in(notes))


def front(line, text):
    return f"---\n{line}\n---\n{text}"


@pytest.mark.parametrize(
    ("a", "b", "expected"),
    [
        ("project: shop", "project: blog", False),
        ("project: shop", 'Project: "[[Shop]]"', True),
        ("project: [shop, blog]", "project: blog", True),
        ("project: shop", "tags: x", True),
        ("scope: eu", "scope: us", False),
        ("env: prod", "environment: production", True),
        ("env: prod", "env: staging", False),
    ],
)
def test_frontmatter_scopes(a, b, expected):
    assert flagged({"a.md": front(a, USE), "b.md": front(b, OTHER)}) == expected


@pytest.mark.parametrize(
    ("a", "b", "expected"),
    [
        ("Stack.md", "Meeting notes.md", True),
        ("Projects/shop/Stack.md", "Projects/blog/Decisions.md", False),
        ("Projects/shop/Stack.md", "Projects/shop/Decisions.md", True),
        ("Ana/Preferences.md", "Ben/Preferences.md", False),
        ("2026-03-01.md", "2026-03-02.md", False),
        ("2026-03-01.md", "Stack.md", True),
        ("Sprint 12.md", "Sprint 13.md", False),
        ("iOS.md", "Android.md", False),
    ],
)
def test_path_scopes(a, b, expected):
    assert flagged({a: USE, b: OTHER}) == expected


def test_a_rule_outlasts_the_day_it_was_logged():
    assert flagged({"2026-03-01.md": "Always sign the tags.", "2026-04-01.md": "Never sign tags."})


def test_days_in_headings_are_scopes():
    assert not flagged({"a.md": f"## 2026-03-01\n\n{USE}", "b.md": f"## 2 April\n\n{OTHER}"})


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("The default port is 5432.", "The default port is 6379."),
        ("Supports offline editing.", "It does not support offline editing."),
        ("Owner: Ines", "Owner: Karl"),
    ],
)
def test_a_title_supplies_the_subject(a, b):
    assert not disputes_in({"Heron.md": a, "Osprey.md": b})
    assert disputes_in({"Heron.md": a, "x.md": f"# Heron\n\n{b}"})


def test_a_claim_has_its_own_line_and_plain_sentence():
    text = "# Stack\n\nThe sky is wide.\nWe use **[[Postgres]]** for\n`billing`. The end.\n"
    (claim,) = [claim for claim in claims(text) if "Postgres" in claim.quote]
    assert (claim.line, claim.quote) == (4, "We use Postgres for billing.")
    assert describe(claim).startswith("predicate: use; object: Postgres; for: billing")


@pytest.mark.parametrize(
    ("a", "b", "said"),
    [
        (USE, OTHER, "option-group: “Postgres” and “MySQL” are rival options (database)"),
        (front("project: x1", USE), front("project: x2", OTHER), "the project differs (x1, x2)"),
        (USE, USE, "both can hold"),
        (USE, "We use MySQL for billing reports.", "only one mentions"),
    ],
)
def test_compare_says_why(a, b, said):
    assert said in compare(claims(a)[0], claims(b, "b.md")[0], LEXICON)


def test_compare_is_silent_on_strangers():
    assert compare(claims(USE)[0], claims("The cat eats fish.", "b.md")[0], LEXICON) is None


PIECES = """
we it there the a no not never is are was be has use using uses for to from in with of than
instead rather and or but if unless because without no-longer any more now also switched replaced
moved dropped prefer Redis MySQL cache 5 0 1e99 3-5 2026-03-01 9:30 pm $ % per month every May
about : , ; ( ) " → = ~~ ` `x=1` `=` `` 's - non- di- -nya tidak bukan pakai ke jam satu kali ini
semua ada off on ² ½ ٣ İ \ue000 \ue001 | # .
"""
WORDS = [*PIECES.split(), "\n", "\n\n"]
TEXTS = st.lists(st.sampled_from(WORDS), max_size=12).map(" ".join) | st.text(max_size=40)


@settings(max_examples=effort.examples(400), deadline=None)
@given(TEXTS, TEXTS)
def test_any_text_gives_claims_that_can_be_stored_and_judged(a, b):
    found = [*claims(a), *claims(b, "b.md"), *claims(f"# {a}\n\n{b}", "c.md")]
    assert set(assertions_in(as_items(found))) == set(found)
    for dispute in disputes_among(found):
        assert len(dispute.sides) > 1


@pytest.mark.parametrize("piece", ["a", "1", "1,", "a-", "[", "[[", "`", "~~a", ". A", "a: ", "| "])
def test_a_huge_line_does_not_hide_the_next_claim(piece):
    assert claims(f"We {piece * 50_000}\n\n{USE}", "AGENTS.md")[-1].quote == USE


LONG = "\n\n" + "The ferry leaves the northern pier at dawn. " * 30
MEMORY = "---\ndescription: Billing\ntype: feedback\n---\n"


@pytest.mark.parametrize(
    ("path", "text", "is_read"),
    [
        ("Essay.md", USE + LONG, False),
        ("feedback_billing.md", MEMORY + USE + LONG, True),
        ("feedback_billing.md", f"{MEMORY}Mind the invoices.\n\n{USE}{LONG}", False),
        (".serena/memories/billing.md", f"# Billing\n\n{USE}{LONG}", True),
        ("CLAUDE.md", f"{LONG}\n\n- Never use Postgres for billing.", True),
        (".cursor/rules/stack.md", f"{LONG}\n\n- Use Postgres for billing.", True),
        ("CLAUDE.md", f"{LONG}\n\n- Billing runs on Postgres.", False),
    ],
)
def test_a_long_note_is_read_only_for_its_lead_or_its_rule_lines(path, text, is_read):
    assert any("Postgres" in claim.quote for claim in claims(text, path)) is is_read


def test_each_note_fills_in_its_own_fields():
    text = "- Source page: https://example.org/{0}\n- Running time: {0} minutes"
    assert disputes_in({"Bread.md": text.format(40), "Soup.md": text.format(25)}) == []


@pytest.mark.parametrize(
    "text", ["Search indexer owner: [[Paloma]]", "Decision: [[Order status page]] runs on Fly.io"]
)
def test_a_field_may_link_to_what_it_names(text):
    assert claims(text)


def test_a_numbered_label_is_no_version():
    text = "## Limits\n\n**Axiom 2.1.3 (Order)**\n\n## Limits again\n\n**Axiom 3.4.1 (Choice)**"
    assert disputes_in({"Summary.md": text}) == []
