"""What each kind of evidence, form of address and hypothesis does to the made-up show."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from scipy.special import expit, logit
from scipy.stats import norm, spearmanr

from facenamer.naming import name_show
from facenamer.naming.dialogue.billing import billing, trust_in_order
from facenamer.naming.dialogue.evidence import Clue, at_lines
from facenamer.naming.dialogue.name_pairs import NamePairs
from facenamer.pipeline import load_show
from facenamer.script import Character, Epithet, Mention, Reference
from facenamer.settings import Settings
from tests.synthetic import write_show


def with_mentions(made, change):
    def changed(episode):
        return replace(episode, script=replace(episode.script, mentions=tuple(change(episode))))

    return made.each(changed)


def with_cast(made, cast):
    return replace(made, show=replace(made.show, cast=tuple(cast)))


def test_somebody_who_is_only_talked_about_gets_no_face(made):
    def talk(episode):
        rows = range(0, len(episode.script.lines), 3)
        return [*episode.script.mentions, *(Mention(row, "Late Ann", Reference.THIRD_PERSON) for row in rows)]

    mourning = with_cast(with_mentions(made, talk), [*made.show.cast, Character("Late Ann")])
    assert mourning.accuracy() == 1
    assert mourning.naming().probability[:, -2].max() < Settings().min_confidence


def test_a_name_of_one_episode_fits_a_face_less_the_more_episodes_it_is_in(made):
    def rename(episode):
        said = [each for each in episode.script.mentions if each.name == "Alba"]
        addresses = [each for each in said if each.reference == Reference.ADDRESSEE]
        kept = addresses[:1] if episode is made.show.episodes[0] else []
        return [each for each in episode.script.mentions if each not in said] + [replace(m, name="Guest") for m in kept]

    def chance(show):
        return show.naming().probability[show.name == "Alba", -2].mean()

    guest = with_cast(with_mentions(made, rename), [*made.show.cast, Character("Guest")])
    second = guest.show.episodes[1]
    longer = [guest.show.episodes[0], *(replace(second, id=f"s02e{number:02}") for number in range(8))]
    rows = np.r_[guest.show.rows(0), np.tile(np.r_[guest.show.rows(1)], 8)]
    season = replace(guest, show=replace(guest.show, episodes=tuple(longer)), name=guest.name[rows])
    assert logit(chance(season)) < logit(chance(guest.episodes(0))) - 0.5


@pytest.mark.parametrize("namesake_first", [False, True])
def test_a_namesake_who_is_never_seen_does_not_remove_a_lead(tmp_path, namesake_first):
    folder, _ = write_show(tmp_path)
    names = ["Alba", "Alba Nimble"][:: -1 if namesake_first else 1]
    (folder / "cast.txt").write_text("\n".join([*names, "Boris", "Chandra", "Dmitri"]))
    naming = name_show(load_show(folder, Settings(transcripts="ignore")), Settings())
    assert {naming.names[index] for index in naming.decide(Settings().min_confidence)[0]} == {
        "Alba",
        "Boris",
        "Chandra",
        "Dmitri",
        "unknown",
    }


def test_a_shared_surname_counts_for_the_one_whose_face_is_left(made):
    """Alba is only ever called by the surname that she shares with Boris."""

    def by_surname(episode):
        shared = {"name": "Boris", "form": "lee", "meanings": (("Boris", 0.5), ("Alba", 0.5))}
        return [replace(each, **shared) if each.name == "Alba" else each for each in episode.script.mentions]

    family = with_mentions(made, by_surname)
    assert np.mean(family.given() == made.name) == 1


@pytest.mark.parametrize("fits", [(0.5, 0.5), (0.4, 0.35, 0.25)])
def test_namesakes_whom_nothing_tells_apart_share_one_face_and_take_no_other(made, fits):
    """Alba is only ever called Lee, and the cast has several Lees."""
    lees = ["Ann Lee", "Bea Lee", "Bo Lee"][: len(fits)]

    def by_surname(episode):
        shared = {"name": lees[0], "form": "lee", "meanings": tuple(zip(lees, fits, strict=True))}
        return [replace(each, **shared) if each.name == "Alba" else each for each in episode.script.mentions]

    family = with_cast(with_mentions(made, by_surname), [*map(Character, lees), *made.show.cast[1:]])
    of_lees = family.naming().probability[:, : len(lees)]
    is_alba = made.name == "Alba"
    assert of_lees[is_alba].sum(axis=1).mean() > 0.9
    assert of_lees[~is_alba].sum(axis=1).max() < 0.5
    assert np.array_equal(family.given(), np.where(is_alba, "unknown", made.name))
    answered = family.given(labels={int(row): lees[-1] for row in np.flatnonzero(is_alba)[:3]})
    assert np.array_equal(answered, np.where(is_alba, lees[-1], made.name))


def test_the_forms_of_one_face_tell_together_which_namesake_it_is(made):
    """Alba is mostly "Lee", which sounds like a first name, and now and then "Dr. Lee", which is none."""
    plain = {"name": "Lee Smith", "form": "lee", "meanings": (("Lee Smith", 0.8), ("Ann Lee", 0.2))}
    titled = {"name": "Ann Lee", "form": "dr lee", "meanings": (("Ann Lee", 0.97), ("Lee Smith", 0.03))}

    def by_surname(episode):
        said = [each for each in episode.script.mentions if each.name == "Alba"]
        others = [each for each in episode.script.mentions if each.name != "Alba"]
        return others + [replace(each, **(plain if number % 4 else titled)) for number, each in enumerate(said)]

    cast = [Character("Lee Smith"), Character("Ann Lee"), *made.show.cast[1:]]
    given = with_cast(with_mentions(made, by_surname), cast).given()
    assert np.array_equal(given, np.where(made.name == "Alba", "Ann Lee", made.name))


def test_two_found_names_of_one_face_are_merged(made):
    def nicknamed(episode):
        mentions = episode.script.mentions
        is_later = episode is made.show.episodes[1]
        return [replace(each, name="Bee") if each.name == "Chandra" and is_later else each for each in mentions]

    found = [replace(each, listed=False) for each in (*made.show.cast, Character("Bee"))]
    naming = with_cast(with_mentions(made, nicknamed), found).naming()
    chandra = naming.probability[made.name == "Chandra"].mean(axis=0)
    assert max(chandra[2], chandra[-2]) > 0.9
    assert naming.probability[made.name != "Chandra"][:, [2, -2]].max() < 0.1


@pytest.mark.parametrize("kind", ["", "first"])
def test_a_lead_keeps_the_name_when_a_companions_points_at_the_face_too(made, kind):
    """The baby is addressed and much talked about whenever Chandra is, and is never seen."""

    def with_baby(episode):
        said = [each for each in episode.script.mentions if each.name == "Chandra"]
        talk = [Mention(row, "Ben", Reference.THIRD_PERSON) for row in range(0, len(episode.script.lines), 4)]
        return [*episode.script.mentions, *(replace(each, name="Ben") for each in said[::2]), *talk]

    cast = [*made.show.cast, Character("Ben")]
    found = [replace(each, listed=False, kind_of_name=kind) for each in cast]
    assert set(with_cast(with_mentions(made, with_baby), found).given()[made.name == "Chandra"]) == {"Chandra"}


@pytest.mark.parametrize("ann", [Character("Ann Lee"), Character("Ann", ("Ann Lee",))])
def test_a_found_surname_and_full_name_of_one_face_do_not_halve_it(made, ann):
    shared = {"name": "Lee", "form": "lee", "meanings": (("Lee", 0.7), (ann.name, 0.3))}

    def mostly_by_surname(episode):
        said = [each for each in episode.script.mentions if each.name == "Alba"]
        others = [each for each in episode.script.mentions if each.name != "Alba"]
        return [*others, Mention(0, ann.name, Reference.THIRD_PERSON), *(replace(each, **shared) for each in said)]

    found = [replace(each, listed=False) for each in (Character("Lee"), ann, *made.show.cast[1:])]
    naming = with_cast(with_mentions(made, mostly_by_surname), found).naming()
    assert naming.probability[made.name == "Alba", :2].mean(axis=0).max() > 0.9


@pytest.mark.parametrize(("by_surname", "name"), [(1, "Chandra"), (3, "Okafor")])
def test_of_a_first_name_and_a_surname_of_one_face_the_commoner_is_written(made, by_surname, name):
    def partly_by_surname(episode):
        mentions = enumerate(episode.script.mentions)
        return [
            replace(each, name="Okafor") if each.name == "Chandra" and row % 4 < by_surname else each
            for row, each in mentions
        ]

    found = [replace(each, listed=False, kind_of_name="first") for each in made.show.cast]
    surname = Character("Okafor", listed=False, kind_of_name="surname")
    show = with_cast(with_mentions(made, partly_by_surname), [*found, surname])
    assert set(show.given()[made.name == "Chandra"]) == {name}


@pytest.mark.parametrize(("called", "is_better"), [([9.0, 3.0], True), ([1.0, 3.0], False)])
def test_a_name_takes_over_from_a_nickname_if_it_is_called_more_and_not_just_talked_about(called, is_better):
    cast = [Character("Chandra", listed=False, kind_of_name="first"), Character("Shorty", listed=False)]
    better = NamePairs(cast).is_better(times_said=torch.tensor([40.0, 3.0]), times_called=torch.tensor(called))
    assert better.tolist() == [[False, is_better], [False, False]]


def test_a_pet_name_gives_way_to_the_first_name_that_it_sounds_like(made):
    def mostly_by_pet_name(episode):
        mentions = enumerate(episode.script.mentions)
        return [replace(each, name="Chandy") if each.name == "Chandra" and row % 3 else each for row, each in mentions]

    found = [replace(each, listed=False, kind_of_name="first") for each in made.show.cast]
    show = with_cast(with_mentions(made, mostly_by_pet_name), [*found, Character("Chandy", listed=False)])
    assert set(show.given()[made.name == "Chandra"]) == {"Chandra"}


def test_a_face_that_is_called_sir_is_less_likely_to_have_a_womans_name(made):
    def called_sir(episode):
        said = [each for each in episode.script.mentions if each.name == "Alba"]
        addresses = [each for each in said if each.reference == Reference.ADDRESSEE]
        mentions = [each for each in episode.script.mentions if each not in said] + addresses[:1]
        epithets = tuple(Epithet(each.line, "sir", female=False) for each in addresses)
        return replace(episode, script=replace(episode.script, mentions=tuple(mentions), epithets=epithets))

    def chance(female):
        cast = [replace(made.show.cast[0], female=female), *made.show.cast[1:]]
        return with_cast(made.each(called_sir), cast).naming().probability[made.name == "Alba", 0].mean()

    assert logit(chance(female=0.99)) < logit(chance(female=0.01)) - 2


class Catchwords:
    """An outsider's evidence: a character is known by a word."""

    name = "catchword"

    def __init__(self, speakers):
        self.speakers = speakers

    def clues(self, episode):
        for row, line in enumerate(episode.script.lines):
            if name := self.speakers.get(line.text):
                yield Clue(row, name)

    def places(self, conversation):
        return at_lines(conversation, conversation.speaker)


