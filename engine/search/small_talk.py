"""The words that call nothing to mind, however seldom a chat has used them."""

from engine.search.terms import terms

PLEASANTRIES = frozenset(
    terms(
        """
        hi hey hello heya hiya howdy yo sup greetings welcome bye goodbye goodnight farewell cya see
        later soon thanks thank thx ty cheers please sorry pardon excuse worries problem ok okay k
        kk alright right sure yes yeah yep yup nope nah oh ah aw aww uh um umm hm hmm mm mhm huh eh
        wow whoa oops ugh ha haha hahaha hehe heh lol lmao omg brb afk btw idk xd good nice great
        fine cool awesome lovely wonderful beautiful amazing perfect sweet fun funny interesting
        glad happy bad well true fair enough really indeed exactly totally absolutely definitely
        maybe perhaps anyway course sounds agreed understood morning afternoon evening night day
        today tonight tomorrow weather sunny rainy cloudy warm cold chilly outside let go come
        continue carry ahead next ready wait back get think mean guess suppose feel everyone
        everything anything nothing much lot little bit quite pretty still nod smile grin laugh
        chuckle giggle shrug sigh wave yawn blink wink blush frown slowly softly quietly gently
        new weekend luck congrats congratulations brilliant excellent fantastic neat whatever gotcha
        你好 您好 嗨 哈喽 早上好 早安 中午好 下午好 晚上好 晚安 再见 拜拜 回头见
        明天见 谢谢 多谢 感谢 不客气 对不起 抱歉 没关系 没事 没问题 好的 好吧 行
        可以 当然 对 哈哈 嘿嘿 呵呵 哇 唉 喔 噢 啦 嘛 今天
        天气 不错 真 挺 太 非常 棒 冷 热 走吧 出发 继续 然后
        等一下 明白 知道 点头 摇头 微笑 叹气 耸肩 挥手 轻轻 最近 怎么样 辛苦
        吃饭 高兴 开心 咱们 謝 見 氣 錯 點頭 繼續 對
        """
    )
)

EVERYDAY = PLEASANTRIES | frozenset(
    terms(
        """
        say tell ask answer reply talk speak whisper shout call listen hear look watch stare glance
        notice know understand believe wonder hope wish want need like love hate care mind try use
        make take give put keep hold bring find leave left stay stop start begin end finish turn
        move walk run step follow lead head enter reach return sit stand lie lean rise fall rest
        sleep wake eat drink sip pour open close shut push pull pick grab drop set help meet show
        check play work happen seem change pause breathe breath touch hug kiss point shake raise
        one two three first last another every many something someone anyone nobody somewhere thing
        stuff way time moment minute second hour week year place side front top middle edge corner
        around away along across behind beside inside near far toward towards together alone even
        ever never always often already almost yet though instead else actually probably may long
        short big small old young high low dark light quick quickly slow quiet hard easy deep
        better best wrong tired hungry busy late early careful carefully hand arm leg foot finger
        shoulder face eye hair mouth lip voice heart body man woman person friend guy dear door
        window wall floor room house home table chair seat bed fire road path street ground air sky
        sun moon rain wind water tree food tea coffee cup glass coat bag word idea question
        plan deal
        stairs hall hallway kitchen garden yard gate roof ceiling corridor counter bar bench desk
        shelf couch sofa blanket pillow mirror lamp candle box bottle bowl plate mug meal bread
        breakfast lunch dinner ale beer wine shirt dress boot shoe hat cloak pocket belt sleeve
        neck chest knee cheek ear nose chin brow throat skin tear blood pain sound noise
        silence shadow darkness grass stone rock mud dust snow cloud star field hill river forest
        wood town city village shop market inn tavern crowd guard stranger enemy horse sword blade
        weapon draw swing attack fight hit kick throw catch jump climb cross pass knock lift lower
        press wipe wash clean cook order buy pay read write sing dance rub stretch search
        说话 告诉 回答 看着 看看 听 想 觉得 喜欢 需要 起来 过来 过去
        回来 回去 进来 出去 坐下 站 跑 拿 放 打开 关上 休息 睡觉
        喝茶 喝水 一起 一点 一会儿 现在 已经 时候 东西 事情 地方 这里 那里
        前面 后面 里面 外面 旁边 眼睛 身 脸 门口 窗 桌子 椅子 房间
        人 大 小 要 会 能 到 慢慢 转身 抬头 低头 伸手 多远
        """
    )
)


def among(term: str, known: frozenset[str]) -> bool:
    """A pair of characters may straddle two words, so it is judged by its characters."""
    if term in known or term.isascii():
        return term in known
    return len(term) == 2 and known.issuperset(set(terms(term)) - {term} or {term})
