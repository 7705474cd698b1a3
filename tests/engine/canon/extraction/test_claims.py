import pytest

from engine.canon import library
from engine.canon.enrolling import name_row
from engine.canon.extraction import checking, kinship
from engine.canon.extraction.rechecking import recheck
from engine.canon.tables import canon_names
from engine.canon.work import Name, Someone, Tie
from engine.play.canon import extracting
from tests.support.extractions import ADMIN, FERRY, long_play, owners_in, work_of
from tests.support.model_server import prompt_of

# In an answer about FERRY's facts, a line's number is one less than in the file.
RIVER = {"first": 2, "last": 2, "text": "Oda told of a flood that took the rope."}
SON = {"first": 3, "last": 3, "who": "Bram", "role": "son", "other": "Oda", "basis": "direct"}


async def test_an_event_has_its_lines_people_time_and_witnesses(desk):
    [event] = await desk.read(FERRY, events=[RIVER | {"people": ["BRAM"], "time": "at dawn"}])

    assert (event.first, event.last, event.time, event.fault) == (3, 3, "at dawn", "")
    assert (event.people, event.witnesses) == (["bram", "oda"], ["bram", "oda"])


async def test_a_time_that_the_source_does_not_give_is_left_out(desk):
    [event] = await desk.read(FERRY, events=[RIVER | {"time": "in 1602"}])
    assert (event.time, event.fault) == ("", "")


async def test_a_memory_is_asked_for_with_no_line_that_its_owner_missed(desk):
    await desk.read(FERRY)

    prompts = {owner: prompt_of(body) for body in desk.asked for owner in owners_in(body)}
    assert "willow" in prompts["Oda"] and "willow" in prompts["Wren"]
    assert "willow" not in prompts["Bram"] and "Wren" not in prompts["Bram"]
    assert "rope" not in prompts["Wren"]


async def test_a_memory_that_spans_an_absence_cites_one_side_of_it(desk):
    told = {"first": 2, "last": 6, "text": "I said that the miller wanted paying."}
    [memory] = await desk.read(FERRY, memories={"Bram": [told]})
    assert (memory.who, memory.first, memory.last, memory.fault) == ("bram", 10, 11, "")


async def test_a_memory_given_to_someone_else_is_refused_for_good(desk):
    told = {"who": "Bram", "first": 2, "last": 2, "text": "I lost the rope, and know of the bell."}
    [memory] = await desk.read(FERRY, memories={"Oda": [told]})

    assert memory.fault == checking.NOT_ASKED
    assert await recheck(desk.engine.db, desk.canon.id) == 0


async def test_no_one_witnesses_an_event_that_tells_what_they_missed(desk):
    leaking = RIVER | {"text": "Oda lost the rope, but not the bell."}
    spanning = {"first": 3, "last": 6, "text": "There was talk of the mill."}
    made = await desk.read(FERRY, events=[leaking, spanning])
    assert [one.witnesses for one in made] == [["oda"], ["oda"]]


@pytest.mark.parametrize(
    ("change", "fault"),
    [
        ({"first": 40, "last": 41}, checking.NO_LINES),
        ({"first": 3, "last": 2}, checking.NO_LINES),
        ({"first": "somewhere", "last": None}, checking.NO_LINES),
        ({"first": 1, "last": 1, "people": ["Wren"]}, "“Wren” is not there within three lines."),
        ({"first": 1, "last": 1, "text": "Wren took the rope."}, "“Wren” is not there"),
        ({"people": ["Zeb"]}, "“zeb” is not there within three lines."),
        ({"text": "Oda lost the rope, having buried a silver bell."}, checking.LEAKS),
        ({"text": "A knight slew a dragon."}, checking.UNSUPPORTED),
        ({"text": "The river rose at dawn."}, checking.COPIED),
        (
            {
                "first": 11,
                "last": 11,
                "text": "Here is the new rope, and the miller wants payment.",
            },
            checking.COPIED,
        ),
    ],
)
async def test_a_failing_event_is_kept_with_its_fault(desk, change, fault):
    [event] = await desk.read(FERRY, events=[RIVER | change])

    audit = await extracting.audit(desk.engine, ADMIN, "Ferry")
    [failure] = audit.failures
    assert event.fault.startswith(fault)
    assert (failure.path, failure.cause, failure.text) == ("ferry.txt", event.fault, event.text)
    assert (audit.passed, audit.total, (await desk.progress()).refused) == (0, 1, 1)


