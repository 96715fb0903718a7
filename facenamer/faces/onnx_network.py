"""An ONNX file as a function of tensors, for the parts in the `onnx` extra."""

from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor

from facenamer.errors import InputError


def read_model(path: Path) -> Any:
    try:
        import onnx
        import onnxruntime  # noqa: F401
        from google.protobuf.message import DecodeError
    except ImportError as error:
        raise InputError(f"{path}: ONNX files need facenamer's `onnx` extra; install it with pip") from error
    try:
        model = onnx.load(path, "protobuf")
    except (OSError, DecodeError, onnx.checker.ValidationError) as error:
        raise InputError(f"{path}: not an ONNX file, or damaged") from error
    if not model.graph.node:
        raise InputError(f"{path}: not an ONNX file, or damaged")
    return model


class OnnxNetwork:
    """Runs on CUDA where onnxruntime-gpu is installed, and else on the CPU. Any thread may call it."""

    def __init__(self, model: Any, device: torch.device) -> None:
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = torch.get_num_threads()
        options.log_severity_level = 3
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")  # the decoders need those cores
        providers: list[Any] = ["CPUExecutionProvider"]
        if device.type == "cuda" and "CUDAExecutionProvider" in onnxruntime.get_available_providers():
            providers.insert(0, ("CUDAExecutionProvider", {"device_id": device.index or 0}))
        self.session = onnxruntime.InferenceSession(model.SerializeToString(), options, providers)
        self.input = self.session.get_inputs()[0]
        self.input_shape = [side if isinstance(side, int) and side > 0 else None for side in self.input.shape]
        self.outputs = [output.name for output in self.session.get_outputs()]

    def __call__(self, batch: Tensor) -> dict[str, Tensor]:
        values = np.ascontiguousarray(batch.cpu(), np.float16 if "float16" in self.input.type else np.float32)
        results = zip(self.outputs, self.session.run(None, {self.input.name: values}), strict=True)
        return {name: torch.from_numpy(result).to(batch.device, torch.float32) for name, result in results}
