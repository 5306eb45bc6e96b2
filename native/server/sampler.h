// From 6.1 a server samples resource use by itself, before any upcall, through the table of its pstat plugin.
// It takes a job's wildcard for one rank. In 6 a client that /proc does not list, which is any tool and any
// rank that has ended, has it free a list twice, and its thread then hangs for good.
#pragma once

namespace sampler {

// Comes after the server's init, which fills that table. From then on the plugin is given the connected
// clients by name. `isFragile` is for 6.
void guard(bool isFragile);

}  // namespace sampler
