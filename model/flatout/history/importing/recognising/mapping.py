"""Which of a table's columns fills each role of a format."""

from collections.abc import Mapping as AnyMapping
from collections.abc import Sequence
from dataclasses import dataclass, field

from flatout.errors import InputError, quoted, suggestion
from flatout.history.importing.recognising.survey import Survey
from flatout.history.importing.result import Mapping
from flatout.history.importing.roles import Layout, plain
from flatout.history.importing.table import FileTable

Chosen = AnyMapping[str, str | Sequence[str] | None]
"""The user's header for each role; None or "" leaves a role empty."""

# These only describe a ticket, so their columns may fill another role too.
_SHARING = ("started", "epic", "parent", "size")


@dataclass
class Draft:
    """A table as one format would read it: by the usual headers, and by the user's choices."""

    survey: Survey
    layout: Layout
    chosen: Chosen
    mapping: Mapping = field(init=False)
    given: Mapping = field(default_factory=dict)
    """The choices, once `take_choices` has found their columns."""
    excused: set[str] = field(default_factory=set)
    """Needed roles that this table can do without."""
    wanted: list[str] = field(default_factory=list)
    """Roles that this table needs, though the format does not always."""
    doubted: list[str] = field(default_factory=list)
    """The columns that may be the ending, where the evidence does not choose."""
    is_joined: bool = False

    def __post_init__(self) -> None:
        self.mapping = self.survey.usual(self.layout.roles)

    def has(self, *roles: str) -> bool:
        return all(self.chosen.get(role) or self.mapping.get(role) for role in roles)

    @property
    def is_of_tool(self) -> bool:
        """Whether the table's tool is known to export this format."""
        return self.survey.tool is not None and self.survey.tool.format == self.layout.name

    @property
    def taken(self) -> list[str]:
        """The headers that the user has given to a role, and that no other may have."""
        given = [value for role, value in self.given.items() if role not in _SHARING]
        return [h for value in given for h in ([value] if isinstance(value, str) else value)]

    def take_choices(self) -> None:
        for role in self.chosen:
            if role not in self.layout.roles:
                mend = suggestion(role, self.layout.roles)
                title = self.layout.title
                raise InputError(f"columns: {quoted(role)} is no role of {title}; {mend}")
        table = self.survey.table
        self.given = {role: _found(table, role, value) for role, value in self.chosen.items()}
        usual = {role: each for role, each in self.mapping.items() if each not in self.taken}
        self.mapping = usual | self.given

    def filled(self) -> Mapping:
        return {role: self.mapping[role] for role in self.layout.roles if self.mapping.get(role)}

    def missing(self) -> list[str]:
        return [
            name
            for name, role in self.layout.roles.items()
            if (role.needed or name in self.wanted)
            and not (self.mapping.get(name) or name in self.excused)
        ]


def _found(table: FileTable, role: str, value: str | Sequence[str] | None) -> str | list[str]:
    if not value:
        return ""
    if role == "stages":
        is_listed = isinstance(value, str) and value not in table.headers
        names = (value.split(",") if is_listed else [value]) if isinstance(value, str) else value
        return list(dict.fromkeys(_header(table, role, name) for name in names))
    if not isinstance(value, str):
        if len(value) > 1:
            raise InputError(f"columns: {role} takes one column, not {len(value)}")
        value = value[0]
    return _header(table, role, value)


def _header(table: FileTable, role: str, name: str) -> str:
    matches = [header for header in table.headers if plain(header) == plain(name)]
    if name in table.headers or matches:
        return name if name in table.headers else matches[0]
    mend = suggestion(name, table.headers[:100])
    raise InputError(f"{table.file}: there is no column {quoted(name)} for {role}; {mend}")
