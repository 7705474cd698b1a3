"""The lead may list saves and add one. It can neither move one nor load one."""

import re

from engine.locales import tr
from engine.models.tools import Arguments, BadCall, ExactArguments, function
from engine.names import checked_name, name_key, unused_name
from engine.prompt.budget import fit
from engine.prompt.transcript import as_text
from engine.store.database import Tx
from engine.story import outbox, saves
from engine.story.tree import Node
from engine.story.turns import Section
from engine.writing.tools.desk import Desk

# Saves never rewind, so a card that has the model save unasked must not fill the list.
_TURNS_APART = 20
_OF_SAVING = re.compile(r"sav(?:e|ing)|checkpoint|bookmark|存", re.IGNORECASE)


class Name(ExactArguments):
    name: str


@function(doing="Looking at the saves")
async def save_list(desk: Desk, _: Arguments) -> str:
    """List the saves. Only players can load one."""
    async with desk.stacks.db.read() as tx:
        found = await saves.saves_of(tx, desk.moment.chat.id)
    lines = [Section("", "", f"{as_text(one.name)} (turn {one.turn_number})") for one in found]
    shown = [line.text for line in fit(lines, budget_tokens=desk.result_tokens)]
    more = [f"({len(found) - len(shown)} more.)"] * (len(shown) < len(found))
    return "\n".join([*shown, *more]) or "There are no saves."


@function(doing="Saving")
async def save_create(desk: Desk, given: Name) -> str:
    """Save the story as it stood before this reply, when a player asks."""
    moment, name = desk.moment, checked_name(given.name, of="save")
    if desk.saved:
        raise BadCall("This reply has already made a save.")
    async with desk.stacks.db.read() as tx:
        found = await saves.saves_of(tx, moment.chat.id)
    here = [one.name for one in found if one.node_id == moment.parent.id]
    if here:
        return f"This point is already saved as {as_text(here[0])!r}."
    lately = any(0 <= moment.parent.turn_number - one.turn_number < _TURNS_APART for one in found)
    if lately and not any(_OF_SAVING.search(said.text) for said in moment.inputs):
        raise BadCall("No player asked for a save, and there is a recent one.")
    name, desk.saved = unused_name(name, (one.name for one in found)), True
    owner = moment.inputs[-1].player_id if moment.inputs else moment.chat.started_by

    async def save(tx: Tx, _: Node) -> None:
        now = await saves.saves_of(tx, moment.chat.id)
        if any(name_key(one.name) == name_key(name) for one in now):
            return  # A player, or another speaker of this reply, has taken the name meanwhile.
        await saves.put_save(tx, moment.chat.id, name, moment.parent.id, owner)
        assert moment.branch is not None
        text = tr(
            "💾 Turn {turn_number} is saved as “{name}”.",
            turn_number=moment.parent.turn_number,
            name=name,
        )
        await outbox.announce(tx, moment.branch.id, "aside", text)

    desk.deeds.append(save)
    return f"Saved as {as_text(name)!r}."


TOOLS = (save_list, save_create)
