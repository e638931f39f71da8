"""The scan of a column of numbers, in any common spelling.

Most numbers are *plain* and cost one pass: they are bare (`-12.5`), or in their column's usual spelling (`$1,200.50`).
The *odd* ones (`$1,200`, `5 %`) are taken apart into a frame with a row for each: its `row` in the block, the fields of
its Affix, its `digits`, whether the marks `.` and `,` each read them, and its plain `text`. One that both marks read in
different ways (`1.234`) `is_ambiguous`, and its text is that of a fraction until the column's mark is settled.
"""

from typing import Any

import polars as pl

from rowsift.batches import Cells
from rowsift.series import (
    filled,
    half_width,
    mask_of,
    matches,
    nulls,
    only_where,
    per_distinct,
    spread_sample,
    with_rows,
)
from rowsift.values.currencies import accepts
from rowsift.values.digits import as_decimals, as_floats, is_wide, largest, places_of, plain_spelling
from rowsift.values.evidence import ColumnSettings, Conventions, Evidence, Marked, Parsed, ParseFailure, Places
from rowsift.values.number_spellings import (
    DASH_FOR_ZERO,
    DIGITS_PART,
    LIKE_A_NUMBER,
    digits_pattern,
    plain_pattern,
    read_affix,
)
from rowsift.values.rejects_conventions import MIXED_CURRENCIES, MIXED_PERCENT, NO_DECIMAL_MARK, NOT_IN, STORED_OR_TYPED
from rowsift.values.usual_spelling import UsualSpelling, usual_spelling
from rowsift.values.vocabulary import FAILED_FORMULAS

_PROBE_ROWS = 200
_NEARLY_ALL = 0.95
_ROWS_WORTH_A_PATTERN = 1000
_PADDED = r"^[^\d.,]*[0０]\d|^[+][0-9]+$"
_NO_SIGN = 'is ambiguous: set negative to "CR" or "DR" to say whether CR or DR is the negative one'
_AFFIX_SCHEMA = {
    "is_negative": pl.Boolean,
    "is_percent": pl.Boolean,
    "currency": pl.String,
    "side": pl.String,
    "owns_leading_point": pl.Boolean,
    "last_mark": pl.String,
    "length_before": pl.Int64,
    "length_around": pl.Int64,
}


