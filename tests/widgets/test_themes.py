import pytest
from rich.style import Style

from rowsift_widgets.themes import THEMES, style_of


def linear(channel):
    return channel / 12.92 if channel <= 0.04045 else ((channel + 0.055) / 1.055) ** 2.4


def luminance(colour):
    red, green, blue = map(linear, colour.triplet.normalized)
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue


@pytest.mark.parametrize("theme", THEMES.values(), ids=THEMES)
@pytest.mark.parametrize("ground", ["", "resting", "row", "cursor"])
def test_every_tone_of_text_has_the_contrast_that_wcag_asks_for(theme, ground):
    base = Style(color=theme.foreground, bgcolor=theme.background)
    for tone in ("", "muted", "key", "accent", "changed", "good", "warn", "bad"):
        style = style_of(theme.name, base, f"{tone} {ground}")
        darker, lighter = sorted(map(luminance, (style.color, style.bgcolor)))
        assert (lighter + 0.05) / (darker + 0.05) >= 4.5, tone
