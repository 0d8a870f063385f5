"""Reads typed values, such as a port, a version or a chosen database, from a note's statements.

One function for each type of value looks for its pattern among the tags from `value_words`.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache
from itertools import islice
from typing import NamedTuple

from vaultd.conflicts.model import Context, Form, Reading, TermSet, Value, ValueType
from vaultd.conflicts.quantities import is_year, read_measure
from vaultd.conflicts.scopes import named_scope
from vaultd.conflicts.statements import (
    Statement,
    headings_above,
    is_long_prose,
    remembered_passages,
    statements,
)
from vaultd.conflicts.value_context import note_context, speaks_of_project, under_headings
from vaultd.conflicts.value_words import Group, Tagged, ValueWords, Word, value_words
from vaultd.conflicts.words import Lexicon
from vaultd.notes.model import Note, Passage
from vaultd.text.languages import any_of, meanings
from vaultd.text.languages import words as listed

_ASSIGNMENT = re.compile(r"(?:export |- )?([A-Za-z][\w-]*) ?[=:] ?\"?([\w.%-]+)\"?(?:\s+#(.*))?")
_MENTIONED_PORT = re.compile(
    r"(?:localhost:|127\.0\.0\.1:|0\.0\.0\.0:|--port[= ]|EXPOSE |PORT=(?=\d+ \w))([0-9]{2,5})\b"
)
_LATER_COMMAND = re.compile(r"(?:&& |; |^RUN |^\$ |\brun: |^\w+=\S+ )(\w+)")
_WORD = re.compile(r"[^\W\d_]{2,}")
_SAMPLE_PASSAGES = 60
_TARGET = re.compile(r"https?://(?!localhost)\S+|\[\[[^\[\]]*\]\]|<[a-z][^<>]*>")
_NUMBER = re.compile(r"(?:\b|rp)[0-9]")
_DIGIT = re.compile(r"[0-9]")
_LABELLED_NUMBER = re.compile(r"(?:[:|][* ]|host:)[* ]*\W?(?:rp ?)?[0-9]")
_IDENTIFIER = re.compile(r"[A-Za-z][A-Za-z0-9]*(?:_[A-Za-z0-9]+)+")
_MAY_TOUCH_BEFORE = ("(", "=", "~", "<", ">", "≥", "≤", ">=", "<=")
_MAY_TOUCH_AFTER = (",", ".", ";", ":", ")", "/", "+")
_MAX_NOUN_WORDS = 3
_VERSION = re.compile(r"[0-9]{1,3}(?:\.[0-9]{1,4}){0,3}(?:\.x)?")
_RELEASE = re.compile(r"(?:([A-Za-z ]+): )?\W*v?([0-9]{1,4}\.[0-9]{1,4}\.[0-9]{1,4})(?![\w.-])")
_MAX_TERSE_TOKENS = 10
_MAX_NAME_TOKENS = 3


def values_of(note: Note, lexicon: Lexicon) -> list[Value]:
    """Return the values of a project's note, a short note or a memory's lead, in line order."""
    words = value_words(lexicon)
    if speaks_of_project(note.path, words):
        passages = [p for p in note.passages if not is_long_prose(p) or _may_give_value(p)]
    else:
        passages = list(filter(_may_give_value, remembered_passages(note)))
    if not passages or not (top := note_context(note, words)):
        return []
    release = _latest_release(note) if top.project is not None else None
    values = [Value(note.path, *release, top._replace(record=False))] if release else []
    for passage in passages:
        if context := under_headings(top, headings_above(note, passage), words):
            values += (
                Value(note.path, said.line, said.quote, reading, _narrowed(context, reading, words))
                for said in statements(note, passage)
                for reading in _read(said, context, words)
                if _holds_now(reading, context)
            )
    if not values or not _is_in_known_language(note):
        return []
    return sorted(_with_lists(values), key=lambda value: value.line)


def _read(said: Statement, context: Context, words: ValueWords) -> Iterator[Reading]:
    if words.unasserted.search(said.label):
        return
    for port in _MENTIONED_PORT.findall(said.text):
        yield Reading("measure", "port number", (port,), port, "port", asserted=False)
    if not said.code:
        line = Tagged(said.label, said.text, words)
        yield from _numbers(line)
        yield from _switches(line)
        if context.project is not None:
            yield from (*_choices(line), *_commands(line), *_uses(line), *_labelled_text(line))
    elif said.text.partition(" ")[0] in words.options:
        yield from _commands(Tagged(said.label, said.text, words))
    elif not words.options.keys().isdisjoint(_LATER_COMMAND.findall(said.text)):
        # "cd web && npm test" may belong to a subproject, so it is kept only for `left_behind`.
        found = _commands(Tagged(said.label, said.text, words))
        yield from (reading._replace(asserted=False) for reading in found)
    elif match := _ASSIGNMENT.fullmatch(said.text):
        name, value, comment = match.groups("")
        if value[0].isdigit():
            line = Tagged(said.label, f"{name} = {value} ({comment})", words)
            first = islice(_numbers(line), 1)
            yield from (r._replace(form="code") for r in first if r.type in ("measure", "setting"))
        elif "=" in said.text:
            yield from _labelled_text(Tagged(name, value, words))


def _numbers(line: Tagged) -> Iterator[Reading]:
    at = line.body
    while at < len(line):
        end, reading = at + 1, None
        if line[at].text[0].isdigit() or line[at].has("numbers"):
            reading = _version(line, at)
            if not reading and (found := _amount_at(line, at)):
                end, reading = found.end, _amount_reading(line, found)
        if reading:
            own = line.terms(at, end) | {*reading.key} | line.words.terms(reading.name)
            asserted = reading.asserted and line.asserts(at, end)
            rest = line.so_far(end) - own - line.words.plain
            yield reading._replace(rest=rest, asserted=asserted)
        at = end


def _is_in_known_language(note: Note) -> bool:
    """Whether a note is in a known language. In any other, the rules would miss a denial."""
    prose = (p.text for p in note.passages[:_SAMPLE_PASSAGES] if p.kind != "code")
    sample = _WORD.findall(" ".join(prose).lower())
    foreign, small = listed("values", "foreign"), listed("values", "small")
    unknown = sum(word in foreign or not word.isascii() for word in sample)
    return 2 * unknown <= max(sum(word in small for word in sample), 2)


def _holds_now(reading: Reading, context: Context) -> bool:
    """Whether a value still holds. A record of the past gives only its dated switches."""
    if context.record:
        return bool(context.day) and "switch" in (reading.type, reading.form)
    observed = reading.type in ("count", "label", "text") or reading.form in ("command", "code")
    return not (context.day and observed)


def _narrowed(context: Context, reading: Reading, words: ValueWords) -> Context:
    """Add the environment, platform and so on that the line or its headings name."""
    own = reading.rest | {*reading.key}
    named = named_scope(context.words, words.scopes) + named_scope(own, words.scopes)
    scope = dict(named + context.scope)
    return context._replace(scope=tuple(sorted(scope.items())))


def _with_lists(values: list[Value]) -> list[Value]:
    """Fill in `listed`: the values of one thing in one section form a list, as do commands."""

    def thing(value: Value) -> object:
        section = () if value.reading.form == "command" else value.context.headings
        return value.topic, value.reading.key, value.context.scope, value.reading.asserted, section

    answers: dict[object, set[str]] = {}
    for value in values:
        answers.setdefault(thing(value), set()).update(value.reading.answers)
    return [
        value._replace(reading=value.reading._replace(listed=tuple(sorted(answers[thing(value)]))))
        for value in values
    ]


def _may_give_value(passage: Passage) -> bool:
    """Whether a quick look finds a sign of a measure, a limit or a switch."""
    if passage.kind not in ("paragraph", "item", "row"):
        return False
    text = passage.text.lower()
    amounts, moves = _cues()
    if any(word in text for word in listed("values", "from")) and moves.search(text):
        return True
    if not _DIGIT.search(text) or not _NUMBER.search(text := _TARGET.sub("", text)):
        return False
    return bool(_LABELLED_NUMBER.search(text) or amounts.search(text))


@cache
def _cues() -> tuple[re.Pattern[str], re.Pattern[str]]:
    limits = (word for word, bound in meanings("values", "bounds").items() if bound == "most")
    phrases = [*meanings("values", "measures"), *meanings("grammar", "periods"), *limits]
    cues = "|".join(map(re.escape, phrases))
    rates = rf"{any_of(listed('values', 'per'))} ?{any_of(meanings('grammar', 'units'))}"
    endings = "|".join(listed("values", "endings"))
    amounts = rf"(?:\b|_|(?=/))(?:(?:{cues})(?:{endings})?(?![^\W_])|{rates})"
    return re.compile(amounts), re.compile(any_of(listed("values", "switches")))


class _Amount(NamedTuple):
    """A number in a statement, with its unit and the words that go with it."""

    start: int
    end: int  # after its unit
    stop: int  # after what it counts, and its period
    answer: str  # a number or "low~high", in the base unit
    unit: str
    counted: tuple[str, ...]  # "backup", "job"
    period: str
    bound: str
    written: str

    def reading(self, type: ValueType, what: str, name: str) -> Reading:
        what = " ".join(filter(None, (what, self.unit, self.period and f"per {self.period}")))
        reading = Reading(type, what, (self.answer,), self.written, name, bound=self.bound)
        return reading._replace(asserted=self.bound != "about")


def _amount_at(line: Tagged, at: int) -> _Amount | None:
    """Parse the number at a token, with what it counts, its period and any bound on it."""
    start = at - line[at - 1].tags.get("units", "").startswith("money")
    # The parser takes a range as one word, and no hyphen between a number and its unit.
    last = at + 2 * (line[at + 1].has("ranges") and line[at + 2].text[:1].isdigit())
    after = last + 1
    after += line[after].text == "-" and line.touches(after) and line[after + 1].has("units")
    parts = [token.text for token in line.tokens[start:at]]
    parts.append("-".join(line[n].text for n in sorted({at, last})))
    parts += [token.text for token in line.tokens[after : after + 5]]
    found = read_measure([*map(str.lower, parts), *[""] * 13], line.words.numerals)
    if not found or line[at - 1].has("numbered", "months"):
        return None
    end, unit, answer = after + found.end - (at - start) - 1, found.unit, found.value
    if unit == "number" and (named := line[at - 2].tags.get("named unit")):  # "TTL_DAYS=7"
        unit, _, size = named.partition(" ")
        answer = "~".join(f"{float(each) * float(size):.15g}" for each in answer.split("~"))
    runs_on = line.touches(end) and line[end].text not in _MAY_TOUCH_AFTER
    if runs_on or (line.touches(start) and line[start - 1].text not in _MAY_TOUCH_BEFORE):
        return None  # part of a name, a date, an address or a sum
    noun = stop = end + (line[end].text == "+" and line.touches(end))
    while line[start - 1].text != "=" and line[stop].is_noun and stop < noun + _MAX_NOUN_WORDS:
        stop += 1
    counted = tuple(term for token in line.tokens[noun:stop] for term in token.terms)
    period, stop = _period(line, start, stop)
    boast = noun > end and counted  # "96%+ coverage" is no requirement
    bounds = line.tagged("bounds", line.clause(start, end)[0], start if boast else stop + 1)
    target = "target" if line.tagged("targets", 0, stop + 1) else ""
    bound = next((each for each in ("about", "least", "most") if each in bounds), target)
    first = start - 2 * line[start - 2].has("named unit")  # "TTL_DAYS=7" says more than "7"
    written = line.written(first, stop if period else end)
    return _Amount(start, end, stop, answer, unit, counted, period, bound, written)


def _amount_reading(line: Tagged, amount: _Amount) -> Reading | None:
    readers = _measure, _named_setting, _limit, _count, _labelled
    return next(filter(None, (read(line, amount) for read in readers)), None)


def _period(line: Tagged, start: int, stop: int) -> tuple[str, int]:
    if line[stop].has("periods"):
        return f"time {line[stop].tags['periods']}", stop + 1
    if line[stop].has("per") and line[stop + 1].has("units"):
        return line[stop + 1].tags["units"], stop + 2
    labelled = line[start - 3].has("per") and line[start - 1].text == ":"  # "Price per hour: $90"
    return line[start - 2].tags.get("units", "") if labelled else "", stop


def _measure(line: Tagged, amount: _Amount) -> Reading | None:
    """Read an amount of a listed measure: "Sessions expire after 30 days"."""
    start, key = _owner(line, amount)
    at = max((n for n in range(start, amount.stop) if line[n].has("measures")), default=-1)
    measure = line[at].tags.get("measures", "")
    if not measure or amount.unit not in line.words.units_of[measure]:
        return None
    single = bool(listed("values", "single measures") & {measure, f"{measure} per {amount.period}"})
    if at >= amount.end:  # "a 30 s read timeout"
        key = amount.counted
    # Only an adjacent word narrows a single measure.
    elif single and len(line[at].terms) == 1 and not line[at - 1].terms:
        key = ()
    after = line[amount.stop]
    if single and (after.text == "(" or after.has("for")):  # "80% for services"
        key += tuple(sorted(line.terms(amount.stop, line.clause(amount.start, amount.end)[1])))
    key = tuple(term for term in key if term != measure)
    return amount.reading("measure", measure, f"the {measure}")._replace(key=key, single=single)


def _named_setting(line: Tagged, amount: _Amount) -> Reading | None:
    """Read `BATCH_SIZE=64`, or a setting's name followed by "default: 64"."""
    names = [word.text for word in line.tokens[: amount.start] if _IDENTIFIER.fullmatch(word.text)]
    assigned = line[amount.start - 1].text == "=" and names[-1:] == [line[amount.start - 2].text]
    default = line.tagged("defaults", amount.start - 2, amount.start)
    if amount.counted or not (assigned or (default and len(set(names)) == 1)):
        return None
    bound = "default" if default or line.tagged("defaults", amount.end, amount.end + 2) else ""
    return amount.reading("setting", names[-1].lower(), names[-1])._replace(bound=bound)