class NumberScan:
    """A block of integers, decimals, amounts or floats."""

    def __init__(self, text: pl.Series, options: ColumnSettings, *, all_odd: bool = False) -> None:
        self._text = text
        self._options = options
        self.evidence = Evidence(blocks=1)
        self._integers: pl.Series | None = None
        # What is known of the plain numbers.
        self._plain_mark = "."
        self._plain_currency = ""
        self._most_places = 0
        self._has_even_places = False

        if all_odd or options.get("negative", "").startswith("not "):
            self._plain = nulls(len(text))
        elif options.type == "integer":
            self._plain = self._scan_integers()
        else:
            self._plain = self._scan_fractions()
        self.evidence.numbers.count = self._plain.count()

        self._odd: pl.DataFrame | None = None
        if self._plain.count() < text.count():
            self._odd = self._scan_odd((text.is_not_null() & self._plain.is_null()).arg_true())
        self._compare_with_saved_mark()

    # Plain numbers. Each scan returns their text with a point for the mark, and null for the other rows.

    def _scan_integers(self) -> pl.Series:
        integers = self._text.cast(pl.Int64, strict=False)
        # As text, whatever starts with a zero or a sign is less than "1".
        lowest = self._text.min()
        if isinstance(lowest, str) and lowest < "1":
            rows = ((self._text < "1") & integers.is_not_null()).arg_true()
            respelled = rows.filter(self._text[rows].str.contains("^(?:0[0-9]|[+]|-0)"))
            integers = only_where(integers, ~mask_of(len(integers), respelled))
            self.evidence.numbers.zeros = int((integers[rows] == 0).sum())
        self._integers = integers
        self.evidence.numbers.bare_wholes = integers.count() - self.evidence.numbers.zeros
        are_all_plain = integers.count() == self._text.count()
        return self._text if are_all_plain else only_where(self._text, integers.is_not_null())

    def _scan_fractions(self) -> pl.Series:
        sample = spread_sample(self._text, _PROBE_ROWS)
        plain_counts = {mark: int(matches(sample, plain_pattern(mark)).sum()) for mark in ".,"}
        if len(self._text) >= _ROWS_WORTH_A_PATTERN:
            usual = usual_spelling(sample, self._options)
            if usual and matches(sample, usual.pattern).sum() > _NEARLY_ALL * max(plain_counts.values()):
                return self._scan_usual(usual)
        if plain_counts[","] > plain_counts["."]:
            self._plain_mark = ","
        plain = only_where(self._text, matches(self._text, plain_pattern(self._plain_mark)))
        self._measure_plain(plain)
        return plain.str.replace(",", ".", literal=True) if self._plain_mark == "," else plain

    def _scan_usual(self, usual: UsualSpelling) -> pl.Series:
        """Where nearly every value has the same places and currency, as prices do, there is nothing to measure."""
        evidence = self.evidence.numbers
        plain = usual.plain_text(self._text)
        if not plain.count():
            return plain
        self._plain_currency, self._plain_mark, self._most_places = usual.form
        self._has_even_places = True
        evidence.marks[Marked(self._plain_currency, self._plain_mark)] = plain.count()
        if self._plain_currency:
            evidence.currencies[self._plain_currency] = plain.count()
        evidence.zeros = int((plain == "0." + "0" * self._most_places).sum())
        evidence.fewest_places.add(self._most_places)
        evidence.most_places.add(Places(self._plain_currency, self._most_places))
        return plain

    def _measure_plain(self, plain: pl.Series) -> None:
        evidence = self.evidence.numbers
        places = places_of(plain, self._plain_mark)
        wholes = plain.count() - places.count()
        fewest_places = 0 if wholes else places.min()
        self._most_places = largest(places)
        self._has_even_places = fewest_places == self._most_places
        if isinstance(fewest_places, int):
            evidence.fewest_places.add(fewest_places)
        if wholes:
            evidence.zeros = int((plain == "0").sum())
            evidence.bare_wholes = wholes - evidence.zeros
        if self._most_places:
            self._count_zeros(self._most_places)

        marked = Marked("", self._plain_mark)
        if self._most_places >= 3 and (places == 3).any():
            is_ambiguous = matches(plain, f"-?[1-9][0-9]{{0,2}}[{self._plain_mark}][0-9]{{3}}")
            if is_ambiguous.any():
                evidence.ambiguous[marked] = int(is_ambiguous.sum())
                evidence.ambiguous_ending_in_zero = int((is_ambiguous & plain.str.ends_with("0")).sum())
                places = only_where(places, ~is_ambiguous)
        if places.count():
            evidence.marks[marked] = places.count()
        evidence.most_places.add(Places("", largest(places)))
        evidence.wide = is_wide(plain, self._plain_mark)

    def _count_zeros(self, places: int) -> None:
        """Count the zeros that are written as `0.00`. They only matter where the profile is silent on percentages."""
        if self._options.type != "money" and self._options.get("percent") is None:
            self.evidence.numbers.zeros += int((self._text == "0" + self._plain_mark + "0" * places).sum())

    def _compare_with_saved_mark(self) -> None:
        saved = self._options.get("decimal_mark_by_default")
        if saved is None:
            return
        evidence = self.evidence.numbers
        evidence.marks_as_saved = sum(count for shown, count in evidence.marks.items() if shown.mark == saved)
        evidence.marks_against_saved = evidence.marks.total() - evidence.marks_as_saved

    # Odd numbers

    def _scan_odd(self, rows: pl.Series) -> pl.DataFrame | None:
        text = half_width(self._text[rows])
        is_likely = matches(text, LIKE_A_NUMBER)
        if self._options.type == "money" and not is_likely.all():
            zeros = (~is_likely & text.str.contains(DASH_FOR_ZERO)).arg_true()
            text = with_rows(text, zeros, text[zeros].str.replace(DASH_FOR_ZERO, "${before}0${after}"))
            is_likely |= mask_of(len(text), zeros)

        odd = None
        if is_likely.any():
            odd = self._without_affixes(rows.filter(is_likely), text.filter(is_likely))
        if odd is None or len(odd) < len(rows):
            self.evidence.errors = int(matches(text, FAILED_FORMULAS).sum())
        if odd is None or odd.is_empty():
            return None
        odd = _with_plain_text(self._with_readings(odd))
        self._count_odd(odd)
        return odd

    def _without_affixes(self, rows: pl.Series, text: pl.Series) -> pl.DataFrame:
        """The numbers whose affix can be read, with its fields and the digits that are left."""
        templates = text.str.replace(DIGITS_PART, "#")
        odd = per_distinct(templates, self._affix_fields, _AFFIX_SCHEMA).with_columns(row=rows, whole=text)
        length = pl.col("whole").str.len_chars().cast(pl.Int64) - pl.col("length_around")
        odd = odd.drop_nulls("currency").with_columns(digits=pl.col("whole").str.slice("length_before", length))
        if odd["last_mark"].count():
            odd = odd.with_columns(digits=pl.col("digits") + pl.col("last_mark").fill_null(""))
        return odd.drop("whole", "length_before", "length_around", "last_mark")

    def _affix_fields(self, template: str) -> tuple[object, ...] | None:
        affix = read_affix(template, self._options.type == "money", self._options.get("currency"))
        if affix is None:
            return None
        negative = self._options.get("negative", "")
        if negative and _is_negative_side(affix.side, negative):
            affix = affix._replace(is_negative=not affix.is_negative)
        return (*affix, template.index("#"), len(template) - 1)

    def _with_readings(self, odd: pl.DataFrame) -> pl.DataFrame:
        """The numbers that some decimal mark reads, with a column for each mark that says whether it does."""
        kind = self._options.type
        owns_point = pl.col("owns_leading_point")
        digits = pl.when(owns_point).then(pl.col("digits").str.strip_prefix(".")).otherwise("digits")
        starts_with_digit = pl.col("digits") >= "0"
        is_allowed = owns_point.is_not_null() | starts_with_digit
        if kind in ("integer", "money"):
            is_allowed &= ~pl.col("is_percent")
        # A spreadsheet turns long codes into 1.23457E+15, so a whole number takes no exponent.
        patterns = {mark: digits_pattern(mark, allows_exponent=kind != "integer") for mark in ".,"}
        readings = {mark: digits.str.contains(f"^{pattern}$") & is_allowed for mark, pattern in patterns.items()}
        odd = odd.with_columns(digits=digits, **readings).filter(pl.col(".") | pl.col(","))
        has_mark = pl.col("digits").str.contains_any([".", ","])
        return odd.with_columns(is_ambiguous=pl.col(".") & pl.col(",") & has_mark)

    def _count_odd(self, odd: pl.DataFrame) -> None:
        evidence = self.evidence.numbers
        has_free_scale = self._options.type != "integer" and self._options.get("scale") is None
        groups = odd.with_columns(
            places=places_of(odd["text"]).fill_null(0) if has_free_scale else 0,
            shows_mark=pl.col(".") != pl.col(","),
        ).group_by("currency", "side", "by_comma", "is_ambiguous", "shows_mark", "is_percent", maintain_order=True)
        counts = groups.agg(
            count=pl.len(),
            most_places=pl.col("places").max(),
            fewest_places=pl.col("places").min(),
        )
        for group in counts.iter_rows(named=True):
            self._count_group(group, has_free_scale=has_free_scale)

        if evidence.ambiguous:
            evidence.ambiguous_ending_in_zero += int((odd["is_ambiguous"] & odd["digits"].str.ends_with("0")).sum())
        evidence.wide += has_free_scale and is_wide(odd["text"])
        evidence.padded += int(self._text[odd["row"]].str.contains(_PADDED).sum())
        # As text, every spelling of zero is less than "0.1".
        small = odd.filter(pl.col("text").is_between(pl.lit("0"), pl.lit("0.1")) & ~pl.col("is_percent"))["text"]
        evidence.zeros += int(matches(small, "[0.]+").sum())
        evidence.bare_wholes -= int((small == "0").sum())

    def _count_group(self, group: dict[str, Any], *, has_free_scale: bool) -> None:
        evidence = self.evidence.numbers
        count = group["count"]
        marked = Marked(group["currency"], "," if group["by_comma"] else ".")
        evidence.count += count
        if group["is_ambiguous"]:
            evidence.ambiguous[marked] += count
        elif group["shows_mark"]:
            evidence.marks[marked] += count
        elif not group["is_percent"]:
            evidence.bare_wholes += count
        if group["currency"]:
            evidence.currencies[group["currency"]] += count
        if group["side"]:
            evidence.sides[group["side"]] += count
        if group["is_percent"]:
            evidence.percents += count
        if has_free_scale:
            evidence.fewest_places.add(group["fewest_places"])
        # The three digits of an ambiguous value count once its mark is known.
        if has_free_scale and (group["is_percent"] or not group["is_ambiguous"]):
            evidence.most_places.add(Places(group["currency"], group["most_places"]))

    # Finishing

    def finish(self, conventions: Conventions) -> Parsed:
        """The values, and the faults of those that these conventions do not read."""
        if self._needs_second_look(conventions):
            return NumberScan(self._text, self._options, all_odd=True).finish(conventions)
        rows = nulls(0, pl.UInt32)
        odd_text = nulls(0)
        faults: dict[str, ParseFailure] = {}
        if self._odd is not None:
            odd_text, faults = _OddReading(self._odd, self._options, conventions, len(self._text)).result()
            rows = self._odd["row"].filter(odd_text.is_not_null())
            odd_text = odd_text.drop_nulls()
        if self._options.type == "integer":
            return Parsed(self._as_integers(rows, odd_text), faults)
        parsed = self._as_fractions(rows, odd_text, conventions.scale)
        return Parsed(parsed.cells, {**faults, **parsed.faults})

    def _needs_second_look(self, conventions: Conventions) -> bool:
        """Whether some of the plain numbers are not what they seem under these conventions."""
        if not self._plain.count():
            return False
        if conventions.unmarked_are_foreign or not accepts(conventions.currency, self._plain_currency):
            return True
        if conventions.percent == "unsettled":
            return True
        if conventions.percent == "always":
            is_zero = matches(self._plain.drop_nulls(), "[0.]+")
            return not is_zero.all() or conventions.mark not in (None, self._plain_mark)
        has_open_values = (
            Marked("", self._plain_mark) in self.evidence.numbers.ambiguous and not conventions.mark_is_sure
        )
        return self._most_places > 0 and (conventions.mark != self._plain_mark or has_open_values)

    def _as_integers(self, rows: pl.Series, odd_text: pl.Series) -> Cells:
        integers = nulls(len(self._text), pl.Int64) if self._integers is None else self._integers
        if rows.is_empty():
            return Cells(integers, self._plain)
        wholes = odd_text.str.replace(r"\.0+$", "").cast(pl.Int64, strict=False)
        rows = rows.filter(wholes.is_not_null())
        wholes = wholes.drop_nulls()
        return Cells(with_rows(integers, rows, wholes), with_rows(self._plain, rows, wholes.cast(pl.String)))

    def _as_fractions(self, rows: pl.Series, odd_text: pl.Series, scale: int) -> Parsed:
        text = with_rows(self._plain, rows, odd_text)
        if self._options.type == "float":
            return as_floats(text)
        odd_places = places_of(odd_text)
        is_at_scale = self._has_even_places and self._most_places == scale and odd_places.eq_missing(scale).all()
        keeps_text = is_at_scale or self._options.get("scale") is None
        return as_decimals(text, scale, most_places=max(self._most_places, largest(odd_places)), keeps_text=keeps_text)


