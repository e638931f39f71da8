"""How keys are named and described, on the main screen and in dialogs alike."""

from msgspec import Struct

from rowsift_widgets.bars import Hint

_SHOWN_AS = {
    "up": "↑",
    "down": "↓",
    "left": "←",
    "right": "→",
    "escape": "esc",
    "delete": "del",
    "pageup": "pgup",
    "pagedown": "pgdn",
}


class Shortcut(Struct, frozen=True):
    """Keys, and what help and the docs say about them."""

    keys: tuple[str, ...]
    """As Textual names them, or as the character that they type."""
    title: str
    help: str
    hint: str = ""
    """Its word in the footer, if it is there."""

    @property
    def shown_keys(self) -> tuple[str, ...]:
        return tuple(_SHOWN_AS.get(key, key) for key in self.keys)

    def as_hint(self, word: str, rank: int) -> Hint:
        return Hint(self.keys[0], self.shown_keys[0], word, rank)
