# DDP between two processes on the CPU, to try it without GPUs.
_target_: pytorch_lightning.Trainer
accelerator: cpu
devices: 2
strategy: ddp
