import contextlib

import pytest

from support.probes import WAYS, Bench


@pytest.fixture
def make_bench(tmp_path_factory):
    with contextlib.ExitStack() as benches:
        yield lambda way, folder=None, **settings: benches.enter_context(
            Bench(way, folder or tmp_path_factory.mktemp("bench"), **settings)
        )


@pytest.fixture(params=[pytest.param(way, marks=[pytest.mark.thorough] * (way == "image")) for way in WAYS])
def bench(request, make_bench):
    return make_bench(request.param)
