"""Settings that spread extraction over processes and machines. They never change a result."""

from typing import Any, Literal

from pydantic import Field

from facenamer.settings.base import BaseSettings

SLURM_MEMORY_GB = 16  # for each job, unless the user asks for memory in some way


class WorkerSettings(BaseSettings):
    cluster: Literal["none", "ray", "slurm", "submitit_local"] = Field(
        default="none", description="Where extraction runs: on this machine, on Ray, or through submitit."
    )
    workers: int | None = Field(
        default=None,
        ge=1,
        description="Videos extracted at once; by default one for each four cores, and 1 to 4 a GPU.",
    )
    worker_gpus: int = Field(default=1, ge=0, le=1, description="GPUs that a cluster's worker asks for, if it has any.")
    worker_cpus: int = Field(default=4, ge=1, description="Cores that a cluster's worker asks for.")
    slurm: dict[str, Any] = Field(default={}, description="More submitit parameters, as `+slurm.slurm_partition=gpu`.")
