"""A sandbox for each bot and match, with `inside.warden` as its first process."""

from __future__ import annotations

import contextlib
import marshal
import math
import os
import random
import re
import resource
import shutil
import signal
import socket
import stat
import subprocess
import sys
import tempfile
import weakref
from functools import cached_property

from crazy8_arena.bots.package import Package
from crazy8_arena.errors import ArenaFailure
from crazy8_arena.runners import family, probe, runtimes, toolchains
from crazy8_arena.runners.base import (
    BOT_FOLDER,
    ISOLATED_ENVIRONMENT,
    LAST_WORDS,
    OPEN_FILES,
    SCRATCH,
    SOCKET_NAME,
    Exit,
    RunnerSpec,
)
from crazy8_arena.runners.inside.pause import PAUSE, RESUME
from crazy8_arena.runners.log import Log
from crazy8_arena.runners.sandbox.mounts import OWN_CODE, Interpreter, Mounts
from crazy8_arena.runners.sandbox.syscalls import syscall_filter
from crazy8_arena.runners.scripts import mended_scripts
from crazy8_arena.runners.streams import Pipes
from crazy8_arena.sockets import is_listening

_WARDEN = "from crazy8_inside.warden import main; main()"
_NAMESPACES = ("--unshare-pid", "--unshare-net", "--unshare-ipc", "--unshare-uts", "--unshare-cgroup-try")
# Root sets the sandbox up as itself, because no other user may be able to reach the files. The warden then leaves root.
_AS_ROOT = ("--cap-drop", "ALL", "--cap-add", "CAP_SETUID", "--cap-add", "CAP_SETGID")
_UNASSIGNED_USERS = range(0x70000000, 0x7FFE0000)
_THREAD_STACK = 8 << 20
_SETUP_TIMEOUT = 120
_ADVICE = (
    "It needs bubblewrap 0.8 or later and the right to make namespaces. Ubuntu 24.04 gives that right through an "
    "AppArmor profile, and most containers lack it; see docs/runners.md, or use the docker runner."
)


class _Sandbox:
    def __init__(
        self,
        process: subprocess.Popen[bytes],
        warden: socket.socket,
        log: Log,
        log_start: int,
        memory_mb: int,
        pipes: Pipes | None,
    ) -> None:
        self._process, self._warden, self._log, self._memory_mb = process, warden, log, memory_mb
        self._log_start, self._pipes = log_start, pipes
        self._scratch: int | None = None
        self._socket: int | None = None
        self._exit: Exit | None = None

    def address(self) -> str | None:
        """The bot may put anything at its socket's path. So we hold on to what is there, and dial only that."""
        if self._socket is None and self._set_up():
            try:
                found = os.open(SOCKET_NAME, os.O_PATH | os.O_NOFOLLOW, dir_fd=self._scratch)
            except OSError:
                return None
            if stat.S_ISSOCK(os.fstat(found).st_mode) and is_listening(f"/proc/self/fd/{found}"):
                self._socket = found
                weakref.finalize(self, os.close, found)
            else:
                os.close(found)
        return None if self._socket is None else f"unix:/proc/self/fd/{self._socket}"

    def streams(self) -> Pipes:
        assert self._pipes is not None
        self._set_up()
        return self._pipes

    def exit(self, wait: float = 0) -> Exit | None:
        if self._exit is None and self._set_up():
            self._warden.settimeout(wait)
            try:
                self._exit = self._explain(self._warden.recv(64))
            except ConnectionResetError:  # it was killed with orders unread
                self._exit = self._explain(b"")
            except (TimeoutError, BlockingIOError):
                pass
        return self._exit

    def pid(self) -> int | None:
        return self._process.pid

    def pause(self) -> None:
        self._tell(PAUSE)

    def resume(self) -> None:
        self._tell(RESUME)

    def memory(self) -> int | None:
        return family.memory_below(self._process.pid)

    def stop(self) -> None:
        self._exit = self._exit or Exit("was stopped")
        self._warden.close()
        try:
            self._process.wait(30)
        except subprocess.TimeoutExpired:
            self._process.kill()
        if self._scratch is not None:
            os.close(self._scratch)
            self._scratch = None
        if self._socket is not None:
            # Frees the scratch space, but not the number: gRPC may dial it again, and must not reach another bot.
            with contextlib.suppress(OSError), open(os.devnull) as nothing:
                os.dup2(nothing.fileno(), self._socket, inheritable=False)

    def _tell(self, order: bytes) -> None:
        with contextlib.suppress(OSError):  # if the warden has gone, `exit` will tell
            self._warden.settimeout(_SETUP_TIMEOUT)
            self._warden.send(order)

    def _set_up(self) -> bool:
        """Waits for the sandbox, whose time is not the bot's. Nothing of the bot's has run if this fails."""
        if self._scratch is None and self._exit is None:
            descriptors: list[int] = []
            with contextlib.suppress(OSError):
                self._warden.settimeout(_SETUP_TIMEOUT)
                descriptors = socket.recv_fds(self._warden, 64, 1)[1]
            if not descriptors:
                self.stop()
                self._log.settle()
                raise ArenaFailure(f"cannot make a sandbox: {self._log.since(self._log_start, 500) or 'no answer'}")
            self._scratch = descriptors[0]
            os.set_inheritable(self._scratch, False)
        return self._scratch is not None

    def _explain(self, exit_report: bytes) -> Exit:
        status = self._process.wait()
        self._log.settle()
        if exit_report:
            return Exit.from_report(exit_report, self._log.since(self._log_start, LAST_WORDS), self._memory_mb)
        if status < 0 or status == 128 + signal.SIGKILL:  # signals that nothing in the sandbox can send
            raise ArenaFailure("a bot's sandbox was killed from outside")
        return Exit("broke its sandbox")


