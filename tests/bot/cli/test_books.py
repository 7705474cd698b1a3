from tests.support.books import pages_of, story_in


def test_a_book_comes_from_the_terminal_and_from_the_command_line(
    greenroom, with_model, models, folder
):
    models.lead.will_say("Hetty pours.")
    moves = ["Hello.", "/export epub Tea for Two by:day", "/file", "/branch Aside", "Only here."]
    assert greenroom("play", "Hetty", "--chat", "Tea", "--as", "Ada", answers=moves).code == 0
    book = (folder / "tea_for_two.epub").read_bytes()
    assert "<h1>Tea for Two</h1>" in pages_of(book)["title.xhtml"]
    assert "Hetty pours." in story_in(book)

    export = ("chat", "export", "Tea", "--format", "markdown", "--to", "tea.md")
    assert greenroom(*export, "--branch", "aside").out == "Exported “Tea” to tea.md: 1 day.\n"
    assert "cannot be written" in greenroom(*export).err
    assert "Only here." in (folder / "tea.md").read_text("utf-8")
    assert "Use chapter or day" in greenroom(*export, "--by", "week").err


def test_a_title_is_taken_whole_and_names_its_file_in_any_script(greenroom, with_model, folder):
    moves = ["/export md Day of the Dead", "/file", '/export epub "夜渡：一"', "/file"]
    moves += ["/export epub day", "/file"]
    greenroom("play", "Hetty", "--chat", "Tea", answers=moves)
    assert "# Day of the Dead\n" in (folder / "day_of_the_dead.md").read_text("utf-8")
    assert (folder / "夜渡_一.epub").is_file() and (folder / "tea.epub").is_file()


def test_the_format_follows_the_path_unless_it_is_given(greenroom, with_model, folder):
    greenroom("play", "Hetty", "--chat", "Tea", answers=[])

    def export(to: str, *format: str):
        return greenroom("chat", "export", "Tea", "--to", to, *format)

    for to in ("a.epub", "a.md", "a.jsonl", "a.zip", "a.txt", "b.md/"):
        assert export(to).code == 0
    assert "title.xhtml" in pages_of((folder / "a.epub").read_bytes())
    assert (folder / "a.md").read_text("utf-8").startswith("---\nlang: en")
    assert '"chat_metadata"' in (folder / "a.jsonl").read_text("utf-8")
    assert (folder / "a.txt").is_dir() and (folder / "b.md").is_dir()

    assert export("c.md", "--format", "world").code == 0 and (folder / "c.md").is_dir()
    assert "to new.md:" in export("new", "--format", "md").out
    assert "ends in .epub" in export("d.epub", "--format", "markdown").err
    assert not (folder / "d.epub").exists()
