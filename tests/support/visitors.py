"""A plain client of the web site that keeps cookies and fills in forms, as a browser without scripts does."""

import contextlib
import http.client
import http.cookiejar
import re
import socket
import ssl
import urllib.request
from urllib.parse import urlencode, urlsplit

from support.web import Answer

MULTIPART = "multipart/form-data; boundary=between-the-parts"


def multipart(fields, filename, content):
    start = '--between-the-parts\r\nContent-Disposition: form-data; name="{}"{}\r\n\r\n'
    text = "".join(f"{start.format(name, '')}{value}\r\n" for name, value in fields.items())
    head = text + start.format("file", f'; filename="{filename}"')
    return b"".join([head.encode(), content, b"\r\n--between-the-parts--\r\n"])


class Visitor:
    """Addresses are whole, or below `url`. It follows no redirect."""

    def __init__(self, url, cookies=None, ca=None, source="127.0.0.1", **headers):
        self.url, self.cookies = url, http.cookiejar.CookieJar() if cookies is None else cookies
        self._ca, self._source, self._headers = ca, source, headers

    def get(self, address, **headers):
        return self.send("GET", address, **headers)

    def post(self, address, **fields):
        return self.send("POST", address, urlencode({"proof": self.proof(), **fields}).encode())

    def upload(self, filename, content):
        body = multipart({"proof": self.proof()}, filename, content)
        return self.send("POST", "/me/upload", body, content_type=MULTIPART)

    def sign_in(self, token):
        assert self.post("/sign-in", token=token).status == 303
        return self

    def proof(self):
        return re.search(r'name="proof" value="(\w+)"', self.get("/sign-in").text)[1]

    @property
    def user(self):
        """Whom the site takes them for."""
        found = re.search(r'class="who"[^>]*>([^<]*)<', self.get("/sign-in").text)
        return found and found[1]

    def send(self, method, address, body=None, **headers):
        with self.begin(method, address, body, **headers) as finish:
            return finish()

    @contextlib.contextmanager
    def begin(self, method, address, body=None, **headers):
        """Yields a function that sends the rest of the body, if any, and reads the answer."""
        named = {name.replace("_", "-"): value for name, value in (self._headers | headers).items()}
        request = urllib.request.Request(address if "://" in address else self.url + address, headers=named)
        self.cookies.add_cookie_header(request)
        with contextlib.closing(self._connect(urlsplit(request.full_url))) as connection:

            def finish(rest=b""):
                connection.send(rest)
                answer = connection.getresponse()
                self.cookies.extract_cookies(answer, request)
                return Answer(answer.status, answer.headers, answer.read().decode())

            connection.request(method, request.selector, body, dict(request.header_items()))
            if "expect" in headers:  # until the site asks for the body
                connection.sock.recv(1, socket.MSG_PEEK)
            yield finish

    def _connect(self, url):
        source = (self._source, 0)
        if url.scheme == "http":
            return http.client.HTTPConnection(url.netloc, source_address=source)
        context = ssl.create_default_context(cafile=self._ca)
        return http.client.HTTPSConnection(url.netloc, source_address=source, context=context)
