import pytest

from tests.support.scripts import read, witnesses

ENGLISH = '"Soup?" said Ann.\n\n"Please," said Ben.\n\n{}\n\n"Morning," said Ann.'
CHINESE = "林小满说：“喝汤吗？”\n\n赵铁柱说：“好。”\n\n" * 4 + "{}\n\n林小满说：“早。”"


@pytest.mark.parametrize("between", [" ", "\n\n"])
@pytest.mark.parametrize(
    "leaving",
    [
        "Then Ann went to bed.",
        "Ann kissed Ben and went upstairs.",
        "Ben yawned, and Ann retired.",
        "Ann smiled. Soon she fell asleep.",
        "Ann dozed off.",
        "Ann had gone home.",
        "Ann said good night.",
        "Ann stormed out.",
    ],
)
def test_whoever_leaves_or_sleeps_misses_what_follows(leaving, between):
    work = read(ENGLISH.format(f"{leaving}{between}Ben took the key."))
    assert witnesses(work, "the key") == {"Ben"}
    assert "Ann" in witnesses(work, "Morning")


@pytest.mark.parametrize(
    "told",
    [
        "While Ann slept, Ben took the key.",
        "Once Ann had left, Ben took the key.",
        "Ben waited until midnight. He took the key.",
        "Later Ben took the key.",
        "Just before dawn Ben took the key.",
        "Ann washed up. At midnight Ben took the key.",
        'Ann went to bed.\n\n"Now for the key," said Ben.',
    ],
)
def test_what_happens_at_another_time_is_not_for_the_whole_company(told):
    assert witnesses(read(ENGLISH.format(told)), "the key") == {"Ben"}


@pytest.mark.parametrize(
    "told",
    [
        "林小满回房睡觉了。\n\n赵铁柱拿了钥匙。",
        "林小满打了个哈欠，很快就睡着了。赵铁柱拿了钥匙。",
        "林小满笑了笑。她转身上楼。\n\n赵铁柱拿了钥匙。",
        "趁林小满熟睡，赵铁柱拿了钥匙。",
        "林小满走后，赵铁柱拿了钥匙。",
        "半夜，赵铁柱拿了钥匙。",
        "赵铁柱一直等到深夜，拿了钥匙。",
        "林小满洗了碗。两个小时后，赵铁柱拿了钥匙。",
    ],
)
def test_in_chinese(told):
    assert witnesses(read(CHINESE.format(told)), "钥匙") == {"赵铁柱"}


@pytest.mark.parametrize(
    "told",
    [
        "Ben took the key. Then Ann went to bed.",
        "Ann went out. She saw Ben drop the key.",
        "Ann raised her left hand.\n\nBen took the key.",
        "Ann left the room. Ben took the key, and Ann caught him.",
    ],
)
def test_whoever_sees_it_is_still_a_witness(told):
    assert "Ann" in witnesses(read(ENGLISH.format(told)), "the key")
