"""What the site takes from Pyodide's own distribution. Nothing here fetches from it."""

import json
import subprocess
import sys
import tomllib

import pytest

import flatout
from flatout_site import fetch, trim
from flatout_site.archives import read_zip
from flatout_site.pins import load_pins
from flatout_site.progress import silent
from flatout_view.bridge.packages import OFFERED


@pytest.mark.parametrize("lock", ["pyodide/pyodide-lock.json", "editor/pyodide-lock-*.json"])
def test_an_offered_package_has_pyodides_own_hash_and_no_import_loads_it(site, lock):
    pyodide_dir = fetch.fetch_pyodide(load_pins().pyodide, silent)
    stock = json.loads((pyodide_dir / fetch.LOCK_FILE).read_bytes())["packages"]
    packages = json.loads(next(site.glob(lock)).read_bytes())["packages"]
    outside = {name: each for name, each in packages.items() if "//" in each["file_name"]}
    assert outside.keys() >= {*OFFERED, "python-dateutil", "six"}
    for name, package in packages.items():
        if name in outside:
            assert package["file_name"].endswith(f"/full/{stock[name]['file_name']}")
            assert (package["sha256"], package["imports"]) == (stock[name]["sha256"], [])
            assert set(package["depends"]) <= packages.keys()
        else:
            assert not outside.keys() & package["depends"]


def test_the_companion_puts_back_what_scipy_and_a_data_frame_import(in_pyodide):
    assert in_pyodide("""
        import numpy, marimo
        from flatout_view.bridge.packages import load_package
        await load_package("flatout-companion")
        from numpy import *
        from importlib.util import find_spec
        assert find_spec("narwhals._pandas_like.dataframe").origin
        testing.__name__, f2py.__name__
    """) == ["numpy.testing", "numpy.f2py"]


def test_pandas_and_scipy_import_nothing_that_the_site_leaves_out(site):
    """On this machine's builds of them."""
    code = "import sys, pandas, scipy.stats, scipy.optimize; print(*sys.modules)"
    imported = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    folders = tomllib.loads(trim.UNUSED.read_text()).keys() - {""}
    tops = {folder.partition("/")[0] for folder in folders} | sys.stdlib_module_names
    paths = [f"{name.replace('.', '/')}.py" for name in imported if name.split(".")[0] in tops]
    put_back = read_zip(next(site.glob("pyodide/flatout_companion-*")))
    left_out = [path for path in paths if not trim._runs_in_page(path) and path not in put_back]
    assert [path for path in left_out if f"{path[:-3]}/__init__.py" not in put_back] == []


def test_salabims_model_makes_our_run_in_pyodide(in_pyodide):
    settings = ["horizon=6h", "review.servers=2"]
    assert (
        in_pyodide(f"""
        import flatout, salabim
        from flatout_view.explain.film.factory import Factory
        factory = Factory(flatout.load("factory", {settings}), 7)
        factory.env.run(till=factory.plan.horizon_us)
        factory.log().hash
    """)
        == flatout.run(flatout.load("factory", settings), seed=7).hash
    )
