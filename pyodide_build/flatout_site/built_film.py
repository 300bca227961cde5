"""salabim's film of the default run, drawn when the site is built and kept in the cache."""

from importlib.metadata import version

import flatout
from flatout.spec.examples import DEFAULT
from flatout_site.cache import entry_path, new_entry, only_file
from flatout_site.progress import Progress
from flatout_site.sources import files_under, package_dir
from flatout_view.explain import film
from flatout_view.explain.six_hours import FILM, first_six_hours


def built_film(progress: Progress) -> dict[str, bytes]:
    """Empty without the `render` extra, and the page then says so."""
    if not film.can_render():
        return {}
    model = first_six_hours(flatout.load(DEFAULT))
    sources = [path.read_bytes() for path in files_under(package_dir(film.__name__)).values()]
    inputs = repr(model), flatout.run(model).hash, version("salabim"), version("pillow")
    entry = entry_path("films", "salabim", *inputs, *sources)
    if not entry.is_dir():
        progress("Drawing salabim's film")
        with new_entry(entry) as draft:
            (draft / FILM).write_bytes(film.render(model).webp)
    return {FILM: only_file(entry).read_bytes()}
