import subprocess
import sys
from pathlib import Path

import pytest

from support.containers import need_program


def complaints(path, text):
    """systemd only warns of a setting that it does not know, so its words count as well as its exit code."""
    path.write_text(text.replace("/opt/arena/bin", str(Path(sys.executable).parent)))
    done = subprocess.run([need_program("systemd-analyze"), "verify", path], capture_output=True, text=True)
    return done.returncode, [line for line in (done.stdout + done.stderr).splitlines() if path.name in line]


@pytest.mark.parametrize("name", ["arena.service", "another-course.service"])
def test_systemd_accepts_the_unit(tmp_path, unit, name):
    assert complaints(tmp_path / name, unit) == (0, [])


def test_a_mistake_would_show(tmp_path, unit):
    assert complaints(tmp_path / "arena.service", unit.replace("KillMode=mixed", "KillMode=mixt"))[1]
