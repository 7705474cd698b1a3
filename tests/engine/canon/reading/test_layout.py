from textwrap import dedent

import pytest

from tests.support.scripts import beat_with, person, read, ties, witnesses

# In each, Cy hears of the rain and is gone before the key is spoken of.
LAYOUTS = {
    "tabs": """
        \tTHE MILL

        ACT I

        SCENE I\tA mill.

        \t[Enter ANNE, BENNET and CYRIL]

        ANNE\tIt looks like rain,
        \tAnd worse: I fear.

        BENNET\t|
        \t|  So it does.
        CYRIL\t|

        CYRIL\tI am off.

        \t[Exit]

        ANNE\tThe key is here.

        \tTHE MILL

        ACT II
    """,
    "names above": """
        The Project Gutenberg eBook of The Mill
        Title: The Mill
        *** START OF THE PROJECT GUTENBERG EBOOK THE MILL ***

        Contents

        ACT I
        Scene I. A mill.

        ACT I

        SCENE I. A mill.

         Enter Anne, Bennet and Cyril.

        ANNE.
        It looks like rain.

        CYRIL.
        Then I am off.

         [_Exit._]

        BENNET.
        The key is here.

        ANNE.
        Good.

        *** END OF THE PROJECT GUTENBERG EBOOK THE MILL ***
        LICENCE.
        Give it away.
    """,
    "abbreviated": """
        ACT I. Scene I.
        A mill.

        Enter Anne, Bennet and Cyril.

          Anne. It looks like rain.
            Bad. And worse to come.
          Ben. So it does.
          Cyr. It does.
          Cyr. I am off.                        Exit.
          Ben. The key is here.
          Anne. Good.
    """,
    "two spaces": """
        ACT 1
        =====

        Scene 1
        =======
        [Enter Anne, Bennet, and Cyril.]

        ANNE  It looks like rain.

        CYRIL, [to Anne]  Then I am off.\t[He exits.]

        BENNET
        The key is here.

        ANNE  Good.
    """,
    "bare names": """
        ACT I
        SCENE I. A mill.
        Enter ANNE, BENNET and CYRIL
        ANNE
        It looks like rain.
        CYRIL
        Then I am off.
        Exit

        BENNET
        The key is here.
        ANNE
        Good.
    """,
    "modern": """
        FIRST ACT

        A mill. Anne and Bennet are at tea. Cyril comes in.

        Anne. (looking out). It looks like rain.

        Cyril. Then I am off. (Takes his hat and
        goes out.)

        Bennet. The key is here.

        Anne. Good.

        Bennet. Very good.
    """,
    "no stops": """
        ACT I

        A mill. Anne, Bennet and Cyril sit at a table.

        ANNE [looking out] It looks like rain.

        CYRIL. Then I am off.

        Cyril hurries out.

        BENNET. The key is here.

        ANNE. Good.
    """,
    "fountain": """
        Title: The Mill
        Author: Nobody

        INT. MILL - DAY

        ANNE and BENNET sweep. CYRIL watches.

        ANNE
        It looks like rain.

        CYRIL
        (sighing)
        Too bad.

        Cyril leaves. [[Cyril enters again?]]

        BENNET (CONT'D)
        The key is here.

        CUT TO:
    """,
    "indented": """
        1   INT. MILL - DAY   1

            Anne, Bennet and Cyril sweep.

                            ANNE
                    It looks like rain.

                            CYRIL
                    Too bad.

            He walks out.

                            BENNET
                    The key is here.
    """,
    "markdown": """
        ## The mill

        *Anne, Bennet and Cyril enter.*

        **Anne:** It looks like rain.
        **Cyril**: Too bad.
        [Cyril leaves]
        **Bennet** (quietly): The key is here.
    """,
}


@pytest.mark.parametrize("ending", ["\n", " \r\n"])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_same_people_and_presence(layout, ending):
    work = read(dedent(LAYOUTS[layout]).replace("\n", ending))

    assert {someone.name for someone in work.people} == {"Anne", "Bennet", "Cyril"}
    assert len(work.scripts[0].scenes) == 1
    assert witnesses(work, "like rain") == {"Anne", "Bennet", "Cyril"}
    assert witnesses(work, "key is here") == {"Anne", "Bennet"}


def test_forms_and_titles():
    works = [read(LAYOUTS[name]) for name in ("tabs", "fountain", "markdown")]
    assert [(work.scripts[0].form, work.scripts[0].scenes[0].title) for work in works] == [
        ("play", "Act I, Scene I: A mill"),
        ("screenplay", "INT. MILL - DAY"),
        ("dialogue", "The mill"),
    ]


