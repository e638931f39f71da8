import gc

import pytest


@pytest.fixture(autouse=True, scope="module")
def fewer_garbage_collections():
    """Textual makes so many objects that collecting as often as usual takes a third of these tests' time."""
    usual = gc.get_threshold()
    gc.set_threshold(100_000)
    yield
    gc.set_threshold(*usual)
