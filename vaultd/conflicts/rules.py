"""The sentence rules: negation, rival options, differing amounts, and things given up.

Each rule has two parts. One draws positions from a clause, and the other compares two positions. A
*listed* option is one in an option group. A *light* word, such as "system", is one that a
paraphrase may leave out, and a clause's *key terms* are the rest.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Iterator
from itertools import takewhile

from vaultd.conflicts.grammar import CHOOSING, EMPTY_VERBS, Clause, Phrase
from vaultd.conflicts.model import Claim, Position, Ruling, Scope, Terms
from vaultd.conflicts.quantities import is_year, same_value
from vaultd.conflicts.scopes import Section
from vaultd.conflicts.words import Lexicon, Token

# The questions that a position can answer, and the answers that are fixed words.
POLARITY, _ANTONYM, YES, NO = "whether", "antonym", "yes", "no"
CHOICE, _RANKING = "which", "rather"
_IN_USE, HOLDS, RETIRED = "still", "holds", "retired"
AMOUNT = "amount"
OBJECT = "object"  # of a fact's predicate

REFUSED = "refused="  # marks an option that the sentence rules out
_ANY = "any"  # the thing chosen, however the other claim puts it
_ATTRIBUTE = "attribute"  # the value of something that has one at a time
# Prepositions that carry meaning of their own, and so count as words.
_RELATIONS = {"before", "after", "under", "above", "behind", "front", "inside", "outside", "until"}
_MEANS = ("with", "in", "on", "at", "by", "as", "to", "from", "under", "over", "behind", "inside")
_UNSAID = ("aside", "old", "than")
_ACTING = ("own", "supply", "means", "plain", "handle", "use", "choose")  # classes of verb
_NOT_CHOOSING = ("verb", "supply", "allow", "step", "many")
_CALENDAR = ("clock", "weekday", "date", "period", "day of month")
_PLACES = ("environment", "platform", "tier")  # the scopes in which an exception may hold
_WEEKLY = "period=604800"
_MAX_EXTRA_DETAIL = 2
_MAX_OPTION_WORDS = 4
_ENOUGH_SHARED_WORDS = 4  # this many shared words suffice, even if the old thing is not named
_ROUGHLY = 1.3  # how far "about 10" stretches
_NUMBER = re.compile(r"[0-9]+(?:\.[0-9]+)?")


class Wording:
    """A clause under its headings, with the terms that another claim must share to match it."""

    def __init__(self, clause: Clause, section: Section, lexicon: Lexicon) -> None:
        self.clause = clause
        self.section = section
        self.lexicon = lexicon
        self.concepts = lexicon.concepts
        self.said = [phrase for phrase in clause.phrases if phrase.part not in _UNSAID]
        self.words = [word for phrase in self.said for word in phrase.words]
        self.options = {w.term for phrase in clause.phrases for w in phrase.words if w.groups}
        self.subject, self.object = clause.phrase("subject"), clause.phrase("object")
        self.verb_class = clause.verb_class
        full = clause.verb and self.verb_class not in EMPTY_VERBS
        self.verb = clause.verb.term if clause.verb and full else ""
        if self.verb in self.concepts.light and self.verb not in self.concepts.light_nouns:
            self.verb = ""  # "goes in the dishwasher"
        self._by_phrase = {phrase: self._key_terms_of(phrase) for phrase in clause.phrases}
        self.own = self.key_terms(self.said) + [self.verb] * bool(self.verb)
        self.needs_title = self._needs_title()
        # "Search service owner: Sam" can be disputed by a sentence that lacks the note's title.
        key = takewhile(lambda phrase: phrase.part in ("subject", "for", "of"), self.said)
        self.full_key = clause.keyed and len(self.key_terms(key)) > 1
        # The subject that the sentence leaves to its note.
        subjects = (heading.subject for heading in section.headings if heading.subject)
        self.implied = next(subjects, ()) if self.needs_title and not self.full_key else ()

    def key_terms(self, phrases: Iterable[Phrase]) -> list[str]:
        """Return the phrases' terms, except those that a paraphrase might leave out."""
        return [term for p in phrases for term in self._by_phrase.get(p) or self._key_terms_of(p)]

    def key_terms_or_head(self, phrases: Iterable[Phrase]) -> list[str]:
        """Return the key terms, or the head noun of a subject or object that has none."""
        return [term for p in phrases for term in self.key_terms([p]) or self._light_head(p)]

    def group_terms(self, *words: Token) -> set[str]:
        """Return the terms that name these options' groups, such as "database" for Postgres."""
        return {t for word in words for g in word.groups for t in self.lexicon.group_terms[g]}

    def nearest_subject(self, known: Collection[str], depth: int = 6) -> list[str]:
        """Return what the closest heading names, beyond the `known` terms."""
        for heading in reversed(self.section.headings[-depth:]):
            if terms := [term for term in heading.subject if term not in known]:
                return terms
        return []

    def is_person(self, word: Token) -> bool:
        """Whether a word may be a person's name. A sentence's opening capital is not enough."""
        if word.groups or word.role != "word" or not word.text.istitle():
            return False
        return word.name or not (word.verb or word.term in self.concepts.light)

    def _key_terms_of(self, phrase: Phrase) -> list[str]:
        light = self.concepts.light
        terms = [
            word.term
            for at, word in enumerate(phrase.words)
            if word.term not in light or (at and word.name and phrase.words[at - 1].name)
            if word.form != "gerund" or word.verb != "plain"  # "taking photos" is "photos"
        ]
        if not terms and phrase.part == "subject" and len(phrase.words) > 1:
            terms = [word.term for word in phrase.words]  # "the team plan"
        return [*terms, self.concepts.term(phrase.part)] if phrase.part in _RELATIONS else terms

    def _light_head(self, phrase: Phrase) -> list[str]:
        if phrase.part in ("subject", "object") and phrase.determiner != "this":
            head = self.clause.head(phrase).term
            return [head] if head in self.concepts.light_nouns else []
        return []

    def _needs_title(self) -> bool:
        """Whether the clause leaves its subject to the note's title, as "It is slow" does."""
        clause, subject = self.clause, self.subject
        if clause.agent in ("", "it") or (subject and subject.determiner == "this"):
            return True
        if clause.agent == "there":
            return len(self.said) == 1 or any(p.determiner == "this" for p in self.said)
        if clause.keyed and subject:
            # "Owner: Sam" is about the note's subject; "Chunk size: 256" names its own.
            measured = any(word.unit for word in self.words[len(subject.words) :])
            return not (measured and len(subject.words) > 1)
        return any(word.term == "it" for word in self.words)


