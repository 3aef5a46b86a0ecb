"""Environments such as an organiser makes for `--bot-python`."""

import sys
import sysconfig
from pathlib import Path

from support.containers import run

SDK_NEEDS = ("grpc", "google", "typing_extensions.py")


def python_for_bots(folder, *libraries):
    """`libraries` are patterns for what to copy from our own environment."""
    run(sys.executable, "-m", "venv", "--without-pip", folder)
    python = folder / "bin" / "python"
    for pattern in libraries:
        run("cp", "-pr", *Path(sysconfig.get_path("purelib")).glob(pattern), site_packages(python))
    return python


def site_packages(python):
    return next(python.parent.parent.glob("lib/python*/site-packages"))
