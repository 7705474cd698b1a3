"""Other terms that a query's term may stand for: everyday equivalents, and slips of the hand."""

from collections import defaultdict
from string import ascii_lowercase

from engine.search.small_talk import EVERYDAY
from engine.search.terms import stem, unspaced

# Those before a ">" find one another and those after it, which find nothing in return.
_EQUIVALENTS = """
    father dad daddy papa, mother mom mum mommy mummy mama, parent > father dad mother mom mum,
    grandmother grandma granny gran nana, grandfather grandpa granddad grandad, sister sis,
    sibling > brother sister, aunt auntie, child kid > son daughter, spouse > wife husband,
    marry wed wedding marriage, dog puppy pup hound, cat kitten kitty, pet > dog cat puppy kitten,
    horse steed > mare stallion gelding pony, ship boat vessel, sword blade, knife dagger,
    inn tavern pub, doctor physician healer, teacher mentor tutor, enemy foe rival nemesis,
    money cash > coin gold, owe debt, photo photograph picture pic, movie film, song tune,
    name > called, called > name, password passphrase watchword, birthday bday,
    afraid fear scared frightened terrified phobia dread, hate detest loathe despise dislike,
    allergic allergy, sick illness disease, hurt injured injury wounded,
    die dead death > killed drowned murdered hanged, kill slay murder,
    hide conceal stash > bury, steal theft rob, buy purchase, promise swear vow oath,
    gift > gave, job occupation profession career > work trade, hometown birthplace > born raised,
    favourite favorite fav fave, colour color, armour armor, honour honor, neighbour neighbor,
    harbour harbor, rumour rumor, flavour flavor, grey gray, theatre theater, centre center,
    jewellery jewelry, jail gaol prison,
    父亲 爸 爹, 母亲 妈 > 娘, 妻子 老婆 媳妇, 丈夫 老公, 奶奶 祖母, 爷爷 祖父, 外婆 姥姥,
    师父 师傅 老师, 老家 家乡 故乡 > 出生, 名字 > 叫, 生日 生辰, 怕 恐惧, 钱 > 银子 铜板,
    藏 > 埋, 答应 承诺 发誓 保证, 工作 职业, 密码 口令 暗号, 死 去世 过世, 狗 犬, 讨厌 恨
"""

_FEWEST_LETTERS, _MOST_LETTERS = 5, 14
_VOWELS = "aeiouy"
_KEYS = " qwertyuiop asdfghjkl zxcvbnm "


def _table() -> dict[str, tuple[str, ...]]:
    found = defaultdict[str, list[str]](list)
    for group in _EQUIVALENTS.split(","):
        mutual, narrower = (
            [word if unspaced(word) else stem(word) for word in side.split()]
            for side in group.partition(">")[::2]
        )
        for term in mutual:
            found[term] += [other for other in (*mutual, *narrower) if other != term]
    return {term: tuple(dict.fromkeys(others)) for term, others in found.items()}


EQUIVALENTS = _table()


def slips(term: str) -> list[str]:
    """The terms one slip away, with the same first letter.

    None for a short or an everyday word, whose neighbours are mostly other words.
    """
    plain = term.isascii() and term.isalpha() and term not in EVERYDAY
    if not (plain and _FEWEST_LETTERS <= len(term) <= _MOST_LETTERS):
        return []
    found = set()
    for at in range(1, len(term)):
        before, letter, after = term[:at], term[at], term[at + 1 :]
        found |= {before + missed + letter + after for missed in ascii_lowercase}
        # A word's last letter more often makes another word: "heron" is no slip for "hero".
        if after:
            key = _KEYS.index(letter)
            meant = _KEYS[key - 1 : key + 2].strip() + _VOWELS * (letter in _VOWELS)
            found |= {before + other + after for other in ("", *meant)}
            found.add(before + after[0] + letter + after[1:])
    return sorted(found - EVERYDAY - {term})
