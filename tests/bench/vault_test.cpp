#include <nlohmann/json.hpp>

#include "tests/support/sandbox.h"

namespace pxc::test {

TEST_CASE_FIXTURE(Sandbox, "the benchmark runs a daemon of its own, and leaves nothing behind" *
                               doctest::test_suite("bench/vault")) {
  must(
      "mkdir scratch && TMPDIR=$PWD/scratch pixelcrypt-bench --warm-up 0 --json results "
      "vault-software/{rsa-1024,rsa-2048/async,ecdsa-p256/latency,figure-7,table-3}");
  CHECK(list("scratch").empty());
  std::map<std::string, double> results;
  const auto report = nlohmann::json::parse(read("results"));
  for (const nlohmann::json& result : report.at("results")) results[result.at("name")] = result.at("value");
  for (const char* name : {"rsa-1024", "rsa-1024/one-core", "rsa-2048/async", "ecdsa-p256/latency",
                           "figure-7/decrypt/16", "table-3/16"})
    CHECK(results[fmt::format("vault-software/{}", name)] > 0);
  CHECK(!results.contains("vault-software/rsa-2048"));
}

}  // namespace pxc::test
