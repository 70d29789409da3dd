"""Parallel code on one core: pools do their tasks one after another, in the caller's thread."""

import concurrent.futures
import concurrent.futures.process
import concurrent.futures.thread
import copy
import multiprocessing
import multiprocessing.dummy
import multiprocessing.pool
import os
import queue
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from types import SimpleNamespace
from typing import Any, Self

from gengrader.sandbox.protocol import MAX_THREADS

Task = Callable[..., Any]

_CORES = 4  # Scripts leave one or two free, and divide their work among the rest.
_PAUSE_SECONDS = 0.05
_SHARED = ("Queue", "JoinableQueue", "Lock", "RLock", "Event", "Pipe", "Value")


class _ThreadExecutor(concurrent.futures.Executor):
    _max_workers = _CORES  # Scripts read it.

    def __init__(self, *sizes: Any, initializer: Any = None, initargs: Any = (), **options: Any):
        if initializer:
            initializer(*initargs)

    def run(self, task: Task, /, *args: Any, **kwargs: Any) -> Any:
        return task(*args, **kwargs)

    def submit(self, task: Task, /, *args: Any, **kwargs: Any) -> Future[Any]:
        future: Future[Any] = Future()
        try:
            future.set_result(self.run(task, *args, **kwargs))
        except Exception as error:
            future.set_exception(error)
        return future


class _ProcessExecutor(_ThreadExecutor):
    def run(self, task: Task, /, *args: Any, **kwargs: Any) -> Any:
        return call_on_copies(task, *args, **kwargs)


def call_on_copies(task: Task, /, *args: Any, **kwargs: Any) -> Any:
    """Another process would get copies, and could change them freely."""
    return _copy_unless_shared(task)(
        *map(_copy_unless_shared, args),
        **{name: _copy_unless_shared(each) for name, each in kwargs.items()},
    )


class _SharedList(list[Any]):
    pass


class _SharedDict(dict[Any, Any]):
    pass


def _copy_unless_shared(argument: Any) -> Any:
    try:
        return (
            argument if isinstance(argument, _SharedList | _SharedDict) else copy.deepcopy(argument)
        )
    except TypeError:  # A queue or a lock, which is meant to be shared.
        return argument


class _NoOpShutdown:
    """What has nothing to wait for or clear away."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        pass

    close = join = terminate = shutdown = __exit__


class _Manager(_NoOpShutdown):
    list, dict = _SharedList, _SharedDict

    def __getattr__(self, name: str) -> Any:
        return getattr(multiprocessing.dummy, name)


class _ThreadPool(_NoOpShutdown):
    executor = _ThreadExecutor

    def __init__(
        self, processes: Any = None, initializer: Any = None, initargs: Any = (), *_: Any, **__: Any
    ) -> None:
        self._executor = self.executor(initializer=initializer, initargs=initargs)

    def apply(self, func: Task, args: Iterable[Any] = (), kwds: Any = None) -> Any:
        return self._executor.run(func, *args, **(kwds or {}))

    def imap(self, func: Task, iterable: Iterable[Any], chunksize: Any = 1) -> Iterator[Any]:
        return iter(self.map(func, iterable))

    def map(self, func: Task, iterable: Iterable[Any], chunksize: Any = None) -> list[Any]:
        return self.starmap(func, zip(iterable))

    def starmap(self, func: Task, iterable: Iterable[Any], chunksize: Any = None) -> list[Any]:
        return [self.apply(func, args) for args in iterable]

    imap_unordered = imap

    def __getattr__(self, name: str) -> Task:
        """`apply_async`, `map_async` and `starmap_async`."""
        method = object.__getattribute__(self, name.removesuffix("_async"))

        def start(*args: Any, callback: Any = None, error_callback: Any = None, **kw: Any) -> Any:
            done = _ThreadExecutor().submit(method, *args, **kw)
            error = done.exception()
            if listener := error_callback if error else callback:
                listener(error or done.result())
            return SimpleNamespace(
                get=done.result, wait=done.exception, ready=done.done, successful=lambda: not error
            )

        return start


class _ProcessPool(_ThreadPool):
    executor = _ProcessExecutor


def make_sequential() -> None:
    for module in (concurrent.futures, concurrent.futures.thread, concurrent.futures.process):
        vars(module).update(
            ThreadPoolExecutor=_ThreadExecutor, ProcessPoolExecutor=_ProcessExecutor
        )
    vars(concurrent.futures)["as_completed"] = lambda fs, timeout=None: iter(list(fs))
    vars(multiprocessing.pool).update(Pool=_ProcessPool, ThreadPool=_ThreadPool)
    vars(multiprocessing).update({name: vars(multiprocessing.dummy)[name] for name in _SHARED})
    vars(multiprocessing).update(
        Process=_process, Manager=_Manager, Array=_array, SimpleQueue=queue.SimpleQueue
    )
    os.cpu_count = lambda: _CORES
    start = threading.Thread.start

    def start_sequentially(thread: threading.Thread) -> None:
        """Near the sandbox's cap, a new thread waits for one of those that are working to end."""
        while threading.active_count() >= MAX_THREADS - 2:
            before = time.process_time()
            time.sleep(_PAUSE_SECONDS)
            if time.process_time() - before < _PAUSE_SECONDS / 50:
                break
        start(thread)

    setattr(threading.Thread, "start", start_sequentially)  # noqa: B010


def _array(kind: Any, items: Any, **options: Any) -> Any:
    return multiprocessing.dummy.Array(kind, [0] * items if isinstance(items, int) else items)


def _process(*given: Any, daemon: Any = None, **options: Any) -> Any:
    return multiprocessing.dummy.Process(*given, **options)
