"""Advice is quoted for the reader's shell."""

import pytest

from crazy8_sdk.shell import command_line


@pytest.mark.parametrize(
    ("word", "posix", "windows"),
    [
        ("mine@2", "mine@2", "mine@2"),
        (r"C:\bots\Zoë", r"'C:\bots\Zoë'", r"C:\bots\Zoë"),
        ("my bot", "'my bot'", '"my bot"'),
        ("my bot\\", "'my bot\\'", '"my bot\\\\"'),
        ("R&D,(2)", "'R&D,(2)'", '"R&D,(2)"'),
        ("@home", "@home", '"@home"'),
        ("ada's", "'ada'\"'\"'s'", '"ada\'s"'),
        ("ada's $5", "'ada'\"'\"'s $5'", "'ada''s $5'"),
        ("", "''", '""'),
    ],
)
def test_words_are_quoted_for_each_system(word, posix, windows):
    assert command_line("arena", word, windows=False) == f"arena {posix}"
    assert command_line("arena", word, windows=True) == f"arena {windows}"
