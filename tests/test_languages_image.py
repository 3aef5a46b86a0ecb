import os

import pytest

from crazy8_arena.bots.manifest import read_package
from crazy8_arena.cli.commands.new import KITS, new
from crazy8_arena.match.job import one_match
from crazy8_arena.runners.base import RunnerSpec
from crazy8_arena.runners.languages import find_languages
from crazy8_sdk import Rules
from support.matches import play_match

IMAGE = os.environ.get("CRAZY8_TEST_LANGUAGES_IMAGE")


@pytest.mark.skipif(not IMAGE, reason="name an image of docker/languages.Dockerfile in CRAZY8_TEST_LANGUAGES_IMAGE")
def test_every_kit_is_built_and_plays_in_the_image_of_languages(tmp_path):
    spec = RunnerSpec("docker", image=IMAGE, arena_id=tmp_path.name)
    assert set(KITS) <= set(find_languages(spec))
    for language in KITS:
        new(tmp_path / language, language)
    seats = [read_package(tmp_path / language) for language in KITS]
    result = play_match(one_match("classic", Rules(), "seed", seats, range(20), runner=spec))
    assert (result.faults, len(result.records)) == ([], 20)
