"""Turns text into tokens, by the word lists of its language and the option groups."""

from __future__ import annotations

import re
from collections import defaultdict
from functools import lru_cache
from itertools import pairwise

from vaultd.conflicts.quantities import read_quantity
from vaultd.conflicts.words import MAX_REMEMBERED_WORDS, Language, Lexicon, Token
from vaultd.text.languages import CODE_END, CODE_START

_WORD = re.compile(
    rf"{CODE_START}[^{CODE_START}{CODE_END}]*{CODE_END}"
    r"|(?:(?<![\w.])(?:~/|\./|[./#@](?=[^\W\d])))?\w+(?:(?:[-–./:@']|://|(?<=\d),(?=\d))\w+)*[+#]{0,2}"
    r"|--?>|=>|--|°[CFcf]?|[,;:()\"“”=→⇒—–&/~%$€£¥₹?]|(?<= )-(?= )"
)
_NUMBER_AND_UNIT = re.compile(r"([0-9][0-9.,:–-]*?)-?([^\W\d]+)?(?:(/)([^\W\d]+))?")
_UNIT_AND_NUMBER = re.compile(r"([^\W\d]+)\.?([0-9][0-9.,]*)([^\W\d]*)")
_IDENTIFIER = re.compile(r"[\d_./@#+]|.[A-Z]")
_MARKS = {",": ",", ":": ":", "(": "(", ")": ")", "?": "?", "-": "but"} | dict.fromkeys('"“”', '"')
_NONE: frozenset[str] = frozenset()
_Read = tuple[Token, int]  # a token, and the index of the word after it


def split_words(text: str) -> list[str]:
    return _WORD.findall(text.replace("’", "'"))


def _normalised(words: list[str], language: Language, lexicon: Lexicon) -> list[str]:
    """Take compounds apart, and spell out contractions and idioms."""
    words = [
        piece
        for word in words
        for piece in ((word,) if word.isalpha() else _pieces(word, language, lexicon))
    ]
    for _ in range(2):  # "there's no need" holds a contraction, then an idiom
        lower = [word.lower() for word in words]
        starts = language.rewrite_starts
        if starts.isdisjoint(zip(lower)) and starts.isdisjoint(pairwise(lower)):
            break
        words = _rewritten(words, lower, language)
    return words


def _pieces(word: str, language: Language, lexicon: Lexicon) -> list[str]:
    """Take apart "500MB", "Sam's", "force-push" and `KEY=value`, but not a listed word."""
    lower = word.lower()
    if lower in language.rewrites or lower in lexicon.options or lower in language.functions:
        return [word]
    if word[0] == CODE_START:
        key, equals, value = word[1:-1].replace(": ", "=", 1).partition("=")
        if equals and key.strip().replace(".", "_").replace("-", "_").isidentifier():
            value = value.strip(" \"'")
            plain = value[:1].isdigit() or value.lower() in language.switches
            values = split_words(value) if plain else [f"{CODE_START}{value}{CODE_END}"]
            pieces = [piece for part in values for piece in _pieces(part, language, lexicon)]
            return [f"{CODE_START}{key.strip()}{CODE_END}", "=", *pieces]
        bare = word[1:-1]
        return _pieces(bare, language, lexicon) if bare[:1].isdigit() else [word]
    if lower.endswith("'s"):
        return [word[:-2], "'s"] if word[:-2] else []
    if any(map(str.isdigit, word)):
        return _number_pieces(word, language, lexicon)
    thing, slash, period = word.partition("/")
    if slash and thing.isalpha() and language.numerals.units.get(period, "").startswith("time"):
        return [thing, slash, period]
    if "-" in word and word.replace("-", "").isalpha() and not language.keeps_hyphen(lower):
        parts = word.split("-")
        if not language.functions.keys().isdisjoint(lower.split("-")):
            return [word]  # "built-in"
        return parts[:1] if parts[0].lower() == parts[-1].lower() else parts  # "anak-anak"
    return [word]


def _number_pieces(word: str, language: Language, lexicon: Lexicon) -> list[str]:
    numerals = language.numerals
    if match := _NUMBER_AND_UNIT.fullmatch(word):
        unit = (match[2] or "").lower()
        tables = numerals.units, numerals.multipliers, numerals.clock, numerals.ordinals
        if not unit or "-" in word or any(unit in table for table in tables):
            return [piece for piece in match.groups() if piece]
    elif match := _UNIT_AND_NUMBER.fullmatch(word):
        head = match[1].lower()
        if numerals.units.get(head, "").startswith("money") or head in lexicon.options:
            return [piece for piece in match.groups() if piece]
    return [word]


def _rewritten(words: list[str], lower: list[str], language: Language) -> list[str]:
    result: list[str] = []
    resume = 0
    for at, word in enumerate(lower):
        if at < resume:
            continue
        for length in range(language.rewrite_lengths.get(word, 1), 0, -1):
            phrase = word if length == 1 else " ".join(lower[at : at + length])
            if phrase in language.rewrites:
                result += language.rewrites[phrase]
                resume = at + length
                break
        else:
            result.append(words[at])
    return result


def tokenize(words: list[str], language: Language, lexicon: Lexicon) -> list[Token]:
    return _tokenizer(language, lexicon).tokenize(_normalised(words, language, lexicon))


