# One CUDA device.
_target_: pytorch_lightning.Trainer
accelerator: cuda
