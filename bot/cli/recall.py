"""`greenroom recall`: a question on each line of input, and the messages that each finds."""

import asyncio
import json
import logging

import typer

from bot.cli.logs import start_logging
from bot.cli.operating import questions, say, typed_server
from bot.cli.terminal import SERVER
from engine.config import load_config
from engine.play.recalling import Recalled, Recaller


def answer_questions(
    name: str, *, top: int, as_json: bool, server: str | None, branch: str
) -> None:
    config, server_id = load_config(), typed_server(server)
    start_logging(config, level=logging.WARNING)
    with asyncio.Runner() as runner:
        opening = Recaller.open(config, name, server_id=server_id, home=SERVER, branch=branch)
        recaller = runner.run(opening)
        try:
            if recaller.warning:
                typer.echo(recaller.warning, err=True)
            for question in questions():
                found = runner.run(recaller.ask(question, top=top))
                if as_json:
                    typer.echo(json.dumps({"messages": [one.position for one in found]}))
                elif question:
                    _show(question, found)
        finally:
            runner.run(recaller.close())


def _show(question: str, found: list[Recalled]) -> None:
    say(question)
    for one in found:
        say(f"  #{one.position} [{one.date}] {one.speaker}: {one.text}")
        say(f"    {one.why}")
    if not found:
        say("  Nothing comes to mind.")
    say("")
