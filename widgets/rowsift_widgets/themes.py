"""The themes, and the few tones in which everything is drawn."""

from functools import cache

from rich.style import Style
from textual.theme import Theme

DARK = Theme(
    "rowsift-dark",
    primary="#7aa2f7",
    secondary="#6fcfe0",
    accent="#c3a0f8",
    success="#8fd19e",
    warning="#e8c07a",
    error="#f7849a",
    foreground="#d3d8ec",
    background="#161822",
    surface="#1e2130",
    panel="#2b3048",
    variables={"quiet": "#939cbe", "frame": "#3a405e"},
)
LIGHT = Theme(
    "rowsift-light",
    primary="#2a57c2",
    secondary="#08687a",
    accent="#7a3fc4",
    success="#1c6c3b",
    warning="#825500",
    error="#b62040",
    foreground="#262b3d",
    background="#fafaf8",
    surface="#f0f1f5",
    panel="#dde2f1",
    dark=False,
    variables={"quiet": "#575e78", "frame": "#c1c6d8"},
)
THEMES = {theme.name: theme for theme in (DARK, LIGHT)}

_COLOURLESS = {
    "muted": "dim",
    "frame": "dim",
    "strong": "bold",
    "key": "bold",
    "bad": "bold",
    "struck": "strike dim",
    "row": "bold",
    "cursor": "reverse not dim",
}


@cache
def _tones(theme_name: str) -> dict[str, str]:
    """The Rich style of each tone."""
    if theme_name not in THEMES:
        return _COLOURLESS
    theme = THEMES[theme_name]
    return {
        "muted": theme.variables["quiet"],
        "frame": theme.variables["frame"],
        "strong": "bold",
        "key": f"bold {theme.accent}",
        "accent": theme.primary,
        "changed": f"{theme.secondary}",
        "good": f"{theme.success}",
        "warn": f"{theme.warning}",
        "bad": f"{theme.error}",
        "struck": f"strike {theme.variables['quiet']}",
        "resting": f"on {theme.surface}",
        "row": f"on {theme.panel}",
        "cursor": f"{theme.background} on {theme.primary}",
    }


@cache
def style_of(theme_name: str, base: Style, tones: str) -> Style:
    """`base` with these tones laid over it. In any theme but ours, the tones have no colour."""
    known = _tones(theme_name)
    return Style.chain(base, *(Style.parse(known[tone]) for tone in tones.split() if tone in known))
