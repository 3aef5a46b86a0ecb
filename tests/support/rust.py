"""The sample bot in Rust, built once for all test runs."""

import os
import tempfile
from pathlib import Path

from support.containers import ROOT, need_program, run

SOURCE = ROOT / "sample_bots" / "rust"


def built():
    target = Path(tempfile.gettempdir(), f"crazy8-test-{os.getuid()}-cargo")
    static = ("--", "-C", "target-feature=+crt-static")
    run(need_program("cargo"), "rustc", "--locked", "--target-dir", target, *static, cwd=SOURCE)
    return target / "debug" / "rusty"
