"""How the state reads: at a glance, and a character, scene or arc in full."""

from bot.commands.state_values import glance
from bot.commands.views import View, bullets
from engine.locales import tr, trn
from engine.names import shorten
from engine.play.state import StateSheet
from engine.story.ids import PlayerId
from engine.world.changes import Kind, day_of
from engine.world.fields import Subject
from engine.world.matching import same_thing
from engine.world.state import MAX_PRESSURE, Arc, WorldState, item_text

_FEELINGS = ((60, "💖"), (20, "🙂"), (-19, "😐"), (-59, "😒"), (-100, "😠"))
_STAGE_AT_A_GLANCE = 60


def overview(sheet: StateSheet) -> View:
    now = sheet.state
    lines = [
        " · ".join(filter(None, (tr("📅 Day {day}", day=now.calendar.day), now.calendar.date)))
    ]
    scene = [f"{icon} {text}" for icon, text in (("🕰️", now.time), ("📍", now.place)) if text]
    lines += scene or [tr("The time and place will be noted as the story names them.")]
    lines += (
        [
            tr(
                "⚡ Pressure {pressure}/{max_pressure}",
                pressure=now.pressure,
                max_pressure=MAX_PRESSURE,
            )
        ]
        if sheet.adventure
        else []
    )
    fields = [(name, _character(now, name) or tr("Here")) for name in now.present]
    fields += [(f"🎒 {one.name}", _player(now, id_)) for id_, one in now.players.items()]
    if now.values:
        fields.append((tr("📊 Variables"), glance(now)))
    away = [
        " — ".join(filter(None, (name, _character(now, name).replace("\n", " · "))))
        for name in now.roster
        if name not in now.present
    ]
    flags = [flag if value == "true" else f"{flag}: {value}" for flag, value in now.flags.items()]
    arcs = [f"{name} — {_stage(arc)}" for name, arc in now.arcs.items() if arc.progress < 100]
    lists = {
        tr("📖 Arcs"): arcs,
        tr("🧵 Open threads"): now.threads,
        tr("⏰ Appointments"): [
            f"{what}: {when}" for what, when in now.calendar.appointments.items()
        ],
        tr("🚩 Flags"): flags,
        tr("👥 Elsewhere"): away,
    }
    fields += [(name, bullets(items)) for name, items in lists.items() if items]
    footer = (
        tr("Turn {turn_number}", turn_number=sheet.turn_number)
        if sheet.turn_number
        else tr("The opening")
    )
    if sheet.turns_behind:
        footer += tr(
            " · {turns} still to be recorded",
            turns=trn("{count:,} turn", "{count:,} turns", sheet.turns_behind),
        )
    if sheet.scribe_problem:
        footer += tr(
            " · The scribe keeps failing. {scribe_problem}", scribe_problem=sheet.scribe_problem
        )
    return View("\n".join(lines), title=sheet.chat_name, fields=fields, footer=footer)


def in_brief(now: WorldState, subject: Subject) -> str:
    name = subject.name
    match subject.kind:
        case "character":
            return now.roster[name].status or now.roster[name].profile
        case "scene":
            return now.scenes[name].status or now.scenes[name].profile
        case "arc":
            return _stage(now.arcs[name])


def in_full(now: WorldState, subject: Subject, *, with_secrets: bool) -> View:
    name = subject.name
    match subject.kind:
        case "character":
            one = now.roster[name]
            profile, footer = one.profile, tr("Here") if name in now.present else tr("Elsewhere")
            told = {
                tr("Status"): one.status and one.status + _since(now, "status", name),
                tr("Goals"): one.goals,
                tr("Relationships"): bullets(
                    [f"{to}: {how}" for to, how in one.relationships.items()]
                ),
                tr("Affinity"): _feelings(now, name),
            }
            hidden = {tr("🔒 Secrets"): bullets(one.secrets) or tr("None")}
        case "scene":
            scene, here = now.scenes[name], same_thing(now.place, now.scenes)
            profile, footer = scene.profile, tr("The story is here") if name == here else ""
            told = {tr("Status"): scene.status, tr("To get in"): scene.entry}
            hidden = {tr("🔒 Triggers"): bullets(scene.triggers) or tr("None")}
        case "arc":
            arc = now.arcs[name]
            profile, footer = arc.profile * (arc.profile != arc.stage), ""
            told = {tr("Stage"): arc.stage, tr("Progress"): f"{arc.progress}%"}
            hidden = {tr("🔒 Next trigger"): arc.next_trigger or tr("None")}
    fields = [pair for pair in (told | hidden if with_secrets else told).items() if pair[1]]
    text = profile or ("" if fields else tr("Only the name is known so far."))
    return View(text, title=name, fields=fields, footer=footer)


def _player(now: WorldState, player_id: PlayerId) -> str:
    player = now.players[player_id]
    items = " · ".join(item_text(item, count) for item, count in player.inventory.items())
    hurt = f"\n🩹 {player.condition}{_since(now, 'condition', player_id)}"
    return (items or tr("Nothing of note")) + (hurt if player.condition else "")


def _character(now: WorldState, name: str) -> str:
    return "\n".join(filter(None, (now.roster[name].status, _feelings(now, name))))


def _feelings(now: WorldState, name: str) -> str:
    return "  ".join(
        f"{next(icon for floor, icon in _FEELINGS if affinity >= floor)}"
        f" {now.players[player_id].name} {affinity:+d}"
        for player_id, affinity in now.roster[name].affinity.items()
    )


def _stage(arc: Arc) -> str:
    return " · ".join(filter(None, (shorten(arc.stage, _STAGE_AT_A_GLANCE), f"{arc.progress}%")))


def _since(now: WorldState, kind: Kind, subject: str) -> str:
    day = day_of(now, kind, subject)
    return tr(" (since day {day})", day=day) if day < now.calendar.day else ""
