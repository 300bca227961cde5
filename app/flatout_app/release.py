"""Which Flatout this is, exactly, so that nobody has to remember to raise a number."""

import functools
import hashlib
from pathlib import Path

import flatout

_DECIDES_RESULTS = ("*.py", "*.wasm")


def exact_version() -> str:
    """Such as 0.3.0+1a2b3c4d5e6f. It is the same wherever the same code is installed."""
    folders = Path(flatout.__file__).parent, Path(__file__).parent
    return f"{flatout.__version__}+{digest_of(*folders)}"


@functools.cache
def digest_of(*folders: Path) -> str:
    digest = hashlib.sha256()
    for folder in folders:
        for path in sorted(each for pattern in _DECIDES_RESULTS for each in folder.rglob(pattern)):
            digest.update(path.relative_to(folder).as_posix().encode())
            digest.update(hashlib.sha256(path.read_bytes()).digest())
    return digest.hexdigest()[:12]
