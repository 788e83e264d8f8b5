"""Submissions by somebody whom the files do not name."""

from dataclasses import replace

from yarnkube.core import lifecycle
from yarnkube.core.acl import Identity
from yarnkube.core.books import Books
from yarnkube.core.lifecycle import Plan, Terms

UNNAMED = Identity("somebody")


def vet(books: Books, plan: Plan, owner: Identity | None) -> Terms:
    """Every check but, if there is no owner, the ACLs."""
    if owner:
        return lifecycle.vet(books, plan, owner)
    policy = books.policy
    books.policy = replace(policy, acl_enable=False)
    try:
        return lifecycle.vet(books, plan, UNNAMED)
    finally:
        books.policy = policy
