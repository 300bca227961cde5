"""The commands that export what an import reads."""

GH_PR_LIST = (
    "gh pr list --state all --limit 1000 --json number,title,url,state,isDraft,author,createdAt,"
    "updatedAt,closedAt,mergedAt,headRefName,additions,deletions,labels,milestone,reviews"
    " > prs.json"
)
# A pull request has several runs. A filter by date would not do: GitHub then stops at 1,000.
GH_RUN_LIST = (
    "gh run list --limit 10000 --json databaseId,workflowName,event,headBranch,headSha,attempt,"
    "status,conclusion,createdAt,startedAt,updatedAt > runs.json"
)