class _Tokenizer:
    """Turns words into tokens, longest phrase first, and caches each word's token."""

    def __init__(self, language: Language, lexicon: Lexicon) -> None:
        self.language, self.lexicon = language, lexicon
        self.remembered: dict[str, tuple[Token, frozenset[str]]] = {}
        self.followers: dict[str, set[str]] = defaultdict(set)
        borrowed = language.fallback.entries if language.fallback else {}
        numerals = language.numerals
        for table in (lexicon.options, language.functions, language.entries, borrowed):
            for first, second, *_ in (phrase.split(" ") for phrase in table if " " in phrase):
                self.followers[first].add(second)
        periods = [phrase.split()[1] for phrase in numerals.periods if " " in phrase]
        for word in numerals.approximators:
            self.followers[word].update(numerals.numbers, numerals.units)
        for word in numerals.every:
            self.followers[word].update(numerals.units, numerals.numbers, periods)

    def tokenize(self, words: list[str]) -> list[Token]:
        lower = [*(word.lower() for word in words), " "]
        tokens: list[Token] = []
        at = 0
        while at < len(words):
            opening = not at or words[at - 1] in ':"“'
            key = f" {words[at]}" if opening else words[at]
            token, followers = self.remembered.get(key) or self._alone(words[at], key, opening)
            following = lower[at + 1]
            if token.role == "value" or following in followers or following[0].isdigit():
                token, at = self._read(words, lower, at, opening)
            else:
                at += 1
            tokens.append(token)
        return tokens

    def _alone(self, word: str, key: str, opening: bool) -> tuple[Token, frozenset[str]]:
        """Return a word's token on its own, and the words that may continue it as a phrase."""
        if len(self.remembered) > MAX_REMEMBERED_WORDS:
            self.remembered.clear()
        lower = word.lower()
        token, _ = self._read([word], [lower, " "], 0, opening)
        followers = self.followers.get(lower, _NONE)
        for first in self.language.phrase_openers(lower):
            followers = followers | self.followers[first]
        if self._may_open_quantity(lower) and lower not in self.language.numerals.every:
            token = token._replace(role="value")  # makes `tokenize` read it with the next words
        self.remembered[key] = token, frozenset(followers)
        return self.remembered[key]

    def _read(self, words: list[str], lower: list[str], at: int, opening: bool) -> _Read:
        return (
            self._option(words, lower, at, opening)
            or self._quantity(words, lower, at, opening)
            or self._function_word(words, lower, at, opening)
            or self._phrase(lower, at)
            or (self._content_word(words[at], opening), at + 1)
        )

    def _option(self, words: list[str], lower: list[str], at: int, opening: bool) -> _Read | None:
        lexicon = self.lexicon
        first = lower[at].strip(CODE_START + CODE_END)
        for length in range(min(lexicon.option_lengths.get(first, 1), len(words) - at), 0, -1):
            option = lexicon.options.get(" ".join((first, *lower[at + 1 : at + length])))
            if option is None:
                continue
            if option.capitalised and words[at][0] != CODE_START:
                verb = opening and bool(self.language.word(first).verb)
                if words[at].islower() or verb:
                    continue
            text = " ".join(words[at : at + length]).strip(CODE_START + CODE_END)
            term = lexicon.concepts.term(option.term)
            return Token("word", term, text, name=True, groups=option.groups), at + length
        return None

    def _may_open_quantity(self, word: str) -> bool:
        return word in self.language.value_starts or word.lstrip("v")[:1].isdigit()

    def _quantity(self, words: list[str], lower: list[str], at: int, opening: bool) -> _Read | None:
        if not self._may_open_quantity(lower[at]):
            return None
        if quantity := read_quantity(lower, at, self.language.numerals):
            term, text = f"{quantity.unit}={quantity.value}", " ".join(words[at : quantity.end])
            token = Token("value", term, text, unit=quantity.unit, scale=quantity.scale)
            return token, quantity.end
        month = self.language.numerals.months.get(lower[at])
        if month and words[at].istitle() and not opening and lower[at] in self.language.functions:
            return Token("value", f"date={month}", words[at], unit="date"), at + 1  # "in May"
        return None

    def _function_word(
        self, words: list[str], lower: list[str], at: int, opening: bool
    ) -> _Read | None:
        word, language = lower[at], self.language
        if word in _MARKS:
            return Token(_MARKS[word], "", word), at + 1
        if word in language.numerals.approximators and self._may_open_quantity(lower[at + 1]):
            return Token("about", "", word), at + 1
        for length in range(min(language.function_lengths.get(word, 1), len(words) - at), 1, -1):
            if token := language.functions.get(" ".join(lower[at : at + length])):
                return token, at + length
        token = language.functions.get(word)
        if token is None or (word in language.entry_lengths and self._phrase(lower, at)):
            return None
        # "US", "IT", and the ends of "plan A" and "Sync Plus" are names.
        capitals = words[at].isupper() and token.role in ("we", "it", "a") and word != "i"
        if capitals and (len(word) > 1 or not opening):
            return None
        if token.role == "and" and words[at].istitle() and not opening:
            return None
        return token, at + 1

    def _phrase(self, lower: list[str], at: int) -> _Read | None:
        """Read a phrase such as "turned off", whose first word inflects."""
        room = len(lower) - 1 - at
        for lemma in self.language.phrase_openers(lower[at]) if room > 1 else ():
            for length in range(min(self.language.entry_lengths[lemma], room), 1, -1):
                rest = " " + " ".join(lower[at + 1 : at + length])
                if token := self.language.phrase(lower[at], lemma, rest):
                    return token, at + length
        return None

    def _content_word(self, text: str, opening: bool) -> Token:
        if text[0] == CODE_START:
            return Token("word", text[1:-1].lower().strip("/- ") or "/", text[1:-1], name=True)
        plural_acronym = len(text) > 2 and text[-1] == "s" and text[:-1].isupper()
        token = self.language.word((text[:-1] if plural_acronym else text).lower())
        if text.isalpha() and text.islower():
            return token
        if _IDENTIFIER.search(text) or (text[0].isupper() and not opening):
            return Token("word", token.term, text, name=True)
        return token._replace(text=text)


_tokenizer = lru_cache(maxsize=8)(_Tokenizer)
