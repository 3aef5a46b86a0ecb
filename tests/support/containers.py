"""Sandboxes, containers and images for tests, on machines that have no image registry.

    spec = isolated_spec("sandbox")      # or "docker"; skips the test if that cannot run here, and fails it in CI
    image = bot_image()                  # built on first use, and kept between runs

Images are tagged by what they are built from, so a stale one is never used.
"""

import contextlib
import fcntl
import functools
import hashlib
import os
import shutil
import subprocess
import sys
import tempfile
import tomllib
import uuid
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from crazy8_arena.errors import ArenaFailure
from crazy8_arena.runners.base import RunnerSpec
from crazy8_arena.runners.docker.settings import LABEL
from crazy8_arena.runners.registry import runner_for

ROOT = Path(__file__).parents[2]
ISOLATED_RUNNERS = ("sandbox", "docker")
# For a test that may be the first to need an image.
may_build = pytest.mark.timeout(900)

_SUITE, _SUITE_PYTHON = "bookworm", "3.11"
_BASE_SETTINGS = "ENV PIP_NO_INDEX=1 PIP_FIND_LINKS=/wheels PIP_BREAK_SYSTEM_PACKAGES=1 LANG=C.UTF-8"
_KEEP_IMAGES = 3


def unavailable(reason):
    if os.environ.get("CI", "").lower() in ("true", "1"):
        pytest.fail(f"CI must run this test, but {reason}", pytrace=False)
    pytest.skip(reason)


def need_program(name):
    return shutil.which(name) or unavailable(f"{name} is not installed")


def need_sandbox():
    try:
        runner_for(RunnerSpec("sandbox")).check()
    except ArenaFailure as failure:
        unavailable(str(failure))


@functools.cache
def need_docker():
    answer = subprocess.run([need_program("docker"), "version"], capture_output=True, text=True)
    if answer.returncode:
        unavailable(f"there is no Docker engine: {answer.stderr.strip()}")


@functools.cache
def compose_command():
    need_docker()
    if subprocess.run(["docker", "compose", "version"], capture_output=True).returncode == 0:
        return ("docker", "compose")
    return (need_program("docker-compose"),)


def isolated_spec(runner, **settings):
    """A `RunnerSpec` that works here, with an arena id of its own."""
    settings.setdefault("arena_id", f"test-{uuid.uuid4().hex}")
    if runner == "docker":
        return RunnerSpec(runner, **{"image": bot_image(), **settings})
    need_sandbox()
    return RunnerSpec(runner, **settings)


def run(*command, **options):
    answer = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert answer.returncode == 0, f"{command} failed:\n{answer.stdout[-3000:]}\n{answer.stderr[-3000:]}"
    return answer.stdout.strip()


def docker(*arguments, **options):
    return run("docker", *arguments, **options)


def containers_of(arena_id, running_only=False):
    return docker("ps", "-q", *([] if running_only else ["-a"]), "--filter", f"label={LABEL}={arena_id}").split()


@contextlib.contextmanager
def exclusively(name):
    """One test process at a time."""
    with open(Path(tempfile.gettempdir(), f"crazy8-test-{os.getuid()}-{name}.lock"), "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def fingerprint(*parts):
    """Of texts, files and folders."""
    digest = hashlib.sha256()
    for part in parts:
        if isinstance(part, str):
            digest.update(part.encode())
            continue
        for path in sorted(part.rglob("*")) if part.is_dir() else [part]:
            if path.is_file() and "__pycache__" not in path.parts:
                digest.update(str(path.relative_to(part)).encode() + path.read_bytes())
    return digest.hexdigest()[:16]


def cached_image(name, inputs, build):
    """Calls `build(tag)` unless an image was already made from these inputs."""
    need_docker()
    repository = f"crazy8-test-{name}"
    tag = f"{repository}:{fingerprint(*inputs)}"
    with exclusively(name):
        newest_first = docker("images", "--format", "{{.Repository}}:{{.Tag}}", repository).split()
        if tag not in newest_first:
            build(tag)
            for old in newest_first[_KEEP_IMAGES:]:
                subprocess.run(["docker", "rmi", old], capture_output=True)
    return tag


def derived_image(name, dockerfile):
    """An image from a Dockerfile's text, which can copy nothing."""
    return cached_image(name, [dockerfile], lambda tag: docker("build", "--force-rm", "-t", tag, "-", input=dockerfile))


@functools.cache
def base_image():
    """Debian with Python and pip, and wheels of all that the project's Dockerfiles install."""
    settings = tomllib.loads((ROOT / "pyproject.toml").read_text())
    project = settings["project"]
    wanted = [*project["dependencies"], *project["optional-dependencies"]["cluster"]]
    wanted += settings["build-system"]["requires"]
    return cached_image("base", [_SUITE, _BASE_SETTINGS, *wanted], lambda tag: _import_base(tag, wanted))


@functools.cache
def bot_image():
    return _project_image("bot", ["sdk/crazy8_sdk"])


@functools.cache
def arena_image():
    sources = ["pyproject.toml", "sdk/crazy8_sdk", "arena/crazy8_arena", "sample_bots/python", "proto/crazy8_sdk"]
    return _project_image("arena", sources)


def _project_image(name, sources):
    dockerfile, base = ROOT / "docker" / f"{name}.Dockerfile", base_image()
    options = ("--force-rm", "--network", "none", "-f", dockerfile, "--build-arg", f"BASE={base}")
    inputs = [base, dockerfile, *(ROOT / source for source in sources)]
    return cached_image(name, inputs, lambda tag: docker("build", *options, "-t", tag, ROOT))


def _import_base(tag, requirements):
    debootstrap = need_program("debootstrap")
    if os.getuid() != 0:
        unavailable("debootstrap needs root to make the base image")
    with tempfile.TemporaryDirectory(prefix="crazy8-base-") as folder:
        root = Path(folder, "root")
        with ThreadPoolExecutor() as meanwhile:
            fetching = meanwhile.submit(_fetch_wheels, requirements, Path(folder, "wheels"), Path(folder, "venv"))
            run(debootstrap, "--variant=minbase", "--include=python3,python3-pip", _SUITE, root)
            fetching.result()
        Path(folder, "wheels").rename(root / "wheels")
        for unneeded in ("var/cache/apt", "var/lib/apt/lists", "usr/share/doc", "usr/share/locale", "usr/share/man"):
            shutil.rmtree(root / unneeded, ignore_errors=True)
        run("tar", "-C", root, "--one-file-system", "-cf", Path(folder, "root.tar"), ".")
        docker("import", "--change", _BASE_SETTINGS, Path(folder, "root.tar"), tag)


def _fetch_wheels(requirements, wheels, venv):
    run(sys.executable, "-m", "venv", venv)
    pip = venv / "bin" / "pip"
    run(pip, "wheel", "--use-pep517", "--no-deps", "-w", wheels, "trueskill")  # published as source only
    for_base = ("--python-version", _SUITE_PYTHON, "--only-binary", ":all:")
    run(pip, "download", *for_base, "--find-links", wheels, "-d", wheels, *requirements)
