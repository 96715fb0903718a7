from pathlib import Path

import pytest

from facenamer.cli.hydra_app import launch

JOBS = {"em_figure7": 9, "em_figure9": 12, "em_table3": 2, "em_table4": 4, "em_initialisation": 8}
EXPERIMENTS = sorted(path.stem for path in (Path(__file__).parents[3] / "conf/experiment").glob("em_*.yaml"))


@pytest.mark.parametrize("experiment", EXPERIMENTS)
def test_each_experiment_gives_its_distinct_jobs(experiment, tmp_path):
    jobs = []
    launch(
        jobs.append,
        {"experiment": experiment, "input": str(tmp_path), "output": str(tmp_path / "out"), "seed": "0"},
        [],
    )
    assert len({job.model_dump_json(exclude={"output"}) for job in jobs}) == JOBS.get(experiment, 1)
    assert {job.method for job in jobs} == ({"em", "exemplar"} if experiment == "em_table3" else {"em"})
