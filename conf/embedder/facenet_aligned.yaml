# FaceNet on faces that are placed by their landmarks. It is weaker, and serves what was stored with it.
_target_: facenamer.faces.embedders.AlignedFaceNet
weights: ${weights}
pretrained: null
