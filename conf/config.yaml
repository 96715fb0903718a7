# `settings` holds every key with its default (see `facenamer keys`), shared with the Python API.
# A file in a group names one part's `_target_` and its arguments. Without one, `settings` names the default part.
defaults:
  - settings
  - method: null
  - likelihood: null
  - bagging: null
  - loss: null
  - decoder: null
  - detector: null
  - embedder: null
  - voice_model: null
  - preset: null
  - trainer: default
  - logger: null
  - data: null
  - _self_
  - experiment: null
  - override hydra/job_logging: none

hydra:
  # A single run writes to `output` alone, and job n of a sweep to `output`/n.
  output_subdir: null
  run:
    dir: .
  sweep:
    dir: ${sweep_folder:${output},${input}}
    subdir: ${hydra.job.num}
  job:
    name: facenamer
  # Hydra's own notices, without every library's.
  hydra_logging:
    root:
      level: WARNING
    loggers:
      hydra:
        level: INFO
      hydra_plugins:
        level: INFO
