"""What an import understood: on one screen, or in full."""

from collections.abc import Sequence
from itertools import groupby

from flatout.errors import quoted
from flatout.experiments.forecast.ask import counted
from flatout.history.importing import DATE_ORDERS, FORMATS, Import
from flatout.history.importing.result import Source
from flatout.history.importing.tickets.filters import Filter
from flatout.history.importing.tickets.oddities import SET_ASIDE
from flatout.history.lead_times import Took, lead_times, working_hours
from flatout.log.metric_table import LEAD_TIME, describe

_FEW = 3
_MAIN_ROLES = ("created", "merged", "resolved", "done", "status", "time", "epic", "parent", "size")


def print_summary(imported: Import, *, in_full: bool) -> None:
    print(_opening(imported), end="\n\n")
    for _, alike in groupby(imported.files, lambda source: (source.format, source.columns)):
        _print_sources(list(alike), in_full=in_full)
    _print_counts(imported, in_full=in_full)
    _print_times(imported, in_full=in_full)
    if in_full:
        _print_statuses(imported)
        _print_reviewers(imported)
    caveats = list(imported.caveats.values())
    notes = sorted(imported.notes, key=lambda note: (note.action != "skipped", -len(note.rows)))
    skipped = [n for n in notes if n.action == "skipped" and not n.reason.startswith(SET_ASIDE)]
    shown = notes if in_full else skipped[:_FEW]
    remarks = [each for each in imported.remarks if each not in caveats]
    if said := [*(remarks if in_full else imported.warnings), *shown]:
        print("", *said, sep="\n")
    if caveats:
        print("\nWhat the export cannot show:", *caveats, sep="\n  ")
    if in_full:
        print(f"\n{len(imported.log):,} events, run hash {imported.log.hash}")
    else:
        print("\nAdd --all to see how each column, status and row was read.")


def _opening(imported: Import) -> str:
    counts, dates = imported.counts, imported.dates
    span = f" from {dates[0]} to {dates[1]}" if dates else ""
    text = (
        f"The history has {counted(counts.tickets, 'ticket')}{span}: {counts.done:,} done, "
        f"{counts.open:,} open and {counts.dropped:,} dropped."
    )
    if p85 := imported.log.metrics()[LEAD_TIME]:
        text += f" Of those done, 85% took at most {describe(LEAD_TIME).text(p85)}."
    return text


def _some(names: Sequence[str], most: int | None) -> str:
    more = len(names) - len(names[:most])
    return ", ".join(names[:most]) + f", and {more:,} more" * bool(more)


def _print_sources(sources: list[Source], *, in_full: bool) -> None:
    """Files with the same columns."""
    for source in (shown := sources if in_full else sources[:_FEW]):
        facts = [FORMATS[source.format].title, f"{source.rows:,} rows"]
        if source.tool:
            facts[0] = f"recognised as {source.tool} (--format {source.format})"
        if source.lists:
            facts[-1] += f" under {', '.join(source.lists)}"
        elif source.worksheet:
            facts[-1] += f" of worksheet {quoted(source.worksheet)}"
        if source.encoding and (in_full or source.encoding != "utf-8"):
            facts.append(
                f"encoding {source.encoding}" + " (--encoding)" * ("utf" not in source.encoding)
            )
        print(f"{source.name}: {', '.join(facts)}")
    if len(sources) > len(shown):
        print(f"and {len(sources) - len(shown):,} more files like them")
    columns = sources[0].columns
    if in_full:
        for role in sources[0].roles:
            headers = columns.get(role, "-")
            print(f"  {role:<11} {headers if isinstance(headers, str) else ', '.join(headers)}")
    elif main := [f"{role}={columns[role]}" for role in _MAIN_ROLES if role in columns]:
        print(f"  {', '.join(main)}")


def _print_counts(imported: Import, *, in_full: bool) -> None:
    counts, log = imported.counts, imported.log
    if imported.dates:
        order = f"; {DATE_ORDERS[imported.date_order]}" if imported.date_order else ""
        print(f"\nZone: {imported.zone}{order}")
    else:
        print(f"\nTimes: {imported.time_unit} from 0")
    print(f"Stations: {_some(log.header.stations, None if in_full else 8)}")
    print(f"Rows: {counts.read:,} read, {counts.used:,} used, {counts.skipped:,} skipped")
    if epics := len(log.details.epics):
        print(f"Epics: {epics:,}")
    choices = imported.choices
    chosen = [Filter.parse(each).sentence for each in choices.where]
    if chosen := chosen + ["sub-tasks in place of their stories"] * choices.sub_tasks:
        print(f"Counting: {'; '.join(chosen)}")
    if (ci := imported.ci) and ci.failure_share is not None:
        unit = "pushes" if ci.per == "push" else "runs"
        results = f"{ci.failures:,} {unit} failed, {ci.successes:,} passed"
        print(f"CI: {results}: {ci.failure_share:.0%} fail")


def _print_times(imported: Import, *, in_full: bool) -> None:
    rows = lead_times(imported.log)
    hidden = [] if in_full else [row for row in rows if row.by == "kind"][_FEW + 1 :]
    rows = [row for row in rows if row not in hidden]
    if not rows:
        return

    def label(row: Took) -> str:
        named = {"lead": "Lead time", "cycle": f"Cycle time, from {imported.start}"}
        return named.get(row.by, f"  {row.group}")[:40]

    rows.sort(key=lambda row: row.by == "cycle")
    width = max(len(label(row)) for row in rows)
    is_worked = rows[0].working_p50_hours is not None
    working = f"   working p50, p85 ({'; '.join(working_hours(imported.log))})" * is_worked
    print(f"\n{'In hours':<{width}} {'done':>7} {'p50':>8} {'p85':>8}{working}")
    for row in rows:
        hours = row.p50_hours, row.p85_hours, row.working_p50_hours, row.working_p85_hours
        cells = "".join(f" {each:>8,.1f}" for each in hours if each is not None)
        print(f"{label(row):<{width}} {row.done:>7,}{cells}")


def _print_statuses(imported: Import) -> None:
    groups: dict[tuple[str, str], list[str]] = {}
    for each in imported.statuses:
        guess = ", assumed" * (each.basis == "assumed")
        groups.setdefault((each.column, each.read_as), []).append(
            f"{each.value} ({each.rows:,}{guess})"
        )
    if groups:
        print("\nValues, as read; change one with --status VALUE=done, dropped or open:")
    for (column, outcome), values in sorted(groups.items()):
        print(f"  {column}, {outcome}: {', '.join(values)}")


def _print_reviewers(imported: Import) -> None:
    if imported.reviewers:
        print("\nReviewers; change one with --bot LOGIN or --human LOGIN:")
    for is_bot, label in ((False, "people"), (True, "bots, not counted")):
        found = [f"{r.login} ({r.reviews:,})" for r in imported.reviewers if r.is_bot == is_bot]
        if found:
            more = f", and {len(found) - 30:,} more in --json" if len(found) > 30 else ""
            print(f"  {label}: {', '.join(found[:30])}{more}")
