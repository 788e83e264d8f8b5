"""Submissions by somebody whom the files do not name."""

from dataclasses import replace

from yarnkube.core import plans
from yarnkube.core.acl import Identity
from yarnkube.core.books import Books
from yarnkube.core.plans import Plan, Terms

UNNAMED = Identity("somebody")


def vet(books: Books, plan: Plan, owner: Identity | None) -> Terms:
    """Every check but, if there is no owner, the ACLs."""
    if owner:
        return plans.vet(books, plan, owner)
    policy = books.policy
    books.policy = replace(policy, acl_enable=False)
    try:
        return plans.vet(books, plan, UNNAMED)
    finally:
        books.policy = policy
