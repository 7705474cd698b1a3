"""Author mode in a terminal."""

from tests.support.authoring import editing, reading, writing
from tests.support.model_server import Script

PLAY = ("play", "Hetty", "--chat", "Tea", "--as", "Ada")


def test_each_tool_and_verdict_between_the_way_in_and_the_way_out(greenroom, with_model, models):
    lead = models.lead
    lead.will_say("Hetty pours black tea.")
    lead.will_call(("list", {}), reading(), ("search", {"query": "pours"}), reading("chats/Other"))
    lead.will_call(editing("black tea", "green tea"), writing("card/scenario", "A wet Tuesday."))
    lead.will_say("It is green now.", "Hetty nods.")
    moves = ["Hello.", "/author", "Make it green.", "/2", "/author history", "/author history 1"]
    moves += ["/author restore 0 chapters/day-1", "/author close", "I drink."]
    out = greenroom(*PLAY, answers=moves).out

    results = [m["content"] for m in lead.requests[-2]["messages"] if m["role"] == "tool"]
    verdicts = [one.partition("Verdict: ")[2].partition(".")[0] for one in results]
    assert verdicts == ["allow", "allow", "allow", "deny", "allow", "ask"]
    assert "Co-author:\nIt is green now." in out and "/2 Approve 1" in out
    assert "card/scenario is changed." in out and "+ Hetty pours ⟦green⟧ tea." in out
    assert "Restored chapters/day-1, as checkpoint 3" in out and "part of the story" in out
    assert "A wet Tuesday." in lead.last_prompt and "Make it green" not in lead.last_prompt


def test_a_later_run_begins_in_the_story_and_keeps_the_conversation(greenroom, with_model, models):
    models.lead.will(Script(status=401), Script("Herons, yes."))
    first = greenroom(*PLAY, answers=["/author", "Think of herons.", "/retry"])
    assert "did not accept" in first.out and "Herons, yes." in first.out

    greenroom("play", "--chat", "Tea", "--as", "Ada", answers=["I sit.", "/chat author open", "1"])
    story, author = models.lead.requests[-2:]
    assert "tools" not in story
    said = [message["content"] for message in author["messages"][1:]]
    assert said == ["Ada: Think of herons.", "Herons, yes.", "Ada: 1"]
