"""The files that a V3 card lists beside its text. Only its icon is used, and no URL is fetched."""

import base64
import re
from typing import Any

from engine.cards.card import card_fields
from engine.file_fields import Fields

DEFAULT_URI = "ccdefault:"

# The format spells it with one d, and some editors correct that.
_EMBEDDED = re.compile(r"embedd?ed://(.+)", re.IGNORECASE)
_INLINE = re.compile(r"data:[^,]{0,100};base64,", re.IGNORECASE)


def assets_of(raw: dict[str, Any]) -> list[Any]:
    assets = card_fields(raw).get("assets")
    return assets if isinstance(assets, list) else []


def icon_of(raw: dict[str, Any]) -> Any:
    """The asset that is the character's picture: the icon called main, else the first, or None."""
    icons = [asset for asset in assets_of(raw) if Fields(asset).text("type").lower() == "icon"]
    main = (icon for icon in icons if Fields(icon).text("name").lower() == "main")
    return next(main, icons[0] if icons else None)


def uri_of(asset: object) -> str:
    return Fields(asset).text("uri")


def embedded_path(asset: object) -> str:
    """Where in its CHARX the asset is, or nothing for one that is elsewhere."""
    match = _EMBEDDED.match(uri_of(asset))
    return match[1] if match else ""


def inline_bytes(asset: object) -> bytes | None:
    """The content of an asset that is written out in its URI. Empty if that is damaged."""
    if not (match := _INLINE.match(uri := uri_of(asset))):
        return None
    try:
        return base64.b64decode(uri[match.end() :] + "==")
    except ValueError:
        return b""
