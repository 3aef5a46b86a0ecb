"""An entrant's page, without scripts."""

import html
import io
import re
import zipfile
from datetime import UTC, datetime

import pytest

from crazy8_arena.service.bots.editor import LONGEST_KB
from crazy8_arena.service.options import Quotas
from support.bots import bot_source
from support.cli import wait_until
from support.courses import Student, course, words
from support.web import fetch

FIRST, LAST = bot_source(), bot_source("return view.legal[-1]")


@pytest.fixture(scope="module")
def host(tmp_path_factory):
    with course(tmp_path_factory.mktemp("me"), quotas=Quotas(uploads_per_hour=3)) as host:
        yield host


def in_editor(answer):
    return html.unescape(re.search(r"<textarea[^>]*>\n(.*)</textarea>", answer.text, re.DOTALL)[1])


def zipped(files):
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return packed.getvalue()


def test_a_visitor_is_sent_to_sign_in_and_gets_an_edit_back(host):
    assert fetch(host.url, "/me").headers["location"].startswith("/sign-in?next=")
    returned = fetch(host.url, "/me/edit", {"text": "an hour's <work>"})
    assert (returned.status, in_editor(returned)) == (403, "an hour's <work>")


def test_an_edit_is_kept_as_text_for_its_author_alone(host):
    ann, text = Student(host, "ann"), "\n# </textarea><script>alert(1)</script> é\n"
    assert ann.post("/me/edit", text=text.replace("\n", "\r\n"), do="save").status == 303
    assert in_editor(ann.get("/me")) == text
    assert "<script>alert" not in ann.get("/me").text
    assert "class MyBot" in in_editor(Student(host, "nosy").get("/me"))


def test_an_edit_over_the_limit_is_handed_back(host):
    text = "#" * ((LONGEST_KB << 10) + 1)
    refused = Student(host, "wordy").post("/me/edit", text=text)
    assert f"takes up to {LONGEST_KB} kB" in words(refused)
    assert in_editor(refused) == text


@pytest.mark.parametrize(
    ("text", "line"), [(bot_source("return view.legal[0"), 8), (bot_source(top="import no_such_library"), 3)]
)
def test_a_rejection_shows_the_offending_line_and_keeps_the_text(host, text, line):
    page = Student(host, f"line-{line}").enter(text)
    assert f"bot.py, line {line}" in words(page)
    assert html.unescape(re.search("<mark>(.*)</mark>", page.text)[1]) == text.splitlines()[line - 1]
    assert in_editor(page) == text


def test_uploads_share_the_commands_versions_and_quota(host):
    bea, client = Student(host, "bea"), host.client("bea")
    page = bea.checked(bea.upload(r"C:\Users\bea\sly.py", FIRST.encode("utf-8-sig")))
    assert "sly@1 is accepted" in words(page)
    assert in_editor(page) == FIRST
    assert client.submit(host.bot("sly", "return view.legal[-1]")).version == 2
    folder = zipped({"sly/bot.py": "import more\n" + FIRST, "sly/more.py": "", "__MACOSX/sly/._bot.py": ""})
    page = words(bea.checked(bea.upload("sly.zip", folder)))
    assert "sly@3 is accepted" in page
    assert "Uploads this hour 0 of 3" in page
    assert re.search("was not accepted .* 3 .* an hour", words(bea.enter(LAST)))
    assert in_editor(bea.get("/me")) == LAST


@pytest.mark.parametrize(
    ("file", "content", "problem"),
    [("", b"", "Choose a .py file or a zip"), ("bot.docx", b"PK", "is not a bot"), ("bot.zip", b"text", "not a zip")],
)
def test_what_is_no_bot_is_named(host, file, content, problem):
    student = Student(host, "muddled")
    sent = student.upload(file, content)
    assert problem in words(student.checked(sent) if sent.status == 303 else sent)


def test_an_admins_upload_never_replaces_an_entrants_bot(host):
    host.client("owl").submit(host.bot("owls"))
    tutor = Student(host, "tutor", admin=True)
    tutor.upload("owls.py", LAST.encode())
    wait_until(lambda: "owls-2@1" in words(tutor.get("/me")), "the check")
    assert [(bot.bot, bot.version) for bot in host.client("owl").status().bots] == [("owls", 1)]


def test_the_deadline_closes_the_page_but_not_for_an_extension(tmp_path):
    with course(tmp_path) as host:
        late, excused, admin = Student(host, "late"), Student(host, "excused"), host.client("boss", admin=True).admin
        admin.set_deadline(datetime(2020, 1, 2, tzinfo=UTC))
        admin.extend("excused", datetime(2099, 1, 2, tzinfo=UTC))
        refused = late.post("/me/edit", text=FIRST)
        assert (refused.status, in_editor(refused)) == (403, FIRST)
        assert late.upload("late.py", FIRST.encode()).status == 403
        assert "submissions closed" in host.client("late").status().problem
        assert "The deadline has passed" in words(late.get("/me"))
        assert "Submissions closed on" in words(late.get("/"))
        assert re.search("Submissions close on .*2099.* with your extension", words(excused.get("/")))
        assert "is accepted" in words(excused.enter(FIRST))


def test_an_entry_goes_from_the_queue_to_a_chart_its_logs_and_a_comparison(tmp_path):
    ladder = 'bots = ["random", "saver"]\nvariants = "classic"\ngames = 40\nenough_games = 0\n'
    with course(tmp_path, ladder=ladder, quotas=Quotas(private_games_per_day=3000)) as host:
        cat, dan = Student(host, "cat"), Student(host, "dan")
        assert re.search(r"Place in the queue \d", words(cat.enter(FIRST, "kit")))
        host.arena.pick_up_work()
        wait_until(lambda: "Rating by version" in words(cat.get("/me")), "a rating")
        admin = host.client("boss", admin=True).admin
        admin.pause_ladder()
        cat.enter(bot_source("print('<b>mine</b>')\nreturn view.legal[-1]"))
        wait_until(lambda: re.search(r"Rank meanwhile \d of 3 Where kit@1 stands", words(cat.get("/me"))), "a rank")
        admin.resume_ladder()
        wait_until(lambda: cat.get("/me").text.count('class="trend"') == 1, "both versions in the chart")
        wait_until(lambda: "&lt;b&gt;mine" in cat.get("/me").text, "its output")
        replay = re.search(r'href="(/games/[\w-]+)', cat.get("/me").text)[1]
        assert cat.get(replay).status == 200

        for path in ("/", "/tournaments/ladder", "/tournaments/ladder/games"):
            assert "badge yours" in cat.get(path).text, path
            assert "badge yours" not in dan.get(path).text, path

        assert "Compare kit@2 with kit@1" in words(cat.get("/me"))
        comparison = cat.post("/me/compare", [("with", "kit@1")], bot="kit@2").headers["location"]
        assert (cat.get(comparison).status, dan.get(comparison).status) == (200, 404)
        played = host.client("cat").tournament(comparison.rpartition("/")[2]).wait().info.games_played
        assert 0 < played <= 3000
        assert f"Private games today {3000 - played:,} of 3,000" in words(cat.get("/me"))
