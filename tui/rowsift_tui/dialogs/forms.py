"""Dialogs to type in."""

from collections.abc import Awaitable, Callable, Iterable, Sequence
from typing import TypeVar

from textual.widget import Widget

from rowsift_tui.desk import Desk
from rowsift_tui.dialogs.base import Dialog, Position, typed_by
from rowsift_widgets.canvas import Scrolling
from rowsift_widgets.fields import Field
from rowsift_widgets.form import Form
from rowsift_widgets.text import Line

T = TypeVar("T")
Values = dict[str, str]


class FormDialog(Dialog[T]):
    """It stays open, showing the error, if `submit` raises, and also if that gives None."""

    places: tuple[str, ...] = ("form", "dialog")

    def __init__(
        self,
        desk: Desk,
        title: str,
        fields: Sequence[Field],
        submit: Callable[[Values], Awaitable[T | None]],
        *,
        verb: str = "apply",
        preview: Callable[[Values], Awaitable[Sequence[Line]]] | None = None,
        position: Position = "band",
        intro: Sequence[Line] = (),
    ) -> None:
        super().__init__(desk, title, position, intro)
        self.add_class("form")
        self.form, self._submit, self._preview = Form(fields), submit, preview
        self._previewed: Sequence[Line] = ()
        self.hints = {"accept": verb, "cancel": "cancel", **({"field 1": ""} if len(fields) == 1 else {})}

    def parts(self) -> Iterable[Widget]:
        return [self.form]

    async def start(self) -> None:
        self._show_help()
        self.changed()

    async def press(self, key: str) -> None:
        if text := typed_by(key):
            await self.paste(text)
            return
        before = self.form.values
        self.form.current.press(key)
        self.form.refresh()
        if self.form.values != before:
            self.changed()

    async def paste(self, text: str) -> None:
        self.form.current.type(text.replace("\r\n", "\n").replace("\r", "\n").rstrip("\n"))
        self.form.refresh()
        self.changed()

    async def clicked(self, click: Scrolling.Clicked) -> None:
        if click.widget is self.form and click.row == self.form.cursor and self.form.current.choices:
            await self.press("right")
        elif click.widget is self.form:
            await self.do_field(str(click.row - self.form.cursor))

    def changed(self) -> None:
        if self._preview:
            self.follow(self._show_preview)
        else:
            self._show_help()

    async def _show_preview(self) -> None:
        assert self._preview
        self._previewed = ()
        if self.form.first_unfilled is None:
            self._previewed = await self._preview(self.form.values)
        self._show_help()

    def _show_help(self) -> None:
        help = self.form.current.help
        self.status.show([*([[(help, "muted")]] if help else []), *self._previewed])

    async def do_field(self, by: str) -> None:
        self.form.go_to((self.form.cursor + int(by)) % self.form.count)
        self._show_help()
        if not self._previewed:
            self.changed()

    async def do_accept(self) -> None:
        if (unfilled := self.form.first_unfilled) is not None and unfilled != self.form.cursor:
            await self.do_field(str(unfilled - self.form.cursor))
            return
        self.desk.turns.unfollow(self)
        if (answer := await self._submit(self.form.values)) is not None:
            self.answer.give(answer)


async def prompt(
    desk: Desk,
    title: str,
    field: Field,
    submit: Callable[[str], Awaitable[T | None]],
    *,
    verb: str = "apply",
    position: Position = "band",
    intro: Sequence[Line] = (),
) -> T | None:
    """Ask for one value."""
    dialog = FormDialog(
        desk, title, [field], lambda values: submit(values[field.key]), verb=verb, position=position, intro=intro
    )
    return await desk.ask(dialog)
