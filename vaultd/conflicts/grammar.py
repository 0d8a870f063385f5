"""Parses one clause into its verb, its polarity and its noun phrases."""

from __future__ import annotations

from dataclasses import dataclass, field
from itertools import pairwise, takewhile

from vaultd.conflicts.quantities import is_year
from vaultd.conflicts.words import Language, Token

_MAX_PHRASES = 6
_MAX_PHRASE_WORDS = 5
_MAX_CONDITION_WORDS = 4
_MAX_LIST_ITEM = 2

# Classes of verb, as the `words` files name them.
CHOOSING = ("use", "choose", "prefer")
_DENYING = ("avoid", "disable", "unneeded")
# These say only whether something holds, or that it was chosen.
EMPTY_VERBS = {*CHOOSING, *_DENYING, "decide", "need", "allow", "enable", "plain", "handle"}
_LEADING = {"decide", "choose", "prefer", "need", "unneeded", "allow", "avoid", "drop"}
_MOVING = ("switch", "change")
_ORDINARY = ("verb", "step", "supply")  # these are as often nouns
_REPORTED = ("use", "choose", "switch", "change", "replace", "drop")  # "Switching to X"
_FORCES = {"need": "need", "unneeded": "need", "allow": "may", "enable": "on", "disable": "on"}

# Roles of function words, as the `grammar` files name them.
ADVERBS = {"filler", "now", "also", "about", "any more", "some", "hedge", "yet", "whose"}
ADVERBS |= {"history", "formerly"}
AUXILIARIES = {"be", "was", "have", "do", "did", "must", "will", "may", "exists"}
AUXILIARIES |= {"not", "no longer"}
PRONOUNS = {"we", "you", "it", "there", "nobody", "somebody"}
_DETERMINERS = {"the", "a", "this", "some", "no", "your", "all"}
_SUBORDINATORS = ("if", "that", "instead", "than", "without", "unless")
# The part that a phrase plays after a word of each role.
_PARTS = {role: role for role in ("if", "without", "than", "per", "arrow")}
_PARTS |= {"that": "if", "unless": "if", "favour": "new", "instead": "old", "contrast": "old"}

# Classes of preposition.
_TIMES = ("before", "after", "until")
_COMPARING = ("above", "under")  # "if the wind is above 30" is not "if it is below"

# Tokens for the words that a sentence leaves out, or that are read as another word.
IS = Token("be", "", "is")
_NOTHING = Token("", "", "")
_NOT, _IT = Token("word", "not", "not"), Token("word", "it", "it")
_HAVE, _USE = Token("word", "", "have", "plain"), Token("word", "", "use", "use")
_USING = Token("word", "use", "using", "use", "gerund")
_TO, _FROM = Token("prep", "to", ""), Token("prep", "from", "")
_MAXIMUM = Token("word", "maximum", "up to")


@dataclass(slots=True, eq=False)
class Phrase:
    """A noun phrase and its part in the clause."""

    part: str  # "subject", "object", a preposition's class, "if", "without", "old", "new", "aside"
    words: list[Token] = field(default_factory=list)
    determiner: str = ""
    joins: tuple[int, ...] = ()  # where each further item of a list starts

    @property
    def items(self) -> list[Phrase]:
        edges = pairwise((0, *self.joins, len(self.words)))
        return [Phrase(self.part, self.words[start:end]) for start, end in edges if start < end]

    @property
    def text(self) -> str:
        return " ".join(word.text for word in self.words)

    @property
    def named(self) -> bool:
        return any(word.name for word in self.words)


