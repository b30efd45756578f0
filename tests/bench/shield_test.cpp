#include <nlohmann/json.hpp>

#include "tests/shield/shielding_vault.h"

namespace pxc::test {
namespace {

std::map<std::string, double> measure(const Sandbox& sandbox, std::string_view names) {
  needUserfault();
  sandbox.must(fmt::format("PATH=$PATH:'{}/../../servers' pixelcrypt-bench --json results shield-software/{}",
                           testsFolder().native(), names));
  std::map<std::string, double> results;
  const auto report = nlohmann::json::parse(sandbox.read("results"));
  for (const nlohmann::json& result : report.at("results")) results[result.at("name")] = result.at("value");
  return results;
}

}  // namespace

TEST_CASE_FIXTURE(Sandbox, "the benchmark measures a fault, and cells of both tables" *
                               doctest::test_suite("bench/shield")) {
  const auto results = measure(*this, "{fault,table-1/sha512,table-2/crypt/2}");
  CHECK(results.at("shield-software/fault") > results.at("shield-software/fault/no-vault"));
  CHECK(results.at("shield-software/table-1/sha512/4") > results.at("shield-software/table-1/sha512/32"));
  CHECK(results.at("shield-software/table-2/crypt/2") > 0);
}

TEST_CASE_FIXTURE(Sandbox,
                  "the benchmark sorts from each start of the stack" * doctest::test_suite("bench/shield")) {
  const auto results = measure(*this, "stack-starts");
  CHECK(results.at("shield-software/stack-starts/median") > 0);
  CHECK(results.at("shield-software/stack-starts/worst") > results.at("shield-software/stack-starts"));
}

TEST_CASE_FIXTURE(Sandbox, "the benchmark measures SQLite and Redis" * doctest::test_suite("bench/shield")) {
  need({"redis-benchmark", "sqlite3"});
  const auto results = measure(*this, "{sqlite,redis}");
  CHECK(results.at("shield-software/sqlite") > 1);
  CHECK(results.at("shield-software/redis") > 1);
}

// At 64 MiB, where the fixed costs count for more than at 1 GiB.
TEST_CASE_FIXTURE(Sandbox, "the shield adds under 5% to a program's memory" *
                               doctest::test_suite("bench/shield:memory")) {
  const double percent = measure(*this, "memory").at("shield-software/memory");
  CHECK(percent > 0);
  CHECK(percent < 5);
}

}  // namespace pxc::test
