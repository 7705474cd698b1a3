"""Players whose Discord is in Chinese, alone and beside others."""

import re
from typing import get_args

import discord
import pytest
import regex
from simcord import interactions

from bot.commands.catalogue import COMMANDS
from bot.commands.kit import Upload
from bot.commands.mistaken import advice_for
from engine.play.preset_settings import PRESET_SETTINGS
from engine.prices import EXAMPLE
from tests.support.table import answer, card_file, labels, said, text_of

FERRY = {"name": "欧达", "description": "她摆夜渡。", "first_mes": "“过河吗？”"}
# Names of products and formats, and words that are typed as they are.
KEPT_IN_LATIN = regex.compile(
    r"`[^`]*`|<[^>]*>|\S+\.(?:json|png|zip|txt|md|yaml|jsonl|epub)\b|\w+/\w+|\L<words>",
    words=[
        *("Greenroom", "Discord", "SillyTavern", "PluralKit", "Tupperbox", "World Info"),
        *("Markdown", "Chat Completion", "English", "token", "Token", "Hana", "lead", "side"),
        *("Hetty", "The Long Ebb", "Small-town life, in Chinese", ".fountain", "zip", "off"),
        *PRESET_SETTINGS,
        EXAMPLE.replace("my-model", "lead"),
        # The mock model's own words.
        *("Setting out", "A delay", "Coming home"),
    ],
)


@pytest.fixture
def locales(monkeypatch) -> dict[int, str]:
    """By user, the language of their Discord. The simulator knows only English."""
    chosen, usual = {}, interactions.base_payload

    def payload(backend, **given):
        record, sent = usual(backend, **given)
        return record, sent | {"locale": chosen.get(given["user_id"], "en-US")}

    monkeypatch.setattr(interactions, "base_payload", payload)
    return chosen


async def test_answers_are_in_each_users_language_and_posts_in_the_chats(table, locales):
    locales[table.ada.id] = "zh-TW"
    await table.start()
    table.lead.will_say("Oda nods.")
    await table.ada.send(table.channel, "Hello.")

    assert "怎么玩" in said(await table.ada.slash(table.channel, "help"))
    assert "How to play" in said(await table.bob.slash(table.channel, "help"))
    assert "续写" in _shown(answer(await table.ada.click(table.last_post(), label="More")).message)

    await table.ada.slash(table.channel, "rollback")

    assert labels(table.last_post()) == ["Undo"]
    assert not regex.search(r"\p{Han}", "".join(map(text_of, table.posts())))


async def test_a_chat_keeps_its_starters_language_until_a_host_chooses(table, locales):
    locales[table.host.id] = "zh-CN"
    await table.start()
    await table.restart_bot()
    table.lead.will_say("Oda nods.")
    await table.bob.send(table.channel, "Hello.")
    assert labels(table.last_post())[-2:] == ["重写", "更多"]

    await table.bob.send(table.channel, "/swipe")
    assert "`/swipe`（`/重写`）" in table.last_post().content
    await table.bob.slash(table.channel, "rollback")
    assert labels(table.last_post()) == ["撤销"]
    assert "回退" in table.last_post().content

    for scope, value, more in (("server", "english", "More"), ("chat", "chinese", "更多")):
        await table.host.slash(
            table.channel, "settings", setting="locale", value=value, scope=scope
        )
        table.lead.will_say(f"Oda speaks {value}.")
        await table.bob.send(table.channel, "Again.")
        assert labels(table.last_post())[-1] == more


async def test_a_model_is_sent_the_same_in_either_language(table, locales):
    sent, table.lead.default = [], lambda body: f"Oda counts {len(body['messages'])}."
    for locale in ("en-US", "zh-CN"):
        locales[table.host.id], channel = locale, table.guild.create_text_channel(locale.lower())
        await table.start(channel=channel)
        before = len(table.lead.requests)
        await table.host.slash(channel, "play roll", dice="1d1+3 to jump")
        await table.host.slash(channel, "swipe", note="Shorter")
        await table.host.slash(channel, "play btw", question="Who rows?")
        await table.host.slash(channel, "play impersonate")
        sent.append([request["messages"] for request in table.lead.requests[before:]])

    assert len(sent[0]) >= 4
    assert sent[0] == sent[1]


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("/聊天 列表", "chat list"),
        ("／悄悄话欧达，钥匙在我这", "play whisper"),
        ("/开始划船", None),
    ],
)
def test_a_chinese_command_that_is_sent_as_a_message_is_noticed(typed, meant):
    assert re.findall(r"`/([a-z ]+)`", advice_for(typed)) == [meant] * bool(meant)


