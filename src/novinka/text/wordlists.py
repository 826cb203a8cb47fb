"""What we know of each language beyond its stemmer. Keys are ISO 639-1 codes; words are in lower case."""

# The usual English lists drop words that carry news, such as "fire" and "million". This one has function words only.
_ENGLISH_STOP_WORDS = """
a about above after again against all also am among an and another any are as at be because been before being below
between both but by can could did do does doing down during each either few for from further had has have having he
he'd he'll he's her here hers herself him himself his how however i i'd i'll i'm i've if in into is it it's its itself
just let's may me might more most much must my myself now of off on once only onto or other others our ours ourselves
out over own per s said same say says shall she she'd she'll she's should since so some such than that that's the their
theirs them themselves then there there's these they they'd they'll they're they've this those though through thus to
too under until up upon us very via was we we'd we'll we're we've were what what's when where whether which while who
who's whom whose why will with within would yet you you'd you'll you're you've your yours yourself yourselves
"""
NOT_STOP_WORDS = frozenset({"US", "WHO", "IT", "May"})  # as written

NEGATIONS = {
    "en": "not no never none nobody nothing neither nor without cannot can't won't don't doesn't didn't isn't aren't "
    "wasn't weren't hasn't haven't hadn't wouldn't couldn't shouldn't mustn't needn't ain't",
    "cs": "ne není nejsou nebyl nebyla nebylo nebude nikdy nikdo nic žádný žádná žádné bez ani",
    "da": "ikke aldrig ingen intet uden",
    "de": "nicht nie niemals kein keine keinen keinem keiner keines niemand nichts ohne weder",
    "es": "no nunca jamás ningún ninguna ninguno nadie nada sin ni tampoco",
    "fi": "ei en et emme ette eivät ilman",
    "fr": "ne pas non jamais aucun aucune rien sans ni",
    "hu": "nem ne sem soha nincs nélkül",
    "it": "non mai nessun nessuna nessuno niente senza né",
    "ja": "ない ません ず なかっ ぬ",
    "nl": "niet nooit geen niemand niets zonder",
    "no": "ikke aldri ingen uten",
    "pl": "nie nigdy nikt nic żaden żadna żadne bez ani",
    "pt": "não nunca jamais nenhum nenhuma ninguém nada sem nem",
    "ro": "nu niciodată nimeni nimic fără nici",
    "ru": "не нет ни никогда никто ничего без",
    "sk": "nie nebol nebola nebolo nebude nikdy nikto nič žiadny žiadna žiadne bez ani",
    "sv": "inte ej aldrig ingen inget inga utan",
    "th": "ไม่ มิ",
    "tr": "değil yok hiç asla",
    "zh": "不 没 没有 未 无 非 不是 不会 不能 沒 沒有 無",
}

# A full stop after one of these seldom ends a sentence. Those under "" hold in every language.
ABBREVIATIONS = {
    "": "dr prof mr mrs ms st jr sr vs inc ltd co corp",
    "en": "gen lt col maj capt sgt brig adm cmdr gov sen rep pres rev ven hon supt insp mt ft ave dept pvt rs approx "
    "est jan feb apr aug sep sept oct nov dec messrs",
    "cs": "ing mgr judr mudr phdr doc tzv např tj mj resp sv č tis mil mld",
    "de": "bzw ca evtl ggf inkl mio mrd nr sog str usw vgl hr fr",
    "es": "sra srta dra ud uds núm av ee uu",
    "fr": "mme mlle mm pr av bd",
    "it": "sig dott avv ing sen",
    "nl": "dhr mevr drs ir bijv ca nr",
    "pl": "tzw np tj ul al św inż mgr gen ks płk im godz ok ws ds tys",
    "pt": "sra dra av gen",
    "ru": "ул им тыс млн млрд руб гг",
    "sk": "ing mgr judr mudr phdr doc tzv napr tj resp sv č tis mil mld",
}

_SMALL = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
NUMBER_WORDS = {
    "en": {word: str(n) for n, word in enumerate(f"{_SMALL} seventeen eighteen nineteen".split())}
    | {word: str(10 * n) for n, word in enumerate(_TENS.split(), 2)}
    | {word: word for word in ("dozen", "hundred", "thousand", "million", "billion", "trillion")}
    | {"%": "percent"}
}

# Each is a word of its own, since it changes the figure beside it. A dash is one only as a minus sign.
UNITS = "%‰٪％$¢£¥֏؋৳฿៛₡₦₩₪₫€₭₮₱₲₴₵₸₹₺₼₽₾₿＄￠￡￥￦"
DASHES = "-−–"
SYMBOLS = frozenset(UNITS + DASHES)

ORDINAL_FULL_STOP = frozenset({"cs", "da", "de", "et", "fi", "hr", "hu", "lv", "no", "pl", "sk", "sl", "sr", "tr"})
DECIMAL_POINT = frozenset({"en", "he", "hi", "ja", "ko", "ta", "th", "zh"})  # so a comma only groups thousands
ELIDING = frozenset({"ca", "fr", "it"})  # l'eau, dell'anno
STEMMED_AS = {"bs": "sr", "hr": "sr", "ms": "id"}


def stop_words(language: str) -> set[str]:
    """Words that say nothing of a text's subject. Verdicts still compare them."""
    if language == "en":
        return {*_ENGLISH_STOP_WORDS.split(), *NEGATIONS["en"].split()}
    import stopwordsiso

    return set(stopwordsiso.stopwords(language))
