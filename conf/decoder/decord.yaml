_target_: facenamer.video.decord_decoder.Decord
