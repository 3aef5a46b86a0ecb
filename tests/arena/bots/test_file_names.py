from pathlib import PurePosixPath

import pytest

from crazy8_arena.bots.archive import unpack
from crazy8_arena.bots.file_names import check_storable
from crazy8_arena.errors import BadInput
from support.zips import write_zip


@pytest.mark.parametrize("name", ["D:x.py", "src/d:x.py", "src\\D:\\x.py"])
def test_a_drive_is_refused_in_an_upload_but_a_stored_bot_still_opens(tmp_path, name):
    packed = write_zip(tmp_path / "bot.zip", {"bot.py": "", name: "kept"})
    with pytest.raises(BadInput, match="leaves it on Windows"):
        unpack(packed, tmp_path / "bot")
    assert not (tmp_path / "bot").exists()
    unpack(packed, tmp_path / "bot", stored=True)
    assert (tmp_path / "bot" / name.replace("\\", "/")).read_text() == "kept"


@pytest.mark.parametrize(
    ("names", "why", "systems"),
    [
        *(([name], "forbids", {"win32"}) for name in ("D:x.py", "bot.py:stream", "what?/a", "a\tb")),
        *(([name], "dot or a space", {"win32"}) for name in ("bot.py.", "bot.py ", ".. /out")),
        *(([name], "device", {"win32"}) for name in ("aux.py", "NUL", "src/com1.tar.gz", "con .txt/a")),
        (["Bot.py", "bot.py"], "only in case", {"win32", "darwin"}),
        (["Src/a", "src/b"], "only in case", {"win32", "darwin"}),
        (["auxiliary.py", "com10", ".env", "src/a", "src/b"], "", set()),
    ],
)
def test_a_name_is_refused_only_where_it_cannot_be_stored(names, why, systems):
    paths = list(map(PurePosixPath, names))
    for system in systems:
        with pytest.raises(BadInput, match=why):
            check_storable(paths, system)
    for system in {"linux", "darwin", "win32"} - systems:
        check_storable(paths, system)
