"""Who of the cast answers next. No model is asked, so the choice costs neither time nor tokens.

In order: whoever the players address, or else whoever is most concerned; then whoever those
speak to; and in an adventure the narrator, who brings each reply to a decision.
"""

import re
from collections.abc import Iterable, Sequence

from engine.prompt.panels import without_panels
from engine.store.database import Tx
from engine.story import posts
from engine.story.inputs import Input
from engine.story.turns import Part, Turn
from engine.story.witness import NARRATOR
from engine.table.addressing import Names, calls_everyone, is_speech, names_of, speech_in
from engine.table.company import Company, Member
from engine.table.concern import concern

_REPLIED_TO = "to"
_NARRATOR_NAMES = ("narrator", "gm", "game master", "旁白", "主持人")
_PLAYER = -1
# So many of a card's own words draw it into a conversation with another.
_WORDS_TO_CUT_IN = 2
_ASKS = re.compile("[?？]")
_YOU = re.compile(r"\byou(?:rs?|rself)?\b|[你您]", re.IGNORECASE)
_TO_ANSWER = re.compile(
    r"\s*(?:should |to )?(?:answer|repl[yi]|respond|speak|react|来?回答|来?回应|来?回复|来说|说话)"
)


async def replied_to(tx: Tx, message_id: str) -> dict[str, str]:
    """The details of an input that was sent as a reply to this message."""
    post = await posts.get_post(tx, message_id)
    return {_REPLIED_TO: post.speaker} if post and post.speaker else {}


def next_speaker(
    company: Company,
    inputs: Sequence[Input],
    written: Sequence[Part],
    recent: Sequence[Turn],
    *,
    most: int,
    note: str = "",
) -> Member | None:
    """Someone always begins. `written` is this reply so far, and `recent` the turns before it.

    Characters speak `most` times at most. A swipe's `note` may say who is to answer.
    """
    floor = _Floor(company, inputs, recent)
    spoken = list(map(floor.speaker_of, written))
    if company.adventure and NARRATOR in spoken:
        return None
    due = [who for who in floor.asked_for(note) or floor.wanted() if who not in spoken]
    due += floor.called_by(written)
    if company.adventure:
        due = [*(who for who in due if who != NARRATOR), NARRATOR]
    if len(spoken) - spoken.count(NARRATOR) >= most:
        due = [who for who in due if who == NARRATOR]
    if not due:
        return None
    return company.teller if due[0] == NARRATOR else company.member(due[0])


class _Floor:
    """Here `NARRATOR` stands for the company's teller, whether or not that has a card."""

    def __init__(self, company: Company, inputs: Sequence[Input], recent: Sequence[Turn]) -> None:
        self._company, self._inputs, self._recent = company, inputs, recent
        cards = {one.id: one.card for one in company.people if one.card}
        self._here = {one.id: cards[one.id] for one in company.people if one.present}
        self._able = {*self._here, *([NARRATOR] if company.narrated or not self._here else [])}
        players = {said.name for turn in recent for said in turn.inputs}
        # Players come last, so that "Tom" is the player Tom and not the character Tom Reed.
        self._names = Names(
            {
                NARRATOR: (company.teller.name, *_NARRATOR_NAMES),
                **{who: names_of(card) for who, card in cards.items()},
                _PLAYER: sorted(players | {said.name for said in inputs}),
            }
        )

    def speaker_of(self, part: Part) -> int:
        who = part.card_id or NARRATOR
        return NARRATOR if who == self._company.teller_id else who

    def asked_for(self, note: str) -> list[int]:
        note = self._names.key(note)
        found = self._names.found_in(note)
        return self._among(one.who for one in found if _TO_ANSWER.match(note, one.end))

    def wanted(self) -> list[int]:
        """Never empty. Each player's addressee comes before anyone's second."""
        each = [self._addressed(said) for said in self._inputs]
        each = [called for called in each if called] or [self._concerned()]
        return self._among([*(called[0] for called in each), *(w for of in each for w in of)])

    def called_by(self, written: Sequence[Part]) -> list[int]:
        """Those spoken to since they last spoke. It takes a question to make one speak twice."""
        spoken, called = list(map(self.speaker_of, written)), list[int]()
        for position, part in enumerate(written):
            words = speech_in(without_panels(part.text), narrated=spoken[position] == NARRATOR)
            asks = bool(_ASKS.search(words))
            named = self._names.addressed(words, aloud=True)
            named += self._names.turned_to(without_panels(part.text)) if asks else []
            barred = spoken[position:] if asks else spoken
            called += [who for who in named if who in self._here and who not in barred]
        return self._among(called)

    def _addressed(self, said: Input) -> list[int]:
        called = self._names.addressed(said.text)
        if not called and (name := (said.details or {}).get(_REPLIED_TO)):
            cast = {one.name: one.id for one in self._company.people}
            cast[self._company.teller.name] = NARRATOR
            called = [cast[name]] if name in cast else []
        if calls_everyone(said.text):
            called += self._longest_silent()
        away = any(who > NARRATOR and who not in self._here for who in called)
        # It is the narrator who tells what comes of calling for someone who is not there.
        return self._among(called) or self._among([NARRATOR] if away else [])

    def _concerned(self) -> list[int]:
        text = "\n".join(said.text for said in self._inputs)
        talking = any(
            said.kind in ("message", "choice") and is_speech(said.text) for said in self._inputs
        )
        partner = self._among(self._partners())[:1]
        if named := [who for who in self._names.mentioned(text) if who in self._here]:
            # "Is Bram always like this?" is asked of someone else, and then Bram has his say.
            return [*partner, *named] if talking and not set(partner) & set(named) else named
        if NARRATOR in self._able and not talking:
            return [NARRATOR]
        scores = concern(text, self._here)
        for who, score in scores.most_common(1):
            least = _WORDS_TO_CUT_IN if partner and _YOU.search(text) else 1
            if score >= least and all(score > scores[other] for other in partner):
                return [who]
        return partner or self._among([NARRATOR, *self._here])[:1]

    def _partners(self) -> list[int]:
        """Whom the players have been talking with, the likeliest first."""
        players = {said.player_id for said in self._inputs}

        def of_others(turn: Turn) -> bool:
            return bool(turn.inputs) and players.isdisjoint(one.player_id for one in turn.inputs)

        found: list[int] = []
        newest_first = self._recent[::-1]
        for turn in sorted(newest_first, key=of_others):
            parts = turn.reply.parts
            if self._company.adventure:
                # There the narrator has the last word of every turn, whoever was spoken to.
                parts = parts[:-1] or parts
            asking = [part for part in parts[-1:] if _ASKS.search(without_panels(part.text))]
            found += map(self.speaker_of, (*asking, *parts))
        return found

    def _longest_silent(self) -> list[int]:
        parts = (part for turn in self._recent for part in turn.reply.parts)
        last_spoke = {part.card_id: position for position, part in enumerate(parts)}
        return sorted(self._here, key=lambda who: last_spoke.get(who, -1))

    def _among(self, wanted: Iterable[int]) -> list[int]:
        """Those of them who can speak, once each."""
        return [who for who in dict.fromkeys(wanted) if who in self._able]
