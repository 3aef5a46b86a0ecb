"""Loading a bot and listening for the arena."""

from __future__ import annotations

import faulthandler
import gc
import logging
import os
import sys
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import NoReturn

import grpc

from crazy8_sdk.bot import Bot
from crazy8_sdk.loading import explain_error, explain_stack, load_bot
from crazy8_sdk.serving.session import Session
from crazy8_sdk.v1 import bot_pb2, bot_pb2_grpc
from crazy8_sdk.wire import ADDRESS_VARIABLE

_MAX_BATCH = 4096
_WATCH_EVERY = 0.1
_OPTIONS = [("grpc.so_reuseport", 0), ("grpc.max_receive_message_length", -1)]


class _Service(bot_pb2_grpc.BotServiceServicer):
    def __init__(self, bot_class: type[Bot]) -> None:
        self._bot_class = bot_class
        self._thinking: tuple[Session, int] | None = None

    def Play(self, requests: Iterator[bot_pb2.PlayRequest], _: object) -> Iterator[bot_pb2.PlayResponse]:
        session = Session(self._bot_class, next(requests).setup)
        yield bot_pb2.PlayResponse(greeting=bot_pb2.Greeting(max_batch=_MAX_BATCH))
        try:
            for request in requests:
                self._thinking = session, threading.get_ident()
                for answers in session.answer(request.batch):
                    yield bot_pb2.PlayResponse(answers=answers)
                self._thinking = None
        except SystemExit as request_to_exit:
            # Outside the main thread `sys.exit` would end only the thread, and look like a hang.
            _exit(explain_error(request_to_exit), request_to_exit.code)

    def watch(self) -> NoReturn:
        """Log where the bot is when its time runs low: after a time-out it is killed without a word."""
        warned = False
        while True:
            time.sleep(_WATCH_EVERY)
            thinking = self._thinking
            low = thinking is not None and thinking[0].is_low_on_time()
            if thinking and low and not warned and (stack := explain_stack(sys._current_frames()[thinking[1]])):
                print(f"Running low on time, at:\n{stack}", file=sys.stderr)
            warned = low


def serve_file(path: str) -> NoReturn:
    """Play as the bot in the file until the arena ends this process."""
    address = os.environ.get(ADDRESS_VARIABLE)
    if not address:
        sys.exit(f"{ADDRESS_VARIABLE} is not set. The arena starts bots itself; try: arena check {path}")
    _show_logging()
    faulthandler.enable(all_threads=False)
    try:
        bot_class = load_bot(path)
        bot_class.load()
    except BaseException as error:
        _exit(explain_error(error), 1)
    logging.basicConfig()  # does nothing if the bot has set logging up itself

    # Thousands of games are alive at once; at the default threshold the collector keeps rescanning them.
    gc.freeze()
    gc.set_threshold(20_000)
    server = grpc.server(ThreadPoolExecutor(1), options=_OPTIONS)
    service = _Service(bot_class)
    bot_pb2_grpc.add_BotServiceServicer_to_server(service, server)
    server.add_insecure_port(address)
    server.start()
    service.watch()


def _show_logging() -> None:
    logging.getLogger().setLevel(logging.INFO)
    if logging.lastResort:
        logging.lastResort.setLevel(logging.INFO)


def _exit(message: str, code: object) -> NoReturn:
    """Leave at once, even if the bot has threads running."""
    print(message, file=sys.stderr, flush=True)
    os._exit(code if isinstance(code, int) else 1)
