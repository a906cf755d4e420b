"""The shipped project as a team would fill it in: dev and staging share one account, and prod has its own."""

from tests.project import ENVIRONMENTS

SHARED_ACCOUNT, PROD_ACCOUNT = "123456789012", "210987654321"
OWNER_ID, REPOSITORY_ID = 4242, 987654


def fill_in(project):
    project.edit(ENVIRONMENTS, "owner_id: 1, repository_id: 2", f"owner_id: {OWNER_ID}, repository_id: {REPOSITORY_ID}")
    project.edit(ENVIRONMENTS, "  dev:\n", f'  dev:\n    account: "{SHARED_ACCOUNT}"\n')
    project.edit(ENVIRONMENTS, "222222222222", SHARED_ACCOUNT)
    project.edit(ENVIRONMENTS, "333333333333", PROD_ACCOUNT)
    project.edit(ENVIRONMENTS, "Z0000000000000", "Z04X7K2M9QEXAMPLE")
    return project
