"""The dialog that exports the whole table, and what it shares with the one that exports what is shown."""

import re
from collections.abc import Awaitable, Callable, Sequence
from typing import TypeVar

from msgspec import Struct

from rowsift.errors import CancelledError, RowsiftError, TableExistsError
from rowsift.pipeline.export import Export, replay_command, resolve_targets, source_stem
from rowsift.pipeline.outputs import clean_schema
from rowsift.pipeline.summary import Summary
from rowsift.session import Result
from rowsift.sinks import FORMATS, Destination, open_sink
from rowsift.structs import replace
from rowsift.wording import listed
from rowsift_tui.actions import saving
from rowsift_tui.commands import Group, command
from rowsift_tui.controller import Controller
from rowsift_tui.dialogs.base import Position, key
from rowsift_tui.dialogs.files import checked_path
from rowsift_tui.dialogs.forms import Field, FormDialog, Values
from rowsift_tui.dialogs.lists import Choice, choose, confirm_replacing
from rowsift_tui.dialogs.pages import PageDialog
from rowsift_tui.dialogs.progress import with_progress
from rowsift_tui.preferences import prefer_format_of, preferred_extension
from rowsift_tui.screens.captions import unapplied_edits
from rowsift_tui.state.workbench import Workbench
from rowsift_widgets.text import Line

T = TypeVar("T")

# What follows "://user:" is hidden from its first character, before the @ that would mark its end has been typed.
# Digits and then a slash, with no @ after them, are a port.
_PASSWORD_BEFORE_HOST = re.compile(r"(?s)(?P<lead>://[^:/?\[]*:)(?!\d{1,5}/[^@]*$)(?P<secret>.*(?=@)|.*)")
_PASSWORD_PARAMETER = re.compile(r"(?is)(?P<lead>(?:password|secret)\s*=)(?P<secret>.*)")
_FLAG = re.compile(r"(?<!\S)--[a-z-]+")

# Where a command would fail because the table exists, the dialog can ask.
_IF_TABLE_EXISTS = {"ask": "ask", "replace": "replace", "append": "append", "upsert": "update or add"}


@command(
    "Export",
    keys="x",
    help="To a file or a database, with the rejects beside it",
    also="save as, close and load, download, write, excel, csv, workbook",
    hint="export",
    group=Group.FILES,
)
async def export_rows(controller: Controller) -> None:
    missing = controller.panes.result.plan.drift.missing
    if missing:
        await controller.update_view(problem=missing[0])
        raise RowsiftError(str(missing[0]), "f in the problem list matches it with a header.")
    dialog = ExportDialog(controller)
    summary = await dialog.ask()
    if summary:
        await _report(controller, summary, dialog.fields)


def masked(target: str) -> str:
    """A destination with a dot for each character of its password."""
    for password in (_PASSWORD_PARAMETER, _PASSWORD_BEFORE_HOST):
        found = password.search(target)
        if found:
            start, end = found.span("secret")
            target = target[:start] + "•" * (end - start) + target[end:]
    return target


class _Unsaved(Struct, frozen=True):
    """What the command that repeats an export needs, and is not on disk."""

    profile: bool
    edits: bool

    @classmethod
    def of(cls, workbench: Workbench) -> "_Unsaved":
        has_edits = bool(workbench.document.edits)
        return cls(
            profile=not workbench.is_profile_on_disk or workbench.has_profile_file_changed(),
            edits=workbench.has_unsaved_edits or (has_edits and workbench.has_edits_file_changed()),
        )

    @property
    def names(self) -> list[str]:
        return [name for name, is_unsaved in (("the profile", self.profile), ("the edits", self.edits)) if is_unsaved]


class RepeatableDialog(FormDialog[T]):
    """A form that exports, and shows the command that does the same."""

    keys_heading = "In an export dialog"

    def __init__(
        self,
        controller: Controller,
        title: str,
        fields: Sequence[Field],
        submit: Callable[[Values], Awaitable[T | None]],
        preview: Callable[[Values], Awaitable[Sequence[Line]]],
        intro: Sequence[Line] = (),
    ) -> None:
        super().__init__(
            controller, title, fields, submit, preview=preview, verb="export", position=Position.CENTRE, intro=intro
        )
        self._unsaved = _Unsaved(profile=False, edits=False)
        self._command = ""
        self.add_class("export")

    async def start(self) -> None:
        await self._find_unsaved()
        await super().start()

    async def _find_unsaved(self) -> None:
        self._unsaved = await self.controller.work(lambda: _Unsaved.of(self.controller.workbench))

    def worded(self, error: RowsiftError) -> str:
        return _with_labels_for_flags(super().worded(error), self.fields)

    def command_lines(self, command: str) -> list[Line]:
        self._command = command
        if self._unsaved.names:
            lead = (f"Once you save {' and '.join(self._unsaved.names)} (ctrl+s), this repeats it:", "warn")
        else:
            lead = ("This repeats it:", "muted")
        return [[lead], [(command, "accent")]]

    def update_preview(self) -> None:
        self._command = ""
        super().update_preview()

    @key("ctrl+y", "Copy the command", "To the clipboard, if the terminal allows it", hint="copy command")
    async def action_copy(self) -> None:
        if self._command:
            self.app.copy_to_clipboard(self._command)

    @key("ctrl+s", "Save profile and edits", "For the command shown", hint="save first")
    async def action_save(self) -> None:
        controller = self.controller
        is_profile_saved = not self._unsaved.profile or await saving.ask_to_save_profile(controller)
        if is_profile_saved and self._unsaved.edits:
            await saving.ask_to_save_edits(controller)
        await self._find_unsaved()
        self.update_preview()


