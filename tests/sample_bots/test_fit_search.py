import runpy
import subprocess
import sys

from support.games import SAMPLES

SEARCH = SAMPLES / "search" / "bot.py"


def fitted(path):
    subprocess.run([sys.executable, SAMPLES.parent / "fit_search.py", "--games=200", "--out", path], check=True)
    return path.read_text()


def test_fitting_is_repeatable_and_changes_only_the_weights(tmp_path):
    source = fitted(tmp_path / "one.py")
    assert source == fitted(tmp_path / "other.py")
    changed = set(source.splitlines()) ^ set(SEARCH.read_text().splitlines())
    weights = runpy.run_path(tmp_path / "one.py")["WEIGHTS"]
    assert list(weights) == list(runpy.run_path(SEARCH)["WEIGHTS"])
    assert {line.split('"')[1] for line in changed} == set(weights)
    # Even a few games show that wilds help, and that it hurts to be stuck with one's last card.
    assert sum(weights["wilds"]) > 0 > weights["moves: nothing"][0]
