# Apple's GPU.
_target_: pytorch_lightning.Trainer
accelerator: mps
