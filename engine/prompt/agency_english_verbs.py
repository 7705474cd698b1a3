"""English verbs: their forms, and whether they tell of speech, a gesture, a deed or a fate."""

import re
from functools import lru_cache

from engine.prompt.agency_moves import MARKS, MOVES


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


SPEECH = word_set(
    "say ask reply answer respond whisper murmur mutter mumble shout yell call cry exclaim add"
    " tell demand insist declare announce admit confess explain offer suggest protest retort snap"
    " growl hiss stammer stutter blurt begin continue repeat agree plead beg promise warn remark"
    " counter interrupt interject inquire enquire speak state venture manage quip joke tease lie"
    " scream roar bark croak rasp grumble drawl concede assure greet order command urge chime"
    " pipe observe comment note echo breathe spit chirp muse grunt squeak wail snarl sneer purr"
    " prompt query challenge argue boast bellow holler shriek huff whine confirm clarify coax"
    " soothe object reassure taunt gush splutter propose"
)
GESTURES = word_set(
    "nod smile grin smirk frown scowl sigh shrug laugh chuckle snort scoff hesitate pause swallow"
    " lean clear shake raise cross fold roll narrow tilt turn look glance point step straighten"
    " grit take meet bow blush rub lower hold"
)
GOVERNING = word_set(
    "see hear feel notice watch imagine remember recall do can cannot could may might must shall"
    " should will would ll d need want wish hope try expect let have"
)
_MIND = word_set(
    "sense smell taste spot glimpse catch find realize realise know think wonder read recognize"
    " recognise listen wait stare gaze peer squint scan survey study eye regard witness register"
    " detect discover perceive discern count learn understand believe suspect doubt guess assume"
    " suppose figure gather forget miss mistake overhear picture dream consider ponder weigh rack"
    " fear dread love hate like dislike enjoy trust mind care worry regret envy admire marvel long"
    " crave prefer mean appreciate experience absorb inhale process"
    " identify anticipate underestimate overlook"
)
_STATE = word_set(
    "seem be re appear become remain stay stand sit rest live belong own owe lack deserve carry"
    " wear bear keep share face tower resemble sound matter fit hang float get receive gain earn"
    " win regain recover heal attract inspire impress remind arrive reach emerge encounter come"
    " end finish succeed fail survive escape avoid spend pass grow level possess retain occupy"
    " outrank outnumber match suit acquire obtain inherit unlock master complete"
)
MISHAP = word_set(
    "stumble fall trip collapse stagger slip faint tumble lose drop land crash smack bump collide"
    " sink plunge plummet sail fly skid sprawl topple reel lurch sway slump crumple double drift"
    " hit suffer sustain endure bleed die drown struggle flail fumble wake awake awaken doze sleep"
    " black flinch wince recoil jerk jolt start startle freeze stiffen tense relax shiver shudder"
    " tremble sweat blink gasp pant wheeze cough choke gag retch vomit sneeze yawn groan yelp"
    " flush pale ache wrinkle grimace cringe twitch writhe squirm trigger spill twist sprain"
    " scrape bang graze bruise slide"
)
# What a person does on purpose has no end of verbs. What befalls them has few enough to list.
PASSIVE = GOVERNING | _MIND | _STATE | MISHAP
IRREGULAR = dict(
    pair.split(":")
    for pair in word_set(
        "said:say told:tell spoke:speak began:begin chose:choose chosen:choose made:make gave:give"
        " took:take shook:shake swore:swear drew:draw struck:strike shot:shoot swung:swing"
        " drove:drive paid:pay bought:buy sold:sell drank:drink ate:eat knelt:kneel fled:flee"
        " left:leave ran:run leapt:leap broke:break tore:tear stole:steal laid:lay threw:throw"
        " went:go came:come thought:think saw:see heard:hear felt:feel found:find knew:know"
        " caught:catch met:meet held:hold slid:slide slew:slay is:be are:be was:be were:be"
        " fell:fall spat:spit crept:creep hid:hide lit:light rode:ride swam:swim wrote:write"
        " has:have had:have does:do did:do lying:lie"
        " stood:stand sat:sit woke:wake lost:lose sank:sink froze:freeze wore:wear kept:keep"
        " got:get won:win grew:grow flew:fly hung:hang slept:sleep became:become forgot:forget"
        " understood:understand meant:mean spent:spend bled:bleed flung:fling dug:dig blew:blow"
        " bound:bind led:lead sent:send brought:bring fought:fight rose:rise sprang:spring"
    )
)
# Most ways of moving can happen to someone. These cannot.
_GOING = word_set(
    "walk run stride march climb clamber scramble crawl creep sneak tiptoe squeeze wriggle vault"
    " dash dart race sprint hurry rush storm barge head venture ride row swim wade retreat"
)
VERBS = SPEECH | GESTURES | PASSIVE | _GOING | word_set("apologise apologize")
VERBS |= {word for move in MOVES for word in re.findall("[a-z]{2,}", move.english + move.cues)}
_ENDINGS = [("ies", "y"), ("ied", "y"), ("s", ""), ("es", ""), ("ed", "e"), ("ed", "")]
_ENDINGS += [("ing", "e"), ("ing", "")]