def test_a_shared_line_has_all_its_speakers():
    assert beat_with(read(LAYOUTS["tabs"]), "So it does").speakers == ("BENNET", "CYRIL")


@pytest.mark.parametrize("mark", ["：", " ", "　", ": "])
def test_a_chinese_play(mark):
    work = read(
        """
        人物表
        林守义——磨坊主，五十岁。
        林小满——其女，十八岁。
        周  平——林守义的徒弟。

        第一幕

        〔磨坊。林守义坐在桌旁。
        〔小满、周平上。〕
        林守义|要下雨了。
        小满|（望着窗外）我去收衣服。（下）
        周平|钥匙在井里。
        林守义|（旁白）他怎么知道？
        小满|（在门外）爹！
        周平|别告诉她。
        〔小满由中门上，坐下。〕
        小满|收好了。
        （林守义、周平同下）
        小满|只剩我了。
        """.replace("|", mark)
    )
    assert work.scripts[0].form == "play"
    assert witnesses(work, "要下雨") == witnesses(work, "收好了") == {"林守义", "林小满", "周平"}
    assert witnesses(work, "钥匙") == witnesses(work, "别告诉") == {"林守义", "周平"}
    assert witnesses(work, "怎么知道") == {"林守义"}
    assert witnesses(work, "只剩我") == {"林小满"}
    assert ties(work) == {("林小满", "daughter", "林守义"), ("周平", "pupil", "林守义")}
    assert person(work, "小满").gender == "female"


def test_a_chinese_play_with_open_brackets_and_spread_names():
    work = read("""
        第一幕
        人物　王掌柜、刘三、常四
        〔幕启：常四坐在柜台旁。
        〔刘三踏着鞋，穿着长衫，进来。
        王掌柜　请坐。
        刘　三　我走了。（往外走，下）
        常　四　他是谁？
        王掌柜　不知道。
    """)
    assert witnesses(work, "请坐") == {"王掌柜", "刘三", "常四"}
    assert witnesses(work, "不知道") == {"王掌柜", "常四"}


def test_a_chinese_screenplay():
    work = read("""
        1. 磨坊 日 内
        △小满在扫地。周平看着她。
        小满：要下雨了。
        周平：我去看看。
        △周平转身离开。
        小满：钥匙在井里。

        2. 外景 河边 夜
        周平：真冷。
    """)
    assert work.scripts[0].form == "screenplay"
    assert witnesses(work, "要下雨") == {"小满", "周平"}
    assert witnesses(work, "钥匙") == {"小满"}
    assert witnesses(work, "真冷") == {"周平"}


def test_a_voice_over_is_heard_and_hears_nothing_unless_it_is_a_thought():
    work = read("""
        INT. MILL - NIGHT

        ANN waits.

        ANN
        I took the key.

        BEN (V.O.)
        Pick up, Ann.

        ANN (V.O.)
        I never liked him.
    """)
    assert witnesses(work, "took the key") == {"Ann"}
    assert witnesses(work, "Pick up") == {"Ann", "Ben"}
    assert witnesses(work, "never liked") == {"Ann"}


@pytest.mark.parametrize("cue", ["{}：{}", "【{}】{}", "{}「{}」", "【{}】：{}"])
def test_a_chinese_game_script(cue):
    said = [("小满", "要下雨了。"), ("周平", "是啊。"), ("旁白", "风很大。"), ("？？？", "站住。")]
    lines = [cue.format(*line) for line in said]
    lines += ["（周平离开了）", cue.format("小满", "钥匙在井里。"), "-----"]
    work = read("\n".join([*lines, cue.format("周平", "真冷。"), cue.format("士兵甲", "快走。")]))

    assert work.scripts[0].form == "dialogue"
    assert witnesses(work, "要下雨") == witnesses(work, "风很大") == {"小满", "周平"}
    assert witnesses(work, "钥匙") == {"小满", "？？？"}
    assert witnesses(work, "真冷") == {"周平", "士兵甲"}
    assert [someone.standing for someone in work.people].count("named") == 2


def test_narration_and_thoughts_in_a_game_script():
    work = read("""
        Ann: Is Dot coming?
        {player}: No.
        Ann thinks of Dot, far away.
        Ann: (I must not tell.)
        [Ben joins]
        Ann: Hello there.
        Ben: Hi.
        ---
        Dot: Alone at last.
    """)
    assert witnesses(work, "thinks of") == {"Ann", "{player}"}
    assert beat_with(work, "thinks of").speakers == ()
    assert witnesses(work, "must not tell") == {"Ann"}
    assert witnesses(work, "Hello there") == {"Ann", "{player}", "Ben"}
