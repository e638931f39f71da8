"""Which signs and codes surely mean the same currency. A *mark* is either, as written beside an amount."""

from collections import Counter
from collections.abc import Collection, Mapping

from rowsift.values.vocabulary import CURRENCY_SIGNS


def _codes(mark: str) -> tuple[str, ...]:
    return CURRENCY_SIGNS.get(mark, (mark.upper(),))


def _is_shared(mark: str) -> bool:
    """Whether several currencies use this sign, as they do `$`."""
    return len(_codes(mark)) > 1


def accepts(currency: str | None, mark: str | None) -> bool:
    """Whether an amount marked `mark` belongs in a column of `currency`. One whose mark is empty always does."""
    if not mark or not currency:
        return mark == ""
    if _is_shared(currency):
        # Nothing says which dollar a column of $ is in, so no named one is known to belong there.
        return _codes(mark) == _codes(currency)
    if mark == "$" and currency.endswith("$"):
        # Whoever writes C$ for one dollar writes $ for another.
        return False
    return mark == currency or _codes(currency)[0] in _codes(mark)


def _surely_means(mark: str, currency: str, all_marks: Collection[str]) -> bool:
    """Whether the mark means this currency, in a column that has all these marks."""
    if not accepts(currency, mark):
        return False
    if not _is_shared(mark) or _is_shared(currency):
        return True
    # A code is written to tell one dollar from another, but Rs and ₹ are used alike unless other rupees are about.
    rivals = {_codes(other) for other in all_marks if not _is_shared(other) and _codes(other)[0] in _codes(mark)}
    return currency in CURRENCY_SIGNS and len(rivals) == 1


def commonest(counts: Mapping[str, int]) -> str | None:
    """The currency that most of these marks surely mean, spelled so that it accepts none of the others.

    None if there are no marks, or on a tie.
    """
    currency_of_group = {
        frozenset(mark for mark in counts if _surely_means(mark, currency, counts)): currency
        for currency in sorted(counts)
    }
    sizes = Counter({group: sum(counts[mark] for mark in group) for group in currency_of_group})
    if not sizes:
        return None
    group, size = sizes.most_common(1)[0]
    if list(sizes.values()).count(size) > 1:
        return None

    return _spelling_that_accepts(group, currency_of_group[group], counts)


def _spelling_that_accepts(group: frozenset[str], currency: str, all_marks: Collection[str]) -> str | None:
    """The currency as it is, or else its sign, whichever accepts this group of marks and no other."""
    signs = [sign for sign, codes in CURRENCY_SIGNS.items() if codes == _codes(currency)]
    for spelling in (currency, *signs):
        if group == {mark for mark in all_marks if accepts(spelling, mark)}:
            return spelling
    return None
