# Names groups of faces from who is addressed and spoken of.
_target_: facenamer.naming.dialogue.name_tracks
group_threshold: ${group_threshold}
weights: ${dialogue_weights}
