"""A real Dask scheduler with two worker processes, on loopback."""

import json
import os
import re
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from unittest import mock

import psutil
import pytest
from distributed import Client, LocalCluster

import flatout
from flatout_app import cluster as clusters
from flatout_app.workers import worker_pool
from tests.support.api import (
    FRUGAL,
    PATIENCE_SECONDS,
    Server,
    artifact,
    submit,
    until,
)

pytestmark = pytest.mark.slow

LOOPBACK = {
    "host": "127.0.0.1",
    "dashboard_address": None,
    "scheduler_kwargs": {"dashboard": False, "dashboard_address": "127.0.0.1:0"},
}


@pytest.fixture(scope="module")
def cluster():
    with (
        mock.patch.dict(os.environ, FRUGAL),
        mock.patch.object(clusters, "_SECONDS_TO_CONNECT", PATIENCE_SECONDS),
        LocalCluster(n_workers=2, threads_per_worker=1, **LOOPBACK) as running,
    ):
        yield running


def finished(cluster):
    return sum(step.finish == "memory" for step in list(cluster.scheduler.transition_log))


@contextmanager
def holding(cluster, folder, workers=None):
    """Batches stick in these workers meanwhile. Gives a file that appears once one has."""
    stuck, freed = folder / "stuck", folder / "freed"

    def hold():
        choose_engine = clusters.choose_engine

        def once_freed(engine):
            while not freed.exists():
                stuck.touch()
                time.sleep(0.05)
            return choose_engine(engine)

        clusters.choose_engine = once_freed

    with Client(cluster, set_as_default=False) as client:
        client.run(hold, workers=workers)
    try:
        yield stuck
    finally:
        freed.touch()


@pytest.mark.parametrize(
    "command", ["replicate --engine published", "advise", "compare --option review.servers=2"]
)
def test_a_cluster_gives_the_local_result(cli, cluster, command):
    command += " --runs 4 --set horizon=1d --json"
    before = finished(cluster)
    remote = cli(f"{command} --scheduler {cluster.scheduler_address}").json
    assert finished(cluster) > before
    assert remote | {"seconds": 0} == cli(f"{command} --workers 1").json | {"seconds": 0}


def test_the_api_sends_its_jobs_there_and_takes_a_cancelled_one_back(cluster, tmp_path):
    before = finished(cluster)
    with Server(tmp_path / "jobs.sqlite", "--scheduler", cluster.scheduler_address) as server:
        job = submit(server.client, {"kind": "replicate", "runs": 20})
        found = artifact(server.client, job).json()["result"]
        assert finished(cluster) > before
        with holding(cluster, tmp_path) as stuck:
            held = submit(server.client, {"kind": "replicate", "runs": 40, "engine": "simpy"})
            until(stuck.exists)
            assert cluster.scheduler.tasks
            server.client.delete(held["url"])
            until(lambda: not cluster.scheduler.tasks)
    assert found == json.loads(json.dumps(flatout.replicate(runs=20).to_data()))


def test_the_cluster_listens_on_loopback_only(cluster):
    family = [psutil.Process(), *(psutil.Process(nanny.pid) for nanny in cluster.workers.values())]
    sockets = [each for process in family for each in process.net_connections()]
    assert {each.laddr.ip for each in sockets if each.status == "LISTEN"} == {"127.0.0.1"}


def test_a_worker_with_another_flatout_is_refused(cli, cluster, monkeypatch):
    monkeypatch.setattr(flatout, "__version__", "0.0.1")
    result = cli(f"replicate --runs 2 --scheduler {cluster.scheduler_address}")
    assert result.code == 2
    assert re.search(r"not 0\.0\.1\+[0-9a-f]+; install the same Flatout", result.err)


def test_a_sweep_survives_a_killed_worker_with_the_same_result(cli, cluster, tmp_path):
    command = "sweep --over code.servers=1..8 --runs 4 --engine simpy --set horizon=1d --json"
    nanny = next(iter(cluster.workers.values()))
    address, pid = nanny.worker_address, nanny.pid
    before = finished(cluster)

    def kill_in_mid_batch():
        until(lambda: finished(cluster) > before and stuck.exists())
        done = finished(cluster) - before
        psutil.Process(pid).kill()
        return done

    with holding(cluster, tmp_path, [address]) as stuck, ThreadPoolExecutor() as threads:
        killing = threads.submit(kill_in_mid_batch)
        remote = cli(f"{command} --scheduler {cluster.scheduler_address}")
    assert 0 < killing.result() < 8
    assert address not in cluster.scheduler.workers
    assert remote.out == cli(command).out
    assert len(remote.json["points"]) == 8


def test_a_scheduler_without_workers_is_noted_and_its_loss_is_named(capsys):
    def replicate_as_it_closes(empty):
        with worker_pool("simpy", None, empty.scheduler_address) as pool, ThreadPoolExecutor() as t:
            t.submit(lambda: until(lambda: empty.scheduler.tasks) and empty.close())
            flatout.replicate(runs=2, engine="simpy", executor=pool)

    with (
        LocalCluster(n_workers=0, **LOOPBACK) as empty,
        pytest.raises(flatout.InputError, match="was lost"),
    ):
        replicate_as_it_closes(empty)
    assert "has no workers yet" in capsys.readouterr().err


def test_a_scheduler_that_is_not_there_is_named(cli, monkeypatch):
    monkeypatch.setattr(clusters, "_SECONDS_TO_CONNECT", 0.2)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{deaf.getsockname()[1]}"
        for given in (f"tcp://{address}", f"nonsense://{address}"):
            result = cli(f"replicate --scheduler {given}")
            assert (result.code, result.out) == (2, "")
            assert "cannot reach the Dask scheduler" in result.err
        assert "leave it out" in cli(f"sweep --scheduler {address} --workers 2").err
    assert "is empty" in cli("replicate --scheduler=").err
