"""Each known tool's export, as data. Headers are apart by spaces, with _ for a space in one."""

from dataclasses import dataclass, field

from flatout.history.importing.roles import plain


@dataclass(frozen=True)
class Tool:
    name: str
    marks: tuple[str, ...]
    """The export has all the headers of one of these."""
    advice: str
    """How to get an export with every field."""
    format: str | None = None
    """None where its dates may be several stages."""
    columns: dict[str, str] = field(default_factory=dict)
    """Its headers for a role, where they are not among the format's usual ones."""
    ignored: tuple[str, ...] = ()
    """Roles that it does not have, whatever a team calls its own fields."""
    reasons: str = ""
    """Headers beside the resolution's that may say why a ticket was dropped."""
    planned: str = ""
    """Dates that look like stages and are not."""
    statuses: dict[str, str] = field(default_factory=dict)
    """Where it means something unusual by one."""
    caps: tuple[int, ...] = ()
    """Numbers of rows at which an export stops."""
    epics: tuple[str, ...] = ()
    """Its types that hold stories, beside Epic."""
    sub_tasks: tuple[str, ...] = ()
    """Its types that are parts of stories, though their names do not say so."""


_JIRA_ROLES = ("id", "kind", "status", "resolution", "created", "resolved", "category", "changed")
# Jira's CSV is in its user's language.
_JIRA_LANGUAGES = """
    Issue_key Issue_Type Status Resolution Created Resolved Status_Category
        Status_Category_Changed;
    Work_item_key Work_type Status Resolution Created Resolved Status_Category -;
    Vorgangsschlüssel Vorgangstyp Status Lösung Erstellt Erledigt Statuskategorie
        Statuskategorie_geändert;
    Clé_de_ticket Type_de_ticket État Résolution Création Résolu Catégorie_d'état
        Catégorie_d'état_modifiée;
    Clave_de_incidencia Tipo_de_Incidencia Estado Resolución Creada Resuelta Categoría_de_estado
        Categoría_de_estado_modificada;
    Chave_da_item Tipo_de_item Status Resolução Criado Resolvido Categoria_do_status
        Categoria_do_status_alterada;
    Chave_do_item Tipo_de_item Situação Resolução Criado Resolvido - -;
    Chiave_ticket Tipo_ticket Stato Risoluzione Creato Risolto Categoria_stato -;
    Issuecode Issuetype Status Oplossing Aangemaakt Opgelost Statuscategorie -;
    Ärendenyckel Ärendetyp Status Lösning Skapad Löst Statuskategori -;
    Klucz_zgłoszenia Typ_zgłoszenia Status Rozwiązanie Utworzono Rozwiązane Kategoria_statusu -;
    Ключ_проблемы Тип_задачи Статус Решение Создано Дата_решения Категория_статуса -;
    Ключ_задачи Тип_задачи Статус Резолюция Создано Решено - -;
    課題キー 課題タイプ ステータス 解決状況 作成日 解決日 ステータスカテゴリ -;
    问题关键字 问题类型 状态 解决结果 创建日期 已解决 状态类别 -;
    이슈_키 이슈_유형 상태 해결책 만듦 해결됨 상태_범주 -
"""
_JIRA_HEADERS = [
    dict(zip(_JIRA_ROLES, each.split(), strict=True)) for each in _JIRA_LANGUAGES.split(";")
]
JIRA_COLUMNS = {
    role: " ".join(each[role] for each in _JIRA_HEADERS if each[role] != "-")
    for role in _JIRA_ROLES
}
_JIRA_ADVICE = "in Jira's issue search, choose Export, then CSV (all fields)"
_GH_ISSUE_LIST = (
    "gh issue list --state all --limit 10000 --json number,state,stateReason,createdAt,closedAt"
)

