"""The work of wire-up.js with the official Python binding."""
import pmix

client = pmix.PMIxClient()
status, me = client.init([])
assert status == pmix.PMIX_SUCCESS, status
job = {"nspace": me["nspace"], "rank": pmix.PMIX_RANK_WILDCARD}


def get(proc, key):
    status, found = client.get(proc, key, [])
    assert status == pmix.PMIX_SUCCESS, status
    return found["value"]


size = get(job, pmix.PMIX_JOB_SIZE)
own = {"value": {"bytes": b"x" * 1024, "size": 1024}, "val_type": pmix.PMIX_BYTE_OBJECT}
assert client.put(pmix.PMIX_GLOBAL, "address", own) == pmix.PMIX_SUCCESS
assert client.commit() == pmix.PMIX_SUCCESS
collect = {"key": pmix.PMIX_COLLECT_DATA, "value": True, "val_type": pmix.PMIX_BOOL}
assert client.fence([job], [collect]) == pmix.PMIX_SUCCESS
for rank in range(size):
    get({"nspace": me["nspace"], "rank": rank}, "address")
client.finalize([])
