#include "tests/shield/shielding_vault.h"

namespace pxc::test {
namespace {

class ProgramsVault : public ShieldingVault {
 public:
  ProgramsVault() { write("random", randomBytes(8 * kMiB, 1)); }

  void checkSameOutput(const std::string& command, std::initializer_list<int> windows) const {
    must(command + " >plain");
    REQUIRE(file_size(path("plain")) >= 32);
    for (const int window : windows) {
      INFO(command, " in a window of ", window);
      const uint64_t opened = metric("opened_pages_total");
      must(shielded(command, fmt::format("--window {}", window)) + " >under 2>errors");
      CHECK(run("grep -v 'is thrashing' errors").output.empty());
      CHECK(read("under") == read("plain"));
      CHECK(metric("opened_pages_total") > opened);
    }
  }
};

}  // namespace

TEST_SUITE_BEGIN("shield/programs");

TEST_CASE_FIXTURE(ProgramsVault, "sha512sum") { checkSameOutput("sha512sum random", {4, 8}); }

TEST_CASE_FIXTURE(ProgramsVault, "openssl enc") {
  need({"openssl"});
  checkSameOutput("openssl enc -aes-256-cbc -pbkdf2 -iter 10 -nosalt -pass file:key -in random", {8, 32});
}

// sort uses threads only for 131,072 lines or more.
TEST_CASE_FIXTURE(ProgramsVault, "sort --parallel") {
  must("head -c 1800000 random | base64 -w 8 >lines");
  checkSameOutput("env LC_ALL=C sort --parallel=4 lines", {256});
}

TEST_CASE_FIXTURE(ProgramsVault, "xz -T2") {
  need({"xz"});
  must("seq 200000 >numbers");
  checkSameOutput("xz -T2 -0 --block-size=256KiB -c numbers", {256});
}

TEST_CASE_FIXTURE(ProgramsVault, "a shell's pipeline") {
  checkSameOutput(
      "bash -c 'for n in 1 2; do echo $(seq $n 30000 | tr 0-9 a-j | sort -r | gzip | sha1sum); done'",
      {32, 256});
}

TEST_CASE_FIXTURE(ProgramsVault, "Python with threads and subprocesses") {
  need({"/usr/bin/python3"});
  const std::string script = absolute(testFile("shield/threads_and_children.py"));
  checkSameOutput(fmt::format("/usr/bin/python3 -W ignore '{}'", script), {256});
}

TEST_CASE_FIXTURE(ProgramsVault, "many programs at once") {
  must("head -c 300000 random >small && sha512sum small >wanted && mkfifo go");
  const auto all = start(fmt::format("exec 3<>go; for n in $(seq 64); do {} >got-$n & done; wait",
                                     shielded("sh -c 'read word <&3; exec sha512sum small'", "--window 4")));
  REQUIRE(eventually([&] { return metric("shielded_processes") == 64; }));
  must("yes | head -n 64 >go");
  write("errors", viewOf(all->wait().output));
  CHECK(run("grep -v 'is thrashing' errors").output.empty());
  must("for n in $(seq 64); do cmp wanted got-$n || exit; done");
  CHECK(eventually([&] { return metric("shielded_processes") == 0; }));
}

TEST_SUITE_END();

TEST_CASE_FIXTURE(ShieldingVault, "system calls behave the same under the shield as without it" *
                                      doctest::test_suite("shield/programs:calls")) {
  for (const char* options : {"--window 4", "--window 32 --idle 0.01", "--window 16 --no-stack"}) {
    for (const char* suite : {"mapping", "process", "kernel", "thread"}) {
      const Outcome outcome =
          must(shielded(fmt::format("'{}/shield-subject' -ts={}", testsFolder().native(), suite), options));
      INFO(std::string(options), "\n", outcome.output);
      CHECK(!outcome.says(" 0 passed"));
      write("said", viewOf(outcome.output));
      CHECK(run("grep pixelcrypt-shield said | grep -v 'is thrashing'").output.empty());
    }
  }
}

}  // namespace pxc::test
