"""Who is asking."""

from dataclasses import dataclass

from flask import request

ENVIRON_KEY = "faceatlas.visitor"


@dataclass(frozen=True)
class Visitor:
    owner: bool
    session: str = ""
    """Tells one guest's browser from another's. It is random, and is no key to anything."""
    individuals: bool = True
    """False for a guest who may see group means only."""


def visitor() -> Visitor:
    """The door puts this on every request that it lets in."""
    found: Visitor = request.environ[ENVIRON_KEY]
    return found
