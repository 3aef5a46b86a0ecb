"""The site and gRPC behind a real nginx, with TLS."""

import html
import io
import re
import zipfile

import pytest

from crazy8_arena.server.hosting import Listener
from crazy8_arena.web.site.server import web_site
from crazy8_arena.web.site.settings import SiteSettings
from crazy8_sdk import Client
from crazy8_sdk.client.channel import split_address
from crazy8_sdk.client.packing import MAX_UPLOAD_MB
from support.bots import bot_source, write_bot
from support.cli import wait_until
from support.hosting import refused
from support.visitors import Visitor
from support.web import addresses_in

LIMIT = MAX_UPLOAD_MB << 20


@pytest.fixture(scope="module")
def organiser(deployed):
    with Client(deployed.command, deployed.token, ca=deployed.ca) as client:
        yield client


@pytest.fixture(scope="module")
def full_size():
    """A zip of exactly the limit."""

    def packed(weights):
        with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
            archive.writestr("bot.py", bot_source())
            archive.writestr("weights.bin", bytes(weights))
        return file.getvalue()

    return packed(LIMIT - len(packed(0)))


def visitor(deployed, **options):
    return Visitor(f"{deployed.origin}/course", ca=deployed.ca, **options)


def joined(deployed, organiser, name):
    person = visitor(deployed)
    assert person.post(organiser.admin.invite().link, name=name).headers["location"] == "/course/me"
    return person


def test_from_a_link_to_a_rating_by_the_command(deployed, organiser, tmp_path):
    ann = joined(deployed, organiser, "ann")
    assert [(cookie.path, cookie.secure) for cookie in ann.cookies] == [("/course", True)]
    shown = dict(re.findall(r"export (\w+)=(\S+)", ann.post("/me/tokens", label="laptop").text))
    with Client(shown["ARENA_SERVER"], shown["ARENA_TOKEN"], ca=deployed.ca) as client:
        assert client.wait_for_rating(client.submit(write_bot(tmp_path / "anns.py"))).games
        with refused("PERMISSION_DENIED", "only an admin"):
            client.admin.invite()
    assert "anns" in ann.get("/tournaments/ladder").text


def test_every_link_stays_below_the_path_and_leads_somewhere(deployed):
    teacher, found = visitor(deployed).sign_in(deployed.token), set()
    for page in ("/", "/me", "/me/tokens", "/play", "/admin", "/admin/queue", "/tournaments/ladder", "/nowhere"):
        text = re.sub(r'<form [^>]*method="post"[^>]*action="/course/', "", teacher.get(page).text)
        found |= {html.unescape(address) for address in addresses_in(text) if not address.startswith("?")}
    assert len(found) > 15
    assert [address for address in found if not address.startswith("/course/")] == []
    assert [address for address in found if teacher.get(deployed.origin + address).status != 200] == []


def test_redirects_keep_the_public_address(deployed):
    for address, target in (
        ("", "/course/"),
        ("/variants/?a=b", "/course/variants?a=b"),
        ("/ladder", "/course/tournaments/ladder"),
        ("/me", "/course/sign-in?next=%2Fcourse%2Fme"),
        (f"http://{deployed.plain}/course/me", f"{deployed.origin}/course/me"),
    ):
        assert visitor(deployed).get(address).headers["location"] == target


def test_a_full_size_upload_passes_by_grpc(deployed, organiser, full_size, tmp_path):
    (tmp_path / "heavy.zip").write_bytes(full_size)
    assert organiser.check(tmp_path / "heavy.zip").problem is None


def test_a_full_size_upload_passes_on_the_site(deployed, organiser, full_size):
    organiser.admin.pause_ladder()
    bob = joined(deployed, organiser, "bob")
    assert bob.upload("weighty.zip", full_size).status == 303
    wait_until(lambda: bob.get("/me/check").status == 303, "the check", longest_pause=0.5)
    assert ("weighty", "bob") in [(bot.bot, bot.owner) for bot in organiser.bots()]
    organiser.admin.resume_ladder()


def test_the_arenas_refusal_of_an_upload_reaches_the_sender(deployed, organiser):
    """It answers before nginx has passed on the body."""
    too_large = joined(deployed, organiser, "cy").upload("big.zip", bytes(LIMIT + (1 << 20)))
    assert (too_large.status, "the limit is 100 MB" in too_large.text) == (413, True)
    for _ in range(5):
        stranger = visitor(deployed).upload("bot.zip", bytes(5 << 20))
        assert (stranger.status, "Sign in first" in stranger.text) == (403, True)


def test_a_long_error_reaches_the_command(organiser, tmp_path):
    bot = write_bot(tmp_path / "wordy.py", top="raise ValueError('牌' * 20_000)")
    with refused("INVALID_ARGUMENT", "牌牌"):
        organiser.run(bots=[bot, "random"], deals=1)


def test_wrong_tokens_count_against_the_real_address(deployed):
    def guess(source, claimed):
        return visitor(deployed, source=source, x_forwarded_for=claimed).post("/sign-in", token="c8_wrong").status

    assert [guess("127.0.0.2", f"192.0.2.{number}") for number in range(21)] == [403] * 20 + [429]
    assert guess("127.0.0.3", "127.0.0.2") == 403


def test_monitoring(deployed):
    assert visitor(deployed).get("/healthz").text == "ok\n"
    assert "arena_runner_up 1.0" in visitor(deployed).get("/metrics", authorization=f"Bearer {deployed.token}").text


def test_two_courses_share_a_host(deployed, organiser, local_arena):
    arena, client = local_arena
    url = f"{deployed.origin}/other"
    with web_site(arena, Listener(*split_address(deployed.spare)), SiteSettings(url)):
        here = joined(deployed, organiser, "dee")
        there = Visitor(url, here.cookies, deployed.ca)
        assert there.user is None
        assert there.post(client.admin.invite().link, name="Dee Two").headers["location"] == "/other/me"
        assert (here.user, there.user) == ("dee", "Dee Two")
        assert there.post("/me/tokens", proof=here.proof()).status == 403
        assert there.get(organiser.admin.invite().link.replace("/course/", "/other/")).status == 404
        there.post("/sign-out")
        assert (here.user, there.user) == ("dee", None)


def test_no_log_has_a_links_code(deployed, organiser):
    """Nor when the arena is down, as the other course is."""
    link, person = organiser.admin.invite().link, visitor(deployed)
    assert person.get(link).headers["referrer-policy"] == "strict-origin"
    assert person.get(link.replace("/course/", "/other/")).status == 502
    assert person.get(link.replace(deployed.origin, f"http://{deployed.plain}")).status == 308
    person.get("/variants?after-the-link")
    wait_until(lambda: "after-the-link" in (deployed.folder / "access.log").read_text(), "the log")
    assert [log.name for log in deployed.folder.glob("*.log") if link.rpartition("/")[2] in log.read_text()] == []
