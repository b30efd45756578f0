// Reading a key file leaves no copy of a key, in any spelling, outside locked memory.
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "base/key_file/key_file.h"
#include "tests/support/memory_scan.h"

namespace pxc::test {
namespace {

// Forks a child that reads the file and stops. This process must not have seen the key by then.
pid_t stoppedReader(const std::string& path, const std::function<void(KeyFile)>& use) {
  const pid_t child = fork();
  if (child == 0) {
    // A handled signal saves the vector registers on the stack, where the search finds them.
    static_cast<void>(std::signal(SIGUSR1, [](int) { kill(getpid(), SIGSTOP); }));
    bestEffort([&] { use(KeyFile::read(path)); });
    kill(getpid(), SIGUSR1);
    _exit(0);
  }
  int status = 0;
  REQUIRE((waitpid(child, &status, WUNTRACED) == child && WIFSTOPPED(status)));
  return child;
}

Findings scanAndEnd(pid_t child, const Needles& needles) {
  Findings findings = scan(child, needles);
  kill(child, SIGKILL);
  waitpid(child, nullptr, 0);
  return findings;
}

}  // namespace

TEST_CASE_FIXTURE(Sandbox,
                  "no form of key file leaves its key in memory" * doctest::test_suite("base/key_scan")) {
  need({"openssl", "iconv"});
  for (const char* form :
       {"cat raw", "cat hex", "echo 01:$(cat hex); echo 01:$(cat hex)", "cat base64", "echo 01:$(cat hex)00",
        R"sh(echo "{\"kid\":\"AQ\",\"k\":\"$(sed 's/=/\\u003d/' base64)\"}")sh",
        R"sh(echo "[{\"k\":\"$(cat base64)\"}, oops")sh", "iconv -t UTF-16 hex"}) {
    INFO(form);
    must(
        fmt::format("{{ printf '\\1\\2'; openssl rand 30; }} >raw; base64 raw >base64; "
                    "od -An -v -tx1 raw | tr -d ' \\n' >hex; {{ {}; }} >file",
                    form));
    std::optional<KeyFile> kept;
    const pid_t keepingReader = stoppedReader(path("raw"), [&](KeyFile file) { kept = std::move(file); });
    const pid_t droppingReader = stoppedReader(path("file"), [](KeyFile /*file*/) {});
    Needles needles;
    for (const char* spelling : {"raw", "hex", "base64"}) {
      const Bytes bytes = read(spelling);
      for (size_t at = 0; at + 12 <= bytes.size(); ++at)
        needles.add(spelling, ByteView(bytes).subspan(at, 12));
    }
    CHECK(scanAndEnd(keepingReader, needles) == Findings{"raw"});
    for (const std::string& spelling : scanAndEnd(droppingReader, needles)) FAIL_CHECK(spelling);
  }
}

}  // namespace pxc::test
