"""The build, step by step: gather every file of the site, then put them in place."""

from pathlib import Path

from flatout.errors import InputError
from flatout.spec.examples import HOME_MODEL, public_dir
from flatout.spec.loading import model_text
from flatout_site import fetch, front_end, output, sources
from flatout_site.distribution import companion_wheel
from flatout_site.editor import editor_files, readable_wheels
from flatout_site.first_screen import FirstScreen
from flatout_site.imports import check_imports
from flatout_site.licences import licence_files
from flatout_site.lockfile import lock_file, with_imports, without_completion
from flatout_site.manual import manual_files, with_help_link
from flatout_site.offline import WORKER, service_worker
from flatout_site.on_demand import on_demand_files
from flatout_site.page_wheel import page_wheel
from flatout_site.pins import load_pins
from flatout_site.progress import Progress, silent
from flatout_site.published import published_files
from flatout_site.runtime import prepare_runtime
from flatout_view.bridge.build_files import CHART_SPECS, SITE_PATHS


def build(
    out_dir: str | Path,
    *,
    progress: Progress = silent,
    bytecode: bool = True,
    notebook: str | Path | None = None,
    model: str | Path | None = None,
) -> Path:
    """Write the static site to `out_dir`, and return that folder's absolute path.

    `out_dir` must be new, empty or an earlier site. Without `bytecode`, Python ships as
    source, and the page takes longer to load. `model`, a file or an example's name, becomes the
    page's default. `notebook`, a marimo notebook, is published in place of Flatout's own.
    """
    out_dir = Path(out_dir).resolve()
    try:
        output.check_replaceable(out_dir)
        files = _site_files(
            None if notebook is None else Path(notebook),
            None if model is None else model_text(model),
            bytecode,
            progress,
        )
        changed = output.write_site(out_dir, files)
    except OSError as error:
        cause = f"{error.strerror}: {error.filename}" if error.filename else str(error)
        raise InputError(f"could not build the site in {out_dir}: {cause}") from error
    if not changed:
        progress("Nothing has changed since the last build")
    return out_dir


def _site_files(
    other_notebook: Path | None, home_model: str | None, bytecode: bool, progress: Progress
) -> dict[str, bytes]:
    pins = load_pins()
    front_end.check_marimo(pins.wheels["marimo"].version)
    notebook = other_notebook or sources.own_notebook("factory.py")
    front_end.read_notebook(notebook)  # so that a wrong file is refused before the long steps
    view_dir = sources.package_dir("flatout_view")
    bundles = view_dir / "static"
    sources.ensure_widget(view_dir, progress)
    runtime = prepare_runtime(pins, compiled=bytecode, progress=progress)
    offered = check_imports(other_notebook, runtime) if other_notebook else {}

    progress("Assembling the site")
    # Without .nojekyll, GitHub Pages hides the assets whose names start with an underscore.
    files, extra_files, only_in_app = {".nojekyll": b""}, {}, {}
    editors = {"notebook.html": notebook}
    if home_model is not None:
        extra_files[f"../flatout/public/{HOME_MODEL}"] = home_model.encode()
    first = None if other_notebook else FirstScreen(bundles, home_model)
    if front_end.has_player(notebook):
        on_demand, extra_files[SITE_PATHS] = on_demand_files(progress, home_model)
        files |= on_demand
    if first:
        files |= first.files
        extra_files[CHART_SPECS] = first.specs
        only_in_app["static/replay.js"] = (bundles / "handover.js").read_bytes()
        editors["own-model.html"] = sources.own_notebook("own_model.py")

    compiler_dir = runtime.pyodide_dir if bytecode else None
    wheels = {wheel.name: wheel.read_bytes() for wheel in runtime.wheels}
    wheels |= [page_wheel(public_dir(), extra_files | only_in_app, compiler_dir)]
    wheels |= [companion_wheel(pins)]
    lock = lock_file(runtime.pyodide_dir / fetch.LOCK_FILE, wheels, pins.pyodide.version)
    app_lock = without_completion(lock) if first else with_imports(lock, offered)
    python = {name: (runtime.pyodide_dir / name).read_bytes() for name in fetch.PYODIDE_FILES}
    python |= wheels | {fetch.STDLIB: runtime.stdlib.read_bytes(), fetch.LOCK_FILE: app_lock}
    # marimo's place for the files that a notebook reads is public/, beside it.
    found = sources.files_under(public_dir()) | sources.files_under(notebook.parent / "public")
    public = {name: path.read_bytes() for name, path in found.items()}
    licences = licence_files(pins.pyodide.version, runtime.wheels, bundles)
    for folder, members in {"pyodide/": python, "public/": public, "licences/": licences}.items():
        files |= {folder + name: content for name, content in members.items()}
    files |= front_end.front_end_files(notebook, app_lock)
    readable = readable_wheels(pins, runtime, extra_files, progress)
    files |= editor_files(editors, bundles, lock, readable, has_own_model=home_model is not None)
    page = files["index.html"].decode()
    if first:
        files["index.html"] = first.page(page, app_lock, files).encode()
        files |= {name: with_help_link(files[name]) for name in ("index.html", *editors)}
        files |= manual_files(progress)
    else:
        files |= published_files(page, notebook, bundles, lock, sorted(set(offered.values())))
    files[WORKER] = service_worker(files)
    return files
