"""Telling players who gets their words, and the privacy notice."""

import codecs
import ipaddress
import os
from pathlib import Path
from urllib.parse import urlsplit

import structlog

from engine.config import Config
from engine.errors import PlayError
from engine.locales import sentences, spoken, tr, trn
from engine.locales.catalogues import with_picker_names
from engine.models.profiles import profile_of

log = structlog.get_logger()

SHIPPED = Path(__file__).with_name("notice.txt")


class BadNotice(Exception):
    """It names a path, so it is not for players."""


def host_of(url: str) -> str | None:
    """Its name alone, since the rest may hold a key or an account. None for the bot's machine."""
    host = urlsplit(url).hostname or ""
    try:
        own = ipaddress.ip_address(host).is_loopback
    except ValueError:
        own = host in ("", "localhost") or host.endswith(".localhost")
    return None if own else host


def recipients(config: Config) -> str:
    """The lead, the side model and a provider's embeddings all use one address."""
    usual = host_of(config.base_url or profile_of(config).base_url or "")
    elsewhere = config.fallback_model and config.fallback_base_url
    spare = host_of(elsewhere) if elsewhere else usual
    if spare == usual:
        if usual is None:
            return tr("What you say in a chat goes to a language model on the bot's own machine.")
        return tr("What you say in a chat goes to a language model at {host}.", host=usual)
    if usual is None:
        return tr(
            "What you say in a chat goes to a language model on the bot's own machine, or at"
            " {other} if that one fails.",
            other=spare,
        )
    if spare is None:
        return tr(
            "What you say in a chat goes to a language model at {host}, or on the bot's own"
            " machine if that one fails.",
            host=usual,
        )
    return tr(
        "What you say in a chat goes to a language model at {host}, or at {other} if that"
        " one fails.",
        host=usual,
        other=spare,
    )


def disclosure(config: Config) -> str:
    more = tr("`/chat privacy` has the notice, and exports or erases your data.")
    return sentences(recipients(config), more)


def notice(config: Config) -> str:
    """The operator's own file, else the one that is shipped, with its blanks filled."""
    try:
        text = own_notice(config) or _shipped().read_text(encoding="utf-8")
    except BadNotice as error:
        log.warning(str(error))
        raise PlayError(
            tr("The privacy notice cannot be read."),
            remedy=tr("The bot's operator should check GREENROOM_PRIVACY_NOTICE."),
        ) from error
    blanks = {
        "recipients": recipients(config),
        "contact": config.privacy_contact or tr("ask this server's admins who runs the bot"),
        "call_text": _kept(config.call_text_days),
        "call_cost": _kept(config.call_cost_days),
        "grace": _kept(config.leave_grace_days),
    }
    for name, value in blanks.items():
        text = text.replace(f"{{{name}}}", value)
    return with_picker_names(text.strip(), spoken())


def own_notice(config: Config) -> str | None:
    """None if that file is not in use. Raises `BadNotice`."""
    if not config.privacy_notice or config.privacy_url:
        return None
    path = Path(os.path.expanduser(config.privacy_notice)).absolute()  # noqa: PTH111
    try:
        data = path.read_bytes()
        # Windows PowerShell's `>` writes UTF-16.
        wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        if (text := data.decode("utf-16" if wide else "utf-8-sig")).strip():
            return "\n".join(text.splitlines())
        cause = "it is empty"
    except OSError as error:
        cause = str(error.strerror)
    except UnicodeDecodeError:
        cause = "it is not UTF-8 text"
    raise BadNotice(f"GREENROOM_PRIVACY_NOTICE names {path}, which cannot be shown: {cause}.")


def _shipped() -> Path:
    translated = SHIPPED.with_suffix(f".{spoken()}.txt")
    return translated if translated.exists() else SHIPPED


def _kept(days: int | None) -> str:
    return tr("no limit") if days is None else trn("{count} day", "{count} days", days)
