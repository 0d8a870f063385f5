"""Splits a sentence into the clauses that assert something, and reads the changes they report."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from vaultd.conflicts.grammar import (
    ADVERBS,
    AUXILIARIES,
    IS,
    PRONOUNS,
    Clause,
    Phrase,
    find_verb,
    parse_clause,
)
from vaultd.conflicts.tokens import split_words, tokenize
from vaultd.conflicts.words import Concepts, Language, Lexicon, Token
from vaultd.text.languages import words as listed

_BREAK = Token("but", "", ":")
_MAX_KEY_WORDS = 6
_MAX_NAME_WORDS = 3
_MAX_WORDS = 30
_MAX_RULE_WORDS = 4
_FRONTED = ("prep", "if", "unless", "instead", "than", "without")
_JOINTS = (",", "and", "or")
_MAX_QUOTED_NAME = 3
_CHANGED = Token("word", "", "changed to", "changed")


class Sentence(NamedTuple):
    """A parsed sentence. It is cached and shared between notes, so never change its clauses."""

    clauses: tuple[Clause, ...] = ()
    label: str = ""  # the words before a colon, when they work as a heading


class _Line(NamedTuple):
    tokens: list[Token]
    label: str = ""
    keyed: bool = False


class _Piece(NamedTuple):
    tokens: list[Token]
    joint: str  # the role of the word that joins it to the clause before; "" for the first


@lru_cache(maxsize=512)
def parse_sentence(sentence: str, default: Language, lexicon: Lexicon, before: str) -> Sentence:
    """Parse a sentence. `before` is the previous one, which an opening "it" refers to."""
    words = split_words(sentence)
    if not 0 < len(words) <= _MAX_WORDS or "?" in words or words[-1] == ":":
        return Sentence()
    language = lexicon.language_of(words, default)
    colon = words.index(":") if ":" in words[1 : _MAX_KEY_WORDS + 1] else 0
    key = " ".join(words[:colon]).lower()
    if colon:
        line = _read_line(words[:colon], words[colon + 1 :], language, lexicon)
    else:
        line = _Line(tokenize(words, language, lexicon))
    if not line.tokens:
        return Sentence()
    previous = None
    if before and line.tokens[0].role == "it":
        previous = next(iter(parse_sentence(before, default, lexicon, "").clauses), None)
    tokens = [_BREAK if token.role == ":" else token for token in line.tokens]
    clauses = _asserted_clauses(tokens, language, previous, keyed=line.keyed)
    for clause in clauses:
        clause.revising |= key in listed("grammar", "revising labels")
    return Sentence(tuple(clauses), line.label)


def _read_line(key: list[str], rest: list[str], language: Language, lexicon: Lexicon) -> _Line:
    """Read what stands before a colon as a label, a heading, a clause or a value's subject."""
    name = " ".join(key).lower()
    tokens = tokenize(rest, language, lexicon)
    is_denied = name in listed("grammar", "denying headings")
    if not tokens or is_denied or name in listed("grammar", "void labels"):
        return _Line([])
    if name in listed("grammar", "labels") or name in listed("grammar", "revising labels"):
        return _Line(tokens)
    if _is_sentence(tokens):
        return _Line(tokens, label=" ".join(key))
    subject = tokenize(key, language, lexicon)
    if any(token.role in AUXILIARIES or token.role in PRONOUNS for token in subject):
        return _Line([*subject, _BREAK, *tokens])
    return _Line([*map(_as_noun, subject), IS, *_as_value(rest[0], tokens)], keyed=True)


def _is_sentence(tokens: list[Token]) -> bool:
    """Whether what follows a colon has a verb of its own, and so is no mere value."""
    tokens = [token for token in tokens if token.role not in ("filler", "whose")]
    at = find_verb(tokens)
    if at is None or len(tokens) < 2:
        return False
    verb = tokens[at]
    if verb.role == "not" and at == 0:
        return tokens[1].form == "base"
    if verb.role in AUXILIARIES or tokens[0].role in PRONOUNS:
        return True
    if at == 0:
        return verb.form in ("base", "third") and (verb.verb != "verb" or len(tokens) > 2)
    return at + 1 < len(tokens) and tokens[0].role != "value" and verb.form != "past"


def _as_noun(token: Token) -> Token:
    return token._replace(verb="", form="") if token.role == "word" else token


