"""The words around a name that tell who is meant, for each language. All are folded."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from facenamer.text.languages import guess_language
from facenamer.text.lexicon import inflected
from facenamer.text.words import word_set

_TELLING_CHARACTERS = 200
_TELLING_LINES = 80


@dataclass(frozen=True)
class Grammar:
    """Patterns are matched at the end of the words before a name, joined by spaces."""

    introduces_self: re.Pattern[str]  # I am NAME
    identifies_you: re.Pattern[str]  # you are NAME
    endings: re.Pattern[str] | None = None  # that a name takes: NAMEs Auto
    calls: frozenset[str] = frozenset()  # stand before an address with no comma: hey NAME
    conjunctions: frozenset[str] = frozenset()
    governors: frozenset[str] = frozenset()  # make the name after them part of the clause: with NAME
    predicates: frozenset[str] = frozenset()  # make the name before them a subject: NAME is
    clause_openers: frozenset[str] = frozenset()  # show that the name before them stood apart: NAME you
    determiners: frozenset[str] = frozenset()

    def has(self, word: str) -> bool:
        classes = (self.calls, self.governors, self.predicates, self.clause_openers, self.determiners)
        return any(word in words for words in classes)


def ending(*phrases: str) -> re.Pattern[str]:
    return re.compile(rf"(?:^| )(?:{'|'.join(phrases)})$")


PREPOSITIONS = word_set("""
    about above across after against along among around at before behind below beneath beside besides between beyond by
    despite except for from in inside into like near of off on onto outside over past since than through to toward
    towards under unlike until till upon versus with within without
""")
_TRANSITIVE = inflected("""
    ask tell call see meet know like love hate want need help find get take bring give send show let make leave keep
    kill hurt hit kiss date marry invite visit thank blame trust believe miss watch follow stop save protect warn remind
    mean think guess suppose hope wish say hear remember forget mention introduce join pick drop put hold grab catch
    beat fight attack face use teach pay owe promise convince persuade bother wake check text phone email contact hire
    fire arrest shoot murder rescue lose choose prefer understand imagine assume bet realize notice suspect name
    consider send drive walk carry throw push pull touch hug feed treat turn kidnap capture destroy defeat betray avoid
    ignore interrupt expect allow force offer buy tease upset scare impress involve include replace become dump bite
    slay
""") | word_set("""
    told saw seen met knew known found got gotten took taken brought gave given sent shown made left kept meant thought
    said heard forgot held caught fought taught paid woke shot lost chose understood drove threw fed bought became bit
""")  # fmt: skip
_AUXILIARIES = word_set("""
    is isn't was wasn't has hasn't had hadn't does doesn't did didn't will won't would wouldn't can can't cannot could
    couldn't should shouldn't must might may
""")
_DETERMINERS = word_set("the a an my your his her our their its this that every each some any no another last next")
PRONOUNS = word_set("""
    i i'm i've i'll i'd you you're you've you'll you'd we we're we've we'll he he's she she's they they're it it's
