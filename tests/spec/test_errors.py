"""A wrong model gets one message with the line, the station, the bad value and the mend."""

import pytest

import flatout
from flatout import InputError
from flatout.spec.loading import example_text, parse_model
from tests.engines.worked import line

# Without the comment and the question, so that the cases' line numbers stay put.
FACTORY = "".join(
    line
    for line in example_text("factory").splitlines(keepends=True)
    if not line.startswith(("#", "question:"))
)
CODE_TIME = "{exponential: 45m}"
END = "{exponential: 30m}}\n"

# What is replaced, by what, and the parts of the message.
WRONG = [
    (
        "servers: 1",
        "severs: 1",
        'line 9, station "review", severs: unknown key; did you mean servers?',
    ),
    ("horizon:", "Horizon:", "Horizon: unknown key; did you mean horizon?"),
    (
        "to: code",
        "to: code, xyz: 1",
        'line 8, station "ci", rework.xyz: unknown key; choose from chance, to',
    ),
    (
        "servers: 1",
        "servers: 1, servers: 2",
        'line 9, station "review", servers: repeated key; keep one',
    ),
    (END, f"{END}horizon: 7d", "line 10, horizon: repeated key; keep one"),
    ("servers: 1, ", "", 'line 9, station "review", servers: missing; give a whole number'),
    ("time: 10m", "time: 10", 'line 8, station "ci", time: 10 has no unit; write 10m'),
    ("45m", "4.5", 'line 7, station "code", time: 4.5 has no unit; write 4.5m'),
    ("14d", "14 fortnights", "horizon: '14 fortnights' is not a duration|(s, m, h, d or w)"),
    ("14d", "1s" * 100 + "x", "horizon: |is not a duration"),
    ("14d", "0s", "horizon: 0s is out of range; give more than zero"),
    (
        "time: 10m",
        "time: -10m",
        "line 8, station \"ci\", time: '-10m' is negative; give a duration of zero",
    ),
    (
        "servers: 3",
        "servers: -3",
        'line 7, station "code", servers: -3 is not valid; give a whole number',
    ),
    ("servers: 3", "servers: 2.5", 'line 7, station "code", servers: 2.5|whole number'),
    ("servers: 3", "servers: true", 'line 7, station "code", servers: true|or unlimited'),
    ("servers: 3", "servers: .inf", 'line 7, station "code", servers: inf|or unlimited'),
    (
        "45m",
        ".inf",
        'line 7, station "code", time: inf is not a duration; give a number with a unit',
    ),
    (
        "45m",
        ".nan",
        'line 7, station "code", time: nan is not a duration; give a number with a unit',
    ),
    ("0.25", ".nan", 'line 8, station "ci", rework.chance: nan|from 0 to 1'),
    ("0.25", "NaN", "line 8, station \"ci\", rework.chance: 'NaN'|from 0 to 1"),
    ("0.25", "1e999", 'line 8, station "ci", rework.chance: inf|from 0 to 1'),
    (
        "0.25",
        "25",
        'line 8, station "ci", rework.chance: 25 is not valid; give a chance from 0 to 1',
    ),
    ("0.25", "-0.1", 'line 8, station "ci", rework.chance: -0.1|from 0 to 1'),
    ("0.25", "125%", "line 8, station \"ci\", rework.chance: '125%'|such as 0.25"),
    (
        "to: code",
        "to: cod",
        "line 8, station \"ci\", rework.to: 'cod' is an unknown station; did you mean code?",
    ),
    (
        "to: code",
        "to: review",
        "line 8, station \"ci\", rework.to: 'review' is a later station|code, ci",
    ),
    ("name: review", "name: ci", "line 9, station |, name: 'ci' is used twice|a name of its own"),
    ("name: review", "name: arrivals", "line 9, station |, name: 'arrivals'|choose another name"),
    ("name: review", 'name: "a\\e[2J"', "line 9, station |, name: 'a\\x1b[2J'|one line of text"),
    (
        CODE_TIME,
        "{exponental: 45m}",
        "line 7, station \"code\", time: |'exponental'; did you mean exponential?",
    ),
    (
        CODE_TIME,
        "{uniform: [9m, 1m]}",
        'line 7, station "code", time: [9m, 1m] is out of order|short to long',
    ),
    (
        CODE_TIME,
        "{triangular: [1m, 2m]}",
        "line 7, station \"code\", time: ['1m', '2m']|[10m, 15m, 40m]",
    ),
    (CODE_TIME, "{empirical: []}", 'line 7, station "code", time: []|write it as {empirical'),
    (
        CODE_TIME,
        "{lognormal: {median: 2h, p90: 1h}}",
        'line 7, station "code", time: median 2h and p90 1h',
    ),
    ("every: {exponential: 25m}", "backlog: true", "wip_limit: missing|such as wip_limit: 8"),
    (
        END,
        f"{END}initial: {{reveiw: 3}}",
        "initial: unknown station 'reveiw'; did you mean review?",
    ),
    (
        END,
        f"{END}changes: [{{at: 1d, set: {{cod.servers: 1}}}}]",
        "line 10, the change at 1d|'cod'|code?",
    ),
    ("version: 1", "version: 2", "version: 2 is newer|upgrade"),
    ("  every", "\tevery", "line 5|spaces, not tabs"),
    (FACTORY, '// ours\n{\n"horizon": "1d"}', "line 1|start a comment with #"),
    ("45m}}", "45m}", 'line 7, station "code": a { is never closed; add the missing }'),
    ("30m}}", "30m}", 'line 9, station "review": a { is never closed'),
    ("45m}}", "45m}}}", 'line 7, station "code": a } closes nothing'),
    ("name: Software", 'name: "Software', 'line 2: a " is never closed'),
    ("Software factory", "Us: why?", 'line 2: the name has a colon|as name: "Us: why?"'),
    ("Software factory", "[WIP] us", 'line 2: the name|as name: "[WIP] us"'),
    ("servers: 3,", "servers: 3", 'line 7, station "code": a comma is missing|before role'),
    ("servers: 3", "servers:3", 'line 7, station "code"|write `servers: 3`'),
    ("horizon: 14d", "horizon 14d", "line 3: a key needs a colon|horizon: 14d"),
    ("  - {name: ci", "   - {name: ci", 'line 8, station "ci"|start it with 2 spaces'),
    ("servers: 1", "people: 2", 'line 9, station "review", people|write `servers: 2` for 2 people'),
    ("time: 10m", "duration: 10m", "line 8|write `time: 10m`"),
    ("time: 10m", "time: 10m, chance: 1%", "line 8|belongs inside rework"),
    ("every: {exponential: 25m}", "every: 4 a day", "line 5|write `rate: 4 a day`"),
    (END, f"{END}servers: 2", "line 10|a key of a station; indent it"),
    (END, f"{END}  - name: qa, time: 1h", 'line 10, station "qa"|- {name: qa, time: 1h}'),
    (END, f"{END}wip_limit: 8\n  - name: qa\n    time: 1h", "line 11|move it up, under stations"),
    (
        END,
        f"{END}changes:\n  - {{at: 1d, set: {{ci.time: 1m}}}}\n  - {{name: qa, time: 1h}}",
        'line 12, "qa": this is a station, but it is listed under changes; move it under stations',
    ),
    ("14d", "!!python/object:os.system x", "line 3: the tag|remove it"),
    (END, f"{END}---\nname: Another", "several YAML documents; keep one"),
    (FACTORY, "# nothing", "the model is empty; give it a horizon"),
    (FACTORY, "[1, 2]", "the model: [1, 2] is not a mapping"),
    (FACTORY, '{"header": {}, "events": []}', "this is a log, not a model"),
]


