"""One log on standard error, for Greenroom and its libraries, with no keys and no one's words."""

import json
import logging
import re
import sys
import threading
import traceback
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

import structlog
from structlog.typing import EventDict

from bot.cli.redaction import Secrets, safe_traceback, summary, without_quotations
from engine import metrics
from engine.config import Config
from engine.store.fence import Restored

_CHATTY = (
    *("aiohttp", "alembic", "apscheduler", "httpx", "httpx2", "huggingface_hub", "openai"),
    *("procrastinate", "psycopg", "sqlalchemy"),
)
# These fields hold what another program said.
_HEARSAY = ("error", "cause", "detail", "why")
_LEVELS = {"exception": "error", "warn": "warning", "fatal": "critical"}


def start_logging(config: Config, *, level: int, as_json: bool = False) -> None:
    lines = _Lines(config, as_json=as_json)
    # Our own lines skip the standard library's machinery, which costs more than they do.
    structlog.configure(
        processors=[lines.render],
        logger_factory=lambda *_: lines,
        wrapper_class=structlog.make_filtering_bound_logger(level),
    )
    # At debug level, libraries print whole payloads.
    logging.basicConfig(handlers=[_Libraries(lines)], level=max(level, logging.INFO), force=True)
    logging.captureWarnings(True)
    for name in _CHATTY:
        logging.getLogger(name).setLevel(max(level, logging.WARNING))


def start_service_logging(config: Config) -> None:
    """For a process that is left running, whose log is read later and often by a program."""
    as_json = config.log_format == "json" or (config.log_format == "auto" and not _on_screen())
    level = logging.getLevelNamesMapping()[config.log_level.upper()]
    start_logging(config, level=level, as_json=as_json)
    log = structlog.get_logger()
    sys.excepthook = lambda _, error, __: log.critical("stopped by a fault", exc_info=error)
    threading.excepthook = lambda ended: log.error("a thread failed", exc_info=ended.exc_value)


def _on_screen() -> bool:
    return bool(sys.stderr and sys.stderr.isatty())


class _Lines:
    def __init__(self, config: Config, *, as_json: bool) -> None:
        self._secrets, self._as_json, self.private = Secrets(config), as_json, not config.log_text
        self._console = structlog.dev.ConsoleRenderer(
            colors=_on_screen() and sys.platform != "win32"
        )

    def render(self, _: object, method: str, event: EventDict) -> str:
        level, error = _LEVELS.get(method, method), _raised(event.pop("exc_info", None))
        if isinstance(error, Restored):
            # Whatever writes between a restore and the restart is refused, which is no fault.
            level, event["why"] = "warning", "the database was restored"
        elif error:
            event["exception"] = self._traceback(error)
        if level in ("error", "critical"):
            metrics.errors_logged.inc()
        fields = {name: self._shown(name, value) for name, value in event.items()}
        if self._as_json:
            now = datetime.now(UTC).isoformat(timespec="milliseconds")
            head = {"timestamp": now, "level": level, "event": fields.pop("event", "")}
            return json.dumps(head | fields)
        now = datetime.now().strftime("%Y-%m-%d %H:%M:%S")
        return self._console(None, method, {"timestamp": now, "level": level, **fields})

    def _shown(self, name: str, value: object) -> object:
        if value is None or isinstance(value, int | float):
            return value
        if isinstance(value, BaseException):
            return self._secrets.hide(self.described(value))
        text = self._secrets.hide(str(value))
        return without_quotations(text) if self.private and name in _HEARSAY else text

    def described(self, error: BaseException) -> str:
        return summary(error) if self.private else repr(error)

    def _traceback(self, error: BaseException) -> str:
        return safe_traceback(error) if self.private else "".join(traceback.format_exception(error))

    def write(self, line: str) -> None:
        """It follows `sys.stderr`, which terminal play redirects. A full disk stops no turn."""
        with suppress(OSError, ValueError, AttributeError):
            sys.stderr.write(f"{line}\n")
            sys.stderr.flush()

    debug = info = warning = error = exception = critical = write


class _Libraries(logging.Handler):
    def __init__(self, lines: _Lines) -> None:
        super().__init__()
        self._lines = lines

    def emit(self, record: logging.LogRecord) -> None:
        event: EventDict = {"event": self._message(record), "logger": record.name}
        # An outage logs every attempt to reconnect. Its cause fits on that line.
        if record.name == "discord.shard" and (error := _raised(record.exc_info)):
            event["error"] = error
        else:
            event["exc_info"] = record.exc_info
        self._lines.write(self._lines.render(None, record.levelname.lower(), event))

    def _message(self, record: logging.LogRecord) -> str:
        if isinstance(record.args, tuple):
            record.args = tuple(
                self._lines.described(one) if isinstance(one, BaseException) else one
                for one in record.args
            )
        try:
            message = record.getMessage()
        except (TypeError, ValueError):
            message = str(record.msg)
        if not self._lines.private:
            return message
        # What follows is the repr of a task, a callback's arguments, or a job's result.
        first = message.partition("\n")[0]
        if record.name == "asyncio":
            return re.split(r"[(<]", first)[0].strip()
        return without_quotations(first)


def _raised(exc_info: Any) -> BaseException | None:
    if isinstance(exc_info, BaseException):
        return exc_info
    if isinstance(exc_info, tuple):
        return _raised(exc_info[1])
    return sys.exception() if exc_info else None
