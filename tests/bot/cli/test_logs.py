import asyncio
import gc
import json
import logging
import sys
import threading
import warnings

import pydantic
import pytest
import sqlalchemy as sa
import structlog

from bot.cli.logs import start_service_logging
from engine.config import BadSettings, load_config
from engine.errors import PlayError
from engine.models.echoes import without_echoes
from engine.store.database import Database
from engine.store.fence import Restored
from tests.support.databases import database_url
from tests.support.evenings import failing, open_evenings
from tests.support.model_server import Script

SAID = "I bury the canary behind the mill"
KEY, PASSWORD = "sk-canary-0123456789", "canary%2Fpass"


@pytest.fixture
def logged(greenroom, capsys, monkeypatch):
    gc.collect()  # Or what other tests left behind could be reported in this log.
    monkeypatch.setattr(sys, "excepthook", sys.excepthook)
    monkeypatch.setattr(threading, "excepthook", threading.excepthook)
    logging.captureWarnings(False)
    url = f"postgresql://ada:{PASSWORD}@/story"
    start_service_logging(load_config(api_key=KEY, database_url=url, log_level="DEBUG"))

    def read():
        text = capsys.readouterr().err
        assert "canary" not in text.lower()
        return [json.loads(line) for line in text.splitlines()]

    return read


class Count(pydantic.BaseModel):
    number: int


async def test_faults_are_logged_without_their_words(logged, folder):
    db = await Database.open(database_url(folder))

    async def repeat_a_key():
        async with db.write() as tx:
            for _ in range(2):
                await tx.run(sa.text("INSERT INTO alembic_version VALUES (:it)"), it=SAID[-30:])

    async def validate():
        Count(number=SAID)

    async def refuse():
        try:
            int(SAID)
        except ValueError as error:
            raise PlayError(f"There is no card called {SAID}.") from error

    async def look_up():
        raise ExceptionGroup(SAID, [KeyError(SAID), AttributeError(f"'int' has no '{SAID}'")])

    for fault in (repeat_a_key, validate, refuse, look_up):
        try:
            await fault()
        except Exception:
            structlog.get_logger().exception("ours", branch_id=7)
            logging.getLogger("discord.client").exception("theirs")
    await db.close()
    ours = [line for line in logged() if line["event"] == "ours"]
    assert {(line["level"], line["branch_id"]) for line in ours} == {("error", 7)}
    useful = ("INSERT INTO alembic_version", "Count: int_parsing", "int(SAID)", "'int' has no …")
    for line, expected in zip(ours, useful, strict=True):
        assert expected in line["exception"]


async def test_libraries_get_no_payload_or_token_into_the_log(logged):
    async def fail():
        raise ValueError(SAID)

    discord = logging.getLogger("discord.http")
    discord.debug("WebSocket Event: %s", {"content": SAID})
    discord.warning("POST %s responded with 429", "http://127.0.0.1/webhooks/1/canary_a-b?wait=1")
    discord.warning("POST %s failed: %r", "/interactions/2/Canary/callback", ValueError(SAID))
    discord.warning("Sent %s and canary/pass to postgresql://bob:canary@/other", KEY)
    warnings.simplefilter("always")
    warnings.warn(f"Unexpected value [input_value={SAID}]", stacklevel=1)
    await asyncio.wait([asyncio.create_task(fail())])
    asyncio.get_running_loop().call_soon(int, SAID)
    await asyncio.sleep(0)
    gc.collect()
    sys.excepthook(ValueError, ValueError(SAID), None)
    events = [line["event"] for line in logged()]
    assert len(events) == 7
    assert events[0] == "POST http://127.0.0.1/webhooks/1/***?wait=1 responded with 429"


async def test_a_provider_that_quotes_the_prompt_gets_only_its_reason_logged(logged, folder):
    echo = Script(status=400, error={"error": {"message": f"Cannot parse {SAID} at offset 3"}})
    async with open_evenings(folder) as game:
        await game.turn(SAID)
        with failing(game.server.lead, script=echo):
            await game.turn(SAID)
    details = {line["detail"] for line in logged() if "detail" in line}
    assert details == {"HTTP 400: Cannot parse … at offset 3"}


@pytest.mark.parametrize("spell", [str, json.dumps, repr, str.upper])
def test_an_echo_is_found_however_it_is_spelled(spell):
    said = "我把金丝雀埋在磨坊后面\n“and” the canary too"
    left = without_echoes(f"HTTP 400: {spell(said)} | invalid_request", [f"Ada: {said}"])
    assert left.replace("'", "").replace('"', "") == "HTTP 400: … | invalid_request"


@pytest.mark.parametrize(
    ("typed", "address"),
    [
        ("9100", ("127.0.0.1", 9100)),
        (":9100", ("127.0.0.1", 9100)),
        ("http://0.0.0.0:9100/", ("0.0.0.0", 9100)),
        ("[::1]:9100", ("::1", 9100)),
        ("Off", None),
    ],
)
def test_the_monitors_address_is_read_as_typed(folder, typed, address):
    config = load_config(monitor=typed)
    assert config.monitor_address == config.changed(model="m").monitor_address == address


@pytest.mark.parametrize("setting", [{"monitor": "99999"}, {"log_level": "loud"}])
def test_a_bad_setting_says_what_to_give(folder, setting):
    with pytest.raises(BadSettings, match="Give"):
        load_config(**setting)


def test_a_write_that_a_restore_refused_is_no_error(logged):
    for fault in (Restored(), KeyError()):
        structlog.get_logger().error("background work failed", exc_info=fault)

    refused, failed = logged()

    assert (refused["level"], refused["why"]) == ("warning", "the database was restored")
    assert "exception" not in refused
    assert (failed["level"], "exception" in failed) == ("error", True)
