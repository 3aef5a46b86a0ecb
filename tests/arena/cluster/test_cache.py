import shutil

import pytest

from crazy8_arena.bots.manifest import content_hash
from crazy8_arena.cluster.cache import BotCache, parcels
from crazy8_arena.errors import ArenaFailure


def folder_with(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return folder


def send(folder, cache, bot=None):
    bot = bot or content_hash(folder)
    for parcel in parcels(folder):
        cache.receive("delivery", parcel)
    cache.keep("delivery", bot)
    return bot


@pytest.mark.parametrize("size", [0, 9, 10, 11, 30])
def test_files_arrive_whole_however_they_fall_across_parcels(tmp_path, monkeypatch, size):
    monkeypatch.setattr("crazy8_arena.cluster.cache._PARCEL_BYTES", 10)
    files = {"a": bytes(range(size)), "deep/é/__init__.py": b"", "z z": b"0123456789"}
    source, cache = folder_with(tmp_path / "bot", files), BotCache(tmp_path / "cache")
    assert all(sum(len(piece) for _, piece in parcel) <= 10 for parcel in parcels(source))
    kept = cache.folder_of(send(source, cache))
    assert {name: (kept / name).read_bytes() for name in files} == files
    assert {path.stat().st_mode & 0o777 for path in (kept, *kept.rglob("*"))} == {0o755}
    assert kept.parent.stat().st_mode & 0o777 == 0o700


def test_a_wrong_hash_leaves_nothing(tmp_path):
    cache = BotCache(tmp_path / "cache")
    with pytest.raises(ArenaFailure, match="do not match"):
        send(folder_with(tmp_path / "bot", {"bot.py": b"x"}), cache, "f" * 64)
    assert cache.lacks(["f" * 64])
    assert not list((tmp_path / "cache").rglob("bot.py"))


def test_a_file_stays_inside_its_bot(tmp_path):
    cache = BotCache(tmp_path / "cache")
    for name in ("../../../out", str(tmp_path / "out")):
        with pytest.raises(ArenaFailure, match="outside its folder"):
            cache.receive("delivery", [(name, b"x")])
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("removed", ["{bot}/data/model", "{bot}/data", "{bot}", "."])
def test_a_bot_that_has_lost_files_is_lacking_until_it_is_sent_again(tmp_path, removed):
    source = folder_with(tmp_path / "bot", {"bot.py": b"x", "data/model": b"y"})
    cache = BotCache(tmp_path / "cache")
    bot = send(source, cache)
    path = tmp_path / "cache" / removed.format(bot=bot)
    shutil.rmtree(path) if path.is_dir() else path.unlink()
    with cache.holding([bot]) as complete:
        assert not complete
    send(source, cache)
    assert not cache.lacks([bot])
    assert content_hash(cache.folder_of(bot)) == bot
    assert (tmp_path / "cache").stat().st_mode & 0o777 == 0o700


def test_a_full_cache_drops_the_bot_unused_for_longest_but_none_in_play(tmp_path):
    cache = BotCache(tmp_path / "cache", most_bytes=30)

    def add(name):
        return send(folder_with(tmp_path / name, {"bot.py": name.encode() * 10}), cache)

    a, b, c = map(add, "abc")
    with cache.holding([a]) as complete:
        assert complete
        with cache.holding([b]):
            pass
        d = add("d")
        assert cache.lacks([a, b, c, d]) == [c]
        add("e")
        assert cache.lacks([a, b, d]) == [b]
    assert not cache.folder_of(b).exists()
    with cache.holding([a, b]) as complete:
        assert not complete


def test_builds_take_room_and_go_with_their_bot(tmp_path):
    cache = BotCache(tmp_path / "cache", most_bytes=30)
    first = send(folder_with(tmp_path / "a", {"bot.c": b"a"}), cache)
    made = cache.builds.get(first, "sandbox-1", lambda folder: folder_with(folder, {"bot": bytes(29)}))
    second = send(folder_with(tmp_path / "b", {"bot.c": b"b"}), cache)
    assert cache.lacks([first, second]) == [first]
    assert not made.exists()
