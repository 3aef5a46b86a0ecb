"""The site and a report in Chromium."""

import re

import pytest
from playwright.sync_api import expect

from crazy8_arena.records.story import Story
from crazy8_arena.web.report.files import report_files
from crazy8_arena.web.report.folder import write_folder
from crazy8_arena.web.report.source import ReportSource
from crazy8_sdk.game import events
from support.bots import write_bot
from support.web import DESKTOP, PHONE, cookie_for

# Steps on with the keyboard, and notes what is in sight each time.
WATCH = """(count) => Array.from({ length: count }, () => {
  const all = (selector) => [...document.querySelectorAll(selector)];
  const shown = (selector) => all(selector).find((node) => !node.hidden)?.textContent ?? null;
  const seen = {
    counter: shown("#counter"),
    hands: all(".chair").map((_, seat) => all(`[data-where=seat-${seat}]`).map((card) => card.dataset.card).sort()),
    top: all("[data-where=discards]").sort((a, b) => b.style.zIndex - a.style.zIndex)[0].dataset.card,
    stock: Number(shown(".stock b")),
    turn: all(".plate").findIndex((plate) => plate.matches(".turn")),
    suit: document.querySelector(".follow .icon")?.classList[1].slice(5) ?? null,
    reversed: all(".direction.reversed").length > 0,
    owed: shown(".owed"),
    scores: all(".score").map((score) => Number(score.textContent)),
    banner: shown(".banner"),
  };
  document.body.dispatchEvent(new KeyboardEvent("keydown", { key: "ArrowRight", bubbles: true }));
  return seen;
})"""
# Whether every card is on the table, and no two hands touch.
TIDY = """() => {
  const boxes = (selector) => [...document.querySelectorAll(selector)].map((node) => node.getBoundingClientRect());
  const [stage] = boxes("#stage");
  const hands = boxes(".chair").map((_, seat) => boxes(`[data-where=seat-${seat}]`));
  const apart = (a, b) => a.right < b.left + 2 || b.right < a.left + 2 || a.bottom < b.top + 2 || b.bottom < a.top + 2;
  return hands.flat().every((c) => c.left >= stage.left && c.right <= stage.right && c.top >= stage.top && c.bottom <= stage.bottom)
    && hands.every((hand, at) => hands.slice(0, at).flat().every((other) => hand.every((card) => apart(card, other))));
}"""  # noqa: E501
TOO_WIDE = """() => [...document.querySelectorAll("html, .panel")]
  .filter((box) => box.scrollWidth > box.clientWidth).map((box) => box.id || box.className || "the page")"""


def first_game(site, tournament, **wanted):
    return site.client.game(site.client.tournament(site.ids.get(tournament, tournament)).games(**wanted)[0].game)


def position(story):
    state, deck = story.state, story.table.deck
    return {
        "hands": [sorted(str(deck.cards[card]) for card in hand) for hand in state.hands],
        "top": str(deck.cards[state.discards[-1]]),
        "stock": len(state.stock),
        "turn": state.seat,
        "suit": deck.suits[state.suit] if state.suit >= 0 else None,
        "reversed": state.direction < 0,
        "owed": f"Pick up {state.pick_up}" if state.pick_up else None,
        "scores": [] if story.table.rules.scoring == "single_round" else list(state.scores),
        "banner": None,
    }


@pytest.mark.parametrize(
    ("tournament", "variant", "players"),
    [
        ("t1", "classic", 2),
        ("decks", "action", 5),
        ("decks", "mau-mau", 5),
        ("decks", "whot", 2),
        ("decks", "colours", 8),
        ("long", "countdown", 3),
    ],
)
def test_the_table_shows_the_engines_position_after_every_move(site, page, tournament, variant, players):
    game = first_game(site, tournament, variant=variant, players=players)
    story = Story(game)
    expected = [{"counter": "The deal"} | position(story)]
    for step in story.steps():
        if any(isinstance(event, events.RoundEnd) for event in step.events):
            expected.append({"counter": f"Move {step.move}", "turn": -1})
            expected += [{"counter": "The deal"} | position(story)] if story.state.legal else []
        else:
            expected.append({"counter": f"Move {step.move}"} | position(story))
    page.goto(f"{site.url}/games/{game['game']}")
    for seen, wanted in zip(page.evaluate(WATCH, min(len(expected), 90)), expected, strict=False):
        assert {name: seen[name] for name in wanted} == wanted
    page.keyboard.press("End")
    expect(page.locator(".banner")).to_contain_text(game["seats"][game["places"].index(1)])


