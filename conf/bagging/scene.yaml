# One bag of the tracks of the mention's scene.
_target_: facenamer.naming.mention_bags.scene_tracks