@dataclass(slots=True)
class Clause:
    """The parts of one clause. The grammar fills it in, and the rules only read it."""

    phrases: list[Phrase] = field(default_factory=list)
    verb: Token | None = None  # none for "is", "has" and fragments
    # "stated", "we", "you", "it", "anyone", "there", "order" (an imperative) or "" (left out)
    agent: str = ""
    negated: bool = False
    force: str = ""  # "may", "need" or "on": whether it allows, requires or enables
    rule: bool = False  # says "must", "always" or "never"
    copula: bool = False
    passive: bool = False
    past: bool = False
    ongoing: bool = False
    perfect: bool = False
    future: bool = False
    revising: bool = False  # says that things used to be otherwise
    partial: bool = False  # true of some things or times only
    additive: bool = False  # leaves room for other options
    rough: bool = False  # its number is approximate
    too_complex: bool = False  # too complex, or too much like advice, to make a claim from
    decided: bool = False  # says "chose" or "agreed to"
    preferring: bool = False  # says "prefer", alone or before another verb
    keyed: bool = False  # written as "key: value", or with no verb, as in "Rent £900" or a byline
    head_first: bool = False  # its language puts a noun before its modifiers

    @property
    def verb_class(self) -> str:
        return self.verb.verb if self.verb else ""

    @property
    def has_verb(self) -> bool:
        return bool(self.verb or self.copula)

    @property
    def is_fragment(self) -> bool:
        return not (self.has_verb or self.agent)

    def phrase(self, *parts: str) -> Phrase | None:
        """Return the first phrase that plays one of these parts."""
        for phrase in self.phrases:
            if phrase.part in parts:
                return phrase
        return None

    def head(self, phrase: Phrase) -> Token:
        nouns = [word for word in phrase.words if word.role == "word"] or phrase.words
        return nouns[0 if self.head_first else -1]


def parse_clause(tokens: list[Token], roles: set[str], language: Language) -> Clause:
    """Parse tokens as one clause. `roles` holds the roles of all the tokens."""
    clause = Clause(head_first=language.head_first)
    tokens = _read_small_words(tokens, roles, language)
    at = find_verb(tokens)
    if at is None:
        _read_fragment(tokens, clause, language)
    else:
        _read_phrases(tokens[:at], "subject", clause)
        if not clause.agent and clause.phrase("subject"):
            clause.agent = "stated"
        opening = tokens[at]
        end = _read_verb_group(tokens, at, clause)
        rest = _read_switch(tokens[end:], clause, language)
        _read_phrases(rest, "object", clause)
        if not clause.agent:
            _read_bare_verb(opening, rest, clause)
    _read_complements(clause)
    clause.partial = "some" in roles and not clause.ongoing
    clause.additive = "also" in roles
    clause.rough = "about" in roles
    clause.revising |= "now" in roles
    clause.revising |= "any more" in roles and (clause.negated or "contrast" in roles)
    clause.too_complex |= _is_too_complex(clause, roles)
    return clause


def _is_too_complex(clause: Clause, roles: set[str]) -> bool:
    relative = "that" in roles and not clause.ongoing
    postponed = "yet" in roles and clause.agent == "order"
    if relative or postponed or len(clause.phrases) > _MAX_PHRASES:
        return True
    return any(
        len(phrase.words) > (_MAX_CONDITION_WORDS if phrase.part == "if" else _MAX_PHRASE_WORDS)
        for phrase in clause.phrases
        if phrase.part != "aside"
    )


def _read_bare_verb(opening: Token, rest: list[Token], clause: Clause) -> None:
    """Supply a missing subject: "Use X" is an order, and "Written in X" describes the note."""
    if opening.form == "past" and rest and rest[0].role == "prep":
        if clause.verb_class not in ("switch", "change", "choose"):
            clause.past, clause.passive = False, True
    elif clause.decided and opening.form == "past":
        clause.agent = "we"
    elif not (clause.passive or clause.past or clause.copula):
        worded = opening.form in ("base", "") and opening.role == "word"
        orders = opening.role in ("not", "must") and opening.text != "not"  # "Not for sale"
        if worded or orders or opening.text == "do":
            clause.agent = "order"


def _read_switch(tokens: list[Token], clause: Clause, language: Language) -> list[Token]:
    """Read "is on", "= false", "turn it off" and "keep it disabled" as enabling or not."""
    turns = clause.verb is not None and clause.verb.term in language.concepts.turning
    # "The phone has sync disabled"
    turns |= clause.perfect and clause.verb_class == "plain" and clause.agent == "stated"
    for at, token in enumerate(tokens if turns else tokens[: clause.copula]):
        alone = at + 1 == len(tokens) or tokens[at + 1].role in ("prep", "if", ",")
        state = language.switches.get(token.text.lower())
        if state and alone:
            clause.negated ^= state == "no"
            clause.verb, clause.copula = Token("word", "", token.text, "enable"), False
            clause.passive, clause.force = at == 0 or clause.passive, "on"
            return tokens[:at] + tokens[at + 1 :]
    return tokens


