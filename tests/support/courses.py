"""A hosted arena with its site, and people who use that without a browser."""

import contextlib
import html
import http.client
import re
from urllib.parse import urlsplit

from crazy8_arena.web.site.server import web_site
from support.cli import wait_until
from support.containers import need_sandbox
from support.hosting import ANY_PORT, hosting
from support.playing import Sitter
from support.web import Answer, cookie_for


@contextlib.contextmanager
def course(folder, settings=None, **options):
    need_sandbox()
    with hosting(folder, **options) as host, web_site(host.arena, ANY_PORT, settings) as host.url:
        yield host


def words(answer):
    """What a reader sees of a page."""
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", answer.text)).split())


class Student(Sitter):
    def __init__(self, host, user, admin=False):
        super().__init__(host.url, cookie_for(host.url, host.token(user, admin)))

    def upload(self, file, content, name=""):
        parts = [('name="proof"', self.proof.encode()), ('name="name"', name.encode())]
        parts.append((f'name="file"; filename="{file}"', content))
        body = b"".join(
            f"--part-end\r\nContent-Disposition: form-data; {head}\r\n\r\n".encode() + data + b"\r\n"
            for head, data in parts
        )
        headers = {"Cookie": self.cookie, "Content-Type": "multipart/form-data; boundary=part-end"}
        with contextlib.closing(http.client.HTTPConnection(urlsplit(self.url).netloc)) as connection:
            connection.request("POST", "/me/upload", body + b"--part-end--\r\n", headers)
            answer = connection.getresponse()
            return Answer(answer.status, answer.headers, answer.read().decode())

    def checked(self, sent):
        """Their page, once the check of what they `sent` has ended."""
        assert sent.status == 303, words(sent)
        wait_until(lambda: self.get("/me/check").status == 303, "the check to end")
        return self.get("/me")

    def enter(self, text, name=""):
        return self.checked(self.post("/me/edit", text=text, name=name))
