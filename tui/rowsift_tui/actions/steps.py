"""Reshaping the table: by a step that the user chooses, or by those that the table seems to call for."""

from functools import partial

from rowsift.assist.reshape import Reshape
from rowsift.assist.table_offers import ReshapeOffer
from rowsift.profile import Profile
from rowsift.session import Session
from rowsift.steps import STEP_KINDS
from rowsift_tui.actions.fixes import resolve
from rowsift_tui.actions.rules import edit_rule
from rowsift_tui.actions.step_forms import StepForm
from rowsift_tui.commands import Group, command
from rowsift_tui.controller import Controller
from rowsift_tui.dialogs.previewed import Change, offer_changes


@command(
    "Turn columns into rows",
    help="As when there is a column for each month",
    also="unpivot, melt, wide to long, pivot longer, gather, reshape, flatten crosstab",
    group=Group.RULES,
)
async def unpivot(controller: Controller) -> None:
    await edit_rule(controller, _new_step(controller, "unpivot"))


@command(
    "Split a list into rows",
    help="A row for each item of a list in a cell",
    also="split to rows, split into rows, explode, split multi-valued cells, unnest",
    group=Group.RULES,
)
async def split_rows(controller: Controller) -> None:
    await edit_rule(controller, _new_step(controller, "split_rows"))


@command(
    "Turn headings into a column",
    help="Give each row the heading above it",
    also="fill headings, sections, group headers, subheadings, flatten report",
    group=Group.RULES,
)
async def fill_headings(controller: Controller) -> None:
    await edit_rule(controller, _new_step(controller, "sections"))


@command(
    "Swap rows and columns",
    help="For a table that lies on its side",
    also="transpose, flip, rotate",
    group=Group.RULES,
)
async def transpose(controller: Controller) -> None:
    await edit_rule(controller, _new_step(controller, "transpose"))


def _new_step(controller: Controller, kind: str) -> StepForm:
    panes = controller.panes
    return StepForm(controller.session, panes.result, STEP_KINDS[kind], column=panes.column.name)


@resolve.register
async def _offer_reshapes(offer: ReshapeOffer, controller: Controller) -> bool:
    changes = [Change(reshape.title, partial(_reshaped, reshape)) for reshape in offer.reshapes]
    reason = f"{offer.reshapes[0].reason}. Afterwards, r changes the details."
    return await offer_changes(controller, "Reshape the table?", reason, changes)


def _reshaped(reshape: Reshape, session: Session) -> Profile:
    return session.profile_with_steps(reshape.steps)
