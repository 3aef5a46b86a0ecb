"""A hosted arena's home page."""

import pytest

from crazy8_arena.web.site.settings import SiteSettings
from crazy8_arena.web.site.welcome import Welcome
from support.courses import course, words
from support.web import fetch


def test_it_has_the_organisers_text_the_rules_and_how_to_enter(tmp_path):
    (welcome := tmp_path / "welcome.md").write_text("# Week one\n\nA *prize*.")
    with course(tmp_path, SiteSettings(welcome=welcome), ladder='bots = "random"\nvariants = "mau-mau"') as host:
        page = fetch(host.url, "/")
        assert "<h2>Week one</h2>" in page.text
        assert "How to enter" in words(page)
        assert fetch(host.url, "/tournaments/ladder/variants/mau-mau").status == 200
        assert "/tournaments/ladder/variants/mau-mau" in page.text
        assert "arena demo" not in page.text

        welcome.write_text("Week two")
        assert "Week two" in fetch(host.url, "/").text
        welcome.unlink()
        assert "Week two" in fetch(host.url, "/").text


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("<script>alert(1)</script>", "<p>&lt;script&gt;alert(1)&lt;/script&gt;</p>"),
        ("[go](javascript:alert(1))", "<p>[go](javascript:alert(1))</p>"),
        ("![cup](https://example.org/cup.png)", '<p><a href="https://example.org/cup.png">cup</a></p>'),
        ("|a|\n|-:|", '<th class="to-right">a</th>'),
    ],
)
def test_the_text_runs_and_loads_nothing(tmp_path, text, shown):
    (file := tmp_path / "welcome.md").write_text(text)
    assert shown in Welcome(file).html()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_the_text_is_read_as_editors_save_it(tmp_path, encoding):
    (file := tmp_path / "welcome.md").write_text("# Café\n", encoding=encoding, newline="\r\n")
    assert Welcome(file).html().strip() == "<h2>Café</h2>"
