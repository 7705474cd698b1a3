"""One log on standard error, for Greenroom and the libraries under it, with no secrets."""

import logging
import sys
from typing import TextIO

import structlog
from structlog.typing import EventDict, Processor, WrappedLogger

from engine.config import Config

# Below this length a key is a placeholder, such as "none", and hiding it would garble the log.
_SHORTEST_SECRET = 8
_CHATTY = ("apscheduler", "alembic", "httpx", "httpx2", "openai", "huggingface_hub")


class _StandardError(logging.StreamHandler[TextIO]):
    """Follows `sys.stderr`, which terminal play redirects above a prompt or a growing reply."""

    def emit(self, record: logging.LogRecord) -> None:
        self.stream = sys.stderr
        super().emit(record)


def start_logging(config: Config, *, level: int) -> None:
    stamped: list[Processor] = [
        structlog.stdlib.add_log_level,
        structlog.stdlib.add_logger_name,
        structlog.processors.TimeStamper(fmt="%Y-%m-%d %H:%M:%S", utc=False),
    ]
    structlog.configure(
        processors=[*stamped, structlog.stdlib.ProcessorFormatter.wrap_for_formatter],
        logger_factory=structlog.stdlib.LoggerFactory(),
        wrapper_class=structlog.make_filtering_bound_logger(level),
    )
    # Rich's tracebacks would print local variables, which hold keys and players' words.
    render = structlog.dev.ConsoleRenderer(
        colors=sys.stderr.isatty() and sys.platform != "win32",
        exception_formatter=structlog.dev.plain_traceback,
    )

    def render_safely(logger: WrappedLogger, method: str, event: EventDict) -> str:
        return _masked(render(logger, method, event), config)

    handler = _StandardError()
    handler.setFormatter(
        structlog.stdlib.ProcessorFormatter(
            foreign_pre_chain=stamped,
            processors=[structlog.stdlib.ProcessorFormatter.remove_processors_meta, render_safely],
        )
    )
    logging.basicConfig(handlers=[handler], level=level, force=True)
    logging.getLogger("discord.shard").addFilter(_without_traceback)
    for name in _CHATTY:
        logging.getLogger(name).setLevel(max(level, logging.WARNING))


def _without_traceback(record: logging.LogRecord) -> bool:
    """An outage logs every attempt to reconnect. Its cause fits on that line."""
    if record.exc_info and record.exc_info[1]:
        record.msg, record.args = f"{record.getMessage()}: {record.exc_info[1]}", None
        record.exc_info = None
    return True


def _masked(text: str, config: Config) -> str:
    for secret in (config.discord_token, config.api_key):
        if secret is not None and len(secret) >= _SHORTEST_SECRET:
            text = text.replace(secret.get_secret_value(), "***")
    return text
