"""Refusals that are written for the person who caused them."""

import secrets

import structlog

from engine.locales import sentences, tr
from engine.outages import cause_of, outage_of

log = structlog.get_logger()


class PlayError(Exception):
    """A refusal the player can act on. Its text is safe to show."""

    def __init__(self, problem: str, *, remedy: str = "") -> None:
        super().__init__(str(sentences(problem, remedy)).strip())
        self.problem = problem
        self.remedy = remedy

    @property
    def message(self) -> str:
        """The problem and the remedy, in the language of whoever now reads them."""
        return sentences(self.problem, self.remedy)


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
    if outage := outage_of(fault):
        log.warning(event, cause=cause_of(fault), **context)
        if outage == "full":
            problem = tr("I have no room left to save anything. Whoever runs me needs to know.")
        else:
            problem = tr("I cannot reach my database just now.")
        return PlayError(problem, remedy=tr("Try again in a little while."))
    reference = secrets.token_hex(4)
    log.error(event, reference=reference, exc_info=fault, **context)
    return PlayError(
        tr("Something broke on our side. Reference: `{reference}`.", reference=reference)
    )
