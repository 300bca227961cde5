"""Models from text, files and examples' names."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from flatout import limits
from flatout.errors import InputError, quoted, suggestion
from flatout.files import decode_text, exports_sent_to_import, read_bytes
from flatout.spec.examples import DEFAULT, example_paths
from flatout.spec.model import Model
from flatout.spec.reader import located
from flatout.spec.settings import Settings
from flatout.spec.text_errors import placed
from flatout.spec.validation import apply_settings, model_from_data
from flatout.spec.yaml_text import TOO_LARGE, parse_yaml

ModelSource = Model | Mapping[str, Any] | str | os.PathLike[str]
_WIDEST_FILE = 4 * limits.MODEL_BYTES  # as UTF-32


def load(source: ModelSource = DEFAULT, settings: Settings = ()) -> Model:
    """A checked model, from an example's name, a YAML or JSON file, or plain data.

    `settings` are texts such as "review.servers=2", or a mapping of paths to values.
    """
    if isinstance(source, Model):
        model = source
    elif isinstance(source, Mapping):
        model = model_from_data(dict(source))
    elif isinstance(source, str) and source in example_paths():
        model = parse_model(example_text(source))
    elif isinstance(source, str | os.PathLike):
        model = _model_from_file(Path(source))
    else:
        raise InputError(
            f"{quoted(source)} is not a model; give an example's name, a file or a dict"
            + ". Only replicate and compare take a function" * callable(source)
        )
    return apply_settings(model, settings)


def parse_model(text: str) -> Model:
    """Its errors name the line, and the station, pool or kind."""
    try:
        data = parse_yaml(text)
        if data is None:
            raise InputError("the model is empty; give it a horizon, arrivals and stations")
        return model_from_data(data)
    except InputError as error:
        raise placed(error, text) from None


def example_text(name: str) -> str:
    paths = example_paths()
    if name not in paths:
        raise InputError(f"unknown example {quoted(name)}; {suggestion(name, paths)}")
    return paths[name].read_text(encoding="utf-8")


def model_text(source: str | os.PathLike[str]) -> str:
    """The text of an example or a file, comments and all, once it has proved to be a model."""
    load(source)
    if isinstance(source, str) and source in example_paths():
        return example_text(source)
    return decode_text(read_bytes(Path(source), _WIDEST_FILE))


def _model_from_file(path: Path) -> Model:
    if not path.suffix and len(path.parts) == 1 and len(path.name) < 200 and not path.exists():
        mend = suggestion(path.name, example_paths())
        raise InputError(f"there is no file or example {quoted(path.name)}; {mend}")
    data = read_bytes(path, _WIDEST_FILE)
    with located(str(path)), exports_sent_to_import(path):
        if len(data) > _WIDEST_FILE:
            raise InputError(TOO_LARGE)
        return parse_model(decode_text(data))
