"""Reads the files of a source with no model."""

from collections import defaultdict
from collections.abc import Sequence

from engine.canon.reading.beats import beats_of
from engine.canon.reading.company import Company, Figure
from engine.canon.reading.descriptions import gender_of, ties_of, with_siblings
from engine.canon.reading.directions import sentences_of
from engine.canon.reading.draft import Draft, Entry
from engine.canon.reading.layout import draft_of
from engine.canon.reading.mentions import Finder
from engine.canon.reading.moments import moments_of
from engine.canon.reading.people import people_of
from engine.canon.reading.prose import read_prose
from engine.canon.reading.script_ties import stated_ties
from engine.canon.reading.stage import Stage
from engine.canon.reading.standing import standing_of
from engine.canon.reading.words import ordinary_case
from engine.canon.work import Gender, Scene, Script, Text, Tie, Work


def read_work(texts: Sequence[Text]) -> Work:
    """Each file is read by its own form, and all share one set of people."""
    scripts: list[Script] = []
    prose: list[Text] = []
    figures: list[Figure] = []
    ties: list[Tie] = []
    notes: list[str] = []
    cast: list[Entry] = []
    stating: list[tuple[Draft, Company, dict[str, Gender]]] = []
    for text in texts:
        if not any(character.isalnum() for line in text.lines for character in line):
            notes.append(f"{text.path} has nothing to read, and was left out.")
            continue
        draft = draft_of(text)
        if draft is None:
            prose.append(text)
            continue
        # A play in several files has its cast list in the first.
        cast = draft.cast or cast
        company = Company(draft, cast if draft.cast or draft.form == "play" else ())
        finder = Finder(company.figures)
        genders = {
            figure.label: gender_of(entry.name, entry.description)
            for figure in company.figures
            if (entry := figure.entry or figure.introduction)
        }
        scripts.append(Script(text, draft.form, _scenes(draft, company, finder, genders)))
        figures += company.figures
        if draft.cast:
            ties += with_siblings(list(ties_of(company.figures, finder, text.path)))
            notes += [
                f"{text.path} lists {name} twice. Their lines cannot be told apart, "
                "and count as the first one's."
                for name in company.doubts
            ]
        stating.append((draft, company, genders))
    # A relative who is spoken of may have all their lines in another file.
    everyone = Finder(figures)
    for draft, company, genders in stating:
        ties += dict.fromkeys(stated_ties(draft, company, everyone, genders))
    notes += _listed_apart(figures)
    work = Work(tuple(scripts), tuple(people_of(figures, scripts, ties)), tuple(ties), tuple(notes))
    if not prose:
        return work
    told = read_prose(prose, work.people)
    order = {text.path: position for position, text in enumerate(texts)}
    both = sorted((*work.scripts, *told.scripts), key=lambda script: order[script.text.path])
    return Work(tuple(both), told.people, work.ties + told.ties, work.notes + told.notes)


def _listed_apart(figures: Sequence[Figure]) -> list[str]:
    """Warns of one name that two cast lists describe in two ways."""
    described: defaultdict[str, set[str]] = defaultdict(set)
    for figure in figures:
        if figure.entry and figure.entry.description and standing_of(figure.label) == "named":
            described[ordinary_case(figure.label)].add(figure.entry.description)
    return [
        f"The cast lists differ on who {name} is, and all were read as one person."
        for name, descriptions in described.items()
        if len(descriptions) > 1
    ]


def _scenes(
    draft: Draft, company: Company, finder: Finder, genders: dict[str, Gender]
) -> tuple[Scene, ...]:
    moments = [
        moments_of(scene.steps, company, finder, is_conversation=draft.form == "dialogue")
        for scene in draft.scenes
    ]
    is_conversation = draft.form == "dialogue" or (
        draft.form == "play"
        and not any(move.kind != "seen" for row in moments for m in row for move in m.moves)
    )
    scenes = []
    for number, (scene, row) in enumerate(zip(draft.scenes, moments, strict=True), 1):
        found = _named_in(scene.title, finder) if draft.form == "play" else set()
        stays = Stage(row, draft.form, genders, found, is_conversation=is_conversation).stays()
        beats = beats_of(row, stays)
        scenes.append(Scene(scene.title or f"Scene {number}", scene.first, beats[-1].last, beats))
    return tuple(scenes)


def _named_in(title: str, finder: Finder) -> set[str]:
    """Those whom a heading shows there, as in "A prison. ANN in chains"."""
    moves = (move for sentence in sentences_of(*finder.marked(title)) for move in sentence.moves)
    return {label for move in moves for mention in move.who for label in mention.labels}