def _read_complements(clause: Clause) -> None:
    """Apply the phrases that change the whole clause: "without", for example, negates it."""
    clause.negated ^= clause.phrase("without") is not None
    for phrase in clause.phrases:
        last = phrase.words[-1]
        if phrase.part == "without":
            phrase.part = "with" if clause.negated else "without"
        elif phrase.part == "object" and clause.agent == "there":
            phrase.part, clause.copula = "subject", False
        elif phrase.part == "object" and clause.copula and last.denies:
            clause.negated = not clause.negated
            phrase.words[-1] = last._replace(term=last.denies)
        # Such a language has no past tense, so "until 2020" stands for one.
        elif phrase.part == "until" and clause.head_first:
            clause.past |= is_year(last.text)


def find_verb(tokens: list[Token]) -> int | None:
    """Return where the verb group starts, or None. Position tells a verb from a like noun."""
    end = next((at for at in range(1, len(tokens)) if _subordinates(tokens, at)), len(tokens))
    if not tokens or _opens_order(tokens):
        return 0 if tokens else None
    for at in range(end):
        role, before = tokens[at].role, tokens[at - 1] if at else tokens[0]
        if role in AUXILIARIES and before.role not in ("prep", ",", "and"):
            earlier = _finite_verb(tokens[:at]) if role == "not" else None
            return at if earlier is None else earlier
        if at and role == "word" and before.role in PRONOUNS and _is_subject(tokens, at - 1):
            return at
    found = _finite_verb(tokens[:end])
    if found is None and end < len(tokens) and tokens[end].role in ("that", "without"):
        later = [at for at in range(end + 2, len(tokens)) if tokens[at].role in AUXILIARIES]
        return later[-1] if later else None
    return found


def _subordinates(tokens: list[Token], at: int) -> bool:
    """Whether a subordinate clause opens here, as at "if" or "before it is merged"."""
    if tokens[at].role == "prep" and tokens[at].term in _TIMES and at + 1 < len(tokens):
        verb = _finite_verb(tokens[:at])
        is_led = verb is not None and tokens[verb].verb in _LEADING
        return is_led or tokens[at + 1].role in PRONOUNS
    return tokens[at].role in _SUBORDINATORS


def _is_subject(tokens: list[Token], at: int) -> bool:
    """Whether a pronoun is a subject, unlike those in "roast them" and "for us"."""
    return at == 0 or (tokens[at].role == "we" and tokens[at - 1].role != "prep")


def _leads_verb(token: Token) -> bool:
    """Whether a verb can follow, as after "is", "stop" or "avoid"."""
    return token.role in AUXILIARIES or token.verb in _LEADING or token.term in ("start", "store")


def _opens_order(tokens: list[Token]) -> bool:
    """Whether the tokens open with an order: "Log the request", but not "Log files are kept"."""
    first = tokens[0]
    if first.role != "word" or first.form not in ("base", "") or first.name or len(tokens) < 2:
        return False
    return tokens[1].role in _DETERMINERS or tokens[1].role in ("it", "somebody")


def _finite_verb(tokens: list[Token]) -> int | None:
    """Return the likeliest verb where no auxiliary marks one."""
    best, best_score = None, 0.0
    for at, token in enumerate(tokens):
        if token.role == "word" and token.form:
            score = _verb_score(tokens, at)
            if score > best_score:
                best, best_score = at, score
    return best


def _verb_score(tokens: list[Token], at: int) -> float:
    """Return how likely a word is to be its clause's verb, going by its neighbours."""
    token = tokens[at]
    after = tokens[at + 1] if at + 1 < len(tokens) else _NOTHING
    before = tokens[at - 1] if at else _NOTHING
    if at and before.role not in ("word", "value", ",", "this" if at > 1 else ""):
        return 0
    introduces = after.role in _DETERMINERS or after.role == "value"
    if token.form == "gerund":
        return 0.5 if after.role != "word" or token.verb in _REPORTED else 0
    singular = before.form != "third" or before.name
    if not token.verb:  # only its ending suggests a verb
        follows_noun = 0 < at < 4 and singular and after.role in ("word", "prep")
        return 1.5 if introduces else 0.9 * (follows_noun and after.term != "of")
    score = 1.0 + introduces + (token.verb not in (*_ORDINARY, "means")) + 0.5 * after.name
    score += 0.4 * (after.role == "prep" and after.term != "of")
    if not at:
        return score + (1.1 if token.form == "base" else 0) + (token.verb == "means")
    if any(earlier.role == "prep" for earlier in tokens[:at]):
        if token.verb in _ORDINARY and not introduces and token.form != "passive":
            return 0  # "a tool for sorting long lists"
        score -= 0.9
    agrees = (token.form == "base") != singular
    if token.form == "base" and not agrees and after is _NOTHING and token.verb in _ORDINARY:
        return 0  # "the unit test"
    return score + (1.2 if token.form == "passive" else 0.6 * agrees) - 0.5 * (after is _NOTHING)


