// Two programs whose working sets are larger than the default window.
#pragma once

#include <functional>

#include "bench/shield/runs.h"

namespace pxc::bench {

// Prefixes a command with the shield, or leaves it unchanged.
using Launcher = std::function<Command(Command)>;

// Fills a table in memory, indexes its column of scattered names, and prints a sum over the index.
Timing timeSqlite(const Launcher& launch, size_t rows);
// Runs `requests` each of redis-benchmark's SET and GET on random keys, from its 50 clients. Only the server
// goes through `launch`. The output is the server's count of the commands.
Timing timeRedis(const Launcher& launch, size_t requests, const std::string& socket);

}  // namespace pxc::bench
