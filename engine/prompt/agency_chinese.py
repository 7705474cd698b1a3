"""Reads who does what in a sentence of Chinese narration.

Words are not divided, and a subject is stated once for a run of clauses. So a clause is read from
its start, and belongs to the last subject only if it opens as no noun would.
"""

import re
from collections.abc import Iterator
from dataclasses import replace

from engine.prompt.agency_chinese_verbs import ASKING, DEED, UNWILLED, is_asserted, is_deed
from engine.prompt.agency_moves import ACT, MARKS, MOVES, TELL, THEY, VOICE, YOU, Clause

_CLAUSE = re.compile(r"[^，,；;：:—（）]+")
_NOT_WORDS = re.compile(rf"[^\w{MARKS}]|_")
_LINKS = (
    "于是|最终|最后|终于|然后|随后|接着|随即|这时|此时|此刻|但是?|可是?|不过|然而|而|所以|因此|就这样|经过.{1,8}?|下一[秒刻]"
    "|只[听见]|[一身]旁的|旁边的|第[二三]天|次日|当[晚夜天]|想到这里?|闻言|见状|说[完罢]|一番.{2}"
    "|[这那]一?(?:次|回|刻|瞬间?|天|晚)|如今|到头来|.{4,8}的(?=你)"
    "|.{1,8}?(?:之后|以后|后|之下|之间|片刻|再三|良久|半晌)"
)
_SUBJECT = re.compile(
    rf"(?:{_LINKS})??(?P<who>[你您他她{MARKS}])(?:们|俩|[二两三几]人|[和与跟][{MARKS}])*"
)
_SPOKEN_BY = re.compile(rf"(?:说话|开口|回答)的人?[正却]?是([{MARKS}])$")
_POSSESSED = re.compile(
    r"的|[面眼身跟][前后边旁侧上]|[手怀耳脚背头][里中边下后顶上]|[对旁][面边]|话音|这[个种样话句]|那|所|[爹娘妈爸哥姐弟妹家]"
    r"|[父母师他她]"
)
_OWN_BODY = re.compile(
    r"的?(?:回答(?![让使令把])|声音|嗓音|语气|目光|眼神|眉头|嘴角|脸色|神色|心[中里头一])"
)
_OWN_VOICE = re.compile(r"的?(?:声音|嗓音|语气)(?![让使令把])")
_SUPPOSING = re.compile(
    r"如果|假如|倘若|要是|若是?(?![有无隐])|一旦|无论|不管|只要|除非|万一|是否|或者|或是|也许|或许|要么|还是说"
)
_SUBJECTLESS = re.compile(
    r"[便就才又也还却并再只仍终最随然接于连赶急忙立当顺径索果毫二不没忍轻低沉冷淡小大朗柔厉深微苦缓默悄直"
    r"想看望抬转回伸拿握摇点笑叹皱咬站坐走跑冲拔抽掏取摸接递推拉放举挥抱跪喝吃说问答喊开对向朝把将从用跟决选打拒同犹思清耸挑愣顿压拱亮使]"
    r"(?!柜|二|姐|人|夫|汉|门|面|方|手们|影|者|军|客|女|孩|家|厮|伙|哥|娘|爷|王|师|侍|从|长|官|士)"
    r"|一[把口脚剑刀拳步字饮咬]|心[中里一]|[眼语嘴脸][神中气角色]|目光|声音|高声|郑重|认真|坚定|平静|反[手问]|试探|下[定意]"
    r"|[仰俯侧起纵翻闪弯探][头身腰手]|端起|权衡|环顾|毅然|干脆|暗[自暗]|偷偷|而是"
)
_PASSIVE = re.compile(
    r"听[见到得着]|看[见到清出]|[瞥望瞧]见|只[见听]|发[现觉]|[感察]觉|感[到受]|觉得|注意到|意识到|[想记]起|记得|知道|明白"
    r"|闻到|认出|收到|读|写|被(?![子角褥窝])|遭|让(?![给开])|仿佛|似乎|好像|等[着待]"
)
_UNREAL = re.compile(
    r"[没未别]|不(?!再|禁|由|得不|犹豫|迟疑|假思索|动声色|情愿|耐烦|客气)|无法|可以|能|必须|需|[要会该得]|想(?!了想)|正?准备"
    r"|是|有|曾|刚|昨|之前|当初|的|来不及|难以"
)
_IDIOMS = re.compile(
    r"还是|于是|而是|二话[不没]说|忍不住|想了想|想[也都][不没]想|不得不|只得|头也不[回抬]|没好气|有些"
    r"|没有?(?:丝毫)?(?:犹豫|迟疑)|听[见到]自己"
)
_ANOTHER = re.compile(rf"[他她{MARKS}]|[男女老客主路军工商]人|少[女年]|男子|女子|老者")
_CONSEQUENT = re.compile("便|于是|还是|只好|只得|索性|最终|决定|选择")
_SPEECH = re.compile(
    r"(?:(?<![知味街通轨隧难频渠赛跑过一几两这那大小山])道|曰|(?<![听据传小虽])说|问|答|喊|叫|吼|嚷|骂|开口|回应|回复|解释|补充"
    rf"|低语|嘟囔|嘀咕|喃喃|反驳|提议|承认|打断|插嘴|出声|告诉|[说问]出口|脱口而出|插话|呢喃|低喃|惊呼|附和|应声|追问|催促|安慰)(?:[着了道]|一[句声]|[他她{MARKS}]们?)*$"
    r"|[说答问喊]得(?!.?[对没有是]).{2,6}$|[回补]了一句$|斩钉截铁$"
)
_REPORTED = re.compile(
    r"(?:.{1,4}[着地]|.声)?[说称](?:自己|[你他她]们?[要会愿不没想已也还]|[好要]$)"
)
_GESTURE = re.compile(
    r"笑|[点摇抬低转回歪]了?[点摇起下过着]?[头身]|[皱挑].{0,2}眉|叹|耸|吸了?一?口气|清了?清?嗓|咬|拱手|抱拳|犹豫|沉默|沉吟"
    r"|[想顿]了[想顿]|看[向着]|望[向着]|压低|上前|[挺直]直?[了起]{1,2}[腰胸背身]|迎[上着].{0,3}目光|摆了?摆?手"
)
# A mood or a thought, between two things that the same person does.
_INTERLUDE = re.compile(r"觉得|知道|明白|顾不[上得]|来不及|手脚|硬着|[照按依].{1,4}[说的]")
_LEADING_IN = re.compile("想[到起着]|[看望听][着到]|面对|趁|来不及|为了|经过|[带怀抱]着")
_MOVES = [(move, re.compile(move.chinese)) for move in MOVES]
_ANY_MOVE = re.compile("(?:" + "|".join(move.chinese for move in MOVES) + ")(?![者的声])")
_ADJUNCT = re.compile(r"(?:[把将对向朝从在用跟冲]|[看望盯拉]着).*|.{2,4}地|(.)\1的")
# The traditional forms of the characters that the patterns use.
_SIMPLIFIED = str.maketrans(
    "妳著並乾併來係倆個們側備傢傳傷儘兩別剛劍動務協卻厲問喫嗎嘆嘗噹嚐嚮堅報壓夥媽孃寫將對屬師"
    "幣幹幾廝彆彎彿後徑從復態應懷戰戶揮搖搶摟撲撿擁擇擊據擺攤斬斷於時曏會朮棄榦槍樣機橫櫃權歎"
    "殺氣決沒沖準滿漢無煩燒爺狀猶現環畫當發皺盃盡祕禮種積箇簽籤終絕給絲綁經維緊緩緻縱繫繼續纔"
    "罵罷翫聞聲聳聽脫腳臉與舉萬蒐虧術衕衝裏補裡複襬見親覺託記許訴註詢試話該認語說説論諾謊講謝"
    "識議讀讓買賣質賽趕軌軍輕輪轉迴這連進遊過遞遲選還邊鄭釋釦鉆銀錢錯錶鎖鑽長門閃閉開間闆闇隊"
    "隨隱隻雖離難靜頂順須頓頭頷頻題願顧飲駁驚體髮鬚鬥麵麼點齣"
    "闖繞纏蓋關牽領喚餵暈捲滅邁躍揚損擔撐掛掙掃擰視線險嚇凍嗆蹌滾總稱釘鐵為幫窩辭尋執讚鬆紅",
    "你着并干并来系俩个们侧备家传伤尽两别刚剑动务协却厉问吃吗叹尝当尝向坚报压伙妈娘写将对属师"
    "币干几厮别弯佛后径从复态应怀战户挥摇抢搂扑捡拥择击据摆摊斩断于时向会术弃干枪样机横柜权叹"
    "杀气决没冲准满汉无烦烧爷状犹现环画当发皱杯尽秘礼种积个签签终绝给丝绑经维紧缓致纵系继续才"
    "骂罢玩闻声耸听脱脚脸与举万搜亏术同冲里补里复摆见亲觉托记许诉注询试话该认语说说论诺谎讲谢"
    "识议读让买卖质赛赶轨军轻轮转回这连进游过递迟选还边郑释扣钻银钱错表锁钻长门闪闭开间板暗队"
    "随隐只虽离难静顶顺须顿头颔频题愿顾饮驳惊体发须斗面么点出"
    "闯绕缠盖关牵领唤喂晕卷灭迈跃扬损担撑挂挣扫拧视线险吓冻呛跄滚总称钉铁为帮窝辞寻执赞松红",
)
_LONGEST_CLAUSE = 60
_LONGEST_GAP = 8
_SHORTEST_STANDING = 6


