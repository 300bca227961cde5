"""The example models, which live in public/ so that the site serves the same files."""

import functools
from pathlib import Path

DEFAULT = "factory"
_FIRST = (DEFAULT, "agent-team")
HOME_MODEL = "home.yaml"


def public_dir() -> Path:
    package = Path(__file__).resolve().parents[1]
    packaged = package / "public"
    return packaged if packaged.is_dir() else package.parents[1] / "public"


def example_paths() -> dict[str, Path]:
    """By name, after the two that a visitor should see first."""
    paths = (public_dir() / "examples").glob("*.yaml")
    by_name = {path.stem: path for path in sorted(paths, key=lambda path: path.stem)}
    return {name: by_name[name] for name in _FIRST if name in by_name} | by_name


@functools.cache
def home_model() -> str | None:
    """The text of the model that `flatout build --model` made its page's default."""
    path = public_dir() / HOME_MODEL
    return path.read_text(encoding="utf-8") if path.is_file() else None
