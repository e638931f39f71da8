"""The entry point: it sets the process up before anything heavy is imported."""

import gc
import os
import sys


def main() -> None:
    cores = os.cpu_count() or 1
    # Blocks come and go several times a second, so Polars keeps the memory of one for the next, in any thread.
    allocator_options = f"dirty_decay_ms:10000,muzzy_decay_ms:0,oversize_threshold:0,narenas:{max(cores // 2, 1)}"
    # Padding on each column would keep the memory of a wide table's block from fitting the next.
    allocator_options += ",cache_oblivious:false"
    # Any program that has imported Polars hands its own setting down, so ours cannot be a mere default.
    os.environ["_RJEM_MALLOC_CONF"] = allocator_options
    # No linear algebra is done, so NumPy's threads for it would only spin.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if sys.argv[1:2] == ["run"]:
        # A replay already reads, checks and writes in threads of its own, so Polars leaves a core to them.
        os.environ.setdefault("POLARS_MAX_THREADS", str(max(cores - 1, 1)))
        # Rows are then written a few thousand at a time, which stay in the processor's cache.
        os.environ.setdefault("POLARS_IDEAL_MORSEL_SIZE", "16000")
        # A wide table makes many small objects for each block, and hardly any cycles.
        gc.set_threshold(500_000)
    # Imports make many lasting objects and no garbage. Freezing them keeps them out of every later collection.
    gc.disable()
    try:
        from rowsift.cli.console import exit_status, leave_now
        from rowsift_tui.command_line import rowsift
    except KeyboardInterrupt:
        sys.exit(130)
    gc.freeze()
    gc.enable()
    leave_now(exit_status(rowsift))


if __name__ == "__main__":
    main()
