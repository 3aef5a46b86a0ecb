"""A `token create` that fails leaves no live token."""

import os
import subprocess

import pytest

from support.cli import COMMAND

CREATE = ("token", "create", "--roster", "class.csv")


def live(cli):
    return [token["user"] for token in cli.json("token", "list") if not token["revoked"]]


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
def test_tokens_that_cannot_be_written_are_revoked(cli):
    def fails(words, **streams):
        done = subprocess.run(
            [*COMMAND, *words], cwd=cli.folder, env=cli.environment, stderr=subprocess.PIPE, **streams
        )
        assert (done.returncode, b"Traceback" in done.stderr) == (1, False), done.stderr
        return done.stderr.decode()

    (cli.folder / "class.csv").write_text("user\nann\nbob\n")
    cli("token", "create", "ann")
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "w") as closed_pipe, open("/dev/full", "w") as full_disk:
        assert "(Broken pipe), so all the new ones were revoked" in fails(CREATE, stdout=closed_pipe)
        assert "No space left" in fails(("token", "create", "cy"), stdout=full_disk)
    assert "no token was made" in fails(CREATE, preexec_fn=lambda: os.close(1))
    (cli.folder / "class.csv").write_text("user\ndi\nlocal\ned\n")
    assert "reserved" in cli(*CREATE, code=2).stderr
    assert live(cli) == ["ann"]


def test_names_keep_their_letters_from_roster_to_output(cli):
    (cli.folder / "class.csv").write_text("Name\nŁucja Żak\n", encoding="cp1250")
    assert "\nŁucja Żak,c8_" in cli(*CREATE, "--encoding", "cp1250", PYTHONIOENCODING="cp1252").stdout


def test_placeholders_make_no_team(cli):
    (cli.folder / "class.csv").write_text("user,Group\nann,Red\nbob,red\ncy,-\ndi,#N/A\ned,Not in a group\n")
    assert "unknown column 'Team'" in cli(*CREATE, "--team-column", "Team", code=2).stderr
    assert "1 team of up to 2; 3 work alone" in cli(*CREATE, "--team-column", "Group").stderr
    assert [person["team"] for person in cli.json("people")] == ["Red", "Red", None, None, None]
