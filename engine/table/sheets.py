"""A player's sheet: a few named scores, each of which is added to a d20 in a check."""

import re
import unicodedata
from collections import Counter
from collections.abc import Mapping

import sqlalchemy as sa

from engine.errors import PlayError
from engine.files import quoted
from engine.locales import tr, tr_later
from engine.names import checked_name, name_key
from engine.store.database import Tx
from engine.story.ids import ChatId, PlayerId
from engine.table.sheet_tables import sheets

MAX_SCORES = 12
MAX_SCORE_NAME = 24
SCORE_LIMIT = 20
MAX_TYPED_LENGTH = 600
EXAMPLE = tr_later("Stealth +2, Might -1")

Scores = Mapping[str, int]

_OF_CHAT = sa.select(sheets.c.scores).where(sheets.c.chat_id == sa.bindparam("chat_id"))
_OF_PLAYER = _OF_CHAT.where(sheets.c.player_id == sa.bindparam("player_id"))
_MOST_NAMES_TOLD = 24
_SCORE = re.compile(r"([^\W\d](?:[^\W\d]|[ '’&/]|-(?=[^\W\d]))*)[:=(\s]*([+-]?)\s*(\d{1,6})\)?")
_BETWEEN = " \t\r\n,;.、。|•·*-"
# Leads and players shorten the usual scores to three letters.
_ABBREVIATED = 3


async def score_names(tx: Tx, chat_id: ChatId) -> list[str]:
    """Those that most of the chat's sheets have, in a steady order."""
    names = sorted(name for one in await tx.values(_OF_CHAT, chat_id=chat_id) for name in one)
    spelled = {name_key(name): name for name in reversed(names)}
    common = Counter(map(name_key, names)).most_common(_MOST_NAMES_TOLD)
    return sorted(spelled[key] for key, _ in common)


async def sheet_of(tx: Tx, chat_id: ChatId, player_id: PlayerId) -> Scores:
    return await tx.value(_OF_PLAYER, chat_id=chat_id, player_id=player_id) or {}


async def put_sheet(tx: Tx, chat_id: ChatId, player_id: PlayerId, scores: Scores) -> None:
    if len(scores) > MAX_SCORES:
        raise PlayError(
            tr(
                "A sheet holds {max_scores} scores, and that would make {number}.",
                max_scores=MAX_SCORES,
                number=len(scores),
            ),
            remedy=tr("`/play sheet` has a button to edit them all."),
        )
    await tx.put(sheets, chat_id=chat_id, player_id=player_id, scores=dict(scores))


def with_typed(scores: Scores, typed: str) -> Scores:
    """The scores, with those that were typed added or changed."""
    changed = {name_key(name): (name, value) for name, value in scores.items()}
    rest = unicodedata.normalize("NFKC", typed).replace("−", "-").replace("–", "-")
    while rest := rest.lstrip(_BETWEEN):
        if not (found := _SCORE.match(rest)) or re.match(r"\.\d|d\d", rest[found.end() :]):
            raise PlayError(
                tr("{rest} is not a name and a whole number.", rest=quoted(rest.splitlines()[0])),
                remedy=tr("Write scores like this: {example}", example=tr(EXAMPLE)),
            )
        name = checked_name(found[1], of="score", limit=MAX_SCORE_NAME)
        if abs(value := int(found[2] + found[3])) > SCORE_LIMIT:
            raise PlayError(
                tr("{name} cannot be {value}.", name=name, value=value),
                remedy=tr(
                    "A score is added to a d20, and runs from -{score_limit} to {score_limit}.",
                    score_limit=SCORE_LIMIT,
                ),
            )
        changed[name_key(name)] = (name, value)
        rest = rest[found.end() :]
    return dict(changed.values())


def score_called(scores: Scores, name: str, *, exactly: bool = False) -> str | None:
    """The sheet's own name for it, in any case, or where one of the two is short for the other."""
    key, names = name_key(name), {name_key(one): one for one in scores}
    if key in names:
        return names[key]
    near = [
        own
        for other, own in names.items()
        if min(len(key), len(other)) == _ABBREVIATED and key[:_ABBREVIATED] == other[:_ABBREVIATED]
    ]
    return near[0] if len(near) == 1 and not exactly else None


def listed(scores: Scores) -> list[str]:
    return [f"{name} {value:+}" for name, value in scores.items()]