def test_one_seats_view_holds_no_hidden_card(site, page):
    game = first_game(site, "decks", variant="action", players=5)
    (played,) = game["rounds"]
    page.goto(f"{site.url}/games/{game['game']}#seat=2")
    for seen in page.evaluate(WATCH, 25):
        assert all(all(hand) if seat == 2 else not any(hand) for seat, hand in enumerate(seen["hands"]))
    assert page.locator("#board [data-card=''] .face").count() == 0
    known = [played["starter"]]
    for event in played["events"]:
        if event["type"] == "play" or event.get("seat") == 2:
            known += event.get("cards", [event["card"]] if "card" in event else [])
    assert page.locator("#moves [data-card]").evaluate_all("(all) => all.map((chip) => chip.dataset.card)") == known
    assert page.locator("#moves li:not(.hue-2) small").count() == 0, "a forced move would tell of the hand"
    page.select_option("#view", "")
    assert page.locator("#moves [data-card]").count() > len(known)


def test_buttons_keys_scrubbing_and_links_agree(site, page):
    game = first_game(site, "long", variant="points")
    counter = page.locator("#counter")
    page.goto(f"{site.url}/games/{game['game']}#move=4")
    for act, words in (
        (lambda: page.click("#forward"), "Move 5"),
        (lambda: page.keyboard.press("ArrowLeft"), "Move 4"),
        (lambda: page.keyboard.press("Shift+ArrowRight"), "Move 14"),
        (lambda: page.click("#moves li[data-frame='3']"), "Move 2"),
        (lambda: page.keyboard.press("]"), "The deal"),
        (lambda: page.click("#last"), f"Move {game['moves'] - 1}"),
        (lambda: page.fill("#scrub", "8"), "Move 7"),
    ):
        act()
        expect(counter).to_have_text(words)
    page.keyboard.press("v")
    expect(page).to_have_url(re.compile("#move=7&seat=0$"))
    page.reload()
    expect(counter).to_have_text("Move 7")
    expect(page.locator("#view")).to_have_value("0")
    page.goto(f"{site.url}/games/{game['game']}#move=99999&seat=9")
    expect(counter).to_have_text(f"Move {game['moves'] - 1}")


def test_it_plays_and_pauses_and_moves_cards_unless_asked_not_to(site, page):
    page.goto(f"{site.url}/games/{first_game(site, 'long', variant='points')['game']}")
    page.keyboard.press(" ")
    expect(page.locator("#counter")).not_to_have_text(re.compile("The deal|Move 0$"))
    page.get_by_role("button", name="Pause").click()
    reached = page.input_value("#scrub")
    page.evaluate("new Promise((done) => setTimeout(done, 1200))")  # the next move's timer would come first
    assert page.input_value("#scrub") == reached
    moving = "() => (document.getElementById('forward').click(), document.getAnimations().length)"
    assert page.evaluate(moving) == 0
    page.emulate_media(reduced_motion="no-preference")
    assert page.evaluate(moving) > 0


@pytest.mark.parametrize("view", ["", "#seat=0"])
def test_changing_seats_keeps_the_cards_in_sight_and_moves_the_bots(site, page, view):
    page.goto(f"{site.url}/games/t1-g5{view}")
    hands, names = page.evaluate(WATCH, 1)[0]["hands"], page.locator(".plate .name").all_inner_texts()
    page.keyboard.press("s")
    expect(page.locator(".plate .name")).to_have_text(names[::-1])
    assert page.evaluate(WATCH, 1)[0]["hands"] == hands


def test_huge_hands_fit_at_every_table_size(site, page):
    for players in range(2, 9):
        page.goto(f"{site.url}/games/{first_game(site, 'sizes', players=players)['game']}")
        assert page.locator("[data-where^=seat]").count() == 23 * players
        assert page.evaluate(TIDY), players
        wide = page.viewport_size == DESKTOP
        page.set_viewport_size(PHONE if wide else DESKTOP)
        expect(page.locator("#board")).to_have_class("narrow-table" if wide else "")
        assert page.evaluate(TIDY), players


