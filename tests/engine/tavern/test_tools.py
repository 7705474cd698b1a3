"""No published preset with tools was found, so those here are made up."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.models.request import Tool, ToolCall
from engine.tavern.preset import parse_preset
from engine.tavern.tools import Folded, Protocols, declared_tools, folded
from tests.support.corpus import SHARED, needs_corpus

SCHEMA = {
    "type": "object",
    "properties": {
        "content": {"type": "string", "description": "The prose"},
        "choices": {"type": "array", "description": "What next", "items": {"type": "string"}},
    },
    "required": ["content"],
}
FORM = {"name": "write_reply", "description": "Sends the reply.", "parameters": SCHEMA}
TOOL = Tool(**FORM)
LISTED = [
    {"name": "content", "type": "string", "description": "The prose", "required": "true"},
    {"name": "choices", "type": "array", "description": "What next", "required": False},
]
SPELLED = {
    "lines": """
Tool name: write_reply
Description: Sends the reply.
Parameters:
- content (string, required): The prose
- choices (array of strings, optional): What next""",
    "one line": """
TOOL: write_reply
PURPOSE: Sends the reply.
FIELDS: content: The prose; choices? (list): What next""",
    "bold": """
## Tool: `write_reply`

**Description:** Sends the reply.

**Arguments**

1. **content** - string, The prose
2. `choices` (list, optional) — What next""",
    "headings and a table": """
# write_reply
Sends the reply.
## Parameters
| Name | Type | Required | Description |
|---|---|---|---|
| `content` | string | yes | The prose |
| `choices` | string[] | no | What next |""",
    "chinese": """
【工具名称】write_reply
【描述】Sends the reply.
【参数】
content（字符串，必填）：The prose
choices（字符串数组，可选）：What next""",
    "chinese in a wrapper": """
<工具协议>
工具名：write_reply
说明：Sends the reply.
字段：
  - content：The prose
  - choices：数组，可选，What next
</工具协议>""",
    "attributes": """
<tool name="write_reply">
  <description>Sends the reply.</description>
  <param name="content" type="string" required="true">The prose</param>
  <param name="choices" type="array" required="false" description="What next"/>
</tool>""",
    "elements": """
<tools><function><name>write_reply</name><description>Sends the reply.</description>
<parameters><content>The prose</content>
<parameter><name>choices</name><type>array</type><description>What next</description>
<required>false</required></parameter></parameters></function></tools>""",
    "schema in tags": f"""
<tool name="write_reply" description="Sends the reply.">
<parameters>{json.dumps(SCHEMA)}</parameters></tool>""",
    "yaml": """
tools:
  - name: write_reply
    description: Sends the reply.
    fields:
      content: The prose
      choices:
        type: array
        description: What next
        required: false""",
    "json": f"```json\n{json.dumps({'type': 'function', 'function': FORM}, indent=2)}\n```",
    "json by name": json.dumps({"write_reply": {"description": TOOL.description, "args": LISTED}}),
    "schema under a label": f"""