class ExportDialog(RepeatableDialog[Summary]):
    def __init__(self, controller: Controller) -> None:
        result = controller.panes.result
        options = controller.options
        intro = []
        if options.filters or options.sort or controller.panes.selected:
            intro = [
                [("Every row goes, in the source's order. For just the rows shown, press esc and then X.", "warn")]
            ]
        title = f"Export {result.counts.clean:,} clean and {result.counts.rejected:,} rejected"
        fields = _fields(controller.workbench, result)
        super().__init__(controller, title, fields, self._export, self._show_command, intro)

    async def _show_command(self, values: Values) -> Sequence[Line]:
        export = _export_from(values)
        warning = [(_warning(self.controller.panes.result, export), "bad")]
        return [warning, *self.command_lines(_replay_command(self.controller, export))]

    async def _export(self, values: Values) -> Summary | None:
        controller = self.controller
        export = await _agreed(controller, _export_from(values))
        if export is None:
            return None
        try:
            summary = await with_progress(
                controller,
                "Exporting",
                lambda on_progress: controller.session.export(export, on_progress),
                note="esc cancels, and leaves the destination as it was.",
            )
        except CancelledError:
            raise RowsiftError("The export was cancelled", "Nothing was written.") from None
        controller.workbench.last_typed["export"] = values
        prefer_format_of("export", Destination(values["output"].strip()))
        return summary


def destination_field(text: str) -> Field:
    extensions = " ".join(known.extensions[0] for known in FORMATS if known.extensions)
    return Field("output", "To", text, help=f"{extensions}, or a postgresql:// URL", mask=masked)


def table_field(default: str) -> Field:
    return Field("table", "Table", help="For SQLite and PostgreSQL", placeholder=default, applies=_goes_to_database)


def _goes_to_database(values: Values) -> bool:
    try:
        return Destination(values["output"].strip()).format.is_database
    except RowsiftError:
        return False


def _fields(workbench: Workbench, result: Result) -> list[Field]:
    """The fields as they were last used. Each key is that of a flag of rowsift run."""
    fields = [
        destination_field(saving.default_name(workbench, f".clean{preferred_extension('export', '.jsonl')}")),
        Field(
            "rejects",
            "Rejects",
            help="Each with its line and reasons. In .xlsx, failing cells are highlighted",
            placeholder="beside the output",
        ),
        table_field(source_stem(workbench.sources[0])),
        Field(
            "if_exists",
            "If table exists",
            "ask",
            help="For SQLite and PostgreSQL. Updating (upsert) goes by the column that has no duplicates",
            choices=_IF_TABLE_EXISTS,
            applies=_goes_to_database,
        ),
        Field(
            "workbook",
            "Workbook to send on",
            help="One .xlsx file with a summary, the clean rows and the rejects, each on a sheet",
            placeholder="none",
        ),
        Field(
            "log", "Log", help="A file with a row for each cell changed, warned about or rejected", placeholder="none"
        ),
        Field("reports", "Reports", help="A folder for the profile's reports, as CSV", placeholder="none"),
        Field(
            "max_rejected",
            "Most rejects allowed",
            help="A count or a percentage. With more, only the rejects are written",
            placeholder="as the profile says",
        ),
        Field(
            "verbatim",
            "Text like =1+2 in CSV",
            "no",
            help="A spreadsheet would run such text as a formula, unless an apostrophe stands before it",
            choices={"no": "add an apostrophe", "yes": "leave it as it is"},
        ),
    ]
    last_typed = workbench.last_typed.get("export", {})
    fields = [replace(field, text=last_typed.get(field.key, field.text)) for field in fields]
    if any(problem.is_drift and problem.outcome == "stop" for problem in result.table_problems):
        # It is not remembered, since it is a judgement on what the problem list shows now.
        choices = {"no": "write only the rejects", "yes": "export anyway"}
        fields.append(Field("allow_drift", "If the file is unusual", "no", "This once", choices=choices))
    return fields


def check_target(target: str) -> None:
    """Raise unless this is a file's name or a whole URL."""
    if target in ("", "-"):
        raise RowsiftError("The workbench exports to a file or a database", "Type a name such as clean.jsonl.")
    if _PASSWORD_BEFORE_HOST.search(target) and "@" not in target:
        # Until its @ is typed, the engine would take a password for a port, and show it.
        raise RowsiftError("The URL is not complete", "Write it as postgresql://user@host:port/database.")
    if "://" not in target:
        checked_path(target)


