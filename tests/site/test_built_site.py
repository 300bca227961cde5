"""What a built site holds."""

import hashlib
import json
import re
import zipfile
from pathlib import Path

import pytest

from flatout.errors import InputError
from flatout.spec.examples import public_dir
from flatout_site import build
from flatout_site.archives import read_zip, zip_bytes
from flatout_site.lockfile import MARIMO
from flatout_site.pins import load_pins
from flatout_site.quick_unpacking import unpack_wheel
from flatout_site.sources import files_under
from flatout_site.stock import build_stock


@pytest.fixture(scope="module")
def packages(site):
    return packages_of(site)


def packages_of(site):
    """By the names of their pins."""
    found = json.loads((site / "pyodide/pyodide-lock.json").read_text())["packages"]
    own = {name: each for name, each in found.items() if "//" not in each["file_name"]}
    return {"marimo": own.pop(MARIMO), **own}


def members_of(site, package):
    return read_zip(site / "pyodide" / package["file_name"])


def test_the_lock_file_lists_every_shipped_wheel_with_its_true_hash(site, packages):
    assert packages.keys() == {"flatout", "flatout-companion", *load_pins().shipped}
    for package in packages.values():
        content = (site / "pyodide" / package["file_name"]).read_bytes()
        assert hashlib.sha256(content).hexdigest() == package["sha256"]
        assert set(package["depends"]) <= packages.keys()


def test_the_page_links_only_to_its_own_files_by_relative_paths(site):
    links = re.findall(r'(?:href|src|-url)="([^"?]+)', (site / "index.html").read_text())
    assert "./pyodide/pyodide-lock.json" in links
    assert [link for link in links if not (link.startswith("./") and (site / link).exists())] == []


def test_the_page_names_no_folder_of_the_machine_that_built_it(site):
    assert str(Path(__file__).parents[2]) not in (site / "index.html").read_text()


def test_public_is_copied_as_it_is(site):
    originals = [path for path in public_dir().rglob("[!.]*") if path.is_file()]
    assert originals
    for path in originals:
        assert (site / "public" / path.relative_to(public_dir())).read_bytes() == path.read_bytes()


def test_our_wheel_holds_the_library_and_the_bundled_widget_but_no_typescript(site, packages):
    names = members_of(site, packages["flatout"])
    assert packages["flatout"]["imports"] == ["flatout", "flatout_view"]
    assert any(name.startswith("flatout_view/static/") for name in names)
    assert [name for name in names if name.endswith(".ts") or "__pycache__" in name] == []
    assert [name for name in names if name.endswith(".py")] == ["flatout_view/explain/how.py"]


def test_third_party_python_ships_as_bytecode_without_tests_or_linux_code(site, packages):
    assert "os.pyc" in read_zip(site / "pyodide/python_stdlib.zip")
    numpy = members_of(site, packages["numpy"])
    assert "numpy/__init__.pyc" in numpy
    assert [name for name in numpy if name.endswith(".py") or "/tests/" in name] == []
    assert [name for name in members_of(site, packages["pyyaml"]) if name.endswith(".so")] == []


def test_what_the_page_cannot_use_is_left_out_and_its_neighbours_stay(site, packages):
    lexers = members_of(site, packages["pygments"])
    assert "pygments/lexers/python.pyc" in lexers
    assert "pygments/lexers/lisp.pyc" not in lexers
    assert not any(name.startswith("numpy/f2py/") for name in members_of(site, packages["numpy"]))
    assert "smtplib.pyc" not in read_zip(site / "pyodide/python_stdlib.zip")


def test_the_stock_build_has_every_wheel_as_published_and_no_first_screen(tmp_path):
    stock = build_stock(tmp_path / "stock")
    packages = packages_of(stock)
    pins = load_pins().wheels
    assert packages.keys() == {"flatout", *pins}
    changed = {name for name, pin in pins.items() if pin.sha256 != packages[name]["sha256"]}
    assert changed == {"marimo", *(name for name, pin in pins.items() if pin.from_linux)}
    assert "altair" in packages["flatout"]["depends"]
    assert not (stock / "first").exists()


def test_every_third_party_wheel_has_its_licence(site, packages):
    for name in load_pins().shipped:
        folder = "-".join(packages[name]["file_name"].split("-")[:2]).lower()
        (licences,) = (
            path for path in (site / "licences").iterdir() if path.name.lower() == folder
        )
        assert any(licences.iterdir())


