"""Who is asking, and what they may see."""

from __future__ import annotations

from dataclasses import dataclass

from crazy8_arena.errors import NotAllowed, NotSignedIn
from crazy8_arena.names import LOCAL_USER, SAMPLE_OWNER
from crazy8_arena.store.tokens import Tokens
from crazy8_arena.store.tournaments import StoredTournament
from crazy8_sdk.client.results import Token


@dataclass(frozen=True)
class Caller:
    user: str
    admin: bool = False
    team: str | None = None

    @property
    def owner(self) -> str:
        """To whom their new bots and tournaments belong, and whose quotas they use."""
        return self.team or self.user

    @property
    def is_local(self) -> bool:
        """Whether this is the data folder's owner, on its machine. No token can have that name."""
        return self.user == LOCAL_USER

    def owns(self, owner: str) -> bool:
        """What they had before they joined a team is still theirs."""
        return owner in (self.user, self.team)

    def controls(self, owner: str) -> bool:
        return self.admin or self.owns(owner)

    def may_read_secrets_of(self, owner: str) -> bool:
        """A bot's code, logs, notes and tracebacks."""
        return self.controls(owner) or owner == SAMPLE_OWNER

    def may_see(self, tournament: StoredTournament) -> bool:
        return tournament.kind != "private" or self.controls(tournament.owner)

    def require_admin(self, deed: str) -> None:
        if not self.admin:
            raise NotAllowed(f"only an admin may {deed}")


OWNER = Caller(LOCAL_USER, admin=True)
VISITOR = Caller("")


def sign_in(tokens: Tokens, authorization: str | None) -> Caller:
    scheme, _, secret = (authorization or "").partition(" ")
    if scheme.lower() != "bearer" or not secret.strip():
        raise NotSignedIn("this arena needs a token; ask its organiser for one and set ARENA_TOKEN")
    return holder_of(find_token(tokens, secret.strip()))


def find_token(tokens: Tokens, secret: str) -> Token:
    token = tokens.find(secret)
    if token is None:
        raise NotSignedIn("this arena does not know that token")
    if token.revoked:
        raise NotSignedIn("that token has been revoked")
    return token


def holder_of(token: Token) -> Caller:
    return Caller(token.user, token.admin, None if token.admin else token.team)  # an admin acts for nobody else


def require_open(tournament: StoredTournament) -> None:
    """Admins wait too: they may have bots in it."""
    if tournament.sealed and not tournament.ended:
        raise NotAllowed(f"the games, logs and notes of {tournament.id} open when it has ended")
