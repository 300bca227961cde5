"""The third-party half of the page's Python: Pyodide and the pinned wheels, ready to ship."""

from dataclasses import dataclass
from pathlib import Path

from flatout_site import archives, bytecode, cache, fetch, trim
from flatout_site.pins import Pins
from flatout_site.progress import Progress

_CUSTOM = Path(__file__).with_name("quick_unpacking.py")
# Cached archives are remade when the code that makes them changes.
_RECIPE = (Path(archives.__file__), Path(trim.__file__), trim.UNUSED, bytecode.COMPILER, _CUSTOM)


@dataclass(frozen=True)
class Runtime:
    pyodide_dir: Path
    stdlib: Path
    wheels: list[Path]


def prepare_runtime(pins: Pins, *, compiled: bool, progress: Progress) -> Runtime:
    pyodide_dir = fetch.fetch_pyodide(pins.pyodide, progress)
    sources = fetch.fetch_wheels(pins.shipped, progress)
    sources[fetch.STDLIB] = pyodide_dir / fetch.STDLIB

    recipe = b"".join(path.read_bytes() for path in _RECIPE)
    compiler = pyodide_dir.name if compiled else ""
    # A download's folder is named by its hash, so it stands for the content.
    entries = {
        name: cache.entry_path("prepared", name, source.parent.name, compiler, recipe)
        for name, source in sources.items()
    }
    missing = {name: sources[name] for name, entry in entries.items() if not entry.is_dir()}
    if missing:
        verb = "Compiling" if compiled else "Repacking"
        progress(f"{verb} {len(missing)} packages; later builds will reuse them")
        _prepare(missing, entries, pins, pyodide_dir if compiled else None)

    files = {name: cache.only_file(entry) for name, entry in entries.items()}
    return Runtime(pyodide_dir, files[fetch.STDLIB], [files[name] for name in pins.shipped])


def _prepare(
    sources: dict[str, Path], entries: dict[str, Path], pins: Pins, compiler_dir: Path | None
) -> None:
    unpacked, destinations = {}, {}
    for name, source in sources.items():
        file_name, members = source.name, trim.trimmed(source)
        if name in pins.wheels and pins.wheels[name].from_linux:
            file_name, members = trim.without_native_code(file_name, members)
        if name == fetch.STDLIB:
            members["sitecustomize.py"] = _CUSTOM.read_bytes()
        unpacked[file_name], destinations[file_name] = members, entries[name]
    if compiler_dir:
        unpacked = bytecode.compile_archives(unpacked, compiler_dir)
    for file_name, members in unpacked.items():
        pack = archives.wheel_bytes if file_name.endswith(".whl") else archives.zip_bytes
        with cache.new_entry(destinations[file_name]) as draft:
            (draft / file_name).write_bytes(pack(members))
