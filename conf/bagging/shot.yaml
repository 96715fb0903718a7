# A bag for the mention's shot, and for each shot within `reach` of it.
_target_: facenamer.naming.mention_bags.shot_tracks
reach: 1
