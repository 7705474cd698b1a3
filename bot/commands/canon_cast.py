"""`/admin canon cast`."""

from typing import Annotated

from bot.commands.canon_arguments import Which, Who
from bot.commands.kit import Arg, Context, command
from bot.commands.starting import start_card
from bot.commands.views import Answer, Button, View
from engine.locales import sentences, tr
from engine.play.canon import casting, keeping


@command("admin canon cast")
async def cast(
    context: Context,
    name: Who,
    card: Annotated[str, Arg("What to call the card, if not by their name")] = "",
    model: Annotated[bool, Arg("Let the side model describe them, in one call")] = True,
    canon: Which = "",
) -> Answer:
    """Draft a card for someone in a canon, from their lines"""
    engine, seat = context.engine, context.seat
    which = await keeping.home_of(engine, seat, canon, name)
    made = await casting.cast(engine, seat, which, name, card_name=card, use_model=model)
    text = tr(
        "It is in the library, and remembers “{canon}” as {name}.",
        canon=made.canon,
        name=made.person.name,
    )
    if made.shortfall:
        text = sentences(text, tr("No model described them."), made.shortfall)
    parts = {
        tr("Description"): made.card.description,
        tr("Personality"): made.card.personality,
        tr("Greeting"): made.card.greetings[0].replace("{{char}}", made.card.name),
        tr("Example lines"): made.card.example_dialogue.replace("<START>\n{{char}}: ", ""),
    }
    return View(
        text,
        title=made.stored.name,
        fields=[(heading, part) for heading, part in parts.items() if part],
        footer=tr("To change it: /card export, edit the file, and /card load."),
        buttons=[Button(tr("Start here"), start_card.id(made.stored.id), "main", "🎭")],
    )
