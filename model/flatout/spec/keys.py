"""A row for each key of a model: what people call it, who understands it, and if it can change.

A key without a row still gets a control and a form, from its type and its own name. Every engine
refuses it, and theory is silent.
"""

from enum import Flag, auto
from typing import Literal, NamedTuple

from flatout.spec.model import Part

Listing = Literal["stations", "pools", "kinds"]
LISTINGS: tuple[Listing, ...] = ("stations", "pools", "kinds")


class Reader(Flag):
    NOBODY = 0
    SIMPY = auto()
    RUST = auto()
    THEORY = auto()
    """The traffic equations hold, and the formulas for waits either hold or know to keep silent."""


ENGINES = Reader.SIMPY | Reader.RUST


class Key(NamedTuple):
    label: str
    help: str = ""
    unit: str = ""
    absent: str = ""
    """What it means to leave the key out."""
    names: Listing | None = None
    """The list whose names it holds, as its value or as its own keys."""
    main: bool = False
    """Whether it is among the few that are shown unasked."""
    also: str = ""
    """Other words that people try for it."""
    can_change: bool = False
    """Whether a setting may change it during a run."""
    known_to: Reader = Reader.NOBODY


_HEAD_COUNT = "people engineers developers devs reviewers testers runners workers staff count"
_HEAD_COUNT += " headcount capacity parallel concurrency agents size"

