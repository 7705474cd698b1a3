"""The Chinese ways to ask for something to be remembered or deleted."""

import re

# Stands for the name of one of the cast.
THE_BOT = "旁白"

_REACH = 80
# A shorter clause beside a request is taken for the name of whoever it is said to.
_CHARACTERS_IN_A_STATEMENT = 5
SIMPLIFIED = str.maketrans(
    "記來錄設書條詞刪這個請幫麼嗎別寫進裡裏憶筆關於們將遠說剛煩給檔創為對從",
    "记来录设书条词删这个请帮么吗别写进里里忆笔关于们将远说刚烦给档创为对从",
)

_CLAUSE = re.compile(r"([,;:、—~ ]++)")
_FILLER = (
    "请你?|麻烦你?|帮我们?|帮忙|替我|你|能不能|可不可以|可以|能否|能|顺便|另外|还有|对了|好的?|嗯|那就?"
    "|然后|现在|先|再|也|就|一定要|务必|要|记得|别忘了|ooc|场外|系统|旁白|不对|错了|谢谢|我想让你|我希望你"
    "|此外|最后|首先|总之|其实|话说|顺带"
)
_LEAD_IN = re.compile(rf"(?:{_FILLER}|§){{0,6}}+")
_THIS = r"(?:(?:刚才|刚刚|上面|以上|下面|以下|这|那|它)[^,;:我他她]{0,8}?)"
# What the request is about may come first: 把这个记下来, 这条删掉.
_OBJECT = rf"(?:[把将].{{1,40}}?|{_THIS}|个)?(?:也|都|全部?|先|请|要|帮我|给我?){{0,3}}"
_STORE = "(?:世界书|世界观|世界设定|设定集?|词条|条目|知识库|长期记忆|记忆库|lore(?:book)?)"
_END = r"(?:吧|哦|啊|呀|哈|好吗|好么|好不好|可以吗|行吗|吗|呗)?(?=[,;:、—~。.!? ]|$)"

_PLAIN_WRITE = re.compile(
    rf"{_OBJECT}(?:记录?|写|添?加|保?存|录|放|收录|更新|补充)(?:到|进|入|在|成|为).{{0,4}}?(?:{_STORE}|记忆)"
    rf"|(?:[在往给]?{_STORE}[里中]?再?(?:添?加|记|写|补)|(?:新增|添加|新建|创建|更新|修改|补充|保存|记录|记住|记下"
    rf"|加|写|建|改).{{0,12}}?{_STORE})|[把将].{{0,20}}?{_STORE}(?:改|更新|记|保存)"
    rf"|[给为].{{1,20}}?[建写加做]一?[个条]{_STORE}"
)
_PLAIN_DELETE = re.compile(
    rf"(?:删|移除|去掉|清除|忘掉|忘记|撤销).{{0,20}}?{_STORE}"
    rf"|(?:[把将从]|关于|这|那|刚才)?.{{0,20}}?{_STORE}[^,;:不别没被谁]{{0,12}}?(?:删|移除|去掉|清除|拿掉|不要了)"
    r"|(?:删除|删掉|忘掉|去掉)关于.{1,20}?的(?:记录|记忆|内容)"
)
_WRITE = re.compile(
    rf"{_OBJECT}(?:记下来?|记一下|记一笔|记录一?下来?|记住|牢记|记好|写下来|存一?下来?|保存一?下?来?|备注一下)"
    rf"(?:{_THIS})?{_END}"
)
_WRITE_THAT = re.compile(
    r"(?:以后都?要?)?(?:记住|记下|记一下|记得(?=我))(?![了的来])[^你您]{0,12}(?:是|叫|过敏|喜欢|讨厌|怕|住在|不会)"
    r"|记录一下.{3}"
)
_DELETE = re.compile(
    rf"{_OBJECT}(?:删掉|删除掉?|删了|删去)(?:{_THIS}|关于.{{1,20}}?)?{_END}"
    rf"|(?:忘掉|忘记|去掉|移除)(?:刚才|刚刚)?的?[这那]一?条(?:记忆|记录)?{_END}"
)
_NOT_ASKED = re.compile(
    r"[别不没](?!忘|对|能|可以|好|要了)[^,;:]{0,12}?[记写删存加改]|不[能可]以?[记写删]"
    r"|已经.{0,8}?[记写删]|为什么|怎么|谁|是不是|了吗|了没|如果|要是"
)
_POLITE_QUESTION = re.compile("能不能|可不可以|好不好")
_NARRATED = re.compile(r"[我他她]们?(?!想让你|希望你)")
_SPOKEN = re.compile(
    r"[我他她][^,;:]{0,10}?(?:说道?|喊道?|问道|命令|吩咐|低语|道)[,:]|给我记[住好]"
)
NICELY = re.compile("请|麻烦|帮|能|可以|好吗|好么|好不好|行吗")
_TO_A_CHARACTER = re.compile("[你您]|我们|我会|我一定")
_SAYS = re.compile("[我是叫很了吗的]")
_CALL = re.compile(
    "[^我你他她它这那是很了吗的不没别有在要会爱怕好对嗯啊哦哈呀吧等听注意重快]{2,3}"
    "|.{0,2}(?:先生|小姐|姑娘|老师|老板|掌柜的?|大人|师傅|师父|大哥|公子|医生|队长|将军)"
)


def asks(sentence: str, *, aside: bool) -> tuple[bool, bool]:
    """To write, and to delete. The sentence is folded. An `aside` is out of character."""
    if sentence.isascii() or (sentence.endswith("?") and not NICELY.search(sentence)):
        return False, False
    sentence = sentence.translate(SIMPLIFIED)
    spoken = not aside and bool(_SPOKEN.search(sentence))
    split = _CLAUSE.split(sentence)
    clauses, breaks = [one[:_REACH].rstrip("。.!?") for one in split[::2]], [*split[1::2], ""]
    write = delete = False
    for at, clause in enumerate(clauses):
        asked = _without_lead_in(clause)
        if _NOT_ASKED.search(_POLITE_QUESTION.sub("", clause)) or _NARRATED.match(asked):
            continue
        write = write or bool(_PLAIN_WRITE.match(asked))
        delete = delete or bool(_PLAIN_DELETE.match(asked))
        before, after = clauses[max(0, at - 1) : at], clauses[at + 1 : at + 2]
        if ":" in breaks[at]:
            after = []  # It is the fact, whatever it says.
        if not aside and (spoken or any(map(_is_a_name, (*before, *after)))):
            continue
        # 记住 is also how a threat or a promise begins.
        vows = "记住" in asked and any(map(_TO_A_CHARACTER.search, after)) and not aside
        write = write or (not vows and bool(_WRITE.match(asked) or _WRITE_THAT.match(asked)))
        delete = delete or bool(_DELETE.match(asked))
    return write, delete


def _without_lead_in(clause: str) -> str:
    """那 is a filler only where it is not the start of 那条."""
    found = _LEAD_IN.match(clause)
    end = found.end() if found else 0
    return (
        clause[end - 1 :]
        if clause[:end].endswith("那") and clause[end:][:1] in "个条些段件"
        else clause[end:]
    )


def is_a_call(clause: str) -> bool:
    """Whether it can hardly be anything but a name or a title."""
    return THE_BOT not in clause and bool(_CALL.fullmatch(_without_lead_in(clause)))


def _is_a_name(clause: str) -> bool:
    return 0 < len(_without_lead_in(clause)) < _CHARACTERS_IN_A_STATEMENT and not _SAYS.search(
        clause
    )
