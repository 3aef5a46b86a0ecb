"""gRPC servers. Every method is registered by one loop, so none can miss the sign-in, the hiding of owners or
the error mapping."""

from __future__ import annotations

import contextlib
import logging
import threading
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import grpc
from google.protobuf.descriptor import MethodDescriptor
from google.protobuf.message import Message

from crazy8_arena import errors
from crazy8_arena.server.methods import Methods
from crazy8_arena.service.people.access import Caller
from crazy8_sdk.client.channel import keepalive
from crazy8_sdk.client.errors import ArenaError
from crazy8_sdk.game.settings import RulesError
from crazy8_sdk.v1 import arena_pb2

SERVICE = arena_pb2.DESCRIPTOR.services_by_name["ArenaService"]
# A progress stream holds a thread for as long as it lasts. Threads are only made when needed.
MOST_CALLS = 1024
MOST_CALLS_PER_USER = 128
# An entrant's further uploads wait, which bounds their share of the disk and of the workers that try bots out.
MOST_UPLOADS_PER_USER = 2
_LONGEST_MESSAGE = 2400  # it travels percent-encoded in a trailer, and clients take 8 KiB of those
_CODES = (
    (errors.NotFound, grpc.StatusCode.NOT_FOUND),
    (errors.OverLimit, grpc.StatusCode.RESOURCE_EXHAUSTED),
    ((errors.BadInput, RulesError, ArenaError), grpc.StatusCode.INVALID_ARGUMENT),
    (errors.NotSignedIn, grpc.StatusCode.UNAUTHENTICATED),
    (errors.NotAllowed, grpc.StatusCode.PERMISSION_DENIED),
    (errors.ArenaProblem, grpc.StatusCode.ABORTED),
)
_QUIET_MS = 60_000
_ANSWER_MS = 60_000
_OPTIONS = [
    ("grpc.so_reuseport", 0),
    ("grpc.keepalive_permit_without_calls", 1),
    ("grpc.http2.min_ping_interval_without_data_ms", 5000),  # clients and proxies may ping too
]
# No request needs more. A tournament's settings have limits of their own.
MOST_CHARACTERS = 10_000
MOST_ITEMS = 10_000
_log = logging.getLogger(__name__)

SignIn = Callable[[str | None], Caller]
Conceal = Callable[[Caller, Any], Any]


def make_server(methods: Methods, sign_in: SignIn, conceal: Conceal = lambda _, response: response) -> grpc.Server:
    """`sign_in` is given each call's authorization header, and `conceal` every response."""
    gate = _Gate(sign_in, conceal)
    handlers = {method.name: gate.handler(method, getattr(methods, method.name)) for method in SERVICE.methods}
    return grpc.server(
        ThreadPoolExecutor(MOST_CALLS, thread_name_prefix="rpc"),
        handlers=[grpc.method_handlers_generic_handler(SERVICE.full_name, handlers)],
        options=[*_OPTIONS, *keepalive(_QUIET_MS, _ANSWER_MS)],
        maximum_concurrent_rpcs=MOST_CALLS,
    )


class _Gate:
    def __init__(self, sign_in: SignIn, conceal: Conceal) -> None:
        self._sign_in, self._conceal = sign_in, conceal
        self._lock = threading.Lock()
        self._calls: Counter[str] = Counter()
        self._uploads: dict[str, threading.Semaphore] = defaultdict(lambda: threading.Semaphore(MOST_UPLOADS_PER_USER))

    def handler(self, method: MethodDescriptor, work: Callable[..., Any]) -> grpc.RpcMethodHandler[Any, Any]:
        """Requests are always read as a stream, which is the same on the wire. For a single one, gRPC would
        otherwise hold a thread until it arrived, before we had seen the token.
        """

        def begin(caller: Caller, requests: Iterator[Any]) -> Any:
            requests = map(_within_limits, requests)
            request = requests if method.client_streaming else next(requests, None)
            if request is None:
                raise errors.BadInput("the request is empty")
            answer = work(caller, request)
            if method.server_streaming:
                return (self._conceal(caller, response) for response in answer)
            return self._conceal(caller, answer)

        def once(requests: Iterator[Any], context: grpc.ServicerContext) -> Any:
            with _reported(context), self._admitted(context) as caller:
                if caller.admin or not method.client_streaming:
                    return begin(caller, requests)
                with self._lock:
                    turn = self._uploads[caller.owner]
                with turn:
                    return begin(self._caller(context), requests)

        def stream(requests: Iterator[Any], context: grpc.ServicerContext) -> Iterator[Any]:
            with _reported(context), self._admitted(context) as caller:
                for response in begin(caller, requests):
                    self._caller(context)  # revoking a token ends its streams too
                    yield response

        read = getattr(arena_pb2, method.input_type.name).FromString
        write = getattr(arena_pb2, method.output_type.name).SerializeToString
        if method.server_streaming:
            return grpc.stream_stream_rpc_method_handler(stream, read, write)
        return grpc.stream_unary_rpc_method_handler(once, read, write)

    def _caller(self, context: grpc.ServicerContext) -> Caller:
        header = dict(context.invocation_metadata()).get("authorization")
        return self._sign_in(header if isinstance(header, str) else None)

    @contextlib.contextmanager
    def _admitted(self, context: grpc.ServicerContext) -> Iterator[Caller]:
        caller = self._caller(context)
        with self._lock:
            if self._calls[caller.user] >= MOST_CALLS_PER_USER:
                raise errors.OverLimit(f"you have reached the limit of {MOST_CALLS_PER_USER} calls at once")
            self._calls[caller.user] += 1
        try:
            yield caller
        finally:
            with self._lock:
                self._calls[caller.user] -= 1


def _within_limits(request: Message) -> Message:
    for field, value in request.ListFields():
        values = value if isinstance(value, Sequence) and not isinstance(value, str | bytes) else [value]
        if len(values) > MOST_ITEMS:
            raise errors.OverLimit(f"{field.name} has {len(values):,} items; the limit is {MOST_ITEMS:,}")
        for item in values:
            if isinstance(item, Message):
                _within_limits(item)
            elif isinstance(item, str) and len(item) > MOST_CHARACTERS and field.name != "config_json":
                raise errors.OverLimit(f"{field.name} is longer than the limit of {MOST_CHARACTERS:,} characters")
    return request


@contextlib.contextmanager
def _reported(context: grpc.ServicerContext) -> Iterator[None]:
    try:
        yield
    except grpc.RpcError:  # the client has gone
        raise
    except Exception as error:
        code = next((code for kinds, code in _CODES if isinstance(error, kinds)), None)
        if code is None and context.is_active():
            _log.exception("a request failed")
        message = str(error) if code else f"the arena failed: {type(error).__name__}: {error}"
        context.abort(code or grpc.StatusCode.INTERNAL, _shortened(message))


def _shortened(message: str) -> str:
    """A traceback's first and last lines matter most."""
    data = message.encode(errors="replace")
    if len(data) > _LONGEST_MESSAGE:
        data = data[:400] + b"\n[...]\n" + data[400 - _LONGEST_MESSAGE :]
    return data.decode(errors="ignore")
