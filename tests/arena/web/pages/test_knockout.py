"""A knockout's bracket and its reveal, on the site and in a report."""

import html
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from crazy8_arena.server.hosting import Listener
from crazy8_arena.server.local import running_arena
from crazy8_arena.service.options import Options
from crazy8_arena.web.report.files import report_files
from crazy8_arena.web.report.folder import write_folder
from crazy8_arena.web.report.source import ReportSource
from crazy8_arena.web.site.server import web_site
from crazy8_sdk import Client
from support.bots import write_bot
from support.hosting import after_storing
from support.web import DESKTOP, PHONE, fetch

LONG = "Émile's very long name for a card bot"
# All that is on the page, hidden or not, but for its templates.
UNCOVERED = """() => {
  const copy = document.documentElement.cloneNode(true);
  copy.querySelectorAll("template").forEach((template) => template.remove());
  return copy.outerHTML;
}"""


@pytest.fixture(scope="module")
def cup(tmp_path_factory):
    """t1 has five bots and t2 is no knockout. t3 stopped after its first round."""
    folder = tmp_path_factory.mktemp("cup")
    twin, broken = write_bot(folder / "twin.py"), write_bot(folder / "broken.py", "raise ValueError")
    with (
        running_arena(folder / "data", Options(workers=2)) as (arena, path),
        Client(f"unix:{path}", token="") as client,
        web_site(arena, Listener("127.0.0.1", 0)) as url,
        pytest.MonkeyPatch.context() as patch,
    ):
        bots = ["random", f"{LONG}={twin}", twin, "saver", broken]
        ties = client.knockout(bots, deals=30, seed="s", name="<b>Cup</b>").wait().ties()
        client.run(bots=["random", "greedy"], deals=1).wait()
        landed = iter(range(-1, 100))
        after_storing(patch, lambda: 1 / next(landed))
        list(client.knockout(["random", "saver", broken], deals=10).watch())
        patch.undo()
        write_folder(folder / "report", report_files(ReportSource(client, "t1", 8)))
        reveal = {"site": f"{url}/tournaments/t1/reveal", "report": (folder / "report" / "reveal.html").as_uri()}
        yield SimpleNamespace(url=url, ties=ties, reveal=reveal, report=folder / "report")


def name(label):
    return label.removesuffix("@1")


def test_the_standings_have_the_bracket_and_say_how_each_tie_was_won(cup):
    for text in (fetch(cup.url, "/tournaments/t1").text, (cup.report / "index.html").read_text(encoding="utf-8")):
        assert f"<bdi>{name(cup.ties[-1].winner)}</bdi> wins the knockout" in html.unescape(text)
        assert (text.count('class="tie bye"'), text.count('class="through"'), text.count(">Replay</a>")) == (3, 4, 4)
        assert "A clear win" in text
        assert "the better seed wins" in text
        assert "<b>Cup" not in text
    assert 'href="/tournaments/t1/reveal"' in fetch(cup.url, "/").text
    assert fetch(cup.url, "/tournaments/t2/reveal").status == 404


def test_an_unfinished_one_shows_its_bracket_so_far_but_no_game(cup, page):
    text = fetch(cup.url, "/tournaments/t3").text
    assert (text.count('class="through"'), "/games/t3-" in text, "wins the knockout" in text) == (1, False, False)
    page.goto(f"{cup.url}/tournaments/t3/reveal")
    page.keyboard.press("Space")
    expect(page.locator("#unfinished")).to_contain_text("has not finished")
    expect(page.locator(".through")).to_have_count(0)


@pytest.mark.parametrize("where", ["site", "report"])
def test_it_reveals_one_tie_at_a_time_and_nothing_early(cup, page, where):
    page.goto(cup.reveal[where])
    at_first = page.evaluate(UNCOVERED)
    for number, tie in enumerate(cup.ties):
        expect(page.locator(".tie .through")).to_have_count(number)
        expect(page.locator(".tie .name")).to_have_count(8 + [0, 1, 2, 3][number])
        expect(page.locator(".tie.next .name")).to_have_text(list(map(name, tie.bots)))
        page.keyboard.press(["Space", "ArrowRight", "PageDown", "Enter"][number])
        page.mouse.click(300, 300)  # while the score runs, this ends it
        page.evaluate(f"location.hash = 'step={2 * number + 1}'")  # in case it had just ended by itself
        expect(page.locator(".contender .count")).to_have_text(list(map(str, tie.wins)))
        expect(page.locator(".verdict b")).to_contain_text(name(tie.winner))
        assert ("Within luck" in page.inner_text(".verdict")) == tie.within_luck
        assert "wins the knockout" not in page.evaluate(UNCOVERED)
        page.keyboard.press("r")
        expect(page.locator("#board .chair")).to_have_count(2)
        assert tie.game in page.title()
        page.go_back()
        expect(page.locator(".verdict b")).to_contain_text(name(tie.winner))
        page.click("#next")
    page.keyboard.press("Space")
    expect(page.locator(".champion h2")).to_have_text(name(cup.ties[-1].winner))
    assert page.title() == "<b>Cup</b> · Crazy Eights Arena"
    page.keyboard.press("Home")
    expect(page.locator(".tie .name")).to_have_count(8)
    assert not any(mark in at_first for mark in ("through", "game-t1", "/games/", "<abbr", "data-won"))


def test_the_score_runs_before_the_verdict_is_shown(cup, page):
    page.emulate_media(reduced_motion="no-preference")
    page.goto(cup.reveal["report"])
    seen = page.evaluate("""() => new Promise((done) => {
      const seen = [];
      const note = () => {
        const over = Boolean(document.querySelector(".verdict b"));
        seen.push([...[...document.querySelectorAll(".contender .count")].map((count) => Number(count.textContent)), over]);
        if (over) done(seen);
      };
      new MutationObserver(note).observe(document.getElementById("scene"), { childList: true, subtree: true });
      document.getElementById("next").click();
    })""")  # noqa: E501
    assert (seen[0], seen[-1], len(seen)) == ([0, 0, False], [*cup.ties[0].wins, True], 31)
    assert seen == sorted(seen)


@pytest.mark.parametrize("screen", [DESKTOP, PHONE, {"width": 1024, "height": 768}], ids=str)
def test_each_step_fits_the_screen(cup, page, screen):
    page.set_viewport_size(screen)
    too_large = """(boxes) => [...document.querySelectorAll(boxes)]
      .some((box) => box.scrollWidth > box.clientWidth || box.scrollHeight > box.clientHeight)"""
    for step in range(10):
        page.goto(f"{cup.reveal['report']}#step={step}")
        page.reload()
        assert not page.evaluate(too_large, "html" if screen == PHONE else "html, .scroll"), step