def sorted_terms(*terms: Iterable[str]) -> tuple[str, ...]:
    """Return the terms sorted, without repeats or blanks."""
    return tuple(sorted(set().union(*terms) - {""}))


def positions_of(wording: Wording) -> list[Position]:
    """Return the positions that a clause takes, under all four rules."""
    rules = _negation_positions, _choice_positions, _use_positions, _amount_positions
    return [position for rule in rules for position in rule(wording)]


def rule_on(first: Position, second: Position, a: Claim, b: Claim) -> Ruling | None:
    """Return why two answers to one question conflict, or None. Scopes are not compared here."""
    if first.answer == second.answer:
        return None
    if first.question in (CHOICE, _RANKING):
        return _compare_choices(first, second, a, b)
    if first.question == _IN_USE:
        return _compare_uses(first, second, a, b)
    if first.question == POLARITY:
        return _compare_negation(first, second, a, b)
    if first.question.startswith(AMOUNT):
        return _compare_amounts(first, second, a, b)
    if first.question == OBJECT:
        reason = f"{first.details[0]} is both “{first.label}” and “{second.label}”."
        return Ruling("revision", reason)
    return Ruling("negation", f"One says “{first.label}” where the other says “{second.label}”.")


def _negation_positions(wording: Wording) -> Iterator[Position]:
    clause = wording.clause
    if not (clause.negated and clause.partial):
        for phrases in _each_list_item(wording):
            yield from (_denial if clause.negated else _affirmation)(wording, phrases)
    if not clause.partial:
        yield from _antonyms(wording)


