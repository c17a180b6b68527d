"""The ranks of this job, and the lines on which their hosts talk. Importing this starts MPI."""

from __future__ import annotations

import atexit
import ctypes
import math
import os
import time
from array import array
from itertools import count
from typing import Any

from mpi4py import MPI

# The functions of `Library` in runtime/array/ranks/link.py.
_FUNCTIONS = ("MPI_Isend", "MPI_Test", "MPI_Iprobe", "MPI_Get_count", "MPI_Recv")

# MPI's own waits spin. These give way at first, and then sleep for a part of their age.
_WAKEFUL_SECONDS = 0.0003
_LONGEST_NAP_SECONDS = 0.005
_AGE_PER_NAP = 16


class JobEndedError(Exception):
    """Rank 0 has gone, so nothing more will come."""


class Job:
    def __init__(self) -> None:
        self.communicator = MPI.COMM_WORLD.Dup()
        self.communicator.Set_errhandler(MPI.ERRORS_ARE_FATAL)  # Native code checks no result.
        self.rank, self.size = self.communicator.rank, self.communicator.size
        self.library = MPI.get_vendor()[0]
        self.allows_threads = MPI.Query_thread() == MPI.THREAD_MULTIPLE
        self.has_ended = False
        self.main_line = Line(self, 0)
        self._process = os.getpid()
        self._line_numbers = count()

        cores = os.sched_getaffinity(0)
        places = self.communicator.allgather(place := (MPI.Get_processor_name(), cores))
        self.machine_count = len({machine for machine, _ in places})
        self.own_cores = max(len(cores) // places.count(place), 1)

    @property
    def is_open(self) -> bool:
        """A forked process is no rank."""
        return not self.has_ended and os.getpid() == self._process

    def lead(self) -> None:
        """The others stay until this process exits, or its program finalizes MPI by itself."""
        atexit.register(self._dismiss)
        MPI.COMM_SELF.Set_attr(MPI.Comm.Create_keyval(delete_fn=self._dismiss), None)

    def new_line(self) -> Line:
        """It takes two tags: one for the hosts, and the next for their arrays."""
        line_count = (MPI.COMM_WORLD.Get_attr(MPI.TAG_UB) or 0) // 2
        return Line(self, 1 + 2 * (next(self._line_numbers) % line_count))

    def leave(self) -> None:
        MPI.Finalize()

    def _dismiss(self, *_: object) -> None:
        self.main_line.tell_followers(None)
        self.has_ended = True


class Line:
    """Carries Python values between rank 0 and the others, in order."""

    def __init__(self, job: Job, tag: int) -> None:
        self.job, self.tag = job, tag

    def send(self, rank: int, message: object) -> None:
        self.job.communicator.send(message, rank, self.tag)

    def tell_followers(self, message: object) -> None:
        if self.job.is_open:
            for rank in range(1, self.job.size):
                self.send(rank, message)

    def receive(self, seconds: float = math.inf) -> Any:
        """The next message from any rank, or None if there is none for so long."""
        start = time.monotonic()
        while (message := self.job.communicator.improbe(tag=self.tag)) is None:
            if self.job.has_ended:
                raise JobEndedError
            if (age := time.monotonic() - start) >= seconds:
                return None
            if age < _WAKEFUL_SECONDS:
                os.sched_yield()
            else:
                time.sleep(min(age / _AGE_PER_NAP, _LONGEST_NAP_SECONDS))
        return message.recv()

    def native_library(self) -> array[int]:
        """The words of a `Library`, by which an array calls the MPI that mpi4py has loaded."""
        library = ctypes.CDLL(MPI.__file__)
        functions = [ctypes.cast(library[name], ctypes.c_void_p).value or 0 for name in _FUNCTIONS]
        handles = [each.handle % 2**64 for each in (self.job.communicator, MPI.BYTE)]
        return array("Q", [*functions, *handles, self.tag + 1])
