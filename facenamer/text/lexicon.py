"""Words that bear on what is a name. All are folded: no case, accents or apostrophes."""

from facenamer.text.words import word_set


def inflected(verbs: str) -> frozenset[str]:
    """Regular English forms of each verb, with some that do not exist and so do no harm."""
    forms: set[str] = set()
    for verb in verbs.split():
        stems = (verb, verb.removesuffix("e"), verb + verb[-1])
        forms |= {verb, verb + "s", verb[:-1] + "ies", verb[:-1] + "ied"} if verb[-1] == "y" else {verb, verb + "s"}
        forms |= {stem + ending for stem in stems for ending in ("ed", "ing")} | {verb + "es"}
    return frozenset(forms)


# Each title, and the one that stands for all its spellings.
TITLES = {
    spelling: spellings.split()[0]
    for spellings in (
        "mr mister herr herrn senhor senor signor signore meneer monsieur",
        "mrs missus frau senhora mme senora sra signora mevrouw madame",
        "ms miss mlle mademoiselle fraulein senorita signorina juffrouw",
        "dr doctor doktor dottor dottore dottoressa dokter doctora docteur doutor doutora",
        "professor prof profesor professore professeur",
        "captain capt kapitan capitan capitano kapitein capitaine capitao",
        "lieutenant lt",
        "sergeant sgt sarge",
        "detective det",
        "colonel col",
        "reverend rev",
        "commander cmdr cdr",
        "corporal cpl",
        "private pvt",
        "inspector insp dci inspecteur inspektor ispettore",
        "superintendent supt",
        "commissioner kommissar commissaire commissario comisario",
        "counselor counsellor",
        "aunt auntie tante tia zia",
        "uncle onkel tio zio oom",
        *["agent", "officer", "sheriff", "deputy", "chief", "general", "major", "admiral", "ensign", "marshal"],
        *["judge", "senator", "governor", "president", "mayor", "principal", "coach", "nurse", "father", "sister"],
        *["sir", "ser", "lord", "lady", "king", "queen", "prince", "princess", "count", "master", "grandma", "grandpa"],
        *[
            "dame",
            "duke",
            "duchess",
            "countess",
            "brother",
            "constable",
            "ambassador",
            "emperor",
            "empress",
            "baroness",
        ],
        *["director", "chancellor", "congressman", "congresswoman", "councilman", "pastor", "rabbi"],
    )
    for spelling in spellings.split()
}
FIRST_NAME_TITLES = word_set("sir ser dame king queen prince princess aunt uncle")
# Few in one story have such a title, and they are called by it alone.
RANKS = word_set("""
    professor captain lieutenant sergeant colonel inspector sheriff chief general major commander admiral judge senator
    governor president mayor principal superintendent counselor marshal director commissioner chancellor congressman
    congresswoman councilman
""")
SURNAME_TITLES = RANKS | word_set("mr mrs ms dr detective agent officer deputy ensign")
FEMALE_WORDS = word_set("""
    she she's her hers herself mrs ms miss missy madam madame ma'am dame lady m'lady milady queen princess duchess
    countess empress congresswoman woman girl lass mother mom mum mommy mummy mama mamma maman sister sis
    daughter wife aunt auntie niece grandma granny grandmother girlfriend waitress señora señorita signora signorina
    mademoiselle mevrouw mutter madre
""")
MALE_WORDS = word_set("""
    he he's he'd him his himself mr mister sir sire ser lord m'lord milord king prince duke count master man guy boy
    emperor congressman councilman lad father dad daddy papa brother bro son husband uncle nephew grandpa grandfather
    boyfriend waiter señor monsieur meneer vater padre
""")
ABBREVIATIONS = word_set("mr mrs ms dr prof capt lt sgt det col rev st sra cmdr cdr cpl pvt insp supt")
NOT_AFTER_ABBREVIATION = "".join(rf"(?i:(?<!\b{word}\.))" for word in sorted(ABBREVIATIONS))  # a pattern
SUFFIXES = word_set("jr sr ii iii iv phd md esq")
PARTICLES = word_set("the of de del della di da van von der den la le el al bin and")
AGES = word_set("young younger old older little adult teen teenage baby future past")

