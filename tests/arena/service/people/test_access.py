"""Who may call what. The methods come from the service's descriptor, so a new one is covered, or fails here."""

import json
import threading

import grpc
import pytest

from crazy8_arena.server.transport import SERVICE
from crazy8_sdk import Client
from crazy8_sdk.v1 import arena_pb2 as pb
from crazy8_sdk.v1.arena_pb2_grpc import ArenaServiceStub
from support.cli import wait_until
from support.hosting import after_storing, refused, statuses

pytestmark = pytest.mark.usefixtures("sandbox")

METHODS = [method.name for method in SERVICE.methods]
DENIED, HIDDEN = "PERMISSION_DENIED", "NOT_FOUND"
# What Bob may not ask, now that Ann has the bot "secret", a private tournament t1, and a place in the public t2.
FORBIDDEN = {
    "StartTournament": [(DENIED, {"config_json": '{"bots": ["secret", "random"], "private": false}'})],
    "GetTournament": [(HIDDEN, {"tournament": "t1"}), (HIDDEN, {"tournament": "trial"})],
    "WatchTournament": [(HIDDEN, {"tournament": "t1"})],
    "ResumeTournament": [(HIDDEN, {"tournament": "t1"}), (DENIED, {"tournament": "t2"})],
    "CancelTournament": [(HIDDEN, {"tournament": "t1"}), (DENIED, {"tournament": "t2"})],
    "GetRatings": [(HIDDEN, {"tournament": "t1"})],
    "GetSummary": [(HIDDEN, {"tournament": "t1"})],
    "ListGames": [(HIDDEN, {"tournament": "t1"})],
    "GetGame": [(HIDDEN, {"game": "t1-g0"})],
    "ExportGames": [(HIDDEN, {"tournament": "t1"})],
    "GetLogs": [(DENIED, {"bot": "secret"}), (DENIED, {"bot": "secret@1", "tournament": "t2"})],
    "CheckBot": [(DENIED, {"bot": "secret"}), (HIDDEN, {"bot": "draft"})],
    "SubmitBot": [],  # it needs an upload; see below
    "WithdrawBot": [(DENIED, {"bot": "secret"})],
    "DownloadBot": [(DENIED, {"bot": "secret"}), (DENIED, {"bot": "SECRET@1"}), (HIDDEN, {"bot": "draft@1"})],
    "DisqualifyBot": [(DENIED, {"bot": "secret"})],
    "CreateTokens": [(DENIED, {"users": ["ann"]})],
    "ListTokens": [(DENIED, {})],
    "RevokeTokens": [(DENIED, {"user": "ann"})],
    "GetStatus": [(DENIED, {"user": "ann"})],
    "Enrol": [(DENIED, {})],
    "CreateInvitations": [(DENIED, {})],
    "ListInvitations": [(DENIED, {})],
    "RevokeInvitation": [(DENIED, {})],
    "ListPeople": [(DENIED, {})],
    "SetTeam": [(DENIED, {"users": ["ann", "bob"], "team": "ours"})],
    "HideOwners": [(DENIED, {"undo": True})],
    "ExtendDeadline": [(DENIED, {"user": "bob"})],
    "DownloadAllBots": [(DENIED, {})],
    "GetGrades": [(DENIED, {"tournament": "t2", "baseline": "random"})],
    "SetDeadline": [(DENIED, {})],
    "PauseLadder": [(DENIED, {}), (DENIED, {"resume": True})],
    "PruneGames": [(DENIED, {})],
    "Backup": [(DENIED, {})],
}
# These answer every user, with what that user may see.
FILTERED = {"GetInfo", "ListTournaments", "ListBots"}
TALKATIVE = "print('my output'); self.note('my note'); return view.legal[0]"


def status_of(host, name, header, **fields):
    method = SERVICE.methods_by_name[name]
    request = getattr(pb, method.input_type.name)(**fields)
    with grpc.insecure_channel(host.address) as channel:
        call = getattr(ArenaServiceStub(channel), name)
        try:
            metadata = [("authorization", header)] if header else []
            answer = call(iter([request]) if method.client_streaming else request, metadata=metadata)
            if method.server_streaming:
                next(answer)
        except grpc.RpcError as error:
            return error.code().name
    return "OK"


@pytest.fixture(scope="module")
def ann(host, teacher):
    ann = host.client("ann")
    ann.submit(host.bot("secret", TALKATIVE))
    ann.run(name="trial", bots=["secret", host.bot("draft")], deals=2).wait()
    teacher.run(bots=["secret", "random"], deals=2).wait()
    return ann


@pytest.mark.parametrize("method", METHODS)
def test_every_method_refuses_a_missing_unknown_or_revoked_token(host, teacher, method):
    revoked = host.token("gone", admin=True)
    assert teacher.admin.revoke("Gone") == 1
    for header in (None, "Bearer ", "Bearer c8_wrong", f"Basic {host.token('here')}", f"Bearer {revoked}"):
        assert status_of(host, method, header) == "UNAUTHENTICATED"


