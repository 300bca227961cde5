"""Some files, the reader's choices about them, and what importing them gives."""

from dataclasses import dataclass, field, replace

from flatout import InputError, import_history, limits
from flatout.history.importing import Import, MissingFieldsError, MissingLibraryError
from flatout.history.importing.formats import FORMATS, RUNS
from flatout.history.importing.tickets.filters import Filter
from flatout.log.details import Choices

Fields = list[tuple[str, str]]
"""A form's names and values."""
File = tuple[str, bytes]

COLUMN, STATUS, LOGIN = "column:", "status:", "login:"
NEW_FILTER, WHERE, TYPED, EXCLUDES = "filter", "where:", "typed:", "excludes:"
_PLAIN = ("format", "date_order", "zone", "time_unit", "worksheet", "encoding", "start")


@dataclass(frozen=True)
class Layout:
    """One table's columns, as the reader may change them."""

    file: str
    prefix: str
    """What `import_history` wants before a role of this table."""
    headers: list[str]
    columns: dict[str, str | list[str]]
    roles: dict[str, str]
    missing: list[str]


@dataclass(frozen=True)
class Reading:
    """It never changes, so a choice that fails costs nothing."""

    files: list[File]
    options: dict[str, str] = field(default_factory=dict)
    """By the name of their controls."""
    columns: dict[str, str | list[str]] = field(default_factory=dict)
    filters: tuple[Filter, ...] = ()
    """One with no values is still being chosen."""
    sample_title: str = ""
    found: Import | None = None
    refusal: InputError | None = None
    layouts: list[Layout] = field(default_factory=list)
    """The last that were known, so that a choice which fails can be taken back."""
    like: str = ""
    """The history whose choices it took over."""
    remark: str = ""

    @classmethod
    def with_choices(cls, files: list[File], choices: Choices) -> "Reading":
        options = {name: getattr(choices, name) for name in _PLAIN}
        options |= {"sub_tasks": "yes" * choices.sub_tasks, "keep_odd": "yes" * choices.keep_odd}
        options["hours"] = "; ".join(choices.hours)
        options["agent_prefixes"] = ", ".join(choices.agent_prefixes)
        options |= {STATUS + value: meaning for value, meaning in choices.statuses.items()}
        options |= {LOGIN + login: kind for login, kind in choices.logins.items()}
        options = {name: text for name, text in options.items() if text}
        return cls(files, options, dict(choices.columns), tuple(map(Filter.parse, choices.where)))

    @property
    def has_choices(self) -> bool:
        return bool(self.options.keys() - {"zone"} or self.columns or self._where)

    @property
    def _where(self) -> list[str]:
        return [str(each) for each in self.filters if each.values]

    @property
    def title(self) -> str:
        return self.sample_title or ", ".join(name for name, _ in self.files)

    def read(self) -> "Reading":
        """With what was `found`, or else the `refusal`. Raises if a library must be fetched."""
        try:
            found = self._imported()
        except MissingLibraryError:
            raise
        except InputError as error:
            layouts = [_lacking(error)] if isinstance(error, MissingFieldsError) else self.layouts
            return replace(self, found=None, refusal=error.with_traceback(None), layouts=layouts)
        firsts = {source.format: source for source in reversed(found.files)}
        layouts = [
            Layout(
                each.name,
                _prefix(name, name != found.format),
                each.headers,
                each.columns,
                each.roles,
                [],
            )
            for name, each in reversed(firsts.items())
        ]
        return replace(self, found=found, refusal=None, layouts=layouts)

    def choosing(self, fields: Fields, changed: str) -> "Reading":
        """Only the control that changed is a choice: the others show what was found."""
        values = [value for name, value in fields if name == changed]
        if changed == NEW_FILTER:
            return replace(self, filters=(*self.filters, *(Filter(v, ()) for v in values if v)))
        if changed.startswith((WHERE, TYPED, EXCLUDES)):
            return replace(self, filters=tuple(_changed(f, changed, values) for f in self.filters))
        if changed.startswith(COLUMN):
            role = changed.removeprefix(COLUMN)
            header = list(filter(None, values)) if role == "stages" else values[0]
            return replace(self, columns=self.columns | {role: header})
        options = {
            name: text for name, text in (self.options | {changed: values[0]}).items() if text
        }
        if changed in ("format", "worksheet", "encoding"):  # the headers are then others
            return replace(self, options=options, columns={}, filters=(), layouts=[])
        return replace(self, options=options)

    def without_filter(self, position: int) -> "Reading":
        return replace(self, filters=self.filters[:position] + self.filters[position + 1 :])

    def read_after(self, before: "Reading") -> "Reading":
        """Opening a filter changes no ticket, and a large file is slow to read again."""
        now, then = ((each.options, each.columns, each._where) for each in (self, before))
        return self if now == then and self.filters != before.filters else self.read()

    def _imported(self) -> Import:
        option = self.options.get
        agents, bots = (self._listed(name) for name in ("agents", "bots"))
        found = import_history(
            *self.files,
            format=option("format"),
            columns=self.columns,
            date_order=option("date_order"),
            zone=option("zone"),
            time_unit=option("time_unit"),
            worksheet=option("worksheet"),
            encoding=option("encoding"),
            statuses=self._under(STATUS),
            logins=dict.fromkeys(agents, "agent") | dict.fromkeys(bots, "bot") | self._under(LOGIN),
            agent_prefixes=self._listed("agent_prefixes"),
            where=self._where,
            sub_tasks=bool(option("sub_tasks")),
            start=option("start"),
            hours=[option("hours", "")] if option("hours") else (),
            keep_odd=bool(option("keep_odd")),
            max_bytes=limits.IMPORT_BYTES_IN_PAGE,
        )
        if len(found.log) > limits.EVENTS_IN_PAGE:
            raise InputError(
                f"this history has {len(found.log):,} events, and the page takes "
                f"{limits.EVENTS_IN_PAGE:,}; export a shorter period, or use flatout import"
            )
        return found

    def _listed(self, name: str) -> list[str]:
        return self.options.get(name, "").replace(",", " ").split()

    def _under(self, prefix: str) -> dict[str, str]:
        options = self.options.items()
        return {
            name.removeprefix(prefix): text for name, text in options if name.startswith(prefix)
        }


def _changed(rule: Filter, control: str, values: list[str]) -> Filter:
    if control == WHERE + rule.column:
        return replace(rule, values=tuple(values))
    if control == TYPED + rule.column:
        return replace(
            rule, values=Filter.parse(f"_={values[0]}").values if values[0].strip() else ()
        )
    return replace(rule, excludes=bool(values[0])) if control == EXCLUDES + rule.column else rule


def _lacking(error: MissingFieldsError) -> Layout:
    prefix = _prefix(error.format, is_joined=False)
    return Layout(error.file, prefix, error.headers, error.columns, error.roles, error.missing)


def _prefix(format_name: str, is_joined: bool) -> str:
    """Runs keep theirs when alone, since pull requests may be dropped beside them later."""
    return FORMATS[format_name].prefix if is_joined or format_name == RUNS.name else ""
