"""The official Python binding's side of the benchmark. Usage: work.py NAME SIZE. The work is that of work.c."""
import json
import sys
import time

import pmix

client = pmix.PMIxClient()
status, me = client.init([])
assert status == pmix.PMIX_SUCCESS, status
job = [{"nspace": me["nspace"], "rank": pmix.PMIX_RANK_WILDCARD}]
peer = {"nspace": me["nspace"], "rank": 1}


def fence(directives):
    assert client.fence(job, directives) == pmix.PMIX_SUCCESS


def get(key):
    assert client.get(peer, key, [])[0] == pmix.PMIX_SUCCESS


def time_each(call, arguments):
    start = time.perf_counter()
    for argument in arguments:
        call(argument)
    return (time.perf_counter() - start) * 1e6 / len(arguments)


def gets(count):
    keys = [f"key{index}" for index in range(count)]
    for key in keys:
        client.put(pmix.PMIX_GLOBAL, key, {"value": key, "val_type": pmix.PMIX_STRING})
    client.commit()
    fence([{"key": pmix.PMIX_COLLECT_DATA, "value": True, "val_type": pmix.PMIX_BOOL}])
    return time_each(get, keys) if me["rank"] == 0 else 0


def fences(count):
    # The ranks have started at different times.
    fence([])
    return time_each(fence, [[]] * count)


result = {"get": gets, "fence": fences}[sys.argv[1]](int(sys.argv[2]))
if me["rank"] == 0:
    print(json.dumps({"time": result}), flush=True)
fence([])
client.finalize([])
