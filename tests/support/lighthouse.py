"""A card that keeps its variables the MVU way."""

INITIAL = """
Maren:
  trust: 10
  mood: wary
  awake: true
{{user}}:
  coins: 2.5
  keepsakes: [shell]
  bag:
    rope: 1
"""
RULES = """
Variable update rules:
  Maren.trust:
    range: 0~100
    check:
      - Rises by 1 to 5 when {{user}} helps {{char}} with the lamp.
  {{user}}.coins:
    check:
      - Falls by whatever is paid.
"""
FORMAT = """End every reply with:
<UpdateVariable>
_.set('path', old, new);//reason
</UpdateVariable>"""
PRINTOUT = "<status>\n{{format_message_variable::stat_data}}\n</status>"


def entry(comment: str, content: str, *, enabled: bool = True) -> dict:
    return {
        "comment": comment,
        "content": content,
        "keys": [],
        "constant": True,
        "enabled": enabled,
    }


LIGHTHOUSE = {
    "name": "Maren",
    "description": "She keeps the lighthouse.",
    "first_mes": "The lamp is out.\n\n<StatusPlaceHolderImpl/>",
    "alternate_greetings": [
        "You again!\n<UpdateVariable>\n_.set('Maren.trust', 10, 55);//friends\n</UpdateVariable>"
    ],
    "character_book": {
        "entries": [
            entry("[InitVar] leave off", INITIAL, enabled=False),
            entry("[mvu_update] Rules", RULES),
            entry("Ending", FORMAT),
            entry("Variables", PRINTOUT),
            entry("[mvu_plot] Weather", "A gale is coming."),
        ]
    },
}
