# Multiple-instance learning from the names in subtitles. See also bagging/ and loss/.
_target_: facenamer.naming.mil.name_tracks
threshold: ${mil_threshold}
svm_c: ${mil_svm_c}
rounds: ${mil_rounds}
prior: ${mil_prior}
unknown_below: ${mil_unknown_below}
tune_on: ${mil_tune_on}
resume: ${mil_resume}
