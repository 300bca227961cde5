"""Holds a job's worker in mid-job, so that a test need not race it to the end."""

import os
import sys
import time
from pathlib import Path

if sys.orig_argv[-1] == "jobs":
    from flatout.experiments.runs.replicator import Replicator

    add, gate = Replicator.add, Path(os.environ["FLATOUT_TEST_GATE"])

    def add_once_open(self, outcome):
        while self.runs and gate.exists():
            time.sleep(0.02)
        add(self, outcome)

    Replicator.add = add_once_open