@pytest.mark.parametrize(("old", "new", "parts"), WRONG, ids=[case[2][:50] for case in WRONG])
def test_a_wrong_model_gets_one_line_with_the_place_the_value_and_the_mend(old, new, parts):
    with pytest.raises(InputError) as error:
        parse_model(FACTORY.replace(old, new))
    assert str(error.value).isprintable()
    for part in parts.split("|"):
        assert part in str(error.value)


def test_a_file_is_named_in_its_errors(tmp_path):
    (tmp_path / "team.yaml").write_text(FACTORY.replace("14d", "14"))
    with pytest.raises(InputError, match=r"team\.yaml: line 3, horizon: 14 has no unit"):
        flatout.load(tmp_path / "team.yaml")
    with pytest.raises(InputError, match=r"cannot read .*absent\.yaml: No such file"):
        flatout.load(tmp_path / "absent.yaml")
    with pytest.raises(InputError, match="no file or example 'factroy'; did you mean factory"):
        flatout.load("factroy")


@pytest.mark.parametrize(
    ("model", "most", "words"),
    [
        (lambda n: line(*((f"s{i}", 1, "1m") for i in range(n))), 64, "65 are too many.* 64"),
        (lambda n: line(("a", n, "1m")), 10_000, "servers: 10001 .* 0 to 10,000"),
        (lambda n: line(("a", 1, "1m"), horizon=f"{n}d"), 3653, "3654d .* at most 10 years"),
    ],
    ids=["stations", "servers", "horizon"],
)
def test_a_limit_allows_its_own_value_and_refuses_the_next(model, most, words):
    assert flatout.load(model(most)).stations
    with pytest.raises(InputError, match=words):
        flatout.load(model(most + 1))


@pytest.mark.parametrize("padding", [1_000_000, 5_000_000])
def test_a_file_over_a_megabyte_is_refused(padding, tmp_path):
    (tmp_path / "big.yaml").write_text(FACTORY + "#" * padding)
    with pytest.raises(InputError, match="over the limit of 1 MB"):
        flatout.load(tmp_path / "big.yaml")


def test_aliases_count_towards_the_megabyte():
    levels = (f"a{n + 1}: &a{n + 1} [{', '.join([f'*a{n}'] * 9)}]" for n in range(12))
    with pytest.raises(InputError, match="1 MB once its aliases are expanded"):
        parse_model("\n".join(["a0: &a0 [1m]", *levels]))


@pytest.mark.parametrize("depth", [14, 100_000])
def test_deep_nesting_is_refused(depth):
    with pytest.raises(InputError, match=r"nested over 12 deep|nesting depth"):
        parse_model("[" * depth + "]" * depth)
