"""Whatever an upload holds, unpacking it and reading its manifest take little memory and time."""

import struct
import zipfile

from support import capped
from support.zips import Link, write_zip

STAGE = """
    from crazy8_arena.service.bots.uploads import _stage
    from crazy8_arena.service.people.access import OWNER
    from crazy8_sdk.v1.arena_pb2 import Upload

    def pieces(case):
        with open(case, "rb") as file:
            while data := file.read(1 << 20):
                yield Upload(data=data, default_name="mine")
"""
ACCENTS = "\u0301" * 15_000 + "\u0316" * 15_000


def index_alone(path, names, offset=0):
    index = b"".join(b"PK\1\2" + struct.pack("<24xH16x", len(name)) + name for name in names)
    path.write_bytes(index + b"PK\5\6" + struct.pack("<8xIIH", len(index), offset, 0))


def test_hostile_uploads(tmp_path):
    manifests = {
        "dotted key": (".".join("a" * 400_000) + " = 1", "bot.toml has a dotted key with more than the limit of 32"),
        "number": ("name = 0x" + "f" * 100_000, "limit of 1,000 characters"),
        "command": (f"command = '{'x' * 1_000_000}'", "limit of 8,000 characters"),
        "name": (f"name = 'a{ACCENTS * 17}'", "must be 1 to 40"),
        "entry": (f"entry = '{'a/' * 500_000}'", "unknown entry file"),
    }
    zips = {case: ({"bot.py": "", "bot.toml": text}, words) for case, (text, words) in manifests.items()} | {
        "path": ({ACCENTS: ""}, "too long"),
        "folders": ({f"{n}/{'a/' * 30}x": "" for n in range(2000)}, "the limit is 10,000"),
        "link": ({"bot.py": "", "a": Link("".join(map(str, range(20_000))))}, "leads to no file"),
        "near misses": (
            {f"{'ab' * 75}{n}.py": "" for n in range(1999)} | {"bot.toml": f"entry = '{'aab' * 27}'"},
            "unknown entry file",
        ),
    }
    wanted = {case: words for case, (_, words) in zips.items()}
    for case, (files, _) in zips.items():
        write_zip(tmp_path / case, files)

    # The end record's own fields can spell its signature, which misleads a search for it.
    index_alone(tmp_path / "hidden index", (b"%d" % n for n in range(600_000)), int.from_bytes(b"PK\5\6", "little"))
    index_alone(tmp_path / "fullest index", (b"%d" % n for n in range(160_000)))
    index_alone(tmp_path / "deepest index", (b"%d/" % n + b"a/" * 30 + b"x" for n in range(73_000)))
    with zipfile.ZipFile(tmp_path / "shared stream", "w") as made:
        for n in range(100):
            made.writestr(str(n), "")
            made.infolist()[-1].compress_size = 90 << 20
    with (tmp_path / "large").open("wb") as file:
        file.truncate(101 << 20)
    wanted |= {
        "hidden index": "limit of 2000 files",
        "fullest index": "2000",
        "deepest index": "2000",
        "shared stream": "the limit is 250 MB",
        "large": "limit of 100 MB",
    }
    found = capped.outcomes(tmp_path, STAGE, "_stage(OWNER, pieces(case), Path(f'{case} staged'))", wanted, 200)
    assert not capped.misses(found, wanted)
