import contextlib
import shutil
from types import SimpleNamespace

import pytest
from playwright.sync_api import sync_playwright

from crazy8_arena.server.hosting import Listener
from crazy8_arena.server.local import running_arena
from crazy8_arena.service.options import Options
from crazy8_arena.service.people.access import OWNER
from crazy8_arena.store.ladder import LadderRecord
from crazy8_arena.web.site.server import web_site
from crazy8_sdk import Client
from crazy8_sdk.game.rules import Rules
from support.bots import write_bot
from support.containers import need_program
from support.stored_games import stored_tournament, versions_of
from support.web import DESKTOP, PATIENCE_MS

CHATTY = """
print("printed-secret")
if self.rng.random() < 0.02:
    raise ValueError("<img src=x onerror=alert(1)> raised-secret")
self.note("</script><img src=x onerror=alert(2)> noted-secret")
return view.legal[0]
"""


@contextlib.contextmanager
def serving(data):
    with (
        running_arena(data, Options(workers=2)) as (arena, socket_path),
        Client(f"unix:{socket_path}", token="") as client,
        web_site(arena, Listener("127.0.0.1", 0)) as url,
    ):
        yield SimpleNamespace(arena=arena, store=arena.store, client=client, url=url, data=data)


@pytest.fixture
def bare_site(tmp_path):
    with serving(tmp_path / "data") as site:
        yield site


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    """A site that tests only read. t1 was played by real bots; `ids` names the other tournaments."""
    folder = tmp_path_factory.mktemp("web")
    with serving(folder / "data") as site:
        bots = ["saver", "random", str(write_bot(folder / "chatty.py", CHATTY))]
        name = "<img src=x onerror=alert(3)> Cup"
        site.client.run(bots=bots, variants=["classic", "mau-mau"], deals=40, seed="cup-seed", name=name).wait()
        site.ids = {name: made.id for name, made in add_stored(site.store).items()}
        add_ladder(site.store)
        for ref in ("ladder", *site.ids.values()):
            site.arena.standings.refresh(site.arena.scopes.find(OWNER, ref))
        site.arena.standings.every_version(site.arena.scopes.find(OWNER, "ladder"))
        yield site


def add_stored(store):
    pair = [*versions_of(store, ["Émile's (b+t)"], "alice"), *versions_of(store, ["bobs"], "=1+1")]
    eight = versions_of(store, [*"abcdefg", "a very long name for a card playing bot"])
    decks = {name: Rules.preset(name) for name in ("action", "mau-mau", "whot", "colours")}
    huge = {"huge": Rules(decks=4, hand_size=23)}
    long = {name: Rules.preset(name) for name in ("countdown", "points")}
    house = {"house:draw=one": Rules(draw="one")}
    swept = {f"house:reverse_skips_with_two=false,wild_starter=name_suit,draw_limit={n}": Rules() for n in (1, 2)}
    made = {
        "owners": stored_tournament(store, pair, house, deals=35, faulty=(0, 1)),
        "private": stored_tournament(store, pair, kind="private", owner="alice", name="hush-hush"),
        "paused": stored_tournament(store, pair, house, status="paused", matches=1, seed="unspoken", faulty=(0,)),
        "cancelled": stored_tournament(store, pair, status="cancelled", matches=0),
        "pruned": stored_tournament(store, pair, deals=4, faulty=(0, 1)),
        "decks": stored_tournament(store, eight, decks, (2, 5, 8), 1, tables=1, gauntlet=(0,)),
        "sizes": stored_tournament(store, eight, huge, range(2, 9), 1, tables=1, gauntlet=(0,)),
        "long": stored_tournament(store, eight[:3], long, (3,), 1),
        "swept": stored_tournament(store, [eight[0], eight[-1]], swept, deals=1),
    }
    store.tournaments.set_status(made["paused"].number, "paused", "reason-secret")
    store.matches.prune(made["pruned"].number)
    return made


@pytest.fixture
def old_ladder(bare_site):
    """A ladder with faults in every round: t1 is pruned, and t2 and t3 are of a variant and a size since dropped."""
    store = bare_site.store
    bots = versions_of(store, "abc")
    store.ladder.save(LadderRecord("Term", [bot.id for bot in bots], {"quick": Rules.preset("quick").to_dict()}, [2]))
    for variant, players in (("quick", 2), ("action", 2), ("quick", 3), ("quick", 2)):
        stored_tournament(store, bots, [variant], [players], 2, gauntlet=(0,), kind="ladder", faulty=(0,))
    store.matches.prune(1)
    for ref in ("ladder", "t1"):  # a page does not wait for its ratings
        bare_site.arena.standings.refresh(bare_site.arena.scopes.find(OWNER, ref))
    return bare_site


def add_ladder(store):
    """`climber` has a retired version and an active one, whose second round is under way."""
    house = versions_of(store, ["house-a", "house-b"], "arena")
    record = LadderRecord("Term", [bot.id for bot in house], {"classic": Rules().to_dict()}, [2])
    store.ladder.save(record)
    for files, status in (("old", "finished"), ("new", "finished"), ("new", "interrupted")):
        store.bots.submit("climber", "carol", files, False)
        field = store.ladder.field(record)
        stored_tournament(store, field, deals=31, gauntlet=(2,), kind="ladder", status=status, sealed=True, seed=status)


@pytest.fixture(scope="module")
def tab():
    """One for all tests, as each new one costs a second of CPU. While it is open, it holds this thread's event loop."""
    program, problems = shutil.which("chromium-headless-shell") or need_program("chromium"), []  # the first is lighter
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=program) as browser:
        page = browser.new_page()
        page.set_default_timeout(PATIENCE_MS)
        page.on("pageerror", problems.append)
        page.on("dialog", lambda dialog: (problems.append(dialog.message), dialog.dismiss()))
        page.on("console", lambda line: is_complaint(line) and problems.append(line.text))
        page.on("request", lambda sent: sent.url.startswith(("http://127.0.0.1:", "file:")) or problems.append(sent))
        yield page, problems


def is_complaint(line):
    return line.type in ("error", "warning") and "responded with a status of 404" not in line.text


@pytest.fixture
def page(tab):
    """Fails the test on a script error, a broken content policy, a dialogue, or a request to another host."""
    page, problems = tab
    problems.clear()
    page.context.clear_cookies()
    page.set_viewport_size(DESKTOP)
    page.emulate_media(color_scheme="light", reduced_motion="reduce")
    yield page
    page.goto("about:blank")  # or a live page would go on asking a site that has closed
    assert not problems
