"""Playing a game at the site's table: in a browser, or by its routes alone."""

import json
import time

from support.web import PATIENCE_MS, fetch, replay_data


def deal_in_browser(page, url, bots=("saver",), variant="classic", seat=""):
    page.goto(f"{url}/play")
    for number, bot in enumerate(bots, start=1):
        page.get_by_label(f"Opponent {number}").select_option(bot)
    page.get_by_label("Variant").select_option(variant)
    page.get_by_label("Your seat").select_option(str(seat))
    page.get_by_role("button", name="Deal").click()
    page.get_by_label("The pace").select_option("At once")
    page.get_by_label("The pace").blur()


def await_turn(page):
    """Whether it is the person's turn. If not, the game has ended."""
    page.wait_for_selector("#table:is([data-state=turn], [data-state=over], [data-state=closed])")
    return page.locator("#afterwards").is_hidden()


def play_to_the_end(page, url=None, **game):
    """Always takes the first offer. With `url` it deals a game first. Returns the verdict."""
    if url:
        deal_in_browser(page, url, **game)
    while await_turn(page):
        page.keyboard.press("l")
        page.locator("#choices button").first.click()
    assert page.locator("#table").get_attribute("data-state") == "over", page.locator("#prompt").inner_text()
    return page.locator("#prompt").inner_text()


class Sitter:
    """A person without a browser. `heard` is all that the site has sent them, less empty news."""

    def __init__(self, url, cookie=None):
        self.url, self.heard = url, []
        self.cookie = cookie or fetch(url, "/play").headers["set-cookie"].partition(";")[0]
        self.proof = self.get("/play").text.partition('name="proof" value="')[2].partition('"')[0]

    def get(self, path):
        return fetch(self.url, path, cookie=self.cookie)

    def post(self, path, form=(), **fields):
        return fetch(self.url, path, [*form, *fields.items(), ("proof", self.proof)], cookie=self.cookie)

    def ask_for(self, *bots, variant="classic", seat=0):
        return self.post("/play", [("bot", bot) for bot in bots], variant=variant, seat=seat)

    def deal(self, *bots, **game):
        answer = self.ask_for(*bots, **game)
        assert answer.status == 303, answer.text.partition('role="alert"')[2][:300]
        self.table, self.told, self.frames = answer.headers["location"], 0, []
        self.legal, self.result, self.closed = [], None, None
        return self.wait()

    def wait(self):
        """Until it is their turn, or the game has ended."""
        deadline = time.monotonic() + PATIENCE_MS / 1000
        while not (self.legal or self.result or self.closed):
            assert time.monotonic() < deadline
            if not self._hear(self.get(f"{self.table}/news?after={self.told}")):
                time.sleep(0.005)
        return self

    def move(self, choice=0):
        self.legal = []
        self._hear(self.post(f"{self.table}/move", after=self.told, choice=choice))
        return self.wait()

    def finish(self):
        while self.legal:
            self.move()
        return self

    def replay(self):
        return replay_data(self.get(f"{self.table}/replay").text)

    def _hear(self, answer):
        assert answer.status == 200, answer.text
        news = json.loads(answer.text)
        self.closed = news["closed"]
        if news["frames"]:
            self.heard.append(answer.text)
            self.told, self.legal, self.result = news["told"], news["legal"], news["result"]
            self.frames += news["frames"]
        return news["frames"]