@pytest.mark.parametrize("as_config", [False, True])
def test_evidence_of_ones_own_names_faces_and_is_given_as_the_reason(made, transcribed, as_config):
    lines = [line for episode in transcribed.show.episodes for line in episode.script.lines]
    speakers = {line.text: "Alba" for line in lines if line.speaker == "Alba"}
    evidence = {"_target_": f"{__name__}.Catchwords", "speakers": speakers} if as_config else Catchwords(speakers)
    unsaid = with_mentions(made, lambda episode: [])
    naming = unsaid.naming(Settings(**{"method.evidence": [evidence]}))
    assert np.array_equal(naming.decide(Settings().min_confidence)[0] == 0, made.name == "Alba")
    assert {reason.kind for reason in naming.reasons["Alba"]} == {"catchword"}


def test_the_order_of_a_cast_counts_unless_it_is_the_alphabets():
    names = ["Una Quill", "Bo Vance", "Zed Lee", "Ann Ward", "Kit Ashby", "Cy Quill", "Max Okafor"]
    assert billing(list(map(Character, names)))[0] > 2 * billing(list(map(Character, names)))[5]
    for in_order in (sorted(names), sorted(names, key=lambda name: name.split()[-1])):
        outsiders = [Character(name, listed=False) for name in "DCB"]
        assert len(billing([*map(Character, in_order), *outsiders]).unique()) == 1


@pytest.mark.parametrize("seed", range(5))
def test_the_trust_in_a_lists_order_is_that_of_its_rank_correlation(seed):
    random = np.random.default_rng(seed)
    billed = billing(list(map(Character, "ZAYBXCWDVE")))
    times_said = random.poisson(20 * billed.numpy()) * 1.0
    score = spearmanr(billed, times_said).statistic * 3
    expected = expit(norm(0.5 * 3).logpdf(score) - norm.logpdf(score))
    assert float(trust_in_order(billed, torch.from_numpy(times_said))) == pytest.approx(expected, abs=1e-4)
    assert trust_in_order(torch.ones(10), torch.from_numpy(times_said)) == 0


def test_a_found_name_that_nobody_is_called_by_gets_no_face(made):
    def talk(episode):
        rows = range(0, len(episode.script.lines), 3)
        return [*episode.script.mentions, *(Mention(row, "Lisbon", Reference.THIRD_PERSON) for row in rows)]

    travelling = with_cast(with_mentions(made, talk), [*made.show.cast, Character("Lisbon", listed=False)])
    assert not travelling.naming().probability[:, -2].any()
