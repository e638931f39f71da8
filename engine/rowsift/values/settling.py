"""From a file's evidence to the conventions by which its values are read."""

import re
from collections import Counter
from dataclasses import replace
from itertools import islice

from rowsift.values.currencies import IN_THOUSANDTHS, accepts, commonest
from rowsift.values.evidence import Conventions, Evidence, FileEvidence, FormatEvidence, ParseContext, facts
from rowsift.values.numbers import MAX_SCALE

# "1.234" takes the column's mark only if this share of the values that show one agree.
_AGREEMENT = 0.95
_SHARE_TO_OVERRULE = 0.2
_DAYS_OF_A_RUN = 5
_ENDS_IN_OFFSET = re.compile(r"[T ].*(?:Z|[-+][0-9:]+)$")


def settle_nothing(case: ParseContext, survey: FormatEvidence) -> Conventions:
    return Conventions()


def settle_numbers(case: ParseContext, survey: FormatEvidence) -> Conventions:
    file = survey.file(case.source)
    usual = commonest(dict(facts(survey.columns[case.name], "currency")))
    currency = case.options.get("currency") or file.rulings.by_column.get((case.name, "currency"), usual)
    conventions = Conventions(
        currency=currency if any(facts(case.here, "currency")) else None, scale=_scale(case, survey, currency)
    )
    ambiguous = any(facts(case.here, "ambiguous"))
    if not ambiguous and not any(facts(case.here, "mark")):
        return conventions
    mark, sure = _mark(case, file, currency)
    native = (file.numbers == "typed" or file.rulings.stores_numbers) and mark != "."
    return replace(conventions, mark=mark, mark_is_sure=sure and ambiguous, point_is_native=native)


def _marks(evidence: Evidence, currency: str | None = None) -> Counter[str]:
    marks: Counter[str] = Counter()
    for its_currency, mark, count in facts(evidence, "mark"):
        if currency is None or accepts(currency, its_currency):
            marks[mark] += count
    return marks


def _mark(case: ParseContext, file: FileEvidence, currency: str | None) -> tuple[str | None, bool]:
    """The decimal mark, and whether it is sure enough to read "1.234" by."""
    if chosen := case.options.get("decimal_mark"):
        return chosen, True
    is_doubted = file.rulings.doubts(case, "decimal_mark")
    if not is_doubted and (shown := file.rulings.by_header.get((case.header, "decimal_mark"))):
        return shown, True
    usual = None if file.numbers == "unknown" else "."
    own = file.columns[case.name]
    marks = _marks(own, currency) or _marks(file.typed)
    is_by_untyped = not marks
    if not (marks := marks or _marks(file.untyped())):
        return usual, usual is not None and not _has_odd_thousandths(own)
    if marks["."] == marks[","]:
        return usual, False
    mark, count = marks.most_common(1)[0]
    # In a rejects file, the values that show a mark may be there for having the wrong one.
    if is_doubted or (not _marks(own, currency) and any(key == "decimal_mark" for _, key in file.rulings.by_column)):
        return mark, False
    if usual and mark != usual:
        # Against the format's habit, a typo such as $45,00 is no proof, and nor are answers such as "1,3".
        is_outnumbered = 2 * count <= sum(times for *_, times in facts(own, "ambiguous"))
        may_be_lists = is_by_untyped and all(places < 2 for _, places, _ in facts(file.untyped(), "places"))
        if is_outnumbered or may_be_lists:
            return mark, False
    return mark, count >= _AGREEMENT * marks.total()


def _has_odd_thousandths(evidence: Evidence) -> bool:
    """Whether there are amounts like 1.234 €, which is more often over a thousand euros than a little over one."""
    return any(
        currency and mark == "." and currency not in IN_THOUSANDTHS
        for currency, mark, _ in facts(evidence, "ambiguous")
    )


