"""Numbers in any common spelling, rewritten as plain digits and then typed without rounding."""

from collections import Counter
from decimal import Decimal

import polars as pl

from rowsift.batches import Cells
from rowsift.series import filled, half_width, mask_of, matches, nulls, only_where, per_distinct, with_rows
from rowsift.values.currencies import DASH_FOR_ZERO, accepts, read_affix
from rowsift.values.digits import GAPS, other_mark, places_of, rewritten
from rowsift.values.evidence import Conventions, Evidence, Fault, Options, Parsed
from rowsift.values.rulings import MIXED_CURRENCIES, NOT_IN, STORED_OR_TYPED

DIGITS = 38
MAX_SCALE = 24
_BODY = r"[.,]?[0-9](?:.*[0-9])?(?:\.$)?"
_SHORT_AFFIX = "[^0-9]{0,9}"
_AFFIX = {
    "negative": pl.Boolean,
    "percent": pl.Boolean,
    "currency": pl.String,
    "eats_point": pl.Boolean,
    "last_mark": pl.String,
    "before": pl.Int64,
    "around": pl.Int64,
}
_NO_MARK = 'is ambiguous: set decimal_mark to "." or "," to say which one starts the fraction'


def _plain(mark: str) -> str:
    """Numbers that need no rewriting, but for their mark. Minus zero does."""
    return f"(?:0|-?[1-9][0-9]*)(?:[{mark}][0-9]+)?|-0[{mark}]0*[1-9][0-9]*"


def _grouped(mark: str, exponent: bool) -> str:
    group = f"[{other_mark(mark)}]"
    thousands = f"[1-9][0-9]{{0,2}}(?:(?:{group}[0-9]{{3}})+|(?:[{GAPS}][0-9]{{3}})+)"
    lakhs = "|[1-9][0-9]?(?:,[0-9]{2})+,[0-9]{3}" if mark == "." else ""
    power = "(?:[eE][+-]?[0-9]{1,3})?" if exponent else ""
    return f"(?:[0-9]+|{thousands}{lakhs})?(?:[{mark}][0-9]*)?{power}"


