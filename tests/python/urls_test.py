import concurrent.futures
import http.server
import io
import json
import os
import re
import signal
import tarfile
import threading
import traceback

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
        if self.server.query not in self.path:
            self.send_error(403)
            return
        data = file.read_bytes()
        wanted = self.server.has_ranges and re.match(r"bytes=(\d+)-(\d+)", self.headers["Range"] or "")
        if wanted:
            data = data[int(wanted[1]) : int(wanted[2]) + 1]
            if not self.server.allows(int(wanted[1]), len(data)):
                self.send_error(500)
                return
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
        made.query, made.allows = "", lambda *_: True
        made.handle_error = lambda *_: None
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


@pytest.mark.host
def test_a_query_reaches_the_shards_and_no_message(age, me, path, server):
    age.encrypt(safetensors.torch.save({"t": torch.ones(2)}), path)
    (path.parent / "index.json").write_text(json.dumps({"weight_map": {"t": path.stem, "u": "absent"}}))
    server.query = "?token=a/SECRET"
    with pixelcrypt.safe_open(f"{server.url}/index.json{server.query}", me, "np", **OPTIONS) as file:
        server.allows = lambda *_: False
        with pytest.raises(OSError, match=f"500.*{path.name}") as refused:
            file.get_tensor("t")
        with pytest.raises(FileNotFoundError, match="absent") as absent:
            file.get_tensor("u")
        server.allows = lambda *_: True
        assert file.get_tensor("t").tolist() == [1, 1]
    assert "SECRET" not in "".join(traceback.format_exception(refused.value) + traceback.format_exception(absent.value))


@pytest.mark.host
@pytest.mark.parametrize("wrapper", ["tar://m", "dir://m::tar://"])
def test_an_archive_is_read_one_range_at_a_time(age, me, path, tmp_path, wrapper):
    tensors = {"t": random_tensor((1 << 22,))}
    with tarfile.open(tmp_path / "a.tar", "w") as archive:
        archive.add(age.encrypt(safetensors.torch.save(tensors), path), "m")
    assert_same(pixelcrypt.torch.load_file(f"{wrapper}::{tmp_path}/a.tar", me, "cpu"), tensors, "cpu")


@pytest.mark.host
def test_a_stalled_server_holds_up_neither_a_failure_nor_ctrl_c(age, me, path, server, monkeypatch):
    tensors = {"t": random_tensor((1 << 22,))}
    age.encrypt(safetensors.torch.save(tensors), path)
    stalled, resumed, timed_out = threading.Event(), threading.Event(), threading.Event()

    def stall(*_):
        stalled.set()
        if not resumed.wait(30):
            timed_out.set()
        return True

    def press(*_):
        if threading.current_thread() is threading.main_thread():
            signal.raise_signal(signal.SIGINT)

    signal.signal(signal.SIGINT, signal.default_int_handler)
    with (
        pixelcrypt.safe_open(f"{server.url}/{path.name}", me, "pt", "cpu", **OPTIONS) as file,
        concurrent.futures.ThreadPoolExecutor() as pool,
    ):
        server.allows = stall
        bystander = pool.submit(file.get_tensors)
        assert stalled.wait(30)
        with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
            patch.setattr("pixelcrypt._progress.Progress.report", press)
            file.get_tensors()
        resumed.set()
        assert_same(bystander.result(), tensors, "cpu")

        resumed = threading.Event()
        server.allows = lambda start, _: start > CHUNK and stall()
        with pytest.raises(Exception, match="500"):
            file.get_tensors()
        assert not timed_out.is_set()
        resumed.set()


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
    sizes, resumed = [], threading.Event()

    def press(*_):
        if sizes:
            signal.raise_signal(signal.SIGINT)

    def stall(start, end):
        sizes.append(end - start)
        resumed.wait(60)

    # A test that a shell starts in the background inherits SIG_IGN.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    with watched(stall) as file:
        monkeypatch.setattr("pixelcrypt._progress.Progress.report", press)
        with pytest.raises(KeyboardInterrupt):
            file.get_tensors()
    resumed.set()
    assert len(sizes) == 1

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


@pytest.mark.host
def test_shards_have_one_progress(age, me, tmp_path, monkeypatch):
    for name in "ab":
        age.encrypt(safetensors.torch.save({name: torch.ones(250_000)}), tmp_path / f"{name}.age")
    (tmp_path / "index.json").write_text(json.dumps({"weight_map": {"a": "a", "b": "b"}}))
    errors = io.StringIO()
    errors.isatty = lambda: True
    with pixelcrypt.safe_open(tmp_path / "index.json", me, "np") as file:
        file.offset_keys()
        monkeypatch.setattr("sys.stderr", errors)
        monkeypatch.setattr("pixelcrypt._progress.DELAY_SECONDS", 0)
        file.get_tensors()
    assert re.findall(r"(\d+)% of 2 MB", errors.getvalue()) == ["50", "100"]