def _scale(case: ParseContext, survey: FormatEvidence, currency: str | None) -> int:
    if case.options.type in ("integer", "float"):
        return 0
    if (chosen := case.options.get("scale")) is not None:
        return int(chosen)
    everywhere = case.one_dtype or case.compared or case.here["wide",]
    evidence = survey.columns[case.name] if everywhere else case.here
    scale = max((places for mark, places, _ in facts(evidence, "places") if accepts(currency, mark)), default=0)
    if scale >= 3 or not any(facts(evidence, "ambiguous")):
        return min(scale, MAX_SCALE)
    if everywhere:
        return 3 if _any_file_has_thousandths(case, survey, currency) else scale
    return 3 if _has_thousandths(case, survey.file(case.source), case.here, currency) else scale


def _has_thousandths(case: ParseContext, file: FileEvidence, evidence: Evidence, currency: str | None) -> bool:
    """Whether a value like "1.234" is a fraction in this file."""
    marks = {mark for _, mark, _ in facts(evidence, "ambiguous")}
    return bool(marks) and _mark(case, file, currency)[0] in marks


def _any_file_has_thousandths(case: ParseContext, survey: FormatEvidence, currency: str | None) -> bool:
    """Every block asks this. Files are surveyed in order, so of those searched only the latest can have changed."""

    def has_them(file: FileEvidence) -> bool:
        return _has_thousandths(case, file, file.columns[case.name], currency)

    searches, key = survey.thousandths, (case.name, currency, case.options.get("decimal_mark"))
    searched, found = searches.get(key, (0, False))
    latest, *finished = islice(reversed(survey.files.values()), len(survey.files) - searched)
    found = found or any(map(has_them, finished))
    searches[key] = len(survey.files) - 1, found
    return found or has_them(latest)


def settle_dates(case: ParseContext, survey: FormatEvidence) -> Conventions:
    file = survey.file(case.source)
    own = file.columns[case.name]
    conventions = Conventions(instants=_instants(case, survey))
    if not case.here["ordered",]:
        return conventions
    if (chosen := case.options.get("day_first")) is not None:
        return replace(conventions, day_first=chosen)
    if file.rulings.doubts(case, "day_first"):
        return conventions
    if shown := file.rulings.by_header.get((case.header, "day_first")):
        return replace(conventions, day_first=shown == "day")
    evidence = own if _orders(own) else file.typed if _orders(file.typed) else file.untyped()
    day_first = _order(evidence, case.options.get("day_first_by_default"))
    return replace(conventions, day_first=day_first, year_may_lead=_year_may_lead(own))


def _order(evidence: Evidence, default: bool | None) -> bool | None:
    """Whether the day comes first. One date in the other order shows a mixed column, where no order is safe."""
    if len(orders := _orders(evidence)) != 1:
        return None if orders else default
    day_first = orders.pop()
    if evidence["day_first", day_first] >= _SHARE_TO_OVERRULE * evidence["ordered",]:
        return day_first
    # A few strays overrule neither the saved order nor what looks like the days of one month.
    months, other_months = (
        {month for order, month, _ in facts(evidence, "month") if order == one} for one in (day_first, not day_first)
    )
    is_one_month = default is None and len(other_months) == 1 and len(months) >= _DAYS_OF_A_RUN
    return None if default == (not day_first) or is_one_month else day_first


def _orders(evidence: Evidence) -> set[bool]:
    return {day_first for day_first, _ in facts(evidence, "day_first")}


def _year_may_lead(evidence: Evidence) -> bool:
    """Whether dates like 26-01-15 vary as if their first number were the year."""
    leading = [number for number, _ in facts(evidence, "leading")]
    trailing = [number for number, _ in facts(evidence, "trailing")]
    return bool(leading) and min(leading) > 12 and len(trailing) >= 3 * len(leading) and max(trailing) <= 31


def _instants(case: ParseContext, survey: FormatEvidence) -> str:
    if case.options.type != "datetime":
        return "naive"
    evidence = survey.columns[case.name] if case.one_dtype or case.compared else case.here
    given = case.options.get("timezone")
    is_mixed = evidence["zoned",] and evidence["naive",] and not given
    if not case.compared and (evidence["nanoseconds",] or is_mixed):
        return "text"
    bound_has_offset = any(_ENDS_IN_OFFSET.search(case.options.get(key, "")) for key in ("min", "max"))
    return "zoned" if given or evidence["zoned",] or bound_has_offset else "naive"
