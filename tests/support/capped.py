"""Running code in a child process that cannot take much memory or CPU time."""

import subprocess
import sys
import textwrap

_CHILD = """
import resource, time, psutil
from pathlib import Path
from crazy8_arena.errors import BadInput
from crazy8_sdk import ArenaError
{setup}
room = psutil.Process().memory_info().data + ({megabytes} << 20)
resource.setrlimit(resource.RLIMIT_DATA, (room, room))
until = int(time.process_time()) + 1 + {seconds}
resource.setrlimit(resource.RLIMIT_CPU, (until, until))
for case in {cases!r}:
    print(case, end=": ", flush=True)
    try:
        {call}
        print("accepted")
    except (BadInput, ArenaError) as refusal:
        print(ascii(str(refusal))[:500])
"""


def outcomes(folder, setup, call, cases, megabytes=150, seconds=15):
    """For each case, "accepted" or why `call` refused it. The caps are for all cases together, on top of `setup`."""
    code = _CHILD.format(
        setup=textwrap.dedent(setup), call=call, cases=list(cases), megabytes=megabytes, seconds=seconds
    )
    done = subprocess.run([sys.executable, "-c", code], cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, f"exit {done.returncode}\n{done.stdout}\n{done.stderr[-3000:]}"
    return dict(line.split(": ", 1) for line in done.stdout.splitlines())


def misses(found, wanted):
    """The outcomes that lack the words wanted of them."""
    return {case: found[case] for case, words in wanted.items() if words not in found[case]}
