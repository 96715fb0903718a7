_target_: facenamer.faces.embedders.Onnx
weights: ${onnx_model}
