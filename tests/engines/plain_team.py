"""A team with agents in plain SimPy, written from the keys' meanings and not from any engine.

It has its own clock, in minutes, and its own random numbers, so it agrees only on average.
"""

import math
import random
from dataclasses import dataclass, field
from operator import attrgetter

import simpy

DAY, WEEK, OPENS, SHIFT = 1440, 10_080, 540, 480
MODEL = """
pools: [{name: team, servers: 12, hours: [mon-fri 09:00-17:00], role: engineer}]
horizon: 56d
kinds:
  - {name: feature, every: {exponential: 80m}, hours: [mon-fri 09:00-17:00]}
  - {name: agent, at_once: 6, until: ci, role: agent, size: {lognormal: {median: 2, p90: 6}}}
stations:
  - {name: code, only: [feature], pools: [team], same_as: code, priority: 2, interruptible: 10m,
     time: {exponential: 3h}}
  - {name: generate, only: [agent], servers: unlimited, sized: true, time: {exponential: 15m},
     cost: {per_visit: 2}}
  - {name: steer, only: [agent], pools: [team], same_as: steer, time: 8m,
     rework: {chance: 0.6, to: generate}}
  - {name: ci, servers: unlimited, time: 15m}
  - {name: review, pools: [team], same_as: review, sized: 1.2, time: {exponential: 20m},
     rework: {chance: 0.2, sized: true, per_deploy: 1%, to: code}}
"""
URGENT_FIRST = ("review", "steer", "code")


def worked_by(t):
    """The minutes of office hours before `t`."""
    weeks, rest = divmod(t, WEEK)
    day, minute = divmod(rest, DAY)
    today = min(max(minute - OPENS, 0), SHIFT) if day < 5 else 0
    return (5 * weeks + min(day, 5)) * SHIFT + today


def when_worked(minutes):
    days, minute = divmod(minutes, SHIFT)
    return days // 5 * WEEK + days % 5 * DAY + OPENS + minute


def is_open(t):
    return t % WEEK < 5 * DAY and OPENS <= t % DAY < OPENS + SHIFT


@dataclass(eq=False)
class Job:
    station: str
    minutes: float
    person: int | None
    done: simpy.Event
    rank: float
    """Lowest first: by station, and there, work that was set aside."""


@dataclass
class Team:
    agents: int
    seed: int
    waiting: list = field(default_factory=list)
    doing: dict = field(default_factory=dict)
    leads: dict = field(default_factory=lambda: {"feature": [], "agent": []})
    deploys: int = 0
    interruptions: int = 0
    tokens: float = 0
    busy: float = 0

    def run(self, days):
        self.env, self.luck = simpy.Environment(), random.Random(self.seed)
        self.env.process(self.features())
        self.env.process(self.mornings())
        for _ in range(self.agents):
            self.env.process(self.agent_ticket())
        self.env.run(until=days * DAY)
        return self

    def mornings(self):
        while True:
            yield self.env.timeout((OPENS - self.env.now) % DAY or DAY)
            self.hand_out()

    def hand_out(self):
        if not is_open(self.env.now):
            return
        self.waiting.sort(key=attrgetter("rank"))
        takers = {job.person for job in self.waiting}
        for person in range(12):
            if (
                person not in self.doing
                and takers & {None, person}
                and (job := self.next_for(person))
            ):
                self.begin(person, job)
        for job in [each for each in self.waiting if each.station != "code"]:
            for person in range(12) if job.person is None else [job.person]:
                if person in self.doing and self.doing[person][0].station == "code":
                    self.doing[person][1].interrupt()
                    self.begin(person, job)
                    break

    def next_for(self, person):
        return next((job for job in self.waiting if job.person in (None, person)), None)

    def begin(self, person, job):
        self.waiting.remove(job)
        job.person = person
        self.doing[person] = job, self.env.process(self.work(person, job))

    def work(self, person, job):
        began = worked_by(self.env.now)
        try:
            yield self.env.timeout(when_worked(began + job.minutes) - self.env.now)
        except simpy.Interrupt:
            spent = worked_by(self.env.now) - began
            self.busy += spent
            self.interruptions += 1
            job.minutes, job.rank = job.minutes - spent + 10, URGENT_FIRST.index("code") - 0.5
            self.waiting.append(job)
            return
        self.busy += job.minutes
        del self.doing[person]
        job.done.succeed()
        # The ticket moves on first, so that its person can be the one to take it further.
        yield self.env.timeout(0)
        self.hand_out()

    def served(self, station, minutes, people):
        rank = URGENT_FIRST.index(station)
        job = Job(station, minutes, people.get(station), self.env.event(), rank)
        self.waiting.append(job)
        self.hand_out()
        yield job.done
        people[station] = job.person

    def features(self):
        while True:
            due = worked_by(self.env.now) + self.luck.expovariate(1 / 80)
            yield self.env.timeout(when_worked(due) - self.env.now)
            self.env.process(self.feature_ticket())

    def feature_ticket(self):
        arrived, people = self.env.now, {}
        while True:
            yield from self.served("code", self.luck.expovariate(1 / 180), people)
            if (yield from self.is_accepted(1, self.deploys, people)):
                return self.deploy("feature", arrived)

    def agent_ticket(self):
        arrived, people, is_first = self.env.now, {}, True
        size = self.luck.lognormvariate(math.log(2), math.log(3) / 1.28155)
        while True:
            while True:
                self.tokens += 2 * size
                yield self.env.timeout(size * self.luck.expovariate(1 / 15))
                deploys_then = self.deploys
                yield from self.served("steer", 8, people)
                if self.luck.random() >= 0.6:
                    break
            if is_first:
                is_first = False
                self.env.process(self.agent_ticket())
            if (yield from self.is_accepted(size, deploys_then, people)):
                return self.deploy("agent", arrived)

    def is_accepted(self, size, deploys_then, people):
        yield self.env.timeout(15)
        yield from self.served("review", size**1.2 * self.luck.expovariate(1 / 20), people)
        return self.luck.random() < 0.8**size * 0.99 ** (self.deploys - deploys_then)

    def deploy(self, kind, arrived):
        self.deploys += 1
        self.leads[kind].append(self.env.now - arrived)
