"""The manual: the repository's Markdown, made into pages by Zensical and kept in the cache.

It keeps the repository's layout, so a link that works there works in the site too.
"""

import sys
from importlib.metadata import version
from pathlib import Path

from flatout.spec.examples import public_dir
from flatout_site import tools
from flatout_site.cache import entry_path, new_entry, scratch_dir
from flatout_site.progress import Progress
from flatout_site.sources import files_under

FOLDER = "manual/"
_HERE = Path(__file__).parent
_CONFIG = _HERE / "manual.toml"
# The page's scripts link to the guides only where they find this: see bridge/manual.ts.
_HELP = f'<link rel="help" href="./{FOLDER}index.html"></head>'.encode()
# These need the site's address, which a build does not know.
_UNUSED = ("404.html", "sitemap.xml")


def manual_files(progress: Progress) -> dict[str, bytes]:
    sources = {_CONFIG.name: _CONFIG.read_bytes()}
    sources |= {f"text/{name}": path.read_bytes() for name, path in _sources().items()}
    entry = entry_path("manuals", "manual", version("zensical"), repr(sources))
    if not entry.is_dir():
        progress("Writing the manual")
        with new_entry(entry) as draft, scratch_dir() as project:
            for name, content in sources.items():
                (project / name).parent.mkdir(parents=True, exist_ok=True)
                (project / name).write_bytes(content)
            command = [sys.executable, "-m", "zensical", "build", "--config-file", _CONFIG.name]
            tools.run(command, purpose="write the manual", cwd=project)
            (project / "site").rename(draft / "site")
    pages = files_under(entry / "site")
    return {FOLDER + name: path.read_bytes() for name, path in pages.items() if name not in _UNUSED}


def with_help_link(page: bytes) -> bytes:
    return page.replace(b"</head>", _HELP, 1)


def _sources() -> dict[str, Path]:
    packaged = _HERE / "manual_text"
    root = packaged if packaged.is_dir() else _HERE.parents[1]
    found = {name: root / name for name in ("README.md", "CHANGELOG.md", "LICENSE")}
    found["manual.css"] = _HERE / "manual.inline.css"  # a wheel leaves out other style sheets
    for name, folder in {"docs": root / "docs", "public": public_dir()}.items():
        found |= {f"{name}/{below}": path for below, path in files_under(folder).items()}
    return found
