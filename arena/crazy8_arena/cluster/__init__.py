"""Playing heats on a Dask cluster.

In the arena, `pool` keeps a `link` to the scheduler and seats each heat on one of its `members`. On a worker,
the `extension` plays it as the local pool would, with bots from its `cache`. Dask carries the calls and results.
"""

import importlib.util

from crazy8_arena.errors import ArenaFailure
from crazy8_arena.system import LINUX


def require_dask() -> None:
    if not LINUX:
        raise ArenaFailure("a cluster needs Linux")
    if importlib.util.find_spec("distributed") is None:
        raise ArenaFailure('a cluster needs Dask; install the extra, as with: pip install "crazy8-arena[cluster]"')
