// pixelcrypt-bench's mobile and tune suites, and the plots, as a user runs them.
#include <nlohmann/json.hpp>

#include "tests/support/sandbox.h"

namespace pxc::test {
namespace {

// With the minimum limits, there are fewer shaders to compile.
constexpr const char* kAsOwnUser =
    "unset PIXELCRYPT_TUNING_DIR XDG_CACHE_HOME; export HOME=$PWD/home PIXELCRYPT_VK_LIMITS=minimum; ";
constexpr const char* kEncryptKey =
    "pixelcrypt cipher encrypt --cipher aes-128-ctr --key key --iv 000102030405060708090a0b0c0d0e0f "
    "--backend vk "
    "--force key ";

}  // namespace

TEST_CASE_FIXTURE(Sandbox, "an engine uses what tune stores, and warns when that is damaged" *
                               doctest::test_suite("bench/vulkan")) {
  engine();
  const std::string user = kAsOwnUser;
  const Outcome tuned = must(user + "pixelcrypt-bench tune --size 1 --warm-up 0");
  CHECK((tuned.says("tune/bitsliced/aes-128-gcm/") && tuned.says("tune/bitsliced/chacha20/") &&
         !tuned.says("lane-tables")));
  const std::vector<std::string> names = list("home/.cache/pixelcrypt");
  REQUIRE(names.size() == 1);
  const std::string file = "home/.cache/pixelcrypt/" + names[0];
  const size_t choice = tuned.output.rfind("AES in ");
  REQUIRE(choice != std::string::npos);
  const std::string summary = tuned.output.substr(choice, tuned.output.find('\n', choice) - choice);
  CHECK(must(user + "pixelcrypt devices").says("bitsliced (tuned: " + summary));
  CHECK(!must(user + kEncryptKey + "tuned").says("ignored"));

  must("sed -i s/bitsliced/lane-tables/ " + file);
  CHECK(must(user + kEncryptKey + "ignored").says(names[0] + " is ignored: lane tables are not known"));
  must("truncate -s 150 " + file);
  const Outcome damaged = must(user + kEncryptKey + "ignored");
  CHECK((damaged.says("warning: ") && damaged.says(names[0] + " is ignored")));
  CHECK(read("ignored") == read("tuned"));

  const auto findsIt = [&](const char* settings) {
    return must(user + settings + kEncryptKey + "out").says("is ignored");
  };
  CHECK(findsIt("XDG_CACHE_HOME=$HOME/.cache HOME=$PWD "));
  CHECK(findsIt("PIXELCRYPT_TUNING_DIR=$HOME/.cache/pixelcrypt HOME=$PWD "));
  CHECK(findsIt("XDG_CACHE_HOME=relative "));
  CHECK(!findsIt("XDG_CACHE_HOME=$PWD/home/other "));
  CHECK(!findsIt("PIXELCRYPT_TUNING_DIR= "));
  CHECK(!findsIt("PIXELCRYPT_VK_LIMITS= "));

  mustFail("PIXELCRYPT_TUNING_DIR= pixelcrypt-bench tune --size 1", 2, "PIXELCRYPT_TUNING_DIR");
  mustFail("PIXELCRYPT_TUNING_DIR=key/below pixelcrypt-bench tune --size 1", 1, "cannot make key/below");
  mustFail(std::string("PIXELCRYPT_VK_LIMITS=least ") + kEncryptKey + "out", 1,
           "PIXELCRYPT_VK_LIMITS must be");
  const Outcome mistyped = must(
      "CUDA_VISIBLE_DEVICES= PIXELCRYPT_VK_LIMITS=least pixelcrypt cipher encrypt --cipher aes-128-ecb --key "
      "key key other");
  CHECK((mistyped.says("having passed over") && mistyped.says("PIXELCRYPT_VK_LIMITS must be")));
}

TEST_CASE_FIXTURE(Sandbox, "the study has each sweep and form, and the script plots what it is given" *
                               doctest::test_suite("bench/vulkan:mobile")) {
  engine();
  must(std::string(kAsOwnUser) +
       "pixelcrypt-bench mobile/group-count/shared-coalesced mobile/group-size/constant-strided/{1,128} "
       "mobile/blocks/{constant,shared}-{strided,coalesced}/{1,64} mobile/variant/bitsliced/aes-128-ctr "
       "--size 1 --warm-up 0 --json results");
  const auto report = nlohmann::json::parse(read("results"));
  CHECK(report.at("results").size() == 47 + 2 + 8 + 1);
  for (const nlohmann::json& result : report.at("results")) CHECK(result.at("value") > 0);

  if (run("/usr/bin/python3 -c 'import matplotlib'").status != 0)
    skipSuite("python3-matplotlib is not installed");
  const std::string plot =
      fmt::format("MPLCONFIGDIR=$PWD/home '{}' ", absolute(testFile("../scripts/plot.py")).native());
  must(plot + "results --folder plots");
  CHECK(list("plots") ==
        std::vector<std::string>{"mobile-blocks.png", "mobile-group-count.png", "mobile-group-size.png"});
  write(
      "sizes",
      viewOf(
          R"({"device": "a GPU", "results": [{"name": "sizes/aes-128-gcm/vk/64", "value": 1, "unit": "GB/s"}]})"));
  must(plot + "sizes --folder more");
  CHECK(list("more") == std::vector<std::string>{"sizes.png"});
  mustFail(plot + "key --folder none", 1, "is not a file of results");
}

}  // namespace pxc::test