def _as_value(first: str, tokens: list[Token]) -> list[Token]:
    """Mark a capitalised value as a name, as in "Owner: Amara"."""
    head = tokens[0]
    capital = head.role == "word" and first[0].isupper() and not head.verb
    if capital and len(tokens) <= _MAX_NAME_WORDS:
        return [head._replace(name=True, form=""), *tokens[1:]]
    return tokens


def _asserted_clauses(
    tokens: list[Token], language: Language, previous: Clause | None, *, keyed: bool
) -> list[Clause]:
    """Return the clauses that assert something: no reports, guesses, history or steps."""
    clauses = []
    for piece in _split_clauses(tokens, language.concepts):
        roles = {token.role for token in piece.tokens}
        if "hedge" in roles and "if" in roles and piece.joint != "but":
            return []  # an "if" with a guess makes the earlier clauses guesses too
        if not roles.isdisjoint(("report", "hedge", "?")):
            break
        clause = parse_clause(piece.tokens, roles, language)
        clause.keyed |= keyed and not piece.joint
        if previous:
            _inherit(clause, previous, piece)
        previous = clause
        if "you" in roles or "your" in roles or clause.agent == "you":
            _read_advice(clause, piece)
        _read_change(clause)
        if not (_is_history(clause, roles) or _is_step(clause)):
            clauses.append(clause)
    return clauses


def _inherit(clause: Clause, previous: Clause, piece: _Piece) -> None:
    """Fill in the subject that "it" stands for, or that a second verb shares with the first."""
    joined = piece.joint in ("and", "or")
    unstated = (piece.joint and not clause.agent) or (joined and clause.agent == "order")
    shares = unstated and clause.has_verb
    if not (shares or (clause.agent == "it" and previous.agent == "stated")):
        return
    if subject := previous.phrase("subject"):
        clause.phrases.insert(0, Phrase("subject", list(subject.words), subject.determiner))
    clause.agent = previous.agent
    if shares and joined and piece.tokens[0].role == "word":  # one auxiliary serves both verbs
        clause.negated ^= previous.negated and (piece.joint == "or" or previous.agent != "stated")
        clause.force = clause.force or previous.force
        if clause.past and previous.passive:
            clause.past, clause.passive = previous.past, True


def _read_advice(clause: Clause, piece: _Piece) -> None:
    """Mark advice to "you" as too unsure for a claim, unless it is a short "you can/need"."""
    mentions = sum(token.role in ("you", "your") for token in piece.tokens)
    short = sum(len(phrase.words) for phrase in clause.phrases) <= _MAX_RULE_WORDS
    general = clause.agent == "you" and mentions == 1 and (clause.force or clause.rule)
    clause.too_complex |= not (short and general)


def _is_step(clause: Clause) -> bool:
    """Whether a clause is a step in a procedure, such as "select Save"."""
    if clause.verb is None or clause.verb.form != "base" or clause.negated or clause.rule:
        return False
    if clause.verb_class == "choose":
        thing = clause.phrase("object")
        decides = thing and thing.named and clause.phrase("for", "over", "old")
        ordered = clause.agent == "order" or (clause.head_first and clause.agent != "we")
        return ordered and not decides
    return clause.agent == "order" and clause.verb_class == "step" and not clause.phrase("old")


def _is_history(clause: Clause, roles: set[str]) -> bool:
    recalled = not roles.isdisjoint(("history", "formerly"))
    if not clause.past:
        return recalled and not clause.revising
    # What "we" did is a diary entry, but what a named thing did or was can be disputed.
    dated = recalled or clause.phrase("until", "if", "before") is not None
    return dated or clause.agent != "stated"


def _split_clauses(tokens: list[Token], concepts: Concepts) -> Iterator[_Piece]:
    """Yield the clauses without reasons and asides. An opening phrase is moved to the end."""
    joint = ""
    tokens = _without_asides(tokens, concepts)
    buts = [at for at, token in enumerate(tokens) if token.role == "but"]
    for start, end in pairwise([-1, *buts, len(tokens)]):
        fronted, rest = _split_opening(_without_reasons(tokens[start + 1 : end]))
        for index, piece in enumerate(_coordinated(rest)):
            yield _Piece([*piece.tokens, *fronted], piece.joint if index else joint)
        joint = "but"


