"""Calls, replies and long work, on a widget made for the purpose."""

import asyncio

import flatout
from flatout_view.bridge.runner import Delayed
from flatout_view.bridge.widget import Bridge
from tests.support.calls import call, start, upload
from tests.support.notebook import playing


class Sample(Bridge):
    _esm = "export default {}"

    def do_divide(self, by):
        if by < 0:
            raise flatout.InputError("give a positive number")
        return 6 / by

    def do_count(self, up_to):
        yield from (step / up_to for step in range(up_to))
        return up_to

    async def do_fetch(self):
        await asyncio.sleep(0)
        return "fetched"


async def until(is_so):
    async with asyncio.timeout(30):
        while not is_so():
            await asyncio.sleep(0.001)


def test_every_call_gets_one_reply_and_a_fault_becomes_a_sentence():
    widget = Sample()
    assert call(widget, "divide", by=3).data == 2
    assert call(widget, "divide", by=-1).problem == "give a positive number"
    assert "a fault in Flatout: ZeroDivisionError" in call(widget, "divide", by=0).problem
    assert (call(widget, "count", up_to=3).data, call(widget, "fetch").data) == (3, "fetched")


def test_a_call_overtakes_long_work_but_waits_for_a_fetch():
    async def order():
        widget = Sample()
        counted = start(widget, "count", up_to=10)
        assert (call(widget, "divide", by=1).data, counted) == (6, [])
        fetched, divided = start(widget, "fetch"), start(widget, "divide", by=2)
        assert fetched == divided == []
        await until(lambda: counted and divided)
        return [replies[0].data for replies in (counted, fetched, divided)]

    assert asyncio.run(order()) == [10, "fetched", 3]


def test_new_work_replaces_the_work_in_hand_and_a_problem_names_its_part():
    done = []

    def steps(name):
        yield 0.5
        done.append(name)
        raise flatout.InputError(f"{name} failed")

    async def status():
        widget = Sample()
        widget.work(steps("old"), "one")
        widget.work(steps("new"), "two")
        await until(lambda: not widget.is_working)
        return widget.status

    assert asyncio.run(status()) == {"part": "two", "progress": None, "problem": "new failed"}
    assert done == ["new"]


def test_files_come_in_pieces_and_are_taken_once():
    widget, files = Sample(), [("a", b"0123456789"), ("empty", b"")]
    upload(widget, ("given up", b"xyz"))
    upload(widget, *files, piece=4)
    assert (widget.take_files(), widget.take_files()) == (files, [])


def done_in_a_loop(*verbs):
    """How often the work was done at once, and how often in all."""

    async def count():
        done = []
        delayed = Delayed(lambda: done.append(True), 0)
        for verb in verbs:
            verb(delayed)
        at_once = len(done)
        await asyncio.sleep(0.01)
        return at_once, len(done)

    return asyncio.run(count())


def test_delayed_work_is_done_once_and_later_unless_it_is_done_now_or_cancelled():
    assert done_in_a_loop(Delayed.soon, Delayed.soon) == (0, 1)
    assert done_in_a_loop(Delayed.soon, Delayed.now) == (1, 1)
    assert done_in_a_loop(Delayed.soon, Delayed.cancel) == (0, 0)


def test_the_cells_get_only_the_last_of_two_quick_edits_and_a_late_cell_undoes_neither():
    async def followed():
        player, seeds = playing("horizon=1d"), []
        first = player.shown
        player.connect(on_edit=lambda scenario: seeds.append(scenario.seed))
        for seed in (1, 2):
            call(player, "edit", query=f"horizon=1d&seed={seed}")
        player.run_with(first.simulate, first.scenario)
        await until(lambda: seeds)
        return seeds, player.shown.log.header.seed

    assert asyncio.run(followed()) == ([2], 2)
