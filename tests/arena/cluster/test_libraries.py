import pytest

from crazy8_arena.cluster.libraries import check_alike
from crazy8_arena.errors import ArenaFailure
from crazy8_arena.runners.registry import runner_for
from support.containers import bot_image, derived_image, isolated_spec, may_build

OURS = {"python": "3.12.4", "NumPy": "2.1.0", "pip": "24.0"}


def test_mended_versions_installers_and_extra_libraries_make_no_difference():
    check_alike("sandbox", OURS, {"python": "3.12.9", "numpy": "2.1.3", "torch": "2.5"})


def test_other_versions_are_named():
    named = r"numpy 1\.26\.4 \(the arena's has 2\.1\.0\), python 3\.11\.4 \(the arena's has 3\.12\.4\); install"
    with pytest.raises(ArenaFailure, match=named):
        check_alike("sandbox", OURS, {"python": "3.11.4", "numpy": "1.26.4"})


@may_build
def test_an_image_with_another_sdk_is_told_apart():
    other = derived_image("other-sdk", f"FROM {bot_image()}\nRUN echo >> /opt/crazy8/crazy8_sdk/wire.py")
    ours, theirs = (runner_for(isolated_spec("docker", image=image)).libraries() for image in (bot_image(), other))
    with pytest.raises(ArenaFailure, match=r"versions: crazy8-sdk \w+ \(the arena's has \w+\); give both the same"):
        check_alike("docker", ours, theirs)