@pytest.mark.usefixtures("ann")
@pytest.mark.parametrize("method", sorted(set(METHODS) - FILTERED))
def test_every_method_refuses_another_users_token(host, method):
    header = f"Bearer {host.token('bob')}"
    assert [(status_of(host, method, header, **fields), fields) for _, fields in FORBIDDEN[method]] == FORBIDDEN[method]


def test_lists_leave_out_what_is_private(host, ann, teacher):
    bob = host.client("bob")
    assert statuses(ann) == {"secret": "active", "draft": "unsubmitted"}
    assert statuses(bob) == {"secret": "active"}
    seen = [{t.id for t in client.tournaments()} & {"t1", "t2"} for client in (ann, teacher, bob)]
    assert seen == [{"t1", "t2"}, {"t1", "t2"}, {"t2"}]


@pytest.mark.usefixtures("ann")
def test_only_the_owner_replaces_a_bot_and_only_admins_name_images_or_runners(host, tmp_path):
    bob = host.client("bob")
    with refused(DENIED, "belongs to ann"):
        bob.submit(host.bot("other"), "Secret")
    (tmp_path / "bot.toml").write_text('name = "boxed"\nimage = "some/image"')
    for attempt in (bob.submit, bob.check, lambda bot: bob.run(bots=[bot, "random"])):
        with refused(DENIED, "only an admin may name an image"):
            attempt(tmp_path)
    with refused(DENIED, "only an admin may choose a runner"):
        bob.run(bots=["greedy", "random"], runner="process")


def test_logs_notes_and_code_are_for_the_owner_and_admins(host, ann, teacher, tmp_path):
    for reader in (ann, teacher):
        assert "my output" in reader.logs("secret", "t2").matches[0].text
        assert {note["text"] for game in range(4) for note in reader.game(f"t2-g{game}")["notes"]} == {"my note"}
        reader.download("secret", tmp_path / "code.zip")
    bob = host.client("bob")
    seen = json.dumps([*(bob.game(f"t2-g{game}") for game in range(4)), *bob.tournament("t2").records()])
    assert "my note" not in seen
    assert "my output" not in seen


def test_the_seed_games_logs_and_notes_are_sealed_until_the_end(host, ann, teacher, monkeypatch):
    release, stored = threading.Event(), threading.Event()
    after_storing(monkeypatch, lambda: (stored.set(), release.wait()))
    id = teacher.run(bots=["secret", "random"], deals=3, seed="1").id
    try:
        wait_until(stored.is_set, "a match")
        for client in (ann, teacher):
            tournament = client.tournament(id)
            assert (tournament.info.matches_played, tournament.info.seed) == (1, None)
            with refused(DENIED, "when it has ended"):
                tournament.games()
            with refused(DENIED, "when it has ended"):
                list(tournament.export())
            with refused(DENIED, "when it has ended"):
                client.game(f"{id}-g0")
            with refused(DENIED, "when it has ended"):
                client.logs("secret", id)
            assert client.logs("secret").tournament != id
    finally:
        release.set()
    ended = ann.tournament(id).wait()
    assert ended.info.seed.startswith("1+")
    assert len(ended.info.seed) == len("1+") + 32
    assert len(ended.games()) == 6


def test_tokens_are_stored_only_as_hashes_and_revoked_singly(host, teacher):
    first, second = teacher.admin.create_tokens(["Zoë"])[0], teacher.admin.create_tokens(["ZOË"])[0]
    assert second.user == "Zoë"
    assert all(token.token is None for token in teacher.admin.tokens())
    stored = b"".join(bytes(str(tuple(row)), "utf-8") for row in host.arena.store.database.rows("SELECT * FROM tokens"))
    assert first.token[3:].encode() not in stored
    assert teacher.admin.revoke(first.id) == 1
    with Client(host.address, first.token) as old, refused("UNAUTHENTICATED", "revoked"):
        old.info()
    with Client(host.address, f" {second.token}\n") as pasted:
        assert pasted.info().user == "Zoë"


@pytest.mark.parametrize(
    "users", [["Local"], ["arena"], ["lo\u200dcal"], ["ok", "OK"], ["ok", "\u200d"], ["ok", "a\x1b"]]
)
def test_bad_user_names_make_no_tokens(teacher, users):
    before = len(teacher.admin.tokens())
    with refused("INVALID_ARGUMENT"):
        teacher.admin.create_tokens(users)
    assert len(teacher.admin.tokens()) == before


def test_a_name_may_hold_a_joiner(teacher):
    persian = "\u0639\u0644\u06cc\u200c\u0631\u0636\u0627"
    assert teacher.admin.create_tokens([persian])[0].user == persian


def test_revoking_a_token_ends_its_streams(host, teacher):
    tournament = teacher.run(bots=["random", "greedy"], deals=1_000_000, workers=1)
    progress = host.client("watcher").tournament(tournament.id).watch()
    next(progress)
    teacher.admin.revoke("watcher")
    with refused("UNAUTHENTICATED", "revoked"):
        list(progress)
    assert tournament.cancel().info.status == "cancelled"
