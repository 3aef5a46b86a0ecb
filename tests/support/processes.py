"""Whether processes still run. One that has ended stays listed until it is reaped, which some inits never do."""

import contextlib

import psutil


def running(processes):
    """Those that still run, of these `psutil.Process`es or ids."""

    def runs(process):
        with contextlib.suppress(psutil.NoSuchProcess):
            process = psutil.Process(process) if isinstance(process, int) else process
            return process.is_running() and process.status() != psutil.STATUS_ZOMBIE

    return list(filter(runs, processes))