def _limit(line: Tagged, amount: _Amount) -> Reading | None:
    """Read a limit: "a household has at most 6 members", "a key gets 120 requests a minute"."""
    limits = amount.bound == "most" or (amount.period and not amount.bound)
    owner = _owner(line, amount)[1]
    if not (amount.unit == "number" and amount.counted and limits and owner):
        return None
    name = f"the limit on {line.written(amount.end, amount.stop)}"
    reading = amount.reading("limit", " ".join(amount.counted), name)._replace(key=owner)
    reading = reading._replace(bound="most", written=line.written(amount.start, amount.end))
    return reading._replace(form="label") if line.body else reading


def _count(line: Tagged, amount: _Amount) -> Reading | None:
    """Read a count that opens a clause: "7 backup jobs"."""
    if amount.unit != "number" or len(amount.counted) < 2 or not line.opens_clause(amount.start):
        return None
    if is_year(line[amount.start].text) or not line[amount.stop - 1].text.endswith("s"):
        return None
    if line.text.endswith(":"):  # it counts the list below it
        return None
    name = line.written(amount.end, amount.stop)
    return amount.reading("count", "", name)._replace(key=amount.counted)


def _labelled(line: Tagged, amount: _Amount) -> Reading | None:
    """Read an amount that follows a label: "Largest upload: 20 MB"."""
    key = tuple(sorted(line.terms(0, line.body)))
    dated = is_year(line[amount.start].text) or line[amount.end].text == "/"
    is_count = amount.counted and amount.unit == "number"
    if not key or dated or is_count or line.terms(line.body, amount.start):
        return None
    return amount.reading("label", "", line.written(0, line.body - 1))._replace(key=key)


