import http.server
import io
import json
import os
import re
import signal
import threading
import time

import fsspec
import pytest
import safetensors.torch
import torch

import pixelcrypt
from tensors import CHUNK, assert_same, random_tensor


class Handler(http.server.BaseHTTPRequestHandler):
    """It runs in this process, so nothing is answered unless the GIL is released."""

    def log_message(self, *_):
        pass

    def do_HEAD(self):
        self.answer(with_body=False)

    def do_GET(self):
        self.answer(with_body=True)

    def answer(self, with_body):
        file = self.server.folder / self.path[1:].partition("?")[0]
        if not file.is_file() or self.headers["Authorization"] != "token":
            self.send_error(404)
            return
        data = file.read_bytes()
        wanted = self.server.has_ranges and re.match(r"bytes=(\d+)-(\d+)", self.headers["Range"] or "")
        if wanted:
            data = data[int(wanted[1]) : int(wanted[2]) + 1]
        self.send_response(206 if wanted else 200)
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        if with_body:
            self.server.sent.append(len(data))
            self.wfile.write(data)


OPTIONS = {"storage_options": {"headers": {"Authorization": "token"}}}


@pytest.fixture
def server(tmp_path):
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as made:
        made.folder, made.has_ranges, made.sent = tmp_path, True, []
        made.url = f"http://127.0.0.1:{made.server_port}"
        threading.Thread(target=made.serve_forever, args=(0.01,)).start()
        yield made
        made.shutdown()


def test_a_url_is_read_by_ranges(age, me, device, path, server):
    tensor = random_tensor((128, CHUNK), torch.uint8)
    age.encrypt(safetensors.torch.save({"t": tensor}), path)
    with pixelcrypt.safe_open(f"{server.url}/{path.name}?signed=a/b", me, "pt", device, **OPTIONS) as file:
        assert_same({"t": file.get_slice("t")[64:68]}, {"t": tensor[64:68]}, device)
    assert sum(server.sent) < 16 * CHUNK

    (path.parent / "index.json").write_text(json.dumps({"weight_map": {"t": path.stem}}))
    assert_same(pixelcrypt.torch.load_file(f"{server.url}/index.json", me, device, **OPTIONS), {"t": tensor}, device)


@pytest.mark.host
def test_a_server_that_refuses_or_ignores_ranges(age, me, path, server):
    age.encrypt(bytes(20 * CHUNK), path)
    with pytest.raises(FileNotFoundError):
        pixelcrypt.read(f"{server.url}/{path.name}", me, device="cpu")
    server.has_ranges = False
    with pytest.raises(OSError, match="must support ranges"):
        pixelcrypt.read(f"{server.url}/{path.name}", me, device="cpu", **OPTIONS)


@pytest.fixture
def watched(age, me, device, path, monkeypatch):
    """Opens a file of 64 MiB, whose later reads each call a function first."""

    def open_with(before_read):
        age.encrypt(safetensors.torch.save({"t": torch.zeros(1 << 24)}), path)
        file = pixelcrypt.safe_open(f"file://{path}", me, "pt", device)
        system = type(fsspec.filesystem("file"))
        read = system.cat_file

        def cat_file(self, name, start, end):
            before_read(start, end)
            return read(self, name, start, end)

        monkeypatch.setattr(system, "cat_file", cat_file)
        return file

    return open_with


def test_an_exception_of_fsspec_reaches_the_caller(watched):
    def fail_half_way(start, end):
        if start <= 1 << 25 < end:
            raise ConnectionResetError("by the peer")

    with watched(fail_half_way) as file:
        with pytest.raises(ConnectionResetError, match="by the peer"):
            file.get_tensors()
        assert file.get_slice("t")[:2].tolist() == [0, 0]


def test_ctrl_c_ends_a_load_and_a_save(age, device, path, watched, monkeypatch):
    sizes, pressed = [], threading.Event()

    def press(*_):
        pressed.set()
        signal.raise_signal(signal.SIGINT)

    def hold_back_other_threads(start, end):
        sizes.append(end - start)
        if threading.current_thread() is not threading.main_thread():
            pressed.wait(60)
            time.sleep(0.5)

    # A test that a shell starts in the background inherits SIG_IGN.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    with watched(hold_back_other_threads) as file:
        monkeypatch.setattr("pixelcrypt._progress.Progress.report", press)
        with pytest.raises(KeyboardInterrupt):
            file.get_tensors()
    assert 0 < sum(sizes) < 1 << 26

    earlier = path.stat()
    with pytest.raises(KeyboardInterrupt):
        pixelcrypt.torch.save_file({"t": torch.zeros(1 << 24, device=device)}, path, age.recipient)
    assert (os.listdir(path.parent), path.stat().st_ino) == ([path.name], earlier.st_ino)


@pytest.mark.host
@pytest.mark.parametrize("is_terminal", [True, False])
def test_progress_shows_only_on_a_terminal(watched, monkeypatch, is_terminal):
    asked = threading.Event()

    class Errors(io.StringIO):
        def isatty(self):
            asked.set()
            return is_terminal

    errors = Errors()
    monkeypatch.setattr("sys.stderr", errors)
    monkeypatch.setattr("pixelcrypt._progress.DELAY_SECONDS", 0)
    with watched(lambda *_: asked.wait(0.1)) as file:
        asked.clear()
        file.get_tensors()
    assert asked.is_set()
    if is_terminal:
        assert re.search(r"\rDecrypting: \d+% of 67 MB.*\r\x1b\[K$", errors.getvalue())
    else:
        assert errors.getvalue() == ""
