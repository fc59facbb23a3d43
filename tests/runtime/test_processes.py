"""Signals, threads and damaged caches leave nothing behind."""

import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest
from threadpoolctl import threadpool_info

import tda_embed as te

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs signals")


def started(script):
    """Once it has printed a line."""
    preamble = (
        "import signal, numpy, tda_embed as te; signal.signal(signal.SIGINT, signal.default_int_handler);"
    )
    process = subprocess.Popen(
        [sys.executable, "-u", "-c", preamble + script],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    )
    process.stdout.readline()
    return process


def wait_for_work(processes, seconds):
    """Until one of them has computed for this long."""
    while not any(sum(each.cpu_times()[:2]) > seconds for each in processes()):
        time.sleep(0.05)


@posix
def test_ctrl_c_in_the_search_for_neighbours():
    points = "numpy.random.default_rng(0).normal(size=(60000, 50))"
    script = f"search = te.neighbour_geodesics; search([[0], [1]]); print(); search({points})"
    with started(script) as process:
        running = psutil.Process(process.pid)
        wait_for_work(lambda: [running], sum(running.cpu_times()[:2]) + 1.5)
        process.send_signal(signal.SIGINT)
        assert process.communicate()[1].rstrip().endswith("KeyboardInterrupt")
        assert process.returncode == -signal.SIGINT


@posix
@pytest.mark.parametrize(
    "call",
    [
        "te.persistence(te.datasets.sphere(700).distances, engine='ripser', max_memory='20GB')",
        "te.certify_many([te.datasets.sphere(1500).distances] * 2, n_jobs=2, embedder=Endless, "
        "reach=1, covering_radius=0.2)",
    ],
    ids=["a library call", "a batch"],
)
def test_workers_end_with_their_parent(call):
    endless = "Endless = type('Endless', (), {'embed': lambda *_: [0 for _ in iter(int, 1) if 0]});"
    with started(f"{endless} print(); {call}") as process:
        wait_for_work(psutil.Process(process.pid).children, 2.5)
        children = psutil.Process(process.pid).children()
        process.terminate()
        process.wait()
        for _ in range(200):
            if not (left := [each for each in children if is_working(each)]):
                break
            time.sleep(0.1)
        for each in left:
            each.kill()
        assert left == []


def is_working(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_blas_is_restored_after_calls_from_several_threads():
    def certify(_):
        return te.certify(matrix, reach=1, covering_radius=0.45).betti

    def threads():
        return [each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas"]

    matrix = te.datasets.sphere(200).distances
    certify(0)
    before = threads()
    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(certify, range(16))) == {(1, 0, 1)}
    assert threads() == before


@pytest.mark.parametrize(("pattern", "content"), [("*.nbi", b""), ("*.nbc", b"damaged")])
def test_a_damaged_cache_is_compiled_again(tmp_path, pattern, content):
    script = "import tda_embed as te; print(te.Points([[0, 0], [3, 4]]).row(0)[1])"

    def run():
        environment = {**os.environ, "NUMBA_CACHE_DIR": str(tmp_path)}
        return subprocess.run(
            [sys.executable, "-c", script], env=environment, capture_output=True, text=True
        ).stdout

    run()
    (path,) = tmp_path.rglob(pattern)
    path.write_bytes(content)
    assert run() == "5.0\n"
    assert path.read_bytes() != content
