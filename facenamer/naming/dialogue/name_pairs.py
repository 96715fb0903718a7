"""What the words of two names say of their being one person's. Tensors are [name, name] unless they say otherwise."""

import re
from collections.abc import Iterable, Sequence

import torch
from torch import Tensor

from facenamer.script import Character

# Log odds that two names are one person's.
PART = 0.0  # Lee and Ann Lee
TITLED = -1.5  # Mrs. Lee and a woman whose first name is said, which is true of many a Mrs. Lee
SOUND_ALIKE = -2.0  # Ellie and Eleanor
FIRST_AND_SURNAME = -4.0  # Ann and Dr. Lee
STRANGERS = -8.0  # talk of somebody points at their companions too, so any other nickname needs much
_UNSOUNDED = re.compile(r"[aeiouy]|(.)(?=\1)|s$")  # vowels, a doubled letter, and a pet name's ending


class NamePairs:
    def __init__(self, cast: Sequence[Character]) -> None:
        self._cast = cast
        self.is_listed = torch.tensor([each.listed and not each.is_only_titled for each in cast])  # [name]
        self._is_titled = torch.tensor([each.is_only_titled for each in cast])  # [name]
        words = [set(each.name.casefold().split()) for each in cast]
        all_words = [set(" ".join((each.name, *each.aliases)).casefold().split()) for each in cast]
        is_within = torch.tensor([[one <= other for other in all_words] for one in words])
        self.is_part = is_within | is_within.T
        self._is_proper = ~self._is("")  # [name]: a known first name or surname
        self._is_surname_to_first = self._is("surname")[:, None] & self._is("first")
        self._sound_alike = _sound_alike(each.name.casefold() for each in cast)

    def log_odds(self) -> Tensor:
        # Two people who are always together point at each other's faces, however often they are named. So faces
        # alone never merge two first names, or two surnames.
        log_odds = torch.where(self._is_proper[:, None] & self._is_proper, -torch.inf, STRANGERS)
        log_odds[self._is_surname_to_first | self._is_surname_to_first.T] = FIRST_AND_SURNAME
        log_odds[self._sound_alike] = SOUND_ALIKE
        log_odds[self._is_titled[:, None] != self._is_titled] = TITLED
        log_odds[self._is("tag")[:, None] | self._is("tag")] = -torch.inf  # it can only be one whom its words fit
        log_odds[self.is_part] = PART
        log_odds[self.is_listed[:, None] & self.is_listed] = -torch.inf
        female = torch.tensor([each.female for each in self._cast])
        same_sex = female[:, None] * female + (1 - female[:, None]) * (1 - female)
        return (log_odds + (2 * same_sex).log()).fill_diagonal_(-torch.inf)

    def is_better(self, times_said: Tensor, times_called: Tensor) -> Tensor:
        """Whether one person had rather go by the first name of a pair than by the second. The counts are [name]."""
        is_behind_title = ~self._is_titled[:, None] & self._is_titled
        is_behind_pet_name = self._sound_alike & self._is_proper[:, None] & ~self._is_proper
        goes_by_surname = self._is_surname_to_first & (times_said[:, None] > times_said)
        is_behind_nickname = self._is_proper[:, None] & ~self._is_proper & (times_called[:, None] > times_called)
        return is_behind_title | is_behind_pet_name | is_behind_nickname | goes_by_surname

    def _is(self, kind: str) -> Tensor:
        """[name]"""
        return torch.tensor([each.kind_of_name == kind for each in self._cast])


def _sound_alike(names: Iterable[str]) -> Tensor:
    """They open with the same two letters, and one's consonants open the other's."""
    sounds = [name[:2] + _UNSOUNDED.sub("", name[2:]) for name in names]
    opens = torch.tensor([[other.startswith(one) for other in sounds] for one in sounds])
    return opens | opens.T