def _read_verb_group(tokens: list[Token], at: int, clause: Clause) -> int:
    """Record the verb group that starts at `at`, and return where its complements start."""
    auxiliary = ""
    while at < len(tokens):
        token = tokens[at]
        if token.role in AUXILIARIES:
            _read_auxiliary(token, clause)
            clause.ongoing |= token.role == "have" and auxiliary == "be"
            auxiliary = auxiliary if token.role in ("not", "no longer") else token.role
            at += 1
            continue
        if at + 1 < len(tokens) and _modifies_verb(token, tokens[at + 1], auxiliary):
            tokens += Token("prep", "with", ""), tokens.pop(at)
            continue
        if not _is_verb(token, auxiliary, tokens[at + 1 : at + 2]):
            break
        following = _governed_verb(tokens, at, clause)
        _read_verb(token, auxiliary, clause, leading=following is not None)
        if following is None:
            return at + 1
        if token.verb in ("decide", "avoid") and token.form == "past" and not clause.passive:
            clause.phrases = [phrase for phrase in clause.phrases if phrase.part != "subject"]
            clause.agent = "we"  # who decided is no part of the decision
        at, auxiliary = following, "to"
    clause.copula = auxiliary in ("be", "was")
    if auxiliary in ("do", "have") and at < len(tokens):
        clause.verb = Token("word", "", "has" if auxiliary == "have" else "does", "plain")
    if auxiliary == "exists" and not clause.agent:
        clause.agent = "there"
    return at


def _modifies_verb(token: Token, after: Token, auxiliary: str) -> bool:
    """Whether a word modifies the next verb: "is automatically deleted", "is code signed"."""
    if token.role != "word" or token.form or token.name or not after.verb:
        return False
    if auxiliary in ("be", "was"):
        return after.form in ("past", "gerund")
    return auxiliary != "have" and after.form == "base"


def _is_verb(token: Token, auxiliary: str, after: list[Token]) -> bool:
    if token.role != "word" or token.name:
        return False
    if auxiliary in ("be", "was"):
        if token.form == "base":  # "is split", "is set up"
            return token.text.endswith(("t", "d")) and bool(after) and after[0].role == "prep"
        return token.form in ("past", "gerund", "state", "passive")
    if auxiliary == "have":
        return token.form == "past" and not (after and after[0].form == "third")
    return auxiliary != "exists" and (auxiliary != "do" or token.form != "third")


def _governed_verb(tokens: list[Token], at: int, clause: Clause) -> int | None:
    """Return the second verb of "decided to ship", "avoid using" or "dilarang merokok"."""
    if tokens[at].verb not in _LEADING or at + 1 >= len(tokens):
        return None
    first, second = tokens[at + 1], tokens[at + 2] if at + 2 < len(tokens) else _NOTHING
    if first.role == "not" or (first.role == "will" and clause.head_first):
        return at + 1
    if first.role == "prep":
        form = "base" if first.term == "to" or clause.head_first else "gerund"
        verbal = second.form == form and (first.term != "for" or tokens[at].verb == "decide")
        unlisted = first.term == "to" and second.role == "word" and tokens[at].verb != "prefer"
        return at + 2 if verbal or unlisted or second.role in ("be", "have", "not") else None
    if clause.head_first:
        return at + 1 if first.verb else None
    return (
        at + 1 if first.form == "gerund" and (first.verb or second.role in _DETERMINERS) else None
    )


def _read_auxiliary(token: Token, clause: Clause) -> None:
    if token.role in ("not", "no longer"):
        clause.negated = not clause.negated
        clause.revising |= token.role == "no longer"
    elif token.role in ("was", "did"):
        clause.past = True
    elif token.role == "may":
        clause.force = "may"
    elif token.role == "must":
        clause.rule = True
    elif token.role == "will":
        clause.future = True
    elif token.role == "have":
        clause.perfect = True


