"""A server with something of every kind in it, and a canary in each thing.

A canary's third letter says who may read it: `n` any member of the server, `s` those who can see
the story's channel, and `h` only its hosts, or the one player whose it is.
"""

import json
from dataclasses import replace

from engine.play import playing
from engine.play.room import authoring
from engine.play.seat import Seat
from tests.support.access.moves import File, Move
from tests.support.adventures import open_chapter
from tests.support.authoring import editing, writing
from tests.support.canon_admin import PLAY
from tests.support.card_writing import LORE, PROFILE, VOICE, question, will_answer
from tests.support.echoing import filled
from tests.support.evenings import DOWN, Evenings
from tests.support.model_server import Script
from tests.support.play import with_options
from tests.support.presets import preset, prompt, script
from tests.support.table import card_file, patch
from tests.support.worlds import op

HOME, ABROAD = "home", "abroad"
# Each is a chat in a channel of its own, since no one chat can be in all these states.
SCENES = ("story", "plan", "quest", "ended", "vote", "failed", "round", "closed")
CARD, SPARE, BOOK = "Oda Zqncard", "Bram Zqnspare", "Zqnbook"
PRESET, CANON, SAVE = "Zqnpreset", "Zqncanon", "Zqssave"
ENTRY, OWN_ENTRY, PIN, CHAT = "Zqhentry", "Zqslore", "Mind the zqspin.", "Zqschat"


def hana(scene: str = "story") -> Seat:
    return Seat(
        place_id=scene, player_id="hana", name="Zqshana", servers=(HOME,), manages_server=True
    )


def as_json(name: str, data) -> File:
    return File(f"{name}.json", json.dumps(data).encode())


def card(name: str, **fields) -> File:
    return File(*card_file({"name": name, "description": "Rows.", "first_mes": "Hello."} | fields))


def lorebook(name: str, mark: str = "") -> File:
    entry = {"comment": f"{mark}entry", "key": [f"{mark}key"], "content": f"The {mark}lore."}
    return as_json(name, {"entries": {"0": entry}})


def tavern_preset(name: str, mark: str = "") -> File:
    main = prompt("main", f"Write as the {mark}prompt would.") | {"name": f"{mark}main"}
    return as_json(name, preset("main chatHistory", main, prompt("chatHistory", marker=True)))


