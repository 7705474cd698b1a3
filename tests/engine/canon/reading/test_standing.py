import pytest

from engine.canon.reading.standing import standing_of

LABELS = {
    "named": 'Anne Page|Mr. King|Uncle Tom|王叔|王医生|"Red"|“老鲤”|Ada (young)|KING ODO|W|丁一',
    "relative": "Ann's mother|ANN’S FATHER|小明的妈妈|Mother of Ann|The Daughter",
    "role": "Messenger|First Clown|Guard B|COP #2|士兵甲|路人A|帝国士兵|All|众人|Imperial Guard",
    "unknown": "???|？？？|Unknown|Mysterious Voice|神秘人",
    "player": "{player}|{{user}}|{@nickname}|<Player>|Dr.{@nickname}|玩家",
}


@pytest.mark.parametrize(
    ("label", "standing"),
    [(label, standing) for standing, labels in LABELS.items() for label in labels.split("|")],
)
def test_a_label_shows_whether_it_is_a_name(label, standing):
    assert standing_of(label) == standing
