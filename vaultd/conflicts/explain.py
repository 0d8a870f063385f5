"""Says in words what the rules read in a note, and why a pair of lines was or was not flagged."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

from vaultd.conflicts.compare import (
    clash,
    rival_positions,
    scope_difference,
    shared_topic,
    value_kind,
    value_reason,
    values_conflict,
    why_not,
)
from vaultd.conflicts.model import ABOUT, CONFLICTS, Assertion, Claim, Value
from vaultd.conflicts.stored import assertions_in_file
from vaultd.conflicts.tokens import split_words, tokenize
from vaultd.conflicts.words import Lexicon, lexicon_for
from vaultd.store import findings, notes, standing
from vaultd.store.catalog import Catalog
from vaultd.text.wording import count, finding_line

# What a difference in scope means, by the dimension's first word. These dimensions hold stems or
# codes, which are not worth showing.
_DIFFERENCES = {
    ABOUT: "the notes are about different things, and the sentences say too little to stand alone",
    "kind": "they are about different kinds of one thing",
    "folder": "they stand in notes of one name in different folders",
    "file": "they share a title, and their file names tell them apart",
    "number": "they belong to different ones of a series",
    "tense": "one is about the past and the other about the present",
    "part": "who does what to whom differs",
    "direction": "they go in different directions",
    "way": "the two options play different parts",
    "place": "the two options play different parts",
    "notation": "one is code, which may be the way to do what the other says in words",
    "verb": "the two options do different jobs",
    "group": "the two options are of different sorts, and can work together",
    "force": "what is allowed need not be required or switched on",
    "extent": "what is not true of all can be true of some",
    "period": "the amounts are for different periods",
}


def explain_note(catalog: Catalog, path: str) -> Iterator[str]:
    """Yield lines on what a note or fact log asserts, and on its conflicts with any other."""
    yield from _listed(catalog, path)
    records = findings.involving(catalog, [path])
    conflicts = [record.finding for record in records if record.finding.kind in CONFLICTS]
    yield ""
    yield f"{count(len(conflicts), 'conflict')}:" if conflicts else "No conflicts."
    yield from (f"  {finding_line(finding)}" for finding in conflicts)


def explain_pair(catalog: Catalog, path: str, other: str) -> Iterator[str]:
    for each in (path, other):
        yield from _listed(catalog, each)
        yield ""
    compared = list(dict.fromkeys(_comparisons(catalog, path, other)))
    yield from compared or ["Not flagged: no claim of one is on the same subject as the other's."]
    if compared and (reason := _why_set_aside(catalog, path, other)):
        yield ""
        yield f"None of this is reported as a conflict: {reason}."


def describe(assertion: Assertion) -> str:
    """Return the structure of a claim or a value, on one line."""
    if isinstance(assertion, Claim):
        parts, scope = [assertion.outline], assertion.scope
    else:
        reading, scope = assertion.reading, assertion.context.scope
        verb = "to" if reading.type == "switch" else "is"
        parts = [f"{reading.type}: {reading.name} {verb} {reading.written}"]
        more = {"key": " ".join(reading.key), "bound": reading.bound, "day": assertion.context.day}
        parts += [f"{name}: {text}" for name, text in more.items() if text]
        parts += [] if reading.asserted else ["only mentioned"]
    named = ", ".join(f"{name} {value}" for name, value in scope if not _meaning(name))
    return "; ".join([*parts, f"scope: {named}"] if named else parts)


def compare(a: Assertion, b: Assertion, lexicon: Lexicon) -> str | None:
    """Return a sentence on why a pair is or is not a conflict, or None if it is never compared."""
    if isinstance(a, Value) and isinstance(b, Value) and (_is_shown(a) or _is_shown(b)):
        why = why_not(a, b)
        return f"Not flagged: {why}." if why else f"{value_kind(a, b)}: {value_reason(a, b)}"
    if not (isinstance(a, Claim) and isinstance(b, Claim)) or values_conflict(a, b):
        return None
    if shared_topic(a, b) is None or a.origin == b.origin:
        return None
    if found := clash(a, b):
        return f"{found.ruling.kind}: {found.ruling.reason}"
    return f"Not flagged: {_why_not(a, b, lexicon)}."


def _is_shown(assertion: Assertion) -> bool:
    """Whether to list an assertion. A "use" is left out, as it matters only against a switch."""
    return isinstance(assertion, Claim) or assertion.reading.type != "use"


def _listed(catalog: Catalog, path: str) -> Iterator[str]:
    found = list(filter(_is_shown, assertions_in_file(catalog, path)))
    claims = sum(isinstance(each, Claim) for each in found)
    yield f"{path}: {count(claims, 'claim')}, {count(len(found) - claims, 'value')}"
    if not notes.raises_findings(catalog, path):
        yield "  It is opted out, or excluded in Obsidian's settings."
    elif not claims:
        yield "  Claims come from short notes, facts, a memory's lead and an agent's rule lines."
        yield "  Questions, hypotheticals, quotations, tasks, code and comments do not count,"
        yield "  nor does anything in a note with `vaultd: no-conflicts`."
    by_statement = defaultdict(list)
    for each in found:
        by_statement[each.line, each.quote].append(each)
    for (line, quote), assertions in by_statement.items():
        yield f"  line {line}: “{quote}”"
        yield from (f"    {describe(each)}" for each in assertions)


def _comparisons(catalog: Catalog, path: str, other: str) -> Iterator[str]:
    by_topic = defaultdict(list)
    for theirs in assertions_in_file(catalog, other):
        for topic in theirs.topics:
            by_topic[topic].append(theirs)
    lexicon = lexicon_for(catalog.config.option_groups)
    for ours in assertions_in_file(catalog, path):
        for theirs in dict.fromkeys(each for topic in ours.topics for each in by_topic[topic]):
            is_new_pair = path != other or ours.line < theirs.line
            if is_new_pair and (said := compare(ours, theirs, lexicon)):
                yield f"{path}:{ours.line} and {other}:{theirs.line}: {said}"


def _why_not(a: Claim, b: Claim, lexicon: Lexicon) -> str:
    rivals = list(rival_positions(a, b))
    for first, second in rivals:
        if first.answer != second.answer and (facet := scope_difference(a, first, b, second)):
            name, ours, theirs = facet
            return _meaning(name) or f"the {name} differs ({ours}, {theirs})"
    unshared = [*_unshared_words(a, b, lexicon), *_unshared_words(b, a, lexicon)]
    if not unshared or any(first.required or second.required for first, second in rivals):
        return "both can hold, as neither denies or replaces what the other says"
    return f"they are on different points, as only one mentions {', '.join(unshared)}"


def _meaning(dimension: str) -> str:
    return _DIFFERENCES.get(dimension.partition(" ")[0], "")


def _unshared_words(claim: Claim, other: Claim, lexicon: Lexicon) -> list[str]:
    """Return the words that only the first claim has, as it writes them."""
    terms = set(claim.terms).difference(other.terms, lexicon.concepts.light)
    words = split_words(claim.quote)
    tokens = tokenize(words, lexicon.language_of(words), lexicon)
    return list({f"“{token.text}”": None for token in tokens if token.term in terms})


def _why_set_aside(catalog: Catalog, path: str, other: str) -> str:
    for each in (path, other):
        state, detail, _ = standing.of(catalog, each)
        if state == "archived":
            return f"{each} is archived" + (f", in favour of {detail}" if detail else "")
        if state != "live":
            return f"{each} is {'a draft' if state == 'draft' else state}"
    if standing.are_paired(catalog, standing.COEXISTS, min(path, other), max(path, other)):
        return "`coexists_with` says that both hold"
    return ""
