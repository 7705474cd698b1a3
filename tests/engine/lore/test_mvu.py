import pytest

from engine.cards.reader import read_card
from engine.lore.book import LoreEntry
from engine.lore.mvu import for_the_lead, purpose_of
from engine.lore.reader import read_lorebook
from tests.support.corpus import corpus_cards, corpus_lorebooks, needs_corpus
from tests.support.lighthouse import FORMAT, PRINTOUT, RULES

STAGES = "<% if (getvar('stat_data').trust > 50) { %>She smiles.<% } %>"


@pytest.mark.parametrize(
    ("title", "content", "purpose"),
    [
        ("初始 [INITVAR] 勿开", "a: 1", "initial"),
        ("[MVU_update]", "Trust rises slowly.", "rules"),
        ("[mvu_update]变量输出格式", FORMAT, "format"),
        ("", FORMAT, "rules"),
        ("变量更新规则", RULES, "rules"),
        ("[mvu_plot] Order", FORMAT, "lore"),
        ("变量列表", PRINTOUT, "display"),
        ("[mvu_update]", "---\n{{get_message_variable::stat_data}}", "display"),
        (
            "",
            "好感: <%= getvar('stat_data.理.好感') %>\n钱: <%= getvar('stat_data.钱') %>",
            "display",
        ),
        ("Stages", STAGES, "lore"),
        (
            "",
            "She opens the gate only if {{get_message_variable::stat_data.trust}} passes 50.",
            "lore",
        ),
        ("Style", "Write the scene before any <UpdateVariable> block.", "lore"),
        ("Update rules", "The guild posts new rules each spring.", "lore"),
    ],
)
def test_an_entry_is_known_by_its_tag_or_by_plain_signs(title, content, purpose):
    assert purpose_of(LoreEntry(title=title, content=content)) == purpose


@needs_corpus
def test_no_published_lore_is_kept_from_the_lead():
    books = [read_card(path.read_bytes(), path.name).card.book for path in corpus_cards()]
    books += [read_lorebook(path.read_bytes(), path.name).book for path in corpus_lorebooks()]

    verdicts = [for_the_lead(entry) for book in books if book for entry in book.entries]

    assert verdicts and all(verdicts)