def _owner(line: Tagged, amount: _Amount) -> tuple[int, tuple[str, ...]]:
    """Return where the noun phrase before a quantity starts, and its words with the noun last."""
    start = amount.start
    while start and not (line[start - 1].is_noun and not line[start - 1].is_measure):
        start -= 1
        if line[start].text in (",", ";") and line.terms(start, amount.start):
            return start + 1, ()
    key: tuple[str, ...] = ()
    while line[start - 1].is_noun or line[start - 1].has("joining"):
        start -= 1
        joined = line[start + 1].has("joining")  # "backups of the database" are backups
        key = (*key, *line[start].terms) if joined else (*line[start].terms, *key)
    return start, key


def _version(line: Tagged, at: int) -> Reading | None:
    """Read a number as the version of the product before it: "Python 3.12"."""
    number, after = line[at].text, line[at + 1]
    joined = line.touches(at + 1) and (after.text.isalpha() or after.text in ("-", "–", "/"))
    if joined or not _VERSION.fullmatch(number) or after.has("units", "multipliers"):
        return None
    name, announced = _product(line, at)
    product = line[name]
    known = next((product.tags[t] for t in ("option", "products", "models") if product.has(t)), "")
    if known:
        counts = after.is_noun and after.text.islower()  # "Make 50 calls"
        plausible = "." in number or announced or (name == at - 1 and not counts)
    else:
        alone = not (line[name - 1].terms and line[name - 1].is_capitalised)
        named = product.is_capitalised and alone and not product.tags
        # "Theorem 2.1.3" opens its line as a numbered label does.
        plausible = named and (announced or name > 0) and number.count(".") + announced >= 2
    if not plausible:
        return None
    end = at + 1 if after.text == "+" and not line.touches(at + 1) else at + 2  # "Go 1.22 + Gin"
    bounds = [t for t in line.tokens[max(name - 2, 0) : end] if t.text != "+" or t is after]
    least = "+" if any(token.tags.get("bounds") == "least" for token in bounds) else ""
    exact = ".0" if product.has("models") and "." not in number else ""
    answers = (number.removesuffix(".x") + exact + least,)
    form: Form = "label" if name < line.body and not known else ""
    what = known or product.text.lower()
    reading = Reading("version", what, answers, number + least, product.text, form=form)
    following = at + 1 + (after.text == "+")
    asserted = _is_in_use(line, name, bool(least)) and not _goes_on(line, following)
    return reading._replace(single=True, asserted=asserted)


