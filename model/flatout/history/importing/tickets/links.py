"""Each row's title, its link, and the repository that it is from."""

import re
from itertools import islice

from flatout.history.importing.recognising.headers import is_title
from flatout.history.importing.roles import plain
from flatout.history.importing.table import Column
from flatout.history.importing.tickets.sheet import Sheet

_REPOSITORIES = (
    *("repositorynamewithowner", "repositoryfullname", "repository", "repositoryname"),
    *("repo", "reponame", "repositoryurl", "baserepoid", "targetprojectid"),
)
_LINKS = ("htmlurl", "weburl", "permalinkurl", "permalink", "appurl", "url", "link", "cardurl")
_REPOSITORY_IN_LINK = re.compile(
    r"//[^/]+/(?:repos/)?(.+?)/(?:-/)?(?:pulls?|issues|merge_requests|actions)/"
)
_WEB_ADDRESS = re.compile(r"https?://[^\s\"'<>]+")


def _first(sheet: Sheet, wanted: tuple[str, ...]) -> Column | None:
    present = {plain(header): header for table in sheet.tables for header in table.headers}
    return next((sheet.headed(present[each]) for each in wanted if each in present), None)


def repositories(sheet: Sheet) -> Column | None:
    links = _first(sheet, _LINKS)
    if links and any(map(_REPOSITORY_IN_LINK.search, islice(links, 5))):
        found = map(_REPOSITORY_IN_LINK.search, links)
        return Column.of(link[1].lower() if link else "" for link in found)
    return _first(sheet, _REPOSITORIES)


def titles(sheet: Sheet) -> Column | None:
    found = list(filter(is_title, sheet.tables[0].headers))
    return sheet.headed(min(found, key=lambda header: plain(header) == "name")) if found else None


def links(sheet: Sheet) -> Column | None:
    if found := _first(sheet, _LINKS):
        return Column.of(cell if _WEB_ADDRESS.fullmatch(cell) else "" for cell in found)
    if "self" not in sheet.tables[0].headers:
        return None
    # Jira gives only the address of its API.
    pairs = zip(sheet.headed("self"), sheet.column("id"), strict=True)
    pages = (f"{api.partition('/rest/api/')[0]}/browse/{key}" for api, key in pairs)
    return Column.of(page if _WEB_ADDRESS.fullmatch(page) else "" for page in pages)