class NumberScan:
    """Most numbers are plain and cost one pass. The odd ones are taken apart."""

    def __init__(self, text: pl.Series, options: Options, *, all_odd: bool = False) -> None:
        self.text, self.options = text, options
        self.evidence: Evidence = Counter()
        self.integers: pl.Series | None = None
        self.lead, self.places, self.has_even_places = ".", 0, False
        if all_odd:
            self.plain = filled(len(text), False)
        elif options.type == "integer":
            self._scan_integers()
        else:
            self._scan_plain()
        self.odd = self._scan_odd((text.is_not_null() & ~self.plain).arg_true())

    def _scan_integers(self) -> None:
        integers = self.text.cast(pl.Int64, strict=False)
        rows = ((self.text < "1") & integers.is_not_null()).arg_true()
        respelled = rows.filter(self.text[rows].str.contains("^(?:0[0-9]|[+]|-0)"))
        self.plain = integers.is_not_null() & ~mask_of(len(integers), respelled)
        self.integers = only_where(integers, self.plain)

    def _scan_plain(self) -> None:
        top = self.text.head(200)
        if matches(top, _plain(",")).sum() > matches(top, _plain(".")).sum():
            self.lead = ","
        scale = self.options.get("scale")
        if scale and scale != 3 and self._scan_at_scale(scale):
            return
        self.plain = matches(self.text, _plain(self.lead))
        plain = only_where(self.text, self.plain)
        places = places_of(plain, self.lead)
        self.places = _largest(places)
        self.has_even_places = places.min() == self.places and places.count() == plain.count()
        ambiguous = 0
        if (places == 3).any():
            two_readings = matches(plain, f"-?[1-9][0-9]{{0,2}}[{self.lead}][0-9]{{3}}")
            ambiguous, places = int(two_readings.sum()), only_where(places, ~two_readings)
        self.evidence["ambiguous", "", self.lead] = ambiguous
        self.evidence["mark", "", self.lead] = places.count()
        self.evidence["places", "", _largest(places)] = 1
        self.evidence["wide",] = _is_wide(plain, self.lead)

    def _scan_at_scale(self, scale: int) -> bool:
        """If nearly every value has the set number of places, as prices do, there is nothing else to measure."""
        at_scale = f"(?:0|-?[1-9][0-9]*)[{self.lead}][0-9]{{{scale}}}"
        if matches(top := self.text.head(200), at_scale).sum() < 0.95 * top.count():
            return False
        self.plain = matches(self.text, at_scale)
        self.evidence["mark", "", self.lead] = int(self.plain.sum())
        self.places, self.has_even_places = scale * self.plain.any(), True
        return True

    def _scan_odd(self, rows: pl.Series) -> pl.DataFrame | None:
        if rows.is_empty():
            return None
        text = half_width(self.text[rows])
        likely = matches(text, f"{_SHORT_AFFIX}[0-9](?:[0-9.,{GAPS}]*[0-9])?(?:[eE][+-]?[0-9]+)?{_SHORT_AFFIX}")
        kind = self.options.type
        if kind == "money" and not likely.all():
            zeros = (~likely & text.str.contains(DASH_FOR_ZERO)).arg_true()
            text = with_rows(text, zeros, text[zeros].str.replace(DASH_FOR_ZERO, "${before}0${after}"))
            likely |= mask_of(len(text), zeros)
        if not likely.any():
            return None
        rows, text = rows.filter(likely), text.filter(likely)
        odd = per_distinct(text.str.replace(_BODY, "#"), self._affix, _AFFIX).with_columns(row=rows, body=text)
        length = pl.col("body").str.len_chars().cast(pl.Int64) - pl.col("around")
        odd = odd.drop_nulls("currency").with_columns(pl.col("body").str.slice("before", length))
        if odd.is_empty():
            return None
        if odd["last_mark"].count():
            odd = odd.with_columns(body=pl.col("body") + pl.col("last_mark").fill_null(""))
        body = pl.when("eats_point").then(pl.col("body").str.strip_prefix(".")).otherwise("body")
        # A spreadsheet turns long codes into 1.23457E+15, so a whole number takes no exponent.
        allowed = ~pl.col("percent") if kind in ("integer", "money") else pl.lit(True)
        allowed &= pl.col("eats_point").is_not_null() | (pl.col("body") >= "0")
        readings = {mark: body.str.contains(f"^{_grouped(mark, kind != 'integer')}$") & allowed for mark in ".,"}
        odd = odd.with_columns(body=body, **readings).filter(pl.col(".") | pl.col(","))
        both, marked = pl.col(".") & pl.col(","), pl.col("body").str.contains_any([".", ","])
        odd = odd.with_columns(ambiguous=both & marked)
        # An ambiguous value is read for now as a fraction.
        by_comma = ~odd["."] | (odd["ambiguous"] & odd["body"].str.contains(",", literal=True))
        text = nulls(len(odd))
        for mark, chosen in ((",", by_comma), (".", ~by_comma)):
            text = with_rows(text, chosen.arg_true(), rewritten(odd.filter(chosen), mark))
        odd = odd.with_columns(by_comma=by_comma, text=text)
        self._count_odd(odd)
        return odd

    def _affix(self, template: str) -> tuple[object, ...] | None:
        affix = read_affix(template, self.options.type == "money", self.options.get("currency"))
        return affix and (*affix, template.index("#"), len(template) - 1)

    def _count_odd(self, odd: pl.DataFrame) -> None:
        has_free_scale = self.options.type != "integer" and self.options.get("scale") is None
        groups = odd.with_columns(places=places_of(odd["text"]) if has_free_scale else 0).group_by(
            "currency", "by_comma", "ambiguous", shows_mark=pl.col(".") != pl.col(","), maintain_order=True
        )
        counts = groups.agg(pl.len(), pl.col("places").max(), pl.col("percent").any())
        for currency, by_comma, ambiguous, shows_mark, count, places, has_percent in counts.iter_rows():
            self.evidence["currency", currency] += count if currency else 0
            if ambiguous or shows_mark:
                self.evidence["ambiguous" if ambiguous else "mark", currency, "," if by_comma else "."] += count
            # The three digits of an ambiguous value count once its mark is known.
            if has_free_scale and (has_percent or not ambiguous):
                self.evidence["places", currency, places or 0] = 1
        self.evidence["wide",] += has_free_scale and _is_wide(odd["text"])
        self.evidence["padded",] += int(self.text[odd["row"]].str.contains(r"^[^\d.,]*[0０]\d|^[+][0-9]+$").sum())

    def finish(self, conventions: Conventions) -> Parsed:
        two_readings = self.evidence["ambiguous", "", self.lead] and not conventions.mark_is_sure
        if self.places and (conventions.mark != self.lead or two_readings):
            return NumberScan(self.text, self.options, all_odd=True).finish(conventions)
        rows, odd_text, faults = self._finish_odd(conventions)
        rows, odd_text = rows.filter(odd_text.is_not_null()), odd_text.drop_nulls()
        text = only_where(self.text, self.plain)
        if self.options.type == "integer":
            whole = odd_text.str.replace(r"\.0+$", "").cast(pl.Int64, strict=False)
            plain = nulls(len(text), pl.Int64) if self.integers is None else self.integers
            rows, whole = rows.filter(whole.is_not_null()), whole.drop_nulls()
            return Parsed(Cells(with_rows(plain, rows, whole), with_rows(text, rows, whole.cast(pl.String))), faults)
        if self.lead == ",":
            text = text.str.replace(",", ".", literal=True)
        text = with_rows(text, rows, odd_text)
        if self.options.type == "float":
            return _floats(text, faults)
        most_places = max(self.places, _largest(places_of(odd_text)))
        scale = conventions.scale
        is_at_scale = self.has_even_places and self.places == scale and places_of(odd_text).eq_missing(scale).all()
        return _decimals(text, scale, most_places, faults, keeps_text=is_at_scale or self.options.get("scale") is None)

    def _finish_odd(self, conventions: Conventions) -> tuple[pl.Series, pl.Series, dict[str, Fault]]:
        if self.odd is None:
            return pl.Series(dtype=pl.UInt32), pl.Series(dtype=pl.String), {}
        odd, mark, currency = self.odd, conventions.mark, conventions.currency
        ours = odd["currency"].is_in([one for one in odd["currency"].unique() if accepts(currency, one)])
        unmarked = odd["."] & odd[","] & ~odd["ambiguous"]
        settled = odd[mark] if mark else unmarked
        unsure = odd["ambiguous"] if mark else ~unmarked
        if conventions.mark_is_sure:
            unsure = filled(len(odd), False)
        native = filled(len(odd), False)
        if conventions.point_is_native:
            native = matches(odd["body"], r"[0-9]+\.[0-9]+") & ~odd["ambiguous"] & ours
            unsure = (unsure | odd["ambiguous"]) & ~native
        good = ours & settled & ~unsure & ~native
        grouped = (good & odd["ambiguous"] & (odd["by_comma"] != (mark == ","))).arg_true()
        text = with_rows(only_where(odd["text"], good | native), grouped, rewritten(odd[grouped], mark or "."))

        def fault(mask: pl.Series, problem: str, reason: str) -> Fault:
            return Fault(mask_of(len(self.text), odd["row"].filter(mask)), problem, reason)

        is_stored = conventions.point_is_native and self.options.get("decimal_mark")
        foreign = f"{NOT_IN} {currency}" if currency else MIXED_CURRENCIES
        faults = {
            "currency": fault(~ours, "another currency", foreign),
            "decimal_mark": fault(ours & unsure, "ambiguous decimal mark", STORED_OR_TYPED if is_stored else _NO_MARK),
        }
        return odd["row"], text, faults


