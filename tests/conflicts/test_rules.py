import pytest

from tests.conflicts.in_memory import disputes_in, kinds
from vaultd.conflicts.words import Lexicon

NEGATIONS = [
    ("We cache search results.", "We don't cache search results."),
    ("Guests may use the sauna.", "Guests must not use the sauna."),
    ("Use default exports in components.", "Avoid default exports in components."),
    ("Autosave is enabled.", "Autosave is turned off."),
    ("`strict = true`", "`strict = false`"),
    ("The deposit is refundable.", "The deposit is non-refundable."),
    ("The bucket is public.", "The bucket is private."),
    ("Bake the bread with steam.", "Bake the bread without steam."),
    ("There is a lift in the hotel.", "The hotel has no lift."),
    ("Stretch before running.", "Stretch after running."),
    ("Use emoji in headings.", "No emoji or puns in headings."),
    ("- Always use pnpm.", "- Never use pnpm, use npm."),
    ("Parse the config with `eval`.", "Never use `eval`."),
    ("Laporan dikirim otomatis.", "Laporan nggak dikirim otomatis."),
    ("The script deletes old backups.", "Script tidak menghapus old backups."),
    ("The ferry terminal has a luggage room.", "There's no luggage room at the ferry terminal."),
    ("The billing worker has tracing disabled.", "Tracing is enabled for the billing worker."),
    ("The importer accepts zipped invoices.", "The importer rejects zipped invoices."),
    ("The lodge has a sauna, so pack your towel.", "The lodge has no sauna."),
]
OPTIONS = [
    ("Use Postgres for billing.", "Billing runs on MySQL."),
    ("We use pnpm.", "Our package manager is Yarn."),
    ("Use Quillo for invoicing.", "For invoicing we use Tallyho."),
    ("Keep the passports in the safe.", "The passports are kept in the desk drawer."),
    ("I prefer trains to planes.", "I prefer planes over trains."),
    ("## Session store\n\nUse Redis.", "Use Memcached for the session store."),
    ("Pakai Midtrans untuk pembayaran.", "Pembayaran memakai Xendit."),
    ("The garden bench is made of teak.", "The garden bench is made from steel."),
    ("Brightway insures the workshop.", "The workshop is insured by Northcover."),
    ("Noa prefers walking to cycling.", "Noa prefers cycling to walking."),
    ("For alerts, speed matters more than detail.", "Detail matters more than speed for alerts."),
    ("Rina lebih suka naik bus daripada kereta.", "Rina lebih suka naik kereta daripada bus."),
    ("Use Firefox for screenshots.", "Use Safari for screenshots."),
    ("Stock counts are done with Quillo.", "Stock counts are done with Tallyho."),
]
REVISIONS = [
    ("The session timeout is 60 s.", "The session timeout is 2 minutes."),
    ("The fee is $1,200.", "The fee is $1.5k."),
    ("Iuran Rp50.000 per bulan.", "Iuran naik jadi 75 ribu per bulan."),
    ("The gate closes at 9pm.", "The gate closes at 22:00."),
    ("The audit is on 2026-03-04.", "The audit is on March 5th."),
    ("The worker runs on Python 3.1.", "The worker runs on Python 3.10."),
    ("Water the ferns twice a week.", "Water the ferns weekly."),
    ("We test with Jest.", "We replaced Jest with Vitest."),
    ("We support fax orders.", "We no longer support fax orders."),
    ("The batch size is 32.", "Batch size: 32 → 64"),
    ("Logs are kept for 90 days.", "We cut log retention from 90 days to 30."),
    ("Ines owns the roadmap.", "The roadmap is owned by Karl."),
    ("The ledger export starts at 01:00 UTC.", "The ledger export starts at 03:00 UTC."),
    ("Rapat guru diadakan setiap hari Senin.", "Rapat guru diadakan tiap Rabu."),
    ("The signing keys get rotated every month.", "We rotate the signing keys once a year."),
    ("The docs are hosted on Netlify.", "We've moved the docs off Netlify."),
    ("Ujian piano Rara tanggal 12 Juni.", "Ujian piano Rara diundur ke 3 Juli."),
    ("`relay_port: 587`", "`relay_port = 2525`"),
    ("The fair's venue is the old annexe.", "Fair venue: ~~the old annexe~~ corn exchange"),
    ("Oona's exam is on 9 October.", "Oona's exam has been put back to 18 November."),
]
AGREEMENTS = [
    ("Smoking is banned on site.", "Smoking is not permitted on site."),
    ("Sign every release.", "Never forget to sign a release."),
    ("Ride with a helmet.", "Never ride without a helmet."),
    ("Dogs are not allowed.", "Guide dogs are allowed."),
    ("The gateway calls the ledger.", "The ledger does not call the gateway."),
    ("A tie is not required.", "A tie is allowed."),
    ("Use Redis for the cache.", "Don't use Redis for sessions."),
    ("The water is not hot.", "The water is not cold."),
    ("Use Postgres for billing.", "Use PostgreSQL for billing."),
    ("Use Postgres for billing.", "Use MySQL for the blog."),
    ("Use Ruff for Python code.", "Use mypy for Python code."),
    ("Use Postgres for billing.", "We also use MySQL for billing."),
    ("The session timeout is 60 s.", "The session timeout is 1 minute."),
    ("The film lasts 90 minutes.", "The film lasts 1 hour 30 minutes."),
    ("The quota is 1 GB.", "The quota is 1024 MB."),
    ("The gate closes at 9pm.", "The gate closes at 21:00."),
    ("The audit is on 2026-03-04.", "The audit is on 4 March."),
    ("The worker runs on Python 3.12.", "The worker runs on Python 3.12.4."),
    ("Steep the tea for 3-5 minutes.", "Steep the tea for 4 minutes."),
    ("Rent is €900 a month.", "Rent is €10,800 a year."),
    ("The limit is 200.", "We raised the limit from 50 to 200."),
    ("We raised the limit from 50 to 200.", "We raised the limit from 200 to 500."),
    ("We moved from Jenkins to Buildkite.", "We moved from Travis to Buildkite."),
    ("Wear goggles in the kiln room.", "Never go in the kiln room without wearing the goggles."),
    ("Uploads must be wrapped in retries.", "Wrap uploads in `net.retrying()`."),
    ("Use Postgres for full text search.", "MySQL has full text search."),
    ("We can print labels instead of stickers.", "We print stickers."),
    ("Redis won't let you do that.", "Redis has many commands."),
    ("The scores are ranked in Tallyho.", "The scores are ranked in a clever way."),
    ("Ines is my friend.", "Karl is my friend."),
    ("Noa prefers tea to coffee.", "Noa would rather have tea than coffee."),
    ("The lift holds up to 8 people.", "The lift holds at most 8 people."),
    ("Rinse the filter if flow is below 2 l.", "Never rinse the filter if flow is above 2 l."),
    ("We use Redis for the queue.", "Last week we used Redis for the queue, and now it is fast."),
    ("We lint with Flake8.", "Some teams use a newer tool (e.g. Ruff instead of Flake8)."),
    ("The widget records audio in Firefox.", "# Safari\n\nThe widget cannot record audio."),
    ("# Editors\n\nYou can publish draft posts.", "# Guests\n\nYou cannot publish draft posts."),
    # Each adds a word or two to a point that the other names fully, and so narrows it.
    ("The harbour mooring permit costs £90.", "The harbour mooring permit deposit is £20."),
    ("The harbour mooring permit costs £90.", "The harbour mooring permit costs £9 for kayaks."),
    ("The image upload timeout is 30 s.", "In staging, the image upload timeout is 5 s."),
    ("The image upload timeout is 30 s.", "The bulk image upload timeout is 5 minutes."),
    # Each has a word that the other lacks.
    ("The north harbour gate opens at 6:00.", "The north harbour gate closes at 22:00."),
    ("Guests may read shared team boards.", "Guests may not delete shared team boards."),
]


