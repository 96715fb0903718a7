"""One episode as a conversation among its faces: who speaks each line, to whom, and of whom."""

from dataclasses import dataclass
from functools import cached_property

import torch
from torch import Tensor

from facenamer.naming.dialogue.hearing import Heard
from facenamer.naming.dialogue.screen import Screen
from facenamer.naming.dialogue.spans import SCENE_S, SHOT_S, Choice, Spans, line_spans, log_share, shifted
from facenamer.naming.dialogue.speakers import (
    MOMENT_S,
    Turns,
    is_silent,
    mean_nearby,
    picture_features,
    sum_before,
    who_meets_whom,
    with_voices,
)
from facenamer.naming.dialogue.voices import listen
from facenamer.naming.dialogue.weights import Weights
from facenamer.script import Script

# Each choice builds on those before it, and has a table of weights under its name.
CHOICES = ("picture", "speaker", "tagged", "addressee", "subject", "actor")
SUBJECTS = 24  # the people of an episode who may be talked about, by screen time
ACT_S = 150.0
LATELY_S = 20.0
LONGEST_CALL = 18  # characters: "Ann! Wait!" may go to somebody who is further off
QUESTION_MARKS = ("?", "？", "؟")


@dataclass(frozen=True, eq=False)
class Conversation:
    """Distributions are over the episode's people, who are the groups that it shows."""

    screen: Screen
    script: Script  # with at least one line
    weights: Weights
    heard: Heard | None = None

    @cached_property
    def spans(self) -> Spans:
        if self.heard:
            return Spans(self.screen, self.heard.start_s, self.heard.end_s)
        return line_spans(self.screen, self.script.lines)

    @cached_property
    def turns(self) -> Turns:
        return Turns(self.spans, self.script.lines)

    @cached_property
    def direction_spans(self) -> Spans:
        times_s = torch.tensor([(each.start_s, each.end_s) for each in self.script.directions]).double().reshape(-1, 2)
        return Spans(self.screen, times_s[:, 0], times_s[:, 1])

    @cached_property
    def _pictured(self) -> Tensor:
        return self.chance("picture")

    @cached_property
    def speaker_without_turns(self) -> Tensor:
        """[line, person], by each line's own picture and sound."""
        return self._listened(self._pictured)

    @cached_property
    def unheard_speaker(self) -> Tensor:
        """[line, person], by the picture and the text."""
        return with_voices(self.chance("speaker"), self.turns)

    @cached_property
    def speaker(self) -> Tensor:
        """[line, person], also by what the line sounds like."""
        return self._listened(self.unheard_speaker)

    def _listened(self, speaker: Tensor) -> Tensor:
        return listen(speaker, self.heard.descriptor, self.heard.speech_s) if self.heard else speaker

    @cached_property
    def addressee(self) -> Tensor:
        """[line, person]: who is meant if the line addresses somebody."""
        return self.chance("addressee")

    @cached_property
    def _speaks_in_scene(self) -> Tensor:
        """[line, person], the share of the lines around."""
        return mean_nearby(self.speaker, self.turns.time_s, SCENE_S)

    @cached_property
    def _talks_with(self) -> Tensor:
        """[person, other], over the episode."""
        return who_meets_whom(self._speaks_in_scene)

    def chance(self, choice: str) -> Tensor:
        return self.choice(choice).chance(self.weights[choice])

    def choice(self, name: str) -> Choice:
        return getattr(self, f"_{name}_choice")()

    def _picture_choice(self) -> Choice:
        return Choice(self.screen, self.spans.person, picture_features(self.spans))

    def _speaker_choice(self) -> Choice:
        return Choice(self.screen, self.spans.person, self.turns.features(self._pictured))

    def _tagged_choice(self) -> Choice:
        """Where few lines are tagged, the speaker of one has mostly just begun, and is not yet in the picture."""
        spans = self.spans
        speaker = self.speaker
        features = {
            "speaks": (spans.of_candidates(speaker) + 1e-3).log(),
            "spoke": spans.of_candidates(shifted(speaker, 1)),
            "speaks_in_scene": log_share(spans.of_candidates(self._speaks_in_scene)),
            "seen": spans.during["seen"],
            "seen_opening": spans.between(spans.start_s, spans.start_s + MOMENT_S)["seen"],
        }
        return Choice(self.screen, spans.person, features)

    def _addressee_choice(self) -> Choice:
        """The person spoken to is silent, has just spoken or answers, and is shown listening.

        A name is rather said to somebody who has just come in or has kept quiet, and whom the speaker knows.
        """
        spans = self.spans
        speaker = self.speaker
        lines = self.script.lines
        spoke = spans.of_candidates(self.turns.other_speaker(speaker, 1))
        answers = spans.of_candidates(self.turns.other_speaker(speaker, -1))
        silent = 1 - spans.of_candidates(speaker)
        asks = torch.tensor([line.text.endswith(QUESTION_MARKS) for line in lines])[:, None]
        calls = torch.tensor([len(line.text) <= LONGEST_CALL for line in lines])[:, None]
        lines_lately = spans.of_candidates(sum_before(speaker, self.turns.time_s, LATELY_S))
        # A greeting opens a conversation, so whoever was seen before it is of no account.
        opens = 1 - self.turns.follows[:, None] * shifted(self.turns.follows, 1)[:, None]
        features = {
            "silent": is_silent(spans, speaker),
            "in_the_exchange": log_share(spoke + answers),
            "spoke": spoke,
            "answers": answers,
            "answers_question": answers * asks,
            "spoke_before_question": spoke * asks,
            "speaks_in_scene": log_share(spans.of_candidates(self._speaks_in_scene)),
            "spoke_lately": lines_lately / (lines_lately + 1),
            "speaks_in_episode": log_share(speaker.mean(0))[spans.person],
            "knows_the_speaker": log_share(spans.of_candidates(speaker @ self._talks_with)),
            "listens": silent * spans.during["share"],
            "cut_to": silent * spans.between(spans.end_s, spans.end_s + SHOT_S)["share"],
            "seen_in_exchange": spans.presence["seen_in_exchange"],
            "seen_before": log_share(spans.share_before),
            "seen_after": log_share(spans.share_after),
            "seen_in_episode": spans.presence["seen_in_episode"],
            "call": calls.expand_as(silent).float(),
            "call_in_the_exchange": calls * log_share(spoke + answers),
            "opening_seen_after": opens * spans.presence["seen_just_after"],
        }
        return Choice(self.screen, spans.person, features)

    def _subject_choice(self) -> Choice:
        """The person spoken about is neither speaking nor spoken to, and shares scenes with those who are."""
        spans = self.spans
        screen = self.screen
        people = screen.share.argsort(descending=True, stable=True)[:SUBJECTS]
        person = people.expand(len(spans.start_s), -1)

        def seen(before_s: float, after_s: float) -> Tensor:
            return screen.between(person, spans.start_s - before_s, spans.end_s + after_s)["share"]

        in_scene = seen(SCENE_S, SCENE_S)
        talking = (self.speaker + self.addressee) / 2
        features = {
            "silent": log_share(1 - self.speaker[:, people]),
            "not_addressed": log_share(1 - self.addressee[:, people]),
            "seen_in_scene": log_share(in_scene),
            "fills_scene": in_scene,
            "seen_before": log_share(seen(SCENE_S, 0)),
            "seen_in_act": log_share(seen(ACT_S, ACT_S)),
            "seen_in_episode": screen.share.log()[person],
            "speaks_in_episode": log_share(self.speaker.mean(0))[person],
            "meets_the_company": log_share(in_scene @ who_meets_whom(in_scene.sqrt())),
            "knows_those_talking": log_share(talking @ self._talks_with[:, people]),
        }
        return Choice(screen, person, features)

    def _actor_choice(self) -> Choice:
        return Choice(self.screen, self.direction_spans.person, self.direction_spans.presence)
