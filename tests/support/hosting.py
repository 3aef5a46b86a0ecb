"""A hosted arena in this process, on a loopback port, with clients for its users."""

import contextlib
from pathlib import Path

import pytest

from crazy8_arena.server.hosting import Listener, hosted_arena
from crazy8_arena.service.options import Mode, Options
from crazy8_arena.service.people.access import OWNER
from crazy8_arena.service.tournaments.conductor import Conductor
from crazy8_sdk import ArenaError, Client
from support.bots import write_bot
from support.cli import wait_until

ANY_PORT = Listener("127.0.0.1", 0)
# With one variant and table size, a submission's check is a single match.
SMALL_LADDER = 'bots = "random"\nvariants = "classic"\ngames = 12\nenough_games = 0\n'


class Host:
    def __init__(self, folder, arena, port, cleanup):
        self.folder, self.arena, self.address = folder, arena, f"127.0.0.1:{port}"
        self._cleanup = cleanup

    def token(self, user, admin=False):
        return self.arena.users.create_tokens(OWNER, [user], admin)[0].token

    def client(self, user, admin=False, **options):
        return self._cleanup.enter_context(Client(self.address, self.token(user, admin), **options))

    def bot(self, name, *parts, **more):
        return write_bot(self.folder / "files" / f"{name}.py", *parts, **more)

    def rounds(self):
        """The ladder's, oldest first."""
        return self.arena.store.tournaments.find(kind="ladder")[::-1]

    def wait_for_rounds(self, finished):
        wait_until(lambda: sum(r.status == "finished" for r in self.rounds()) >= finished, f"{finished} rounds")
        return self.rounds()


@contextlib.contextmanager
def hosting(folder, ladder=SMALL_LADDER, listener=ANY_PORT, **options):
    """The ladder is set up, but plays only after `host.arena.pick_up_work()`."""
    folder = Path(folder)
    folder.mkdir(exist_ok=True)
    file = folder / "ladder.toml"
    file.write_text(ladder or "")
    settings = Options(Mode.HOSTED, **{"workers": 2, **options})
    with (
        hosted_arena(folder / "arena-data", settings, listener, file if ladder else None) as (arena, port),
        contextlib.ExitStack() as cleanup,
    ):
        yield Host(folder, arena, port, cleanup)


@contextlib.contextmanager
def refused(code, match=None):
    with pytest.raises(ArenaError, match=match) as refusal:
        yield
    assert refusal.value.code == code, refusal.value


def statuses(client):
    return {bot.bot: bot.status for bot in client.bots() if bot.status != "sample"}


def after_storing(monkeypatch, action):
    """From now on, a tournament calls `action` each time that it has stored something."""
    land = Conductor.land
    monkeypatch.setattr(Conductor, "land", lambda *arguments: (land(*arguments), action()))
