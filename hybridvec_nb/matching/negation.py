"""Detect a word that one phrase negates and the other asserts. The word lists are model-written."""

import re
from dataclasses import dataclass
from functools import lru_cache

from hybridvec_nb.matching.normalization import stem_word
from hybridvec_nb.matching.phrases import CLAUSE_BREAK, Phrase


def _split_words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_VERB_NEGATORS = _split_words("not never nicht")
_NEGATORS = _VERB_NEGATORS | _split_words(
    "no nil without nor neither denies absent absence ohne kein keine keinen sans"
)
_NEGATOR_BIGRAMS = {("free", "of"), ("free", "from"), ("negative", "for"), ("other", "than")}
_NEGATOR_BIGRAMS |= {("exempt", "from")}
# `transfer not included` and `fever: none` negate the words before them.
_PRESENCE_WORDS = _split_words(
    "included present available found detected seen provided allowed required reported observed"
)
_TRAILING_NEGATORS = _split_words("absent none nil no never excluded denied")
# `email not syncing` reports a fault in `email sync`, and does not contradict it.
_OPERATION_STEMS = frozenset(
    map(
        stem_word,
        _split_words(
            """sync synchronize connect pair load boot start launch open print scan charge update
            upgrade install download upload import export save send forward display render play
            stream record rotate scroll refresh activate authenticate validate compile deploy
            build mount log login sign search sort filter calculate process route redirect
            drain flush spin heat cool ignite lock unlock close dispense"""
        ),
    )
)
_SCOPE_OPENERS = _split_words("a an the any of for from than be been being have had to yet")
_SCOPE_CONNECTORS = _split_words("of or and the")
# These negate a word only to the extent that they agree with a negation: `cannot log in` and
# `missing invoice` may still be filed under `log in` and `invoice`.
_DEFICIT_WORD = re.compile(
    r"cannot|unable|inabil.*|lack.*|miss(?:ing|ed)|los[st]|fail.*|absen.*|aplas.*|agenes.*|atresia"
    r"|impair.*|defici.*|defect.*|difficult.*|problem.*|issues?|errors?|fault.*|trouble|broken"
    r"|abnormal.*|anomal.*|disorder.*|disturb.*|poor.*|low|less|little|few|reduc.*|decreas.*"
    r"|diminish.*|limit.*|delay.*|insuffic.*|inadequa.*|incomplete|outage|refus.*|negative|zero"
    r"|(?:dys|hypo|under).{4,}|un(?!i).{3,}(?:ed|able)|.{3,}less(?:ness)?"
)
# The first group also combines with another form of the word: `unsalted` negates `salt`.
_PRODUCTIVE_AFFIX = re.compile(r"(?:non|un(?!der))(.{3,})|(.{3,})less(?:ness)?")
_NEGATING_PREFIXES = _split_words("in im il ir dis a an ab anti de dys mis mal counter")
_NOT_NEGATED = _split_words(
    "inflammable invaluable around amount abuse import income input inpatient"
)
_MIN_BASE_LENGTH = 3
_MIN_SHARED_FRACTION = 0.5  # of the shorter phrase; with less, a negation is incidental


@dataclass(frozen=True)
class Negation:
    """The explicit negations of a phrase."""

    negated_stems: frozenset[str]
    asserted_stems: frozenset[str]
    excluded_stems: frozenset[str]  # those that occur only after `except`
    negates_verb: bool
    deficit_stems: frozenset[str]


def has_negator(phrase: Phrase) -> bool:
    """Return whether `phrase` has a negating word or the prefix `non`."""
    return any(token in _NEGATORS or token.startswith("non") for token in phrase.tokens)


def _find_scope_after(phrase: Phrase, index: int) -> list[int]:
    """Return the indices of the noun phrase or predicate after the negator at `index`."""
    is_verb_negator = phrase.tokens[index] in _VERB_NEGATORS
    index += 1
    while phrase.get_token(index) in _SCOPE_OPENERS:
        index += 1
    scope: list[int] = []
    while True:
        token = phrase.get_token(index)
        is_connector = bool(scope) and not is_verb_negator and token in _SCOPE_CONNECTORS
        if not (phrase.get_stem(index) or token.isdigit() or is_connector):
            return scope
        scope.append(index)
        index += 1


def _find_scope_before(phrase: Phrase, index: int) -> list[int]:
    """Return the indices of the noun phrase before the negator at `index`."""
    index -= 1
    while index >= 0 and phrase.tokens[index] in (CLAUSE_BREAK, "is", "are", "was", "were"):
        index -= 1
    scope = []
    while phrase.get_stem(index):
        scope.append(index)
        index -= 1
    return scope


def _find_scope(phrase: Phrase, index: int) -> list[int]:
    """Return the indices of the tokens that the token at `index` negates, if it is a negator."""
    token, next_token = phrase.tokens[index], phrase.get_token(index + 1)
    if token == "non":
        return _find_scope_after(phrase, index)[:1]
    if (token, next_token) in _NEGATOR_BIGRAMS:
        return _find_scope_after(phrase, index)
    if token in ("free", "exempt"):
        return _find_scope_before(phrase, index)[:1] if phrase.get_stem(index - 1) else []
    if (token, next_token) == ("ruled", "out"):
        return _find_scope_before(phrase, index)
    if token in _TRAILING_NEGATORS and next_token == CLAUSE_BREAK:
        is_abbreviation = token == "no" and phrase.get_stem(index - 1)  # `invoice no`
        return [] if is_abbreviation else _find_scope_before(phrase, index)
    if token == "not" and next_token in _PRESENCE_WORDS:
        return [*_find_scope_before(phrase, index), index + 1]
    return _find_scope_after(phrase, index) if token in _NEGATORS else []