def simplified(text: str) -> str:
    """As long as the text."""
    return text if text.isascii() else text.translate(_SIMPLIFIED)


def has_speech(sentence: str) -> bool:
    """Whether it opens as a quotation's tag would."""
    return any(
        _SPEECH.search(_NOT_WORDS.sub("", one)) for one in _CLAUSE.findall(sentence[:60])[:2]
    )


def clauses(sentence: str) -> Iterator[Clause]:
    """Those that are asserted: none from a condition, and none that only qualifies a noun."""
    who, start, standing, perceiver, willed = "", 0, False, "", True
    for found in _CLAUSE.finditer(sentence):
        if not (words := _NOT_WORDS.sub("", found[0])[-_LONGEST_CLAUSE * 2 :]):
            continue
        if _SUPPOSING.search(words[:6]):
            return
        if named := _SPOKEN_BY.match(words):
            yield Clause(named[1], 0, manner="speech")
            continue
        if subject := _SUBJECT.match(words):
            who = {"你": YOU, "您": YOU, "他": THEY, "她": THEY}.get(subject["who"], subject["who"])
            start, words = found.start() - 1 if standing else 0, words[subject.end() :]
            if _OWN_BODY.match(words):
                yield Clause(who, start, VOICE * bool(_OWN_VOICE.match(words)), manner="gesture")
                continue
            if _POSSESSED.match(words):
                who = ""
        elif perceiver and _CONSEQUENT.match(words):
            who = perceiver
        elif not any(one.match(words) for one in (_SUBJECTLESS, _ANY_MOVE, DEED, _INTERLUDE)):
            who = ""
        words, willed = words[:_LONGEST_CLAUSE], willed and not UNWILLED.search(words)
        clause = _predicate(who, start, words) if who else Clause("", start)
        if willed and clause.who and not clause.move and clause.manner in ("", "gesture"):
            clause = replace(clause, move=ACT) if is_deed(words) else clause
        if clause.manner == "speech" and sentence[found.end() : found.end() + 1] in ("：", ":"):
            # What follows the colon is speech, even with no quotation marks.
            clause = (
                replace(clause, move=TELL) if sentence[found.end() + 1 :].strip(" *") else clause
            )
        yield clause
        perceiver = who if clause.manner == "passive" else ""
        # What follows "you see" is what is seen. Knowing a fact has no such sequel.
        thinks = words.startswith(("知道", "明白")) and not _ANOTHER.search(words)
        who = "" if clause.manner == "passive" and not thinks else who
        leads_in = words[-1:] in "后时下间" or (not subject and _LEADING_IN.match(words))
        standing = standing or (len(words) >= _SHORTEST_STANDING and not leads_in)
        standing = standing or sentence.startswith("）", found.end())


