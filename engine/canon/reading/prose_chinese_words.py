"""The Chinese words that stand around a name, and those that cannot be part of one."""

import re

from engine.canon.reading.words import word_set


def any_of(words: str) -> str:
    """A pattern for one of these words, the longest first."""
    return f"(?:{'|'.join(sorted(words.split(), key=len, reverse=True))})"


FIRM_SURNAMES = frozenset(
    "赵孙李吴郑王冯陈褚卫蒋沈韩杨朱秦吕张孔曹魏陶姜戚邹柏窦苏潘葛奚范彭鲁韦苗俞袁柳鲍史唐廉岑薛倪"
    "汤滕殷罗郝邬傅卞伍孟穆萧肖尹姚邵汪祁狄臧宋庞熊纪屈项董梁杜阮闵贾娄颜郭梅林刁钟徐邱丘骆蔡樊胡"
    "凌霍虞柯卢裘丁邓崔龚程嵇邢裴陆翁荀甄芮靳段焦侯仇甘刘詹叶黎蒲卓蔺乔谭姬冉桑燕柴瞿阎廖耿寇聂晁"
    "辛阚简蒯糜逄淳郤郦雷夏戴尤贺谢顾冀鄂邝佟邴笮桓蹇庾嬴芈禹竺祢韶覃翟芦滑巩尚趙孫吳鄭馮陳衛蔣韓"
    "楊呂張鄒竇蘇魯韋鮑湯羅蕭龐紀項賈顏鍾駱盧鄧龔陸劉葉喬譚閻聶謝顧賀"
)
COMMON_SURNAMES = frozenset(
    "钱周许何施严华金章云方任费乐于时皮齐康余元黄毛米伏成舒祝蓝席季麻路江童盛高田万管房解宗宣洪包"
    "左石吉荣羊惠封井富巫乌巴牧车全秋宁武符景龙白赖池闻申牛扈温庄晏慕连习艾鱼容向古易文越师辛冷曾"
    "沙关查荆游权盖岳马安常花满祖桥鞠审沮逢檀典索史楚唐商凤单宿莫韶纪卜錢許嚴華費樂齊黃萬龍賴溫莊"
    "關馬滿"
).difference(FIRM_SURNAMES)
"""These also begin many ordinary words."""
DOUBLE_SURNAMES = """
    司马 司馬 欧阳 歐陽 夏侯 诸葛 諸葛 上官 东方 皇甫 尉迟 公孙 公孫 慕容 长孙 宇文 令狐 轩辕 太史
    淳于 呼延 西门 南宫 独孤 端木 钟离 闻人 濮阳 申屠 赫连 拓跋 完颜 耶律 纳兰 百里 毌丘 士孙
"""
_DOUBLE = frozenset(DOUBLE_SURNAMES.split())