def _is_negative_side(side: str, negative: str) -> bool:
    """Whether an amount marked CR, DR or neither is negative, by the column's `negative`."""
    if negative.startswith("not "):
        return side != negative.removeprefix("not ")
    return side == negative


def _with_plain_text(odd: pl.DataFrame) -> pl.DataFrame:
    """The odd numbers with their `text`, and whether that was read `by_comma`."""
    by_comma = ~odd["."] | (odd["is_ambiguous"] & odd["digits"].str.contains(",", literal=True))
    text = nulls(len(odd))
    for mark, is_read_by_it in ((",", by_comma), (".", ~by_comma)):
        text = with_rows(text, is_read_by_it.arg_true(), plain_spelling(odd.filter(is_read_by_it), mark))
    return odd.with_columns(by_comma=by_comma, text=text)


class _OddReading:
    """The odd numbers of a block, read by settled conventions. Each number has one fault at the most."""

    def __init__(self, odd: pl.DataFrame, options: ColumnSettings, conventions: Conventions, height: int) -> None:
        self._odd = odd
        self._options = options
        self._conventions = conventions
        self._height = height
        self._is_good = filled(len(odd), True)
        self._faults: dict[str, ParseFailure] = {}

    def result(self) -> tuple[pl.Series, dict[str, ParseFailure]]:
        """Each number's plain text or null, and the faults by rule."""
        self._refuse_other_currencies()
        self._refuse_by_percent()
        if self._options.get("negative") is None:
            self._refuse("negative", self._odd["side"] != "", "CR or DR: which is negative?", _NO_SIGN)
        return self._read_by_mark(), self._faults

    def _refuse(self, rule: str, where: pl.Series, problem: str, reason: str) -> None:
        is_refused = where & self._is_good
        if is_refused.any():
            self._faults[rule] = ParseFailure(
                mask_of(self._height, self._odd["row"].filter(is_refused)), problem, reason
            )
            self._is_good &= ~is_refused

    def _refuse_other_currencies(self) -> None:
        currency = self._conventions.currency
        marks = self._odd["currency"]
        foreign = [mark for mark in marks.unique() if not accepts(currency, mark)]
        if self._conventions.unmarked_are_foreign:
            foreign.append("")
        if foreign:
            reason = f"{NOT_IN} {currency}" if currency else MIXED_CURRENCIES
            self._refuse("currency", marks.is_in(foreign), "another currency", reason)

    def _refuse_by_percent(self) -> None:
        percent = self._conventions.percent
        if percent == "optional":
            return
        is_percent = self._odd["is_percent"]
        is_chosen = self._options.get("percent") is not None
        if percent == "always":
            lacks_sign = ~is_percent & ~matches(self._odd["text"], "[0.]+")
            reason = "has no % sign, but the column holds percentages" if is_chosen else MIXED_PERCENT
            self._refuse("percent", lacks_sign, "no % sign", reason)
        elif percent == "never":
            reason = "has a % sign, but the column holds plain numbers" if is_chosen else MIXED_PERCENT
            self._refuse("percent", is_percent, "an unexpected % sign", reason)
        else:
            self._refuse("percent", filled(len(is_percent), True), "percentages or not?", MIXED_PERCENT)

    def _read_by_mark(self) -> pl.Series:
        odd = self._odd
        mark = self._conventions.mark
        is_ambiguous = odd["is_ambiguous"]
        has_no_mark = odd["."] & odd[","] & ~is_ambiguous
        is_readable = odd[mark] if mark else has_no_mark
        is_open = is_ambiguous if mark else ~has_no_mark
        if self._conventions.mark_is_sure:
            is_open = filled(len(odd), False)

        reason = NO_DECIMAL_MARK
        if self._conventions.point_is_native:
            is_stored = matches(odd["digits"], r"[0-9]+\.[0-9]+") & ~is_ambiguous
            is_readable |= is_stored
            is_open = (is_open | is_ambiguous) & ~is_stored
            if self._options.get("decimal_mark"):
                reason = STORED_OR_TYPED
        self._refuse("decimal_mark", is_open, "ambiguous decimal mark", reason)

        is_read = self._is_good & is_readable
        thousands = (is_read & is_ambiguous & (odd["by_comma"] != (mark == ","))).arg_true()
        return with_rows(only_where(odd["text"], is_read), thousands, plain_spelling(odd[thousands], mark or "."))
