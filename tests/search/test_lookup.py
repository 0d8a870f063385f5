import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.search.indexed import Notes, marked
from vaultd.model import Hit
from vaultd.search.lookup import fit_to_budget
from vaultd.text.wording import count_tokens

TEXTS = {
    "State.md": "Use Provider for Flutter state management.",
    "Copy.md": "Use *Provider* for Flutter state management!",
    "Money.md": "We raised capital in May.",
    "Billing.md": "Invoices go to Postgres.",
    "同步.md": "同步服务每小时备份一次",
}


@pytest.mark.parametrize(
    ("question", "paths"),
    [
        ("What do we use for Flutter state?", ["State.md"]),
        ("When did we decide on Postgres?", ["Billing.md"]),
        ("同步服务多久备份？", ["同步.md"]),
        ("What is the capital of France?", []),
        ("How do I bake sourdough bread?", []),
    ],
)
def test_relevant_passages_have_no_repeats_or_strays(notes, question, paths):
    assert [hit.path for hit in notes.write(TEXTS).ask("relevant", question, 10)] == paths


@pytest.mark.parametrize(
    ("text", "tokens"),
    [("", 0), ("the cat", 2), ("management", 3), ("a.b()", 5), ("2026", 2), ("漢字", 4), ("да", 2)],
)
def test_counting_tokens(text, tokens):
    assert count_tokens(text) == tokens


def render(hits):
    return "# Packet\n" + "".join(f"[[{hit.path}]] line {hit.line}: {hit.text}\n" for hit in hits)


def hit_of(text):
    return Hit("a.md", 1, 1 + text.count("\n"), "A", "", text, 1.0)


@settings(derandomize=True, database=None, deadline=None)
@given(st.lists(st.text("ab 字\n", max_size=600).map(hit_of), max_size=6), st.integers(5, 500))
def test_a_packet_never_exceeds_its_budget(hits, budget):
    assert count_tokens(render(fit_to_budget("a", hits, budget, render))) <= budget


def test_no_budget_is_no_limit():
    hits = [hit_of("word " * 5000)] * 3
    assert fit_to_budget("word", hits, 0, render) == hits


def test_a_long_passage_is_clipped_around_its_matches(notes):
    filler = "some filler here\n" * 200
    notes.write({"a.md": f"```\nrotate\n{filler}rotate the keys\n{filler}```"})
    (hit,) = fit_to_budget("rotate keys", notes.search("rotate keys"), 60, render)
    assert marked(hit) == ["rotate", "keys"]
    assert hit.text[0] == hit.text[-1] == "…"
    assert hit.line + hit.text.count("\n", 0, hit.highlights[0][0]) == 203


def test_a_long_passage_leaves_room_for_the_next():
    short = hit_of("The answer.")
    first, second = fit_to_budget("x", [hit_of("word " * 5000), short], 400, render)
    assert first.text.endswith("word…")
    assert second == short


MINUTES = (
    "The staging server came up first, since the staging dashboard had been slow all week and "
    "nobody had looked into why. We then spent a while on hiring, on the office move and on who "
    "brings cake on Fridays. Mira wants to port the importer to Rust, and to port the exporter "
    "after it, which the others thought could wait until spring at least. After lunch the talk "
    "went to the budget, the audit and the summer party. The mail server is still noisy, and "
    "the staging of the product photos for the catalogue is late again."
)


@pytest.mark.parametrize(
    "answer",
    ["Staging listens on port 8443.", "- Staging server port: 8443", "| Staging port | 8443 |"],
)
def test_a_line_that_answers_comes_before_a_long_passage_with_its_words(notes, answer):
    notes.write(TEXTS | {"Minutes.md": MINUTES, "Hosts.md": answer})
    found = notes.ask("relevant", "Which port does the staging server use?", 10)
    assert [hit.path for hit in found] == ["Hosts.md", "Minutes.md"]


def test_a_long_passage_under_a_heading_that_matches_loses_nothing(notes):
    notes.write({"a.md": f"## Backup schedule\n\n{MINUTES}"})
    assert notes.ask("relevant", "backup schedule?", 1) == notes.search("backup schedule?")


def test_a_lookup_tries_no_prefix_and_is_not_put_off_by_an_emoji(notes):
    notes.write({"a.md": "The catalogue is printed."})
    assert notes.ask("relevant", "Where is the cat?", 5) == []
    assert len(notes.ask("relevant", "Where is the catalogue 🤔🙏😅", 5)) == 1


