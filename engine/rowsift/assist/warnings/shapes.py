"""Values that are off their column's usual shape."""

import re
from collections import Counter

import polars as pl

from rowsift.assist.suggest.hints import hints
from rowsift.assist.suggest.proposal import Proposal
from rowsift.assist.suggest.words import WITH_UNIT, unit_named
from rowsift.assist.warnings.observed import Observed, such_as
from rowsift.rules.shapes import BARE_NUMBER, UNGARBLED, WHOLE_NUMBER, WORDS
from rowsift.series import all_bytes, matches

_NEARLY_ALL = 0.9
_USUAL_SHARE, _MOST_SHAPES = 0.05, 3
_LONGEST = 40
_RUNS = re.compile(r"[0-9]+|[^\W\d_]+|.", re.DOTALL)
_SIGN = re.compile(r"[^\w\s.,;:'’\"&/()!?+–-]|[\d_]")
_SIGN_IN_WORD = re.compile(r"[a-z]{2}[\d#$%*^~]|[A-Za-z][\d#$%*^~][a-z]|(?<!\d)[\d#$%*^~](?!st|nd|rd|th)[a-z]{2}")
_MANY_CODES, _LONGEST_CODE = 8, 5
_CASES = {r"\p{Lu}": str.isupper, r"\p{Ll}": str.islower}

Counts = list[tuple[str, int]]


def with_shape(proposal: Proposal, column: Observed, flagged: set[str], vouched: set[str]) -> Proposal:
    """`flagged` values have a warning already, and `vouched` ones are known to be right."""
    if proposal.column.get("pattern"):
        return proposal
    if column.type == "decimal" and "count" in hints(column.name):
        return _warned(proposal, column.counts, WHOLE_NUMBER, "with a fraction", set(), 0.03)
    if column.type != "text":
        return proposal
    if not proposal.question and not column.is_short_list and (usual := _usual_pattern(column.studied, vouched)):
        pattern = "|".join([usual, *(_escaped(word) for word in column.placeholders if word not in flagged)])
        return _warned(proposal, column.value_counts, pattern, "off the usual shape", flagged, 1 - _NEARLY_ALL)
    if _has_stray_signs(column.studied, vouched):
        return _warned(proposal, column.value_counts, WORDS, "with a digit or sign", flagged, 1 - _NEARLY_ALL)
    if all_bytes(column.counts["value"]).isascii():
        return proposal
    return _warned(proposal, column.value_counts, UNGARBLED, "garbled by decoding", flagged, 1)


def with_units(proposal: Proposal, column: Observed) -> Proposal:
    if column.type != "text" or proposal.column.get("pattern") or not _has_loose_units(column.studied):
        return proposal
    return _warned(proposal, column.counts, BARE_NUMBER, "with a unit stuck to a number", set(), 1)


def _warned(
    proposal: Proposal, counts: pl.DataFrame, pattern: str, what: str, flagged: set[str], most: float
) -> Proposal:
    odd = counts.filter(~matches(counts["value"], pattern))
    cells = int(odd["count"].sum())
    if cells > most * int(counts["count"].sum()) or odd["value"].is_in(list(flagged)).all():
        return proposal
    return proposal.warning("pattern", pattern, such_as(cells, what, odd["value"][0]))


def _has_loose_units(studied: Counts) -> bool:
    """Whether these are numbers with units on only some, or spelled in several ways. One way throughout is a shape."""
    total = sum(count for _, count in studied)
    bare, with_unit = re.compile(BARE_NUMBER), re.compile(WITH_UNIT)
    spellings: Counter[str] = Counter()
    for value, count in studied:
        if bare.fullmatch(value):
            spellings[""] += count
        elif (found := with_unit.match(value)) and unit_named(found[2]) and not re.fullmatch("[A-Z]", found[2]):
            spellings[found[2].removesuffix("s") or "s"] += count
    with_units = [count for spelling, count in spellings.items() if spelling]
    is_habit = sum(with_units) >= _USUAL_SHARE * total > 0
    return is_habit and spellings.total() >= _NEARLY_ALL * total > max(with_units)


def _has_stray_signs(studied: Counts, vouched: set[str]) -> bool:
    """Whether these are words, and the few digits and signs are inside them. Those in "Route 66" are meant."""
    odd = {value: count for value, count in studied if _SIGN.search(value)}
    if not odd or sum(odd.values()) > (1 - _NEARLY_ALL) * sum(count for _, count in studied):
        return False
    stray = sum(count for value, count in odd.items() if value not in vouched and _SIGN_IN_WORD.search(value))
    # A number that stands alone says nothing either way: it may be a title, or belong in the next column.
    meant = sum(count for value, count in odd.items() if any(map(str.isalpha, value))) - stray
    return stray > max(2 * meant, 1)


def _shape(runs: list[str]) -> str:
    return "".join("9" if "0" <= run[0] <= "9" else "a" if run[0].isalnum() else run for run in runs)


