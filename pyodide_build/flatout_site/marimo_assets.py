"""marimo's scripts and styles, changed where neither a setting nor editor.html can do the job.

The exact pin on marimo makes this safe, and a change that no longer matches stops the build.
"""

import re

from flatout_site.sources import files_under, package_dir

# Loaded only for Plotly charts and SQL cells; together a quarter of the assets.
_UNUSED = re.compile(r"Plot-.*\.js|node-sql-parser-.*\.js")

# A word that finds the script, whose name changes with each release; a pattern; what replaces it.
_CHANGES = (
    # marimo would read code from the address, and write it there and to one shared key.
    (
        "setCodeForHash(",
        r"new (\w+)\(\[(\w+,\w+),\w+\]\),(\w+)=new \1\(\[\w+,\w+,\w+\]\)",
        r"new \1([\2]),\3=new \1([])",
    ),
    # A changed setting would be posted to the host's root. It lasts for the visit instead.
    ("/kernel/save_user_config", r"\w+\.post\(`/kernel/save_user_config`", r"null&&\g<0>"),
    # The offer to install a package would ask PyPI about it, before any press.
    ("pypi.org/pypi/", r"fetch\(`https://pypi\.org/pypi/", r"new Promise(()=>{})||\g<0>"),
    # Without AI there is no suggestion for Escape to dismiss, and it would throw.
    (")?.suggestion", r"(\.state\.field\(\w+)(\)\?\.suggestion)", r"\1,!1\2"),
    # Saves wait in a queue, and the top bar needs to know when the last one is done.
    (
        "`save-button`",
        r"(let \w+=)(\w+\.then\(\w+\);return \w+=\w+\.then\(\(\)=>void 0,)",
        r"\1globalThis.marimoLastSave=\2",
    ),
)


def marimo_assets() -> dict[str, bytes]:
    """By their paths in the site."""
    found = files_under(package_dir("marimo") / "_static" / "assets")
    files = {name: path.read_bytes() for name, path in found.items() if not _UNUSED.fullmatch(name)}
    for word, pattern, replacement in _CHANGES:
        changed = 0
        for name in [name for name, content in files.items() if word.encode() in content]:
            files[name], count = re.subn(pattern.encode(), replacement.encode(), files[name])
            changed += count
        assert changed, f"marimo's scripts have no match of {pattern}"
    return {f"assets/{name}": content for name, content in files.items()}