def _compare_negation(a: Position, b: Position, claim_a: Claim, claim_b: Claim) -> Ruling | None:
    if a.answer == YES:
        return _compare_negation(b, a, claim_b, claim_a)
    # The more words the assertion adds to the denial, the likelier it is about something else.
    shared = len(set(a.required).intersection((*claim_b.terms, *b.required)))
    shared = max(shared, min(2, len(set(claim_a.terms).intersection(claim_b.terms))))
    extra = len(set(b.details).difference(claim_a.terms, claim_a.context))
    allowed = min(_MAX_EXTRA_DETAIL, shared - 1 + ("whole" in a.details))
    needed = min(len(a.required), max(2, len(a.required) // 2))
    if extra > allowed + (shared > 1) or shared < needed:
        return None
    if "revising" in a.details:
        return Ruling("revision", "One says that what the other asserts no longer holds.", a)
    return Ruling("negation", "One denies what the other asserts.")


def _each_list_item(wording: Wording) -> list[list[Phrase]]:
    """Return a copy of the phrases for each item of a list, since "no A or B" denies each."""
    listing = next((p for p in wording.said if p.joins and p.part != "if"), None)
    if listing is None:
        return [wording.said]
    return [[item if p is listing else p for p in wording.said] for item in listing.items]


def _denial(wording: Wording, phrases: list[Phrase]) -> Iterator[Position]:
    """Yield the position of a denial. It contradicts any claim that has all of its terms."""
    clause = wording.clause
    # "Not in the system folder" says nothing of other folders.
    qualifiers = [
        word.term
        for phrase in phrases
        for word in phrase.words
        if word.term in wording.concepts.light_nouns and word is not clause.head(phrase)
    ]
    own = sorted_terms(wording.key_terms_or_head(phrases), qualifiers, [wording.verb])
    if not own:
        return
    scope = _role_scope(wording)
    if clause.force in ("need", "on"):  # what is merely allowed need not be required, or on
        scope += (("force", clause.force),)
    if any(phrase.determiner == "all" and phrase.part != "subject" for phrase in phrases):
        scope += (("extent", "all"),)  # "not all" leaves room for some
    details = ("revising",) * clause.revising
    details += ("whole",) * (clause.agent in ("we", "anyone"))
    yield Position(POLARITY, sorted_terms(own, wording.implied), NO, "", scope, details)


def _affirmation(wording: Wording, phrases: list[Phrase]) -> Iterator[Position]:
    """Yield the position of an affirmation. A denial must mention its subject, not every detail."""
    clause, scopes = wording.clause, wording.concepts.scopes
    if not wording.own or (clause.is_fragment and len(phrases) < 2 and not clause.head_first):
        return
    own = [*wording.key_terms(phrases), wording.verb]
    core = [t for t in own if clause.is_fragment or scopes.get(t, ("",))[0] in _PLACES]
    core += [wording.verb] if wording.verb_class != "means" else []
    for phrase in phrases:
        core += _narrowing_terms(wording, phrase)
    scope = _role_scope(wording) + (("force", "may"),) * (clause.force == "may")
    scope += (("extent", "some"),) * clause.partial
    detail = sorted_terms(term for term in own if "=" not in term)
    yield Position(POLARITY, sorted_terms(core, wording.implied), YES, "", scope, detail)


def _narrowing_terms(wording: Wording, phrase: Phrase) -> list[str]:
    """Return the words of a phrase that narrow a claim, as "guide" does in "guide dogs"."""
    clause = wording.clause
    if phrase.part not in ("subject", "object"):
        return wording.key_terms([phrase]) if phrase.part in ("if", "without") else []
    if phrase.part == "subject":
        return wording.key_terms_or_head([phrase])
    head = clause.head(phrase)
    timing = head.unit or head.term in wording.concepts.scopes  # "every morning" is no object
    return [] if timing or head.term in wording.concepts.light else [head.term]


def _antonyms(wording: Wording) -> Iterator[Position]:
    """Yield a position for each word that has an antonym and is said of the subject."""
    clause, antonyms = wording.clause, wording.concepts.antonyms
    words = {wording.verb: clause.verb.text} if clause.verb and wording.verb else {}
    for phrase in wording.said:
        if phrase.part == "object":
            words |= {word.term: word.text for word in phrase.words if not word.name}
        elif phrase.part in _RELATIONS:
            words[wording.concepts.term(phrase.part)] = phrase.part
    for term in [term for term in words if term in antonyms]:
        said = [p for p in wording.said if not (p.joins and p.part == "object")]
        rest = [t for t in (*wording.key_terms_or_head(said), wording.verb) if t and t != term]
        # "Open the lid" and "close the lid" are two steps, and one may do either.
        step = term == wording.verb and not clause.rule and clause.agent in ("order", "you")
        step &= not any(word.unit for word in wording.words)
        if not (rest or wording.implied) or clause.force == "may" or step:
            continue
        for pair, exhaustive in antonyms[term]:
            if (exhaustive or not clause.negated) and not words.keys() >= set(pair):
                answer = pair[pair.index(term) ^ clause.negated]
                label = f"not {words[term]}" if clause.negated else words[term]
                question = f"{_ANTONYM} {'/'.join(pair)}"
                terms = sorted_terms(rest, wording.implied)
                yield Position(question, terms, answer, label, _role_scope(wording))


def _role_scope(wording: Wording) -> Scope:
    """Return, as a scope, who does what to whom. "A calls B" is not about "B calls A"."""
    clause = wording.clause
    acts = clause.verb and wording.object and not clause.passive and clause.agent == "stated"
    parts = ("to", "from", "subject", "object") if acts else ("to", "from")
    scope = {}
    for phrase in wording.said:
        if phrase.part in parts:
            way = "direction" if phrase.part in ("to", "from") else "part"
            scope[f"{way} of {clause.head(phrase).term}"] = phrase.part
    return tuple(scope.items())


def _choice_positions(wording: Wording) -> Iterator[Position]:
    """Yield what a clause chooses, as "We use Postgres for billing" does."""
    clause = wording.clause
    if clause.negated or clause.partial or clause.additive or clause.force == "may":
        return
    # "A copy is in the safe" leaves room for another copy.
    indefinite = wording.subject is not None and wording.subject.determiner == "a"
    if indefinite or clause.agent in ("there", "anyone"):
        return
    yield from _ranking(wording)
    new = clause.phrase("new")
    for phrase in [new] if new else wording.said:
        listed = [word for word in phrase.words if word.groups]
        if phrase.joins or len({word.term for word in listed}) > 1:
            continue
        if listed and _is_chosen(wording, phrase, listed[0]):
            yield from _listed_choice(wording, phrase, listed[0])
        elif listed and len(wording.key_terms([phrase])) == 1:
            continue  # an option that is only mentioned
        elif slot := _slot_of(wording, phrase):
            yield from _unlisted_choice(wording, phrase, slot)


def _compare_choices(a: Position, b: Position, claim_a: Claim, claim_b: Claim) -> Ruling | None:
    if a.question == _RANKING:
        ours, theirs = set(a.answer.split("\t")), set(b.answer.split("\t"))
        agree = ours <= theirs or theirs <= ours
        reason = f"One ranks “{a.label}” lower, and the other “{b.label}”."
        return None if agree else Ruling("option-group", reason)
    if _mentions(claim_a, b) or _mentions(claim_b, a):
        return None
    if REFUSED + a.answer in b.details or REFUSED + b.answer in a.details:
        return None  # in "never use X, use Y", the denial is the finding
    if "changed" in a.details and "changed" in b.details and _old(a) + _old(b):
        return None  # two steps of one history
    for new, other in ((a, b), (b, a)):
        stale = not set(_old(new)).isdisjoint(other.answer.split("\t"))
        if stale or ("changed" in new.details and "changed" not in other.details):
            reason = f"One changes to “{new.label}”; the other has “{other.label}”."
            # Where the old option is named, only a note that holds on to that one is overruled.
            return Ruling("revision", reason, new) if stale or not _old(new) else None
    if _ATTRIBUTE in a.details and _ATTRIBUTE in b.details:
        reason = f"“{a.label}” and “{b.label}” are different values for the same thing."
        return Ruling("revision", reason)
    group = dict(a.scope).get("group") and dict(b.scope).get("group")
    rivals = f"rival options ({group})" if group else "different choices"
    reason = f"“{a.label}” and “{b.label}” are {rivals} for the same purpose."
    return Ruling("option-group", reason)


def _mentions(claim: Claim, choice: Position) -> bool:
    """Whether a claim names the other's choice, and so agrees with it or refines it."""
    return set(choice.answer.split("\t")).issubset(claim.terms)


def _ranking(wording: Wording) -> Iterator[Position]:
    """Yield the position of "A over B" or "A is faster than B", which its reverse contradicts."""
    clause = wording.clause
    loser = clause.phrase("than")
    if clause.preferring or wording.verb_class in CHOOSING:
        loser = loser or clause.phrase("over")
    if clause.preferring and wording.verb_class != "many":
        loser = loser or clause.phrase("to")
    if loser is None:
        return
    # The winner is hard to parse, so the answer is the loser, and all the words must match.
    last = sorted_terms(word.term for word in loser.words)
    first = [word.term for word in wording.object.words] if wording.object else []
    verb = wording.verb if not (clause.preferring and wording.object) else ""
    terms = sorted_terms(wording.key_terms(wording.said), [verb], first, last, wording.implied)
    yield Position(_RANKING, terms, "\t".join(last), loser.text)


def _listed_choice(wording: Wording, phrase: Phrase, option: Token) -> Iterator[Position]:
    purpose = _purpose(wording, phrase)
    for group in option.groups:
        names = wording.lexicon.group_terms[group]
        terms = [term for term in purpose if term not in names]
        if not purpose:
            terms = wording.nearest_subject(names | {option.term})
        terms += [term for term in wording.implied if term not in names and term != option.term]
        scope = (("group", group), *_verb_scope(wording))
        scope += (("way", _way(phrase.part)),) * (phrase.part in _MEANS)
        details = _change_details(wording)
        required = [sorted_terms(terms or [f"group={group}"])]
        if purpose and not terms:  # so that an unlisted rival for "the cache" is found too
            required.append(sorted_terms(purpose))
        for words in required:
            yield Position(CHOICE, words, option.term, option.text, scope, details)


def _unlisted_choice(wording: Wording, phrase: Phrase, slot: str) -> Iterator[Position]:
    """Yield the position of a choice that no option group lists."""
    others = (other for other in wording.said if other is not phrase)
    purpose = _purpose(wording, phrase) or [*wording.key_terms_or_head(others), wording.verb]
    answer = _answer(wording, phrase, slot, purpose)
    if not set(purpose) - {wording.verb, ""}:
        purpose += wording.nearest_subject((*purpose, *answer), depth=3 if wording.verb else 1)
    terms = sorted_terms(purpose, wording.implied)
    if not (answer and terms and set(terms).isdisjoint(answer)):
        return
    names = [word for word in phrase.words if word.name]
    named = phrase.part == "subject" or 2 * len(names) >= len(answer)
    scope = _verb_scope(wording)
    if phrase.part != "new":
        scope += _place_scope(wording, slot, named=named)
    details = _change_details(wording)
    is_code = not all(word.text.isalpha() for word in names)  # an identifier, path or address
    if is_code or not names:  # code is often just the way to do what plain words ask for
        scope += (("notation", "code" if is_code else "words"),)
    if slot == _ATTRIBUTE or is_code:
        details += (_ATTRIBUTE,)
    yield Position(CHOICE, terms, "\t".join(answer), phrase.text, scope, details)


def _answer(wording: Wording, phrase: Phrase, slot: str, purpose: list[str]) -> Terms:
    given = (*purpose, *wording.implied, wording.concepts.term(phrase.part))
    terms = sorted_terms(term for term in wording.key_terms([phrase]) if term not in given)
    if not wording.concepts.scopes.keys().isdisjoint(terms):
        return ()  # "in staging" is a scope
    literal = slot == _ATTRIBUTE or phrase.part == "new"  # "the branch is main"
    return terms or sorted_terms(word.text.lower() for word in phrase.words if word.name or literal)


def _place_scope(wording: Wording, slot: str, *, named: bool) -> Scope:
    """Return, as a scope, how an option is used. For names, "in", "on" and "with" are alike."""
    clause = wording.clause
    if named and slot in (_ANY, _ATTRIBUTE):
        return ()
    if named and slot == "by" and clause.passive and wording.verb_class not in ("handle", "supply"):
        return (("way", "doer"),)  # "written by Sam" is no rival to "written in Word"
    located = clause.copula or wording.verb == "store"
    if slot in ("at", "inside") or (located and slot in ("under", "behind")):
        slot = "in"
    if named and not clause.copula:
        return (("way", _way(slot)),)
    return ("way", _way(slot)), ("place", "with" if slot == _ANY else slot)


def _way(preposition: str) -> str:
    return preposition if preposition in ("to", "from") else "means"


def _purpose(wording: Wording, option: Phrase) -> list[str]:
    """Return the words that say what an option is for."""
    at = wording.said.index(option)
    after = wording.said[at + 1 :]
    if option.part != "subject":  # "X with a plugin" and "X over Y" give no purpose
        skipped = ("with", "over", "to") if wording.verb_class == "prefer" else ("with", "over")
        after = [phrase for phrase in after if phrase.part not in skipped]
    terms = wording.key_terms([*wording.said[:at], *after])
    return [*terms, wording.verb] if wording.verb and wording.verb_class != "means" else terms


def _verb_scope(wording: Wording) -> Scope:
    means = wording.verb_class == "means"
    return (("verb", wording.concepts.means.get(wording.verb, wording.verb)),) if means else ()


def _change_details(wording: Wording) -> Terms:
    old = wording.clause.phrase("old")
    olds = [f"old={term}" for term in wording.key_terms([old])] if old else []
    return ("changed",) * wording.clause.revising + tuple(olds)


def _old(position: Position) -> list[str]:
    return [trait.removeprefix("old=") for trait in position.details if trait.startswith("old=")]


def _is_chosen(wording: Wording, phrase: Phrase, option: Token) -> bool:
    """Whether a listed option is chosen, as in "runs on Postgres" but not in "for Flutter"."""
    clause = wording.clause
    names = wording.group_terms(option)
    others = [t for t in wording.key_terms([phrase]) if t not in names and "=" not in t]
    if phrase.part == "subject":
        if len(others) > 1 or clause.head(phrase).term not in {option.term, *names}:
            return False
        if clause.copula:
            return wording.object is not None and wording.object.determiner == "the"
        described = wording.verb_class == "plain"  # "Redis has streams"
        return not described and clause.passive == (wording.verb_class in CHOOSING)
    if phrase.part == "object" and wording.verb_class in _NOT_CHOOSING:
        return False
    # In "the Markdown importer" the option only says which importer.
    qualifies = len(others) > 1 and clause.head(phrase) is not option
    if phrase.part == "object":
        return not qualifies and (clause.has_verb or len(wording.words) <= 2)
    placed = wording.verb_class in CHOOSING and wording.object is not None  # "use X in Flutter"
    return phrase.part == "new" or (phrase.part in _MEANS and not (qualifies or placed))


def _slot_of(wording: Wording, phrase: Phrase) -> str:
    """Return how an unlisted phrase is chosen: _ANY, _ATTRIBUTE, a preposition, or "" for not."""
    clause = wording.clause
    numbered = phrase.words[0].name and phrase.words[-1].unit == "number"  # "Studio 2"
    has_amount = any(word.unit for word in phrase.words[: -1 if numbered else None])
    if has_amount or len(phrase.words) > _MAX_OPTION_WORDS:
        return ""
    if phrase.part == "new":
        return _ATTRIBUTE if wording.verb_class == "own" else _ANY
    if phrase.part == "subject":
        return _subject_slot(wording, phrase)
    if phrase.part == "object":
        return _object_slot(wording, phrase)
    vague = phrase.determiner == "a" and clause.head(phrase).term in wording.concepts.light
    if vague or phrase.part not in _MEANS or not clause.has_verb:
        return ""  # "in a similar way" names no option
    if wording.object and (wording.verb_class in CHOOSING or clause.copula):
        return ""  # "use X in tests" and "is slow on phones" say where, not what
    if clause.copula and phrase.part == "to":
        return ""
    if wording.verb_class in ("allow", "need", "enable", "many", "change"):
        return ""  # what is allowed or liked in one place can be in another
    return _ATTRIBUTE if phrase.part == "by" and wording.verb_class == "own" else phrase.part


def _subject_slot(wording: Wording, phrase: Phrase) -> str:
    clause = wording.clause
    if phrase.determiner or not all(word.name or wording.is_person(word) for word in phrase.words):
        return ""
    if wording.verb_class == "own" and (not clause.passive or clause.phrase("for")):
        return _ATTRIBUTE
    role = wording.object
    if wording.verb_class == "handle" and role and not clause.passive:
        return _ANY if role.determiner != "a" else ""
    if wording.verb_class == "supply" and role and role.determiner in ("the", "all"):
        return "" if clause.passive else "by"
    return _ANY if clause.passive and wording.verb_class in CHOOSING else ""


def _object_slot(wording: Wording, phrase: Phrase) -> str:
    clause = wording.clause
    if wording.verb_class in CHOOSING:
        return _ANY if phrase is wording.object else ""
    if clause.copula and wording.subject:
        single = clause.head(wording.subject).term in wording.concepts.attributes
        named = all(word.name for word in phrase.words)
        definite = wording.subject.determiner == "the"
        if (named and (definite or not phrase.determiner)) or (single and len(phrase.words) <= 2):
            return _ATTRIBUTE
    return ""


def _use_positions(wording: Wording) -> Iterator[Position]:
    if not wording.clause.partial:
        yield from _retirement(wording)
        yield from _use(wording)


def _compare_uses(a: Position, b: Position, claim_a: Claim, claim_b: Claim) -> Ruling | None:
    if a.answer == HOLDS:
        return _compare_uses(b, a, claim_b, claim_a)
    how, old, new, sort = a.details
    if sort == "word" and len(set(a.required).intersection(claim_b.terms)) < 2:
        return None  # unlike a name, one common word does not show that they are on one point
    # Each phrase is its head noun, then its other terms. "Redis logs" is not a use of Redis.
    held = [phrase.split("\t") for phrase in b.details]
    lost = set(old.split("\t"))
    named = any(phrase[0] in lost and lost.issubset(phrase) for phrase in held)
    if not (named or (how == "replaced" and len(a.required) >= _ENOUGH_SHARED_WORDS)):
        return None
    if new and set(new.split("\t")).issubset(term for phrase in held for term in phrase):
        return None
    if how == "refused":
        return Ruling("negation", f"One rules out “{a.label}”, which the other uses.")
    return Ruling("revision", f"One gives up “{a.label}”, which the other still holds to.", a)


def _retirement(wording: Wording) -> Iterator[Position]:
    """Yield the position of "instead of X" or "never use X", which any use of X contradicts."""
    clause = wording.clause
    old, new = clause.phrase("old"), clause.phrase("new")
    if clause.negated:
        chosen = wording.verb_class in ("use", "avoid") and clause.force != "need"
        old = (wording.subject if clause.passive else wording.object) if chosen else None
        if not (old and old.named):
            return
    elif clause.force == "may":
        return  # "can use Y instead" does not give up X
    if old is None or old.joins or old.determiner == "this" or any(word.unit for word in old.words):
        return
    gained = wording.key_terms([new]) if new else []
    names = wording.group_terms(*old.words)
    replaced = wording.key_terms_or_head([old])
    lost = sorted_terms(term for term in replaced if term not in gained and term not in names)
    if not lost:
        return
    parts = ("with",) if new else ()
    rest = wording.key_terms(p for p in wording.said if p not in (old, new) and p.part not in parts)
    purpose = [term for term in rest if term not in names]
    verb = wording.verb if wording.verb_class != "means" else ""
    terms = sorted_terms(lost, purpose or [verb], wording.implied if new else ())
    how = "refused" if clause.negated and not clause.revising else "replaced"
    details = (
        how,
        "\t".join(lost),
        "\t".join(term for term in gained if term not in replaced),
        "name" if old.named else "word",
    )
    if old.named or len(terms) > 1:
        yield Position(_IN_USE, terms, RETIRED, old.text, _person(wording), details)


def _use(wording: Wording) -> Iterator[Position]:
    """Yield the position that says what a clause has in use, which `_retirement` contradicts."""
    clause = wording.clause
    if clause.negated or clause.force == "may" or not clause.has_verb:
        return
    acts = not clause.copula and (wording.verb_class in _ACTING or wording.object is not None)
    acts |= clause.copula and wording.object is not None and wording.object.determiner == "the"
    skipped = ("if", "for", "of", "without") + ("subject",) * (not acts)
    held = [_noun_first(wording, phrase) for phrase in wording.said if phrase.part not in skipped]
    held += [wording.verb] * (wording.verb_class == "verb")
    if details := tuple(filter(None, held)):
        yield Position(_IN_USE, wording.implied, HOLDS, "", _person(wording), details)


def _noun_first(wording: Wording, phrase: Phrase) -> str:
    terms = [term for term in wording.key_terms_or_head([phrase]) if "=" not in term]
    listed = [word for word in phrase.words if word.groups]
    if listed and not phrase.joins:
        terms = [term for term in terms if term not in wording.group_terms(listed[0])]
    if wording.clause.head_first or phrase.words[0].form == "gerund":
        return "\t".join(terms)
    return "\t".join(terms[-1:] + terms[:-1])


def _person(wording: Wording) -> Scope:
    """Return, as a scope, whose choice it is. One person may keep what another gives up."""
    clause, subject = wording.clause, wording.subject
    uses = wording.verb_class in ("use", "prefer") and not clause.passive
    if subject and uses and not subject.determiner and wording.is_person(subject.words[0]):
        return (("who", subject.words[0].term),)
    return (("who", "we"),) if clause.agent == "we" and not clause.revising else ()


def _amount_positions(wording: Wording) -> Iterator[Position]:
    """Yield the numbers, times and dates that a clause gives for something."""
    clause = wording.clause
    if clause.negated or clause.partial or clause.additive:
        return
    new = clause.phrase("new")
    values = [
        (phrase, word)
        for phrase in ([new] if new else wording.said)
        for word in phrase.words
        if word.unit and _is_said_of_it(wording, phrase, word)
        if not _identifies(wording, phrase, word)
    ]
    # In "$29 a month" the period qualifies the sum.
    periods = [word for word in wording.words if word.unit == "period"]
    rate = periods[0] if periods and any(w.unit not in _CALENDAR for _, w in values) else None
    for phrase, word in values:
        several = phrase.joins and sum(other.unit == word.unit for other in phrase.words) > 1
        if word is not rate and not several:
            yield from _amount(wording, phrase, word, rate)


def _compare_amounts(a: Position, b: Position, claim_a: Claim, claim_b: Claim) -> Ruling | None:
    unit = a.question.removeprefix(f"{AMOUNT} ")
    converted = a.label.lstrip("0123456789., ") != b.label.lstrip("0123456789., ")
    if same_value(unit, a.answer, b.answer, converted=converted):
        return None
    if f"{unit}={a.answer}" in claim_b.terms or f"{unit}={b.answer}" in claim_a.terms:
        return None  # one sentence gives both values
    if a.details and b.details and len(a.details + b.details) > 2:
        return None  # two steps of one history
    for new, other in ((a, b), (b, a)):
        if new.details and not other.details:
            olds = new.details[1:]
            if not all(same_value(unit, old, other.answer, converted=True) for old in olds):
                return None  # the other has a third value, which may be the newest
            reason = f"One changes the value to {new.label}; the other has {other.label}."
            return Ruling("revision", reason, new)
    return Ruling("revision", f"{a.label} and {b.label} are different values for the same thing.")


def _is_said_of_it(wording: Wording, phrase: Phrase, word: Token) -> bool:
    """Whether a quantity is what the clause asserts, and not a condition, span or qualifier."""
    if phrase.part != "subject":
        spans = phrase.part in ("from", "to") and wording.clause.phrase("from") is not None
        return not spans and phrase.part not in ("if", "per")
    counts = wording.clause.agent == "there" or wording.verb_class in ("need", "allow")
    return counts and word is phrase.words[0] and word.unit not in _CALENDAR


def _identifies(wording: Wording, phrase: Phrase, word: Token) -> bool:
    """Whether a value says which thing is meant, as in "the weekly report" or "for 4 people"."""
    if wording.clause.is_fragment and word.unit in ("number", "version"):
        return not phrase.words[0].groups
    if word.unit in _CALENDAR and word is not phrase.words[-1] and not wording.clause.head_first:
        last = phrase.words[-1]  # "02:00 UTC" and "Monday evening" are still times
        return not (last.unit or last.groups or last.term in wording.concepts.scopes)
    counts = word.unit == "number" and phrase.part in ("for", "of") and len(phrase.words) > 1
    return counts and sum(bool(other.unit) for other in wording.words) > 1


def _amount(
    wording: Wording, phrase: Phrase, word: Token, rate: Token | None
) -> Iterator[Position]:
    clause = wording.clause
    unit, value = _read_value(wording, phrase, word)
    old = clause.phrase("old")
    olds = [_read_value(wording, old, w) for w in old.words if w.unit] if old else []
    if old and olds and (unit == "number") != (olds[0][0] == "number"):
        unit, value, olds = _share_unit(word, next(w for w in old.words if w.unit))
    terms = _attribute(wording, phrase, word, rate)
    if not terms:
        return
    details: Terms = ()
    if clause.revising or olds:
        details = ("changed", *(number for kind, number in olds if kind == unit))
    scope = _amount_scope(wording, rate)
    if clause.rough and word.unit not in _CALENDAR and _NUMBER.fullmatch(value):
        value = f"{float(value) / _ROUGHLY:.15g}~{float(value) * _ROUGHLY:.15g}"
    if unit.startswith("money"):  # "rent is 900" can be set against a sum in any currency
        unit, scope = "number", (*scope, ("currency", unit.removeprefix("money-")))
    yield Position(f"{AMOUNT} {unit}", terms, value, word.text, scope, details)


def _attribute(wording: Wording, phrase: Phrase, word: Token, rate: Token | None) -> Terms:
    """Return the words that say what is measured."""
    skipped = {word.term, (rate or word).term, "after" if phrase.part == "after" else ""}
    if word.unit in _CALENDAR and wording.clause.agent == "stated" and not wording.object:
        # "Monday at 9" and "Tuesday at 10" differ twice, and are still about one event.
        days = [w for p in wording.said if p is not wording.subject for w in p.words]
        skipped |= {w.term for w in days if w.unit == "clock" and word.unit != "clock"}
    if word.unit == "weekday":
        skipped.add(_WEEKLY)
    terms = [term for term in wording.key_terms(wording.said) if term not in skipped]
    starts = wording.verb == "start" and word.unit in _CALENDAR  # to be at 9 is to start at 9
    if not (wording.verb_class == "means" or starts) or not terms:
        terms.append(wording.verb)
    prices = wording.concepts.prices
    if word.unit.startswith("money") and not prices.issuperset(filter(None, terms)):
        terms = [term for term in terms if term not in prices]
    if not set(terms) - {wording.verb, ""}:
        light = [w.term for w in wording.words if w.term in wording.concepts.light_nouns]
        terms += wording.nearest_subject(terms) or light[-1:]
    return sorted_terms(terms, wording.implied)


def _amount_scope(wording: Wording, rate: Token | None) -> Scope:
    scope = ((("period", rate.value),) if rate else ()) + _verb_scope(wording)
    # "Batch size" and "batch count" differ, though a paraphrase may omit either word.
    noun = wording.clause.head(wording.subject).term if wording.subject else ""
    measure = wording.concepts.measures.get(noun)
    return (*scope, ("measure", measure)) if measure else scope


def _read_value(wording: Wording, phrase: Phrase, word: Token) -> tuple[str, str]:
    """Return a quantity's unit and value. A bare number may be a version or a year."""
    if word.unit != "number" or not _NUMBER.fullmatch(word.text):
        return word.unit, word.value
    if _is_version(wording, word):
        return "version", word.text.replace(".", "|")
    return "year" if is_year(word.text) and phrase.part == "in" else word.unit, word.value


def _is_version(wording: Wording, number: Token) -> bool:
    """Whether a number is a version, as in "Node 18" but not in "Redis port 6379"."""
    words = [word for phrase in wording.clause.phrases for word in phrase.words]
    if any(word.term == "version" for word in words):
        return True
    phrase = next(phrase for phrase in wording.clause.phrases if number in phrase.words)
    if phrase.words[0] is number and len(phrase.words) > 1:
        return False  # "Redis has 3 replicas"
    before = [word for word in words[: words.index(number)] if not word.unit]
    return bool(before and before[-1].groups)


def _share_unit(new: Token, old: Token) -> tuple[str, str, list[tuple[str, str]]]:
    """Give both numbers the one unit of "from 90 days to 30" or "from 15 to 60 minutes"."""
    measured, bare = (old, new) if new.unit == "number" else (new, old)
    if not all(_NUMBER.fullmatch(word.value) for word in (old, new)):
        return new.unit, new.value, []
    scaled = f"{float(bare.value) * measured.scale:.15g}"
    value, before = (scaled, old.value) if bare is new else (new.value, scaled)
    return measured.unit, value, [(measured.unit, before)]