def _predicate(who: str, start: int, words: str) -> Clause:
    words = _IDIOMS.sub("", words)
    if (passive := _PASSIVE.search(words)) and passive.start() < _SHORTEST_STANDING:
        earlier = (pattern.search(words, 0, passive.start()) for _, pattern in _MOVES)
        if not any(earlier):
            return Clause(who, start, words, manner="passive")
    verbs = [(found, move) for move, pattern in _MOVES if (found := pattern.search(words))]
    verb, move = min(verbs, key=lambda pair: pair[0].start(), default=(None, None))
    if verb and (_is_unreal(words[: verb.start()]) or not is_asserted(words[verb.end() :])):
        move = None
    said = words[verb.start() :] if verb and move else words
    if _REPORTED.match(words) and not ASKING.search(words):
        return Clause(who, start, words, move or ACT, "speech", addresses=True)
    if (speech := _SPEECH.search(words)) and not _is_unreal(words[: speech.start()]):
        return Clause(who, start, said, move, "speech", addresses=words[0] in "把将")
    if speech:
        return Clause("", start, manner="speech")
    gesture = (found := _GESTURE.search(words)) and not _is_unreal(words[: found.start()])
    if not (move or DEED.match(words)) and _ANOTHER.search(_ADJUNCT.sub("", words)) and not gesture:
        return Clause("", start)
    attends = bool(re.search("[抬转回]起?过?[头身]$", words))
    return Clause(who, start, said, move, "gesture" if gesture else "", attends)


def _is_unreal(before: str) -> bool:
    """Whether what stands between a subject and its verb denies it, or makes it another's."""
    before = _ADJUNCT.sub("", before)
    return bool(_UNREAL.search(before) or _ANOTHER.search(before)) or len(before) > _LONGEST_GAP
