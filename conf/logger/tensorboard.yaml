# Needs the tensorboard extra.
_target_: pytorch_lightning.loggers.TensorBoardLogger
default_hp_metric: false
