"""A line of progress, for a call that keeps someone at a terminal waiting."""

import sys
import threading
import time
from typing import Self

DELAY_SECONDS = 0.5


class Progress:
    def __init__(self, action: str, total: int) -> None:
        self._action = action
        self._total = total
        self._start = time.monotonic()
        self._is_shown = False
        # The bytes of the calls before the one that is reporting.
        self.earlier = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._is_shown:
            self._show("")

    def report(self, done: int) -> None:
        seconds = time.monotonic() - self._start
        # Threads that load at once would fight over the line.
        if seconds < DELAY_SECONDS or threading.current_thread() is not threading.main_thread():
            return
        if sys.stderr is not None and sys.stderr.isatty():
            self._is_shown = True
            done += self.earlier
            share = done / max(self._total, 1)
            self._show(f"{self._action}: {share:.0%} of {self._total / 1e6:,.0f} MB, {done / seconds / 1e6:,.0f} MB/s")

    def _show(self, text: str) -> None:
        print(f"\r{text}\x1b[K", end="", file=sys.stderr, flush=True)
