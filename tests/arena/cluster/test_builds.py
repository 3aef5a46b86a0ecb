from support.bots import write_built_bot
from support.cluster import games_of


def test_a_worker_builds_for_itself_and_its_failure_costs_the_bot_nothing(cluster, arena_on, tmp_path):
    count = f"open({str(tmp_path / 'count')!r}, 'a').write(os.environ.get('PLACE', 'arena') + ' ')"
    scheduler = cluster.scheduler()
    cluster.worker(scheduler.address, PLACE="worker")
    with arena_on(scheduler.address) as client:
        for name, steps in (("good", count), ("choosy", f"{count}\nassert 'PLACE' not in os.environ")):
            bot = write_built_bot(tmp_path / name, steps)
            for _ in range(2):
                games = games_of(client.run(bots=[bot, "random"], deals=2).wait())
                assert [game["faults"] for game in games] == [[]] * 4
    assert (tmp_path / "count").read_text() == "arena worker " * 2