def _latest_release(note: Note) -> tuple[int, str, Reading] | None:
    """Return a changelog's newest version, or one called the latest, with its line and text."""
    is_changelog = note.path.rpartition("/")[2].lower().startswith("changelog.")
    found = []
    for passage in note.passages:
        text = passage.text.partition("\n")[0].replace("*", "")
        if passage.line not in note.muted_lines and (match := _RELEASE.match(text)):
            latest = (match[1] or "").lower() in listed("values", "release labels")
            if latest or (is_changelog and passage.kind == "heading"):
                found.append(([*map(int, match[2].split("."))], passage.line, text, match[2]))
    if not found:
        return None
    _, line, text, number = max(found)
    return line, text, Reading("version", "", (number,), number, "the latest release", single=True)


def _product(line: Tagged, at: int) -> tuple[int, bool]:
    """Return where a product's name would stand, and whether a word announces a version."""
    name = at - 1
    while line[name].has("versions") or line[name].text in (":", "(", "≥", ">="):
        name -= 1
    announced = any(token.text not in (":", "(") for token in line.tokens[name + 1 : at])
    after_label = line.body == 3 and line[1].has("versions") and not line.terms(line.body, at)
    in_brackets = line.body == 2 and (line[at - 2].text, line[at - 1].text) == ("(", "v")
    # "Python version: it runs on 3.13", and "React: the view layer (v18.2)"
    return (0, True) if after_label or in_brackets else (name, announced)


