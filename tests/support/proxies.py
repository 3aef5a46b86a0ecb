"""Small proxies on the loopback that fail as real ones do."""

import contextlib
import select
import socket
import socketserver
import threading


@contextlib.contextmanager
def _listening(handle):
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), lambda client, *_: handle(client)) as server:
        server.daemon_threads = True
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield f"127.0.0.1:{server.server_address[1]}"
        finally:
            server.shutdown()


@contextlib.contextmanager
def relay(address):
    """Yields its address and an event. While that is set it drops everything, and tells neither end."""
    silent = threading.Event()

    def handle(client):
        host, port = address.split(":")
        with contextlib.suppress(OSError), socket.create_connection((host, int(port))) as server:
            other = {client: server, server: client}
            while other:
                for end in select.select(list(other), [], [])[0]:
                    data = end.recv(65536)
                    if not data and not silent.is_set():
                        return
                    if not data:
                        del other[end]
                    elif not silent.is_set():
                        other[end].sendall(data)

    with _listening(handle) as own:
        yield own, silent


def refusing(status):
    """Answers every HTTP/2 request with this status and a page, as nginx does."""

    def frame(kind, flags, stream, body=b""):
        return len(body).to_bytes(3) + bytes([kind, flags]) + stream + body

    def handle(client):
        with contextlib.suppress(OSError), client.makefile("rb") as incoming:
            incoming.read(24)  # the preface
            client.sendall(frame(4, 0, bytes(4)) + frame(4, 1, bytes(4)))  # SETTINGS, and their acknowledgement
            while head := incoming.read(9):
                incoming.read(int.from_bytes(head[:3]))
                if head[3] == 1:  # HEADERS; in HPACK's table, 8 is :status and 31 is content-type
                    headers = b"\x08\x03%d\x0f\x10\x09text/html" % status
                    client.sendall(frame(1, 4, head[5:], headers) + frame(0, 1, head[5:], b"<html>No.</html>"))

    return _listening(handle)