@pytest.mark.parametrize("languages", [(), ("spanish",)])
@pytest.mark.parametrize(
    ("question", "paths"), [("¿Qué es un tensor?", []), ("que es un primo", ["Primo.md"])]
)
def test_little_words_of_other_languages_match_nothing(tmp_path, languages, question, paths):
    texts = {"Par.md": "Un par es lo que se parte en dos.", "Primo.md": "Primo: sin divisores."}
    notes = Notes(tmp_path / "index", languages).write(texts)
    assert [hit.path for hit in notes.ask("relevant", question, 10)] == paths


def test_one_little_word_counts_as_such_only_in_a_language_that_is_set(tmp_path):
    texts = {"Dice.md": "Roll one die.", "Katze.md": "Katze schläft."}
    assert len(Notes(tmp_path / "a").write(texts).paths("die katze")) == 2
    assert Notes(tmp_path / "b", ("german",)).write(texts).paths("die katze") == ["Katze.md"]


def test_a_question_about_a_word_that_the_vault_lacks_gets_no_answer(notes):
    notes.write(TEXTS | {"Ring.md": "The definition of a ring."})
    assert notes.ask("relevant", "What is the definition of a tensor?", 10) == []
    assert notes.ask("relevant", "What is the definition of a ring?", 10)


@pytest.mark.parametrize(
    ("question", "common", "known", "lacking"),
    [
        ("{}은 어떻게 하나요?", "이것", "환불", "김장"),
        ("{}はどうすればいいですか？", "これ", "返金", "犬"),
        ("ماذا يجب أن أفعل {}؟", "هنا", "بالخصم", "بالزكام"),
        ("{}的基本工作原理？", "代理", "闭包", "汽车"),
    ],
)
def test_common_words_do_not_outweigh_a_lacking_one(notes, question, common, known, lacking):
    texts = {f"{n}.md": question.format(common) for n in range(30)}
    notes.write(texts | {"Answer.md": question.format(known)})
    assert notes.ask("relevant", question.format(known), 10)[0].path == "Answer.md"
    assert notes.ask("relevant", question.format(lacking), 10) == []


@pytest.mark.parametrize(
    ("question", "note", "known", "lacking"),
    [
        ("Gdzie jest mój {}?", "Gdzie jest mój rower? Stoi w piwnicy.", "rower", "kot"),
        ("Що це таке, {}?", "Що це таке? Це черга.", "черга", "зебра"),
        ("איפה ה{} שלי?", "איפה הדרכון שלי? במגירה.", "דרכון", "כלב"),
        ("{} 어디에 있나요?", "여권 어디에 있나요? 서랍 안에.", "여권", "김치"),
        ("{}อยู่ที่ไหน", "กุญแจอยู่ที่ไหน ในลิ้นชัก", "กุญแจ", "สุนัข"),
        (
            "{}とは何ですか？",
            "インデックスとは何ですか？ スキャンの代わり。",
            "インデックス",
            "キャンプ場",
        ),
    ],
)
def test_a_foreign_question_is_answered_by_its_subject_alone(notes, question, note, known, lacking):
    notes.write({"a.md": note})
    assert notes.ask("relevant", question.format(known), 10)
    assert notes.ask("relevant", question.format(lacking), 10) == []


def test_a_foreign_word_is_found_with_another_ending_but_an_english_one_is_not(notes):
    notes.write({"a.md": "Скидка студентам: 40%.", "b.md": "The discount in the catalogue."})
    assert notes.ask("relevant", "Есть ли скидка для студентов?", 10)
    assert notes.ask("relevant", "Is there a discount for Catalans?", 10) == []


@pytest.mark.parametrize("word", ["son", "war", "hat", "die", "net"])
@pytest.mark.parametrize("question", ["{} photo", "Where is the photo of the {}?"])
def test_an_english_word_is_not_taken_for_a_foreign_little_one(notes, question, word):
    notes.write({"a.md": "A photo."})
    assert notes.ask("relevant", question.format(word), 10) == []


def test_a_real_word_in_a_list_of_little_ones_is_still_found(notes):
    notes.write({"a.md": "Вода в подвале.", "b.md": "Ключ там, где лампа."})
    assert notes.ask("relevant", "Где вода?", 10)[0].path == "a.md"
    assert notes.ask("relevant", "Где страна?", 10) == []


@pytest.mark.parametrize(
    ("question", "paths"),
    [("斑马是什么？", []), ("什么是闭包？", ["闭包.md"]), ("代理 path:我的", ["我的/代理.md"])],
)
def test_little_words_of_chinese_match_nothing(notes, question, paths):
    notes.write({"我的/代理.md": "代理是什么？什么是转发？", "闭包.md": "闭包保存变量。"})
    assert [hit.path for hit in notes.ask("relevant", question, 10)] == paths