def _goes_on(line: Tagged, at: int) -> bool:
    """Whether a version only opens a range, or is the subject of a remark: "3.12 drops it"."""
    word = line[at].text
    if line[at].has("ranges"):
        return line[at + 1].text[:1].isdigit()
    return line[at].is_noun and word.islower() and word.endswith(("s", "ed"))


def _is_in_use(line: Tagged, name: int, least: bool) -> bool:
    """Whether a version is said to be in use, and is not merely remarked on."""
    before = (token for token in line.tokens[line.body : name] if token.terms)
    terse = line.body or len(line) <= _MAX_TERSE_TOKENS
    if terse and all(token.is_capitalised or token.has("option") for token in before):
        return True
    return not least and line[name - 1].has("using") and name > line.body + 1


def _choices(line: Tagged) -> Iterator[Reading]:
    """Yield the options that stand after a label, or in a clause, that says what they are for."""
    named: dict[Group, dict[int, str]] = {}
    for at, token in enumerate(line.tokens):
        # "poetry" is a tool only where it stands straight after its label.
        ordinary = token.tags.get("word or option", "") if 0 < line.body == at else ""
        option = token.tags.get("option", ordinary)
        for group in line.words.groups.get(option, ()):
            if line.asserts(at, at + 1, standing=group.single):
                named.setdefault(group, {})[at] = option
    for group, places in named.items():
        at, options = min(places), {*places.values()}
        purpose, narrowing = _purpose(line, at, group)
        if purpose:
            key = narrowing - purpose - options - line.words.roles
            rest = line.so_far(at) - key - purpose - options - {*line[at].terms}
            reading = _choice(group, options, line[at].text)
            yield reading._replace(key=tuple(sorted(key)), rest=rest)


