"""Shares tile arrays among the ranks of an MPI job. docs/mpi.md describes it.

Only rank 0 runs the user's program. The others stop at `import ipupyc`, and follow its orders. This
module is all that a process imports when no MPI launcher started it.
"""

from __future__ import annotations

import os
import sys
from typing import TYPE_CHECKING, NoReturn

from ipupyc.diagnostics import Error

if TYPE_CHECKING:
    from ipupyc.host.array import TileArray
    from ipupyc.host.ranks.job import Job

# What the launchers of MPICH, Open MPI and Slurm tell their processes.
_SIZES = ("PMI_SIZE", "OMPI_COMM_WORLD_SIZE")
_UNSIZED = "PMIX_RANK"
_LOCAL_RANKS = ("MPI_LOCALRANKID", "OMPI_COMM_WORLD_LOCAL_RANK", "SLURM_LOCALID")
_SWITCH = "IPUPYC_MPI"

_job: Job | None = None


def join() -> None:
    """Take part in the job that started this process, if one did. Only rank 0 returns."""
    global _job
    size = _number_in(_SIZES)
    if os.environ.get(_SWITCH) == "0" or size == 1 or (size is None and _UNSIZED not in os.environ):
        return
    os.environ[_SWITCH] = "0"  # Child processes inherit the launcher's variables, but are no ranks.
    try:
        from ipupyc.host.ranks.job import Job
    except (ImportError, RuntimeError) as error:
        cause = str(error).partition("\n")[0]
        _give_up(
            f"an MPI launcher started this program, but MPI cannot be loaded ({cause})",
            "install it with: pip install 'ipupyc[mpi]'",
        )
    job = Job()
    if size not in (None, job.size):
        _give_up(
            f"the launcher started {size} ranks, but {job.library} sees {job.size}",
            "use the mpiexec that belongs to that library",
        )
    if not job.allows_threads:
        _give_up(f"{job.library} was built without threads", "use one with MPI_THREAD_MULTIPLE")
    if job.size == 1:
        return
    _job = job
    if job.rank:
        from ipupyc.host.ranks.follower import follow

        follow(job)
    job.lead()


def current_job() -> Job | None:
    """The job that this process is a rank of."""
    return _job if _job is not None and _job.is_open else None


def array_class() -> type[TileArray]:
    """The kind of array on which programs and graphs run."""
    if current_job() is None:
        from ipupyc.host.array import TileArray

        return TileArray
    from ipupyc.host.ranks.leader import SharedArray

    return SharedArray


def refuse(what: str) -> None:
    """For something that works only within one process."""
    if current_job() is not None:
        raise Error(f"error: {what} cannot be shared among MPI ranks; start it without mpiexec")


def _number_in(variables: tuple[str, ...]) -> int | None:
    values = (os.environ.get(name, "") for name in variables)
    return next((int(value) for value in values if value.isdecimal()), None)


def _give_up(reason: str, hint: str) -> NoReturn:
    """One rank on each machine speaks. A launcher would cut it short if the others failed first."""
    sys.exit(0 if _number_in(_LOCAL_RANKS) else f"error: {reason}; {hint}")