# By `Type.key`, after any other types in which it means the same.
# fmt: off
_KNOWN_TO_ALL = {
    "Station,Pool,Kind.name": Key("Name", "What it is called. No two may share a name.", main=True,
                                  also="title id"),
    "Station,Pool.role": Key("Each is called", "What one of them is called, such as reviewer.",
                             absent="server"),
    "Station,Pool.servers": Key("How many",
                                "How many people or machines work here at once, or unlimited.",
                                main=True, also=_HEAD_COUNT, can_change=True),
    "Station,Pool.hours": Key("Hours",
                              "When they work, each week. Work pauses outside these hours.",
                              absent="always", main=True,
                              also="shift shifts schedule working_hours when"),
    "Pool.holidays": Key("Holidays", "Whole days off. The model needs a start date.", absent="none",
                         also="vacation freeze days_off"),
    "Station,OwnValues.time": Key("Time", "The work of one visit. Leave out the waiting: the run "
                                  "adds that.", main=True,
                                  also="duration takes effort service service_time minutes",
                                  can_change=True),
    "Station,Pool.cost": Key("Prices", "What it costs, in any one currency.", also="price salary"),
    "Station,OwnValues.drop": Key("Drop chance",
                                  "The chance that a ticket is abandoned on leaving.",
                                  also="abandon cancel", can_change=True),
    "Station,Pool,Kind.assumed": Key("Assumed",
                                     "Its keys that are guesses. How sure names these first."),
    "Model.version": Key("Version", "Always 1."),
    "Model.name": Key("Name", "The model's title.", main=True, also="title team"),
    "Model.question": Key("Question", "What the model is meant to answer, in one line.",
                          also="description"),
    "Model.start": Key("Start", "The date on which the run begins.", absent="no date", main=True,
                       also="begin date"),
    "Model.horizon": Key("Horizon", "How long the run lasts.", main=True,
                         also="duration length days until end"),
    "Model.holidays": Key("Holidays", "Whole days off for all that has hours or departures. "
                          "The model needs a start date.", absent="none", main=True,
                          also="vacation freeze days_off"),
    "Model.arrivals": Key("Arrivals", "New tickets, which the kinds share.", main=True,
                          also="demand"),
    "Model.wip_limit": Key("WIP limit", "The most tickets that may be in progress at once.",
                           "tickets", "unlimited", main=True, also="wip", can_change=True),
    "Model.kinds": Key("Kinds", "Classes of tickets, such as features and bugs.",
                       also="types classes tickets"),
    "Model.pools": Key("Pools", "People or machines that several stations share.",
                       also="teams people resources"),
    "Model.stations": Key("Stations", "The steps that a ticket goes through, in order.",
                          also="steps stages pipeline"),
    "Model.initial": Key("Waiting at first", "Tickets that already wait when the run begins.",
                         "tickets", names="stations"),
    "Model.changes": Key("Changes", "Settings that take effect during the run.",
                         also="forks events"),
    "Change.at": Key("From", "When it takes effect: 7d, or a date.", also="when day from"),
    "Change.set": Key("Settings", "What changes, such as {review.servers: 2}."),
    "Arrivals,Kind.every": Key("Arrivals", "The time between arrivals. Or give a rate.", main=True,
                               also="gap interval", can_change=True),
    "Arrivals,Kind.rate": Key("Arrivals", "So many a day or a week, at random, such as 40 a week.",
                              also="per_day per_week frequency arrivals"),
    "Arrivals.hours": Key("Arrival hours", "When tickets arrive.", absent="always"),
    "Arrivals.backlog": Key("Endless backlog", "A ticket enters whenever the WIP limit allows."),
    "Kind.hours": Key("Arrival hours", "When its tickets arrive.", absent="always"),
    "Kind.share": Key("Share", "Its part of the model's arrivals, relative to other kinds'.",
                      main=True, also="weight percent"),
    "Kind.size": Key("Size", "Scales its time at stations where size matters.", "×", main=True,
                     also="points", can_change=True),
    "Kind.priority": Key("Priority", "A kind with a lower number is served first."),
    "Kind.role": Key("Each is called", "What one of those at once is called, such as agent."),
    "Kind.defects": Key("Defects", "Some of its deploys return later, as new tickets.",
                        also="bugs"),
    "Defects.chance": Key("Defect chance", "The chance that a deploy brings a defect.", main=True,
                          also="probability rate", can_change=True),
    "Defects.kind": Key("Defects return as", "The kind of the new ticket.", names="kinds"),
    "Defects.after": Key("Delay of defects", "The time from the deploy until the defect is found.",
                         can_change=True),
    "Station.pools": Key("Pools", "Shared people who work here, in place of its own.",
                         absent="its own people", names="pools", main=True,
                         also="team teams who by"),
    "Station.sized": Key("Time grows with size", "The power of size: 1 or true is in proportion."),
    "Station.rework": Key("Rework", "Sends some tickets back to this or an earlier station.",
                          main=True, also="retry fail fails failure failures reject loop"),
    "Station.batch": Key("Batch", "One server takes several tickets at once."),
    "Station.priority": Key("Priority", "Shared people go first to the lowest number."),
    "Station.only": Key("Visited by", "The kinds that stop here. Others pass by.",
                        absent="every kind", names="kinds", main=True, also="kinds kind for"),
    "Station.aside": Key("Aside, off the line", "Only tickets that are sent back come here."),
    "Station.delay": Key("Time includes waiting", "As in a fitted model. Servers stay unlimited."),
    "Station.guessed": Key("Effort is a guess", "A fit could not read it from the history."),
    "Station.by_kind": Key("By kind", "A kind's own time and chances here.", names="kinds"),
    "Station.departs": Key("Departures", "A release train: work starts only at these moments.",
                           absent="at once", main=True, also="train trains releases cadence"),
    "Station.order": Key("Served next", "Which ticket is served next, within a priority."),
    "Station.patience": Key("Patience", "A ticket that has waited this long here is dropped.",
                            absent="endless", also="timeout", can_change=True),
    "Rework,OwnRework.chance": Key("Rework chance", "The chance that a ticket is sent back.",
                                   main=True, also="probability rate percent", can_change=True),
    "Rework.to": Key("Sent back to", "This or an earlier station.", names="stations",
                     also="back station"),
    "Rework.effort": Key("Rework effort", "Scales the time of the next visit there.", "×"),
    "Rework.limit": Key("Rework limit", "A ticket that is sent back more often is dropped.",
                        "times", "none"),
    "OwnValues.rework": Key("Rework", "The kind's own chance of the station's rework."),
    "Batch.size": Key("Batch size", "The most tickets that go together.", "tickets", main=True),
    "Cost.per_server_hour": Key("Cost on duty", "The price of one server's hour on duty.", "/h"),
    "Cost.per_busy_hour": Key("Cost when busy", "The price of one server's busy hour.", "/h"),
    "Cost.per_visit": Key("Cost of a visit", "The price of one visit, such as an agent's tokens."),
}
_BEYOND_THEORY = {
    "Kind.max_size": Key("Largest size", "A larger ticket is split into pieces that fit.", "×",
                         "no cap", can_change=True),
    "Kind.at_once": Key("At once", "So many are always under way, such as one for each agent.",
                        main=True, also="agents count servers parallel concurrency",
                        can_change=True),
    "Kind.until": Key("Next starts at", "The next ticket starts when this one reaches the station.",
                      absent="its end", names="stations"),
    "Defects.sized": Key("Larger ones break more", "The chance is for size 1, and grows."),
    "Station.same_as": Key("Same person as at", "The ticket waits for whoever served it there.",
                           absent="anyone", names="stations"),
    "Station.interruptible": Key("Time to refocus", "More urgent work may interrupt this. "
                                 "Taking it up again costs this much.", absent="never interrupted"),
    "Rework.sized": Key("Larger ones return more", "The chance is for size 1, and grows."),
    "Rework.per_deploy": Key("Conflict chance",
                             "The added chance for each deploy that the ticket has missed.",
                             can_change=True),
}
# fmt: on

_KEYS = {
    (holder, name.partition(".")[2]): key._replace(known_to=readers)
    for readers, rows in ((ENGINES | Reader.THEORY, _KNOWN_TO_ALL), (ENGINES, _BEYOND_THEORY))
    for name, key in rows.items()
    for holder in name.partition(".")[0].split(",")
}


def key_of(part: type[Part], key: str) -> Key:
    return _KEYS.get((part.__name__, key)) or Key(key.replace("_", " ").capitalize())
