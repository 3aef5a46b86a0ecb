"""Which tournament a name means, when several have it."""

from support.hosting import refused


def run(client, name, **more):
    return client.run(bots=["saver", "random"], deals=1, name=name, **more).wait().info


def test_an_entrants_private_run_does_not_take_over_a_name(host, teacher):
    ann, bob = host.client("ann"), host.client("bob")
    public, anns = run(teacher, "final", private=False), run(ann, "final")
    rehearsal = run(teacher, "final", private=True)
    assert (public.kind, anns.kind, rehearsal.kind) == ("public", "private", "private")
    assert [client.tournament("final").info.id for client in (teacher, bob, ann)] == [public.id, public.id, anns.id]


def test_an_admin_reaches_others_private_tournaments_by_id_and_their_own_by_name(host, teacher):
    theirs = run(host.client("cat"), "trial")
    assert teacher.tournament(theirs.id).info.name == "trial"
    with refused("NOT_FOUND"):
        teacher.tournament("trial")
    own = run(teacher, "trial", private=True)
    run(host.client("dan"), "trial")
    assert teacher.tournament("trial").info.id == own.id
