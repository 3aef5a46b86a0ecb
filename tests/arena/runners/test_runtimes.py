"""Bots in other languages, as their authors save and start them."""

import json
import sys

import pytest

from crazy8_arena.match.job import one_match
from crazy8_arena.runners import runtimes
from crazy8_arena.runners.base import Limits, RunnerSpec
from crazy8_sdk import Rules
from support.containers import derived_image, may_build, need_program, run
from support.matches import play_match
from support.probes import FIRST_LEGAL, PATIENT, eventually

pytestmark = may_build

SCRIPTS = {
    "run.sh": '\ufeff#!/bin/sh\r\nset -e\r\n\r\ncd "$(dirname "$0")"\r\nexec sh "more steps/serve.sh"\r\n',
    "more steps/serve.sh": "wc -c < data.txt\r\nexec python3 -m crazy8_sdk.serving bot.py\r\n",
    "data.txt": "a\r\n",
    "bot.py": FIRST_LEGAL,
}
# Each makes far more garbage than the limit holds, and then keeps all that it makes.
JAVA = """
public class Main {
    public static void main(String[] words) {
        var kept = new java.util.ArrayList<byte[]>();
        for (int i = 0; i < 20_000; i++) {
            kept.add(new byte[100_000]);
            if (kept.size() > 1000) kept.remove(0);
        }
        var runtime = Runtime.getRuntime();
        System.out.println("said: [" + (runtime.maxMemory() >> 20) + "," + runtime.availableProcessors() + "]");
        while (true) kept.add(new byte[100_000]);
    }
}
"""
NODE = """
const kept = [];
for (let i = 0; i < 20000; i++) if (kept.push(new Array(12500).fill(0.5)) > 1000) kept.shift();
require("fs").writeSync(1, `said: ${require("v8").getHeapStatistics().heap_size_limit >> 20}\\n`);
for (;;) kept.push(new Array(12500).fill(0.5));
"""


@pytest.mark.parametrize("way", ["process", "sandbox", "docker"])
def test_scripts_saved_on_windows_run_and_other_files_are_left_alone(make_bench, way):
    bench = make_bench("sandbox" if way == "process" else way)
    python = sys.executable if way == "process" else "python3"
    scripts = {name: text.replace("python3", python) for name, text in SCRIPTS.items()}
    package = bench.files(scripts, command=("./run.sh",))
    spec = RunnerSpec() if way == "process" else bench.spec
    result = play_match(one_match("classic", Rules.preset("classic"), "s", (package, package), range(1), PATIENT, spec))
    assert (result.start_errors, result.faults) == ([None, None], [])
    assert result.logs[0].strip() == "3"
    assert (package.folder / "run.sh").read_bytes() == SCRIPTS["run.sh"].encode()


def test_a_jvm_fits_the_default_limits(make_bench, tmp_path):
    (tmp_path / "Main.java").write_text(JAVA)
    run(need_program("javac"), tmp_path / "Main.java")
    bench = make_bench("sandbox", limits=Limits())
    probe = bench.start(bench.files({"Main.class": (tmp_path / "Main.class").read_bytes()}, command=("java", "Main")))
    heap_mb, cores = probe.said()
    assert 300 < heap_mb < 340 and cores == 1
    assert probe.exit().out_of_memory
    assert "OutOfMemoryError" in probe.log.text()


def test_node_fits_the_default_limits(make_bench):
    if not need_program("node").startswith("/usr/"):
        pytest.skip("this node is installed where a sandbox cannot see it")
    bench = make_bench("sandbox", limits=Limits())
    probe = bench.start(bench.files({"main.js": NODE}, command=("node", "main.js")))
    assert 300 < probe.said() < 400
    assert probe.exit().out_of_memory


def test_a_bot_finds_its_limits_in_its_environment(bench):
    found = bench.start("say(dict(os.environ))").said()
    assert (found["GOMEMLIMIT"], found["DOTNET_GCHeapHardLimit"], found["GOMAXPROCS"]) == ("83MiB", "0x5300000", "1")


def test_an_images_own_settings_come_last(make_bench):
    bench = make_bench("image")
    show = json.dumps(["sh", "-c", "echo $GOMAXPROCS $NODE_OPTIONS"])
    image = derived_image("settings", f"FROM {bench.spec.image}\nENV GOMAXPROCS=3 NODE_OPTIONS=--own\nCMD {show}")
    probe = bench.start(bench.files({}, image=image))
    assert eventually(probe.log.text) == "3 --max-old-space-size=83 --own\n"


def test_part_of_a_core_counts_as_one():
    assert [runtimes.environment(Limits(cpus=cpus))["GOMAXPROCS"] for cpus in (0.25, 1, 1.5)] == ["1", "1", "2"]
