"""One `Play` call to one bot."""

from __future__ import annotations

import contextlib
import queue
import threading
from collections.abc import Sequence

import grpc

from crazy8_arena.match.connection import Closed
from crazy8_arena.match.grpc.encoding import request
from crazy8_sdk import loopback
from crazy8_sdk.v1 import bot_pb2
from crazy8_sdk.wire import PATIENT_OPTIONS

_METHOD = "/crazy8_sdk.v1.BotService/Play"
_OPTIONS = [
    ("grpc.enable_http_proxy", 0),
    ("grpc.enable_retries", 0),
    ("grpc.use_local_subchannel_pool", 1),
    # The default is the socket's path, which some HTTP/2 servers refuse as a host name.
    ("grpc.default_authority", "localhost"),
    *PATIENT_OPTIONS,
]


class GrpcConnection:
    def __init__(self, address: str) -> None:
        target, secret = loopback.split(address)
        self._channel = grpc.insecure_channel(target, options=_OPTIONS)
        self._outgoing: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        # Bounded, so that a bot which talks out of turn fills its own buffers and not our memory.
        self._incoming: queue.Queue[bot_pb2.PlayResponse | Closed] = queue.Queue(4)
        play: grpc.StreamStreamMultiCallable[bytes, bot_pb2.PlayResponse] = self._channel.stream_stream(
            _METHOD, response_deserializer=bot_pb2.PlayResponse.FromString
        )
        metadata = (("authorization", f"Bearer {secret}"),) if secret else None
        self._call = play(iter(self._outgoing.get, None), metadata=metadata)
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    def _read(self) -> None:
        try:
            for response in self._call:
                self._incoming.put(response)
            self._incoming.put(Closed("it ended its stream"))
        except grpc.RpcError as error:
            self._incoming.put(Closed(f"{error.code().name}: {(error.details() or '')[:300]}"))

    def send_setup(self, setup: bot_pb2.Setup) -> None:
        self._outgoing.put(bot_pb2.PlayRequest(setup=setup).SerializeToString())

    def send(self, results: Sequence[bytes], turns: Sequence[bytes], time_left: float) -> None:
        self._outgoing.put(request([*results, *turns], time_left))

    def finish_sending(self) -> None:
        self._outgoing.put(None)

    def receive(self, timeout: float) -> bot_pb2.PlayResponse | None:
        try:
            response = self._incoming.get(timeout=timeout)
        except queue.Empty:
            return None
        if isinstance(response, Closed):
            raise response
        return response

    def likely_mistake(self, silent: bool) -> None:
        """A gRPC library leaves little room for one."""

    def abandon(self) -> None:
        """gRPC holds up only its own socket."""

    def close(self) -> None:
        self.finish_sending()
        self._call.cancel()
        while self._reader.is_alive():
            with contextlib.suppress(queue.Empty):
                self._incoming.get_nowait()
            self._reader.join(0.001)
        self._channel.close()