# What stands in for a name: as a speaker it is a part, and in dialogue it names nobody.
ROLES = word_set("""
    man men woman women guy guys girl girls boy boys kid kids child baby lady ladies gentleman gentlemen person people
    voice voices narrator announcer reporter host interviewer operator computer radio tv speaker stranger male female
    mom mum mommy mummy mother mama ma dad daddy father papa pop son daughter brother sister wife husband grandma
    grandpa doctor doc nurse patient officer cop guard soldier driver pilot waiter waitress bartender clerk receptionist
    teacher student customer neighbor neighbour boss manager worker assistant aide agent coach player instructor priest
    friend sir madam maam miss mister dude buddy pal bro mate honey sweetie sweetheart darling dear babe love master
    trooper leader villager technician servant maid salesman vendor cashier secretary lawyer witness victim suspect
    colleague partner cousin roommate boyfriend girlfriend paramedic attendant passenger guest creature human robot
    machine thug henchman prisoner dada momma granddad grandad gramps
""")
CROWDS = word_set("all both everyone everybody together crowd others group audience chorus unknown unidentified gang")
HONORIFICS = word_set("sensei senpai sama san kun chan")
OATHS = word_set("god gosh jesus christ lord heaven heavens hell jeez geez gee gott dios dio santa satan")

# Exclamations that are too rare for the fitted vocabulary, and stand where a name that is called does.
CRIES = word_set("""
    amen hallelujah alleluia bingo bravo eureka hooray hurray hurrah huzzah yippee yahoo woohoo whoops oopsie yikes yuck
    psst shush hush alas blimey crikey bollocks bugger dammit damnit goddammit goddamn bullshit fuck shit congrats
    ahoy aye nay okey howdy farewell mayday affirmative objection overruled sustained checkmate touche voila presto
    cheerio ciao adios adieu aloha hola bonjour bonsoir gracias merci danke namaste shalom salud sayonara vamos vamonos
""")

# Usual first names that are words too, but too rare as words for the fitted vocabulary to have them.
RARE_WORD_NAMES = word_set("""
    april june august autumn dawn eve amber coral jade pearl ruby clay cliff daisy fern hazel heather holly ivy olive
    poppy rose violet robin angel carol destiny justice melody bob chuck frank grant jack lance mark nick wade hunter
    summer penny faith grace joy lily
""")

SOUNDS = inflected("""
    laugh chuckle giggle snicker sigh groan grunt gasp scream shout yell whisper mutter murmur mumble cry sob sniff
    sniffle cough sneeze pant breathe exhale inhale scoff stammer stutter sing hum whistle cheer clap knock ring beep
    buzz play speak talk continue clear moan whimper growl roar bark bang crash click echo chatter shriek snort snore
    gulp wheeze open close slam honk blare rumble thud squeal hiss mimic imitate read shush yawn tick chime
""") | word_set("""
    music laughter applause silence static noise sound sounds gunshot gunshots gunfire explosion thunder footsteps siren
    door phone inaudible indistinct unintelligible muffled distorted automated softly quietly loudly weakly angrily
    english german french spanish italian dutch russian chinese mandarin japanese korean arabic hindi latin language
    foreign accent pause beat musik lacht lachen seufzt musica risas rie suspira ride sospira muziek gelach zucht
""")  # fmt: skip

# How a line is said: `[Derek whispers]` is Derek's, and `[Hoarse]` is nobody's name.
MANNERS = inflected("whisper shout yell mutter murmur mumble stammer stutter narrate") | word_set("""
    softly loudly weakly sadly dryly calmly firmly gently flatly coldly warmly bitterly eagerly tenderly hoarse angry
    sarcastic nervous tearful breathless shaky strained slurred excited annoyed confused drunk aside
""")

# What comes before a colon on fan pages and in subtitles without being a speaker.
FURNITURE = word_set("""
    scene act cut fade title titles subtitle subtitles caption sign note notes nb disclaimer copyright credit credits
    written writer writers story teleplay directed director producer producers produced transcript transcribed
    transcriber transcribing translation translated edited author source aired airdate date episode season chapter part
    starring cast summary synopsis previously next tags category categories posted comment comments share related
    email website http https www contact location setting time int ext super insert step rule question answer
    warning example enter this that these is are was were it i you we they he she look listen remember ps
""")
