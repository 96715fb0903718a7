_target_: pytorch_lightning.loggers.CSVLogger