_THING = r"(?:the|your|his|her|their|its|it|everything)\b"
_ANYTHING = rf"(?:{_THING}|(?:an?|him|them|both|[{MARKS}])(?![a-z]))"
_PARTICLE = r"(?:up|down|off|out|in|over|back|away|open|shut|aside|together)\b"
_PATH = r"(?:to|towards?|into|onto|from|across|along|around|under|behind|past|through|after)\b"
_MOVED = rf"{_ANYTHING} (?:\S+ ){{0,4}}(?:(?!in )(?:{_PARTICLE})|{_PATH})"
_HANDLED = re.compile(rf"{_THING}|{_MOVED}")
_HANDLED_WITH_PARTICLE = re.compile(rf"(?:off|out|open|back|up) {_THING}")
# "You slip" befalls you, and "you slip the ring on" does not.
_TURNED_TO_PURPOSE = re.compile(
    rf"(?:slip|slide|drop|plunge|sink|level|pass|jerk|give|put|set) (?!your){_MOVED}"
    r"|slip (?:past|out|away|inside)|reach (?:out|in|into|for|over|across)\b"
    r"|(?:sit|lie) down|take a seat|(?:follow|sign|swear|run|climb|dive|fire|knock|hide)$"
)
# So often figurative that only their senses in the table of moves count.
_FIGURATIVE = word_set(
    "make take meet hold go leave break enter strike say ask pay follow drink cut breathe note"
    " observe manage echo give put set cast lead"
)
_NO_THING = re.compile(
    r"(?:\S+ ){1,2}(?:(?:your|his|her|their) (?:\S+ )?(?:eyes?|gaze|head|brows?|nose|lips?|tongue"
    r"|teeth|jaw|throat|neck|ears?|face|chin|arms?|hands?|fists?|shoulders?|knees?|feet|ankle|elbow"
    r"|stomach|chest|side|weight|balance|mind)|(?:an? |the )?(?:\S+ )?(?:breath|sigh|gasp|cry|sweat"
    r"|tears|look|glance|stares?|smile|eyebrow|sound|noise|voice|accent|news|urge|feeling|thought"
    r"|\w{3,}(?:[^o]tion|ness|ity|ence)))\b"
)
_UNWILLED = re.compile(
    r"\b(?:instinct\w*|reflex\w*|involuntar\w+|accident\w*|helpless\w*|uncontroll\w+|unwitting\w*"
    r"|nearly|almost|barely|always|never|often|usually|really|still)\b",
    re.IGNORECASE,
)


@lru_cache(maxsize=8_192)
def plain(word: str) -> str:
    """A verb that is known here, without its ending. Any other word is unchanged."""
    if word in IRREGULAR:
        return IRREGULAR[word]
    for ending, restored in _ENDINGS:
        if word.endswith(ending) and len(stem := word.removesuffix(ending)) > 1:
            if stem + restored in VERBS:
                return stem + restored
            if stem[-1] == stem[-2] and stem[:-1] in VERBS:
                return stem[:-1]
    return word


def verb_class(verb: str) -> str:
    classes = {"speech": SPEECH, "gesture": GESTURES, "governing": GOVERNING, "mind": _MIND}
    classes |= {"state": _STATE, "mishap": MISHAP, "going": _GOING}
    return next((name for name, verbs in classes.items() if verb in verbs), "other")


def is_deed(predicate: str, *, after_comma: bool) -> bool:
    """Whether it handles a definite thing, moves something somewhere, or goes by its own effort.

    After a comma a participle could pass for a verb, so only a direct object will do.
    """
    verb, _, rest = predicate.partition(" ")
    if _NO_THING.match(predicate) or "'" in verb:
        return False
    if _TURNED_TO_PURPOSE.match(predicate):
        return True
    if verb in PASSIVE or verb in _FIGURATIVE:
        return False
    if _HANDLED.match(rest) or (verb in SPEECH and re.match("an? ", rest)):
        return True
    if after_comma or verb in GESTURES or verb in SPEECH:
        return False
    goes = verb in _GOING and re.match(
        f"(?!out of|into an? )(?:{_PARTICLE}|{_PATH}|for|aboard)", rest
    )
    return bool(goes or _HANDLED_WITH_PARTICLE.match(rest))


def is_unwilled(sentence: str) -> bool:
    """Whether it tells of a reflex, an accident or a habit."""
    return bool(_UNWILLED.search(sentence))