class SandboxRunner:
    def __init__(self, spec: RunnerSpec) -> None:
        self._limits = spec.limits
        self._python = spec.python or sys.executable
        self._random = random.SystemRandom()

    def check(self) -> None:
        self._bubblewrap()
        kernel = tuple(map(int, re.findall(r"\d+", os.uname().release)[:2]))
        if kernel < (5, 14):  # before it, all of a user's sandboxes shared one count of processes
            raise ArenaFailure("the sandbox runner needs Linux 5.14 or later; use the docker runner")
        self.libraries()

    def libraries(self) -> dict[str, str]:
        return dict(self._libraries)

    def python(self) -> str:
        return self._interpreter.executable

    def toolchain(self, program: str) -> str:
        return toolchains.fingerprint(program, self._path)

    def reap(self) -> None:
        """A sandbox ends with the arena and leaves nothing on the host."""

    def start(self, package: Package, log: Log) -> _Sandbox:
        if package.image:
            raise ArenaFailure("a bot that is an image needs the docker runner")
        log_start = log.mark()  # now, for bubblewrap may have failed and said why before the launch returns
        try:
            pipes = Pipes() if package.speaks_lines else None
            ours, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
            with theirs, contextlib.ExitStack() as on_failure:
                on_failure.enter_context(ours).send(self._orders(package))
                process = self._launch(package, theirs.fileno(), log, pipes)
                on_failure.pop_all()
        except OSError as error:
            raise ArenaFailure(f"cannot make a sandbox: {error}") from error
        return _Sandbox(process, ours, log, log_start, self._limits.memory_mb, pipes)

    @cached_property
    def _interpreter(self) -> Interpreter:
        return Interpreter.find(self._python)

    @property
    def _path(self) -> str:
        return f"{os.path.dirname(self.python())}:/usr/local/bin:/usr/local/go/bin:/usr/bin:/bin"

    @cached_property
    def _mounts(self) -> Mounts:
        return Mounts(self._interpreter, None if self._is_setuid else self._limits.scratch_mb)

    @cached_property
    def _is_setuid(self) -> bool:
        """Such a bubblewrap will not limit the size of a folder. Scratch files still count as memory."""
        answer = subprocess.run([self._bubblewrap(), "--size", "1", "--version"], capture_output=True)
        return b"setuid" in answer.stderr

    @cached_property
    def _libraries(self) -> dict[str, str]:
        remedy = f"Install grpcio, protobuf and numpy for {self._interpreter.executable}, readable by all users."
        try:
            return probe.libraries(self, remedy)
        except ArenaFailure as failure:
            if "bwrap:" not in str(failure):
                raise
            raise ArenaFailure(f"{failure}\n{_ADVICE}") from None

    def _bubblewrap(self) -> str:
        if found := shutil.which("bwrap"):
            return found
        raise ArenaFailure("the sandbox runner needs bubblewrap; install it, as with: apt install bubblewrap")

    def _launch(self, package: Package, connection: int, log: Log, pipes: Pipes | None) -> subprocess.Popen[bytes]:
        python = self._interpreter.executable
        paths = {"PATH": self._path, "PYTHONPATH": OWN_CODE}
        with contextlib.ExitStack() as opened:
            scripts = {}
            for path, script in mended_scripts(package).items():
                file = opened.enter_context(tempfile.TemporaryFile())
                file.write(script)
                file.seek(0)
                scripts[path] = file.fileno()
            command = [
                *(self._bubblewrap(), *_NAMESPACES, "--hostname", "bot", "--as-pid-1", "--new-session"),
                *(_AS_ROOT if os.getuid() == 0 else ("--unshare-user",)),
                *self._mounts.options(package.folder, scripts),
                *("--chdir", "/", "--", python, "-sPB", "-c", _WARDEN, str(connection)),
            ]
            opened.callback(os.close, output := log.pipe())
            stdio = opened.enter_context(pipes.bot_ends()) if pipes else ()
            # So that another user can open them again, as /dev/stderr, /dev/stdin and /dev/stdout.
            for descriptor, mode in zip((output, *stdio), (0o622, 0o644, 0o622), strict=False):
                os.fchmod(descriptor, mode)
            stdin, stdout = stdio or (subprocess.DEVNULL, output)
            return subprocess.Popen(
                command,
                env=ISOLATED_ENVIRONMENT | runtimes.environment(self._limits) | paths,
                pass_fds=[connection, *scripts.values()],
                stdin=stdin,
                stdout=stdout,
                stderr=output,
                start_new_session=True,
            )

    def _orders(self, package: Package) -> bytes:
        limits, memory = self._limits, self._limits.memory_mb << 20
        cores = sorted(os.sched_getaffinity(0))
        rlimits = {
            resource.RLIMIT_NPROC: limits.processes + 1,  # the warden is counted
            resource.RLIMIT_NOFILE: OPEN_FILES,
            resource.RLIMIT_CORE: 0,
            resource.RLIMIT_STACK: _THREAD_STACK,
            # Only a backstop between the warden's looks, for it also counts memory that is reserved and never used.
            resource.RLIMIT_DATA: 2 * memory + limits.processes * _THREAD_STACK,
        }
        if self._is_setuid:
            rlimits[resource.RLIMIT_FSIZE] = limits.scratch_mb << 20
        orders = {
            "entry": package.entry,
            "command": package.command and list(package.command),
            "folder": BOT_FOLDER,
            "scratch": SCRATCH,
            "user": self._random.choice(_UNASSIGNED_USERS),
            "memory": memory,
            "cores": self._random.sample(cores, min(len(cores), math.ceil(limits.cpus))),
            "rlimits": rlimits,
            "filter": syscall_filter(),
        }
        return marshal.dumps(orders, 4)
