# Usage: messages.py WORK COUNT. The same work as messages.js, with mpi4py.
import json
import sys
import time
from array import array

from mpi4py import MPI

world = MPI.COMM_WORLD
rank = world.rank


def time_of_each(count, work):
    world.Barrier()
    start = time.perf_counter()
    for _ in range(count):
        work()
    return (time.perf_counter() - start) * 1e6 / count


def half_trip(count, send, receive):
    def trip():
        if rank == 1:
            receive()
        send()
        if rank == 0:
            receive()

    return time_of_each(count, trip) / 2


def ping_pong(count):
    """The small message is a Python object, and the large one a buffer."""
    other, small, large = 1 - rank, b"\1" * 8, bytearray(b"\1" * (4 << 20))
    return {
        "small": half_trip(count, lambda: world.send(small, other), lambda: world.recv(source=other)),
        "large": half_trip(count // 100, lambda: world.Send(large, other), lambda: world.Recv(large, other)),
    }


def allreduce(count):
    one, total = array("d", [1]), array("d", [0])
    return {"time": time_of_each(count, lambda: world.Allreduce(one, total))}


figures = {"pingPong": ping_pong, "allreduce": allreduce}[sys.argv[1]](int(sys.argv[2]))
if rank == 0:
    print(json.dumps(figures))