def _check_targets(given: Values) -> None:
    check_target(given.get("output", ""))
    for name in ("rejects", "log", "workbook"):
        if name in given:
            check_target(given[name])
    if "reports" in given:
        check_target(f"{given['reports']}/report")


def _export_from(values: Values) -> Export:
    given = {name: text.strip() for name, text in values.items() if text.strip()}
    _check_targets(given)
    if not _goes_to_database(values):
        given.pop("table", None)
        given["if_exists"] = "ask"
    return Export(
        output=given["output"],
        rejects=given.get("rejects"),
        log=given.get("log"),
        reports=given.get("reports"),
        table=given.get("table"),
        if_exists=Export.if_exists if given["if_exists"] == "ask" else given["if_exists"],
        max_rejected=given.get("max_rejected"),
        verbatim=given["verbatim"] == "yes",
        workbook=given.get("workbook"),
        allow_drift=given.get("allow_drift") == "yes",
    )


def _warning(result: Result, export: Export) -> str:
    """What the user should know before exporting, if anything."""
    for problem in result.table_problems:
        is_let_through = problem.is_drift and export.allow_drift
        if problem.outcome == "stop" and not is_let_through:
            return f"{problem.message}, so only the rejects would be written."
    return unapplied_edits(result)


def shown_sources(controller: Controller) -> list[str]:
    """The sources as a command names them, with no password in them."""
    sources = list(controller.workbench.sources)
    if any("://" in name for name in sources):
        return [source.info.path for source in controller.panes.result.inputs.sources]
    return [f"./{name}" if name.startswith("-") and name != "-" else name for name in sources]


def _replay_command(controller: Controller, export: Export) -> str:
    workbench = controller.workbench
    profile = str(workbench.profile.path) if workbench.is_profile_on_disk else saving.profile_name(workbench)
    edits = saving.edits_name(workbench) if workbench.document.edits else None
    return replay_command(shown_sources(controller), profile, export, edits)


def _with_labels_for_flags(text: str, fields: Sequence[Field]) -> str:
    """The engine's messages name the flags of rowsift run, each of which is a field here."""
    labels = {f"--{field.key.replace('_', '-')}": f'"{field.label}"' for field in fields}
    return _FLAG.sub(lambda flag: labels.get(flag[0], flag[0]), text)


async def _agreed(controller: Controller, export: Export) -> Export | None:
    """Ask, once, before anything is written over. Returns the export as the user then wants it, or None."""
    result = controller.panes.result
    inputs = [*result.inputs.files, *controller.workbench.files_also_read]
    targets = resolve_targets(export, result.document.profile, result.inputs.sources[0].info.path, inputs)
    files = [target.shown for target in targets.all if _is_existing_file(target)]
    output = targets.output
    could_lose_table = output is not None and output.format.is_database and export.if_exists not in ("append", "upsert")
    if output and could_lose_table and await controller.work(lambda: _has_table(output, result)):
        return await _agreed_on_table(controller, export, f"Table {output.table} in {output.shown}", files)
    return export if await confirm_replacing(controller, files) else None


async def _agreed_on_table(controller: Controller, export: Export, table: str, files: list[str]) -> Export | None:
    if export.if_exists == "replace":
        return export if await confirm_replacing(controller, [table, *files]) else None
    question = f"{table} already exists."
    if files:
        question += f" This also writes {listed(files)} anew."
    choices = [
        Choice("replace", "Replace", "The table's rows are lost"),
        Choice("append", "Append", "The clean rows are added to the table's"),
        Choice("", "Cancel", "Nothing is written"),
    ]
    chosen = await choose(controller, "Replace or append?", question, choices)
    return replace(export, if_exists=chosen) if chosen else None


def _is_existing_file(target: Destination) -> bool:
    return target.path is not None and not target.format.is_database and target.path.exists()


def _has_table(output: Destination, result: Result) -> bool:
    """Only a sink knows how its database names tables, and one that is opened and not committed changes nothing."""
    if output.path and not output.path.exists():
        return False
    layout = clean_schema(result.plan, result.blocks[0], result.document.edits.waived())
    try:
        with open_sink(replace(output, if_exists="fail"), layout):
            return False
    except TableExistsError:
        return True


async def _report(controller: Controller, summary: Summary, fields: Sequence[Field]) -> None:
    written = [f"{what} to {where}" for what, where in summary.written]
    warning = unapplied_edits(controller.panes.result)
    tone = "warn" if summary.limit_passed or warning else "good"
    controller.say(f"Wrote {', '.join(written)}. {warning}".strip(), tone)
    if not summary.limit_passed and not summary.notes:
        return
    lines: list[Line] = []
    if summary.limit_passed:
        reason = _with_labels_for_flags(summary.limit_passed, fields)
        lines.append([(f"{reason}, so only the rejects were written.", "bad")])
    lines += [[(f"Wrote {output}", "")] for output in written]
    lines += [[(_with_labels_for_flags(note, fields), "warn")] for note in summary.notes]
    await PageDialog(controller, "The export was held back" if summary.limit_passed else "Exported", lines).ask()
