"""A program in a pseudo-terminal, which a test types into and reads from."""

import fcntl
import os
import pty
import re
import select
import struct
import subprocess
import termios
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Self

PATIENCE_SECONDS = 30


class Terminal:
    def __init__(
        self, command: Sequence[str], folder: Path, variables: Mapping[str, str], width: int = 80
    ) -> None:
        self._ours, theirs = pty.openpty()
        fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 24, width, 0, 0))
        self.process = subprocess.Popen(
            command,
            cwd=folder,
            env={**os.environ, "TERM": "xterm", **variables},
            stdin=theirs,
            stdout=theirs,
            stderr=theirs,
            start_new_session=True,
            preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),
        )
        os.close(theirs)
        self._unread = b""

    def type(self, keys: str) -> None:
        os.write(self._ours, keys.encode())

    def read_until(self, pattern: str) -> str:
        """Returns what has appeared since the last call, up to the end of `pattern`."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not (found := re.search(pattern.encode(), self._unread)):
            ready = select.select([self._ours], [], [], max(deadline - time.monotonic(), 0))[0]
            try:
                more = os.read(self._ours, 1 << 16) if ready else b""
            except OSError:  # The program has ended.
                more = b""
            assert more, f"{pattern!r} did not appear in {self._unread!r}"
            self._unread += more
        text, self._unread = self._unread[: found.end()], self._unread[found.end() :]
        return text.decode().replace("\r\n", "\n")

    def wait(self) -> int:
        return self.process.wait(PATIENCE_SECONDS)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.process.kill()
        self.process.wait()
        os.close(self._ours)