def _is_wide(text: pl.Series, mark: str = ".") -> bool:
    """Whether some number has so many digits before its mark that it would not fit every scale."""
    room, lengths = DIGITS - MAX_SCALE, text.str.len_bytes()
    return _largest(lengths) > room and _largest(text.str.find(mark, literal=True).fill_null(lengths)) > room


def _largest(numbers: pl.Series) -> int:
    largest = numbers.max()
    return largest if isinstance(largest, int) else 0


def _decimals(text: pl.Series, scale: int, most_places: int, faults: dict[str, Fault], *, keeps_text: bool) -> Parsed:
    if most_places > scale:
        finer = text.str.contains(rf"\.[0-9]{{{scale}}}[0-9]*[1-9]").fill_null(False)
        faults["scale"] = Fault(finer, "too many decimal places", f"has more than {scale} decimal places")
        text = only_where(text, ~finer)
    values = text.cast(pl.Decimal(DIGITS, scale), strict=False)
    if values.null_count() > text.null_count():
        huge = text.is_not_null() & values.is_null()
        faults["type"] = Fault(huge, "", f"has more than {DIGITS - scale} digits before the point")
        text = only_where(text, ~huge)
    return Parsed(Cells(values, text if keeps_text else None), faults)


def _floats(text: pl.Series, faults: dict[str, Fault]) -> Parsed:
    def significant(numbers: pl.Series) -> pl.Series:
        return numbers.str.replace(r"e.*", "").str.replace(".", "", literal=True).str.strip_chars("-0")

    values = text.cast(pl.Float64, strict=False)
    # Fifteen digits always survive. More do if they are the float's own, in its shortest or in a longer spelling.
    rows = (text.str.len_bytes() > 15).arg_true()
    rows = rows.filter(significant(text[rows]) != significant(values[rows].cast(pl.String)))
    lossy = pl.Series([not _survives_as_float(number) for number in text[rows]], dtype=pl.Boolean)
    rounded = mask_of(len(text), rows.filter(lossy))
    faults["type"] = Fault(rounded, "", "has more digits than a float can keep, so use the type decimal")
    return Parsed(Cells(only_where(values, ~rounded)), faults)


def _survives_as_float(number: str) -> bool:
    digits = len(number.replace(".", "").strip("-0"))
    return Decimal(f"{float(number):.{max(digits - 1, 0)}e}") == Decimal(number)