def test_bytecode_can_be_turned_off(tmp_path):
    site = build(tmp_path / "site", bytecode=False)
    (simpy,) = site.glob("pyodide/simpy-*.whl")
    assert "simpy/core.py" in read_zip(simpy)


def test_a_second_build_downloads_and_compiles_nothing_and_gives_the_same_bytes(site, tmp_path):
    steps = []
    again = build(tmp_path / "site", progress=steps.append)
    assert steps == ["Assembling the site"]
    assert (again / "flatout-site.json").read_text() == (site / "flatout-site.json").read_text()


def test_a_missing_notebook_is_named(tmp_path):
    with pytest.raises(InputError, match=r"no notebook at .*absent\.py"):
        build(tmp_path / "site", notebook=tmp_path / "absent.py")


def notebook_of(folder, *lines):
    body = "".join(f"    {line}\n" for line in lines)
    (folder / "mine.py").write_text(
        f"import marimo\napp = marimo.App()\n@app.cell\ndef _():\n{body}"
    )
    return folder / "mine.py"


def test_your_own_notebook_is_published_as_an_app_and_in_the_editor_with_its_files(tmp_path):
    optional = ("try:", "    import pandas", "except ImportError:", "    pandas = None")
    notebook = notebook_of(tmp_path, "import math, os.path, simpy", "import flatout.log", *optional)
    (tmp_path / "public").mkdir()
    (tmp_path / "public/team.csv").write_text("a,b")
    site = build(tmp_path / "site", notebook=notebook)
    assert sorted(page.name for page in site.glob("*.html")) == ["index.html", "notebook.html"]
    assert all("ImportError" in page.read_text() for page in site.glob("*.html"))
    assert (site / "public/team.csv").read_text() == "a,b"


def test_a_published_app_asks_before_it_loads_an_offered_package_that_it_imports(tmp_path):
    notebook = notebook_of(tmp_path, "from scipy import stats")
    notebook.write_text(f'# /// script\n# dependencies = ["polars"]\n# ///\n{notebook.read_text()}')
    site = build(tmp_path / "site", notebook=notebook)
    assert '"offered":["scipy"]' in (site / "index.html").read_text()
    assert all("polars%22" not in page.read_text() for page in site.glob("*.html"))
    for lock, imports in (("pyodide/*.json", ["scipy"]), ("editor/*.json", [])):
        packages = json.loads(next(site.glob(lock)).read_text())["packages"]
        assert (packages["scipy"]["imports"], packages["pandas"]["imports"]) == (imports, [])


def test_each_import_that_the_page_cannot_load_is_named(tmp_path):
    (tmp_path / "helpers.py").touch()
    notebook = notebook_of(
        tmp_path, "import numpy, smtplib, helpers", "from seaborn import objects"
    )
    with pytest.raises(InputError, match=r"imports helpers, seaborn, smtplib, .* code of helpers"):
        build(tmp_path / "site", notebook=notebook)
    assert not (tmp_path / "site").exists()


def test_a_script_is_not_taken_for_a_notebook(tmp_path):
    (tmp_path / "script.py").write_text("print(1)")
    with pytest.raises(InputError, match="not a marimo notebook"):
        build(tmp_path / "site", notebook=tmp_path / "script.py")


@pytest.mark.parametrize("compression", [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED])
def test_the_pages_quick_unpacking_gives_a_wheels_files(tmp_path, compression):
    members = {"top.py": b"", "a/b/é.bin": bytes(range(256)) * 999, "a/c.py": b"new"}
    (tmp_path / "a.whl").write_bytes(zip_bytes(members | {"a/b/": b""}, compression))
    (out := tmp_path / "out").joinpath("a").mkdir(parents=True)
    (out / "a/c.py").write_text("an earlier, longer file")
    unpack_wheel(str(tmp_path / "a.whl"), out)
    assert {name: path.read_bytes() for name, path in files_under(out).items()} == members


def test_pyodide_unpacks_with_it(in_pyodide):
    code = "import shutil; shutil._UNPACK_FORMATS['whl'][1].__name__"
    assert in_pyodide(code) == "unpack_wheel"
