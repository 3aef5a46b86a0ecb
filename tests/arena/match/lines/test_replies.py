"""What counts as a reply, however the output is cut into pieces."""

import pytest

from crazy8_arena.match.lines.replies import LONGEST_LINE, Replies
from crazy8_arena.runners.log import Log
from crazy8_sdk.v1 import bot_pb2


def read(*pieces):
    replies = Replies(log := Log())
    return [replies.read(piece) for piece in pieces], log.text(), replies


@pytest.mark.parametrize("size", [1, 2, 7, 1000])
def test_replies_are_picked_out_of_other_output(size):
    printed = [b"thinking", b"1", b'["choice"]', b"{'choice': 1}", b'{"top": "8H"}', b"", b'{"ready": true}', b"\xff"]
    output = b'\xef\xbb\xbf{"ready": true}\r\n{"choice": 2}\r\n%b\n {"more": 1, "choice":3} \n{"choice": 2}\r\n'
    output %= b"\n".join(printed)
    answers, log, replies = read(*(output[at : at + size] for at in range(0, len(output), size)))
    assert replies.ready
    assert [choice for part in answers for choice in part.choices] == [2, 3, 2]
    assert log == b"\n".join([*printed, b""]).decode(errors="replace")


@pytest.mark.parametrize("choice", ['"1"', "1.0", "true", "null", "[0]", '{"kind": "draw"}', "NaN", "4294967296"])
def test_a_choice_that_is_no_position_is_illegal(choice):
    (answers,), _, _ = read(b'{"choice": 1}\n{"choice": %b}\n' % choice.encode())
    (problem,) = answers.problems
    assert (len(answers.choices), problem.answer, problem.kind) == (2, 1, bot_pb2.PROBLEM_KIND_ILLEGAL)
    assert problem.detail.startswith(f"the bot chose {choice}, but")


@pytest.mark.parametrize(
    ("note", "kept"),
    [('"h\u00e9"'.encode(), "h\u00e9"), (b'"h\xe9"', "h\ufffd"), (rb'"\ud83d"', "?"), (b"0.5", "0.5"), (b"null", None)],
)
def test_any_note_is_kept_as_text(note, kept):
    (answers,), _, _ = read(b'{"choice": 0, "note": %b}\n' % note * 2)
    assert [(note.answer, note.text) for note in answers.notes] == ([(0, kept), (1, kept)] if kept else [])


def test_lines_that_are_too_long_or_too_deep_go_to_the_log():
    deep = b'{"choice": %b}\n' % (b"[" * 100_000)
    answers, log, _ = read(b" " * LONGEST_LINE, b" ", b'{"choice": 5}\n', deep, b'{"choice": 1}\n')
    assert [list(part.choices) for part in answers] == [[], [], [], [], [1]]
    assert "bytes left out" in log


def test_a_stray_line_is_quoted_harmlessly():
    _, _, replies = read(b"\x1b[2Jready\r" + b"x" * 500 + b"\n")
    assert replies.likely_mistake().startswith(r"it wrote `\x1b[2Jready\rxxx")
    assert len(replies.likely_mistake()) < 150


def test_once_a_bot_has_answered_only_a_spoilt_answer_is_held_against_it():
    _, _, replies = read(b'{"ready": true}\n3\n', b'{"choice": 0}\n4\nmy choice\n{"top": "8H"}\n')
    assert replies.likely_mistake() is None
    replies.read(b'5\nthinking{"choice": 0}\n6\n')
    assert replies.likely_mistake().startswith('it wrote `thinking{"choice": 0}`')
