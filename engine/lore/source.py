"""The lore of a chat without a preset: constant entries, those that fired, and an index.

Its prompts only grow, so an entry is told when it fires and positions do not apply.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from weakref import WeakKeyDictionary

from cachetools import LRUCache

from engine.locales import trc_later
from engine.lore.book import LoreEntry
from engine.lore.budget import Budget
from engine.lore.sandbox import in_pattern_thread
from engine.lore.settings import MAX_DEPTH, ScanSettings, scan_settings
from engine.lore.shelf import Shelf, Shelves
from engine.lore.situation import Situation
from engine.lore.stack import Ready, Stack
from engine.names import counted, name_key
from engine.prompt.budget import fit
from engine.prompt.macros import Said
from engine.prompt.offers import Moment, Offer
from engine.prompt.templates import render
from engine.store.database import Database
from engine.story.as_seen import OWN
from engine.story.players import personas_of
from engine.story.turns import Section, Turn, read_turns

# Shares of the context that is spare, at the default budget. Constant entries may take only part
# of that, so that a book full of them still leaves room for entries that fire.
LORE_SHARE = ScanSettings().budget_percent / 100
CONSTANT_SHARE = 0.3
INDEX_SHARE = 0.05
# Entries that ignore the budget still leave room for the story.
_MOST_SHARE = 0.75
_LONGEST_TITLE = 100

_INSPECTED = trc_later("inspection", "Constant lore", "Lore index", "constant")


@dataclass(frozen=True, slots=True)
class Displaced:
    """Entries that a chat does without, by the `name_key` of their labels."""

    labels: frozenset[str] = frozenset()
    unlisted: frozenset[str] = frozenset()
    """Those of them that nothing replaces, and that therefore leave the index too."""


_NONE_DISPLACED = Displaced()


class _Catalogue:
    """What holds on every turn, so that no turn has to go through all the entries."""

    def __init__(self, stack: Stack, withheld: Callable[[LoreEntry], bool]) -> None:
        usable = [one for one in stack.entries if one.entry.content and not withheld(one.entry)]
        self.keys = frozenset(str(one.id) for one in usable)
        self.personal = frozenset(one.id for one in usable if one.rules.characters)
        self.constant = [one for one in usable if one.stands]
        self.keyed = [one for one in usable if one.entry.keys and not one.entry.constant]
        self.indexes: LRUCache[tuple[object, ...], tuple[list[str], int]] = LRUCache(8)
        self._usable = usable

    def ids_of(self, labels: frozenset[str]) -> set[int]:
        return {one for label in labels for one in self._by_label.get(label, ())}

    @cached_property
    def _by_label(self) -> dict[str, list[int]]:
        found = defaultdict(list)
        for one in self._usable:
            found[name_key(one.entry.label)].append(one.id)
        return found


class LoreSource:
    def __init__(
        self,
        db: Database,
        shelves: Shelves | None = None,
        withheld: Callable[[LoreEntry], bool] = lambda _: False,
    ) -> None:
        """Entries that are `withheld` never reach the lead."""
        self._db = db
        self._shelves = shelves or Shelves()
        self._withheld = withheld
        self._catalogues: WeakKeyDictionary[Stack, _Catalogue] = WeakKeyDictionary()

    async def offer(self, moment: Moment, displaced: Displaced = _NONE_DISPLACED) -> Offer:
        settings = settings_at(moment)
        async with self._db.read() as tx:
            shelf = await self._shelves.of_chat(tx, moment.chat.id)
        # In threads, because a book can take seconds to index, and its keys to run.
        stack = shelf.built_stack(settings) or await in_pattern_thread(shelf.stack, settings)
        situation = await self._situation(moment, stack, settings)
        return await in_pattern_thread(self._offer, moment, shelf, situation, settings, displaced)

    async def _situation(self, moment: Moment, stack: Stack, settings: ScanSettings) -> Situation:
        seeking = (settings.max_depth or MAX_DEPTH) if settings.min_activations else 0
        wanted = max(settings.depth, stack.scanner.deepest, seeking)
        history, fields = moment.history, dict(moment.fields)
        messages = _messages(history[-wanted:], moment)
        if not history and len(moment.recent) > len(messages):
            messages = [Said("user", "", text) for text in moment.recent]
        elif len(messages) < wanted and history and history[0].node.turn_number > 0:
            async with self._db.read() as tx:
                from_depth = max(0, moment.parent.depth - wanted)
                line = await read_turns(tx, moment.parent, from_depth=from_depth)
            history = [t for t in line if moment.viewpoint.witnessed(t.node, t.reply.audience)]
            messages = max(messages, _messages(history, moment), key=len)
        if "persona" in stack.scanner.sources:
            players = [said.player_id for said in moment.inputs]
            async with self._db.read() as tx:
                personas = await personas_of(tx, moment.chat.server_id, moment.chat.id, players)
            fields["persona"] = "\n".join(one.description for one in personas.values())
        return Situation(
            messages=messages,
            # A turn counts as two, however many spoke, so timers last as their author meant.
            message_count=2 * (moment.parent.turn_number + 1),
            trigger=moment.trigger,
            fields=fields,
            character=moment.character,
            expand=moment.expand,
            seed=f"{moment.parent.id}:{[said.id for said in moment.inputs]}",
            timers=moment.carried.get("lore"),
            withheld=self._withheld,
        )

    def _offer(
        self,
        moment: Moment,
        shelf: Shelf,
        situation: Situation,
        settings: ScanSettings,
        displaced: Displaced,
    ) -> Offer:
        stack = shelf.stack(settings)
        catalogue = self._catalogues.get(stack)
        if catalogue is None:
            catalogue = self._catalogues[stack] = _Catalogue(stack, self._withheld)
        section = partial(_section, expand=moment.expand)
        budget_tokens = settings.budget_tokens(moment.spare_tokens)
        overdraft = max(0, int(moment.spare_tokens * _MOST_SHARE) - budget_tokens)
        budget = Budget(
            int(budget_tokens * CONSTANT_SHARE / LORE_SHARE), overdraft_tokens=overdraft
        )
        gone = catalogue.ids_of(displaced.labels)
        constant, reasons = _constant(catalogue, budget, moment, gone)
        activation = shelf.activate(
            replace(
                situation,
                fields={
                    name: moment.expand(situation.fields.get(name, ""))
                    for name in stack.scanner.sources
                },
                budget_tokens=max(0, budget_tokens - budget.spent),
                overdraft_tokens=overdraft - max(0, budget.spent - budget_tokens),
                displaced=displaced.labels,
                standing=[text for one, text in constant if not one.rules.prevent_recursion],
            ),
            settings,
        )
        # The highest order is chosen first, and read last.
        constant.sort(key=lambda chosen: chosen[0].entry.order)
        texts = [section(one.id, one.entry, text).text for one, text in constant if text]
        fired = [section(one.id, one.entry, one.content) for one in activation.fired]
        if moment.chat.ensemble:
            fired = [
                replace(told, key=OWN + told.key) if int(told.key) in catalogue.personal else told
                for told in fired
            ]
        index = _index_section(catalogue, moment, displaced.unlisted)
        gone_keys = set(map(str, gone))
        return Offer(
            standing=[*_constant_section(texts), *index],
            current=fired,
            withdrawn=lambda told: (
                told.kind == "lore"
                and ((key := told.key.removeprefix(OWN)) not in catalogue.keys or key in gone_keys)
            ),
            reasons=[*reasons, *activation.reasons],
            revisions=shelf.revisions,
            carries={"lore": activation.timers},
        )


def settings_at(moment: Moment) -> ScanSettings:
    """However many players speak at once, each is heard."""
    settings = scan_settings(moment.settings)
    if not settings.depth or len(moment.inputs) <= 1:
        return settings
    depth = min(settings.depth + len(moment.inputs) - 1, MAX_DEPTH)
    return settings.model_copy(update={"depth": depth})


def _messages(history: Sequence[Turn], moment: Moment) -> list[Said]:
    messages = []
    for turn in history:
        speaker = turn.reply.parts[0].speaker if turn.reply.parts else ""
        messages += [Said("user", said.name, said.text) for said in turn.inputs]
        messages.append(Said("assistant", speaker, turn.reply.text))
    # `recent` has the inputs as the lead will read them, after any regex scripts.
    as_sent = moment.recent[len(moment.recent) - len(moment.inputs) :]
    messages += [
        Said("user", said.name, text) for said, text in zip(moment.inputs, as_sent, strict=False)
    ]
    return [said for said in messages if said.text]


def _constant(
    catalogue: _Catalogue, budget: Budget, moment: Moment, gone: set[int]
) -> tuple[list[tuple[Ready, str]], list[tuple[str, str]]]:
    """The steady entries that fit, with their expanded content, and the reasons."""
    chosen, reasons = [], []
    wanted = [
        one
        for one in catalogue.constant
        if one.rules.allows(moment.character) and one.id not in gone
    ]
    for number, one in enumerate(wanted):
        if budget.worn_out:
            more = counted(len(wanted) - number, "more entry", "more entries")
            reasons.append((more, "left out, as over budget"))
            break
        content = moment.expand(one.entry.content)
        if not (refusal := budget.refusal(one, content)):
            chosen.append((one, content))
        reasons.append((one.entry.label, f"constant{refusal}"))
    return chosen, reasons


def _section(
    entry_id: int, entry: LoreEntry, content: str, expand: Callable[[str], str]
) -> Section:
    text = f"{expand(entry.title)}: {content}" if entry.title else content
    return Section("lore", str(entry_id), text, entry.order)


def _constant_section(texts: list[str]) -> list[Section]:
    if not texts:
        return []
    return [Section("lore", "Constant lore", render(__package__, "constant", entries=texts))]


def _index_section(
    catalogue: _Catalogue, moment: Moment, unlisted: frozenset[str]
) -> list[Section]:
    budget_tokens = int(moment.spare_tokens * INDEX_SHARE)
    index = catalogue.indexes.get(key := (moment.character, budget_tokens, unlisted))
    if index is None:
        allowed = (one for one in catalogue.keyed if one.rules.allows(moment.character))
        gone = catalogue.ids_of(unlisted)
        labels = list(dict.fromkeys(one.entry.label for one in allowed if one.id not in gone))
        # No title costs less than two tokens, so a huge book is not measured to its end.
        candidates = [Section("lore", "", label) for label in labels[: budget_tokens // 2]]
        fitting = [section.text for section in fit(candidates, budget_tokens=budget_tokens)]
        index = catalogue.indexes[key] = (fitting, len(labels))
    fitting, count = index
    if not fitting:
        return []
    titles = [moment.expand(label)[:_LONGEST_TITLE] for label in fitting]
    text = render(__package__, "index", titles=titles, more=count - len(titles))
    return [Section("lore", "Lore index", text)]
