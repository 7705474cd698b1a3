"""The English words that stand around a name, and those that are not one."""

from engine.canon.reading.words import word_set
from engine.canon.work import Gender

_HONORIFICS: dict[Gender, str] = {
    "male": """Mr Sir Lord Master King Prince Duke Count Baron Uncle Father Brother Monsieur Herr
        Don""",
    "female": """Mrs Miss Ms Lady Dame Madam Madame Mademoiselle Queen Princess Duchess Countess
        Aunt Mother Sister Mistress Frau Widow""",
    "": """Dr Doctor Professor Captain Colonel Major General Admiral Lieutenant Sergeant Inspector
        Detective Officer Agent Judge Reverend Rev Commander Constable Nurse Cousin Squire""",
}
HONORIFICS = {word: gender for gender, words in _HONORIFICS.items() for word in words.split()}

_SAYS = word_set("""
    said says asked asks replied replies answered cried exclaimed whispered shouted muttered
    murmured
    added continued observed remarked returned repeated called demanded inquired enquired snapped
    sighed laughed yelled growled protested interrupted rejoined explained agreed insisted began
    gasped screamed admitted suggested responded declared stammered
""")
SAID = "|".join(sorted(_SAYS))
ACTS = word_set(
    """
    smiled nodded looked thought felt knew sat shook turned shrugged frowned walked listened spoke
    stared glanced grinned saw heard took wondered wished hoped paused leaned laughed told wrote
    blushed bowed ran went came entered wanted tried believed herself himself
    """
)
PLACE_WORDS = word_set(
    """
    street road lane square park hall house court castle abbey lodge inn hotel church hospital
    college school university station bridge river lake mountain mountains hill hills valley island
    isle sea bay forest wood moor mire tor city town county shire kingdom empire north south east
    west gate tower palace manor farm place cross yard office company club society times library
    """
)
NOT_NAMES = word_set(
    """
    i a an the and but or nor for so yet if as at by in of on to up no not oh ah yes well why what
    when where who whom which how he she it we you they his her its our your their my me this that
    these those there here then now thus though although while with without after before from
    all some any each every both one two nobody somebody someone everyone everybody nothing let do
    did does is was are were had has have will would shall should can could might must poor dear
    old young little good even only perhaps however indeed still just since until because
    later soon once afterward afterwards meanwhile
    monday tuesday wednesday thursday friday saturday sunday january february september october
    november december christmas easter michaelmas god heaven heavens providence chapter english
    french german american mamma mama papa mom mum dad ma'am ladyship lordship majesty highness
    """
)


def parts_of(name: str) -> tuple[str, list[str]]:
    """Its honorific or nothing, and the rest, less any "de" or "van"."""
    first, *rest = (part for part in name.split() if not part.islower())
    return (first.rstrip("."), rest) if first.rstrip(".") in HONORIFICS else ("", [first, *rest])
