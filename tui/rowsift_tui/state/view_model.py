"""How the user is looking at a result, and everything that the panes then show."""

from functools import cached_property

from msgspec import Struct

from rowsift.pipeline.findings import Cause
from rowsift.session import Result, View
from rowsift.session.filters import Filter, usable
from rowsift.session.view import Sort
from rowsift.structs import replace
from rowsift_tui.state.problems import ProblemEntry, problem_entries
from rowsift_widgets.moves import within

_ROWS_ON_A_SCREEN = 15


class ViewOptions(Struct, frozen=True):
    """What changes the view, and never the export."""

    problem: object = None
    """The subject of the chosen problem."""
    problem_position: int = 0
    """Where the problem list's cursor stays if that problem is gone."""
    only_problem_rows: bool | None = None
    """Whether the panes are narrowed to the chosen problem. None narrows them unless the whole table fits in sight."""
    filters: tuple[Filter, ...] = ()
    sort: Sort | None = None
    shows_dropped: bool = False
    as_read: bool = False

    def has_same_rows_as(self, other: "ViewOptions") -> bool:
        """Whether both give the same rows in the same order, if the same problem is chosen."""
        return self.filters == other.filters and self.sort == other.sort and self.shows_dropped == other.shows_dropped


class ViewModel(Struct, frozen=True, dict=True):
    result: Result
    options: ViewOptions
    problems: tuple[ProblemEntry, ...]
    problem_position: int
    filters: tuple[Filter, ...]
    """The options' filters, but for any that the rules have since broken."""
    clean: View
    rejected: View
    """The rejected rows or, if `rejected_status` says so, the dropped ones."""
    rejected_status: str

    @property
    def problem(self) -> ProblemEntry | None:
        return self.problems[self.problem_position] if self.problems else None

    @property
    def narrowed_to(self) -> Cause | None:
        """The problem whose rows alone are shown."""
        if self.problem and self.options.only_problem_rows:
            return self.problem.cause
        return None

    def has_same_scope_as(self, other: "ViewModel") -> bool:
        """Whether both choose their rows in the same way."""
        is_same_pane = self.rejected_status == other.rejected_status
        return is_same_pane and self.narrowed_to == other.narrowed_to and self.filters == other.filters

    @cached_property
    def problem_rows(self) -> View | None:
        """The chosen problem's rows that pass the filters. This is slow, so not for the screen's thread."""
        if self.problem is None or self.problem.cause is None:
            return None
        return View.of_problem(self.result, self.problem.cause).filtered(self.filters)

    @cached_property
    def kept_rows(self) -> View:
        """The clean and rejected rows that pass the filters. This is slow, so not for the screen's thread."""
        return View.of(self.result, "kept").filtered(self.filters)


def build_view_model(result: Result, options: ViewOptions, previous: ViewModel | None = None) -> ViewModel:
    """Do all the slow parts of showing a result. If `previous` has the same rows, they are used again."""
    if options.only_problem_rows is None:
        options = replace(options, only_problem_rows=result.counts.read > _ROWS_ON_A_SCREEN)
    problems = problem_entries(result)
    position = _chosen_position(problems, options)
    cause = problems[position].cause if problems and options.only_problem_rows else None

    is_same_result = previous is not None and previous.result is result
    if previous and is_same_result and previous.narrowed_to == cause and previous.options.has_same_rows_as(options):
        return replace(previous, options=options, problem_position=position)

    is_dropping = cause is not None and cause.outcome == "drop"
    status = "dropped" if options.shows_dropped or is_dropping else "rejected"
    filters = tuple(usable(result, options.filters))
    clean, rejected = _pane_rows(result, status, cause, options)
    return ViewModel(
        result,
        options,
        problems,
        position,
        filters,
        clean=_arranged(clean, filters, options.sort),
        rejected=_arranged(rejected, filters, options.sort),
        rejected_status=status,
    )


def _chosen_position(problems: tuple[ProblemEntry, ...], options: ViewOptions) -> int:
    subjects = [entry.subject for entry in problems]
    if options.problem in subjects:
        return subjects.index(options.problem)
    return within(options.problem_position, len(problems))


def _pane_rows(result: Result, status: str, cause: Cause | None, options: ViewOptions) -> tuple[View, View]:
    """The rows of the two panes, narrowed to a problem wherever it can have any."""
    clean = View.of(result, "clean")
    rejected = View.of(result, status)
    if cause and cause.outcome in ("warn", "null"):
        clean = clean.with_problem(cause)
    if cause and not options.shows_dropped:
        rejected = rejected.with_problem(cause)
    return clean, rejected


def _arranged(view: View, filters: tuple[Filter, ...], sort: Sort | None) -> View:
    view = view.filtered(filters)
    positions = view.result.plan.positions
    if sort and sort.column in positions:
        view = view.sorted(positions[sort.column], descending=sort.descending)
    # Both are worked out on first use, which must not be on the screen's thread.
    len(view)
    len(view.result.columns)
    return view