async def test_a_citation_of_a_whole_scene_is_refused(desk):
    wide = {"first": 1, "last": 40, "text": "They counted boats."}
    [event] = await desk.read(long_play(1, lines=40), events=[wide])
    assert event.fault == checking.TOO_WIDE


async def test_a_paraphrase_needs_only_a_name(desk):
    [event] = await desk.read(FERRY, events=[RIVER | {"text": "Oda reported a flood."}])
    assert event.fault == ""


@pytest.mark.parametrize(
    ("between", "first", "passes"), [("Oda: Well.", 3, True), ("Enter Bram", 9, False)]
)
async def test_a_citation_reaches_back_to_a_name_unless_someone_came(desk, between, first, passes):
    text = (
        f"SCENE One\nEnter Oda\nOda: I met Wren.\n{between}\n" + "Oda: So.\n" * 4 + "Oda: She lied."
    )
    wren = Someone("Wren", (Name("Wren", is_label=True),))
    told = {"first": 8, "last": 8, "text": "Oda called Wren a liar."}
    [event] = await desk.read(work_of(text, wren), events=[told])
    assert (event.first, event.last, not event.fault) == (first, 9, passes)


async def test_a_citation_reaches_on_to_a_name(desk):
    text = "SCENE One\nEnter Oda\nOda: She lied to me.\n" + "Oda: So.\n" * 5 + "Oda: Poor Wren."
    wren = Someone("Wren", (Name("Wren", is_label=True),))
    told = {"first": 2, "last": 2, "text": "I called Wren a liar."}
    [memory] = await desk.read(work_of(text, wren), memories={"Oda": [told]})
    assert (memory.first, memory.last, memory.fault) == (3, 9, "")


async def test_a_memory_may_not_tell_what_comes_after_its_lines(desk):
    told = {"first": 2, "last": 2, "text": "I told Bram of the river, and buried a silver bell."}
    [memory] = await desk.read(FERRY, memories={"Oda": [told]})
    assert memory.fault == checking.AHEAD


async def test_a_relation_loses_a_note_that_a_witness_must_not_read(desk):
    [bond] = await desk.read(FERRY, relations=[SON | {"note": "She hid the silver bell."}])
    assert (bond.text, bond.witnesses, bond.fault) == ("", ["bram", "oda"], "")


async def test_a_memory_may_call_someone_by_their_kinship(desk):
    text = "SCENE One\nEnter Oda, Bram\nBram: Mother!\n" + "Oda: So.\n" * 5 + "Bram: I lied."
    told = {"first": 8, "last": 8, "text": "I confessed to my mother."}
    [memory] = await desk.read(text, memories={"Bram": [told]})
    assert memory.fault == ""


async def test_someone_three_lines_away_is_there(desk):
    [event] = await desk.read(FERRY, events=[RIVER | {"people": ["Wren"]}])
    assert event.fault == ""


async def test_a_relation_has_its_role_basis_and_witnesses(desk):
    alike = SON | {"role": "same species", "other": "Wren"}
    [bond] = await desk.read(FERRY, relations=[SON | {"role": "儿子"}, SON, alike])

    assert (bond.who, bond.role, bond.other, bond.basis) == ("bram", "son", "oda", "direct")
    assert (bond.witnesses, bond.fault) == (["bram", "oda"], "")


@pytest.mark.parametrize(
    ("change", "fault"),
    [
        ({"other": "Bram"}, checking.ONE_PERSON),
        ({"role": "husband"}, kinship.NO_KINSHIP),
        ({"role": "daughter"}, "“Bram” is male, and so no one's daughter."),
        ({"role": "companion", "note": "They are of the same village."}, kinship.CATEGORY),
        ({"other": "mother"}, "“mother” is not one person in the table of names."),
    ],
)
async def test_a_failing_relation_is_kept_with_its_fault(desk, change, fault):
    bram = Someone("Bram", (Name("Bram", is_label=True),), gender="male")
    [bond] = await desk.read(work_of(FERRY, bram), relations=[SON | change])
    assert bond.fault == fault


