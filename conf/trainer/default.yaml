# One device. Any argument of the Trainer can be given, as in trainer.max_epochs=5.
_target_: pytorch_lightning.Trainer
accelerator: ${device}
