"""Calling an fsspec file system, so that a stalled call can be left, and no error quotes a credential."""

import asyncio
import concurrent.futures
import contextlib
import os
import re
import threading
import traceback
import weakref
from collections.abc import Iterator
from typing import Any, Self

import fsspec.asyn

POLL_SECONDS = 0.05
# A URL's query, and its user and password.
_CREDENTIALS = re.compile(r"\?.*|(?<=://)[^/\s]*@", re.DOTALL)


class FileSystem:
    """Only an asynchronous file system is known to bear several calls at once. An archive's files share a position."""

    def __init__(self, system: Any) -> None:  # noqa: ANN401
        self._system = system
        self._lock = threading.Lock()
        self._is_async = _is_async(system)

    @classmethod
    def of(cls, url: str, options: dict[str, Any]) -> tuple[Self, str]:
        """The URL's file system and its path there. fsspec reuses file systems, so their locks are shared too."""
        with _hiding_credentials():
            system, path = fsspec.core.url_to_fs(url, **options)
        with _registry_lock:
            return _in_use.setdefault((os.getpid(), id(system)), cls(system)), path

    def call(self, method: str, path: str, **options: int) -> Any:  # noqa: ANN401
        with _hiding_credentials():
            future = self._start(method, path, options)
            for _ in self._poll(future):
                pass
            return future.result()

    def fetch(self, path: str, offset: int, size: int) -> Iterator[bytes | None]:
        """Yields None at each poll, and then the bytes. Closing it cancels the request."""
        data = b""
        if size:
            with _hiding_credentials():
                future = self._start("cat_file", path, {"start": offset, "end": offset + size})
                yield from self._poll(future)
                data = bytes(future.result())
        yield data

    @staticmethod
    def _poll(future: concurrent.futures.Future[Any]) -> Iterator[None]:
        try:
            while not future.done():
                with contextlib.suppress(TimeoutError, concurrent.futures.CancelledError):
                    future.exception(POLL_SECONDS)
                yield None
        finally:
            future.cancel()

    def _start(self, method: str, path: str, options: dict[str, int]) -> concurrent.futures.Future[Any]:
        if self._is_async:
            loop = self._system.loop
            return asyncio.run_coroutine_threadsafe(getattr(self._system, f"_{method}")(path, **options), loop)
        future: concurrent.futures.Future[Any] = concurrent.futures.Future()

        def run() -> None:
            with self._lock:
                if future.set_running_or_notify_cancel():
                    try:
                        future.set_result(getattr(self._system, method)(path, **options))
                    except BaseException as error:
                        future.set_exception(error)

        # An executor's threads are joined at exit, which a stalled one would prevent.
        threading.Thread(target=run, daemon=True).start()
        return future


def _is_async(system: object) -> bool:
    """A wrapper is only as safe as what it wraps."""
    members = vars(system)
    wrapped = [members[name] for name in ("fs", "sync_fs") if name in members] + [*members.get("fss", {}).values()]
    is_async = issubclass(type(system), fsspec.asyn.AsyncFileSystem) and not members.get("asynchronous")
    return is_async and all(map(_is_async, wrapped))


@contextlib.contextmanager
def _hiding_credentials() -> Iterator[None]:
    """An exception that quotes them is replaced with the nearest built-in OSError."""
    try:
        yield
    except Exception as error:
        chain: list[BaseException] = [error]
        while (cause := chain[-1].__cause__ or chain[-1].__context__) and cause not in chain:
            chain.append(cause)
        texts = ["".join(traceback.format_exception_only(each)).strip() for each in chain]
        if not any("://" in text and _CREDENTIALS.search(text) for text in texts):
            raise
        kinds = (kind for kind in type(error).__mro__ if kind.__module__ == "builtins" and issubclass(kind, OSError))
        raise next(kinds, OSError)(", from ".join(_CREDENTIALS.sub("", text) for text in texts)) from None


_in_use: weakref.WeakValueDictionary[tuple[int, int], Any] = weakref.WeakValueDictionary()
_registry_lock = threading.Lock()