def _usual_pattern(studied: Counts, vouched: set[str]) -> str | None:
    """Only codes and measures have a shape. Names, prose and paths vary by nature."""
    if not studied:
        return None
    total = sum(count for _, count in studied)
    coded = [(value, count) for value, count in studied if len(value) <= _LONGEST and re.search("[0-9]", value)]
    if not coded or sum(count for _, count in coded) < _NEARLY_ALL * total:
        return _letter_code(studied, vouched)
    members: dict[str, list[tuple[list[str], int]]] = {}
    sizes: Counter[str] = Counter()
    known = set()
    for value, count in studied:
        shape = _shape(runs := _RUNS.findall(value[: 2 * _LONGEST]))
        members.setdefault(shape, []).append((runs, count))
        sizes[shape] += count
        if value in vouched:
            known.add(shape)
    usual = [shape for shape, size in sizes.most_common() if size >= _USUAL_SHARE * total or shape in known]
    odd = total - sum(sizes[shape] for shape in usual)
    if not 0 < len(usual) <= _MOST_SHAPES or any("a a" in shape or shape[0] == "/" for shape in usual):
        return None
    # Where there are several usual shapes, a rare one is likelier to be one more.
    if odd > (1 - _NEARLY_ALL) * total / len(usual) ** 3:
        return None
    return "|".join(_pattern_of(shape, members[shape], vouched) for shape in usual)


def _letter_code(studied: Counts, vouched: set[str]) -> str | None:
    """As for states and currencies: many values, all of one length and case."""
    if not 1 < len(studied[0][0]) <= _LONGEST_CODE or not studied[0][0].isalpha():
        return None
    pattern = _letters(Counter(dict(studied)), vouched)
    return pattern if pattern.startswith(tuple(_CASES)) and pattern.endswith("}") else None


def _pattern_of(shape: str, members: list[tuple[list[str], int]], vouched: set[str]) -> str:
    right = [runs for runs, _ in members if "".join(runs) in vouched]
    pieces = []
    for at, kind in enumerate(shape):
        runs: Counter[str] = Counter()
        for member, count in members:
            runs[member[at]] += count
        known = {member[at] for member in right}
        is_measure = shape[at + 1 : at + 3] == " a" or shape[at + 1 : at + 2] in ("%", ".")
        pieces.append(
            _digits(runs, known, is_measure)
            if kind == "9"
            else _letters(runs, known)
            if kind == "a"
            else _escaped(kind)
        )
    return "".join(pieces)


def _fixed_length(runs: Counter[str], known: set[str]) -> int | None:
    lengths: Counter[int] = Counter()
    for run, count in runs.items():
        lengths[len(run)] += count
    length, count = lengths.most_common(1)[0]
    return length if count >= _NEARLY_ALL * runs.total() and all(len(run) == length for run in known) else None


def _digits(runs: Counter[str], known: set[str], is_measure: bool) -> str:
    length = _fixed_length(runs, known)
    if not length:
        return r"\d+"
    is_padded = sum(count for run, count in runs.items() if run[0] == "0") >= _USUAL_SHARE * runs.total()
    if is_padded and length > 1:
        return rf"\d{{{length}}}"
    # Numbers that count up from 1 have shorter ones of every length.
    counts_up = {len(run) for run in runs} >= set(range(1, length))
    is_open = length < 3 or is_measure or counts_up or _run_over(runs, length) or _run_over(runs, length - 1)
    return r"\d+" if is_open else rf"\d{{{length}}}"


def _run_over(runs: Counter[str], length: int) -> bool:
    """Whether the numbers go on from this many digits to one more, as amounts do from 980 to 1020."""
    starts: Counter[tuple[int, str]] = Counter()
    for run, count in runs.items():
        starts[len(run), run[0]] += count
    below, above = (sum(n for (size, _), n in starts.items() if size == one) for one in (length, length + 1))
    high, low = starts[length, "8"] + starts[length, "9"], starts[length + 1, "1"]
    return low > max(0.7 * above, 1) and high > max(0.04 * below if below > above else 0.3 * below, 1)


def _letters(runs: Counter[str], known: set[str]) -> str:
    word, count = runs.most_common(1)[0]
    if count >= _NEARLY_ALL * runs.total() and len(word) > 1:
        forms = {word, *known, *(run for run in runs if run.removesuffix("s") == word.removesuffix("s"))}
        forms.update(run for run, count in runs.items() if count >= _USUAL_SHARE * runs.total())
        return word if len(forms) == 1 else f"(?:{'|'.join(sorted(forms))})"
    length = _fixed_length(runs, known) if len(runs) >= _MANY_CODES else None
    repeat = f"{{{length}}}" if length else "+"
    for letter, has_case in _CASES.items():
        in_case = sum(count for run, count in runs.items() if has_case(run))
        if in_case >= _NEARLY_ALL * runs.total() and all(map(has_case, known)):
            return letter + repeat
    return r"\p{L}" + repeat


def _escaped(text: str) -> str:
    return re.sub(r"[\\.+*?()|\[\]{}^$]", r"\\\g<0>", text)