NOT_IN_NAMES = frozenset(
    "的了着著过是在不没未也又便就都却乃遂即亦皆与和及同或而且但因为把被将对向从到往于以之其此这那"
    "哪你我他她它吾汝尔俺咱们等曰道说问答笑哭叫喊骂喝叹怒惊听见看闻知想来去出入上下里内外前后回走"
    "请令使遣命引领率杀斩死已既只再还很更最太每各所何甚么吗呢吧啊呀矣乎耳哉个些两几自有要欲急忙声"
    "谓告奏谏拜呼唤军兵寨营州县郡城府村庄镇寺院门家处边面头手口眼脸身时日夜今打坐吃做给帝言者罪报"
    "摆屯退至跪啐虽罢姓叱按說問聽見這們來與為對從將軍裡後過個麼沒卻罵嘆驚請領殺謂"
)
NOT_LAST = frozenset("大小一二三四五六七八九十百千无正可能得会中氏某公人老相当本先方复亲暗密连")
"""They may be in a name, but after two characters they more likely start the next word."""
NOT_NAMES = word_set(
    """
    王爷 王子 王位 王法 王命 王师 王妃 王后 张望 张弓 张开 张罗 陈设 陈说 孙子 孙女 胡乱 胡须 胡闹
    胡子 林子 树林 黄巾 黄河 黄昏 黄金 江东 江南 江湖 江夏 高兴 高祖 方才 许多 许久 周围 金银 白马
    马匹 马步 文武 武士 武艺 万一 任凭 包裹 左右 连连 越发 容易 冷冷 曾经 关系 安排 常常 常侍 花园
    满心 祖宗 师父 师傅 师兄 师弟 严厉 齐齐 云云 余者 余众 宗族 全然 谢恩 谢谢 顾客 雷霆 夏天 钟声
    陆续 陆路 尤其 尚书 卫士 甘心 简直 简单 董事 朱红 毛病 石碣 梁山 魏王 吴侯 秦王 燕王 唐朝 宋朝
    商议 商量 莫非 温柔 乌云 于是 时候 房间 车驾 伏惟 席间 路旁 盛情 管事 管营 解珠 封锁 应该 屈指
    程度 段落 项目 范围 纪律 叶子 天子 太后 皇后 皇帝 皇上 陛下 主公 先生 夫人 小姐 姑娘 太太 老爷
    奶奶 公子 娘子 相公 大王 大圣 长老 大家 大伙 别人 旁人 女儿 儿子 探马 细作 百官 群臣 近臣 侍臣
    部下 朝廷 圣旨 诗云 童子 道童 道人 真人 婆子 婆娘 婆婆 丫头 小厮 媳妇 汉子 大汉 好汉 酒保
    店小二 小喽罗 小喽啰 喽罗 公人 虞候 差拨 嫂嫂 大哥 大嫂 爹爹 妖精 妖怪 妖王 小妖 老妖 菩萨
    土地 寨主 先主 后主 然后 忽然 突然 果然 虽然 如果 当然 仍然 终于 一直 继续 轻轻 慢慢 淡淡 悄悄
    一面 一边 心想 心中 心里 原来 刚才 接着 半晌 如今 只管 老儿 梢公 庄客 庄主 老僧 淫妇 阿嫂 梅花
    申饬 房主 越班 督邮 常言 古人 俗语 俗话 明明 分明 低低 细细 大喜 大人 小人 官人 主人 主管 监军
    先锋 元帅 头领 使臣 太子 何故 何人 何处 称谢
    多官 文官 武官 仰天 车骑 店主人 女尼 尼姑
    """
)
ADDRESSES = """
    夫人 太后 皇后 贵妃 美人 小姐 姑娘 太太 奶奶 姥姥 姨妈 姨娘 妈妈 嬷嬷 婆婆 大娘 大嫂 大婶 阿姨
    女士 妈 嫂 婆 氏 姐 先生 老爷 太爷 太公 员外 公子 大爷 大叔 大哥 官人 大官人 师傅 老师 医生
    掌柜 老板 教授 秀才
"""
"""After a surname, each makes a name of someone's own. A woman's come first, up to 姐."""
WOMEN = tuple(ADDRESSES.partition("先生")[0].split())
OFFICES = """
    丞相 太师 太尉 太傅 司徒 司空 国舅 皇叔 将军 大将军 都督 大都督 军师 太守 刺史 校尉 都尉
    中郎将 尚书 侍中 侍郎 议郎 司马 长史 主簿 从事 别驾 县令 知府 知县 提辖 都头 教头 押司 制使
    总管 统制 枢密 使君 御史 大夫 太仆 常侍 参军 宰相 经理 队长 局长 主任 校长 掌门 帮主 教主 总裁
"""
HELPERS = (
    "部将 副将 大将 上将 骁将 健将 裨将 牙将 偏将 爱将 贼将 谋士 先锋 家将 弟子 徒弟 丫鬟 丫头"
)

OFFICE = any_of(OFFICES)
ADDRESS = any_of(ADDRESSES)
SURNAME = f"(?:{any_of(DOUBLE_SURNAMES)}|[{''.join(sorted(FIRM_SURNAMES | COMMON_SURNAMES))}])"
ADDRESSED = re.compile(f"{SURNAME}[大二三四五六七八九老]?(?:{ADDRESS}|{OFFICE})")
OPENER = any_of(
    """
    却说 且说 话说 再说 原来 只见 忽见 当下 当时 此时 这时 于是 次日 是夜 那 时 今 后来 然而 但是
    可是 只有 不料 因此 所以 这里 卻說 且說
    """
)
TAKES_A_PERSON = (
    "与與和同跟对對向谓謂见見问問令命遣使召请請唤喚叫教被把拜告报救杀斩擒迎随给让劝责留差"
)
SAYS = "(?:[曰道][：:，,“「]|[说說问問答喊叫骂云][：:“「]|[说說问問](?=[，。,]))"
MANNER = any_of(
    """
    大 笑 冷笑 微笑 苦笑 陪笑 怒 惊 喜 叹 问 答 说 叫 喝 骂 叱 哭 泣 呼 谏 奏 告 谢 劝 忙 连忙 便
    又 乃 因 也 却 急 亦 进 出 厉声 高声 低声 轻声 大声 小声 沉声 点头 摇头 说道 回 应 接着 慌忙
    禀 說 問 驚 罵 嘆
    """
)
ACTS = any_of(
    """
    大怒 大喜 大惊 大笑 大叫 大喝 大骂 大哭 大败 大呼 引兵 引军 领兵 领军 领命 拍马 纵马 出马 挺枪
    从之 然之 听了 听得 听说 听罢 听见 闻言 闻之 闻知 见了 看了 看见 看着 望着 笑了 笑着 点头 点了
    摇头 摇了 叹了 想了 愣了 觉得 知道 心中 心里 起身 转身 连忙 慌忙 商议 等 谓 遂 乃 便 却 也 又
    就 亦 正在 已经 没有 不敢 不肯 走 站 坐 的 聽了 謂 引 领 见 拜 与 入 至 率 在 只 还 才 都 说
    看 不 已 自 欲
    """
)
_SURNAME = re.compile(SURNAME)


def surname_of(name: str) -> str:
    found = _SURNAME.match(name)
    return found[0] if found else ""


def is_firm(name: str) -> bool:
    """Whether it starts as few words do but names."""
    pet = name[0] == "阿" or (
        name[0] in "老小" and len(name) == 2 and (name[1] in FIRM_SURNAMES or name[1].isupper())
    )
    return pet or name[0] in FIRM_SURNAMES or name[:2] in _DOUBLE
