"""How an adventure is written."""

from collections.abc import Sequence
from typing import Annotated, Literal, get_args

from bot.commands.kit import Arg, Context, Upload, action, command
from bot.commands.views import Answer, Blank, Button, Form, View
from engine.adventure.craft_wishes import Pitch
from engine.adventure.density import LENGTHS
from engine.adventure.lengths import in_words
from engine.adventure.style import MAX_STYLE_LENGTH
from engine.adventure.style_sample import MAX_SAMPLE_LENGTH, check_sample_size, measure, sample_in
from engine.locales import sentences, tr, tr_later, trc, trc_later
from engine.play.adventure import crafting
from engine.world.state import MAX_PRESSURE

Pace = Literal["dense", "normal", "sparse", "auto"]
Heat = Literal["cold", "warm", "hot", "auto"]

_PITCHES = trc_later("pitch", "dense", "normal", "sparse", "cold", "warm", "hot", "auto")
_BY_PRESSURE = tr_later("That follows the scene's pressure.")
_BY_THE_CURVE = tr_later("That follows the chapter's curve.")


async def _paces(_: Context) -> Sequence[str]:
    return get_args(Pace)


async def _heats(_: Context) -> Sequence[str]:
    return get_args(Heat)


@command("chapter density")
async def density(
    context: Context, to: Annotated[str, Arg("dense, normal, sparse or auto", _paces)] = ""
) -> Answer:
    """See how long replies are, or choose until the scene changes"""
    if to:
        await crafting.ask_density(context.engine, context.seat, to)
    return _density_view(await crafting.show_pitch(context.engine, context.seat))


@action("density")
async def choose_density(context: Context, to: Pace) -> Answer:
    return await density.run(context, to)


@command("chapter temperature")
async def temperature(
    context: Context, to: Annotated[str, Arg("cold, warm, hot or auto", _heats)] = ""
) -> Answer:
    """See the emotional temperature of the next reply, or choose it"""
    if to:
        await crafting.ask_temperature(context.engine, context.seat, to)
    pitch = await crafting.show_pitch(context.engine, context.seat)
    why = (
        tr("Then the chapter's curve takes over.") if pitch.temperature_asked else tr(_BY_THE_CURVE)
    )
    chosen = pitch.temperature if pitch.temperature_asked else "auto"
    return View(
        tr(
            "The next reply is {temperature}. {why}",
            temperature=trc("pitch", pitch.temperature),
            why=why,
        ),
        title=tr("Emotional temperature"),
        buttons=[_button(one, choose_temperature.id(one), chosen) for one in get_args(Heat)],
    )


@action("temperature")
async def choose_temperature(context: Context, to: Heat) -> Answer:
    return await temperature.run(context, to)


@command("chapter style")
async def style(
    context: Context,
    sample: Annotated[Upload | None, Arg("A text file whose writing to follow")] = None,
) -> Answer:
    """For hosts: see this chapter's style, or give a writing sample for the next"""
    if sample is None:
        return await _style_view(context)
    await crafting.show_style(context.engine, context.seat)
    check_sample_size(sample.size, sample.filename)
    return await _given(context, sample_in(await sample.read(), sample.filename))


@action("sample", opens_form=True)
async def sample_form(context: Context) -> Answer:
    now = (await crafting.show_style(context.engine, context.seat)).sample
    hint = tr("A few paragraphs whose writing to follow. Leave it empty for none.")
    blank = Blank("sample", tr("Writing sample"), now, hint, MAX_SAMPLE_LENGTH, long=True)
    return Form(tr("Writing sample"), sample_filled.id(), [blank])


@action("sampled")
async def sample_filled(context: Context) -> Answer:
    return await _given(context, context.values.get("sample", "").strip())


async def _given(context: Context, text: str) -> View:
    kept = await crafting.give_sample(context.engine, context.seat, text)
    return await _style_view(context, cut_from=len(text) if kept < len(text) else 0)


async def _style_view(context: Context, *, cut_from: int = 0) -> View:
    sheet = await crafting.show_style(context.engine, context.seat)
    size = tr("{number:,} characters", number=len(sheet.sample)) if sheet.sample else tr("None")
    size = (
        tr("The first {size} of {cut_from:,}", size=size, cut_from=cut_from) if cut_from else size
    )
    if sheet.sample and not measure(sheet.sample):
        size = tr("{size}, too few to show a style", size=size)
    remarks = [
        tr(
            "Your rules were shortened to fit {max_style_length} characters.",
            max_style_length=MAX_STYLE_LENGTH,
        )
        * sheet.shortened,
        tr("Your changes take effect with the next chapter.") * sheet.changed,
        tr("The rules for style and dialogue are in /settings."),
    ]
    return View(
        sheet.style or tr("The style is compiled when a chapter opens."),
        title=tr("Style of chapter {chapter}", chapter=sheet.chapter)
        if sheet.chapter
        else tr("Style"),
        fields=[(tr("Writing sample"), size)],
        footer=sentences(*remarks),
        buttons=[Button(tr("Writing sample"), sample_form.id(), emoji="✏️")],
    )


def _density_view(pitch: Pitch) -> View:
    least, most = LENGTHS[pitch.density]
    why = tr("That holds until the scene changes.") if pitch.density_asked else tr(_BY_PRESSURE)
    chosen = pitch.density if pitch.density_asked else "auto"
    return View(
        (
            tr(
                "Replies are {density}: {least_words}-{most_words} words, or {least}-{most:,}"
                " Chinese characters. {why}",
                density=trc("pitch", pitch.density),
                least_words=in_words(least),
                most_words=in_words(most),
                least=least,
                most=most,
                why=why,
            )
        ),
        title=tr("Density"),
        footer=tr(
            "Pressure {pressure}/{max_pressure}", pressure=pitch.pressure, max_pressure=MAX_PRESSURE
        ),
        buttons=[_button(one, choose_density.id(one), chosen) for one in get_args(Pace)],
    )


def _button(name: str, action_id: str, chosen: str) -> Button:
    return Button(trc("pitch", name).capitalize(), action_id, "main" if name == chosen else "plain")
