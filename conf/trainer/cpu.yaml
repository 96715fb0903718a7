# One process on the CPU.
_target_: pytorch_lightning.Trainer
accelerator: cpu