def _read_verb(token: Token, auxiliary: str, clause: Clause, *, leading: bool) -> None:
    kind = token.verb or "verb"
    if auxiliary in ("be", "was"):
        clause.passive |= token.form != "gerund"
        clause.ongoing |= token.form == "gerund"
    elif token.form in ("passive", "state"):
        clause.passive = True
    elif token.form == "past" and not auxiliary:
        clause.past = True
    if kind in ("decide", "choose") or (kind in _DENYING and leading):
        clause.past = False  # what was decided still holds
        clause.decided = True
    if kind in _DENYING or (kind == "drop" and leading):
        clause.negated = not clause.negated
        clause.revising |= kind == "drop"
        clause.past &= kind != "drop"
    elif token.denies and token.form == "past":
        clause.negated = not clause.negated
        token = token._replace(term=token.denies)
    clause.preferring |= kind in ("prefer", "many")
    clause.force = _FORCES.get(kind, clause.force)
    clause.verb = token._replace(verb=kind)


def _read_phrases(tokens: list[Token], default: str, clause: Clause) -> None:
    """Add noun phrases to the clause. One that no preposition opens plays the `default` part."""
    phrase = Phrase(default)
    phrases = [phrase]
    for at, token in enumerate(tokens):
        role = token.role
        if role in ("word", "value"):
            phrase.words.append(token)
        elif _is_subordinate(phrase, role):  # a "not" here does not negate the main clause
            if role in ("not", "no") or token.term in _COMPARING:
                phrase.words.append(Token("word", token.term or "not", token.text))
        elif role in _DETERMINERS or role in PRONOUNS:
            if _starts_anew(phrase, role, clause):
                phrases.append(phrase := Phrase(phrase.part))
            if not (role == "no" and any(p.determiner == "no" for p in phrases)):  # "no A, no B"
                _read_determiner(role, phrase, clause)
        elif role in ("and", "or") or (role == "," and _lists(phrase, tokens[at + 1 :])):
            phrase.joins += (len(phrase.words),) if phrase.words else ()
        elif part := _part_opened(token, phrase, default):
            clause.too_complex |= role in AUXILIARIES and phrase.part != "aside"
            phrases.append(phrase := Phrase(part, [_NOT] if role == "unless" else []))
        elif role == "not" and phrase.part != "aside":
            clause.negated = not clause.negated
    clause.phrases += [phrase for phrase in phrases if phrase.words]


def _is_subordinate(phrase: Phrase, role: str) -> bool:
    """Whether a word stands inside a subordinate clause, such as "if it is not ready"."""
    if phrase.part in _TIMES:
        return role in AUXILIARIES or role in PRONOUNS
    return phrase.part == "if" and role != ","


def _starts_anew(phrase: Phrase, role: str, clause: Clause) -> bool:
    """Whether a determiner opens a second phrase, as in "by polling the server"."""
    trails = clause.head_first and role == "this"
    listed = len(phrase.words) in phrase.joins
    return bool(phrase.words) and role in _DETERMINERS and not (trails or listed)


def _lists(phrase: Phrase, rest: list[Token]) -> bool:
    """Whether a comma continues a list, rather than opening a remark."""
    item = list(takewhile(lambda token: token.role in ("word", "value", "the", "a"), rest))
    if not phrase.words or not 0 < len(item) <= _MAX_LIST_ITEM:
        return bool(rest) and rest[0].role in ("and", "or")
    if len(item) < len(rest):
        return rest[len(item)].role in (",", "and", "or")
    return (item[0].name, item[0].unit) == (phrase.words[0].name, phrase.words[0].unit)


def _read_determiner(role: str, phrase: Phrase, clause: Clause) -> None:
    if role in ("no", "nobody"):
        clause.negated = not clause.negated
    if role in _DETERMINERS:
        phrase.determiner = role
    elif phrase.part == "subject" and not phrase.words:
        clause.agent = "anyone" if role in ("nobody", "somebody") else role
    elif role == "it":
        phrase.words.append(_IT)


def _part_opened(token: Token, phrase: Phrase, default: str) -> str:
    if token.role == "prep":
        awaited = phrase.part in ("old", "than", "new") and not phrase.words
        return "" if awaited else token.term  # "rather than at upload time"
    second_verb = token.role in AUXILIARIES and token.role != "not" and token.text != "="
    if token.role == "," or second_verb:
        return "aside" if default == "object" else ""
    return _PARTS.get(token.role, "")


