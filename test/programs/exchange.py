# Each of two ranks reads what the other has put, through the official Python binding.
import pmix

client = pmix.PMIxClient()
status, me = client.init([])
assert status == pmix.PMIX_SUCCESS
job = {"nspace": me["nspace"], "rank": pmix.PMIX_RANK_WILDCARD}
_, size = client.get(job, "pmix.job.size", [])
client.put(pmix.PMIX_GLOBAL, "greeting", {"value": f"from {me['rank']}", "val_type": pmix.PMIX_STRING})
client.commit()
assert client.fence([job], []) == pmix.PMIX_SUCCESS
_, greeting = client.get({"nspace": me["nspace"], "rank": 1 - me["rank"]}, "greeting", [])
print(me["rank"], "of", size["value"], "got", greeting["value"])
client.finalize([])