def _commands(line: Tagged) -> Iterator[Reading]:
    """Yield the tool that runs one of a project's own jobs, which `npm install -g x` is not."""
    for at, token in enumerate(line.tokens):
        tool, after = token.tags.get("commands", ""), line[at + 1]
        adds = token.text.endswith("install") and (after.terms or after.text in ("-", "@"))
        if tool and not adds:
            reading = _choice(line.words.groups[tool][0], {tool}, token.text.split()[0], "command")
            yield reading._replace(rest=line.terms(0, at), asserted=line.asserts(at, at + 1))


def _uses(line: Tagged) -> Iterator[Reading]:
    """Yield the names that are said to be in use. Only a switch away from one contradicts it."""
    for at in range(line.body, len(line)):
        if (line[at - 1].has("using") or 0 < line.body == at) and (name := _name(line[at])):
            key = tuple(sorted(line.so_far(at) - {*line[at].terms}))
            others = frozenset(map(_name, line.tokens))
            reading = Reading("use", name, (name,), line[at].text, line[at].text, key, others)
            yield reading._replace(asserted=line.asserts(at, at + 1))


def _switches(line: Tagged) -> Iterator[Reading]:
    """Yield what "moved mail from A to B" says: A is retired for mail, or B is chosen over it."""
    verb = next((at for at, token in enumerate(line.tokens) if token.has("switches")), None)
    if verb is None:
        return
    first, last = line.clause(verb, verb + 1)
    old = next((at + 1 for at in range(verb, last) if line[at].has("from")), last)
    reach = range(old, min(old + _MAX_NAME_TOKENS, last) + 1)
    new = next((at + 1 for at in reach if line[at].has("to")), len(line))
    gone, chosen, written = _name(line[old]), _name(line[new]), line[new].text
    doubted = line.tagged("unsure", 0, last) or line.tagged("denials", first, last)
    if doubted or not gone or chosen in ("", gone):
        return
    said = (token for token in line.tokens[max(first, line.body) : old] if token is not line[verb])
    if job := tuple(term for token in said for term in token.terms):
        yield Reading("switch", gone, (chosen,), written, line[old].text, job)
        # Record a use of the new one too, to override any earlier switch away from it.
        yield Reading("use", chosen, (chosen,), written, written, job, asserted=False)
    else:
        rivals = {*line.words.groups.get(gone, ())} & {*line.words.groups.get(chosen, ())}
        yield from (_choice(group, {chosen}, written, "switch") for group in sorted(rivals))


def _labelled_text(line: Tagged) -> Iterator[Reading]:
    """Yield a one-word value after a label. It never conflicts, and only `left_behind` uses it."""
    word, key = line[line.body], tuple(sorted(line.terms(0, line.body)))
    alone = word.text[:1].isalpha() and not line.terms(line.body + 1, len(line))
    if key and alone and not word.has("option", "word or option"):
        name = line.written(0, line.body - 1)
        yield Reading("text", "", (word.text.lower(),), word.text, name, key, asserted=False)


def _choice(group: Group, options: set[str], written: str, form: Form = "") -> Reading:
    what, name = f"{group.family} {group.name}".strip(), f"the {group.name}"
    reading = Reading("choice", what, tuple(sorted(options)), written, name, form=form)
    return reading._replace(single=group.single or form == "switch")


def _purpose(line: Tagged, at: int, group: Group) -> tuple[TermSet, TermSet]:
    """Return the words that say what an option is for, and those that may narrow that."""

    def among(terms: TermSet) -> TermSet:
        return frozenset().union(*(purpose for purpose in group.purposes if purpose <= terms))

    label = line.terms(0, line.body)
    first, last = line.clause(at, at + 1)
    if at < line.body:  # "flake8: for linting" is a choice, and "flake8: a linter" is none
        last = len(line) if line[line.body].has("for") else 0
    elif not line.terms(line.body, at) and among(label):
        return among(label), label
    first = max(first - 2 * (line[at - 1].text == "("), line.body)  # "Lint (ruff)"
    if group.single and line[at - 1].has("using") and not among(line.terms(first, last)):
        first, last = line.body, len(line)  # "Tickets and ideas go in Jira"
    purpose = among(line.terms(first, last))
    before = (line[n - 1] for n in range(first, last) if purpose.intersection(line[n].terms))
    return purpose, frozenset(term for token in before for term in token.terms)


def _name(token: Word) -> str:
    """Return the word in lowercase if it names a tool, a firm or a service."""
    proper = token.is_capitalised and token.terms and not token.tags
    return token.tags.get("option") or (token.text.lower() if proper else "")
