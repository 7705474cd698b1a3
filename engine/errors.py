"""Refusals that are written for the person who caused them."""

import secrets

import structlog

log = structlog.get_logger()


class PlayError(Exception):
    """A refusal the player can act on. Its text is safe to show."""

    def __init__(self, problem: str, *, remedy: str = "") -> None:
        super().__init__(f"{problem} {remedy}".strip())
        self.problem = problem
        self.remedy = remedy


class BadFile(PlayError):
    """A file is broken, too big or of the wrong kind. Nothing was changed."""


class NotAllowed(PlayError):
    """This person may not do that here."""


class Stale(PlayError):
    """The story has moved on since the button was shown or the command was sent."""


class NeedsConfirmation(PlayError):
    """Nothing was done. The same call goes ahead once it says that the player has confirmed."""


def reported(fault: Exception, event: str, **context: object) -> PlayError:
    """Log a fault of ours for the operator. The player gets only a reference to it."""
    reference = secrets.token_hex(4)
    log.error(event, reference=reference, exc_info=fault, **context)
    return PlayError(f"Something broke on our side. Reference: `{reference}`.")
