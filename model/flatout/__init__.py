"""Flatout: simulate a software factory, and replay its event log.

The names here are the public library. Modules below this package may change between releases.
"""

import importlib
from typing import TYPE_CHECKING

from flatout.engines.running import run, runtime
from flatout.engines.runtime import SimulationRuntime
from flatout.errors import InputError
from flatout.experiments.runs.replications import Replications
from flatout.log.log import Log
from flatout.log.reading import open_log
from flatout.log.writing import save_log
from flatout.spec.loading import load
from flatout.spec.model import Model

__version__ = "0.3.0"

# These load on first use, so that the page and `flatout run` start without them.
_HOMES = {
    "experiments.advise.advice": ("Advice", "advise"),
    "experiments.compare.comparison": ("Comparison",),
    "experiments.compare.study": ("compare",),
    "experiments.advise.sensitivity_search": ("sensitivity",),
    "experiments.advise.sensitivity": ("Sensitivity",),
    "experiments.advise.staffing": ("Staffing",),
    "experiments.runs.study": ("replicate",),
    "experiments.sweep.sweep": ("Sweep",),
    "experiments.sweep.sweeper": ("sweep",),
    "experiments.theory.theory": ("Theory", "theory"),
    "history.backtesting": ("Backtest", "backtest"),
    "history.fitting.fit": ("Fit", "fit"),
    "history.forecasting": ("Forecast", "forecast"),
    "history.importing": ("Import", "import_history"),
    "history.periods": ("Split", "split"),
    "log.exporting": ("export",),
    "log.recorder": ("Recorder",),
}

if TYPE_CHECKING:
    from flatout.experiments.advise.advice import Advice, advise
    from flatout.experiments.advise.sensitivity import Sensitivity
    from flatout.experiments.advise.sensitivity_search import sensitivity
    from flatout.experiments.advise.staffing import Staffing
    from flatout.experiments.compare.comparison import Comparison
    from flatout.experiments.compare.study import compare
    from flatout.experiments.runs.study import replicate
    from flatout.experiments.sweep.sweep import Sweep
    from flatout.experiments.sweep.sweeper import sweep
    from flatout.experiments.theory.theory import Theory, theory
    from flatout.history.backtesting import Backtest, backtest
    from flatout.history.fitting.fit import Fit, fit
    from flatout.history.forecasting import Forecast, forecast
    from flatout.history.importing import Import, import_history
    from flatout.history.periods import Split, split
    from flatout.log.exporting import export
    from flatout.log.recorder import Recorder
else:

    def __getattr__(name):
        for home, names in _HOMES.items():
            if name in names:
                return getattr(importlib.import_module(f"flatout.{home}"), name)
        raise AttributeError(f"module 'flatout' has no attribute {name!r}")

    def __dir__():
        return __all__


__all__ = [
    "Advice",
    "Backtest",
    "Comparison",
    "Fit",
    "Forecast",
    "Import",
    "InputError",
    "Log",
    "Model",
    "Recorder",
    "Replications",
    "Sensitivity",
    "SimulationRuntime",
    "Split",
    "Staffing",
    "Sweep",
    "Theory",
    "advise",
    "backtest",
    "compare",
    "export",
    "fit",
    "forecast",
    "import_history",
    "load",
    "open_log",
    "replicate",
    "run",
    "runtime",
    "save_log",
    "sensitivity",
    "split",
    "sweep",
    "theory",
]