TOOLS = (
    Tool(
        "Jira",
        tuple(f"{each['id']} {each['created']} {each['resolved']}" for each in _JIRA_HEADERS),
        _JIRA_ADVICE,
        "jira",
        JIRA_COLUMNS,
    ),
    Tool(
        "Jira's REST API",
        (
            "key created resolutiondate",
            "key created statuscategorychangedate",
            "key changelog.histories",
            "key self created",
        ),
        "ask Jira's search for the fields created, resolutiondate, status, resolution and "
        "issuetype, with expand=changelog",
        "jira",
        caps=(50, 100),
    ),
    Tool(  # without Resolved, other dates may be stages
        "Jira",
        tuple(f"{each['id']} {each['created']}" for each in _JIRA_HEADERS),
        _JIRA_ADVICE,
        columns=JIRA_COLUMNS,
        planned="Start_date",
    ),
    Tool(
        "Linear",
        (
            "created triaged completed canceled",
            "cycle_number created completed",
            "identifier createdAt",
        ),
        "ask Linear's API for completedAt, canceledAt and stateHistory, or in its settings choose "
        "Import / Export, then Export CSV",
        columns={
            "id": "identifier",
            "status": "state.name",
            "category": "state.type",
            "epic": "Project project.name",
        },
        planned="Archived archivedAt autoArchivedAt autoClosedAt addedToCycleAt addedToProjectAt "
        "addedToTeamAt",
        caps=(250, 2000),
    ),
    Tool(
        "Azure Repos",
        ("pullRequestId creationDate",),
        "run `az repos pr list --status all`",
        "github",
        {"id": "pullRequestId", "branch": "sourceRefName", "author": "createdBy.uniqueName"},
        statuses={"completed": "done"},
        caps=(101,),
    ),
    Tool(
        "Azure DevOps",
        ("Work_Item_Type State", "Work_Item_Type Created_Date"),
        "add Created Date, Closed Date, State and State Change Date to the query's columns",
        columns={"resolution": "Resolved_Reason Reason"},
        reasons="Reason",
        planned="Start_Date Finish_Date Authorized_Date Revised_Date",
        statuses={"resolved": "open", "approved": "open", "design": "open"},
        caps=(200, 20_000),
        epics=("feature",),
        sub_tasks=("task",),
    ),
    Tool(
        "GitLab merge requests",
        ("iid source_branch", "MR_IID source_branch", "MR_ID source_branch"),
        "save `glab api --paginate projects/:id/merge_requests`, since GitLab's CSV may lack the "
        "dates of merging and closing",
        "github",
        {"id": "iid MR_IID MR_ID", "author": "author.username Author_Username"},
        caps=(20, 100),
    ),
    Tool(
        "GitLab issues",
        (
            "Issue_ID Author_Username Created_At",
            "IID Author_Username Created_At",
            "iid project_id created_at",
        ),
        "in GitLab's list of issues, choose All, then Export as CSV",
        "jira",
        caps=(20, 100),
    ),
    Tool(
        "Shortcut",
        ("is_completed moved_at", "story_type completed_at"),
        "on Shortcut's Stories page, choose Export as CSV",
        planned="started_at_override completed_at_override",
    ),
    Tool(
        "Asana",
        ("Task_ID Created_At Section/Column", "Task_ID Created_At Last_Modified", "gid created_at"),
        "in the project's menu in Asana, choose Export, then CSV",
        columns={"id": "Task_ID gid"},
        ignored=("status",),
        planned="Start_Date start_on start_at assigned_at",
    ),
    Tool(
        "Trello",
        ("Card_ID List_Name",),
        "export the cards' moves between lists, with a row for each, since Trello's CSV does not "
        "say when a card was done",
        planned="Start_Date",
    ),
    Tool(
        "GitHub issues",
        ("number stateReason",),
        f"run `{_GH_ISSUE_LIST}`",
        "jira",
        {"id": "number"},
        caps=(30, 100),
    ),
    Tool(
        "Bugzilla",
        ("creation_time is_open", "creation_time resolution", "Bug_ID Opened", "bug_id opendate"),
        "add the column Last Resolved (cf_last_resolved), since Changed is only the last edit",
        "jira",
        {
            "id": "Bug_ID",
            "created": "creation_time opendate creation_ts",
            "resolved": "cf_last_resolved Last_Resolved",
        },
        caps=(500, 10_000),
    ),
    Tool(
        "Gerrit",
        ("_number project branch created", "_number change_id created"),
        "query /changes/ for status:merged and status:abandoned too; the first have `submitted`",
        "github",
        {"id": "_number", "merged": "submitted", "author": "owner.username owner.name"},
        ignored=("branch",),  # it is the one merged into
        caps=(25, 500),
    ),
    Tool(
        "Bitbucket issues",
        ("kind created_on updated_on", "kind created_on reporter"),
        "in the repository's settings, export the issues, and give the whole db-2.0.json, whose "
        "`logs` say when each was resolved",
        "jira",
        ignored=("epic",),
    ),
    Tool(
        "Bitbucket pull requests",
        ("created_on close_source_branch",),
        "ask Bitbucket for every state, with `fields=%2Bvalues.closed_on`",
        "github",
        {"author": "author.nickname"},
        statuses={"merged": "done"},
    ),
    Tool(
        "Redmine",
        ("Tracker Subject Created", "tracker.name created_on", "done_ratio created_on"),
        "in Redmine's list of issues, choose any status, then CSV with all columns, for Closed",
        "jira",
        {"kind": "Tracker tracker.name", "epic": "Target_version fixed_version.name"},
        caps=(25, 100, 500),
    ),
)
_MARKS = [(tool, set(map(plain, mark.split()))) for tool in TOOLS for mark in tool.marks]
_OF_PULLS = {"mergedat", "pullrequestmergedat"}


def tool_of(headers: list[str]) -> Tool | None:
    present = set(map(plain, headers))
    for tool, marks in _MARKS:
        # GitHub's search lists pull requests with every field of an issue.
        if marks <= present and not (tool.format == "jira" and present & _OF_PULLS):
            return tool
    return None
