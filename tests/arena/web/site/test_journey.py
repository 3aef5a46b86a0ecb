"""From a link to a rated bot and a game of one's own, in Chromium."""

import re
from datetime import UTC, datetime
from itertools import count

import pytest
from playwright.sync_api import expect

from crazy8_arena.service.play import tables
from crazy8_sdk import Action, Game
from support.cli import wait_until
from support.courses import course
from support.playing import await_turn, deal_in_browser, play_to_the_end
from support.web import PHONE

EDITOR = "document.querySelector('.CodeMirror').CodeMirror"


@pytest.fixture(scope="module")
def host(tmp_path_factory):
    with course(tmp_path_factory.mktemp("journey")) as host:
        host.arena.pick_up_work()
        yield host


@pytest.fixture(autouse=True)
def seeded(monkeypatch):
    monkeypatch.setattr(tables, "_seed", lambda: "journey")


def test_a_student_joins_mends_a_bot_is_rated_watches_and_plays(host, page):
    page.goto(host.client("boss", admin=True).admin.invite().link)
    page.get_by_label("Your name").fill("Zoë")
    page.get_by_role("button", name="Join").click()
    expect(page.locator("h1")).to_have_text("Zoë")

    page.locator(".CodeMirror-line", has_text="if not view.plays:").click()
    page.keyboard.press("End")
    page.keyboard.press("Backspace")
    page.get_by_role("button", name="Check and enter").click()
    expect(page.locator("#blame mark")).to_have_text("if not view.plays")
    expect(page.locator(".CodeMirror .offending")).to_have_count(1)

    page.reload()
    assert "if not view.plays\n" in page.evaluate(f"{EDITOR}.getValue()")
    page.locator(".CodeMirror-line", has_text="if not view.plays").click()
    page.keyboard.press("End")
    page.keyboard.type(":")
    page.keyboard.press("Control+Enter")
    expect(page.locator("#check")).to_contain_text("my-bot@1 is accepted")
    expect(page.locator("#standing")).to_contain_text(re.compile(r"Rank\s*[12] of 2"))
    expect(page.locator("#history svg")).to_be_visible()

    page.get_by_role("link", name="Watch them").click()
    page.locator("a.play").first.click()
    expect(page.locator("#moves li").first).to_be_visible()  # keys do nothing until the viewer has loaded
    page.keyboard.press("End")
    expect(page.locator(".banner")).to_contain_text(re.compile("wins|A tie"))

    assert re.search("win|tie", play_to_the_end(page, host.url, bots=["my-bot"], variant="quick"))
    page.get_by_role("link", name="Watch with all hands").click()
    expect(page.locator("#counter")).to_be_visible()


def test_a_game_is_played_by_keys_and_survives_a_reload(host, page):
    deal_in_browser(page, host.url, ["random"], "mau-mau", seat=0)
    assert await_turn(page)
    position = page.locator("#position").text_content()
    page.reload()
    expect(page.locator("#position")).to_have_text(position)
    page.get_by_label("The pace").select_option("At once")
    page.get_by_label("The pace").blur()
    while await_turn(page):
        page.keyboard.press("ArrowRight")
        page.keyboard.press("Enter")
    expect(page.locator("#table")).to_have_attribute("data-state", "over")


def deal_where(wanted, variant, host, page, monkeypatch):
    """Deals the first game whose opening, with the person in seat 0, is as wanted."""
    seed = next(str(seed) for seed in count() if wanted(Game(variant, 2, str(seed)).view(0)))
    monkeypatch.setattr(tables, "_seed", lambda: seed)
    deal_in_browser(page, host.url, ["saver"], variant, seat=0)
    assert await_turn(page)


def test_several_cards_are_played_in_one_turn(host, page, monkeypatch):
    deal_where(lambda view: len(view.plays) == 1 and view.plays[0].more, "switch-jacks", host, page, monkeypatch)
    for keys in (["1"], ["Escape", "1"]):
        for key in keys:
            page.keyboard.press(key)
        expect(page.locator("#prompt")).to_have_text(re.compile(r"Play another \w+ after it\?"))
    page.get_by_role("button", name="Yes, go on").click()
    expect(page.locator("#prompt")).to_have_text(re.compile(r"Your turn: play another \w+\."))
    expect(page.locator("#caption")).to_contain_text("with more to come")
    assert re.search("win|tie", play_to_the_end(page))


def test_a_move_made_while_the_page_asks_for_news_is_not_lost(host, page, monkeypatch):
    deal_where(lambda view: len(view.plays) == 1, "classic", host, page, monkeypatch)
    name, held = page.locator(".playable").get_attribute("data-card"), []
    page.route("**/news?*", lambda route: held.append(route), times=1)

    def asks_for_news():
        page.evaluate("dispatchEvent(new Event('focus'))")  # as a click does, in a window that was behind
        return held

    wait_until(asks_for_news, "the page to ask for news")
    page.locator("#choices button").first.click()
    held[0].continue_()
    expect(page.locator(f"#moves [data-card='{name}']")).to_be_attached()


def test_a_joker_is_drawn_and_names_a_suit(host, page, monkeypatch):
    deal_where(lambda view: Action.play("joker", "H") in view.legal, "pesten", host, page, monkeypatch)
    expect(page.locator("#board [data-card=joker]").first).to_contain_text("JOKER")
    page.get_by_role("button", name="Play joker").click()
    page.get_by_role("button", name="Name hearts").click()
    expect(page.locator("#moves [data-card=joker]").first).to_be_visible()


def test_a_phone_shows_its_own_time_and_plays_by_touch(host, page, monkeypatch):
    host.client("boss", admin=True).admin.set_deadline(datetime(2099, 1, 2, 20, 30, tzinfo=UTC))
    phone = {"viewport": PHONE, "has_touch": True, "timezone_id": "Asia/Tokyo", "locale": "en-GB"}
    with page.context.browser.new_page(**phone, reduced_motion="reduce") as page:
        page.goto(host.url)
        expect(page.locator("#deadline")).to_contain_text(re.compile(r"3 Jan\w* 2099.*0?5:30"))
        deal_where(lambda view: len(view.plays) == 2, "classic", host, page, monkeypatch)  # so neither is wild
        card = page.locator(".playable").last
        name = card.get_attribute("data-card")
        card.tap(position={"x": 5, "y": 12})
        expect(page.locator(f"[data-where=discards][data-card='{name}']")).to_be_attached()
        assert await_turn(page)
        offer = page.locator("#choices button").first.element_handle()
        offer.tap()
        offer.wait_for_element_state("hidden")
        assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