def _find_stems_only_in(phrase: Phrase, scope: set[int]) -> frozenset[str]:
    outside_stems = {stem for index, stem in enumerate(phrase.stems) if index not in scope}
    return phrase.content_stems - outside_stems


def parse_negation(phrase: Phrase) -> Negation:
    """Divide the stems of `phrase` into negated, excluded and asserted ones."""
    negated_scope, excluded_scope = set[int](), set[int]()
    for index, token in enumerate(phrase.tokens):
        negated_scope.update(_find_scope(phrase, index))
        if token in ("except", "excluding"):
            excluded_scope.update(_find_scope_after(phrase, index))
    negated_stems = _find_stems_only_in(phrase, negated_scope)
    excluded_stems = _find_stems_only_in(phrase, excluded_scope)
    return Negation(
        negated_stems=negated_stems,
        asserted_stems=phrase.content_stems - negated_stems - excluded_stems,
        excluded_stems=excluded_stems,
        negates_verb=not _VERB_NEGATORS.isdisjoint(phrase.tokens),
        deficit_stems=frozenset(stem_word(t) for t in phrase.tokens if _DEFICIT_WORD.fullmatch(t)),
    )


@lru_cache(2**16)
def _list_bases(word: str) -> tuple[tuple[str, bool], ...]:
    """Return each base that `word` may negate by an affix, and whether the affix is productive."""
    if word.removesuffix("s") in _NOT_NEGATED:
        return ()
    if match := _PRODUCTIVE_AFFIX.fullmatch(word):
        return ((match[1] or match[2], True),)
    bases = (word.removeprefix(p) for p in _NEGATING_PREFIXES if word.startswith(p))
    return tuple((base, False) for base in bases if len(base) >= _MIN_BASE_LENGTH)


def _find_negated_stems(
    phrase: Phrase, negation: Negation, other: Phrase
) -> tuple[set[str], set[str]]:
    """Return the stems that `phrase` negates and asserts, with `unsalted` read as `not salt`."""
    negated_stems, asserted_stems = set(negation.negated_stems), set(negation.asserted_stems)
    for word in phrase.content_words:
        stem = stem_word(word)
        if stem in other.content_stems:
            continue
        for base, is_productive in _list_bases(word):
            base_stem = stem_word(base)
            if base_stem not in other.content_stems or base_stem in phrase.content_stems:
                continue
            if stem in negation.negated_stems:  # a double negation
                asserted_stems.add(base_stem)
            elif is_productive or {base, f"{base}s", base.removesuffix("s")} & other.content_words:
                negated_stems.add(base_stem)
            else:
                continue
            negated_stems.discard(stem)
            asserted_stems.discard(stem)
    return negated_stems, asserted_stems


def _reports_failed_operation(report: Phrase, topic: Phrase, stems: set[str]) -> bool:
    """Return whether `report` negates the active verb in `stems`, which `topic` has as a noun."""
    for index, token in enumerate(report.tokens):
        verb, stem = report.get_token(index + 1), report.get_stem(index + 1)
        if token != "not" or stem not in stems & _OPERATION_STEMS or verb.endswith("ed"):
            continue
        is_imperative = not any(report.stems[:index]) and not verb.endswith("ing")
        noun = topic.tokens[topic.stems.index(stem)]
        is_inflected = noun.endswith(("ing", "ed", "s")) and not noun.endswith(("ss", "ions"))
        return not (is_imperative or is_inflected)
    return False


def _negates_asserted_word(
    first: Phrase, first_negation: Negation, second: Phrase, negation: Negation
) -> bool:
    """Return whether `first` negates a word that `second`, whose parse is `negation`, asserts."""
    # `except apparel contractors` excludes no other phrase that mentions apparel.
    if second.content_stems and second.content_stems <= first_negation.excluded_stems:
        return True
    first_negated, first_asserted = _find_negated_stems(first, first_negation, second)
    if not first_negated:
        return False
    second_negated, second_asserted = _find_negated_stems(second, negation, first)
    if first_negated.isdisjoint(second_asserted) or first_negated & second_negated:
        return False
    if _reports_failed_operation(first, second, first_negated & second.content_stems):
        return False
    if negation.negates_verb and second_negated.isdisjoint(first_asserted):
        return False  # `does not eat meat` and `meat is not eaten`
    # `no hearing problems` negates a deficit, but `absent or small thumb` lists two.
    negates_deficit = first_negation.deficit_stems & first_negated and "absent" not in first.tokens
    if negation.deficit_stems - first.content_stems and not negates_deficit:
        return False
    first_stems, second_stems = first_negated | first_asserted, second_negated | second_asserted
    min_length = min(len(first_stems), len(second_stems))
    return len(first_stems & second_stems) >= _MIN_SHARED_FRACTION * min_length


def has_negation_conflict(
    first: Phrase, first_negation: Negation, second: Phrase, second_negation: Negation
) -> bool:
    """Return whether either phrase negates a word that the other asserts."""
    if _negates_asserted_word(first, first_negation, second, second_negation):
        return True
    return _negates_asserted_word(second, second_negation, first, first_negation)
