"""All that a plain member may do at a host's table, as docs/playing.md#who-may-do-what has it.

Anything else must be refused. What is here is still searched for canaries.
"""


def _names(text: str) -> frozenset[str]:
    return frozenset(one.strip() for one in text.replace("\n", ",").split(",")) - {""}


# These change nothing. Some only open a form, or hand back what was typed with a refusal.
ANYONE_LOOKS = _names("""
    /help, /play allowance, /play proxies, proxies-forget, /chat list, chats, cancel, more
    /state, state, subject, subjects, field, fields, /persona, /play sheet, sheet-edit
    /saves, saves, savepick, saveform, /play recap, recap, /play sources, sources
    /day show, day, evening, event, events, changes, summaries, /day schedule
    /day diary, diary, diaryof, eveningdiary, /day timeline, timeline, /day threads, threads
    /day affinity, /play relations, circle, circlemenu, /chat cast list
    /chat lore list, own-lore, own-entry, /chat memory list, /chat memory edit, memory, carry-page
    /chapter density, /chapter intensity, /chapter temperature, /chapter report
    /chat privacy notice, /chat privacy export, /chat privacy erase
    /play assist, manners, /play btw, btw-asked, /play whisper, instruct, note
    /play narrate, narrated, /play revise, reply-edited, reply-revised
    /chapter density?to, /chapter intensity?to, /chapter temperature?to, /play assist?manner
    /chat cast away?name, /chat cast back?name, /chat cast remove?name, /play whisper?to
    /chat lore list?entry, /chat lore remove?entry, /lore promote?entry
    /chat memory edit?memory, /chat memory forget?words, /load?name, /state?correct
    /day affinity?character, /day diary?player, /day timeline?of, /play relations?character
    /start?card, /day schedule?zone, /settings?setting, /chat preset set?setting
    /chat preset set?value, /lore settings?setting, /lore settings?value
""")
# Their own persona, save, search, memory across chats and data. `/play table` only has the table
# looked at again, and posts nothing for an onlooker.
ANYONE_CHANGES = _names("""
    persona, save, /chat memory search, /chat memory forget, /chat memory carry, carry
    privacy-erase, /play table
""")
# For those who may post there.
PLAYERS_LOOK = _names("memories, memory-edit, btw, free, intensity, plan-form, setup-form")
PLAYERS_CHANGE = _names("""
    option, answer, retry, rewrite, instructed, /play roll, /play whisper, /play assist, manner
    /play impersonate, draft, /play btw, btw-asked, /day plan, /day begin, begin
    /branch, branch, savebranch, Branch from here, table-join
    /play sheet, sheet-edited, /chat memory add, memory-pin, memory-edited
    /play approve, lore-approve, lore-decline, /play safety, safety, safety-draft
    /chapter plan, replan, plan-filled, /chapter setup, setup-filled, /chapter confirm
    plan-confirm, /chapter review, /chapter density, density, /chapter temperature, temperature
""")
MAY_CHANGE = {"onlooker": ANYONE_CHANGES, "member": ANYONE_CHANGES | PLAYERS_CHANGE}
MAY_LOOK = {"onlooker": ANYONE_LOOKS, "member": ANYONE_LOOKS | PLAYERS_LOOK}

# These are walked too, but nothing in the furnished server lets even the host through.
NEVER_GO_THROUGH = {
    **dict.fromkeys(("stop", "interrupt"), "A reply is being written: see test_access_seats.py"),
    **dict.fromkeys(("author-stop", "author-retry"), "The co-author is at work, or has failed"),
    **dict.fromkeys(("/chapter reopen", "chapter-reopen"), "A chapter has a grave fault"),
    **dict.fromkeys(("circlerest", "circlewhy"), "A circle has more people than it can draw"),
    "plan-keep": "A plan is proposed in the middle of a chapter",
    "adopt": "A member has opened a thread on a reply",
    "cw-undo": "A card's draft has been changed",
    "values": "A card has variables",
    "/branch?name": "A branch has lost its thread",
    "/persona?name": "Personas were imported",
}
