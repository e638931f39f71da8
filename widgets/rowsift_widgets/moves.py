"""The ways in which a cursor moves."""

from enum import Enum, auto


class Move(Enum):
    UP = auto()
    DOWN = auto()
    PAGE_UP = auto()
    PAGE_DOWN = auto()
    TOP = auto()
    BOTTOM = auto()
    LEFT = auto()
    RIGHT = auto()
    LEFTMOST = auto()
    RIGHTMOST = auto()

    @property
    def is_sideways(self) -> bool:
        return self in (Move.LEFT, Move.RIGHT, Move.LEFTMOST, Move.RIGHTMOST)

    def taken_from(self, position: int, count: int, page: int = 1) -> int:
        """Where this move leads among `count` rows or columns, of which `page` are in sight. It stops at the ends."""
        distances = {
            Move.UP: -1,
            Move.DOWN: 1,
            Move.PAGE_UP: -page,
            Move.PAGE_DOWN: page,
            Move.TOP: -count,
            Move.BOTTOM: count,
            Move.LEFT: -1,
            Move.RIGHT: 1,
            Move.LEFTMOST: -count,
            Move.RIGHTMOST: count,
        }
        return within(position + distances[self], count)


def within(position: int, count: int) -> int:
    """The nearest position that there is among `count`, or 0 if there is none."""
    return max(min(position, count - 1), 0)
