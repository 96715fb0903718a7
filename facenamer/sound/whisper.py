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
from torch.nn.functional import avg_pool1d
from transformers import WhisperForConditionalGeneration, WhisperProcessor
from transformers.utils import logging

from facenamer.errors import InputError
from facenamer.footage import Floats, Ints
from facenamer.sound.audio import RATE_HZ
from facenamer.sound.packing import Phrase
from facenamer.support.device import pick_device

_PROMPT_TOKENS = 100
_FRAME_SAMPLES = 320  # of the encoder's output
_ENGLISH_ONLY = -1  # for the language of a model that knows no other
_LOOP_TOKENS = 24
_PUNCTUATION = re.compile(r"[\s.,?!…\"”。？！，-]+")
_NEW_TOKENS = 224  # half of Whisper's context, as in its training


class Whisper:
    def __init__(self, name: str, device: str) -> None:
        self._processor, model = _load(name)
        self._device = pick_device(device)
        self._dtype = torch.float16 if self._device.type == "cuda" else torch.float32
        self._model = model.to(self._device, self._dtype).eval()

    @torch.inference_mode()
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
        """Greedily. A window leaves the batch when it ends or falls into a loop."""
        end = self._processor.tokenizer.eos_token_id  # the special tokens begin with it
        said: list[list[int]] = [[] for _ in sound]
        active = list(range(len(sound)))
        tokens = torch.tensor([opening] * len(sound), device=self._device)  # [window, token]
        decoder = self._model.model.decoder
        cache_keyword = "cache" if "cache" in signature(decoder.forward).parameters else "past_key_values"  # renamed
        past = None
        for step in range(_NEW_TOKENS):
            output = decoder(tokens, encoder_hidden_states=sound, use_cache=True, **{cache_keyword: past})
            past = output.past_key_values
            logits = self._model.proj_out(output.last_hidden_state[:, -1])[:, : end + (step > 0)]
            logits[
                :, [token for token in self._model.generation_config.suppress_tokens or () if token < end]
            ] = -torch.inf
            tokens = logits.argmax(dim=1, keepdim=True)
            going_on = []
            for row, (window, token) in enumerate(zip(active, tokens[:, 0].tolist(), strict=True)):
                if token != end and not _is_looping(said[window]):
                    said[window].append(token)
                    going_on.append(row)
            if not going_on:
                break
            if len(going_on) < len(active):
                rows = torch.tensor(going_on, device=self._device)
                past.batch_select_indices(rows)
                tokens = tokens[rows]
                sound = sound[rows]
                active = [active[row] for row in going_on]
        return said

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


def best_ordered_frames(attention: Floats) -> Ints:
    """[token]: a frame for each, never going back, with the greatest sum of `attention`, which is [token, frame]."""
    totals = attention.copy()
    for token in range(1, len(totals)):
        totals[token] += np.maximum.accumulate(totals[token - 1])
    frames = [totals.shape[1] - 1]
    for of_token in totals[::-1]:
        frames.append(int(of_token[: frames[-1] + 1].argmax()))
    return np.array(frames[:0:-1])


def _is_looping(tokens: list[int]) -> bool:
    """Whether the last tokens repeat with a short period, far longer than people do."""
    periods = range(1, min(12, len(tokens) - _LOOP_TOKENS) + 1)
    return any(tokens[-_LOOP_TOKENS:] == tokens[-_LOOP_TOKENS - period : -period] for period in periods)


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
