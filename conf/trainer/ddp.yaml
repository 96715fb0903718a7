# Every GPU of this machine, for adapt=.
_target_: pytorch_lightning.Trainer
accelerator: cuda
devices: auto
strategy: ddp
