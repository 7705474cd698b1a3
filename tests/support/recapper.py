"""A stand-in for the side model's recaps. It can only repeat what its prompt holds."""

import json
import re

from tests.support.chronicler import question
from tests.support.model_server import ModelServer, Script, ScriptedModel


def _answer(body) -> str:
    """The player's sentences are the facts, and the character's are the story."""
    said = re.findall(r"^(?:Ada|Bob): (.*)", question(body), re.MULTILINE)
    replies = " ".join(re.findall(r"^Oda: (.*)", question(body), re.MULTILINE))
    facts = [fact for line in said for fact in re.split(r"(?<=\.) ", line)]
    return json.dumps({"recap": replies or "Hm.", "about_player": facts, "missed": " ".join(said)})


def recapping(server: ModelServer) -> ScriptedModel:
    """Takes the recaps' requests out of those that go to the side model."""
    recapper, usual = ScriptedModel(_answer), server.side.default

    def route(body) -> str | Script:
        fields = body["response_format"]["json_schema"]["schema"]["properties"]
        if not fields.keys() & {"recap", "missed"}:
            return usual(body)
        recapper.requests.append(body)
        return recapper.next_script(body)

    server.side.default = route
    return recapper
