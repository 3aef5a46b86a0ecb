"""The bot's file, for a worker process that is sent one of its functions. See `loading.load_as_main`."""

import sys

from crazy8_sdk.loading import entry_in_worker

sys.modules[__name__] = entry_in_worker()
