# Needs the wandb extra. Figures and settings are uploaded, unless logger.offline=true. Faces never are.
_target_: pytorch_lightning.loggers.WandbLogger
project: facenamer
offline: false
