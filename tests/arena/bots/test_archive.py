import contextlib
import os
import random
import shutil
import zipfile

import pytest

from crazy8_arena.bots import archive
from crazy8_arena.bots.manifest import content_hash, files_in
from crazy8_arena.errors import BadInput, OverLimit
from crazy8_sdk.client.packing import MAX_FILES, MAX_UNPACKED_MB
from support.zips import Link, write_zip

PLAIN = {"bot.py": "code", "data/model.bin": "weights"}


def unpacked(source):
    folder = source.with_suffix("")
    archive.unpack(source, folder)
    return {path.relative_to(folder).as_posix(): path.read_text() for path in files_in(folder)}


def within(prefix, files=PLAIN):
    return {prefix + name: content for name, content in files.items()}


@pytest.mark.parametrize(
    "files",
    [
        PLAIN,
        within("./"),
        within("My Bot/") | {"My Bot/": "", "My Bot/empty/": ""},
        within("week 3/final/"),
        within("bot/") | {"__MACOSX/bot/._bot.py": "", ".DS_Store": "", "bot/._bot.py": "", "bot/Thumbs.db": ""},
        {"bot\\": "", "bot\\bot.py": "code", "bot\\data\\model.bin": "weights"},
        PLAIN | {".git/HEAD": "", "__pycache__/bot.pyc": "", "data/.ipynb_checkpoints/a": ""},
        PLAIN | {"env/pyvenv.cfg": "", "env/bin/python": Link("/usr/bin/python3")},
        PLAIN | {"conda/conda-meta/history": "", "conda/lib/big.so": ""},
        PLAIN | {f".venv/lib/{number}.py": "" for number in range(MAX_FILES + 1)},
    ],
)
def test_zips_as_people_make_them(tmp_path, files):
    assert unpacked(write_zip(tmp_path / "bot.zip", files)) == PLAIN
    assert all(path.stat().st_mode & 0o777 == 0o755 for path in (tmp_path / "bot", *(tmp_path / "bot").rglob("*")))


def test_a_folder_that_is_marked_only_by_its_attributes(tmp_path):
    with zipfile.ZipFile(write_zip(tmp_path / "bot.zip", PLAIN), "a") as made:
        folder = zipfile.ZipInfo("data")
        folder.external_attr = 0x10
        made.writestr(folder, "")
    assert unpacked(tmp_path / "bot.zip") == PLAIN


@pytest.mark.parametrize("stored", ["café".encode(), "cafe\u0301".encode(), "café".encode("cp437")])
def test_accents_without_the_flag_for_utf_8(tmp_path, stored):
    source = write_zip(tmp_path / "bot.zip", {"X" * len(stored): "1"})
    source.write_bytes(source.read_bytes().replace(b"X" * len(stored), stored))
    assert unpacked(source) == {"café": "1"}


def test_a_link_within_the_zip_becomes_a_copy(tmp_path):
    files = PLAIN | {"data/latest": Link("../best"), "best": Link("data/model.bin")}
    assert unpacked(write_zip(tmp_path / "bot.zip", files))["data/latest"] == "weights"
    assert not any(path.is_symlink() for path in tmp_path.rglob("*"))


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"../out": ""}, "leaves it"),
        ({"a/../../out": ""}, "leaves it"),
        ({"..\\out": ""}, "leaves it"),
        ({"/out": ""}, "leaves it"),
        ({"C:\\out": ""}, "leaves it"),
        ({"link": Link("../bot.zip")}, "link that leaves"),
        ({"link": Link("/bot.py")}, "link that leaves"),
        ({"link": Link(".."), "link/out": ""}, "link that leaves"),
        ({"a": Link("b"), "b": Link("a")}, "link that leaves"),
        ({"a/" * 40 + "deep": ""}, "too long"),
        ({"x" * 256: ""}, "too long"),
        ({str(number): "" for number in range(MAX_FILES - 1)}, "2001 files; the limit is 2000"),
    ],
)
def test_refusals_come_before_anything_is_written(tmp_path, files, message):
    with pytest.raises(BadInput, match=message):
        unpacked(write_zip(tmp_path / "bot.zip", PLAIN | files))
    assert os.listdir(tmp_path) == ["bot.zip"]


def test_the_limit_of_files_itself_is_allowed(tmp_path):
    assert len(unpacked(write_zip(tmp_path / "bot.zip", dict.fromkeys(map(str, range(MAX_FILES)), "")))) == MAX_FILES


def test_links_count_towards_the_unpacked_size(tmp_path):
    files = {"big": bytes(1 << 20)} | {f"copy{number}": Link("big") for number in range(MAX_UNPACKED_MB)}
    with pytest.raises(OverLimit, match=r"251\.0 MB; the limit is 250 MB"):
        unpacked(write_zip(tmp_path / "bot.zip", files))
    assert os.listdir(tmp_path) == ["bot.zip"]


@pytest.mark.parametrize(("declared", "message"), [(1 << 30, "the limit is 250 MB"), (10, "not a readable zip")])
def test_the_declared_size_is_checked_and_then_held_to(tmp_path, declared, message):
    with zipfile.ZipFile(tmp_path / "bot.zip", "w", zipfile.ZIP_DEFLATED) as made:
        made.writestr("bomb", bytes(5 << 20))
        made.infolist()[0].file_size = declared
    with pytest.raises(BadInput, match=message):
        unpacked(tmp_path / "bot.zip")
    assert sum(path.stat().st_size for path in tmp_path.glob("bot/*")) <= 10


def test_a_huge_index_is_not_read(tmp_path):
    source = write_zip(tmp_path / "bot.zip", {f"{number}{'x' * 60_000}": "" for number in range(150)})
    with pytest.raises(OverLimit, match="far more than the limit"):
        unpacked(source)


@pytest.mark.parametrize(
    ("files", "method", "message"),
    [
        ({}, zipfile.ZIP_STORED, "no files"),
        ({"a": "", "a/b": ""}, zipfile.ZIP_STORED, "both a file and a folder"),
        (PLAIN, zipfile.ZIP_BZIP2, "Deflate"),
    ],
)
def test_unusable_zips(tmp_path, files, method, message):
    with pytest.raises(BadInput, match=message):
        unpacked(write_zip(tmp_path / "bot.zip", files, method))


def test_a_damaged_zip_is_only_ever_bad_input(tmp_path):
    whole, rng = write_zip(tmp_path / "bot.zip", PLAIN | {"link": Link("bot.py")}).read_bytes(), random.Random(0)
    outcomes = set()
    for _ in range(1000):
        damaged = bytearray(whole[: rng.randrange(1, len(whole))] if rng.random() < 0.1 else whole)
        for _ in range(rng.randint(1, 3)):
            damaged[rng.randrange(len(damaged))] = rng.choice([0, 1, 255, rng.randrange(256)])
        (tmp_path / "bot.zip").write_bytes(damaged)
        try:
            archive.unpack(tmp_path / "bot.zip", tmp_path / "bot")
            outcomes.add("read")
        except BadInput:
            outcomes.add("refused")
        with contextlib.suppress(FileNotFoundError):
            shutil.rmtree(tmp_path / "bot")
    assert outcomes == {"read", "refused"}


def test_a_download_unpacks_to_the_same_version(tmp_path):
    unpacked(write_zip(tmp_path / "bot.zip", within("wrapped/")))
    with (tmp_path / "again.zip").open("wb") as file:
        archive.pack(tmp_path / "bot", file)
    unpacked(tmp_path / "again.zip")
    assert content_hash(tmp_path / "again") == content_hash(tmp_path / "bot")
