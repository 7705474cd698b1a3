"""What the log may say. An exception's message can quote anything, so most are left out."""

import re
import traceback
from collections.abc import Iterator
from urllib.parse import unquote

from pydantic import ValidationError

from engine.config import Config

# Below this length a key is a placeholder, such as "none", and hiding it would garble the log.
_SHORTEST_SECRET = 8
_MOST_CAUSES = 8
_MOST_FRAMES = 60
_IN_ADDRESSES = re.compile(
    r"(/(?:webhooks|interactions)/\d+/)[\w.%-]+"
    r"|(://[^\s/:@\"]*:)[^\s/\"]+(?=@)"
    r"|([?&](?:password|key|api[_-]?key|token|hm)=)[^\s&\"'\\]+"
)
# A name in quotes is a column's or a parameter's. Anything longer may be someone's words.
_QUOTATION = re.compile(r"""(?<!\w)(["'])(?![a-z_][\w.\[\]/-]{0,40}\1)(?:\\.|.)*?(?:\1(?!\w)|$)""")
_QUOTED = re.compile(r"""(["'])(?:\\.|.)*?\1""")
_INPUT = re.compile(r"(input_value=|['\"](?:input|content|failed_generation)['\"]: ?).*", re.DOTALL)
# Python words these itself, from names in the code.
_OWN_WORDS = (AttributeError, ImportError, IndexError, NameError, RecursionError, TypeError)
_SAFE_MODULES = ("aiohttp.client_exceptions", "discord.errors")
_CODES = ("sqlite_errorname", "sqlstate", "constraint_name", "kind")


class Secrets:
    """Hides the operator's keys and passwords, and the tokens that are part of addresses."""

    def __init__(self, config: Config) -> None:
        found = {value.get_secret_value() for _, value in config if _is_secret(value)}
        for _, value in config:
            if isinstance(value, str) and (password := re.search(r"://[^:/@]*:(.+)@", value)):
                found |= {password[1], unquote(password[1])}
        long_enough = (secret for secret in found if len(secret) >= _SHORTEST_SECRET)
        self._known = sorted(long_enough, key=len, reverse=True)

    def hide(self, text: str) -> str:
        for secret in self._known:
            text = text.replace(secret, "***")
        if "/" in text:
            return _IN_ADDRESSES.sub(lambda found: f"{found[found.lastindex or 0]}***", text)
        return text


def _is_secret(value: object) -> bool:
    return hasattr(value, "get_secret_value")


def without_quotations(text: str) -> str:
    """For another program's complaint, which may quote what it was sent."""
    return _QUOTATION.sub(r"\1…\1", _INPUT.sub(r"\1…", " ".join(text.split())))


def summary(error: BaseException) -> str:
    """Its class, and as much of its message as is sure to hold no one's words."""
    kind = type(error)
    name = kind.__qualname__
    if kind.__module__ != "builtins":
        name = f"{kind.__module__}.{name}"
    return f"{name}: {words}" if (words := _safe_words(error)) else name


def _safe_words(error: BaseException) -> str:
    if isinstance(error, ValidationError):
        # A fault's location may hold a key that a model chose.
        faults = sorted({fault["type"] for fault in error.errors()})
        return f"{error.title}: {', '.join(faults)}"
    if type(error).__module__ in _SAFE_MODULES:
        return without_quotations(str(error))
    if isinstance(error, OSError):
        return error.strerror or ""
    if isinstance(error, _OWN_WORDS):
        return _QUOTED.sub(_if_a_name, str(error).partition("\n")[0])
    if isinstance(error, KeyError) and error.args and isinstance(error.args[0], int):
        return str(error)
    # SQLAlchemy's statement has placeholders where its values go.
    if isinstance(statement := getattr(error, "statement", None), str):
        return " ".join(statement.split())[:300]
    codes = (getattr(error, name, None) for name in _CODES)
    return " ".join(code for code in codes if isinstance(code, str))


def _if_a_name(quoted: re.Match[str]) -> str:
    return quoted[0] if re.fullmatch(r"[\w.]+", quoted[0][1:-1], re.ASCII) else "…"


def safe_traceback(error: BaseException) -> str:
    """Causes first, as Python prints it. A frame shows its line of code and no values."""
    parts = []
    for one in reversed(list(_with_causes(error, set()))):
        frames = "".join(traceback.format_tb(one.__traceback__, limit=-_MOST_FRAMES))
        parts.append(f"Traceback (most recent call last):\n{frames}{summary(one)}")
    return "\n\nThat led to:\n\n".join(parts)


def _with_causes(error: BaseException | None, seen: set[int]) -> Iterator[BaseException]:
    if error is None or id(error) in seen or len(seen) == _MOST_CAUSES:
        return
    seen.add(id(error))
    yield error
    for member in error.exceptions if isinstance(error, BaseExceptionGroup) else ():
        yield from _with_causes(member, seen)
    context = None if error.__suppress_context__ else error.__context__
    yield from _with_causes(error.__cause__ or context, seen)
