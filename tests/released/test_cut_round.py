"""A ladder round that the first release left unfinished is played to the same end.

The files in cut_round/ came from commit 57803c6 and are never made again. Its server was killed after 3 of the round's
16 matches, and the export is what it gave once it had been started again.
"""

import lzma
from pathlib import Path

from support.cli import wait_until

FILES = Path(__file__).with_name("cut_round")


def test_the_round_ends_with_the_same_games_and_counts_for_the_table(cli, sandbox):
    cli("restore", FILES / "data.zip")
    assert not any(row["games"] for row in cli.json("ratings", "ladder"))
    cli.serve("--ladder", FILES / "ladder.toml")
    rows = wait_until(lambda: [row for row in cli.json("ratings", "ladder") if row["games"]], "the round to end")
    assert {row["bot"]: row["games"] for row in rows} == {"ant": 32, "random": 8, "greedy": 8, "saver": 8, "tracker": 8}
    assert cli("export", "ladder").stdout.encode() == lzma.decompress((FILES / "ladder.jsonl.xz").read_bytes())
