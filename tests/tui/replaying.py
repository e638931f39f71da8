"""Finishing a job on screen, and checking that the command line repeats it."""

from pathlib import Path

from tests.support import command, read_csv


async def export_and_replay(user, profile="job.toml"):
    """Save the profile, export, and return the rows, once `rowsift run` has given the same bytes."""
    await user.press("ctrl+s ctrl+u", profile, "enter")
    await user.press("x ctrl+u", "screen.csv", "enter")
    assert Path("screen.csv").exists(), await user.screen()
    command("run", *user.workbench.sources, "-p", profile, "-o", "replay.csv")
    assert Path("replay.csv").read_bytes() == Path("screen.csv").read_bytes()
    return read_csv("screen.csv")


def problem_columns(user):
    """What the problem list has in its first column."""
    return [entry.column for entry in user.panes.model.problems]
