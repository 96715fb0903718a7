"""Words from speech, by Whisper.

Its own timestamps stray by seconds, which in packed speech puts words into another scene. So the text is decoded
without them, and each word is timed by where the decoder looks as it writes the word.
"""

import re
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from functools import partial
from inspect import signature
from itertools import pairwise, product
from typing import Any

import numpy as np
import torch
from huggingface_hub.utils import logging as hub_logging
from torch import Tensor
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.nn.functional import avg_pool1d, linear, pad
from transformers import WhisperForConditionalGeneration, WhisperProcessor
from transformers.utils import logging

from facenamer.errors import InputError
from facenamer.faces.runtime import quick_dtype
from facenamer.footage import Floats, Ints
from facenamer.sound.audio import RATE_HZ
from facenamer.sound.beams import beam_search
from facenamer.sound.packing import Phrase
from facenamer.support.device import pick_device

_PROMPT_TOKENS = 100
_FRAME_SAMPLES = 320  # of the encoder's output
_ENGLISH_ONLY = -1  # for the language of a model that knows no other
_BEAMS = 5  # as in Whisper's paper
_PUNCTUATION = re.compile(r"[\s.,?!…\"”。？！，-]+")
_NEW_TOKENS = 224  # half of Whisper's context, as in its training
# Not cuDNN's, which plans anew for every shape: here that is each step of decoding.
_ATTENTION = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]