""")
THIRD_PERSON_VERBS = word_set("is isn't has hasn't does doesn't") | {
    form for form in _TRANSITIVE | inflected("go come look seem live work feel try talk run sit play stay sleep")
    if form.endswith("s") and not form.endswith("ss") and form != "thanks"
}  # fmt: skip

ENGLISH = Grammar(
    introduces_self=ending(
        "(?:im|i am)(?: just| still| really| actually| the real)?",
        "(?:my|the) names?(?: is)?",
        "^names",
        "(?:call|calls|called|calling|name|named|naming) me",
        "(?:its|it is|this is) me",
        "(?:hi|hello|hey)(?: [a-z]+)? (?:its|it is)",
    ),
    identifies_you=ending(
        "(?:youre|you are|you were|are you|arent you|you must be)(?: really| not| both)?", "your names?(?: is)?"
    ),
    calls=word_set("""
        hey hi hello yo oh ah uh um er hmm ok okay alright well yes yeah yep no nope please sorry thanks bye goodbye
        goodnight morning evening night welcome congratulations look listen wait now so but dear wow god gosh whoa
        anyway huh right
    """),
    conjunctions=word_set("and or nor"),
    governors=PREPOSITIONS | _TRANSITIVE | _AUXILIARIES | word_set("""
        and or nor that if when while because cause unless whether where why how what as not only even just maybe
        be been being are were am it's that's there's here's where's who's what's how's he's she's the a an my your
        our his their poor old little real named called have
    """),
    predicates=THIRD_PERSON_VERBS | _AUXILIARIES | word_set("""
        said told went came got took made gave left thought knew saw found never always just really still already who
        and or himself herself gonna used
    """),
    clause_openers=PRONOUNS | word_set("""
        what what's why how how's where where's when who's this that that's there there's here's let's let don't do are
        come go get look listen wait stop please sit stay tell give take help hold hang be put shut wake watch check
        calm relax run hi hey hello no yes yeah okay ok thank thanks sorry my your if
    """),
    determiners=_DETERMINERS,
)  # fmt: skip


def _grammar(introduces_self: str, identifies_you: str, endings: str = "", **words: str) -> Grammar:
    classes = {name: word_set(members) for name, members in words.items()}
    return Grammar(ending(introduces_self), ending(identifies_you), re.compile(endings) if endings else None, **classes)


GRAMMARS = {
    "en": ENGLISH,
    "zh": _grammar(r"\w*(?:我是|我叫|叫我)", r"\w*你(?:就|一定)?是", conjunctions="和 跟 与 與 还有 還有"),
    "de": _grammar(
        "ich bin|ich heisse|mein name ist|hier spricht|nenn mich|nennen sie mich",
        "du bist|bist du|sie sind|sind sie",
        endings="s",
        calls="hallo hey he hi ach oh na ja nein danke bitte tschüss morgen abend nacht schau sieh hör also okay mal",
        conjunctions="und oder",
        governors="mit von für bei nach über ohne gegen um ist war hat dass ob wenn weil als wie und oder der die",
        predicates="ist war hat hatte wird kann muss will soll sagt kommt geht und oder",
        determiners="der die das den dem des ein eine einen einem einer mein meine meinen dein deine unser im zum",
        clause_openers="ich du wir ihr sie es das was wo wie warum komm geh hör schau bitte lass",
    ),
    "es": _grammar(
        "soy|me llamo|mi nombre es|llamame",
        "eres|usted es|debes de ser|debes ser",
        calls="hola oye eh oh mira escucha vamos venga gracias adiós sí no bueno vale días tardes noches perdona favor",
        conjunctions="y e o",
        governors="a con de para por sin sobre en es era está que como cuando y o el la",
        predicates="es era fue está estaba tiene ha dice dijo quiere puede va y",
        determiners="el la los las un una del al mi tu su",
        clause_openers="yo tú te nosotros tenemos eres estás tienes qué dónde cómo ven mira escucha espera",
    ),
    "it": _grammar(
        "sono|mi chiamo|il mio nome e|chiamami",
        "sei|devi essere",
        calls="ciao ehi oh senti guarda ascolta dai grazie scusa prego sì no beh bene buongiorno buonasera addio forza",
        conjunctions="e ed o",
        governors="a ad con di da per su in tra senza è era che come quando e o il la",
        predicates="è era ha aveva sta dice vuole può deve va e",
        determiners="il lo la gli le un una del della al alla nel sulla",
        clause_openers="io tu ti noi dobbiamo sei hai stai cosa dove perché vieni guarda ascolta aspetta",
    ),
    "nl": _grammar(
        "ik ben|ik heet|mijn naam is|noem me|(?:je|u) spreekt met",
        "(?:jij|je|u) bent|ben (?:jij|je)|bent u",
        endings="s",
        calls="hallo hoi hé hey dag oh ja nee kijk luister bedankt sorry alsjeblieft goedemorgen oké nou goed",
        conjunctions="en of",
        governors="met van voor bij naar over zonder tegen aan is was heeft dat als omdat dan en of de het",
        predicates="is was heeft had wordt kan moet wil zal zegt zei komt gaat en of",
        determiners="de het een mijn jouw onze",
        clause_openers="ik jij je we wij u het dit wat waar hoe waarom kom ga kijk luister wacht",
    ),
    "fr": _grammar(
        "je suis(?: le| la| linspecteur| lagent)?|je mappelle|moi cest|mon nom est|appelle(?:z)? moi",
        "tu es|vous etes|etes vous|es tu",
        calls="salut bonjour bonsoir merci hé eh oh oui non pardon désolé écoute écoutez regarde allez viens allô m",
        conjunctions="et ou",
        governors="avec de pour par chez sur sans contre à est cest était que si quand comme et ou le la du au",
        predicates="est était a avait va peut doit veut dit sera ne nest na sest et ou",
        determiners="le la les un une du des au mon ma ton ta notre votre ce cette",
        clause_openers="je tu nous vous on il elle cest ça quoi où comment pourquoi viens regarde écoute attends",
    ),
    "pt": _grammar(
        "(?:sou|me chamo|chamo me|nome e|aqui e)(?: [oa])?",
        "(?:voce e|tu es)(?: [oa])?",
        calls="oi olá ei oh sim não olha escuta obrigado obrigada desculpe desculpa tchau adeus vamos bem",
        conjunctions="e ou",
        governors="com de do da para por pelo pela sobre sem contra ao o a é era foi que se quando como e ou",
        predicates="é era foi está estava tem tinha vai pode deve quer disse e ou",
        determiners="um uma os as meu minha teu tua seu sua nosso nossa",
        clause_openers="eu tu você nós isso onde como porque vem venha olha escuta espera",
    ),
}
PUNCTUATION_ONLY = _grammar("(?!)", "(?!)", endings=r"\w{0,3}")


def grammar_of(texts: Sequence[str]) -> Grammar:
    """English unless the text shows another language. A few words can look like any language at all."""
    language = guess_language(texts[:_TELLING_LINES])
    if language in GRAMMARS:
        return GRAMMARS[language]
    is_short = sum(map(len, texts)) < _TELLING_CHARACTERS
    return ENGLISH if is_short or not language else PUNCTUATION_ONLY
