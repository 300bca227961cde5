"""The committed WebAssembly kernel, and the script that builds it."""

import os
import shutil
import subprocess
import sys

import pytest

from flatout.engines.kernel import Kernel, Request
from flatout.engines.kernel_hosts import NATIVE, WASM
from model.kernels import build


def test_the_committed_wasm_is_built_from_these_sources():
    is_fresh = build.source_hash().encode() in WASM.read_bytes()
    assert is_fresh, "the crate has changed; run ./dev wasm and commit the result"


def test_the_committed_wasm_is_under_190_kb():
    assert WASM.stat().st_size < 190_000


def test_the_native_kernel_is_built_from_these_sources():
    assert Kernel().ask(Request.SOURCE_HASH, []).decode() == build.source_hash(), "run ./dev setup"


@pytest.mark.parametrize("built", [WASM, NATIVE])
def test_no_build_names_the_folder_that_it_was_made_in(built):
    assert built.read_bytes().count(bytes(build.CRATE)) == 0


@pytest.mark.parametrize("name", ["Cargo.toml", "src/lib.rs", "src/new.rs"])
def test_the_source_hash_follows_the_sources_and_not_their_place(name, tmp_path):
    copy = shutil.copytree(build.CRATE, tmp_path / "copy", ignore=shutil.ignore_patterns("target"))
    assert build.source_hash(copy) == build.source_hash()
    with (copy / name).open("a") as file:
        file.write("\n")
    assert build.source_hash(copy) != build.source_hash()


def test_a_failing_cargo_gives_one_line_and_leaves_no_stale_kernel(tmp_path):
    cargo, library = tmp_path / "cargo", tmp_path / "kernel"
    cargo.write_text("#!/bin/sh\necho 'error: rustc 1.60 is not supported\nmore' >&2\nexit 101\n")
    cargo.chmod(0o755)
    library.write_text("from older sources")

    def attempt(*options):
        command = [sys.executable, build.__file__, "native", "-o", library, *options]
        environment = os.environ | {"PATH": str(tmp_path)}
        return subprocess.run(command, env=environment, capture_output=True, text=True, check=False)

    assert attempt().returncode == 1
    done = attempt("--optional")
    (notice,) = done.stderr.splitlines()
    assert done.returncode == 0
    assert "rustc 1.60 is not supported" in notice
    assert not library.exists()
