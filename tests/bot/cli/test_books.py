from tests.support.books import pages_of, story_in


def test_a_book_comes_from_the_terminal_and_from_the_command_line(
    greenroom, with_model, models, folder
):
    models.lead.will_say("Hetty pours.")
    moves = ["Hello.", "/export epub day Tea for Two", "/file", "/branch Aside", "Only here."]
    assert greenroom("play", "Hetty", "--chat", "Tea", "--as", "Ada", answers=moves).code == 0
    book = (folder / "tea_for_two.epub").read_bytes()
    assert "<h1>Tea for Two</h1>" in pages_of(book)["title.xhtml"]
    assert "Hetty pours." in story_in(book)

    export = ("chat", "export", "Tea", "--format", "markdown", "--to", "tea.md")
    assert greenroom(*export, "--branch", "aside").out == "Exported “Tea” to tea.md: 1 day.\n"
    assert "cannot be written" in greenroom(*export).err
    assert "Only here." in (folder / "tea.md").read_text("utf-8")
    assert "Use chapter or day" in greenroom(*export, "--by", "week").err