@pytest.mark.parametrize(
    ("expected", "a", "b"),
    [({"negation"}, *pair) for pair in NEGATIONS]
    + [({"option-group"}, *pair) for pair in OPTIONS]
    + [({"revision"}, *pair) for pair in REVISIONS]
    + [(set(), *pair) for pair in AGREEMENTS],
)
def test_verdict_in_either_order(expected, a, b):
    assert kinds(a, b) == kinds(b, a) == expected


def test_a_no_does_not_spread_over_what_precedes_it():
    assert kinds("All tests pass.", "Tests pass, linter clean, no new warnings.") == set()


def test_a_reason_has_the_words_of_the_two_lines():
    notes = {"a.md": "The stall fee is $1,200.", "b.md": "The stall fee is $1.5k."}
    (dispute,) = disputes_in(notes)
    assert dispute.reason == "$1,200 and $1.5k are different values for the same thing."


def test_pages_of_one_name_in_two_folders_are_about_two_things():
    pair = "The request timeout is 5 s.", "The request timeout is 9 s."
    assert kinds(*pair, names=("tide/Quick start", "moon/Quick start")) == set()


def test_nothing_is_said_in_a_language_with_no_grammar():
    text = "Der Dienst wartet beim Start auf eine Antwort und bricht sonst ab.\n\nTimeout: {} s"
    assert kinds(text.format(5), text.format(9)) == set()


