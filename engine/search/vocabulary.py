"""Closed classes of words: those that say nothing of a subject, and those that no stemmer joins."""


def listed(text: str) -> frozenset[str]:
    return frozenset(text.split())


STOP_WORDS = listed(
    """
    a about above after again against all also am an and any are as at be because been before being
    below between both but by can cannot could did do does doing done down during each few for from
    further had has have having he her here hers herself him himself his how i if in into is it its
    itself just me might more most must my myself no nor not now of off on once only onto or other
    our ours ourselves out over same shall she should so some such than that the their theirs them
    themselves then there these they this those through to too under until up upon us very was we
    were what when where whether which while who whom whose why will with would you your yours
    yourself yourselves
    arent cant couldnt didnt doesnt dont hadnt hasnt havent hes hows im isnt ive shes shouldnt thats
    theres theyre theyve u ur wasnt werent weve whatd whats whens whered wheres whos whys wont
    wouldnt youd youll youre youve
    """
)

STOP_CHARACTERS = frozenset(
    "的了着过是在有和与及或也都就还又很吗呢吧啊呀哦嗯么什怎哪谁我你您他她它们这那个些把被给得地之不没"
    "著過與還嗎麼誰們這個給沒"
)

# Forms that are more often other words (rose, left, bit, ground, wound, lay) are left out.
_FORMS = """
    arise arose arisen, awake awoke awoken, beat beaten, become became, begin began begun,
    bend bent, bind bound, bite bitten, bleed bled, blow blew blown, break broke broken,
    bring brought, build built, burn burnt, buy bought, catch caught, choose chose chosen,
    cling clung, come came, creep crept, deal dealt, dig dug, draw drew drawn, dream dreamt,
    drink drank drunk, drive drove driven, eat ate eaten, fall fell fallen, feed fed, feel felt,
    fight fought, find found, flee fled, fling flung, fly flew flown, forbid forbade forbidden,
    forget forgot forgotten, forgive forgave forgiven, freeze froze frozen, get got gotten,
    give gave given, go went gone goes, grow grew grown, hang hung, hear heard, hide hid hidden,
    hold held, keep kept, kneel knelt, know knew known, lead led, leap leapt, learn learnt,
    lend lent, light lit, lose lost, make made, mean meant, meet met, overcome overcame, pay paid,
    ride rode ridden, ring rang rung, run ran, say said, see saw seen, seek sought, sell sold,
    send sent, shake shook shaken, shine shone, shoot shot, show shown, sing sang sung,
    sink sank sunk, sit sat, slay slew slain, sleep slept, slide slid, speak spoke spoken,
    spend spent, spin spun, stand stood, steal stole stolen, stick stuck, sting stung,
    strike struck, swear swore sworn, sweep swept, swim swam swum, swing swung, take took taken,
    teach taught, tear tore torn, tell told, think thought, throw threw thrown,
    undergo underwent undergone, understand understood, wake woke woken, wear wore worn,
    weave wove woven, weep wept, win won, write wrote written,
    child children, dwarf dwarves, elf elves, foot feet, goose geese, knife knives, man men,
    mouse mice, person people, shelf shelves, thief thieves, tooth teeth, wife wives, wolf wolves,
    woman women
"""

IRREGULAR = {form: base for base, *forms in map(str.split, _FORMS.split(",")) for form in forms}
