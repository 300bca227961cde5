"""The pages that hold a notebook in marimo's editor, and the files that only they load."""

from collections.abc import Mapping
from html import escape
from pathlib import Path

from flatout.spec.examples import public_dir
from flatout_site import fetch
from flatout_site.archives import read_zip, wheel_bytes
from flatout_site.distribution import HOST
from flatout_site.front_end import has_player, hashed_path, marimo_page, with_own_start
from flatout_site.lockfile import bare_files, files_at_start, with_other_wheels
from flatout_site.page_wheel import page_wheel
from flatout_site.pins import Pins
from flatout_site.progress import Progress
from flatout_site.runtime import Runtime

FOLDER = "editor/"

_LABELS = {"notebook.html": "Notebook", "own-model.html": "Your own model"}


def readable_wheels(
    pins: Pins, runtime: Runtime, extra_files: Mapping[str, bytes], progress: Progress
) -> dict[str, bytes]:
    """Flatout and SimPy as source, for tracebacks and completion, and Jedi with its stubs."""
    published = fetch.fetch_wheels(
        {name: pins.wheels[name] for name in ("simpy", "jedi")}, progress
    )
    (jedi,) = (wheel for wheel in runtime.wheels if wheel.name.startswith("jedi-"))
    stubs = {
        name: content
        for name, content in read_zip(published["jedi"]).items()
        if "/typeshed/stdlib/" in name
    }
    return dict(
        [
            page_wheel(public_dir(), extra_files),
            (published["simpy"].name, published["simpy"].read_bytes()),
            (jedi.name, wheel_bytes(read_zip(jedi) | stubs)),
        ]
    )


def editor_files(
    notebooks: Mapping[str, Path],
    bundles: Path,
    app_lock: bytes,
    wheels: dict[str, bytes],
    *,
    has_own_model: bool,
) -> dict[str, bytes]:
    """`notebooks` has each page's notebook. `wheels` take the place of the app's."""
    lock = with_other_wheels(app_lock, wheels, f"../{FOLDER}")
    script = (bundles / "editor-page.js").read_bytes()
    lock_path = hashed_path(FOLDER, fetch.LOCK_FILE, lock)
    script_path = hashed_path(FOLDER, "editor.js", script)
    files = {FOLDER + name: content for name, content in wheels.items()}
    worker = (bundles / "editor-worker.js").read_bytes()
    worker_path = hashed_path(FOLDER, "worker.js", worker)
    files |= {lock_path: lock, script_path: script, worker_path: worker}
    bare = {
        "worker": worker_path,
        "wheels": [path for path in bare_files(app_lock) if path.endswith(".whl")],
        "has_own_model": has_own_model,
    }
    frame = Path(__file__).with_name("editor.html").read_text(encoding="utf-8")
    frame = frame.replace("{{ host }}", HOST)
    for page, notebook in notebooks.items():
        links = "".join(
            f'<a href="./{each}"{" aria-current=page" * (each == page)}>{escape(_LABELS[each])}</a>'
            for each in notebooks
        )
        markup = frame.replace("{{ pages }}", links)
        start = {
            "page": page,
            "file": notebook.name,
            "python": files_at_start(lock),
            "bare": bare if has_player(notebook) else None,
        }
        # marimo freezes its options, so the list that the script adds to must be there already.
        before, found, after = marimo_page(notebook, "edit", lock_path).rpartition(
            '"mode": "edit",'
        )
        assert found, "marimo's template has no options"
        opened = f'{before}{found} "fileStores": [],{after}'
        files[page] = with_own_start(opened, markup, start, script_path).encode()
    return files
