"""What a column can be for, and the roles and headers that several formats share."""

import re
from dataclasses import dataclass
from functools import lru_cache

KNOWN_HEADERS: set[str] = set()
"""The plain headers of every role of every format, by which a file's header row is told."""

STATED_ZONE = re.compile(
    r"(?:[(\[] *((?i:(?:utc|gmt)(?: ?[+-][\d:]+)?)|[A-Z]{1,2}[SDE]T|[A-Z]\w+/[A-Z]\w+) *[)\]]"
    r"|[ _]((?i:utc|gmt))|(?<=[a-z])(Utc|UTC))\s*$"
)
_NAMESPACE = re.compile(
    r"^(?:fields\.)?(?:System|Microsoft\.VSTS\.\w+)\.|^fields\.(\w+?)(?:\.name)?$"
)


def bare(header: str) -> str:
    """A header without a note such as (UTC), or the namespace that an API gives it."""
    return _NAMESPACE.sub(r"\1", STATED_ZONE.sub("", header))


@lru_cache(maxsize=4096)
def plain(header: str) -> str:
    """A bare header without its case, spaces or punctuation."""
    return re.sub(r"[\W_]+", "", bare(header)).casefold()


@dataclass(frozen=True)
class Role:
    meaning: str
    headers: str
    """The usual ones, best first and apart by spaces. The first is named when it is missing."""
    needed: bool = False
    by_tool: bool = True
    """Whether a known tool's own header for a role of this name fills it."""

    def __post_init__(self) -> None:
        KNOWN_HEADERS.update(self.plain_headers)

    @property
    def plain_headers(self) -> set[str]:
        return set(map(plain, self.headers.split()))


@dataclass(frozen=True, eq=False)
class Layout:
    """The columns of one format, and how to get a file that has them."""

    name: str
    title: str
    roles: dict[str, Role]
    advice: str
    """How to export every field, where the file's tool is not known."""
    command: str | None = None
    caps: tuple[int, ...] = ()
    """Numbers of rows at which an export stops."""
    grouped_by: str | None = None
    """The role that names a row's ticket, where a ticket has several rows."""

    @property
    def meanings(self) -> dict[str, str]:
        return {name: role.meaning for name, role in self.roles.items()}


CREATED = (
    "created_date created created_on created_time date_created creation_date "
    "opened opened_at opened_date open_date"
)
_KEYS = "Issue_key work_item_key vorgangsschlüssel clé_de_ticket clave_de_incidencia 課題キー"
RESOLUTION = Role(
    "whether it was done or abandoned",
    "Resolution state_reason close_reason closed_reason closure_reason resolution_name outcome",
)
STATUSES = "Status state status_name state_name current_status workflow_state bug_status"
_CATEGORY = Role(
    "whether its status is a finished one",
    "Status_Category current_status_category state_category state_type status_type "
    "is_completed is_done is_closed completed done closed",
)
UPDATED = Role(
    "when it was last edited",
    "Updated updated_at updated_on updated_date changed_date last_modified last_change_time",
)
FATE = {
    "dropped": Role(
        "when it was abandoned",
        "Cancelled canceled abandoned dropped discarded rejected withdrawn won't_do",
    ),
    "resolution": RESOLUTION,
    "status": Role("its status today", f"{STATUSES} list_name"),
    "category": _CATEGORY,
    "changed": Role(
        "when its status last changed",
        "Status_Category_Changed statuscategorychangedate state_change_date status_changed "
        "status_changed_at status_change_date state_changed_at state_since status_since",
    ),
    "updated": UPDATED,
}
ID = Role(
    "the ticket's name",
    f"{_KEYS} key id ticket ticket_id item_id work_item_id issue_id issue item story_id number",
)
KIND = Role(
    "the kind of ticket",
    "Type issue_type issueType.name work_item_type item_type work_type kind "
    "vorgangstyp type_de_ticket tipo_de_incidencia 課題タイプ",
)

ENDED = (
    "Resolved resolution_date resolved_date resolved_at finished_date finished_at finished "
    "completed_date completed_at completed done_date done closed_date closed_at closed "
    "erledigt résolu resuelta 解決日"
)
MERGED = "mergedAt merged_date pull_request.merged_at merged_on merge_date date_merged merged"
LINES = "additions insertions lines_added added_lines lines lines_changed changed_lines loc"
EPIC = Role(
    "its epic, milestone or project",
    "Epic epic_link custom_field_(epic_link) epic_key epic.key epic_id epic_name epic.title "
    "milestone milestone.title milestone.name project_milestone epic-verknüpfung エピックリンク",
)
SIZE = Role(
    "its size, in lines or points",
    "Size story_points custom_field_(story_points) story_point_estimate points estimate effort "
    f"custom_field_(story_point_estimate) weight {LINES}",
)
DETAILS = {
    "kind": KIND,
    "epic": EPIC,
    "parent": Role(
        "the ticket that it is part of",
        "Parent_key parent.identifier parent.number parent "
        "parent_id parent_issue parent_task parent.gid parent_issue_key übergeordnet 親 親課題キー",
    ),
    "size": SIZE,
    "started": Role(
        "when work on it started",
        "Started started_at started_on started_date date_started work_started actual_start "
        "in_progress in_progress_date activated_date",
    ),
}
