from facenamer.evaluation.sweep import Job, _entries


def test_a_codebook_of_each_show_does_not_part_a_settings_jobs():
    fisher = {"embedder": "fisher"}
    jobs = [
        Job("0", show, settings, None)
        for show in ("a", "b")
        for settings in (
            fisher | {"embedder.weights": f"{show}.npz", "embedder.gaussians": 8},
            fisher | {"embedder.weights": f"{show}.npz", "embedder.gaussians": 16},
            {"embedder": "facenet"},
        )
    ]
    entries = _entries(jobs)
    assert [list(entry.keys.values()) for entry in entries] == [["fisher", 8], ["fisher", 16], ["facenet", None]]
    assert [len(entry.jobs) for entry in entries] == [2, 2, 2]
