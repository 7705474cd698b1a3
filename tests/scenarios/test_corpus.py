import pytest

from engine.models.tokens import estimate_tokens
from tests.support.corpus import corpus_cards, corpus_lorebooks, needs_corpus
from tests.support.panels import buttons, press, prompt_after
from tests.support.table import said

pytestmark = needs_corpus


@pytest.mark.parametrize("path", corpus_cards(), ids=lambda path: path.name)
async def test_a_published_card_loads_and_plays_a_turn(table, path):
    host, channel = table.host, table.channel
    loaded = await host.slash(channel, "card load", file=(path.name, path.read_bytes()))
    started = await press(host, loaded, "Start here")
    assert table.posts(), said(started)

    prompt = await prompt_after(table, "Hello. Who are you?")
    assert table.texts()[-1] == "This is reply number 1."
    assert estimate_tokens(prompt) < table.config.context_tokens
    for macro in ("{{char}}", "{{user}}"):
        assert macro not in (prompt + "".join(table.texts())).lower()


async def test_published_lorebooks_load_and_all_fit_in_one_chat(table):
    host, channel = table.host, table.channel
    await table.start()
    for path in corpus_lorebooks():
        loaded = await host.slash(channel, "lore load", file=(path.name, path.read_bytes()))
        assert buttons(loaded), said(loaded)
        assert "now uses" in said(await press(host, loaded, "Attach to this chat"))

    prompt = await prompt_after(table, "Tell me of Eldoria, the forest, magic and the city.")
    assert estimate_tokens(prompt) < table.config.context_tokens
    assert "eldoria" in said(await host.slash(channel, "inspect")).lower()