def test_the_revising_side_comes_first():
    notes = {"a.md": "We lint with Flake8.", "b.md": "We lint with Ruff instead of Flake8."}
    (dispute,) = disputes_in(notes)
    assert [side[0].path for side in dispute.sides] == ["b.md", "a.md"]
    assert "Flake8" in dispute.reason


def test_a_change_does_not_conflict_with_a_third_value():
    notes = {"a.md": "The seat limit is 80.", "b.md": "We raised the seat limit from 50 to 200."}
    assert disputes_in(notes) == []


def test_a_user_group_makes_rivals_and_aliases():
    lexicon = Lexicon({"flours": (("spelt", "dinkel"), ("rye",))})
    assert kinds("We use spelt.", "We use rye.") == set()
    assert kinds("We use spelt.", "We use rye.", lexicon) == {"option-group"}
    assert kinds("Use spelt for buns.", "Use dinkel for buns.", lexicon) == set()


def test_a_user_group_extends_the_shipped_one_of_its_name():
    lexicon = Lexicon({"Databases": (("acmedb",), ("PostgreSQL", "pg"))})
    assert kinds("We use acmedb.", "We use MySQL.", lexicon) == {"option-group"}
    assert kinds("We use pg.", "We use Postgres.", lexicon) == set()


def test_separate_user_groups_work_together():
    lexicon = Lexicon({"glue": (("Stikko",),), "clamps": (("Gripp",),)})
    pair = "Use Stikko for chair repairs.", "Use Gripp for chair repairs."
    assert kinds(*pair) == {"option-group"}
    assert kinds(*pair, lexicon) == set()


def test_a_note_that_lists_values_claims_none_as_the_only_one():
    notes = {
        "a.md": "The export size is 5 MB.\n\nThe export size is 9 MB.",
        "b.md": "The export size is 2 MB.",
    }
    assert disputes_in(notes) == []


@pytest.mark.parametrize(
    "names",
    [
        ("State", "New"),
        ("Old", "Context"),
        ("Flutter state", "Architecture review"),
        ("memories/prefer-riverpod", "memories/avoid-riverpod"),
        ("Frontend", "Decisions/Mobile"),
    ],
)
@pytest.mark.parametrize(
    ("a", "b", "kind"),
    [
        ("Prefer Riverpod.", "Avoid Riverpod.", "negation"),
        ("Use Riverpod for Flutter state.", "Use Bloc for Flutter state.", "option-group"),
        ("Use Riverpod.", "Use Provider instead of Riverpod.", "revision"),
        ("The API timeout is 30 seconds.", "The API timeout is 2 minutes.", "revision"),
    ],
)
def test_ordinary_file_names_hide_no_conflict(names, a, b, kind):
    assert kinds(a, b, names=names) == {kind}


