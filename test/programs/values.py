"""Rank 1 beside a Node rank 0, with the official binding: puts what it reads as "js.KEY" back as "echo.KEY"."""
import sys

import pmix

client = pmix.PMIxClient()
status, me = client.init([])
assert status == 0, status
collect = [{"key": pmix.PMIX_COLLECT_DATA, "value": True, "val_type": pmix.PMIX_BOOL}]
assert client.fence([], collect) == 0
for key in sys.argv[1:]:
    status, value = client.get({"nspace": me["nspace"], "rank": 0}, "js." + key, [])
    assert status == 0, (key, status)
    assert client.put(pmix.PMIX_GLOBAL, "echo." + key, value) == 0, key
assert client.commit() == 0
assert client.fence([], collect) == 0
assert client.fence([], []) == 0
assert client.finalize([]) == 0
