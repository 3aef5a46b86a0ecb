"""The sandbox's seccomp filter: system calls that would get round a limit, or reach past the sandbox."""

from __future__ import annotations

import errno
import os
import struct
from functools import cache

from crazy8_arena.errors import ArenaFailure

# By machine: its column in the table below, and its AUDIT_ARCH value.
_MACHINES = {"x86_64": (0, 0xC000003E), "aarch64": (1, 0xC00000B7)}
_NUMBERS = {
    "add_key": (248, 217),
    "bpf": (321, 280),
    "clone": (56, 220),
    "clone3": (435, 435),
    "fanotify_init": (300, 262),
    "fcntl": (72, 25),
    "flock": (73, 32),
    "inotify_add_watch": (254, 27),
    "io_uring_setup": (425, 425),
    "keyctl": (250, 219),
    "memfd_create": (319, 279),
    "memfd_secret": (447, 447),
    "mmap": (9, 222),
    "mq_open": (240, 180),
    "msgget": (68, 186),
    "perf_event_open": (298, 241),
    "prlimit64": (302, 261),
    "ptrace": (101, 117),
    "request_key": (249, 218),
    "sched_setaffinity": (203, 122),
    "sched_setattr": (314, 274),
    "sched_setscheduler": (144, 119),
    "semget": (64, 190),
    "setpriority": (141, 140),
    "shmget": (29, 194),
    "socket": (41, 198),
    "socketpair": (53, 199),
    "syslog": (103, 116),
    "unshare": (272, 97),
    "userfaultfd": (323, 282),
}
_ABSENT = (
    *("add_key", "keyctl", "request_key"),  # keys outlive a match
    *("memfd_create", "memfd_secret", "shmget", "msgget", "semget", "mq_open"),  # memory that no process shows
    *("inotify_add_watch", "fanotify_init"),  # would show what other bots read
    *("clone3", "io_uring_setup"),  # their arguments cannot be filtered
    *("bpf", "perf_event_open", "ptrace", "syslog", "unshare", "userfaultfd"),
)
# These succeed and do nothing. The first four could escape the core limit or slow the warden. Locks on the files
# that all sandboxes share would let two bots talk.
_IGNORED = ("sched_setaffinity", "sched_setattr", "sched_setscheduler", "setpriority", "flock")
_LOCK_COMMANDS = (5, 6, 7, 36, 37, 38, 1024, 1026)  # F_GETLK to F_SETLKW, their F_OFD_ forms, F_SETLEASE, F_NOTIFY
_SOCKET_FAMILIES = (1, 2, 10, 16)  # Unix, IPv4, IPv6, netlink; some others, such as vsock, cross namespaces
_CLONE_NEWUSER, _MAP_SHARED_ANONYMOUS, _FIRST_X32_CALL = 0x10000000, 0x21, 0x40000000

_LOAD, _AND, _IF_EQUAL, _IF_AT_LEAST, _RETURN = 0x20, 0x54, 0x15, 0x35, 0x06
_NUMBER_AT, _MACHINE_AT, _ARGUMENTS_AT = 0, 4, 16


def _step(code: int, value: int, skip_if_true: int = 0, skip_if_false: int = 0) -> bytes:
    return struct.pack("HBBI", code, skip_if_true, skip_if_false, value)


def _answer(error: int) -> bytes:
    return _step(_RETURN, 0x00050000 | error)


_ALLOW, _REFUSE, _PRETEND = _step(_RETURN, 0x7FFF0000), _answer(errno.EPERM), _answer(0)


def _when(value: int, then: bytes) -> bytes:
    return _step(_IF_EQUAL, value, skip_if_false=len(then) // 8) + then


def _by_argument(index: int, values: tuple[int, ...], then: bytes, otherwise: bytes, mask: int = 0xFFFFFFFF) -> bytes:
    load = _step(_LOAD, _ARGUMENTS_AT + 8 * index) + _step(_AND, mask)
    return load + b"".join(_when(value, then) for value in values) + otherwise


@cache
def syscall_filter() -> bytes:
    """A classic BPF program."""
    machine = os.uname().machine
    if machine not in _MACHINES:
        raise ArenaFailure(f"the sandbox runner works on x86-64 and ARM64, not {machine}; use the docker runner")
    column, architecture = _MACHINES[machine]
    sockets = _by_argument(0, _SOCKET_FAMILIES, _ALLOW, _answer(errno.EAFNOSUPPORT))
    rules = {
        "mmap": _by_argument(3, (_MAP_SHARED_ANONYMOUS,), _REFUSE, _ALLOW, mask=_MAP_SHARED_ANONYMOUS),
        "clone": _by_argument(0, (_CLONE_NEWUSER,), _REFUSE, _ALLOW, mask=_CLONE_NEWUSER),
        "fcntl": _by_argument(1, _LOCK_COMMANDS, _PRETEND, _ALLOW),
        "prlimit64": _by_argument(0, (1,), _REFUSE, _ALLOW),  # process 1 is the warden
        "socket": sockets,
        "socketpair": sockets,
        **dict.fromkeys(_ABSENT, _answer(errno.ENOSYS)),
        **dict.fromkeys(_IGNORED, _PRETEND),
    }
    return b"".join(
        (
            _step(_LOAD, _MACHINE_AT),
            _step(_IF_EQUAL, architecture, skip_if_true=1),
            _answer(errno.ENOSYS),
            _step(_LOAD, _NUMBER_AT),
            _step(_IF_AT_LEAST, _FIRST_X32_CALL, skip_if_false=1),
            _answer(errno.ENOSYS),
            *(_when(_NUMBERS[name][column], rule) for name, rule in rules.items()),
            _ALLOW,
        )
    )
