"""Turns sentences into claims, and gathers all that a note asserts. `model.py` has the terms."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Collection
from itertools import pairwise
from typing import NamedTuple

from vaultd.conflicts.grammar import Clause
from vaultd.conflicts.model import ABOUT, EITHER, Assertion, Claim, Position, Scope, Terms
from vaultd.conflicts.rules import (
    AMOUNT,
    CHOICE,
    HOLDS,
    OBJECT,
    REFUSED,
    RETIRED,
    YES,
    Wording,
    positions_of,
    sorted_terms,
)
from vaultd.conflicts.scopes import (
    CHOICE_VERBS,
    Heading,
    Section,
    folded,
    named_scope,
    note_section,
    read_heading,
)
from vaultd.conflicts.sentences import Sentence, parse_sentence
from vaultd.conflicts.statements import (
    headings_above,
    is_instructions,
    is_long_prose,
    remembered_passages,
    statements,
    unmarked,
)
from vaultd.conflicts.tokens import split_words, tokenize
from vaultd.conflicts.values import values_of
from vaultd.conflicts.words import Language, Lexicon
from vaultd.notes.model import Note, Passage
from vaultd.text.languages import split_sentences
from vaultd.text.unicode import unspaced_characters

_SAMPLE_STATEMENTS = 8  # enough to tell a note's language by
_PROSE = re.compile(r"[^\W\d_]{2}")
_LINK = re.compile(r"!?\[\[[^\[\]\n]*\]\]|<[^<>\n]*>")
# How many words a claim needs before it is compared with notes about other things: fewer under a
# title that names an event or a topic, and more under one that names a thing.
_WORDS_UNDER_A_TOPIC, _WORDS_UNDER_A_THING = 2, 3
_ORDINARY_WORD = re.compile(r"(?<!\S)[^\W\d_A-Z]+(?=[,.]?(?:\s|$))")  # no name, path or code
_MAX_VALUE_CHARS = 40
_SINGLE_VALUED = (CHOICE, AMOUNT)
_MAX_TERMS = 12  # no other note repeats more words than this in one clause
_TOPIC_WORDS = 3
_PART_NAMES = {"old": "instead of", "new": "value", "if": "when"}


class Source(NamedTuple):
    """The first fields of a `Claim`, which say where it comes from."""

    origin: str
    path: str
    line: int
    quote: str


def assertions_of(note: Note, lexicon: Lexicon) -> list[Assertion]:
    """Return a note's typed values, and its claims with the values of their own sentences."""
    values = values_of(note, lexicon)
    given = defaultdict(list)
    for value in values:
        given[value.line, value.quote].append(value._replace(line=0))
    claims = (c._replace(values=tuple(given[c.line, c.quote])) for c in claims_of(note, lexicon))
    return [*values, *claims]


def claims_of(note: Note, lexicon: Lexicon) -> list[Claim]:
    """Return the claims of a short note, a memory's lead statement, or an agent's rule lines."""
    passages = remembered = remembered_passages(note)
    if is_instructions(note.path):
        passages = [p for p in note.passages if not is_long_prose(p) or p in remembered]
    said = [(p, each) for p in passages if _is_own_prose(p) for each in statements(note, p)]
    if not said:
        return []
    sample = " ".join(statement.quote for _, statement in said[:_SAMPLE_STATEMENTS])
    language = lexicon.language_of(sample.split())
    if not _is_written_in(language, sample):
        return []
    top, claims = note_section(note, language, lexicon), list[Claim]()
    for at, (passage, statement) in enumerate(said):
        before = said[at - 1][1].sentence if at and said[at - 1][0] is passage else ""
        sentence = parse_sentence(statement.sentence, language, lexicon, before)
        if passage not in remembered:
            sentence = sentence._replace(clauses=tuple(filter(_is_rule, sentence.clauses)))
        if sentence.clauses:
            headings = (read_heading(h, language, lexicon) for h in headings_above(note, passage))
            section = Section((*top.headings, *headings), top.scope)
            source = Source(note.path, note.path, statement.line, statement.quote)
            claims += _claims(sentence, section, source, language, lexicon)
    return _without_lists(claims)


def _is_own_prose(passage: Passage) -> bool:
    """Whether a passage says something itself, and is no task and no remark on a web page."""
    text = passage.text
    if passage.kind not in ("paragraph", "item") or passage.task or "://" in text:
        return False
    return bool(_PROSE.search(_LINK.sub("", text))) and not unspaced_characters(text)


