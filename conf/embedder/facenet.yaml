_target_: facenamer.faces.embedders.FaceNet
weights: ${weights}
pretrained: null # vggface2 or casia-webface; by default the file in `weights`, else vggface2
