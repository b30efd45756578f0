// No program dumps core. None lowers RLIMIT_CORE, so what stops the dump here also stops one into a pipe.
#include <csignal>

#include "tests/support/sandbox.h"

namespace pxc::test {
namespace {

// Aborts the command once it has opened "fifo", and says whether the kernel dumped its core.
bool dumpsCore(const Sandbox& sandbox, const std::string& command, const char* otherEnd = ">") {
  // The previous command's killer may still have the old one open.
  sandbox.must("rm -f fifo; mkfifo fifo");
  const Outcome outcome =
      sandbox.run(fmt::format("LC_ALL=C; ulimit -c hard; (exec 3{}fifo; kill -ABRT $(cat id)) & "
                              "sh -c 'echo $$ >id; exec \"$@\"' sh {}; exit $?",
                              otherEnd, command));
  INFO(command, "\n", outcome.output);
  REQUIRE(outcome.status == 128 + SIGABRT);
  return outcome.says("core dumped");
}

}  // namespace

TEST_CASE_FIXTURE(Sandbox,
                  "a program that is aborted dumps no core" * doctest::test_suite("apps/core_dump")) {
  if (!dumpsCore(*this, "cat fifo")) skipSuite("this system dumps no cores");
  for (const char* command :
       {"pixelcrypt cipher encrypt --cipher aes-128-ecb --backend cpu --key key fifo out",
        "pixelcrypt-remote view 127.0.0.1:0 --headless --key fifo",
        "pixelcrypt-vault init --store store --passphrase-file fifo", "gl-texture fifo 1 1 key 00"})
    CHECK_FALSE_MESSAGE(dumpsCore(*this, command), command);
  CHECK_FALSE(dumpsCore(*this, "pixelcrypt-bench --warm-up 60 --json fifo", "<"));
}

}  // namespace pxc::test
