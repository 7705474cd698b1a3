"""Settings as people type them. Each reader returns what was meant, or raises the fix."""

import re
import unicodedata
from urllib.parse import urlsplit

_QUOTES = "\"'“”‘’`"
_YES, _NO = ("on", "true", "yes", "1"), ("off", "false", "no", "0", "none", "never")
_MULTIPLES = {"k": 1_000, "m": 1_000_000}
_WHOLE = r"\d+|\d{1,3}([,._'\s]\d{3})+"


def unquote(text: str) -> str:
    # Docker's --env-file and cmd.exe's `set` both keep the quotes in the value.
    return text.strip().strip(_QUOTES).strip()


def narrow(text: str) -> str:
    """Without full-width forms. NFKC of the whole would read 10⁶ as 106, and a list as a number."""
    wide = r"(?!，)[！-～￠-￦\u3000]|(?<=\d)，(?=\d{3}(?!\d))"
    return re.sub(wide, lambda found: unicodedata.normalize("NFKC", found[0]), text)


def whole_number(text: str) -> int:
    if not re.fullmatch(_WHOLE, text):
        raise ValueError("Give a whole number")
    return int(re.sub(r"\D", "", text))


def secret(text: str) -> str:
    text = re.sub(r"(?i)^(bot|bearer)\s+", "", text)
    if not re.fullmatch(r"[!-~]+", text):
        raise ValueError("It holds a space or a character that no token has; copy it again")
    return text


def token_count(text: str) -> int:
    """Reads 32k as 32,000: a provider's k is 1,000 or 1,024, and the smaller always fits."""
    text = text.lower().removesuffix("tokens").strip()
    if re.fullmatch(_WHOLE, text):
        return whole_number(text)
    if short := re.fullmatch(r"(\d+(?:\.\d+)?)\s*([km])", text):
        return round(float(short[1]) * _MULTIPLES[short[2]])
    raise ValueError("Give a number of tokens, such as 32768 or 32k")


def seconds(text: str) -> float:
    if number := re.fullmatch(r"(\d*\.?\d+|\d+,\d{1,2})\s*(s|secs?|seconds?)?", text.lower()):
        return float(number[1].replace(",", "."))
    raise ValueError("Give a number of seconds, such as 90 or 2.5")


def days(text: str) -> int | None:
    """None is for ever."""
    if text.lower() in ("never", "forever", "off", "none"):
        return None
    if number := re.fullmatch(r"(\d{1,5})\s*(d|days?)?", text.lower()):
        if not (int(number[1]) or number[2]):
            raise ValueError(
                "0 could mean no time or for ever. Write never to keep it for ever, or a time with"
                " its unit, such as 1 day"
            )
        return int(number[1])
    raise ValueError("Give a number of days, such as 30, or never")


def rate(text: str) -> float | None:
    """None is automatic, and 0 is no limit."""
    if text != "0" and text.lower() in ("auto", "unlimited", *_NO):
        return None if text.lower() == "auto" else 0
    if number := re.fullmatch(r"(\d*\.?\d+)\s*(rps|(/|per |a )\s*(s|sec|second))?", text.lower()):
        if not float(number[1]):
            raise ValueError(
                "0 could mean no requests or no limit. Write off for no limit, or a number of"
                " requests a second, such as 25"
            )
        return float(number[1])
    raise ValueError("Give a number of requests a second, such as 25, or auto, or off")


def switch(text: str) -> bool:
    if text.lower() not in (*_YES, *_NO):
        raise ValueError("Give on or off")
    return text.lower() in _YES


def switch_or_auto(text: str) -> bool | None:
    if text.lower() not in (*_YES, *_NO, "auto"):
        raise ValueError("Give auto, on or off")
    return None if text.lower() == "auto" else switch(text)


def switch_or_names(text: str) -> str:
    """`true`, nothing for off, or the names with a bare comma between them."""
    names = [name for part in re.split(r"[,;，、]", text) if (name := unquote(part))]
    if not any(name.lower() in (*_YES, *_NO, "all") for name in names):
        return ",".join(names)
    if len(names) > 1:
        raise ValueError("Give either on or off, or the names of models, separated by commas")
    return "" if names[0].lower() in _NO else "true"


def log_level(text: str) -> str:
    level = {"warn": "warning", "fatal": "critical"}.get(text.lower(), text.lower())
    if level not in ("debug", "info", "warning", "error", "critical"):
        raise ValueError("Give debug, info, warning or error")
    return level


def log_format(text: str) -> str:
    name = {"console": "text", "plain": "text"}.get(text.lower(), text.lower())
    if name not in ("auto", "json", "text"):
        raise ValueError("Give auto, json or text")
    return name


def listening_address(text: str) -> str:
    """`host:port`, or `off`. A port alone is on loopback."""
    if text.lower() in _NO:
        return "off"
    found = re.fullmatch(r"(?:http://)?(?:([\w.-]*|\[[\da-f:]+\]):)?(\d+)/?", text.lower(), re.A)
    if not found or not 1 < int(found[2]) < 2**16:
        raise ValueError("Give a port such as 9464, an address such as 0.0.0.0:9464, or off")
    return f"{found[1] or '127.0.0.1'}:{int(found[2])}"


def base_url(text: str) -> str:
    """Providers' documentation often shows the whole endpoint; the client wants its root."""
    return web_url(text).removesuffix("/chat/completions")


def web_url(text: str) -> str:
    return _url(text, "http", "https")


def socket_url(text: str) -> str:
    return _url(text, "ws", "wss")


def _url(text: str, plain: str, secure: str) -> str:
    try:
        parts = urlsplit(text)
        usable = parts.scheme in (plain, secure) and parts.hostname and parts.port != 0
    except ValueError:
        usable = False
    if not usable or re.search(r"\s", text):
        raise ValueError(f"Give a whole address, starting with {secure}:// or {plain}://")
    return text.rstrip("/")
