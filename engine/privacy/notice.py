"""Telling players who gets their words, and the privacy notice."""

import ipaddress
from pathlib import Path
from urllib.parse import urlsplit

from engine.config import Config
from engine.errors import PlayError
from engine.locales import sentences, spoken, tr, trn
from engine.locales.catalogues import with_picker_names
from engine.models.profiles import profile_of

SHIPPED = Path(__file__).with_name("notice.txt")


def host_of(url: str) -> str:
    """Its name alone: the rest of an address may hold a key or an account."""
    host = urlsplit(url).hostname or ""
    try:
        own = ipaddress.ip_address(host).is_loopback
    except ValueError:
        own = host in ("", "localhost") or host.endswith(".localhost")
    return tr("this machine") if own else host


def recipients(config: Config) -> str:
    """The lead, the side model and a provider's embeddings all use one address."""
    usual = host_of(config.base_url or profile_of(config).base_url or "")
    elsewhere = config.fallback_model and config.fallback_base_url
    if elsewhere and (spare := host_of(elsewhere)) != usual:
        return tr(
            "What you say in a chat goes to a language model at {host}, or at {other} if that"
            " one fails.",
            host=usual,
            other=spare,
        )
    return tr("What you say in a chat goes to a language model at {host}.", host=usual)


def disclosure(config: Config) -> str:
    more = tr("`/chat privacy` has the notice, and exports or erases your data.")
    return sentences(recipients(config), more)


def notice(config: Config) -> str:
    """The operator's own file, else the one that is shipped, with its blanks filled."""
    path = Path(config.privacy_notice).expanduser() if config.privacy_notice else _shipped()
    try:
        text = path.read_text(encoding="utf-8-sig")
    except (OSError, UnicodeDecodeError) as error:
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


def _shipped() -> Path:
    translated = SHIPPED.with_suffix(f".{spoken()}.txt")
    return translated if translated.exists() else SHIPPED


def _kept(days: int | None) -> str:
    return tr("no limit") if days is None else trn("{count} day", "{count} days", days)
