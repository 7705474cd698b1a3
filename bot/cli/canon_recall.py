"""`greenroom canon recall`: a question on each line of input, and the lines that each finds."""

import asyncio
import json
import logging
from typing import Any

import typer

from bot.cli.display import Display
from bot.cli.imports import operators_seat
from bot.cli.logs import start_logging
from bot.cli.operating import questions, say, typed_server
from bot.cli.stage import TerminalStage
from bot.cli.terminal import SERVER
from engine.canon.recall.recollection import Evidence, Recollection
from engine.canon.recall.telling import Teller, summary
from engine.config import load_config
from engine.play.canon import recalling
from engine.play.engine import Engine


def answer_questions(
    name: str, character: str, *, until: str, as_json: bool, server: str | None
) -> None:
    config, seat = load_config(), operators_seat(typed_server(server) or SERVER, None)
    start_logging(config, level=logging.WARNING)
    with asyncio.Runner() as runner:
        stage = TerminalStage(Display(styled=False), seat.place_id)
        engine = stage.core = runner.run(Engine.open(config.for_the_operator(), stage))
        try:
            as_whom = runner.run(recalling.standpoint_of(engine, seat, name, character, until))
            teller = Teller(as_whom, character)
            for question in questions():
                found = runner.run(recalling.ask(engine, as_whom, question))
                if as_json:
                    typer.echo(json.dumps(_as_json(found), ensure_ascii=False))
                elif question:
                    _show(question, found, teller)
        finally:
            runner.run(engine.close())


def _as_json(found: Recollection) -> dict[str, Any]:
    return {
        "results": list(map(_cited, found.memories)),
        "relations": list(map(_cited, found.relations)),
        "timeline": list(map(_cited, found.timeline)),
        "matched": found.matched,
        "missing": found.missing,
        "people": [
            {"name": one.name, "known": one.known, "covered": one.covered} for one in found.people
        ],
        "partial": found.is_partial,
    }


def _cited(one: Evidence) -> dict[str, Any]:
    quote = one.quote
    cited = {"lines": [quote.first, quote.last], "file": quote.path, "scene": quote.title}
    return cited | {name: text for name in ("claim", "text") if (text := getattr(quote, name))}


def _show(question: str, found: Recollection, teller: Teller) -> None:
    say(question)
    told = teller.found(found.memories, found.relations, found.timeline)
    gaps = teller.gaps(found)
    for line in filter(None, [*told.splitlines(), *gaps.splitlines(), f"({summary(found)})"]):
        say(f"  {line}")
    say("")
