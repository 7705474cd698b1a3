"""What the players, the lead and the scribe say under load, in the starter card Hetty's story."""

import json
import random
import re

from tests.support.model_server import Body, Script, prompt_of

REPLY_CHARACTERS, CHUNKS, STREAM_SECONDS = 600, 25, 1.0
NAMES = ("Ada", "Bram", "Cleo", "Dev", "Esme", "Finn", "Gita", "Hugo", "Ines", "Jonah")

_PARTS = {
    "thing": "the stuffed pike|the wedding teapot|the trombone|the red notebook|the knitting bag|"
    "a brass padlock|the tortoise|a bent hairpin|the sewing tin|a damp street map|the torch",
    "place": "the launderette|the bandstand|the Grand Hotel|Quarry Lane|Chapel Hill|the pier|"
    "the Anglers' Club|the bus shelter|the harbour wall|the back stairs|the fish market",
    "who": "Inspector Bunce|Colin|Priya|Maud|the night porter|the vicar's wife|old Mr Adeyemi",
    "does": "squints at|turns over|polishes|wraps a scarf round|frowns down at|taps|sets aside",
    "how": "without a word|as if it might bite|with great care|and sighs through her nose|"
    "while the kettle ticks|for longer than she needs to|and pretends not to smile",
    "noise": "A gull complains|A van door slams|The tide drags at the shingle|Rain drums|"
    "A radio mutters|Somebody whistles|A dog barks twice",
    "when": "before midnight|after the last bus|by Tuesday|at low tide|once the lights go out",
    "year": "thirty years ago|the winter the pier burned|before my knee went|on a bank holiday",
}
_REPLY = (
    "*Hetty {does} {thing} {how}.*",
    "*She {does} {thing}, then glances towards {place}.*",
    "*{noise} somewhere beyond {place}, and she waits for it to stop.*",
    "*The Bishop makes his slow way towards {thing}.*",
    "*Her glasses have misted over, so she wipes them on her raincoat and hands you {thing}.*",
    '"We have to reach {place} {when}, duck, or {who} will hear of it."',
    '"I took {thing} {year}, and I have not slept properly since."',
    '"Have you ever tried lying to {who}?" she asks. "It is like arguing with a wardrobe."',
    '"Keep your voice down," she says. "You can carry {thing}, and I shall do the worrying."',
    '"Mind the step. It was loose {year}, and nobody at {place} mends anything."',
    '"If you see {who}, cough twice and look as though you are waiting for a bus."',
)
_INPUT = (
    "I pick up {thing} and ask how we get into {place}.",
    '"What does {who} know about {thing}?"',
    '*I peer out towards {place}.* "Could we take {thing} back {when}?"',
    'I put {thing} under my coat. "Lead on, then. I hope {who} is asleep."',
    "I follow her past {place}, keeping an eye out for {who} and a hand on {thing}.",
)
_PLAYER = re.compile(rf"\b(?:{'|'.join(NAMES)})\b")


class Story:
    """Seeded. Every input names something in the card's lorebook, or close to it."""

    def __init__(self) -> None:
        self._dice = random.Random(9)
        self.patches = 0

    def input(self) -> str:
        return self._fill(self._dice.choice(_INPUT))

    def reply(self, _: Body) -> Script:
        """The first chunk is sent at once, and the stream ends a second later."""
        text = ""
        while len(text) != REPLY_CHARACTERS:
            shapes, text = self._dice.sample(_REPLY, len(_REPLY)), ""
            while len(text) < REPLY_CHARACTERS - 40:
                gap = self._dice.choice((" ", "\n\n")) if text else ""
                text += gap + self._fill(shapes.pop())
            text += self._ending(REPLY_CHARACTERS - len(text))
        size = REPLY_CHARACTERS // CHUNKS
        chunks = [text[start : start + size] for start in range(0, len(text), size)]
        return Script(chunks=chunks, pause=STREAM_SECONDS / CHUNKS)

    def patch(self, body: Body) -> str:
        self.patches += 1
        player = _PLAYER.findall(prompt_of(body))[-1]
        ops = [
            {"op": "set_place", "place": self._fill("{place}")},
            {"op": "set_status", "character": "Hetty", "status": self._fill("holding {thing}")},
            {"op": "gain_item", "player": player, "item": self._fill("{thing}").split(" ", 1)[1]},
        ]
        return json.dumps({"ops": ops})

    def _fill(self, shape: str) -> str:
        return re.sub(r"{(\w+)}", lambda m: self._dice.choice(_PARTS[m[1]].split("|")), shape)

    def _ending(self, length: int) -> str:
        endings = [f" *{noise}.*" for noise in _PARTS["noise"].split("|")]
        endings += [f' "Now for {one}."' for one in _PARTS["place"].split("|")]
        return next((one for one in endings if len(one) == length), "")
