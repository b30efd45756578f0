#include "bench/shield/databases.h"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <regex>
#include <thread>

#include "base/owned.h"
#include "bench/child.h"

namespace pxc::bench {
namespace {

class RedisServer : public NonCopyable {
 public:
  RedisServer(const Launcher& launch, const std::string& socket)
      : id_(spawnChild(launch({"redis-server", "--port", "0", "--unixsocket", socket, "--save", ""}),
                       File::open("/dev/null", O_RDONLY, "/dev/null"), log_.file(), log_.file())) {
    for (; access(socket.c_str(), F_OK) != 0; std::this_thread::sleep_for(std::chrono::milliseconds(10))) {
      if (waitpid(id_, nullptr, WNOHANG) != 0)
        fail(PXC_ERROR_UNAVAILABLE, "Redis did not start: {}", log_.contents());
    }
  }
  ~RedisServer() override {
    kill(id_, SIGTERM);
    awaitChild(id_);
  }

 private:
  MemoryFile log_;
  pid_t id_;
};

}  // namespace

// The names are squares modulo a prime, which come in no order that a pager could follow.
Timing timeSqlite(const Launcher& launch, size_t rows) {
  const std::string script = fmt::format(
      "CREATE TABLE t(id INTEGER PRIMARY KEY, name TEXT); "
      "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < {0}) "
      "INSERT INTO t SELECT i, printf('%032x', (i * {1} % {2}) * (i * {1} % {2}) % {2}) FROM n; "
      "CREATE INDEX names ON t(name); "
      "SELECT count(*), sum(id) FROM t WHERE name > printf('%032x', {2} / 2);",
      rows, 2654435761, 2147483647);
  return timeCommand(launch({"sqlite3", ":memory:", script}));
}

Timing timeRedis(const Launcher& launch, size_t requests, const std::string& socket) {
  const RedisServer server(launch, socket);
  const std::string count = std::to_string(requests);
  Timing timing =
      timeCommand({"redis-benchmark", "-s", socket, "-q", "-t", "set,get", "-n", count, "-r", count});
  const std::string counts = timeCommand({"redis-cli", "-s", socket, "info", "commandstats"}).output;
  timing.output.clear();
  for (const char* command : {"set", "get"}) {
    std::smatch match;
    if (!std::regex_search(counts, match, std::regex(fmt::format("cmdstat_{}:calls=\\d+", command))))
      fail(PXC_ERROR_INTERNAL, "Redis served no {} command", command);
    timing.output += match.str();
  }
  return timing;
}

}  // namespace pxc::bench
