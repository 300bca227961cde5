"""Flatout installs from git, an sdist or a wheel, and works with no extra and no checkout."""

import json
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path
from urllib.request import urlopen

import pytest

from flatout import run
from flatout_site.cache import cache_dir
from tests.support.installs import Installation

CHECKOUT = Path(__file__).parents[2]
NO_TOOLS = {"PATH": os.devnull}


def hatchling(target, project, out_dir, **environment):
    command = [sys.executable, "-m", "hatchling", "build", "-t", target, "-d", out_dir]
    subprocess.run(command, cwd=project, env=os.environ | environment, check=True)
    (built,) = out_dir.glob("flatout-*")
    return built


def unpacked(sdist, folder):
    shutil.unpack_archive(sdist, folder)
    (tree,) = folder.iterdir()
    return tree


def wheel_from_git(tree, out_dir):
    """What `pip install git+…` builds, with the pinned hatchling in place of a download."""
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.com"]
    without_settings = {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1"}
    (tree / "PKG-INFO").unlink()
    for step in (["init", "--quiet"], ["add", "."], ["commit", "--message=Add everything"]):
        subprocess.run([*git, *step], cwd=tree, env=without_settings, check=True)
    pip = [sys.executable, "-m", "pip", "wheel", "--no-deps", "--no-index", "--no-build-isolation"]
    subprocess.run([*pip, "--no-cache-dir", "-w", out_dir, f"git+{tree.as_uri()}"], check=True)
    (wheel,) = out_dir.iterdir()
    return wheel


def borrowed_cache(folder):
    """The user's cache by links, so that a served site is not left in it."""
    for entry in cache_dir().glob("*/*"):
        if entry.parent.name != "sites":
            (folder / entry.parent.name).mkdir(parents=True, exist_ok=True)
            (folder / entry.parent.name / entry.name).symlink_to(entry)
    return str(folder)


@pytest.fixture
def source_tree(tmp_path):
    """An unpacked sdist, made without Node and so without bundles: what a fresh clone holds."""
    sdist = hatchling("sdist", CHECKOUT, tmp_path / "sdist", **NO_TOOLS)
    return unpacked(sdist, tmp_path / "source")


def test_an_install_from_git_runs_and_serves_and_builds_the_checkouts_site(
    source_tree, site, tmp_path
):
    wheel = wheel_from_git(source_tree, tmp_path / "dist")
    shutil.rmtree(source_tree)
    assert "-py3-none-" in wheel.name
    assert not wheel.name.endswith("-any.whl")
    cache = borrowed_cache(tmp_path / "cache")
    flatout = Installation(wheel, tmp_path / "venv", FLATOUT_CACHE_DIR=cache)
    expected = run().hash
    for engine in ("rust", "ts", "simscript"):
        assert (
            json.loads(flatout.run("run", "--json", "--engine", engine).stdout)["hash"] == expected
        )
    assert json.loads(flatout.run("replicate", "--runs", "3", "--json").stdout)["runs"] == 3

    with flatout.start("serve", "--no-open", "--port", "0") as server:
        try:
            url = server.stdout.readline().strip()
            assert url, server.stderr.read()
            manual = ("manual/index.html", "manual/docs/tutorial.html", "manual/docs/page.png")
            for name in ("pyodide/pyodide.asm.wasm", "public/agents.md", ".nojekyll", *manual):
                with urlopen(url + name) as response:
                    assert response.read() == (site / name).read_bytes()
            with urlopen(url) as response:
                assert b"<marimo-code" in response.read()
        finally:
            server.terminate()

    # The checkout's site has a film, which takes an extra.
    command = flatout.run("render", "-o", "film.webp").stderr.partition("install it with: ")[2]
    assert command.startswith(str(flatout.folder))
    flatout.link_extra("render")
    subprocess.run(command, shell=True, env=flatout.variables | {"PIP_NO_INDEX": "1"}, check=True)
    done = flatout.run("build", "-o", tmp_path / "site")
    assert done.returncode == 0, done.stderr
    manifest = "flatout-site.json"
    assert (tmp_path / "site" / manifest).read_text() == (site / manifest).read_text()


def test_a_wheel_built_without_node_or_cargo_runs_models_and_names_what_the_site_needs(
    source_tree, tmp_path
):
    for name in ("flatout_kernel.native", "flatout_engines.mjs"):
        (source_tree / "model/flatout/engines/built" / name).write_text("left over")
    wheel = hatchling("wheel", source_tree, tmp_path / "dist", **NO_TOOLS)
    flatout = Installation(wheel, tmp_path / "venv")
    assert wheel.name.endswith("-py3-none-any.whl")
    built = flatout.packages / "flatout/engines/built"
    assert [path.name for path in built.iterdir()] == ["flatout_kernel.wasm"]
    done = flatout.run("run", "--json")
    assert json.loads(done.stdout)["hash"] == run(engine="rust").hash
    (notice,) = done.stderr.splitlines()
    assert "SimPy" in notice
    assert json.loads(flatout.run("replicate", "--runs", "3", "--json").stdout)["runs"] == 3
    assert flatout.run("run", "--engine", "rust").returncode == 2
    assert "without Node" in flatout.run("run", "--engine", "ts").stderr
    assert "needs the api extra" in flatout.run("api").stderr
    done = flatout.run("build", "-o", tmp_path / "site")
    assert done.returncode == 2
    assert "built without Node" in done.stderr


def test_an_sdist_has_no_stray_file_and_gives_its_bundles_to_a_machine_without_node(
    source_tree, tmp_path
):
    (source_tree / "PKG-INFO").unlink()
    (source_tree / "node_modules").symlink_to(CHECKOUT / "node_modules")
    (source_tree / "history.json").write_text("a team's own")
    tree = unpacked(hatchling("sdist", source_tree, tmp_path / "bundled"), tmp_path / "tree")
    assert not {"history.json", "node_modules"} & {path.name for path in tree.iterdir()}
    with zipfile.ZipFile(hatchling("wheel", tree, tmp_path / "dist", **NO_TOOLS)) as wheel:
        names = set(wheel.namelist())
    assert {"flatout_view/static/replay.js", "flatout/engines/built/flatout_engines.mjs"} <= names


def test_the_pages_wheel_holds_the_wasm_kernel_and_not_the_native_one(site):
    (wheel,) = site.glob("pyodide/flatout-*.whl")
    with zipfile.ZipFile(wheel) as archive:
        built = [name for name in archive.namelist() if "/built/" in name]
    assert built == ["flatout/engines/built/flatout_kernel.wasm"]
