"""`arena knockout` and `--from`, as the manual has them."""

import re
import shlex
from pathlib import Path

PAGE = Path(__file__).parents[4] / "docs" / "knockout.md"


def test_the_manuals_commands_cut_play_and_report(cli):
    commands = re.findall(r"^\$ arena (.*)", PAGE.read_text(encoding="utf-8"), re.MULTILINE)
    _, longer, knockout, _ = (cli(*shlex.split(command)) for command in commands)
    best = [f"{row['bot']}@1" for row in cli.json("ratings", "final")]
    assert f"The top 2 of t1: {best[0]}, {best[1]}." in longer.stderr
    assert "The line falls within luck" in knockout.stderr
    assert (cli.folder / "site" / "reveal.html").is_file()

    semi, final = cli.json("resume", "knockout")
    assert (semi["round"], semi["bots"], final["round"], final["bots"]) == (1, best[1:3], 2, [best[0], semi["winner"]])
    winner = final["winner"].removesuffix("@1")
    assert f"├ {winner}\n" in knockout.stdout
    assert knockout.stdout.endswith(f"{winner} wins the knockout.\n")
    (cli.folder / "export").write_text(cli("export").stdout)
    assert f"{final['winner']} won" in cli("verify", "export").stdout


def test_bots_or_a_cut_are_needed(cli):
    for command in ("run", "knockout"):
        assert "or --from ID" in cli(command, code=2).stderr
