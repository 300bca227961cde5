"""The page's widgets, joined as the cells of factory.py join them, without marimo."""

from flatout.spec.loading import example_text
from flatout_view.describe.widget import Describe
from flatout_view.explain.widget import Explainer
from flatout_view.forecast.widget import Forecasts
from flatout_view.history.widget import YourHistory
from flatout_view.model_text.widget import ModelText
from flatout_view.player.player import Player
from flatout_view.player.simulating import run_model
from flatout_view.questions.widget import Questions
from flatout_view.replay.log_files import LogFiles


class Notebook:
    def __init__(self, address="", simulate=run_model, text=None):
        self.player = player = Player(address)
        self.simulate = simulate
        self.questions = Questions(address, player.load)
        self.model_text = ModelText(player.load)
        self.history = YourHistory(player.load, player.open_log, player.close_log)
        self.files = LogFiles(player.open_log)
        self.explainer = Explainer(player.open_log)
        self.parts = [self.questions, self.model_text, self.history, self.files, self.explainer]
        self.describe = Describe(player.load)
        self.parts.append(self.describe)
        self.forecasts = Forecasts(player.seek, player.open_log)
        self._is_busy = self._is_stale = False
        for widget in (player, self.forecasts, *self.parts):
            widget._take_calls = self._then_the_cells(widget._take_calls)
        self.scenario = player.start_from(text or example_text("factory"))
        player.connect(on_edit=self._set_scenario, on_time=lambda _: self.rerun())
        self.rerun()

    def _set_scenario(self, scenario):
        self.scenario = scenario
        self.rerun()

    def rerun(self):
        self._is_stale = True
        self._then_the_cells(lambda: None)()

    def _then_the_cells(self, action):
        """As in marimo, the cells run only once the action that changed their state is over."""

        def act():
            if self._is_busy:
                action()
                return
            self._is_busy = True
            try:
                action()
                while self._is_stale:
                    self._is_stale = False
                    self._run_cells()
            finally:
                self._is_busy = False

        return act

    def _run_cells(self):
        self.log = self.player.run_with(self.simulate, self.scenario)
        shown = self.scenario, self.log, self.player.source
        for part in self.parts:
            part.show(*shown)
        self.forecasts.show(*shown, self.player.time_us)


def playing(address=""):
    """A player that has made its first run, with no other widget."""
    player = Player(address)
    player.run_with(run_model)
    return player
