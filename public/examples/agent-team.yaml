# The inputs are illustrative, not measured.
#
# Each option is a few settings:
#   more agents       kinds.agent.at_once=16
#   a cap on size     kinds.agent.max_size=2
#   an AI first pass  first-pass.aside=false, review.rework.chance=0.1
#   a hire            pools.team.servers=13
version: 1
name: A team of twelve with agents
question: How many agents can twelve engineers take, and does a cap on size, an AI first review or a hire raise that most?
horizon: 56d
pools:
  - {name: team, servers: 12, hours: [mon-fri 09:00-17:00], role: engineer, cost: {per_server_hour: 90}}
kinds:
  - {name: feature, every: {exponential: 50m}, hours: [mon-fri 09:00-17:00], size: 2}
  # An agent starts its next change once this one is in CI, and until then waits for its person.
  - {name: agent, at_once: 6, until: ci, role: agent, size: {lognormal: {median: 2, p90: 6}}}
stations:
  - name: code
    only: [feature]
    pools: [team]
    same_as: code
    priority: 2
    interruptible: 10m
    time: {lognormal: {median: 2h, p90: 4h}}
  - {name: generate, only: [agent], servers: unlimited, sized: true, time: {exponential: 80m}, cost: {per_visit: 2}}
  - {name: steer, only: [agent], pools: [team], same_as: steer, priority: 1, time: {exponential: 10m}, rework: {chance: 0.6, to: generate}}
  - {name: ci, servers: unlimited, role: runner, time: 15m, cost: {per_busy_hour: 2}}
  - {name: first-pass, aside: true, servers: unlimited, time: 5m, cost: {per_visit: 1}, rework: {chance: 0.08, sized: true, to: code, effort: 0.25, limit: 2}}
  - name: review
    pools: [team]
    same_as: review
    priority: 1
    sized: 1.2
    time: {exponential: 12m}
    rework: {chance: 0.15, sized: true, per_deploy: 0.005, to: code, effort: 0.25, limit: 5}
