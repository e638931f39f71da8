"""The export dialog."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from rowsift.errors import CancelledError, RowsiftError, TableExistsError
from rowsift.pipeline.export import Export, replay_command, resolve_targets, source_stem
from rowsift.pipeline.outputs import clean_layout
from rowsift.pipeline.summary import Summary
from rowsift.session import Result
from rowsift.sinks import FORMATS, Destination, open_sink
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
from rowsift_tui.screens.captions import unapplied_edits
from rowsift_tui.state.workbench import Workbench
from rowsift_widgets.text import Line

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
    unsaved = await controller.work(lambda: _Unsaved.of(controller.workbench))
    dialog = ExportDialog(controller, unsaved)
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


@dataclass(frozen=True)
class _Unsaved:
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


class ExportDialog(FormDialog[Summary]):
    keys_heading = "In the export dialog"

    def __init__(self, controller: Controller, unsaved: _Unsaved) -> None:
        counts = controller.panes.result.counts
        super().__init__(
            controller,
            f"Export {counts.clean:,} clean and {counts.rejected:,} rejected",
            _fields(controller.workbench, controller.panes.result),
            self._export,
            preview=self._show_command,
            verb="export",
            position=Position.CENTRE,
        )
        self._unsaved = unsaved

    def worded(self, error: RowsiftError) -> str:
        return _with_labels_for_flags(super().worded(error), self.fields)

    async def _show_command(self, values: Values) -> Sequence[Line]:
        if self._unsaved.names:
            lead = (f"Once you save {' and '.join(self._unsaved.names)} (ctrl+s), this repeats it:", "warn")
        else:
            lead = ("This repeats it:", "muted")
        export = _export_from(values)
        return [
            [(_warning(self.controller.panes.result, export), "bad")],
            [lead],
            [(_replay_command(self.controller, export), "accent")],
        ]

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
        return summary

    @key("ctrl+s", "Save profile and edits", "For the command shown", hint="save first")
    async def action_save(self) -> None:
        controller = self.controller
        is_profile_saved = not self._unsaved.profile or await saving.ask_to_save_profile(controller)
        if is_profile_saved and self._unsaved.edits:
            await saving.ask_to_save_edits(controller)
        self._unsaved = await controller.work(lambda: _Unsaved.of(controller.workbench))
        self.update_preview()


def _fields(workbench: Workbench, result: Result) -> list[Field]:
    """The fields as they were last used. Each key is that of a flag of rowsift run."""
    extensions = " ".join(known.extensions[0] for known in FORMATS if known.extensions)
    fields = [
        Field(
            "output",
            "To",
            saving.default_name(workbench, ".clean.jsonl"),
            help=f"{extensions}, or a postgresql:// URL",
            mask=masked,
        ),
        Field(
            "rejects",
            "Rejects",
            help="Each with its line and reasons. In .xlsx, failing cells are highlighted",
            placeholder="beside the output",
        ),
        Field("table", "Table", help="For SQLite and PostgreSQL", placeholder=source_stem(workbench.sources[0])),
        Field(
            "if_exists",
            "If table exists",
            "ask",
            help="For SQLite and PostgreSQL. Updating (upsert) goes by the column that has no duplicates",
            choices=_IF_TABLE_EXISTS,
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


def _check_targets(given: Values) -> None:
    targets = [given[name] for name in ("output", "rejects", "log", "workbook") if name in given]
    if "output" not in given or "-" in targets:
        raise RowsiftError("The workbench exports to a file or a database", "Type a name such as clean.jsonl.")
    if _PASSWORD_BEFORE_HOST.search(given["output"]) and "@" not in given["output"]:
        # Until its @ is typed, the engine would take a password for a port, and show it.
        raise RowsiftError("The URL is not complete", "Write it as postgresql://user@host:port/database.")
    if "reports" in given:
        targets.append(f"{given['reports']}/report")
    for target in targets:
        if "://" not in target:
            checked_path(target)


def _export_from(values: Values) -> Export:
    given = {name: text.strip() for name, text in values.items() if text.strip()}
    _check_targets(given)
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


def _replay_command(controller: Controller, export: Export) -> str:
    workbench = controller.workbench
    sources = list(workbench.sources)
    if any("://" in name for name in sources):
        # These have no password in them.
        sources = [source.info.path for source in controller.panes.result.inputs.sources]
    profile = str(workbench.profile.path) if workbench.is_profile_on_disk else saving.profile_name(workbench)
    edits = saving.edits_name(workbench) if workbench.document.edits else None
    return replay_command(sources, profile, export, edits)


def _with_labels_for_flags(text: str, fields: Sequence[Field]) -> str:
    """The engine's messages name the flags of rowsift run, each of which is a field here."""
    labels = {f"--{field.key.replace('_', '-')}": f'"{field.label}"' for field in fields}
    return _FLAG.sub(lambda flag: labels.get(flag[0], flag[0]), text)


async def _agreed(controller: Controller, export: Export) -> Export | None:
    """Ask, once, before anything is written over. Returns the export as the user then wants it, or None."""
    result = controller.panes.result
    inputs = list(result.inputs.files)
    if controller.workbench.edits_path:
        inputs.append(controller.workbench.edits_path)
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
    layout = clean_layout(result.plan, result.blocks[0], result.document.edits.waived())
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
