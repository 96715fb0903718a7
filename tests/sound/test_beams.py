from itertools import product

import pytest
import torch
from transformers import WhisperConfig, WhisperForConditionalGeneration

from facenamer.sound.beams import beam_search
from facenamer.sound.whisper import _Decoder

WORDS = [0, 1, 2]
END = 30
OPENING = [34, 35]


class Chain:
    """A decoder whose next token hangs on the last alone. `table` is [token, token], and its last row begins."""

    def __init__(self, table):
        self.table = table.log()

    def first(self):
        return self.table[None, -1].clone()

    def next(self, tokens, is_ancestor):
        return self.table[tokens]

    def keep(self, windows):
        raise AssertionError


@pytest.mark.parametrize("seed", range(3))
@torch.inference_mode()
def test_a_search_as_wide_as_all_texts_finds_the_best_by_whispers_own_forward_pass(seed):
    torch.manual_seed(seed)
    sizes = {"d_model": 12, "encoder_layers": 1, "decoder_layers": 2, "encoder_ffn_dim": 8, "decoder_ffn_dim": 8}
    tokens = {"vocab_size": 40, "pad_token_id": 39, "bos_token_id": 34, "eos_token_id": END}
    model = WhisperForConditionalGeneration(WhisperConfig(**sizes, **tokens, init_std=0.6)).eval()
    model.generation_config.suppress_tokens = list(range(len(WORDS), END))
    sound = torch.randn(4, 7, 12)

    def mean_log_probability(window, text):
        given = torch.tensor([OPENING + text])
        logits = model(encoder_outputs=(sound[window, None],), decoder_input_ids=given).logits[0, 1:, [*WORDS, END]]
        return logits.log_softmax(1)[range(len(text) + 1), [*text, -1]].mean()

    texts = [list(text) for length in (1, 2) for text in product(WORDS, repeat=length)]
    best = [max(texts, key=lambda text: mean_log_probability(window, text)) for window in range(4)]
    assert beam_search(_Decoder(model, sound, OPENING, END), END, beams=9, longest=3) == best


def test_a_loop_is_left():
    table = torch.tensor(
        [[0.01, 0.97, 0.01, 0.01], [0.9, 0.01, 0.08, 0.01], [0.1, 0.1, 0.1, 0.7], [0.9, 0.05, 0.05, 0]]
    )
    (text,) = beam_search(Chain(table), end=3, beams=2, longest=200)
    assert text[-1] == 2
    assert len(text) < 20
