_target_: facenamer.video.pyav_decoder.PyAv
hardware_decoding: ${hardware_decoding}
