"""Whatever a bot sends or prints, refereeing it takes little memory and time, and little is kept."""

from pathlib import Path

from support import capped

SETUP = f"""
    import sys
    sys.path.append({str(Path(__file__).parents[2])!r})
    from support.matches import Bots, play, sample

    replies = {{
        "output": "sys.stdout.write('x' * 30_000_000); yield answers(0)",
        "long note": "yield answers(0, notes=[pb.Note(text='x' * 3_000_000)])",
        "long problem": "yield answers(0, problems=[pb.Problem(detail='x' * 3_000_000)])",
        "many notes": "yield pb.PlayResponse(answers=pb.Answers.FromString(many))",
        "too large": "yield answers(0, notes=[pb.Note(text='x' * 30_000_000)])",
    }}
    bots = Bots(Path.cwd())

    def kept(case):
        bot = bots.raw(f'''
            import sys
            many = pb.Answers(notes=[{{{{}}}}]).SerializeToString() * 999_999
            many += pb.Answers(choices=[0]).SerializeToString()
            yield greeting()
            for request in requests:
                for turn in request.batch.turns:
                    {{replies[case]}}
        ''')
        result = play(bot, sample("random"), deals=1, move_ms=30_000, reserve_ms=60_000)
        assert len(str((result.logs, result.notes, result.faults))) < 80_000
        if result.faults:
            raise BadInput(result.faults[0].kind.value)
"""


def test_floods(tmp_path):
    wanted = {
        "output": "accepted",
        "long note": "accepted",
        "long problem": "error",
        "many notes": "accepted",
        "too large": "crash",
    }
    assert not capped.misses(capped.outcomes(tmp_path, SETUP, "kept(case)", wanted, megabytes=500), wanted)
