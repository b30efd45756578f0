// The benchmark runs and reports. Its figures are not judged here.
#include <nlohmann/json.hpp>

#include "tests/support/sandbox.h"
#include "vk/shared_device.h"

namespace pxc::test {

TEST_CASE_FIXTURE(Sandbox, "the benchmark reports a result beside its baseline and its limit" *
                               doctest::test_suite("bench/command")) {
  engine();
  const std::string name = fmt::format("{}/aes-128-gcm", backendName());
  CHECK(must(fmt::format("pixelcrypt-bench {} --size 1 --warm-up 0 --json results", name))
            .says("| openssl/aes-128-gcm"));
  const auto report = nlohmann::json::parse(read("results"));
  CHECK(report.at("device") == query(pxc_engine_get_info, engine()).device);
  CHECK(report.at("results").back().at("name") == name);
  for (const nlohmann::json& result : report.at("results"))
    CHECK((result.at("value") > 0 && result.at("unit") == "GB/s"));
  const Outcome sizes = must(fmt::format(
      "pixelcrypt-bench sizes/aes-128-gcm/{{{},openssl-1-core}} --size 1 --warm-up 0", backendName()));
  CHECK((sizes.says(fmt::format("{}/1048576", backendName())) && sizes.says("core/64") &&
         !sizes.says("chacha20")));
  mustFail(fmt::format("pixelcrypt-bench {} nothing --json none", name), 2, "no suite or result");
  CHECK(run(fmt::format("pixelcrypt-bench {0} {0}x --size 1 --warm-up 0 --json kept", name)).status == 2);
  CHECK(must("cat kept").says(name));
}

TEST_CASE_FIXTURE(Sandbox, "the benchmark measures other shapes of call, and a first start" *
                               doctest::test_suite("bench/command:shapes")) {
  engine();
  const Outcome outcome = must(
      "pixelcrypt-bench vk/{aes-128-{ctr/16m,gcm/batch-16k},chacha20-poly1305/chunks-64k,first-start} --size "
      "1 --warm-up 0");
  for (const char* limit : {"aes-128-ctr", "aes-128-gcm", "chacha20-poly1305", "first-start/warm"})
    CHECK(outcome.says(fmt::format("| vk/{} ", limit)));
}

TEST_CASE_FIXTURE(Sandbox, "the unsafe baseline leaks its key, and the default variant does not" *
                               doctest::test_suite("bench/command:leakage")) {
  engine();
  CHECK(must("pixelcrypt-bench leakage/lane-tables").says("unsafe-t-table leaks, and lane-tables does not"));
}

TEST_CASE_FIXTURE(Sandbox, "the gl suite has each variant, and the paper's three tables" *
                               doctest::test_suite("bench/command:gl")) {
  engine();
  CHECK(must("pixelcrypt-bench gl/table-1 gl/table-2 gl/table-3 gl/aes-128-ctr gl/aes-128-cbc/decrypt "
             "gl/aes-128-ctr/fixed "
             "--size 1 --warm-up 0 --json results")
            .says("| the paper 105.0 MB/s"));
  std::map<std::string, double> values;
  const auto report = nlohmann::json::parse(read("results"));
  for (const nlohmann::json& result : report.at("results")) values[result.at("name")] = result.at("value");
  for (const char* name : {"aes-128-ctr", "aes-128-cbc/decrypt", "aes-128-ctr/fixed", "table-1/c",
                           "table-2/rgb-50x50", "table-2/rgba-600x600", "table-3/gl-1-channel",
                           "table-3/c-byte-wise", "table-3/c-t-table", "table-3/openssl"})
    CHECK_MESSAGE(values[std::string("gl/") + name] > 0, std::string(name));
}

TEST_CASE_FIXTURE(Sandbox,
                  "the benchmark measures a desktop" * doctest::test_suite("bench/command:desktop")) {
  engine();
  const Outcome outcome =
      must("pixelcrypt-bench frames/{update-64{,/paced},lossless-1080p,rekey,sender-1080p} --warm-up 0");
  CHECK((outcome.says("frames/lossless-1080p/size") && outcome.says("frames/s")));
  for (const char* name : {"update-64", "update-64/paced", "lossless-1080p", "rekey", "sender-1080p"})
    CHECK(outcome.says(fmt::format("frames/{}/one-core", name)));
}

TEST_CASE_FIXTURE(Sandbox, "the benchmark measures batches of pictures" *
                               doctest::test_suite("bench/command:desktop")) {
  engine();
  CHECK(must("pixelcrypt-bench frames/jpeg-1080p/pipelined --warm-up 0")
            .says("| frames/jpeg-1080p/pipelined/pcie"));
}

TEST_CASE_FIXTURE(Sandbox, "the benchmark checks and times each form, or says why not" *
                               doctest::test_suite("bench/command:video")) {
  engine();
  if (!vk::leaseVideoDevice()->videoQueue()) {
    for (const char* name : {"cenc-1080p", "cenc-1080p/resting-clocks", "cenc-1080p/7-streams",
                             "h264-1080p/one-core", "hevc-1080p/cenc", "hevc-4k-hdr/sealed"})
      mustFail(fmt::format("pixelcrypt-bench frames/{}", name), 1, "no Vulkan video decoder");
    skipSuite("there is no Vulkan video decoder");
  }
  CHECK(must("pixelcrypt-bench frames/cenc-1080p --json results").says("frames/s | frames/h264-1080p"));
  CHECK(must("pixelcrypt-bench frames/cenc-1080p/7-streams").says("7-streams/one-alone"));
  CHECK(must("pixelcrypt-bench frames/hevc-1080p/cenc").says("frames/s | frames/hevc-1080p"));
}

}  // namespace pxc::test
