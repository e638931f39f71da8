"""The rowsift command and its workbench."""

import os
import sys

# These must be set before Polars and NumPy load. Blocks come and go several times a second, so memory that one frees
# is kept for the next. No linear algebra is done, so its threads would only spin.
os.environ.setdefault("_RJEM_MALLOC_CONF", "dirty_decay_ms:10000,muzzy_decay_ms:0,oversize_threshold:0")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
# A replay already reads, judges and writes in threads of its own, so Polars leaves a core to them.
if sys.argv[1:2] == ["run"]:
    os.environ.setdefault("POLARS_MAX_THREADS", str(max((os.cpu_count() or 1) - 1, 1)))
