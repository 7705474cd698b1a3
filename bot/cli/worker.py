"""`greenroom worker`."""

import asyncio
import gc
import sys
from importlib.util import find_spec

import structlog

from bot.cli.logs import start_service_logging
from bot.cli.model_check import require_complete
from bot.cli.restarting import start_again
from bot.discord.stopping import until_stopped
from bot.monitoring import attend, monitored
from engine.config import Config, load_config
from engine.errors import PlayError
from engine.store.database import address

log = structlog.get_logger()


def run_worker() -> None:
    config = load_config()
    if address(config.database_url).get_backend_name() != "postgresql":
        raise PlayError(
            "Workers need PostgreSQL, and GREENROOM_DATABASE_URL names SQLite.",
            remedy="`greenroom run` does this work itself. To move, see `greenroom db copy`.",
        )
    if not find_spec("procrastinate"):
        raise PlayError(
            "Workers need Procrastinate, which is not installed.",
            remedy="Install Greenroom with its `worker` extra.",
        )
    if not config.has_model:
        raise PlayError(
            "No model is configured.", remedy="Give a worker the same settings as the bot."
        )
    start_service_logging(config)
    if sys.platform == "win32":  # Psycopg cannot use Windows's usual loop.
        asyncio.set_event_loop_policy(asyncio.WindowsSelectorEventLoopPolicy())
    require_complete(config)
    if asyncio.run(monitored(config, _work(config))):
        start_again()


async def _work(config: Config) -> None:
    from engine.play.worker import Worker

    gc.freeze()
    worker = await Worker.open(config)
    attend(worker.engine, worker.lease)
    try:
        await until_stopped(worker.serve(), worker.drain)
    finally:
        await worker.close()
    log.info("stopped")