class Whisper:
    def __init__(self, name: str, device: str) -> None:
        self._processor, model = _load(name)
        self._device = pick_device(device)
        self._dtype = quick_dtype(self._device)
        self._model = model.to(self._device, self._dtype).eval()

    @torch.inference_mode()
    @sdpa_kernel(_ATTENTION)
    def transcribe(
        self, windows: Sequence[Floats], prompt: str, language: int | None
    ) -> tuple[list[list[Phrase]], int]:
        """Each window's words on its own clock, and the language's token. Without one, the commonest is taken."""
        features = self._processor.feature_extractor(list(windows), sampling_rate=RATE_HZ, return_tensors="pt")
        mel = features.input_features.to(self._device, self._dtype)  # [window, band, frame]
        # On a CPU, one window at a time is as fast and stays in the cache.
        pieces = mel.split(1) if self._device.type == "cpu" else [mel]
        sound = torch.cat([self._model.model.encoder(piece).last_hidden_state for piece in pieces])
        language = self._commonest_language(sound) if language is None else language
        opening = self._opening(language)
        context = self._processor.get_prompt_ids(prompt).tolist()[:_PROMPT_TOKENS] if prompt else []
        words = []
        for samples, of_window, tokens in zip(windows, sound, self._decode(sound, context + opening), strict=True):
            frames = self._attention(of_window, opening, tokens)[:, : len(samples) // _FRAME_SAMPLES + 1]
            words.append(self._words(tokens, best_ordered_frames(frames) * _FRAME_SAMPLES / RATE_HZ))
        return words, language

    def _commonest_language(self, sound: Tensor) -> int:
        config = self._model.generation_config
        if not getattr(config, "is_multilingual", False):
            return _ENGLISH_ONLY
        languages = list(config.lang_to_id.values())
        start = torch.full((len(sound), 1), config.decoder_start_token_id, device=self._device)
        logits = self._model(encoder_outputs=(sound,), decoder_input_ids=start, use_cache=False).logits
        return int(languages[logits[:, 0, languages].softmax(dim=1).sum(dim=0).argmax()])

    def _opening(self, language: int) -> list[int]:
        config = self._model.generation_config
        task = [] if language == _ENGLISH_ONLY else [language, config.task_to_id["transcribe"]]
        return [config.decoder_start_token_id, *task, config.no_timestamps_token_id]

    def _decode(self, sound: Tensor, opening: list[int]) -> list[list[int]]:
        end = self._processor.tokenizer.eos_token_id  # the special tokens begin with it
        return beam_search(_Decoder(self._model, sound, opening, end), end, _BEAMS, _NEW_TOKENS)

    def _attention(self, sound: Tensor, opening: list[int], tokens: list[int]) -> Floats:
        """[token, frame]: where the heads that follow the speech look while they predict each token."""
        decoder = self._model.model.decoder
        heads = getattr(self._model.generation_config, "alignment_heads", None) or list(
            product(range(len(decoder.layers) // 2, len(decoder.layers)), range(decoder.config.decoder_attention_heads))
        )
        queries = {}  # by layer: [token, head x feature]
        with ExitStack() as hooks:
            for layer in {layer for layer, _ in heads}:
                hook = decoder.layers[layer].encoder_attn.q_proj.register_forward_hook(
                    lambda module, inputs, output, layer=layer: queries.update({layer: output[0]})
                )
                hooks.enter_context(hook)
            sequence = torch.tensor([opening + tokens[:-1]], device=self._device)
            decoder(sequence, encoder_hidden_states=sound[None], use_cache=False)
        total = torch.zeros(len(tokens), len(sound), device=self._device)
        for layer, head in heads:
            attention = decoder.layers[layer].encoder_attn
            own = slice(head * attention.head_dim, (head + 1) * attention.head_dim)
            keys = sound @ attention.k_proj.weight[own].T  # [frame, feature]
            total += (queries[layer][len(opening) - 1 :, own] @ keys.T * attention.scaling).float().softmax(dim=1)
        return avg_pool1d(total[None], 7, stride=1, padding=3)[0].sqrt().cpu().numpy()

    def _words(self, tokens: list[int], time_s: Floats) -> list[Phrase]:
        """With the spaces before them. Punctuation has no time of its own."""
        decode = partial(self._processor.tokenizer.decode, clean_up_tokenization_spaces=False)
        pieces = [decode(token) for token in tokens]
        opens = [i == 0 or piece[:1] == " " or pieces[i - 1][-1:] in "。？！，" for i, piece in enumerate(pieces)]
        words = []
        for first, stop in pairwise([*np.flatnonzero(opens), len(tokens)]):
            spoken = [i for i in range(first, stop) if not _PUNCTUATION.fullmatch(pieces[i])] or [first]
            words.append(Phrase(float(time_s[spoken[0]]), float(time_s[spoken[-1]]), decode(tokens[first:stop])))
        return words


class _Decoder:
    """Whisper's, as `beam_search` wants it. `sound` is [window, frame, feature]."""

    def __init__(self, model: Any, sound: Tensor, opening: list[int], end: int) -> None:
        self._network = model.model.decoder
        self._token_weights = model.proj_out.weight[: end + 1]
        self._suppressed = [token for token in model.generation_config.suppress_tokens or () if token < end]
        self._cache_keyword = "cache" if "cache" in signature(self._network.forward).parameters else "past_key_values"
        self._cache: Any = None
        self._sound = sound
        self._opening = opening

    def first(self) -> Tensor:
        tokens = torch.tensor([self._opening] * len(self._sound), device=self._sound.device)
        log_probability = self._log_probability(self._hidden(tokens)[:, -1])
        log_probability[:, -1] = -torch.inf  # there is speech, so it cannot end at once
        return log_probability

    def next(self, tokens: Tensor, is_ancestor: Tensor) -> Tensor:
        steps = is_ancestor.shape[2] // tokens.shape[1]
        position = torch.full_like(tokens, len(self._opening) + steps - 1)
        mask = pad(is_ancestor.to(self._sound.dtype).log(), (len(self._opening), 0))  # is added to attention's logits
        return self._log_probability(self._hidden(tokens, position_ids=position, attention_mask=mask[:, None]))

    def keep(self, windows: Tensor) -> None:
        self._cache.batch_select_indices(windows)
        self._sound = self._sound[windows]

    def _hidden(self, tokens: Tensor, **placing: Tensor) -> Tensor:
        keywords = {self._cache_keyword: self._cache, **placing}
        output = self._network(tokens, encoder_hidden_states=self._sound, use_cache=True, **keywords)
        self._cache = output.past_key_values
        return output.last_hidden_state

    def _log_probability(self, hidden: Tensor) -> Tensor:
        logits = linear(hidden, self._token_weights).float()
        logits[..., self._suppressed] = -torch.inf
        return logits.log_softmax(dim=-1)


def best_ordered_frames(attention: Floats) -> Ints:
    """[token]: a frame for each, never going back, with the greatest sum of `attention`, which is [token, frame]."""
    totals = attention.copy()
    for token in range(1, len(totals)):
        totals[token] += np.maximum.accumulate(totals[token - 1])
    frames = [totals.shape[1] - 1]
    for of_token in totals[::-1]:
        frames.append(int(of_token[: frames[-1] + 1].argmax()))
    return np.array(frames[:0:-1])


def _load(name: str) -> tuple[Any, Any]:
    hub_logging.set_verbosity_error()  # else a dozen lines about retries
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    for local_files_only in (True, False):  # a model that is already here needs no network
        with suppress(OSError, ValueError, RuntimeError, TypeError):
            model = WhisperForConditionalGeneration.from_pretrained(
                name, local_files_only=local_files_only, use_safetensors=True
            )
            return WhisperProcessor.from_pretrained(name, local_files_only=local_files_only), model
    raise InputError(f"speech_model={name} cannot be loaded; connect to the model hub, or give speech_model=FOLDER")