Function: write_reply()
Description: Sends the reply.
Input schema:
```json
{json.dumps(SCHEMA, indent=2)}
```""",
}


def declared(*contents, bindings=None, off=()):
    prompts = [
        {"identifier": f"p{n}", "name": f"Entry {n}", "content": content}
        for n, content in enumerate(contents)
    ]
    order = [{"identifier": f"p{n}", "enabled": n not in off} for n in range(len(contents))]
    raw = {
        "prompts": prompts,
        "prompt_order": [{"character_id": 100001, "order": order}],
        "extensions": {"SPreset": {"ToolBindings": bindings}},
    }
    return declared_tools(parse_preset(raw, name="x"), lambda text: text.replace("{{char}}", "Oda"))


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize("layout", SPELLED)
def test_an_entry_may_spell_a_tool_out_in_any_layout(layout, line_end):
    found = declared("Write well.", SPELLED[layout].replace("\n", line_end))

    assert (found.tools, found.used) == ((TOOL,), {"p1"})


@pytest.mark.parametrize("layout", ["lines", "attributes", "json", "yaml", "headings and a table"])
def test_the_rest_of_an_entry_is_not_lost(layout):
    text = f"Speak as {{{{char}}}}.\n{SPELLED[layout]}\n\nCall it once a turn."

    [tool] = declared(text).tools

    assert tool.description.startswith("Sends the reply.")
    assert "Speak as Oda." in tool.description
    assert "Call it once a turn." in tool.description
    assert tool.parameters == SCHEMA


def test_an_entry_may_hold_several_and_a_field_may_be_called_name():
    second = "Tool: 添加人物\nDescription: Adds someone.\nFields:\n- name: Who\n- description: How"

    first, other = declared(f"{SPELLED['lines']}\n\n{second}").tools

    assert first == TOOL
    assert (other.name, other.description) == ("tool_2", "添加人物: Adds someone.")
    assert list(other.parameters["properties"]) == ["name", "description"]


@pytest.mark.parametrize(
    "text",
    [
        "Name: Oda\nDescription: A ferrywoman.\nFields:\n- north: barley\n- south: fallow",
        "Tool: hammer\nDescription: Heavy. It has no parameters.",
        "Never call a tool. Its name, description and parameters are not yours to give.",
        '{"name": "<who>", "description": "<looks>", "fields": ["mood"]} is the function of it.',
    ],
)
def test_what_only_resembles_a_tool_stays_a_message(text):
    assert declared(text) == Protocols()


@needs_corpus
def test_no_published_entry_is_mistaken_for_a_tool():
    paths = [*SHARED.glob("corpus/presets/*.json"), *SHARED.glob("conformance/**/preset*.json")]
    prompts = [one for path in paths for one in json.loads(path.read_bytes()).get("prompts", [])]
    contents = {one.get("content") or "" for one in prompts}

    assert len(contents) > 50
    assert declared(*contents) == Protocols()


@pytest.mark.parametrize("parameters", [SCHEMA, json.dumps(SCHEMA), LISTED, json.dumps(LISTED)])
@pytest.mark.parametrize("keyed", [True, False])
def test_a_binding_takes_the_place_of_its_entry(parameters, keyed):
    binding = {"enabled": True, "form": FORM | {"parameters": parameters}, "code": "alert(1)"}

    found = declared("Use it.", bindings={"p0": binding} if keyed else [binding | {"id": "p0"}])

    assert (found.tools, found.used) == ((TOOL,), {"p0"})
    assert "The script of “Entry 0” is never run." in found.notes


def test_a_binding_is_off_when_it_or_its_entry_is():
    bindings = {"p0": {"enabled": "false", "form": FORM}, "p1": {"form": FORM}}

    assert declared("One.", "Two.", SPELLED["lines"], bindings=bindings, off=(1, 2)) == Protocols()


def test_what_a_form_lacks_comes_from_around_it_and_a_bad_one_is_reported():
    bindings = {"p0": {"resolvedName": "roll dice", "form": {}}, "p1": {"form": 7}}

    found = declared("{{char}} rolls.", "Stays.", bindings=bindings)

    assert [(tool.name, tool.description) for tool in found.tools] == [("roll_dice", "Oda rolls.")]
    assert found.used == {"p0"}
    assert "“Entry 1” has no form that can be read" in found.notes[-1]


def fold(text, *arguments, name="write_reply"):
    given = [one if isinstance(one, str) else json.dumps(one) for one in arguments]
    return folded(text, [ToolCall(name, one) for one in given], Protocols((TOOL,)))


def test_prose_options_and_thoughts_are_sorted_out():
    first = {"innerThinking": "Be curt.", "mood": "wary", "content": "No", "count": 2}
    second = {"正文": "她解开缆绳", "选项": ["1. 上船", {"id": "b", "label": "Walk away"}]}

    assert fold("Oda looks up.", first, second) == Folded(
        "Oda looks up.\n\nNo\n\n她解开缆绳", ("上船", "Walk away"), "Be curt."
    )


def test_nothing_is_said_twice():
    whole = "Oda looks up. She unties the boat."

    assert fold(whole, {"content": whole.replace(" She", "\nShe")}).text == whole
    assert fold("Oda looks up.", {"content": whole}, {"content": whole}).text == whole


def test_a_tool_for_thinking_shows_nothing():
    assert fold("Yes.", {"content": "She should agree."}, name="think") == Folded(
        "Yes.", (), "She should agree."
    )


@pytest.mark.parametrize(
    "arguments",
    [
        '{"thinking": "Hm.", "content": "Oda says "go", and waits.\\nRain.", "choices": ["Go"]}',
        '{"thinking": "Hm.", "content": "Oda says \\"go\\", and waits.\nRain.',
        "{'content': 'Oda says \"go\", and waits.\nRain.',}",
        '```json\n{content: "Oda says \\"go\\", and waits.\\nRain."}\n```',
        json.dumps(json.dumps({"content": 'Oda says "go", and waits.\nRain.'})),
        'Oda says "go", and waits.\nRain.',
    ],
)
def test_sloppy_arguments_lose_no_prose(arguments):
    assert fold("", arguments).text == 'Oda says "go", and waits.\nRain.'


@settings(derandomize=True, max_examples=30, deadline=None)
@given(st.text('ab "\\\n雨,:}', min_size=1, max_size=30), st.booleans())
def test_arguments_cut_off_anywhere_give_the_prose_so_far(middle, escaped):
    prose = f"A{middle}z"
    whole = json.dumps({"reasoning": "Secret.", "content": prose}, ensure_ascii=escaped)

    shown = [fold("", whole[:end]).text for end in range(len(whole) + 1)]

    assert all(prose.startswith(text) for text in shown)
    assert shown[-3] == prose