async def test_suggested_names_are_not_translated(table, locales):
    locales[table.host.id] = "zh-CN"
    await table.start({"name": "player", "first_mes": "Hello."})

    found = await table.host.autocomplete(table.channel, "start", "card", "player")

    assert [choice["name"] for choice in found] == ["player"]
    assert "name_localizations" not in found[0]


async def test_the_picker_is_in_chinese_within_discords_limits(table):
    tree = table.env.bot.tree

    def size(siblings: list[dict], *, named: bool) -> int:
        names = [one["name_localizations"]["zh-CN"] for one in siblings]
        assert len(set(names)) == len(names), names
        total = 0
        for one, name in zip(siblings, names, strict=True):
            about = one["description_localizations"]["zh-CN"] if named else ""
            assert len(about) <= 100
            assert (re.fullmatch(r"[-\w]{1,32}", name) and name == name.lower()) or not named
            # Of each field, Discord counts the longest localisation.
            total += max(len(name), len(one["name"])) + len(str(one.get("value", "")))
            total += max(len(about), len(one.get("description", "")))
            total += size(one.get("options", []), named=True)
            total += size(one.get("choices", []), named=False)
        return total

    slash = tree.get_commands(type=discord.AppCommandType.chat_input)
    payloads = [await one.get_translated_payload(tree, tree.translator) for one in slash]
    assert size(payloads, named=True) > 8000
    assert max(size([one], named=True) for one in payloads) <= 8000


def _value(parameter):
    if parameter.kind is Upload:
        return card_file(FERRY)
    return next(iter(get_args(parameter.kind)), {int: 1, bool: True}.get(parameter.kind, "欧达"))


def _shown(message) -> list[str]:
    menus = [item for row in message.components for item in row.children]
    return [
        text_of(message),
        *labels(message),
        *(getattr(menu, "placeholder", None) or "" for menu in menus),
    ]


async def test_every_command_answers_in_chinese(table, locales):
    locales[table.host.id] = "zh-CN"
    table.lead.default = lambda _: "她点点头。"
    await table.start(FERRY)
    await table.host.send(table.channel, "你好。")
    last = ("chat pause", "chat delete", "card remove")
    shown = {}
    for name in sorted(COMMANDS, key=lambda name: name in last):
        given = {one.name: _value(one) for one in COMMANDS[name].parameters if one.required}
        if message := answer(await table.host.slash(table.channel, name, **given)):
            shown[name] = _shown(message.message)
    shown["posts"] = [text for post in table.posts() for text in _shown(post)]

    assert len(shown) > len(COMMANDS) / 2
    left = [
        f"{name}: {line}"
        for name, texts in shown.items()
        for line in "\n".join(texts).splitlines()
        if re.search(r"[A-Za-z][a-z]{2}", KEPT_IN_LATIN.sub("", line))
    ]
    assert not left, "\n".join(left)


async def test_a_field_of_the_state_keeps_its_english_name(table, locales):
    locales[table.host.id] = "zh-CN"
    await table.start(FERRY)

    shown = await table.host.slash(table.channel, "state", correct="place", to="渡口")

    assert "📍 渡口" in "\n".join(_shown(answer(shown).message))


async def test_a_setting_can_be_typed_as_its_panel_shows_it(table, locales):
    locales[table.host.id] = "zh-CN"
    await table.start(FERRY)

    for command, setting, value, shown in (
        ("settings", "回复长度", "长", "回复长度：长 ✎"),
        ("settings", "回复长度", "默认", "回复长度：中\n"),
        ("settings", "回复长度", "很长", "可选：短、中、长。"),
        ("settings", "每天结束于", "关", "每天结束于：从不 ✎"),
        ("settings", "旁白", "开", "旁白：旁白 ✎"),
        ("lore settings", "递归扫描", "关", "关 ✎"),
    ):
        result = await table.host.slash(table.channel, command, setting=setting, value=value)
        assert shown in said(result)