def _is_rule(clause: Clause) -> bool:
    """Whether a clause prescribes, forbids or chooses, and is no description or step."""
    if clause.rule or clause.agent == "we":
        return True
    return clause.agent == "order" and (clause.negated or clause.verb_class in CHOICE_VERBS)


def _without_lists(claims: list[Claim]) -> list[Claim]:
    """Drop the positions on questions to which a note gives several answers: it is listing them."""
    answers: dict[object, set[str]] = defaultdict(set)
    for claim in claims:
        for p in claim.positions:
            if p.question.startswith(_SINGLE_VALUED):
                answers[p.question, p.required, claim.scope].add(p.answer)
    return _keeping(claims, lambda claim, p: len(answers[p.question, p.required, claim.scope]) < 2)


def _keeping(claims: list[Claim], keep: Callable[[Claim, Position], bool]) -> list[Claim]:
    """Return the claims with only the positions that pass a test, less those left with none."""
    kept = (c._replace(positions=tuple(p for p in c.positions if keep(c, p))) for c in claims)
    return [claim for claim in kept if claim.positions]


def claims_of_fact(
    source: Source, subject: str, predicate: str, object: str, lexicon: Lexicon, many_valued: bool
) -> list[Claim]:
    """Return the claims of one line of a fact log. `predicate` and `object` may be empty."""
    english = lexicon.languages[0]
    terms = read_heading(subject, english, lexicon).terms
    section = Section((Heading(terms=terms, subject=terms),), (("log", folded(subject)),))
    source = source._replace(quote=" ".join(unmarked(source.quote).split()))
    claims: list[Claim] = []
    for before, text in pairwise(["", *(text for _, text in split_sentences(source.quote))]):
        sentence = parse_sentence(text, english, lexicon, before)
        claims += _claims(sentence, section, source, english, lexicon)
    if not (folded(predicate) and folded(object)):
        return claims
    # Add the object as a scope, so that two facts whose objects differ do not conflict a second
    # time through their texts.
    key, value = f"{folded(subject)}/{folded(predicate)}", _object_value(object, lexicon)
    claims = [claim._replace(scope=(*claim.scope, (key, value))) for claim in claims]
    if many_valued:  # one choice or amount leaves room for others
        return _keeping(claims, lambda _, p: not p.question.startswith(_SINGLE_VALUED))
    position = Position(OBJECT, (key,), value, object, details=(f"The {predicate} of {subject}",))
    outline = f"subject: {subject}; predicate: {predicate}; object: {object}"
    return [*claims, Claim(*source, (f"={key}",), outline, (key,), positions=(position,))]


def _is_written_in(language: Language, sample: str) -> bool:
    """Whether a language knows enough of a text's ordinary words for the text to be in it."""
    ordinary = set(_ORDINARY_WORD.findall(sample))
    known = sum(map(language.knows, ordinary))
    # The added 1 gives a short note the benefit of the doubt.
    return 3 * (known + 1) >= len(ordinary)


def _claims(
    sentence: Sentence, section: Section, source: Source, language: Language, lexicon: Lexicon
) -> list[Claim]:
    if sentence.label:
        label = read_heading(sentence.label, language, lexicon)
        section = Section((*section.headings, label), section.scope)
    if any(heading.unasserted for heading in section.headings):
        return []
    claims = (_claim(c, section, source, lexicon) for c in sentence.clauses if not c.too_complex)
    denied = (phrase for c in sentence.clauses if c.negated for phrase in c.phrases)
    refused = tuple(f"{REFUSED}{w.term}" for phrase in denied for w in phrase.words if w.groups)
    return [_refusing(claim, refused) if refused else claim for claim in claims if claim]


def _refusing(claim: Claim, refused: Terms) -> Claim:
    """Record in a claim's choices the options that another clause of its sentence rules out."""
    positions = (
        p._replace(details=p.details + refused) if p.question == CHOICE else p
        for p in claim.positions
    )
    return claim._replace(positions=tuple(positions))


def _object_value(text: str, lexicon: Lexicon) -> str:
    """Return a fact's object in a canonical form, so that "60 s" equals "1 minute"."""
    if len(text) <= _MAX_VALUE_CHARS:
        words = split_words(unmarked(text))
        language = lexicon.language_of(words)
        tokens = [t for t in tokenize(words, language, lexicon) if t.role not in ("the", "a")]
        if len(tokens) == 1 and (tokens[0].groups or tokens[0].unit not in ("", "number")):
            return tokens[0].term
    return folded(text)


