"""Spread big batches over the machine's cores.

No stock pool is safe here. The workers of `concurrent.futures` and of loky outlive a parent that
is killed. Unless they are forked, which a process with threads must not do, they start with the
current folder on the import path, and so would run a vault's `pickle.py`. Those of
`concurrent.futures` also run an embedding program's `__main__` again. Isolated interpreters on
pipes do none of this.
"""

from __future__ import annotations

import gc
import os
import pickle
import signal
import subprocess
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any, TypeVar

from vaultd.errors import VaultError

T = TypeVar("T")
R = TypeVar("R")

MAX_WORKERS = 4  # past this, the one process that stores the results is the limit
_NICENESS = 5  # workers give way to that process, whose work cannot be shared

# -I keeps the current folder, which may be the vault, off the import path.
_BOOT = "import sys; sys.path[:] = sys.argv[1:]; from vaultd.parallel import serve; serve()"


def parallel_map(function: Callable[[T], R], batches: Iterable[T]) -> Iterator[R]:
    """Map `function` over `batches` in worker processes, with only a few in memory at a time."""
    count = min(MAX_WORKERS, _cores())
    if count < 2:
        yield from map(function, batches)
        return
    from concurrent.futures import Future, ThreadPoolExecutor  # slow to load, and seldom needed
    from queue import SimpleQueue

    idle: SimpleQueue[subprocess.Popen[bytes]] = SimpleQueue()

    def call(batch: T) -> R:
        worker = idle.get()
        try:
            result: R = _call(worker, function, batch)
            return result
        finally:
            idle.put(worker)

    with ThreadPoolExecutor(count) as threads, ExitStack() as workers:
        for _ in range(count):
            idle.put(workers.enter_context(_worker()))
        running: deque[Future[R]] = deque()
        for batch in batches:
            running.append(threads.submit(call, batch))
            if len(running) > 2 * count:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()


def serve() -> None:
    """Answer calls, as a worker, until the pipe closes."""
    gc.set_threshold(100_000)  # a batch makes many objects and few cycles
    if sys.platform != "win32":
        os.nice(_NICENESS)
    with suppress(EOFError, OSError, KeyboardInterrupt, pickle.UnpicklingError):
        while True:
            function, batch = pickle.load(sys.stdin.buffer)
            reply: tuple[object, Exception | None]
            try:
                reply = function(batch), None
            except (OSError, MemoryError, VaultError) as error:
                reply = None, error
            pickle.dump(reply, sys.stdout.buffer, pickle.HIGHEST_PROTOCOL)
            sys.stdout.buffer.flush()
    os._exit(0)  # nothing is left to flush, and the parent may be gone


def _cores() -> int:
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


@contextmanager
def _worker() -> Iterator[subprocess.Popen[bytes]]:
    command = [sys.executable, "-I", "-c", _BOOT, *filter(None, sys.path)]
    worker = _start(command)
    try:
        yield worker
    finally:
        # Suppress errors only while closing, so as not to hide the error that led here.
        with suppress(OSError), worker:  # a closed pipe, which is EINVAL on Windows
            worker.kill()


def _start(command: list[str]) -> subprocess.Popen[bytes]:
    """Start a worker that ignores Ctrl-C. The parent handles it, and ends its workers."""
    pipe = subprocess.PIPE
    if sys.platform == "win32":
        flags = subprocess.CREATE_NEW_PROCESS_GROUP
        return subprocess.Popen(command, stdin=pipe, stdout=pipe, creationflags=flags)
    blocked = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])  # a child inherits this
    try:
        return subprocess.Popen(command, stdin=pipe, stdout=pipe)
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, blocked)


def _call(worker: subprocess.Popen[bytes], function: object, batch: object) -> Any:
    assert worker.stdin is not None
    assert worker.stdout is not None
    try:
        pickle.dump((function, batch), worker.stdin, pickle.HIGHEST_PROTOCOL)
        worker.stdin.flush()
        result, error = pickle.load(worker.stdout)
    except (EOFError, OSError, pickle.UnpicklingError) as lost:
        raise VaultError("a worker process ended early; is the machine out of memory?") from lost
    if error is not None:
        raise error
    return result
