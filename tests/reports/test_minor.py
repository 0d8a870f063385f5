"""What few owners act on is counted in a report's opening, and listed on a page of its own."""

import json
import re
from dataclasses import replace
from datetime import date

import pytest

from tests.reports.test_causes import NAMES, linking, titles
from tests.support import found, report, write
from vaultd import Vault
from vaultd.pipeline.publish import reindex
from vaultd.pipeline.session import open_session
from vaultd.text.dates import last_day_of


def reports(root, name="broken-links"):
    """Return a report and its minor page, which is empty if there is none."""
    Vault(root).reindex()
    page = root / f"_vaultd/{name}.minor.report.md"
    return report(root, name), page.read_text(encoding="utf-8") if page.exists() else ""


def test_many_unwritten_notes_are_ranked_apart_with_dates_last(make_vault):
    days = linking("[[Weeks/2024 - Week 9|{}]] [[Months/2024 March]] [[Years/2024]]")
    root = make_vault(days | {"Trip.md": "[[Chile]] [[Peru]]", "Dream.md": "[to](Peru)"})
    main, minor = reports(root)
    assert (titles(main), "[!info] 21 broken links, none urgent" in main) == ([], True)
    assert "Minor: 21 links to 5 notes not yet written. See [[_vaultd/broken-links.minor" in main
    assert re.findall(r"^> - (\w+)", minor, re.M) == ["Peru", "Chile", "Years", "Weeks", "Months"]
    write(root / "Chile.md", "[[broken-links.minor.report]]")
    main, minor = reports(root)
    assert (titles(main), minor) == (["4 notes not yet written"], "")


def test_a_wikis_unwritten_pages_are_not_minor_but_its_examples_are(make_vault):
    examples = dict.fromkeys(
        ["wiki/CLAUDE.md", "wiki/_templates/page.md", "out/lint.md"], "[[page-name]]"
    )
    pages = {f"wiki/{path}": text for path, text in linking("[[{}]]").items()}
    main, minor = reports(make_vault(pages | examples | {"raw/a.png": ""}))
    assert (titles(main), "page-name" in main) == (["6 notes not yet written"], False)
    assert "Minor: 3 links in templates and other examples." in main
    assert "page-name (3 links)" in minor


@pytest.mark.parametrize(
    ("path", "link", "is_minor"),
    [
        ("Clip.md", "[Menu](#nav)", True),
        ("Clip.md", "[Menu](#the-menu)\n# The menu", True),
        ("Clip.md", "[About](/about/us)", True),
        ("Clip.md", "[Licence](LICENSE)", True),
        ("Clip.md", "[Help](docs/CONTRIBUTING.md)", True),
        ("Clip.md", "[Code](main.py)", True),
        ("Mods/a/README.md", "![Demo](demo.gif)", True),
        ("README.md", "![Demo](demo.gif)", False),
        ("Clip.md", "[Menu](#The%20menu)", False),
        ("Clip.md", "[[#Menu]]", False),
        ("Clip.md", "[Soup](Soup.md)", False),
        ("Clip.md", "[Soup](/Soup.md)", False),
        ("Clip.md", "[Map](Mind.xmind)", False),
        ("1984.md", "[[#Menu]]", False),
        ("Templates/Day.md", "![[Menu]]", True),
        ("Lint 2001-02-03.md", "[[#Menu]]", True),
        ("Clip.md", "[Site](example.org)", False),
        ("4 Archive/Soup.md", "[[#Menu]]", True),
        ("Changelog.md", "[[#Menu]]", True),
        ("2001-02-03.md", "[[#Menu]]", True),
        ("2001-02-03.md", "![[map.png]]", False),
        ("2001-02-03 Menus.md", "[[#Menu]]", False),
    ],
)
def test_links_in_pasted_text_and_in_records_are_minor(make_vault, path, link, is_minor):
    root = make_vault({path: link})
    main, minor = reports(root)
    assert ("line 1" in main, "line 1" in minor) == (not is_minor, is_minor)
    assert ("Minor: 1 link" in main, "All is well" in main) == (is_minor, False)
    assert [f.severity for f in Vault(root).findings() if f.kind.startswith("broken")] == ["error"]


