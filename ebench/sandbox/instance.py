"""One live CPython in WebAssembly, and all that it can reach of the host."""

import random
import threading
from collections.abc import Callable
from datetime import UTC, datetime
from functools import cache, partial
from typing import Any

from wasmtime import Engine, Store, WasmtimeError
from wasmtime.component import Component, Linker, Record

from ebench.sandbox.compiling import STACK_BYTES, new_engine
from ebench.sandbox.component import load_component
from ebench.sandbox.limits import Limits, Stopped

_FUEL_PER_SECOND = 4_000_000_000
_FUEL_PER_IMPORT = _FUEL_PER_SECOND // 20_000  # about what it takes to cross to the host and back
_MOST_RANDOM_BYTES = 2**16
_TOO_DEEP = "RecursionError: maximum recursion depth exceeded"
_CRASHED = "RuntimeError: The run asked for something that the sandbox does not have, or ran out of memory."

_loading, _starting = threading.Lock(), threading.Lock()
_running = threading.local()  # an import is called on the thread that entered the instance


class Instance:
    """What it does depends only on the requests and replies that it is given."""

    def __init__(self, now: str, limits: Limits) -> None:
        with _loading:
            engine, component, linker = _runtime()
        self._limits = limits
        self._fuel = int(limits.seconds * _FUEL_PER_SECOND)
        self._spent_before = 0
        self._now = int(datetime.fromisoformat(now).replace(tzinfo=UTC).timestamp())
        self._chance = random.Random(0)
        self._store = Store(engine)
        self._store.set_limits(memory_size=limits.megabytes * 2**20)
        self._store.set_fuel(_FUEL_PER_SECOND)
        entry = linker.instantiate(self._store, component).get_func(self._store, "run")
        assert entry
        self._entry = entry

    def run(self, request: str, call: Callable[[str], str], write: Callable[[str], None]) -> str:
        """Raises Stopped, or what `call` or `write` raised. After that the instance is of no use."""
        run = _Run(self, call, write)
        self._store.set_fuel(self._fuel)
        try:
            _on_own_thread(partial(self._enter, run, request))
        except BaseException as interrupt:
            with run.in_import:  # a tool call that has begun is finished, and no other begins
                run.error = interrupt
        if run.error:
            raise run.error
        self._spent_before = self.spent
        return run.reply

    def _enter(self, run: "_Run", request: str) -> None:
        _running.run = run
        try:
            run.reply = self._entry(self._store, request)
        except WasmtimeError as trap:
            run.error = run.error or Stopped(self._cause(str(trap)))
        except Exception as fault:
            run.error = fault

    @property
    def spent(self) -> int:
        return self._spent_before + self._fuel - self._store.get_fuel()

    def charge(self, fuel: int) -> None:
        self._store.set_fuel(max(0, self._store.get_fuel() - fuel))

    def wall_clock(self) -> Record:
        moment = Record()
        vars(moment).update(seconds=max(0, self._now), nanoseconds=0)
        return moment

    def random_bytes(self, count: int) -> bytes:
        if count > _MOST_RANDOM_BYTES:
            raise Stopped(f"RuntimeError: Ask for at most {_MOST_RANDOM_BYTES:,} random bytes at a time.")
        self.charge(count * 100)
        return self._chance.randbytes(count)

    def _cause(self, trap: str) -> str:
        if not self._store.get_fuel():
            return self._limits.on_time
        # The C stack lies at the start of the memory, so that to overflow it is to go out of bounds.
        return _TOO_DEEP if "call stack exhausted" in trap or "out of bounds memory" in trap else _CRASHED


def _on_own_thread(work: Callable[[], None]) -> None:
    """The caller's stack may be too small. And Ctrl-C must not be raised in a callback: ctypes would drop it."""
    thread = threading.Thread(target=work, daemon=True)
    with _starting:
        usual = threading.stack_size(2 * STACK_BYTES)
        try:
            thread.start()
        finally:
            threading.stack_size(usual)
    thread.join()


class _Run:
    def __init__(self, instance: Instance, call: Callable[[str], str], write: Callable[[str], None]) -> None:
        self.instance, self.call, self.write = instance, call, write
        self.in_import = threading.Lock()
        self.reply = ""
        self.error: BaseException | None = None


# Every other import is a trap. So there is no file, socket or timer to open or to wait on.
_OWN: dict[str, Callable[..., Any]] = {
    "call": lambda run, request: run.call(request),
    "write": lambda run, text: run.write(text),
}
_WASI: dict[str, dict[str, Callable[..., Any]]] = {
    "wasi:cli/environment": {"get-environment": lambda _: [], "get-arguments": lambda _: []},
    "wasi:clocks/wall-clock": {"now": lambda run: run.instance.wall_clock()},
    "wasi:clocks/monotonic-clock": {"now": lambda run: run.instance.spent * 10**9 // _FUEL_PER_SECOND},
    "wasi:filesystem/preopens": {"get-directories": lambda _: []},
    "wasi:random/random": {"get-random-bytes": lambda run, count: run.instance.random_bytes(count)},
}


def _imported(function: Callable[..., Any], _store: object, *arguments: Any) -> Any:
    run: _Run = _running.run
    run.instance.charge(_FUEL_PER_IMPORT)
    with run.in_import:
        try:
            if not run.error:
                return function(run, *arguments)
        except BaseException as error:
            run.error = error
    # wasmtime passes any other exception through one global, where another thread could take it.
    raise WasmtimeError("stopped")


@cache
def _runtime() -> tuple[Engine, Component, Linker]:
    engine = new_engine()
    component, linker = load_component(engine), Linker(engine)
    with linker.root() as root:
        for name, function in _OWN.items():
            root.add_func(name, partial(_imported, function))
        for interface in component.type.imports(engine):
            if functions := _WASI.get(interface.partition("@")[0]):
                with root.add_instance(interface) as instance:
                    for name, function in functions.items():
                        instance.add_func(name, partial(_imported, function))
    linker.define_unknown_imports_as_traps(component)
    return engine, component, linker
