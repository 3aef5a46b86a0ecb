"""Loading a bot and listening for the arena."""

from __future__ import annotations

import contextlib
import faulthandler
import gc
import logging
import os
import queue
import sys
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import NoReturn

import grpc

from crazy8_sdk import loopback
from crazy8_sdk.bot import Bot
from crazy8_sdk.loading import explain_error, explain_stack, give_params, load_as_main
from crazy8_sdk.params import declared
from crazy8_sdk.serving.session import Session
from crazy8_sdk.shell import command_line
from crazy8_sdk.v1 import bot_pb2, bot_pb2_grpc
from crazy8_sdk.wire import ADDRESS_VARIABLE, PATIENT_OPTIONS

_MAX_BATCH = 4096
_WATCH_EVERY = 0.1
_OPTIONS = [("grpc.so_reuseport", 0), ("grpc.max_receive_message_length", -1), *PATIENT_OPTIONS]


class _Service(bot_pb2_grpc.BotServiceServicer):
    """Hands each call to the main thread: all of a bot's code runs there, as signals and `sqlite3` require."""

    def __init__(self, secret: str | None) -> None:
        self._secret = secret
        self._calls: queue.SimpleQueue[Iterator[bot_pb2.PlayRequest]] = queue.SimpleQueue()
        self._responses: queue.SimpleQueue[bot_pb2.PlayResponse | None] = queue.SimpleQueue()
        self._sent: queue.SimpleQueue[None] = queue.SimpleQueue()
        self._thinking: Session | None = None

    def Play(
        self, requests: Iterator[bot_pb2.PlayRequest], context: grpc.ServicerContext
    ) -> Iterator[bot_pb2.PlayResponse]:
        if self._secret and not loopback.shows(dict(context.invocation_metadata()).get("authorization"), self._secret):
            context.abort(grpc.StatusCode.UNAUTHENTICATED, "this bot plays only for the arena that started it")
        self._calls.put(requests)
        for response in iter(self._responses.get, None):
            yield response
            self._sent.put(None)

    def serve(self, bot_class: type[Bot]) -> NoReturn:
        threading.Thread(target=self._watch, args=(threading.get_ident(),), daemon=True).start()
        while True:
            with contextlib.suppress(grpc.RpcError):  # the arena hung up
                self._play(bot_class, self._calls.get())
            self._responses.put(None)

    def _play(self, bot_class: type[Bot], requests: Iterator[bot_pb2.PlayRequest]) -> None:
        setup = next(requests).setup
        give_params(bot_class, setup.params)
        if declared(bot_class):
            _load(bot_class)
        session = Session(bot_class, setup)
        params = [
            bot_pb2.Param(name=name, value=getattr(bot_class, name), low=param.low, high=param.high, whole=param.whole)
            for name, param in declared(bot_class).items()
        ]
        self._send(bot_pb2.PlayResponse(greeting=bot_pb2.Greeting(max_batch=_MAX_BATCH, params=params)))
        for request in requests:
            self._thinking = session
            for answers in session.answer(request.batch):
                self._send(bot_pb2.PlayResponse(answers=answers))
            self._thinking = None

    def _send(self, response: bot_pb2.PlayResponse) -> None:
        """Waits until it has gone: the bot's next move may hold the interpreter's lock, or crash."""
        self._responses.put(response)
        self._sent.get()

    def _watch(self, thread: int) -> NoReturn:
        """Log where the bot is when its time runs low: after a time-out it is killed without a word."""
        warned = False
        while True:
            time.sleep(_WATCH_EVERY)
            low = (session := self._thinking) is not None and session.is_low_on_time()
            if low and not warned and (stack := explain_stack(sys._current_frames()[thread])):
                print(f"Running low on time, at:\n{stack}", file=sys.stderr)
            warned = low


def serve_file(path: str) -> NoReturn:
    """Play as the bot in the file until the arena ends this process."""
    address = os.environ.get(ADDRESS_VARIABLE)
    if not address:
        check = command_line("arena", "check", path)
        sys.exit(f"{ADDRESS_VARIABLE} is not set. The arena starts bots itself; try: {check}")
    secret, port_file = os.environ.get(loopback.SECRET_VARIABLE), os.environ.get(loopback.FILE_VARIABLE)
    _show_logging()
    faulthandler.enable(all_threads=False)
    try:
        bot_class = load_as_main(path)
        if not declared(bot_class):  # else its `load` may read them, and must wait for the setup
            _load(bot_class)
        server, service = grpc.server(ThreadPoolExecutor(1), options=_OPTIONS), _Service(secret)
        bot_pb2_grpc.add_BotServiceServicer_to_server(service, server)
        port = server.add_insecure_port(address)
        server.start()
        if secret and port_file:
            loopback.publish(port_file, port, secret)
        service.serve(bot_class)
    except BaseException as error:
        # Leave at once, even if the bot has threads running.
        print(explain_error(error), file=sys.stderr, flush=True)
        os._exit(error.code if isinstance(error, SystemExit) and isinstance(error.code, int) else 1)


def _load(bot_class: type[Bot]) -> None:
    bot_class.load()
    logging.basicConfig()  # does nothing if the bot has set logging up itself
    # Thousands of games are alive at once; at the default threshold the collector keeps rescanning them.
    gc.freeze()
    gc.set_threshold(20_000)


def _show_logging() -> None:
    logging.getLogger().setLevel(logging.INFO)
    if logging.lastResort:
        logging.lastResort.setLevel(logging.INFO)
