"""A small file given to `verify` cannot take much memory or time."""

import gzip

from support import capped

SETUP = "from crazy8_arena.verify.report import verify"


def test_hostile_exports(tmp_path):
    cases = {
        "long line": (b"x" * (65 << 20), "longer than the limit of 64 MB"),
        "dense": (b'{"rounds": [' + b"0," * (15 << 20) + b"0]}", "more values than one for every 4 characters"),
        "many errors": (b'{"rounds": [' + b"{}," * 300_000 + b"{}]}", "is not a game"),
        "deep": (b'{"rounds": ' + b"[" * 500_000, "is not whole JSON"),
        "number": (b'{"rounds": ' + b"9" * 2_000_000 + b"}", "holds no games"),
    }
    for case, (data, _) in cases.items():
        (tmp_path / case).write_bytes(gzip.compress(data, 1))
    found = capped.outcomes(tmp_path, SETUP, "verify(Path(case))", cases, megabytes=250)
    assert not capped.misses(found, {case: words for case, (_, words) in cases.items()})