@pytest.mark.parametrize(
    ("role", "lines", "fault"),
    [
        ("uncle", "Thank you, Uncle Bram!", kinship.COURTESY),
        ("nephew", "Good morning, uncle.", kinship.COURTESY),
        ("father", "Father Bram will hear you.", kinship.COURTESY),
        ("uncle", "王叔叔，早上好。", kinship.COURTESY),
        ("uncle", "大家都叫他叔叔。", kinship.COURTESY),
        ("brother", "大哥，等等我！", kinship.COURTESY),
        ("father", "伯父请坐。", kinship.NO_KINSHIP),
        ("uncle", "Bram is my uncle.", ""),
        ("niece", "Bram, uncle to Wren", ""),
        ("mother", "Mother, wait!", ""),
        ("uncle", "他是小文的叔叔。", ""),
        ("brother", "这是我哥哥。", ""),
        ("friend", "Thank you, Uncle Bram!", ""),
    ],
)
def test_a_courtesy_is_not_kinship(role, lines, fault):
    assert kinship.relation_fault(role, "", lines, inferred=False) == fault


@pytest.mark.parametrize(("name", "fault"), [("王平", ""), ("李四", kinship.COURTESY)])
def test_a_chinese_kinship_before_a_name_is_stated_of_that_person(name, fault):
    lines = "王安遣弟王平去见李四。"
    assert kinship.relation_fault("brother", "", lines, inferred=False, names=[name]) == fault


async def test_faults_follow_the_table_of_names(desk):
    [bond] = await desk.read(FERRY, relations=[SON | {"other": "the Ferrywoman"}])
    assert bond.fault

    oda, db = (await desk.names()).pick("Oda"), desk.engine.db
    async with db.write() as tx:
        await library.touch(tx, desk.canon.id)
        row = name_row(desk.canon.id, oda.id, Name("the Ferrywoman"), "admin")
        name_id = await tx.insert(canon_names, **row)
    assert await recheck(db, desk.canon.id) == 1
    assert [one.fault for one in await desk.claims()] == [""]

    async with db.write() as tx:
        await tx.update(canon_names, name_id, removed=True)
    await recheck(db, desk.canon.id)
    assert [one.fault for one in await desk.claims()] == [bond.fault]


async def test_a_cast_list_is_checked_as_a_whole_and_a_failing_tie_leaves_play(desk):
    text = "BRAM, her son" + "\n" * 9 + "The ferrywoman" + "\n" * 5
    oda = Someone("Oda", (Name("Oda", is_label=True), Name("ferrywoman", "title")))
    ties = tuple(Tie("Bram", "son", other, "ferry.txt", 1, 1) for other in ("Oda", "Wren"))
    await desk.load(work_of(text + FERRY, oda, ties=ties))
    await recheck(desk.engine.db, desk.canon.id)

    audit = await extracting.audit(desk.engine, ADMIN, "")
    [failure] = audit.failures
    assert failure.text == "Bram is Wren's son"
    assert [one.other for one in await desk.claims() if not one.fault] == ["oda"]
    assert (audit.kinds["relation"].passed, audit.recalls.recalls, audit.recalls.hits) == (1, 0, 0)


async def test_a_chinese_source_is_asked_about_and_checked_in_chinese(desk):
    text = "SCENE 渡口\nEnter 阿芸, 老周\n阿芸: 河水涨了，把缆绳冲走了。\n老周: 我去再借一根。"
    told = [
        {"first": 2, "last": 3, "text": t} for t in ("我告诉老周缆绳没了。", "I lost the rope.")
    ]
    made = await desk.read(text, memories={"阿芸": told})

    assert all("请用中文" in prompt_of(body) for body in desk.asked)
    assert [(one.people, one.fault) for one in made] == [
        (["阿芸", "老周"], ""),
        (["阿芸"], checking.UNSUPPORTED),
    ]