def _claim(clause: Clause, section: Section, source: Source, lexicon: Lexicon) -> Claim | None:
    wording = Wording(clause, section, lexicon)
    if len(wording.own) > _MAX_TERMS or _has_no_subject(wording):
        return None
    positions = positions_of(wording)
    if not positions:
        return None
    words = [word.term for p in clause.phrases if p.part != "old" for word in p.words]
    terms = sorted_terms(words, wording.own, [clause.verb.term] if clause.verb else [])
    topics, scope = _topics(wording, positions), _claim_scope(wording, terms)
    marked = tuple(_with_stands_alone(wording, position) for position in positions)
    return Claim(*source, topics, _outline(wording), terms, _context(wording), scope, marked)


def _has_no_subject(wording: Wording) -> bool:
    """Whether nothing says what a clause is about, as in "It is slow" under no title."""
    clause = wording.clause
    if wording.implied or not wording.needs_title:
        return False
    if clause.keyed and wording.subject:
        bare = len(wording.subject.words) == 1 and not any(word.groups for word in wording.words)
        return bare and bool(wording.section.headings[0].name)
    return clause.agent == "it"


def _context(wording: Wording) -> Terms:
    """Return the terms that a claim implies: its headings, its scope and its words' classes."""
    context = [term for heading in wording.section.headings for term in heading.terms]
    for _, value in wording.section.scope:
        context += map(wording.concepts.term, value.replace(EITHER, " ").split())
    if wording.clause.verb and wording.clause.verb.term in wording.concepts.sending:
        context += wording.concepts.sending
    for word in wording.words:
        for group in word.groups:
            context += (f"group={group}", *wording.lexicon.group_terms[group])
        if word.unit.startswith("money"):
            context += wording.concepts.prices
    return sorted_terms(context)


def _longest(terms: Collection[str], count: int) -> list[str]:
    """Return the longest terms, as a guess at the rarest. Real counts would shift with any edit."""
    return sorted(terms, key=lambda term: ("=" in term, -len(term), term))[:count]


def _topics(wording: Wording, positions: list[Position]) -> Terms:
    """Return a claim's topics: its rarest words, then "~subject/word" with its note's subject."""
    title = wording.section.headings[0].subject
    # Leave out a log's subject, or all of its facts would share one topic.
    logged = title if "log" in dict(wording.section.scope) else ()
    words: set[str] = set()
    required = {position.required for position in positions if position.answer != YES}
    for terms in (*required, wording.own):
        own = set(terms).difference(wording.implied, logged)
        words.update(_longest(own, _TOPIC_WORDS))
    subject = _longest(wording.implied or title, 1)
    pairs = [f"~{name}/{word}" for name in subject for word in _longest(words - {name}, 2)]
    if wording.implied and not logged:
        words = set(wording.implied)
    return (*sorted(words or subject), *sorted(pairs))


def _outline(wording: Wording) -> str:
    """Return a clause's structure, for `vaultd explain` to show."""
    clause = wording.clause
    parts = [f"{_PART_NAMES.get(p.part, p.part)}: {p.text}" for p in clause.phrases]
    predicate = clause.verb.text if clause.verb else "is" if clause.copula else "has"
    parts.insert(bool(wording.subject), f"predicate: {predicate}{' (denied)' * clause.negated}")
    return "; ".join(parts)


def _claim_scope(wording: Wording, terms: Terms) -> Scope:
    """Return the projects, places, days and kinds of thing that a claim is confined to."""
    clause = wording.clause
    scope = {"tense": "past" if clause.past else "present"}
    for heading in wording.section.headings:
        scope.update(heading.scope)
        if not (clause.rule or clause.decided):  # a rule still holds after the day it was written
            scope.update(heading.series)
        if heading.kind and not set(heading.kind[1:]).issubset(terms):
            scope[f"kind of {heading.kind[0]}"] = " ".join(heading.kind[1:])
    scope.update(wording.section.scope)
    compared = [word for p in clause.phrases if p.part == "than" for word in p.words]
    # "Use Firefox" makes a choice, where "in Firefox" sets a scope.
    heads = (clause.head(p) for p in wording.said if p.part in ("subject", "object", "new"))
    chosen = [word for word in heads if word.groups]
    naming = (word.term for word in (*wording.words, *compared) if word not in chosen)
    scope.update(named_scope(naming, wording.concepts.scopes))
    for first, second in pairwise(wording.subject.words if wording.subject else ()):
        qualifier, noun = (second, first) if clause.head_first else (first, second)
        if qualifier.term in wording.concepts.light_nouns:  # "data team" is not "design team"
            scope[f"kind of {noun.term}"] = qualifier.term
    return tuple(sorted((scope | _subject_scope(wording)).items()))