class House:
    def __init__(self, game: Evenings) -> None:
        self.game, self.lead, self.side = game, game.server.lead, game.server.side
        self.answers: list = []
        """Those that were given while it was furnished, whose buttons still work."""
        self.side.default = _any_answer

    async def does(self, seat: Seat, move: Move | str, /, **arguments):
        move = Move(move, arguments) if isinstance(move, str) else move
        answer = await move.make(self.game.engine, seat)
        await self.game.idle()
        if seat.player_id == "hana":
            self.answers.append(answer)
        return answer

    async def says(self, seat: Seat, words: str) -> None:
        await playing.say(self.game.engine, seat, words)
        await self.game.idle()

    async def furnish(self) -> None:
        await self._library(hana())
        await self._story(hana())
        await self._adventures(hana, CARD, "zqs")
        await self._tables()
        # Or her last chat would be recapped, at her expense, after the next turn that anyone plays.
        await self.does(hana("idle"), "/start", card=CARD, name="Zqsidle")

    async def settle_in(self, seat_at, scenes=SCENES[:4]) -> None:
        """Chats of someone else's own, from which to send the ids of these."""
        await self.does(seat_at("story"), "/start", card="Plain")
        await self.says(seat_at("story"), "I wait.")
        if "plan" in scenes:
            await self._adventures(seat_at, "Plain", "")

    async def _library(self, host: Seat) -> None:
        does = self.does
        oda = card(CARD, description="Hides the zqhcard.", first_mes="The zqsgreet.")
        for file in (
            oda,
            card(SPARE, description="A zqhspare."),
            card("Zqnthird"),
            card("Zqhgone"),
        ):
            await does(host, "/card load", file=file)
        await does(host, "/card remove", name="Zqhgone")
        await does(host, "/admin preset load", file=tavern_preset(PRESET, "Zqh"))
        await does(host, "/admin import", file=as_json("script", script("zqhfind", "zqhput")))
        await does(host, "/admin import", file=card(SPARE, description="A zqhwaiting."))
        source = PLAY.replace("saucepan", "zqscanon").encode()
        await does(host, "/admin canon load", file=File("mill.txt", source), name=CANON)
        await does(host, "/admin canon attach", canon=CANON, card=CARD, person="Oda")
        await does(host, "/admin canon name", person="Wick", name="Zqhlad")
        await does(host, "/admin budget set", whose="server", period="month", amount="900m")
        will_answer(self.game.server, question("Who is the zqhasked?", "A zqhanswer", "No one"))
        await does(host, "/card create", idea="A zqhidea.")

    async def _story(self, host: Seat) -> None:
        does, lead, bob = self.does, self.lead, replace(host, player_id="bob", name="Zqsbob")
        await does(host, "/start", card=CARD, name=CHAT)
        await does(host, "/lore load", file=lorebook(BOOK, "Zqh"))
        await does(host, "/lore attach", book=BOOK)
        await does(host, "/settings", setting="rules", value="No zqhrule.")
        await does(host, "/persona", name="Zqspersona", description="Has a zqhpersona.")
        await does(host, "/play sheet", scores="Zqssheet +2")
        await does(host, "/chat note", text="A zqhnote.")
        await does(host, "/day plan", text="Find the zqsplan.")
        lead.will_call(("lorebook_write", {"title": OWN_ENTRY, "content": "A zqsfact."}))
        lead.will_say("The water is black. Zqsguest nods to Zqsreed.")
        self.side.will_say(
            patch(
                op("set_place", place="The zqsplace"),
                op("describe_character", character=CARD, aspect="secret", text="A zqhsecret"),
                op("enter", character="Zqsguest"),
                op("change_affinity", character=CARD, player="Zqspersona", change=9),
                op("end_event", title="Zqsevent", cause="", result="They set off"),
            )
        )
        await self.says(host, f"Remember this: the {OWN_ENTRY} is a zqsinput.")
        await does(host, "/save", name=SAVE)
        await does(host, "/day end")
        await does(host, "/day rebuild", day=1)
        await does(host, "/chat memory carry", choice="on")
        await does(host, "/chat memory add", text=PIN)
        await does(bob, "/play table", do="join")
        await self.says(bob, "I bail the zqsbilge.")
        await does(host, "/chat cast add", card=SPARE)
        await does(host, "/play whisper", to=CARD, text="Hush, a zqhwhisper.")
        await does(host, "/chat author open")
        await self._coauthor(
            editing("black", "zqhchapter"),
            writing("notes/Plans", "A zqhdraft."),
            editing("Hides", "Zqhproposal", "card/description"),
        )
        await self.says(host, "Oda, what is that in the river?")
        lead.will_say(with_options("A zqstake.", "Zqsoption", "Swim"))
        await does(host, "/swipe")
        await does(host, "/chat cast away", name=SPARE)
        await does(host, "/chat preset use", name=PRESET)
        lead.will_say("I think of a zqhimpersonation.")
        await does(host, "/play impersonate")
        await does(host, "/chat memory search", words="zqspin")
        await does(host, "/chat memory search", words="zqsinput")
        await does(host, "/chat memory forget", words="zqsinput")

    async def _coauthor(self, *calls) -> None:
        room = await authoring.open_room(self.game.engine, hana(), _same_room)
        self.lead.will_call(*calls)
        self.lead.will_say("That is done.")
        await authoring.hear(self.game.engine, hana("story room"), room, "Polish the zqhwish.")
        await self.game.idle()

    async def _adventures(self, seat_at, name: str, mark: str) -> None:
        for scene in ("plan", "quest", "ended"):
            seat = seat_at(scene)
            await self.does(seat, "/start", card=name, name=f"{mark}{scene}", style="adventure")
            if scene != "plan":
                await open_chapter(self.game.engine, seat.place_id)
                await self.says(seat, f"I follow the {mark}trail.")
        await self.does(seat_at("quest"), "/play assist", manner="bold", offer=True)
        await self.does(seat_at("ended"), "/chapter end", anyway=True)

    async def _tables(self) -> None:
        host = hana("vote")
        await self.does(host, "/start", card=CARD, name="Zqsvote")
        self.lead.will_call(("lorebook_write", {"title": "Zqsproposed", "content": "A zqsclaim."}))
        self.lead.will_say(with_options("Well?", "Zqsballot", "Swim"))
        await self.says(host, "I ask.")
        await self.does(host, "/settings", setting="options_go", value="vote")
        await self.does(host, "/settings", setting="vote_seconds", value="3600")
        for seat in (host, replace(host, player_id="bob", name="Zqsbob")):
            await self.does(seat, "/play table", do="join")
        head = next(
            one.head_id for one in await self.game.rows("branches") if one.place_id == "vote"
        )
        await self.does(host, "option", at=head, position=0)

        host = hana("failed")
        await self.does(host, "/start", card=CARD, name="Zqsfailed")
        self.lead.will(DOWN)
        await self.says(host, "I shout a zqsshout.")

        host = hana("round")
        await self.does(host, "/start", card=CARD, name="Zqsround")
        await self.does(host, "/settings", setting="turns", value="in rounds")
        await self.does(host, "/settings", setting="round_seconds", value="3600")
        for seat in (host, replace(host, player_id="bob", name="Zqsbob")):
            await self.does(seat, "/play table", do="join")
        await self.says(replace(host, player_id="bob", name="Zqsbob"), "I go zqsfirst.")

        host = hana("closed")
        await self.does(host, "/start", card=CARD, name="Zqsclosed")
        await self.says(host, "I row.")
        self.lead.will(Script("A zqssecond take.", reasoning="A zqhthought"))
        await self.does(host, "/swipe")
        await self.says(host, "I row on.")
        await self.does(host, "/rollback")
        await self.does(host, "/settings", setting="table", value="closed")
        asker = replace(host, player_id="cy", name="Zqscy", manages_server=False)
        await self.does(asker, "/play table", do="join")


async def _same_room(_name, known):
    return known


def _any_answer(body) -> str:
    schema = body["response_format"]["json_schema"]["schema"]
    for answer in (PROFILE, VOICE, LORE, {"ops": []}):
        if answer.keys() <= schema["properties"].keys():
            return json.dumps(answer)
    return json.dumps(filled(schema, ["Wait", "Row", "Sing"]))
