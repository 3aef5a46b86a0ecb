"""The organiser's own text on the home page."""

from __future__ import annotations

import contextlib
from functools import lru_cache
from pathlib import Path

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup

from crazy8_sdk.client.errors import ArenaError
from crazy8_sdk.client.files import decode_and_tell, read_bytes

# This preset escapes HTML, and makes no link of a `javascript:` address.
_MARKDOWN = MarkdownIt("js-default")


class Welcome:
    def __init__(self, path: Path | None) -> None:
        self._path = path
        self._html = _as_html(read_bytes(path)) if path else Markup()

    def html(self) -> Markup:
        """The file as it is now or, while it cannot be read, as it last was."""
        if self._path:
            with contextlib.suppress(ArenaError):
                self._html = _as_html(read_bytes(self._path))
        return self._html


@lru_cache(maxsize=2)
def _as_html(data: bytes) -> Markup:
    tokens = _MARKDOWN.parse(decode_and_tell(data, "the home page's text"))
    for token in tokens:
        if token.type.startswith("heading"):  # the page has its own first heading
            token.tag = f"h{min(int(token.tag[1]) + 1, 6)}"
        if alignment := token.attrs.pop("style", None):  # the content policy allows no inline style
            token.attrs["class"] = str(alignment).replace("text-align:", "to-")
        if token.children:
            token.children = [part for child in token.children for part in _without_image(child)]
    return Markup(_MARKDOWN.renderer.render(tokens, _MARKDOWN.options, {}))


def _without_image(token: Token) -> list[Token]:
    """A page loads nothing from another host, so an image becomes a link to it."""
    if token.type != "image":
        return [token]
    address = str(token.attrs["src"])
    text = Token("text", "", 0, content=token.content or address)
    return [Token("link_open", "a", 1, attrs={"href": address}), text, Token("link_close", "a", -1)]
