"""Builds the guest into machine code: `python compiling.py FILE`.

It has a process of its own, because it holds the interpreter's lock and much memory.
"""

import shutil
import sys
import tempfile
from importlib.resources import files
from pathlib import Path

import wasmtime
import wasmtime._ffi
from wasmtime.component import Component

GUEST = Path(__file__).with_name("guest")
PACKAGES = ("componentize-py", "wasmtime", "tzdata")
STACK_BYTES = 2**24  # enough that CPython meets its own limit first, and raises RecursionError


def new_engine() -> wasmtime.Engine:
    config = wasmtime.Config()
    # Fuel counts instructions, so neither the machine nor its load decides which programs finish.
    config.consume_fuel = True
    config.max_wasm_stack = STACK_BYTES
    # wasmtime aborts unless this one is as large, and its Python package has no property for it.
    wasmtime._ffi.wasmtime_config_async_stack_size_set(config.ptr(), STACK_BYTES)
    return wasmtime.Engine(config)


def compile_guest(target: Path) -> None:
    from componentize_py import componentize

    with tempfile.TemporaryDirectory() as scratch:
        root, component = Path(scratch) / "root", Path(scratch) / "guest.wasm"
        guest = root / "ebench" / "sandbox" / "guest"
        shutil.copytree(GUEST, guest, ignore=shutil.ignore_patterns("__pycache__"))
        guest.chmod(0o700)  # an installation may be read-only
        shutil.copytree(str(files("tzdata")), guest / "tzdata")
        seed = wasmtime.wat2wasm((GUEST / "hash_seed.wat").read_text(encoding="utf-8"))
        (root / "hash_seed.cpython-314-wasm32-wasi.so").write_bytes(seed)
        componentize(
            wit_path=[GUEST / "sandbox.wit"],
            worlds=["sandbox"],
            features=[],
            all_features=False,
            world_module=None,
            python_path=[str(root)],
            module_worlds=[],
            app_name="ebench.sandbox.guest.interpreter",
            output_path=component,
            stub_wasi=False,
            import_interface_names=[],
            export_interface_names=[],
            full_names=False,
            intersect_world=None,
        )
        target.write_bytes(Component.from_file(new_engine(), str(component)).serialize())


if __name__ == "__main__":
    compile_guest(Path(sys.argv[1]))
