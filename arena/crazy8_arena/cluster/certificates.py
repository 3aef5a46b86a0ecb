"""A cluster's certificates: a folder with an authority, and a certificate and key that it vouches for."""

from __future__ import annotations

import shutil
import ssl
import subprocess
import tempfile
from pathlib import Path

from crazy8_arena.errors import ArenaFailure, BadInput
from crazy8_sdk.shell import command_line

VARIABLE = "ARENA_CLUSTER_TLS"
AUTHORITY, CERTIFICATE, KEY = FILES = ("ca.pem", "cert.pem", "key.pem")

# Given in full, since each system's own settings differ.
_OPENSSL_SETTINGS = """
[req]
prompt = no
distinguished_name = name
x509_extensions = extensions
[name]
CN = crazy8-cluster
[extensions]
basicConstraints = critical, CA:TRUE
keyUsage = critical, digitalSignature, keyEncipherment, keyCertSign
extendedKeyUsage = serverAuth, clientAuth
subjectKeyIdentifier = hash
"""


def check(folder: Path) -> None:
    if missing := [name for name in FILES if not (folder / name).is_file()]:
        make = command_line("arena", "cluster", "certificates", folder)
        raise BadInput(f"{folder} lacks {', '.join(missing)}; make them with: {make}")
    try:
        context = ssl.create_default_context(cafile=folder / AUTHORITY)
        context.load_cert_chain(folder / CERTIFICATE, folder / KEY, password="")
    except OSError as error:
        raise BadInput(f"cannot use the files in {folder} as PEM certificates and a key: {error}") from None


def create(folder: Path, days: int) -> bool:
    """False if the folder already has them. One certificate serves all, for Dask gives every holder the same rights."""
    if any((folder / name).exists() for name in FILES):
        check(folder)
        return False
    openssl = shutil.which("openssl")
    if openssl is None:
        raise ArenaFailure("making certificates needs OpenSSL; install it, as with: apt install openssl")
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder) as private:
        made = Path(private)
        (made / "settings").write_text(_OPENSSL_SETTINGS)
        command = [openssl, "req", "-x509", "-config", "settings", "-newkey", "rsa:3072", "-sha256", "-nodes"]
        command += ["-days", str(days), "-out", CERTIFICATE, "-keyout", KEY]
        done = subprocess.run(command, cwd=made, capture_output=True, text=True)
        if done.returncode:
            raise ArenaFailure(f"OpenSSL could not make a certificate: {done.stderr.strip()[-500:]}")
        shutil.copy(made / CERTIFICATE, made / AUTHORITY)
        (made / KEY).chmod(0o600)
        for name in FILES:
            (made / name).rename(folder / name)
    return True