def _without_asides(tokens: list[Token], concepts: Concepts) -> list[Token]:
    """Drop brackets, except for a scope in them, and mark a long quotation as reported."""
    kept: list[Token] = []
    inside: list[Token] = []
    closer = ""
    for token in tokens:
        if not closer and token.role in ("(", '"'):
            closer, inside = ")" if token.role == "(" else '"', []
        elif not closer:
            kept.append(token)
        elif token.role != closer:
            inside.append(token)
        else:
            if closer == ")":
                kept += [word for word in inside[:3] if word.term in concepts.scopes]
            elif len(inside) > _MAX_QUOTED_NAME or any(t.role in AUXILIARIES for t in inside):
                kept.append(Token("report", "", ""))
            else:
                kept += [word._replace(verb="", form="") for word in inside]
            closer = ""
    return [*kept, Token("report", "", "")] if closer == '"' else kept


def _without_reasons(tokens: list[Token]) -> list[Token]:
    roles = [token.role for token in tokens]
    if "because" not in roles:
        return tokens
    at = roles.index("because")
    if at == 0:
        return _without_reasons(tokens[roles.index(",") + 1 :] if "," in roles else tokens[1:])
    return tokens[:at]


def _split_opening(tokens: list[Token]) -> tuple[list[Token], list[Token]]:
    """Split "For tests, we use X" into the opening phrase and the clause proper."""
    while tokens and tokens[0].role in _JOINTS:
        tokens = tokens[1:]
    if not tokens or tokens[0].role not in _FRONTED:
        return [], tokens
    roles = [token.role for token in tokens]
    ends = [roles.index(",")] if "," in roles else []
    ends = ends or [at for at, role in enumerate(roles) if at > 1 and role in PRONOUNS]
    ends = ends or [at for at, t in enumerate(tokens) if at > 1 and t.verb == "use"]
    ends = ends or [at for at in range(2, len(roles)) if roles[at - 1 : at + 1] == ["word", "the"]]
    if not ends:
        return [], tokens
    more, rest = _split_opening(tokens[ends[0] :])
    opener = tokens[0]._replace(term="for") if tokens[0].term == "to" else tokens[0]
    return [opener, *tokens[1 : ends[0]], *more], rest


def _coordinated(tokens: list[Token]) -> Iterator[_Piece]:
    """Cut at "and", "or" and commas where both sides have a verb of their own."""
    joints = [at for at, token in enumerate(tokens) if token.role in _JOINTS]
    start, joint = 0, ""
    for at, end in pairwise([*joints, len(tokens)]):
        left = [token for token in tokens[start:at] if token.role not in ADVERBS]
        right = [token for token in tokens[at + 1 : end] if token.role not in ADVERBS]
        if right and _is_clause(left) and _opens_clause(right, left):
            yield _Piece(tokens[start:at], joint)
            start, joint = at + 1, tokens[at].role
    if start < len(tokens):
        yield _Piece(tokens[start:], joint)


def _is_clause(tokens: list[Token]) -> bool:
    return find_verb(tokens) is not None or any(token.role == "value" for token in tokens)


def _opens_clause(tokens: list[Token], before: list[Token]) -> bool:
    if tokens[0].role == "no" and not any(token.role in ("no", "not") for token in before):
        return True  # in "tests pass, no warnings", it denies only what follows it
    at = find_verb(tokens)
    if at is None or tokens[0].role in _FRONTED:
        return False
    verb = tokens[at]
    if verb.role == "not":  # "X, not Y" is one clause
        return at > 0 or any(token.verb for token in tokens[1:2])
    if verb.role != "word" or (at and tokens[0].role in PRONOUNS):
        return True
    if verb.form == "gerund" or len(tokens) == 1:
        return False
    if at:
        return tokens[0].role in ("the", "all") or tokens[0].name or verb.verb != "verb"
    earlier = before[find_verb(before) or 0]
    return tokens[1].role != "word" or verb.verb != "verb" or verb.form == earlier.form


def _read_change(clause: Clause) -> None:
    """Mark phrases as "old" and "new", and leave the clause saying what holds now."""
    kind, target = clause.verb_class, clause.phrase("to")
    if clause.phrase("arrow"):
        _read_arrow(clause)
    elif clause.negated or clause.force == "may":
        return
    elif kind == "replace" or (kind == "switch" and not target and clause.phrase("with")):
        _read_replacement(clause)
    elif kind in ("switch", "change") or (kind == "adjust" and target and target.words[0].unit):
        _read_move(clause)
    elif kind == "drop" or (kind == "remove" and (clause.past or clause.perfect)):
        _read_drop(clause)
    if not clause.phrase("new"):
        _read_alternative(clause)