def test_in_a_repository_such_links_are_the_owners_own(make_repo):
    main, minor = reports(make_repo({"docs/README.md": "[a](#nav) [b](main.py)"}).top)
    assert (len(titles(main)), minor) == (2, "")


def test_a_daily_note_becomes_a_record_after_a_month(make_vault):
    root = make_vault({"2025-01-01.md": "[[#Menu]]"})
    for day, is_listed in ((date(2025, 1, 31), True), (date(2025, 2, 1), False)):
        reindex(replace(open_session(root), today=lambda day=day: day), lambda catalog: None)
        assert ("Menu" in report(root, "broken-links")) == is_listed


@pytest.mark.parametrize(
    ("period", "end"),
    [
        ("2025-03-04", "2025-03-04"),
        ("2025-W02", "2025-01-18"),
        ("2025-01", "2025-02-04"),
        ("2025 - Q1", "2025-04-06"),
        ("03-04-2025", "2025-12-31"),
        ("2025", "2025-12-31"),
    ],
)
def test_a_period_is_over_by_its_last_day(period, end):
    assert last_day_of(period) == end


def test_orphans_and_unused_attachments_are_minor_until_raised(make_vault, vaultd):
    root = make_vault({f"Loose/{name}.md": "" for name in NAMES} | {"Shot.png": ""})
    assert json.loads(vaultd("status", root, "--json").out)["next_steps"] == []
    main, minor = reports(root, "health")
    assert "Minor: orphans (6) and unused attachments (1)." in main
    assert ("Birch" in main, "Birch" in minor, "Shot" in minor) == (False, True, True)
    assert len(found(root, "orphan")) == 6
    write(root / "vaultd.yaml", "severities: {orphan: warning, unused-attachment: off}")
    main, minor = reports(root, "health")
    assert (titles(main), minor) == (["6 files"], "")


@pytest.mark.parametrize(
    ("name", "ending", "is_minor"),
    [("Ellipse", "oval", True), ("Circle 1", "oval", False), ("Ring", "round", False)],
)
def test_a_duplicate_with_another_name_and_other_words_is_minor(make_vault, name, ending, is_minor):
    text = " ".join(f"point{n}" for n in range(60))
    root = make_vault({"Circle.md": f"{text} round", f"{name}.md": f"{text} {ending}"})
    main, minor = reports(root, "health")
    assert ("nearly the same" in main, "nearly the same" in minor) == (not is_minor, is_minor)


def test_a_private_file_is_not_on_the_minor_page(make_repo):
    root = make_repo({".gitignore": "Diary/\n", ".obsidian/app.json": "{}", "Loose.md": ""}).top
    write(root / "Diary/Secret.md", "[Menu](#nav)")
    pages = [*reports(root), *reports(root, "health")]
    assert ("Loose" in pages[-1], "Secret" in "".join(pages)) == (True, False)


def test_a_missing_source_is_not_minor_whatever_its_extension(make_vault):
    main, minor = reports(make_vault({"wiki/A.md": "[a](../raw/gone.html)", "raw/b.png": ""}))
    assert (titles(main), minor) == (["../raw/gone.html (1 link)"], "")


def test_status_names_minor_errors_and_placeholders_lowers_each_unwritten_note(make_vault, vaultd):
    root = make_vault({"A.md": "[[Peru]] [x](Chile) [y](#nav)"})
    write(root / "vaultd.yaml", "links: {placeholders: info}")
    [step] = json.loads(vaultd("status", root, "--json").out)["next_steps"]
    assert step.startswith("Mend 1 link on the page of minor findings")


def test_a_private_file_is_not_on_a_minor_page_that_git_alone_would_track(make_repo):
    ignores = "Diary/\n/_vaultd/*\n!/_vaultd/*.minor.report.md\n"
    root = make_repo({".gitignore": ignores, ".obsidian/app.json": "{}", "Loose.md": ""}).top
    write(root / "Diary/Secret.md", "")
    minor = reports(root, "health")[1]
    assert ("Loose" in minor, "Secret" in minor) == (True, False)
