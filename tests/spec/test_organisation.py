"""Pools, kinds' routes, dates and trains: their settings, their errors, and who refuses them."""

import pytest

import flatout
from flatout import InputError
from flatout.engines.core_plan import beyond_the_core
from flatout.spec.loading import parse_model
from flatout.spec.network import called
from flatout.spec.settings import eras
from flatout.spec.yaml_edit import with_changes
from tests.engines.scenes import sharing
from tests.engines.worked import line

TEXT = """\
start: 2027-01-06  # a Wednesday
horizon: 28d
holidays:
  - 2027-01-18
kinds:
  - {name: agent, every: 1h, defects: {chance: 0.1, kind: bug, after: 2d}}
  - name: bug
    share: 0
pools:
  - name: berlin
    servers: 4
    hours: [mon-fri 09:00-17:00]
  - {name: sf, servers: 2}
stations:
  - {name: code, servers: 2, time: 20m, patience: 1d}
  - name: review
    pools: [berlin]
    time: 30m
    rework: {chance: 0.1, to: code}
    by_kind:
      agent: {time: 10m}
  - {name: ship, servers: 1, time: 5m, departs: [mon-thu 10:00]}
"""
MODEL = parse_model(TEXT)

# A setting, and the text that it is the same as replacing.
SETTINGS = [
    ("pools.berlin.servers=6", "servers: 4", "servers: 6"),
    (
        "pools.berlin.hours=mon 08:00-12:00; tue 08:00-12:00",
        "mon-fri 09:00-17:00",
        "mon 08:00-12:00, tue 08:00-12:00",
    ),
    ("pools.sf.holidays=2027-01-07..2027-01-08", "sf,", "sf, holidays: [2027-01-07..2027-01-08],"),
    ("pools.sf.cost.per_server_hour=90", "sf,", "sf, cost: {per_server_hour: 90},"),
    ("pools.sf.role=engineer", "sf,", "sf, role: engineer,"),
    ("review.pools=[sf, berlin]", "[berlin]", "[sf, berlin]"),
    ("review.pools=sf", "[berlin]", "[sf]"),
    ("review.priority=-1", "time: 30m", "time: 30m\n    priority: -1"),
    ("review.only=bug", "time: 30m", "time: 30m\n    only: [bug]"),
    ("review.by_kind.agent.time.mean=5m", "time: 10m", "time: 5m"),
    ("review.by_kind.agent.rework.chance=0.3", "time: 10m", "time: 10m, rework: {chance: 0.3}"),
    ("review.by_kind.bug.time.mean=1h", "10m}", "10m}\n      bug: {time: 1h}"),
    ("review.by_kind.bug.drop=0.5", "10m}", "10m}\n      bug: {drop: 0.5}"),
    ("review.by_kind.agent=none", "    by_kind:\n      agent: {time: 10m}\n", ""),
    ("kinds.agent.every.mean=8m", "every: 1h", "every: 8m"),
    ("kinds.agent.hours=sat 10:00-12:00", "every: 1h", "every: 1h, hours: [sat 10:00-12:00]"),
    ("kinds.agent.defects.chance=0.3", "0.1, kind", "0.3, kind"),
    ("kinds.agent.defects.kind=agent", "kind: bug", "kind: agent"),
    ("kinds.agent.defects.after.mean=1d", "after: 2d", "after: 1d"),
    ("kinds.agent.defects=none", ", defects: {chance: 0.1, kind: bug, after: 2d}", ""),
    ("ship.departs=mon 10:00; fri 15:30", "mon-thu 10:00", "mon 10:00, fri 15:30"),
    ("ship.departs=none", ", departs: [mon-thu 10:00]", ""),
    ("code.order=newest", "20m,", "20m, order: newest,"),
    ("code.aside=true", "20m,", "20m, aside: true,"),
    ("code.role=agent", "20m,", "20m, role: agent,"),
    ("code.patience.mean=2d", "patience: 1d", "patience: 2d"),
    ("code.patience=none", ", patience: 1d", ""),
    ("start=2027-01-04", "2027-01-06", "2027-01-04"),
    ("horizon=2027-01-20", "28d", "14d"),
    (
        "holidays=2027-01-11; 2027-01-13..2027-01-14",
        "2027-01-18",
        "2027-01-11\n  - 2027-01-13..2027-01-14",
    ),
    ("holidays=none", "holidays:\n  - 2027-01-18\n", ""),
    (
        "kinds.agent.every.mean@2027-01-20=8m",
        "stations:",
        "changes: [{at: 2027-01-20, set: {kinds.agent.every.mean: 8m}}]\nstations:",
    ),
    (
        "pools.sf.servers@2027-01-20 15:00=0",
        "stations:",
        "changes: [{at: 2027-01-20 15:00, set: {pools.sf.servers: 0}}]\nstations:",
    ),
]


@pytest.mark.parametrize(("setting", "old", "new"), SETTINGS, ids=[s[0] for s in SETTINGS])
def test_a_setting_is_the_same_as_an_edit_and_can_be_written_into_the_text(setting, old, new):
    changed = flatout.load(MODEL, [setting])
    assert changed == parse_model(TEXT.replace(old, new)) != MODEL
    written = with_changes(TEXT, MODEL.to_data(), changed.to_data())
    assert parse_model(written) == changed
    assert "# a Wednesday" in written


