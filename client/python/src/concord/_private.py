"""A server that belongs to this process."""

import os
import shutil
import subprocess
import tempfile
import weakref
from typing import IO

import concord_program
from grpc import StatusCode

from concord._errors import ConcordError

_running: "weakref.WeakSet[PrivateServer]" = weakref.WeakSet()


class PrivateServer:
    """`concord serve --temporary`, which ends when its standard input is closed: at the latest, when Python dies."""

    def __init__(self, threads: int | None) -> None:
        command = [_find_binary(), "serve", "--temporary", "--log-level=error"]
        if threads is not None:
            command.append(f"--threads={threads}")
        log = tempfile.TemporaryFile()  # noqa: SIM115 - it lasts as long as the server
        # In a group of its own, so that Ctrl-C reaches only Python.
        self._process = subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=log,
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
        self._log = log
        self.close = weakref.finalize(self, _stop, self._process, log)
        _running.add(self)
        assert self._process.stdout is not None
        with self._process.stdout as output:
            words = output.readline().decode(errors="replace").split()
        if len(words) != 2:
            raise ConcordError(f"{command[0]} did not start a server: {self._last_words()}")
        self.address, self.token = words

    @property
    def running(self) -> bool:
        return self._process.poll() is None

    def loss(self) -> ConcordError:
        """Return the error of a call whose connection broke."""
        return ConcordError(f"the private server has ended: {self._last_words()}", StatusCode.ABORTED)

    def _last_words(self) -> str:
        """Stop the server, and say how it ended."""
        _stop(self._process)
        said = ""
        if not self._log.closed:
            self._log.seek(0)
            said = self._log.read(2000).decode(errors="replace").strip()
        if self._process.returncode == -9:
            return "it was killed, as happens when memory runs out"
        return said or f"it exited with status {self._process.returncode}"

    def _disown(self) -> None:
        """In a forked child, let go of the pipe, which would keep the parent's server alive."""
        self.close.detach()
        assert self._process.stdin is not None
        self._process.stdin.close()


def _find_binary() -> str:
    named = os.environ.get("CONCORD_BINARY")
    if not named and os.path.exists(concord_program.PATH):
        return concord_program.PATH
    path = shutil.which(os.path.expanduser(named or "concord"))
    if path is None and named:
        raise ConcordError(f"CONCORD_BINARY is {named!r}, which is not a program")
    if path is None:
        raise ConcordError(
            "this package was built without the concord program, which is not on PATH either: install a wheel that holds it, "
            "set CONCORD_BINARY to its path, or set CONCORD_SERVER to the address of a server"
        )
    return path


def _stop(process: "subprocess.Popen[bytes]", *files: IO[bytes]) -> None:
    for file in (process.stdin, *files):
        assert file is not None
        file.close()
    try:
        process.wait(timeout=2)
    except subprocess.TimeoutExpired:
        process.kill()
        process.wait()


def _disown_all() -> None:
    for server in _running:
        server._disown()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_disown_all)
