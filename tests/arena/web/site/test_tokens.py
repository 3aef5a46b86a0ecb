"""People's own tokens."""

import re

from crazy8_arena.service.people.own_tokens import MOST_OWN_TOKENS
from crazy8_sdk import Client
from support.hosting import refused
from support.visitors import Visitor


def make(person, label="laptop"):
    return re.search(r'id="token">(\w+)<', person.post("/me/tokens", label=label).text)[1]


def id_of(host, secret):
    return host.arena.store.tokens.find(secret).id


def test_a_token_is_shown_once_and_works_until_it_is_revoked(url, host, teacher):
    ann = Visitor(url)
    ann.post(teacher.admin.invite().link, name="ann")
    assert "no token yet" in ann.get("/me/tokens").text
    secret = make(ann, "<i>laptop</i>")
    listed, elsewhere = ann.get("/me/tokens").text, Visitor(url).sign_in(secret)
    assert "&lt;i&gt;laptop" in listed
    assert secret not in listed and "no token yet" not in listed
    with Client(host.address, secret) as client:
        assert (client.info().user, client.info().admin, elsewhere.user) == ("ann", False, "ann")
        assert ann.post(f"/me/tokens/{id_of(host, secret)}/revoke").status == 303
        with refused("UNAUTHENTICATED", "revoked"):
            client.info()
    assert (ann.user, elsewhere.user) == ("ann", None)


def test_a_token_has_its_makers_rights(url, host):
    admins = host.token("both", admin=True)
    as_admin, as_entrant = Visitor(url).sign_in(admins), Visitor(url).sign_in(host.token("both"))
    assert [host.arena.store.tokens.find(make(each)).admin for each in (as_admin, as_entrant)] == [True, False]
    for which in (id_of(host, admins), id_of(host, host.token("neighbour")), "both", "9" * 30):
        assert as_entrant.post(f"/me/tokens/{which}/revoke").status == 404
    assert not any(token.revoked for token in host.arena.store.tokens.all() if token.user in ("both", "neighbour"))


def test_nobody_who_came_by_a_link_can_lock_themselves_out(url, host, teacher):
    bob = Visitor(url)
    bob.post(teacher.admin.invite("bob").link)
    (only,) = host.arena.store.tokens.live("bob")
    assert "lock you out" in bob.post(f"/me/tokens/{only.id}/revoke").text
    secret = make(bob)
    bob.post(f"/me/tokens/{only.id}/revoke")
    assert (bob.user, bob.sign_in(secret).user) == (None, "bob")


def test_labels_and_numbers_are_limited(url, host, teacher):
    cy = Visitor(url).sign_in(host.token("cy"))
    for label in ("x" * 41, "Invitation", "a\x07"):
        assert cy.post("/me/tokens", label=label).status == 400
    made = [make(cy, "") for _ in range(MOST_OWN_TOKENS - 1)]
    assert "revoke one first" in cy.post("/me/tokens").text
    cy.post(f"/me/tokens/{id_of(host, made[0])}/revoke")
    make(cy)
    assert teacher.admin.revoke("cy") == MOST_OWN_TOKENS
    assert cy.post("/me/tokens").status == 403
