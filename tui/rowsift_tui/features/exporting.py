"""The export dialog, and the export's progress."""

import re
from collections.abc import Sequence

from rowsift.blocks import Progress
from rowsift.errors import CancelledError, RowsiftError
from rowsift.pipeline.export import Export, replay_command, source_stem
from rowsift.pipeline.summary import Summary
from rowsift.sinks import FORMATS, IF_EXISTS
from rowsift_tui import captions
from rowsift_tui.commands import key_of
from rowsift_tui.desk import Desk
from rowsift_tui.dialogs.forms import FormDialog, Values
from rowsift_tui.dialogs.pages import PageDialog
from rowsift_tui.features import overwriting, saving
from rowsift_tui.state.workbench import Workbench
from rowsift_widgets.bars import progress_line
from rowsift_widgets.fields import Field
from rowsift_widgets.text import Line

# A password is hidden from its first character, before the @ that would mark its end has been typed.
_PASSWORD = re.compile(r"(?is)(://[^:/?\[]*:)(?!\d{1,5}/[^@]*$)(.*(?=@)|.*)|((?:password|secret)\s*=)(.*)")
# Where a command would fail, the dialog can ask.
_ASK = "ask"


def masked(target: str) -> str:
    return _PASSWORD.sub(lambda found: (found[1] or found[3]) + "•" * len(found[2] or found[4] or ""), target)


def _fields(bench: Workbench) -> list[Field]:
    extensions = " ".join(one.extensions[0] for one in FORMATS if one.extensions)
    fields = [
        Field(
            "output",
            "To",
            saving.default_name(bench, ".clean.jsonl"),
            f"{extensions}, or a postgresql:// URL",
            masked=masked,
        ),
        Field(
            "rejects",
            "Rejects",
            "",
            "Each with its line and reasons. In .xlsx, failing cells are highlighted",
            "beside the output",
        ),
        Field("table", "Table", "", "For SQLite and PostgreSQL", source_stem(bench.sources[0])),
        Field(
            "if_exists",
            "If table exists",
            _ASK,
            "For SQLite and PostgreSQL. upsert goes by the unique key",
            choices=tuple(_ASK if one == "fail" else one for one in IF_EXISTS),
        ),
        Field("log", "Log", "", "A file with a row for each cell changed, warned about or rejected", "none"),
        Field("reports", "Reports", "", "A folder for the profile's reports, as CSV", "none"),
        Field(
            "max_rejected",
            "Max rejected",
            "",
            "A count or a percentage. With more, only the rejects are written",
            "as the profile says",
        ),
        Field(
            "verbatim",
            "Verbatim",
            "no",
            "In CSV, put no apostrophe before text that looks like a formula",
            choices=("no", "yes"),
        ),
    ]
    for field in fields:
        field.set(bench.last_typed.get("export", {}).get(field.key, field.text))
    return fields


def _export_of(values: Values) -> Export:
    given = {key: text.strip() or None for key, text in values.items()}
    if not given["output"] or "-" in (given["output"], given["rejects"], given["log"]):
        raise RowsiftError("The workbench exports to a file or a database", "Type a name such as clean.jsonl.")
    if (found := _PASSWORD.search(values["output"])) and found[1] and "@" not in values["output"]:
        # Until its @ is typed, the engine would take a password for a port, and show it.
        raise RowsiftError("The URL is not complete", "Write it as postgresql://user@host:port/database.")
    for key in ("output", "rejects", "log", "reports"):
        if values[key].strip() and "://" not in values[key]:
            saving.checked_path(values[key] + ("/report" if key == "reports" else ""))
    return Export(
        given["output"],
        given["rejects"],
        given["log"],
        given["reports"],
        given["table"],
        Export.if_exists if values["if_exists"] == _ASK else values["if_exists"],
        given["max_rejected"],
        values["verbatim"] == "yes",
    )


def _unsaved(bench: Workbench) -> tuple[bool, bool]:
    """Whether the command that repeats an export needs a profile, and edits, that are not on disk."""
    return (
        not bench.is_profile_on_disk or bench.has_profile_file_changed(),
        bench.has_unsaved_edits or (bool(bench.document.edits) and bench.has_edits_file_changed()),
    )


