import gzip
import html
import json
import re
from pathlib import Path

import pytest

import flatout
from tests.support.made_up import epics_export, team


@pytest.fixture
def log(cli):
    made = team(1, 40, abandoned=0.3, faster=(140, 0.3))
    flatout.save_log(made, "team.json")
    return made


def test_a_forecast_of_a_history_is_the_librarys_however_the_log_was_saved(cli, log):
    expected = flatout.forecast(log, by="2024-11-30", now="2024-09-02", share=0.5).to_data()
    text = Path("team.json").read_text()
    Path("packed.gz").write_bytes(gzip.compress(text.encode()))
    Path("wide.json").write_text(json.dumps(json.loads(text), indent=2), encoding="utf-16")
    for name in ("team.json", "packed.gz", "wide.json"):
        asked = f"forecast {name} --by 2024-11-30 --now 2024-09-02 --share 50% --json"
        assert cli(asked).json == expected


def test_it_prints_the_sentence_its_record_and_the_tickets_at_risk(cli, log):
    found, out = (
        flatout.forecast(log, tickets=30),
        cli("forecast team.json --tickets 30 -o o.csv").out,
    )
    assert out.startswith(found.verdict)
    assert found.record.verdict in out
    assert "counts any ticket" in out
    assert len(Path("o.csv").read_text().splitlines()) == len(found.open) + 1


def test_a_setting_changes_a_models_forecast_and_is_refused_for_a_log(cli):
    one, two = (
        cli(f"forecast factory --by 3d --runs 19 --set review.servers={n} --json").json
        for n in (1, 2)
    )
    assert two["quantiles"]["0.5"] > one["quantiles"]["0.5"] + 15
    refused = cli("forecast log.json --by 3d --set review.servers=2")
    assert refused.code == 2
    assert "flatout fit" in refused.err


def test_stats_measures_a_period_and_compares_its_two_parts(cli, log):
    period = cli("stats team.json --from 2024-03-04 --to 2024-08-04 --json").json
    assert period["period"] == {"from": "2024-03-04", "to": "2024-08-04", "days": 154}
    asked = "stats team.json --from 2024-03-04 --to 2024-08-04 --split 2024-05-20"
    both = cli(f"{asked} --json").json
    assert both["metrics"] == period["metrics"]
    assert both["difference"]["lead_time_p85_hours"]["ci95"][1] < 0
    assert cli(asked).out.startswith("In the 11 weeks from 20 May 2024 against the 11 weeks before")
    assert "outside the log" in cli("stats team.json --to 2023-01-01").err
    assert cli("stats team.json --from 1w --warmup 1d").code == 2


def test_the_weeks_report_is_one_file_that_loads_nothing(cli):
    Path("board.csv").write_bytes(epics_export(0, 40))
    cli("import board.csv -o board.json")
    data = cli("report board.json --by 3m -o week.html --json").json
    assert data["forecast"] == cli("forecast board.json --by 3m --json").json
    page = html.unescape(Path("week.html").read_text())
    first = data["forecast"]["epics"][0]["epic"]
    said = [data[part]["verdict"] for part in ("forecast", "last_week")]
    said += [data["forecast"][part]["verdict"] for part in ("record", "epics_record")]
    said += ["<h1>board.json", "from 1 January 2024 to", f"Burn-up of {first}", "What to chase"]
    assert [text for text in [*said, "half took up to"] if text not in page] == []
    assert "default-src 'none'" in page
    assert not re.search("<script|<link|<button| src=| style=", page)
    assert "flatout fit" in cli("report board.json --option review.servers=2").err
    assert "a history's report" in cli("report factory --by 4w").err
    assert cli(f"forecast board.json --epic {first}").out.count(first) >= 2


def test_a_look_back_prints_and_saves_what_came(cli, log):
    out = cli("forecast team.json --now 2024-05-20 --by 2w --share 50 -o o.csv").out
    assert out.startswith("As of 20 May 2024 with 50% of the effort, the forecast is")
    assert "What came:" in out
    assert "done in time" in Path("o.csv").read_text()