def test_two_named_things_may_each_have_their_own_value():
    trials = "The free trial lasts 10 days.", "The free trial lasts three weeks."
    assert kinds(*trials, names=("Acme", "Zenith")) == set()
    assert kinds(*trials, names=("Acme", "Meeting notes")) == {"revision"}


@pytest.mark.parametrize(
    ("names", "a", "b"),
    [
        (("Short", "Long"), "Range is 16 binary digits.", "Range is 64 binary digits."),
        (
            ("Hild", "Osric"),
            "- planning to open cider stall in [[Marlow]] with [[Osric]]",
            "- planning to open cider stall in [[Marlow]] with [[Hild]]",
        ),
        (
            ("Jarred Sparks", "Jarred Ashes"),
            "Soothes burns, capable of waking sleepless ghouls.",
            "Not capable of waking sleepless ghouls.",
        ),
        (
            ("2026-02-03-Why-tall-rye-bends-in-wet-clay", "2026-02-03-Six-ways-to-dry-malt-barley"),
            "The method needs 3 spare oak barrels.",
            "The method needs 5 spare oak barrels.",
        ),
    ],
)
def test_a_line_that_names_no_subject_is_about_the_thing_that_its_note_is_named_for(names, a, b):
    assert kinds(a, b, names=names) == set()
    assert kinds(a, f"# {names[0]}\n\n{b}", names=(names[0], "x"))


def test_a_memory_is_named_for_a_topic_and_not_for_a_thing():
    pair = "Builds keep 3 debug archives.", "Builds keep 5 debug archives."
    assert kinds(*pair, names=("pipeline", "disk")) == set()
    assert kinds(*pair, names=("memory/pipeline", "memory/disk")) == {"revision"}


def test_a_subject_of_its_own_is_the_same_in_any_note():
    pair = "The harbour ferry carries 30 bicycles.", "The harbour ferry carries 50 bicycles."
    assert kinds(*pair, names=("Marlow", "Cycling")) == {"revision"}


@pytest.mark.parametrize("byline", ["Harbour Gazette Mar 0{},", "Sari Wulandari {} Maret"])
def test_each_article_has_its_own_byline(byline):
    names = "Why the tide turns", "Reading list"
    assert kinds(byline.format(4), byline.format(9), names=names) == set()


def test_file_names_tell_apart_notes_from_one_template():
    a, b = (f"# Profile\n\nShoe size: {size}" for size in (38, 44))
    assert kinds(a, b, names=("Nora Vance", "Theo Marsh")) == set()
    assert kinds(a, b, names=("Profile", "0007-fitting")) == {"revision"}


@pytest.mark.parametrize("key", ["repo", "study", "proyek", "Customer"])
def test_frontmatter_that_says_whose_a_note_is_sets_its_scope(key):
    def note(value, text):
        return f"---\n{key}: {value}\n---\n{text}"

    filmed, not_filmed = "We film the interviews.", "We do not film the interviews."
    assert kinds(note("heron", filmed), note("kestrel", not_filmed)) == set()
    assert kinds(note("heron", filmed), note("Heron", not_filmed)) == {"negation"}


def test_a_full_key_needs_no_title():
    keyed = "Search indexer owner: Paloma"
    assert kinds(keyed, "Tobias owns the search indexer.", names=("Roster", "Chat")) == {"revision"}
    assert kinds(keyed, "Search indexer owner: Tobias", names=("Shop", "Blog")) == set()


def test_a_step_belongs_to_its_own_recipe():
    steps = "Heat the oven to 180°C.", "Heat the oven to 220°C."
    assert kinds(*steps, names=("Pie with leeks", "Bread from rye")) == set()
    ways = "Brush the cold crust with milk.", "Brush the cold crust with egg."
    assert kinds(*ways, names=("Pie recipe", "Tart recipe")) == set()
    assert kinds(*ways, names=("Pie recipe", "Meeting notes")) == {"option-group"}
    assert kinds(*(f"# Leek pie\n\n{step}" for step in steps)) == {"revision"}
