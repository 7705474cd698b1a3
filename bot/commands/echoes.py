"""How an input that was no message is shown to the table."""

from engine.story.inputs import Input


def echo_words(said: Input) -> str:
    """What follows the player's name, in Markdown."""
    return f"chose: {said.text}"
