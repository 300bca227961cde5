"""The notebook as marimo would export it, only self-hosted: the baseline of the load benchmark."""

from pathlib import Path

from flatout.spec.examples import public_dir
from flatout_site import archives, fetch, front_end, output, sources, trim
from flatout_site.lockfile import lock_file
from flatout_site.page_wheel import page_wheel
from flatout_site.pins import load_pins
from flatout_site.progress import Progress, silent

_NOT_IN_MARIMO_BASE = ("marimo/_lsp/", "marimo/_static/assets/")


def build_stock(out_dir: str | Path, *, progress: Progress = silent) -> Path:
    """Write the site with Python as published, no first screen and no service worker."""
    out_dir = Path(out_dir).resolve()
    output.check_replaceable(out_dir)
    pins = load_pins()
    front_end.check_marimo(pins.wheels["marimo"].version)
    sources.ensure_widget(sources.package_dir("flatout_view"), progress)
    pyodide_dir = fetch.fetch_pyodide(pins.pyodide, progress)

    wheels = dict([page_wheel(public_dir())])
    for name, wheel in fetch.fetch_wheels(pins.wheels, progress).items():
        if pins.wheels[name].from_linux:
            file_name, members = trim.without_native_code(wheel.name, archives.read_zip(wheel))
            wheels[file_name] = archives.wheel_bytes(members)
        elif name == "marimo":
            # An export would load marimo-base, which is this wheel without its front end.
            whole = archives.read_zip(wheel).items()
            wheels[wheel.name] = archives.wheel_bytes(
                {path: data for path, data in whole if not path.startswith(_NOT_IN_MARIMO_BASE)}
            )
        else:
            wheels[wheel.name] = wheel.read_bytes()
    published = (*fetch.PYODIDE_FILES, fetch.STDLIB)
    python = {
        **{name: (pyodide_dir / name).read_bytes() for name in published},
        **wheels,
        fetch.LOCK_FILE: lock_file(pyodide_dir / fetch.LOCK_FILE, wheels),
    }

    files = front_end.front_end_files(sources.own_notebook("factory.py"), python[fetch.LOCK_FILE])
    files |= {f"pyodide/{name}": content for name, content in python.items()}
    for name, path in sources.files_under(public_dir()).items():
        files[f"public/{name}"] = path.read_bytes()
    output.write_site(out_dir, files)
    return out_dir