def _replay_lines(desk: Desk, export: Export, is_unsaved: tuple[bool, bool]) -> list[Line]:
    bench = desk.bench
    sources = list(bench.sources)
    if any("://" in name for name in sources):
        sources = [source.info.path for source in desk.panes.result.inputs.sources]
    profile = str(bench.profile.path) if bench.is_profile_on_disk else saving.profile_name(bench)
    command = replay_command(sources, profile, export, saving.edits_name(bench) if bench.document.edits else None)
    unsaved = " and ".join(name for name, is_so in zip(("the profile", "the edits"), is_unsaved, strict=True) if is_so)
    lead = (f"Once you save {unsaved} (ctrl+s), this repeats it:", "warn") if unsaved else ("This repeats it:", "muted")
    return [[lead], [(command, "accent")]]


async def _run(desk: Desk, export: Export) -> Summary:
    bench, latest, is_cancelled = desk.bench, Progress("Exporting", 0, None), False

    def on_progress(progress: Progress) -> None:
        nonlocal latest
        bench.check_open()
        if is_cancelled:
            raise CancelledError
        latest = progress

    def cancel() -> None:
        nonlocal is_cancelled
        is_cancelled = True

    def show() -> None:
        note = "Cancelling…" if is_cancelled else "esc cancels, and leaves the destination as it was."
        desk.dialogs[-1].status.show([progress_line(latest), [(note, "muted")]])

    timer = desk.app.set_interval(0.1, show)
    try:
        with desk.turns.interruptible(cancel, "escape", "ctrl+c"):
            return await bench.worker.run(lambda: bench.session.export(export, on_progress))
    except CancelledError:
        raise RowsiftError("The export was cancelled", "Nothing was written.") from None
    finally:
        timer.stop()


def _in_dialog_words(text: str, fields: Sequence[Field]) -> str:
    """The engine's messages name the flags of rowsift run, each of which is a field here."""
    labels = {f"--{field.key.replace('_', '-')}": f'"{field.label}"' for field in fields}
    return re.sub(r"(?<!\S)--[a-z-]+", lambda flag: labels.get(flag[0], flag[0]), text)


class ExportDialog(FormDialog[Summary]):
    places = ("export", "form", "dialog")

    def __init__(self, desk: Desk, unsaved: tuple[bool, bool]) -> None:
        counts, self._unsaved = desk.panes.result.counts, unsaved
        title = f"Export {counts.clean:,} clean and {counts.rejected:,} rejected"
        super().__init__(
            desk, title, _fields(desk.bench), self._export, verb="export", preview=self._command, position="centre"
        )

    def worded(self, error: RowsiftError) -> str:
        return _in_dialog_words(super().worded(error), self.form.fields)

    async def _command(self, values: Values) -> Sequence[Line]:
        missed = captions.unapplied_edits(self.desk.panes.result)
        return [[(missed, "bad")], *_replay_lines(self.desk, _export_of(values), self._unsaved)]

    async def _export(self, values: Values) -> Summary | None:
        if not (export := await overwriting.agreed(self.desk, _export_of(values))):
            return None
        summary = await _run(self.desk, export)
        self.desk.bench.last_typed["export"] = values
        return summary

    async def do_save(self) -> None:
        needs_profile, needs_edits = self._unsaved
        if (not needs_profile or await saving.save_profile(self.desk)) and needs_edits:
            await saving.save_edits(self.desk)
        self._unsaved = await self.desk.work(lambda: _unsaved(self.desk.bench))
        self.changed()


async def export(desk: Desk) -> None:
    if missing := desk.panes.result.plan.drift.missing:
        await desk.look(subject=missing[0])
        raise RowsiftError(str(missing[0]), f"{key_of('fixes.offer')} in the problem list maps it to a header.")
    unsaved = await desk.work(lambda: _unsaved(desk.bench))
    if not (summary := await desk.ask(ExportDialog(desk, unsaved))):
        return
    written = [f"{what} to {where}" for what, where in summary.written]
    missed = captions.unapplied_edits(desk.panes.result)
    desk.say(f"Wrote {', '.join(written)}. {missed}".strip(), "warn" if summary.limit_passed or missed else "good")
    if summary.limit_passed or summary.notes:
        limit = (
            [[(f"{summary.limit_passed}, so only the rejects were written.", "bad")]] if summary.limit_passed else []
        )
        lines: list[Line] = [
            *limit,
            *([(f"Wrote {one}", "")] for one in written),
            *([(_in_dialog_words(one, _fields(desk.bench)), "warn")] for one in summary.notes),
        ]
        await desk.ask(PageDialog(desk, "A limit was passed" if limit else "Exported", lines))