WRONG = [
    ("review.pools=berlim", "stations[1].pools: unknown pool 'berlim'; did you mean berlin?"),
    ("review.pools=[sf, sf]", "'sf' is listed twice"),
    ("review.servers=2", "takes its servers from pools; remove this, and set pools.berlin.servers"),
    ("review.servers@7d=2", "the change at 7d|set pools.berlin.servers"),
    ("review.hours=mon 09:00-12:00", "set pools.berlin.hours"),
    ("review.cost.per_server_hour=9", "set pools.berlin.cost.per_server_hour"),
    ("review.pools=none", "stations[1].servers: missing|name the station's pools"),
    ("pools.berlim.servers=1", "unknown pool; did you mean berlin?"),
    ("pools.berlin=3", "as in pools.berlin.servers"),
    ("pools.berlin.hours@7d=mon 09:00-12:00", "cannot change during a run"),
    ("code.only=agnt", "stations[0].only: unknown kind 'agnt'; did you mean agent?"),
    ("code.only=bug|review.only=bug|ship.only=bug", "kinds[0]: agent passes every station by"),
    ("review.by_kind={agnt: {time: 1m}}", "by_kind: unknown kind 'agnt'"),
    ("code.by_kind.bug.rework.chance=0.5", "the station has no rework"),
    ("kinds.agent.share=1", "remove either share or every"),
    ("kinds.bug.hours=mon 09:00-12:00", "kinds[1].hours|give it an every"),
    ("kinds.bug.share=1", "arrivals.every: missing"),
    ("arrivals.every=1h", "every share is 0|or remove arrivals"),
    ("kinds.bug.every@7d=1h", "the kind has no every"),
    ("kinds.agent.defects.kind=bugs", "kinds[0].defects.kind: unknown kind 'bugs'"),
    (
        "kinds.agent.defects.chance=1|kinds.bug.defects={chance: 1, kind: agent, after: 1d}",
        "(agent to bug to agent)|multiply without bound",
    ),
    ("kinds.agent.defects.kind=agent|kinds.agent.defects.chance@7d=1", "at 7d|without bound"),
    ("ship.departs=mon 10:00-11:00", "is not a departure"),
    ("ship.hours=fri 09:00-17:00", "stations[2].departs: nobody is on duty"),
    ("ship.patience@7d=1h", "the station has no patience"),
    ("agent.every.mean=8m", "did you mean kinds.agent.every.mean?"),
    ("code.only=agent, bug", "write a list as [agent, bug]"),
    ("code.order=lifo", "oldest, newest or random"),
    ("start=none", "holidays: time 0 has no date"),
    ("start=06/01/2027", "start: '06/01/2027' reads two ways; write it as 2027-01-06"),
    ("start=2027-02-30", "not on the calendar"),
    ("holidays=2027-12-24..2027-01-02", "ends before it starts"),
    ("code.servers@2026-01-20=1", "before the start, 2027-01-06"),
    (
        "holidays=none|start=none|horizon=2027-02-01",
        "horizon: 2027-02-01 is a date, but time 0 has none",
    ),
]


@pytest.mark.parametrize(("settings", "parts"), WRONG, ids=[each[0] for each in WRONG])
def test_a_wrong_model_gets_one_message_with_the_mend(settings, parts):
    with pytest.raises(InputError) as caught:
        flatout.load(MODEL, settings.split("|"))
    assert [part for part in parts.split("|") if part not in str(caught.value)] == [], caught.value


def test_a_change_given_as_a_date_keeps_its_date_when_the_start_moves():
    model = flatout.load(flatout.load(MODEL, ["code.servers@2027-01-20=1"]), ["start=2027-01-13"])
    assert [at / 86_400e6 for at, _ in eras(model)] == [0, 7]


@pytest.mark.parametrize("name", ["pools", "start", "holidays"])
def test_a_station_may_have_the_name_of_a_new_key(name):
    model = line((name, 1, "1m"), sharing("b", "1m", "p"), pools=[{"name": "p", "servers": 1}])
    changed = flatout.load(model, [f"{name}.servers=3", "pools.p.servers=4", "start=2027-01-04"])
    assert (changed.stations[0].servers, changed.pools[0].servers) == (3, 4)


@pytest.mark.parametrize(
    "settings",
    [
        ["start=2027-01-04"],
        ["pools=[{name: p, servers: 1}]"],
        ["review.order=random"],
        ["review.patience=1h"],
        ["review.departs=mon 10:00"],
        ["review.aside=true"],
    ],
)
def test_the_smaller_engines_refuse_by_name(settings):
    model, path = flatout.load("factory", settings), settings[0].partition("=")[0]
    assert beyond_the_core(model) == [path]
    with pytest.raises(InputError, match=f"cannot run {path};"):
        flatout.run(model, engine="published")


def test_servers_are_called_by_their_role():
    roles = [None, "reviewer", "person", "deputy", "coach", "engineers"]
    assert [called(role) for role in roles] == [
        *("servers", "reviewers", "people", "deputies", "coaches", "engineers")
    ]
    assert called("reviewer", 1) == "reviewer"