def test_no_page_is_wider_than_the_screen_and_no_panel_cuts_anything_off(site, page):
    name, _, value = cookie_for(site.url, site.store.tokens.create(["root"], True)[0].token).partition("=")
    page.context.add_cookies([{"name": name, "value": value, "url": site.url}])  # signing in widens the masthead
    decks, swept = (f"/tournaments/{site.ids[which]}" for which in ("decks", "swept"))
    for path in (
        *("/", "/sign-in", "/nowhere", "/tournaments/t1/bots/chatty", "/tournaments/ladder", "/games/t1-g0"),
        *(decks, f"{decks}/variants/colours", swept, f"{swept}/games", f"{swept}/variants", f"{swept}/bots/a"),
    ):
        page.goto(site.url + path)
        for width in (320, 601, 761):  # the narrowest of each layout
            page.set_viewport_size(PHONE | {"width": width})
            assert page.evaluate(TOO_WIDE) == [], (path, width)


def test_a_caption_that_is_too_long_keeps_its_beginning(site, page):
    game = first_game(site, "decks", variant="whot", players=8)
    page.set_viewport_size(PHONE)
    page.goto(f"{site.url}/games/{game['game']}#move={max(Story(game).steps(), key=lambda s: len(s.events)).move}")
    box, words = (page.locator(part).bounding_box() for part in ("#caption", "#caption > span"))
    assert words["height"] > box["height"]
    assert (words["y"], words["width"]) == (box["y"], box["width"])
    assert " ;" not in page.text_content("#caption")


def test_the_theme_follows_the_system_until_it_is_switched(site, page):
    def is_dark():
        return int(re.search(r"\d+", page.evaluate("getComputedStyle(document.body).backgroundColor"))[0]) < 100

    page.goto(site.url)
    assert not is_dark()
    page.emulate_media(color_scheme="dark")
    assert is_dark()
    page.click("#theme")
    page.reload()
    assert not is_dark()
    page.evaluate("localStorage.clear()")


def test_an_owner_signs_in_and_reads_notes_and_tracebacks_as_text(site, page):
    games = (site.client.game(game.game) for game in site.client.tournament("t1").games(bot="chatty", faults=True))
    game = next(game for game in games if game["notes"])
    note = game["notes"][0]
    page.goto(f"{site.url}/games/{game['game']}")
    assert page.locator("q").count() == 0
    page.click("a.account")
    page.fill("[name=token]", site.store.tokens.create(["root"], True)[0].token)
    page.keyboard.press("Enter")
    page.click(f"#moves li[data-frame='{note['move'] + 1}']")
    expect(page.locator("#caption q")).to_have_text(note["text"])
    expect(page.locator("#result pre")).to_contain_text("<img src=x onerror=alert(1)>")
    assert page.locator("main img").count() == 0
    page.select_option("#view", str(1 - note["seat"]))
    assert page.locator("q").count() == 0, "a note may tell of the hand"
    page.get_by_role("button", name="Sign out").click()
    expect(page.locator("a.account")).to_have_text("Sign in")


def test_a_running_tournament_updates_by_itself(bare_site, page, tmp_path):
    gate = tmp_path / "go"
    waiting = f"while not os.path.exists({str(gate)!r}): time.sleep(0.05)\nreturn view.legal[0]"
    bots = ["random", str(write_bot(tmp_path / "patient.py", waiting))]
    bare_site.client.run(bots=bots, deals=30, seed="live-seed", clock={"move_ms": 600_000})
    page.goto(f"{bare_site.url}/tournaments/t1")
    expect(page.locator(".progress")).to_contain_text("of 60 games")
    assert "live-seed" not in page.content()
    gate.touch()
    expect(page.locator(".status-finished")).to_be_visible()
    expect(page.locator(".leaderboard tbody tr")).to_have_count(2)
    expect(page.locator(".facts")).to_contain_text("live-seed")


def test_a_report_works_from_disk(site, page, tmp_path):
    source = ReportSource(site.client, "t1", 12)
    write_folder(tmp_path / "my report", report_files(source))
    page.goto((tmp_path / "my report" / "index.html").as_uri())
    expect(page.locator("h1")).to_have_text("<img src=x onerror=alert(3)> Cup")
    page.locator(".chips").get_by_text("mau-mau").click()
    page.locator(".leaderboard").get_by_text("saver").click()
    page.get_by_role("link", name="Wins").click()
    won = [game.game for game in source.sample if ("saver", 1) in zip(game.seats, game.places, strict=True)]
    expect(page.locator(".games tbody tr:visible a")).to_have_text(won)
    page.locator(".games tbody tr:visible a").first.click()
    page.click("#forward")
    expect(page).to_have_url(re.compile(f"game-{won[0]}.html#move=0$"))
    assert page.locator("#board .face").count() > 9