def _happens_once(clause: Clause) -> bool:
    """Whether a verb reports a change, as "moved" does, and no routine, as "moves" does."""
    if clause.revising or (clause.agent == "we" and clause.verb_class != "change"):
        return True
    if clause.head_first:  # the language has no tense, so anything but a plain order counts
        return clause.agent != "order" or any(phrase.named for phrase in clause.phrases)
    return clause.past or clause.ongoing or clause.perfect or clause.future


def _mark_change(clause: Clause, old: Phrase | None, new: Phrase | None) -> None:
    if old:
        old.part = "old"
    if new:
        new.part = "new"
    clause.verb, clause.revising, clause.past = _CHANGED, True, False
    clause.agent = clause.agent or "we"


def _read_arrow(clause: Clause) -> None:
    """Read "A → B" as a change, if both are values or both are listed options."""
    at = [phrase.part for phrase in clause.phrases].index("arrow")
    new, before = clause.phrases[at], clause.phrases[at - 1]
    old = before.words[-1]
    alike = old.role == new.words[0].role == "value" or (old.groups and new.words[0].groups)
    if at and alike:
        before.words.pop()
        clause.phrases[at - (not before.words) : at] = [Phrase("old", [old])]
        _mark_change(clause, None, new)
    else:
        clause.phrases.clear()  # a path through menus, or a flow


def _is_listed(phrase: Phrase | None) -> bool:
    return phrase is not None and any(word.groups or word.unit for word in phrase.words)


def _read_move(clause: Clause) -> None:
    """Read "moved the site from A to B" and "raised the rent to 900"."""
    old, new = clause.phrase("from"), clause.phrase("to")
    if clause.past and not new and not old:  # "rewritten in Go"
        new = next((p for p in clause.phrases if p.part == "in" and p.words[0].groups), None)
    between_options = _is_listed(new) and (_is_listed(old) or clause.verb_class == "switch")
    repriced = new and new.words[0].unit.startswith("money") and clause.agent == "stated"
    if new and (_happens_once(clause) or between_options or repriced):
        if clause.phrase("object") and not clause.passive:
            # Drop the subject: who raised the rent has no bearing on its new amount.
            clause.phrases = [phrase for phrase in clause.phrases if phrase.part != "subject"]
        _mark_change(clause, old, new)
    elif old and old.named and (clause.past or clause.perfect):  # "moved the site off Netlify"
        _mark_change(clause, old, None)


def _read_replacement(clause: Clause) -> None:
    """Read "replaced A with B", "A was replaced by B" and "B took over"."""
    subject, thing = clause.phrase("subject"), clause.phrase("object")
    means, source = clause.phrase("with", "by"), clause.phrase("from")
    done = clause.perfect or clause.past or clause.ongoing
    if not (clause.agent or done):
        return  # "Replaces links with embeds" is what a tool does
    if clause.passive and subject and means:
        if done or subject.named or means.named or means.part == "by":
            _mark_change(clause, subject, means)
    elif thing and source and subject:  # "Marcus took over billing from Priya"
        _mark_change(clause, source, subject)
    elif thing and (means := means or (None if subject else clause.phrase("for"))):
        if _happens_once(clause) or _is_listed(thing):
            _mark_change(clause, thing, means)
    elif thing and clause.agent != "order" and (done or not (subject and subject.determiner)):
        # The object of "take over" is the job; that of "replace" is who had it.
        taken_over = clause.verb is not None and " " in clause.verb.text
        _mark_change(clause, None if taken_over else thing, subject)


def _read_drop(clause: Clause) -> None:
    """Read "dropped A" and "dropped A in favour of B"."""
    old = clause.phrase("subject" if clause.passive else "object")
    new = clause.phrase("new")
    if old and (new or clause.passive or _happens_once(clause)):
        if new or old.named:
            _mark_change(clause, old, new)
        else:
            clause.verb, clause.negated, clause.revising, clause.past = None, True, True, False
            clause.agent = clause.agent or "we"


def _read_alternative(clause: Clause) -> None:
    """Mark Y as new in "Y instead of X". Y is the last phrase before X that is not a purpose."""
    parts = [phrase.part for phrase in clause.phrases]
    if "old" not in parts or clause.verb is _CHANGED:
        return
    old = clause.phrases[parts.index("old")]
    before = [p for p in clause.phrases[: parts.index("old")] if p.part not in ("for", "of", "if")]
    groups = {group for word in old.words for group in word.groups}
    rivals = [p for p in before if any(groups.intersection(word.groups) for word in p.words)]
    chosen = clause.phrase("object") if clause.verb_class in ("use", "choose") else None
    if before:
        (rivals[-1] if rivals else chosen or before[-1]).part = "new"
