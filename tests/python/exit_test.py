import subprocess
import sys

import pytest

PROGRAM = """
import atexit, sys, threading

def load_at_exit():
    thread_has_loaded.clear()
    print(thread_has_loaded.wait(60), len(bytes(load())))

thread_has_loaded = threading.Event()
atexit.register(load_at_exit)

import pixelcrypt

def load():
    return pixelcrypt.read(sys.argv[2], me, device="cpu")

def keep_loading():
    while True:
        load()
        thread_has_loaded.set()

me = pixelcrypt.Identity.from_file(sys.argv[1])
for _ in range(2):
    threading.Thread(target=keep_loading, daemon=True).start()
thread_has_loaded.wait(60)
"""


@pytest.mark.host
@pytest.mark.parametrize("scheme", ["", "file://"])
def test_python_exits_while_daemon_threads_load(age, path, scheme):
    age.encrypt(bytes(9_000_000), path)
    command = [sys.executable, "-c", PROGRAM, age.key_file, f"{scheme}{path}"]
    result = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert (result.returncode, result.stdout) == (0, "True 9000000\n"), result.stderr