def _subject_scope(wording: Wording) -> dict[str, str]:
    """Return what the note is about, and the headings that supply an unstated subject."""
    clause = wording.clause
    title, *headings = wording.section.headings
    scope = {ABOUT: " ".join(title.subject) or title.name} if title.name else {}
    # "Database: Postgres" in the notes of a session is about the work, not about the session.
    if clause.keyed and not title.subject and any(word.groups for word in wording.words):
        return scope
    if title.name and (clause.past or wording.needs_title):
        scope["title"] = title.name
    sections = [heading.name for heading in headings if heading.entity]
    describes = clause.keyed or clause.agent or (clause.verb and clause.verb.form == "third")
    if sections and wording.needs_title and describes and clause.agent != "order":
        scope["section"] = sections[-1]
    return scope


def _with_stands_alone(wording: Wording, position: Position) -> Position:
    """Mark whether a position says enough to be compared with notes about other things.

    "The default port is 5432" is true only of the thing that its note is about, but "We use
    Postgres for billing" means the same anywhere. The fewer words a sentence has, the more it
    depends on its note's title.
    """
    clause, title = wording.clause, wording.section.headings[0]
    chooses = wording.verb_class in CHOICE_VERBS and clause.agent in ("order", "we")
    if chooses and wording.object and any(word.groups for word in wording.object.words):
        return position  # a listed option is the same thing in every note
    is_step = clause.agent == "order" and not (_is_rule(clause) or clause.revising)
    if is_step and title.subject and position.question.startswith(AMOUNT):
        return position._replace(stands_alone=False)  # each recipe has its own amounts
    words = _words_that_identify(wording, position)
    names_title = not wording.needs_title and not set(title.subject).isdisjoint(wording.own)
    needed = _WORDS_UNDER_A_THING if title.entity and not names_title else _WORDS_UNDER_A_TOPIC
    if words < (_WORDS_UNDER_A_TOPIC if position.question.startswith(AMOUNT) else needed):
        return position._replace(stands_alone=False)
    subject = wording.subject  # "the job queue" and "night trains" say which, unlike "limit"
    definite = subject and (subject.determiner == "the" or clause.head(subject).form == "third")
    own = subject and (subject.named or (definite and len(subject.words) > 1))
    describes = title.thing and not (own or names_title or _is_rule(clause) or clause.revising)
    instructs = is_step and title.subject and position.question == CHOICE
    if describes or instructs or words < needed or (clause.agent == "you" and title.entity):
        # "The trial lasts 10 days" in the note "Acme" is not compared with a note on another thing.
        thing = "subject of the note", " ".join(title.subject) or title.name
        return position._replace(scope=(*position.scope, thing))
    return position


def _words_that_identify(wording: Wording, position: Position) -> int:
    """Count the words that say what a sentence is about. A rule or a listed option adds one."""
    clause, concepts = wording.clause, wording.concepts
    if not (clause.has_verb or clause.agent == "there"):
        return 0
    noun = clause.head(wording.subject).term if wording.subject else ""
    if clause.keyed and not (wording.full_key and noun in concepts.attributes):
        return 0  # a field that each note fills in for itself
    terms = set(wording.own if position.answer in (YES, HOLDS) else position.required)
    said = terms if position.answer == RETIRED else terms.intersection(wording.own)
    count = sum("=" not in term for term in said.difference(wording.implied))
    if position.question.startswith(AMOUNT):  # beside a number, a light word counts too
        has_light_noun = any(word.term in concepts.light_nouns for word in wording.words)
        count += has_light_noun or wording.verb_class == "means"
    options = wording.options
    has_option = position.answer in options if position.question == CHOICE else bool(options)
    in_project = "project" in dict(wording.section.scope)
    decided = _is_rule(clause) or clause.decided or clause.revising or in_project
    count += has_option
    count += decided and count > 1
    count += in_project or (decided and has_option)
    return count - (wording.needs_title and not (has_option or wording.full_key))
