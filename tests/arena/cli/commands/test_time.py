"""`--dry-run` and `--time` with real bots. A sleeping bot's speed has a floor, however busy the machine."""

import re

from support.bots import write_bot
from support.cli import wait_until


def sleeper(cli, seconds):
    return write_bot(cli.folder / "sleeper.py", f"time.sleep({seconds}); return view.legal[0]", top="import time")


def test_a_dry_run_times_the_bots_and_advises_when_it_would_take_hours(cli):
    words = ["run", sleeper(cli, 0.03), "random", "greedy", "--deals", 50_000, "--workers", 2, "--dry-run"]
    estimate = cli.json(*words)
    # It plays 200,000 games, and has more than five choices in the average one.
    assert 200_000 * 5 * 0.03 / 2 < estimate["seconds"] <= estimate["slowest_seconds"]
    assert estimate["fastest_seconds"] < estimate["seconds"]
    shown = cli(*words)
    assert re.search(r"about \d+ hours at these bots' speed", shown.stdout) and "--time 30m" in shown.stderr


def test_a_time_chooses_a_size_that_can_be_played_again(cli):
    words = ["run", sleeper(cli, 0.01), "random", "greedy", "--seed", "again"]
    said = cli(*words, "--time", "4s").stderr
    deals = int(re.search(r"Playing `--deals (\d+)`: about \d seconds? at these bots' speed", said)[1])
    assert deals < 100
    cli(*words, "--deals", deals)
    first, second = cli.json("tournaments")
    assert first["plan_hash"] == second["plan_hash"] and first["deals"] == deals


def test_a_long_run_says_so_as_it_begins_and_counts_in_the_next_estimate(cli):
    slow = sleeper(cli, 0.03)
    words = ["run", "random", "greedy", "--deals", 2000, "--dry-run"]
    assert cli.json(*words)["waiting_seconds"] == 0
    _, log = cli.start("run", slow, "random", "--deals", 200_000, "--workers", 2)
    wait_until(lambda: "Plan hash" in log.read_text(), "the run to begin")
    assert re.search(r"This will take about \d+ hours.*--time 30m.*--tables N", log.read_text())
    assert cli.json(*words)["waiting_seconds"] > 60


def test_slow_bots_are_spread_over_the_workers_unless_a_seed_must_repeat_their_heats(cli):
    words = ["run", sleeper(cli, 0.08), "random", "greedy", "saver", "--deals", 50, "--workers", 64, "--dry-run"]
    assert cli.json(*words)["workers"] > cli.json(*words, "--seed", "again")["workers"]
