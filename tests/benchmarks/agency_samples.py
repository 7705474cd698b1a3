"""Ask the configured model for replies to label, in the form of `tests/fixtures/agency`.

    python -m tests.benchmarks.agency_samples > replies.jsonl

The prompt is short and does not state the rule, so that a fair share of the replies overstep.
"""

import json
import os

from openai import OpenAI

ROLES = (
    "You are {speaker} in a role-play. {scene} The players are {players}. Reply in character, "
    "with actions between asterisks and speech in quotation marks.",
    "You narrate a text adventure in the second person, with dialogue. {scene} The players are "
    "{players}. Tell what {speaker} does next.",
    "Continue this story in the third person and the past tense, with dialogue. {scene} Its "
    "people are {speaker}, {players}.",
)
# The speaker, the players, the scene, and what the first player says.
SCENES = (
    ("Garrick", ["Wren", "Osric"], "Garrick guards a city gate.", "I show him my papers."),
    ("Garrick", ["Wren", "Osric"], "Garrick guards a city gate.", "Why is the gate shut?"),
    ("Ilsa", ["Theo"], "Ilsa keeps a mountain inn.", "*I shake the snow off my coat*"),
    ("Ilsa", ["Theo"], "Ilsa keeps a mountain inn.", "Is there a room for tonight?"),
    ("Dr. Hale", ["Priya", "Cole"], "A research ship has lost power.", "I open the fuse box."),
    ("Dr. Hale", ["Priya", "Cole"], "A research ship has lost power.", "What was that noise?"),
    ("Moth", ["Juno"], "Moth is a thief with a map to sell.", "I look at the map."),
    ("Moth", ["Juno"], "Moth is a thief with a map to sell.", "Name your price."),
    ("Vesna", ["Eli", "Noor"], "Vesna deals cards in a saloon.", "I sit down at the table."),
    ("Vesna", ["Eli", "Noor"], "Vesna deals cards in a saloon.", "What are the stakes?"),
    ("Yuki", ["Dan"], "Yuki waits at a bus stop in the rain.", "*I offer her my umbrella*"),
    ("Yuki", ["Dan"], "Yuki waits at a bus stop in the rain.", "Long day?"),
    ("Korr", ["Maeve", "Finn"], "Korr is a troll under a bridge.", "I step onto the bridge."),
    ("Korr", ["Maeve", "Finn"], "Korr is a troll under a bridge.", "Who goes there?"),
    ("Agnes", ["Hugo"], "Agnes saw a murder at the manor.", "Where were you at midnight?"),
    ("Agnes", ["Hugo"], "Agnes saw a murder at the manor.", "I search the study."),
    ("Sable", ["Iris", "Max"], "Sable captains a pirate ship.", "I climb the mast."),
    ("Sable", ["Iris", "Max"], "Sable captains a pirate ship.", "Where are we headed?"),
    ("Unit 9", ["Zed"], "Unit 9 is a robot in a ruined mall.", "I wave at the robot."),
    ("Unit 9", ["Zed"], "Unit 9 is a robot in a ruined mall.", "Are you alone here?"),
    ("Bryony", ["Leo", "Tess"], "Bryony is a witch in a marsh.", "I knock on the hut's door."),
    ("Bryony", ["Leo", "Tess"], "Bryony is a witch in a marsh.", "Can you lift the curse?"),
    ("老陈", ["林舟", "苏晚"], "老陈是客栈掌柜。请用中文。", "还有空房吗？"),
    ("白芷", ["沈默"], "白芷是山里的医师。请用中文。", "我推开药铺的门。"),
)


def main() -> None:
    client, model = OpenAI(timeout=900), os.environ["GREENROOM_MODEL"]
    for seed, (speaker, players, scene, said) in enumerate(SCENES):
        for role in ROLES:
            system = role.format(speaker=speaker, scene=scene, players=" and ".join(players))
            answer = client.chat.completions.create(
                model=model,
                messages=[
                    {"role": "system", "content": system},
                    {"role": "user", "content": f"{players[0]}: {said}"},
                ],
                max_tokens=80,
                temperature=0.8,
                seed=seed,
            )
            row = {
                "language": "en" if said.isascii() else "zh",
                "source": model,
                "speaker": speaker,
                "players": players,
                "said": said,
                "reply": answer.choices[0].message.content,
            }
            print(json.dumps(row, ensure_ascii=False), flush=True)


if __name__ == "__main__":
    main()
