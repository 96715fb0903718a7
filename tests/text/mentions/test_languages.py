import pytest

from facenamer.script import Character
from facenamer.settings import Settings
from facenamer.text import find_mentions
from tests.text.helpers import lines_of

FILLER = {
    "en": "I really do not know what we are going to do with all of this now.",
    "fr": "Je ne sais pas ce que nous allons faire maintenant avec toute cette histoire.",
    "pt": "Eu não sei o que nós vamos fazer agora com toda essa história.",
    "de": "Ich weiß nicht, was wir jetzt mit dieser ganzen Geschichte machen sollen.",
    "pl": "Nie wiem, co teraz zrobimy z tą całą historią, to bardzo trudne.",
    "ru": "Я не знаю, что мы теперь будем делать со всей этой историей.",
    "el": "Δεν ξέρω τι θα κάνουμε τώρα με όλη αυτή την ιστορία.",
    "tr": "Şimdi bütün bu hikayeyle ne yapacağımızı gerçekten bilmiyorum, çok zor.",
    "hi": "मुझे नहीं पता कि अब हम इस पूरी कहानी के साथ क्या करेंगे।",
    "ar": "لا أعرف ماذا سنفعل الآن بكل هذه القصة الطويلة والصعبة جدا.",
}
SPEAKER, ADDRESSEE, OTHER = 1, 2, 3


def references(language, name, text):
    lines = lines_of(*[FILLER[language]] * 8, text)
    return [mention.reference.value for mention in find_mentions(lines, [Character(name)], Settings())]


@pytest.mark.parametrize(
    ("language", "name", "text", "expected"),
    [
        ("fr", "Élodie", "Je m'appelle Élodie.", SPEAKER),
        ("fr", "Henri Moreau", "Je suis l'inspecteur Moreau.", SPEAKER),
        ("fr", "Anne", "Merci Anne.", ADDRESSEE),
        ("fr", "Henri Moreau", "M. Moreau, asseyez-vous.", ADDRESSEE),
        ("fr", "Anne", "C'est la voiture d'Anne.", OTHER),
        ("fr", "d'Aubigny", "Viens ici, d'Aubigny.", ADDRESSEE),
        ("pt", "João", "Eu sou o João.", SPEAKER),
        ("pt", "Ana", "Oi Ana!", ADDRESSEE),
        ("pt", "Ana", "A Ana saiu.", OTHER),
        ("de", "Anna", "Das ist Annas Auto.", OTHER),
        ("pl", "Piotr", "Piotrze, siadaj.", ADDRESSEE),
        ("pl", "Marek", "Marku, chodź tu.", ADDRESSEE),
        ("pl", "Kasia", "Kasiu, chodź tu.", ADDRESSEE),
        ("ru", "Иван", "Я видел Ивана.", OTHER),
        ("ru", "Сергей", "С Сергеем всё хорошо.", OTHER),
        ("ru", "Маша", "Маш, иди сюда.", ADDRESSEE),
        ("el", "Νίκος", "Νίκο, έλα εδώ.", ADDRESSEE),
        ("tr", "Ahmet", "Ahmet'in arabası.", OTHER),
        ("hi", "राहुल", "राहुल, यहाँ आओ।", ADDRESSEE),
        ("ar", "أحمد", "أحمد، تعال.", ADDRESSEE),
    ],
)
def test_a_name_is_found_as_its_language_writes_it(language, name, text, expected):
    assert references(language, name, text) == [expected]


@pytest.mark.parametrize(
    ("language", "name", "text"),
    [
        ("en", "Piotr", "Piotrze, sit down."),
        ("en", "Brien", "Come here, O'Brien."),
        ("de", "Hans", "Gib mir die Hand."),
        ("pl", "Julius", "Julia, chodź tu."),
        ("ru", "Том", "Я читал Томпсона."),
        ("ru", "Вера", "Я тебе не верю."),
    ],
)
def test_another_word_is_no_case_of_a_name(language, name, text):
    assert references(language, name, text) == []


def test_a_surname_that_is_also_a_word_can_open_a_sentence():
    lines = lines_of("I saw the temple.", "I told Temple to wait.", "Temple, sit down.")
    mentions = find_mentions(lines, [Character("Nora Temple")], Settings())
    assert [(each.line, each.reference.value) for each in mentions] == [(1, OTHER), (2, ADDRESSEE)]


def test_particulars_that_are_read_out_are_no_introduction():
    assert references("en", "Alba Quist", "Alba Quist, Harbour Police.") == [SPEAKER]
    assert references("en", "Alba Quist", "Alba Quist, 24, a student.") == [OTHER]