def _read_fragment(tokens: list[Token], clause: Clause, language: Language) -> None:
    """Read a clause that has no verb, such as "Rent £900", "No pets" or "Redis for caching"."""
    start = 0
    if tokens and tokens[0].role == "no":
        clause.verb, clause.agent = _HAVE, "order"
    elif len(tokens) > 2 and tokens[0].groups and tokens[1].term == "for":
        clause.verb, clause.agent = _USE, "order"
    else:
        start = _value_start(tokens, language)
        clause.keyed = start > 0 and (tokens[start].unit == "date" or not language.verbless)
        if not start and language.verbless and len(tokens) > 1:
            start = _predicate_start(tokens, clause, language)
    while start and tokens[start - 1].role == "prep":
        start -= 1
    if start:
        _read_phrases(tokens[:start], "subject", clause)
        clause.agent, clause.copula = clause.agent or "stated", True
    _read_phrases(tokens[start:], "object", clause)


def _value_start(tokens: list[Token], language: Language) -> int:
    """Return the index of the value in a fragment such as "Rent £900", or 0 if it has none."""
    at = next((at for at, token in enumerate(tokens) if token.role == "value"), 0)
    if not at:
        return 0
    before, last = tokens[at - 1], at + 1 == len(tokens)
    numbered = tokens[at].unit in ("number", "version") and tokens[at].text[0] != "v"
    if numbered and last and before.role == "word" and not before.groups:
        return at if language.verbless and at > 1 else 0  # "Figure 2.1" is a name
    return at


def _predicate_start(tokens: list[Token], clause: Clause, language: Language) -> int:
    """Return where "is" would stand, in a language that does without it."""
    for at, token in enumerate(tokens):
        if at and (token.role == "prep" or token.name):
            clause.too_complex = not (token.name or tokens[-1].name)  # it may be a mere title
            return at
    return len(tokens) - 1 if tokens[-1].term in language.concepts.antonyms else 0


def _read_small_words(tokens: list[Token], roles: set[str], language: Language) -> list[Token]:
    """Drop the tokens that add nothing, and give "up to" and "using" the role they have here."""
    tokens = [token for token in tokens if token.role not in ADVERBS]
    if "bound" in roles:
        tokens = _with_bound_read(tokens)
    if "not" in roles or "contrast" in roles:
        tokens = _with_contrasts(tokens)
    for at in range(1, len(tokens)):
        token, before = tokens[at], tokens[at - 1]
        if token.verb == "use" or token.text == _USING.text:
            tokens[at] = _verb_or_preposition(token, before, "there" in roles)
        elif token.form == "past" and before.term == "get" and before.form != "past":
            tokens[at - 1] = IS  # "gets rotated"
        elif token.term == "off" and any(t.verb in _MOVING for t in tokens[: at - 1]):
            tokens[at] = _FROM
    if language.head_first or "all" in roles:
        return [token for token, after in pairwise([*tokens, IS]) if not _lacks_noun(token, after)]
    return tokens


def _with_bound_read(tokens: list[Token]) -> list[Token]:
    """Read "up to" as a limit before a quantity, and as "to" elsewhere."""
    at = [token.role for token in tokens].index("bound")
    before, after = tokens[:at], tokens[at + 1 :]
    if not after or after[0].role != "value":
        return [*before, _TO, *after]
    return [*before, _MAXIMUM, *after]


def _with_contrasts(tokens: list[Token]) -> list[Token]:
    """Read "X, not Y" as setting Y aside, and "X bukan Y" as denying it."""
    for at, token in enumerate(tokens):
        follows_comma = at > 0 and tokens[at - 1].role in (",", "and")
        if token.role == "not" and follows_comma:
            tokens[at] = token._replace(role="instead")
        elif token.role == "contrast" and not follows_comma and find_verb(tokens[:at]) is None:
            return [*tokens[:at], IS, token._replace(role="not"), *tokens[at + 1 :]]
    return tokens


def _verb_or_preposition(token: Token, before: Token, existential: bool) -> Token:
    """Read "using" as a verb in "stop using X", and as "with" in "built using X"."""
    if token.role == "prep":
        return _USING if existential or _leads_verb(before) else token
    if before.form == "passive" and not _leads_verb(before):
        return Token("prep", "with", token.text)
    return token


def _lacks_noun(token: Token, after: Token) -> bool:
    """Whether a determiner has no noun after it, as in "it is all written" and "server itu"."""
    if token.role not in ("the", "all") or after.role in ("value", "the", "your"):
        return False
    return after.role != "word" or after.form in ("past", "passive")
