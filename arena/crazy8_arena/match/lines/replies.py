"""Making sense of a bot's stdout: its replies are picked out, and the rest goes to its log."""

from __future__ import annotations

import json
import re
from typing import Any

from crazy8_arena.runners.log import Log
from crazy8_sdk.bot import MAX_NOTE_LENGTH
from crazy8_sdk.v1 import bot_pb2

LONGEST_LINE = 1 << 20
_LARGEST_CHOICE = 2**31 - 1
_QUOTED = 60
_MOST_REMEMBERED, _LONGEST_REMEMBERED = 1000, 32
# Lines that were probably meant as replies: from any bot, and from one that has yet to give an answer.
_SPOILT = re.compile(rb"\{ ?['\"]?choice")
_ATTEMPT = re.compile(rb"(?im)choice|ready|^-?\d{1,9}\r?$|^\{")


class Replies:
    def __init__(self, log: Log) -> None:
        self.ready = False
        self.unfinished = bytearray()
        """The start of a line, which is not in the log."""
        self._log = log
        self._overlong = False
        self._plain_choices: dict[bytes, int] = {}  # most bots write the same few lines over and over
        self._has_answered = False
        self._stray: bytes | None = None

    def read(self, output: bytes) -> bot_pb2.Answers:
        """The answers that this piece of output completes."""
        answers, known = bot_pb2.Answers(), self._plain_choices.get
        choices: list[int] = []
        printed = []
        for line in self._lines(output):
            if (choice := known(line)) is None:
                reply = _reply_in(line)
                if "choice" in reply:
                    choice = self._answer(line, reply, len(choices), answers)
                elif reply.get("ready") is True and not self.ready:
                    self.ready, self._stray = True, None
                    continue
                else:
                    printed.append(line)
                    continue
            choices.append(choice)
        if choices and not self._has_answered:
            self._has_answered, self._stray = True, None
        if printed:
            self._log_lines(b"\n".join(printed) + b"\n")
        answers.choices.extend(choices)
        return answers

    def likely_mistake(self) -> str | None:
        if self._overlong:
            return f"it wrote a line of more than {LONGEST_LINE >> 20} MB"
        if self._stray is not None:
            wanted = '{"choice": 0}' if self.ready else '{"ready": true}'
            return f"it wrote {_quoted(self._stray)}, but a reply is a line of JSON like {wanted}"
        if self.unfinished.strip():
            return f"it wrote {_quoted(self.unfinished)} without ending the line"
        return None

    def _lines(self, output: bytes) -> list[bytes]:
        """A line that is too long goes to the log as it comes."""
        *lines, rest = output.split(b"\n")
        if lines:
            lines[0] = bytes(self.unfinished) + lines[0]
            self.unfinished.clear()
            if self._overlong or len(lines[0]) > LONGEST_LINE:
                self._log.write(lines.pop(0) + b"\n")
                self._overlong = False
        self.unfinished += rest
        if self._overlong or len(self.unfinished) > LONGEST_LINE:
            self._overlong = True
            self._log.write(bytes(self.unfinished))
            self.unfinished.clear()
        return lines

    def _answer(self, line: bytes, reply: dict[str, Any], position: int, answers: bot_pb2.Answers) -> int:
        """Returns the choice, and adds the rest to `answers`. The seat knows the range that a choice must be in."""
        choice = reply["choice"]
        if (note := reply.get("note")) is not None:
            answers.notes.add(answer=position, text=_text(note)[:MAX_NOTE_LENGTH])
        if problem := reply.get("problem"):
            detail = _text(problem).strip() or "the bot reported a problem, but did not say what"
            answers.problems.add(answer=position, kind=bot_pb2.PROBLEM_KIND_ERROR, detail=detail)
            return 0
        if type(choice) is not int or abs(choice) > _LARGEST_CHOICE:
            detail = f"the bot chose {_encoded(choice)}, but a choice is a position in legal: a whole number, from 0"
            answers.problems.add(answer=position, kind=bot_pb2.PROBLEM_KIND_ILLEGAL, detail=detail)
            return 0
        if len(reply) == 1 and len(line) <= _LONGEST_REMEMBERED and len(self._plain_choices) < _MOST_REMEMBERED:
            self._plain_choices[line] = choice
        return choice

    def _log_lines(self, text: bytes) -> None:
        self._log.write(text)
        if found := (_SPOILT if self._has_answered else _ATTEMPT).search(text):
            self._stray = text[text.rfind(b"\n", 0, found.start()) + 1 : text.index(b"\n", found.start())]


def _reply_in(line: bytes) -> dict[str, Any]:
    """Empty unless the line is a JSON object that may be a reply."""
    if b'"choice"' not in line and b'"ready"' not in line:
        return {}
    try:
        reply = json.loads(line.decode("utf-8-sig", errors="replace"))
    except (ValueError, RecursionError):
        return {}
    return reply if isinstance(reply, dict) else {}


def _text(value: object) -> str:
    """JSON can hold half of a surrogate pair, and protobuf cannot."""
    return value.encode(errors="replace").decode() if isinstance(value, str) else _encoded(value, MAX_NOTE_LENGTH)


def _encoded(value: object, most: int = _QUOTED) -> str:
    try:
        return _shortened(json.dumps(value), most)
    except RecursionError:
        return "a deeply nested value"


def _quoted(line: bytes | bytearray) -> str:
    text = _shortened(line[: 8 * _QUOTED].decode(errors="replace").strip(), _QUOTED)
    return f"`{text if text.isprintable() else ascii(text)[1:-1]}`"


def _shortened(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[: most - 3]}..."
