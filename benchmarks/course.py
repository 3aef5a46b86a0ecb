"""How long pages take with a whole class signed in and the ladder running. The target is 300 ms.

    uv run python benchmarks/course.py [--entrants 200] [--seconds 60] [--every 10] [--workers 2]

Each entrant submits a real bot to `arena serve`, one in ten a slow one, and signs in. While the ladder rates them,
each then fetches a page at random moments, on average `--every` seconds apart. Half of the pages are their own.
"""

from __future__ import annotations

import argparse
import contextlib
import http.client
import random
import re
import statistics
import tempfile
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import chain
from pathlib import Path
from urllib.parse import urlencode

from classes import students
from harness import machine, print_header, print_row, serving

from crazy8_sdk import Client

LADDER = "/tournaments/ladder"
PAGES = {"/me": 6, "/": 1, LADDER: 2, f"{LADDER}/bots/BOT": 1, f"{LADDER}/games?bot=BOT": 1, "/play": 1}


def fetch(site: str, path: str, cookie: str = "", form: str | None = None) -> http.client.HTTPResponse:
    headers = {"Cookie": cookie, "Accept-Encoding": "gzip"}
    with contextlib.closing(http.client.HTTPConnection(site)) as connection:
        connection.request("POST" if form else "GET", path, form, headers)
        answer = connection.getresponse()
        answer.read()
    if answer.status >= 400:
        raise SystemExit(f"{path} answered {answer.status}")
    return answer


def enter(address: str, site: str, token: str, bot: Path) -> str:
    """Returns the session's cookie."""
    with Client(address, token) as client:
        client.submit(bot)
    return fetch(site, "/sign-in", form=urlencode({"token": token})).headers["set-cookie"].partition(";")[0]


def browse(site: str, every: float, until: float, cookie: str, bot: str) -> list[tuple[str, float]]:
    rng, times = random.Random(bot), []
    while (pause := rng.expovariate(1 / every)) < until - time.monotonic():
        time.sleep(pause)
        (page,) = rng.choices(list(PAGES), list(PAGES.values()))
        began = time.perf_counter()
        fetch(site, page.replace("BOT", bot), cookie)
        times.append((page, 1000 * (time.perf_counter() - began)))
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--entrants", type=int, default=200)
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--every", type=float, default=10)
    parser.add_argument("--workers", type=int, default=2)
    options = parser.parse_args()
    serve = "--web", "127.0.0.1:0", "--workers", options.workers
    print(machine())
    with tempfile.TemporaryDirectory() as name, serving(folder := Path(name), *serve) as server:
        site = re.search(r"http://([\d.:]+)", server.said)[1]
        bots = students(folder, options.entrants, slow=options.entrants // 10)
        with server.client("organiser", "--admin") as organiser:
            organiser.admin.pause_ladder()
            tokens = [made.token for made in organiser.admin.create_tokens(f"user-{bot.name}" for bot in bots)]
            with ThreadPoolExecutor(3) as senders:
                cookies = list(senders.map(partial(enter, server.address, site), tokens, bots))
            organiser.admin.resume_ladder()
            times, until = defaultdict(list), time.monotonic() + options.seconds
            with ThreadPoolExecutor(len(bots)) as browsers:
                visits = browsers.map(partial(browse, site, options.every, until), cookies, [bot.name for bot in bots])
            for page, taken in chain.from_iterable(visits):
                times[page].append(taken)
                times["All"].append(taken)
            games = organiser.tournament("ladder").info.games_played
    print(f"{len(bots)} entrants; the ladder played {games:,} games meanwhile")
    print_header(["Page", "Fetches", "Median, ms", "95th percentile", "Slowest"])
    for page in (*PAGES, "All"):
        cuts = statistics.quantiles(times[page], n=20, method="inclusive")
        print_row([page, len(times[page]), *(f"{ms:.0f}" for ms in (cuts[9], cuts[18], max(times[page])))])


if __name__ == "__main__":
    main()
