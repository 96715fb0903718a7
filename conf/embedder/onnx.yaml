# @package _global_
embedder: onnx
