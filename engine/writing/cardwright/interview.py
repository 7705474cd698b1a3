"""Asking the admin, one question at a time, what the card still needs."""

import re
import tomllib
from functools import cache
from importlib.resources import files
from typing import Annotated

from engine.adventure.lengths import is_chinese
from engine.days.evidence import support, terms
from engine.files import one_line
from engine.locales import spoken
from engine.models.shapes import Most
from engine.names import name_key, shorten
from engine.prompt.budget import head
from engine.prompt.templates import render
from engine.settlement.answers import Answer, Some
from engine.writing.cardwright import safety
from engine.writing.cardwright.drafts import Body, Exchange
from engine.writing.cardwright.polish import occurs
from engine.writing.cardwright.writer import Writer

MOST_QUESTIONS = 5
_FEWEST_QUESTIONS = 3
_SUGGESTION_LENGTH = 100
_SAME = 0.8
_MARK = re.compile(r"[?？؟]|か。|;\Z")
_NAME = re.compile(r"\bname\b|名字")
# A card is for any player.
_PLAYERS_NAME = re.compile(
    r"player['’]s name|name of the player|玩家(?:的名字|叫什么)", re.IGNORECASE
)


class Question(Answer):
    question: Annotated[str, Most(200)] = ""
    suggestions: Annotated[Some[Annotated[str, Most(_SUGGESTION_LENGTH)]], Most(4)] = []
    enough: bool = False


async def next_question(writer: Writer, body: Body) -> Exchange | None:
    """None once there is enough to write from. A question of no use gives way to a stock one."""
    asked, words = body.interview, body.admins_words
    if len(asked) >= MOST_QUESTIONS:
        return None
    chinese = is_chinese(words, "" if words else writer.language)
    chinese = chinese or (not words and spoken() == "zh_CN")
    if words:
        rules = writer.rules("question", writer.language_of(words))
        told = notes_for(body, budget_tokens=writer.side.room(rules) - 30)
        answer = await writer.ask(Question, rules, f"{told}\n\nAsk the next question.", heat=0.7)
        if answer and answer.enough and len(asked) >= _FEWEST_QUESTIONS:
            return None
        if answer and (found := _usable(answer, body, chinese=chinese)):
            return found
    stock = _stock()["chinese" if chinese else "english"][bool(words) :]
    fresh = [one for one in stock if all(one.question != other.question for other in asked)]
    return fresh[0].model_copy() if fresh else None


def notes_for(body: Body, *, budget_tokens: int) -> str:
    """All that the admin has said. Where that does not fit, each answer gives up its end."""

    def told(share: int) -> str:
        said = [
            (one.question, head(one.answer or "", budget_tokens=share)) for one in body.interview
        ]
        idea = head(body.idea, budget_tokens=share)
        return render(__package__, "prompts/notes", idea=idea, said=said)

    share = budget_tokens
    while share > 20 and head(text := told(share), budget_tokens=budget_tokens) != text:
        share = share * 3 // 4
    return told(share)


def _usable(answer: Question, body: Body, *, chinese: bool) -> Exchange | None:
    question = shorten(one_line(answer.question), 400)
    earlier = (body.idea, *(one.question for one in body.interview))
    repeats = any(support(terms(question), terms(one)) >= _SAME for one in earlier[1:])
    is_asked = 0 < len(_MARK.findall(question)) <= 2 and not _PLAYERS_NAME.search(question)
    if repeats or not is_asked or (chinese and not is_chinese(question)):
        return None
    known = {name_key(one) for one in (question, *earlier, *Question.model_fields)}
    # One that just fills its limit was cut off by it.
    whole = (one for one in answer.suggestions if not 0 <= _SUGGESTION_LENGTH - len(one) <= 2)
    offered = {name_key(one): shorten(one_line(one), 200) for one in whole}
    suggestions = [
        text for key, text in offered.items() if key not in known and key and key[-1] != "?"
    ]
    if _NAME.search(question) and any(occurs(one, body.admins_words) for one in suggestions):
        return None  # It asks for a name that it was given.
    if len(suggestions) < 2 or safety.breaks_rule("\n".join(suggestions), body.admins_words):
        return None
    return Exchange(question=question, suggestions=suggestions)


@cache
def _stock() -> dict[str, list[Exchange]]:
    listed = tomllib.loads(files(__package__).joinpath("questions.toml").read_text("utf-8"))
    return {language: [Exchange(**one) for one in each] for language, each in listed.items()}
