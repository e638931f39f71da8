"""Collecting all garbage only while no key is being pressed, since it stops the screen for some 50 ms."""

import gc

QUIET_SECONDS = 1.0
# Python makes a full collection after ten lesser ones. This many come only if the keys never pause.
_MOST_LESSER_COLLECTIONS = 2_000
_LESSER_COLLECTIONS_WORTH_A_FULL_ONE = 10


def put_off_full_collections() -> None:
    youngest, middle, _ = gc.get_threshold()
    gc.set_threshold(youngest, middle, _MOST_LESSER_COLLECTIONS)


def collect_if_due() -> None:
    *_, lesser_collections = gc.get_count()
    if lesser_collections > _LESSER_COLLECTIONS_WORTH_A_FULL_ONE:
        gc.collect()
