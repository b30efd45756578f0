// Tests the exit status of the test programs themselves.
#include "tests/support/sandbox.h"

namespace pxc::test {

TEST_SUITE_BEGIN("support/harness");

TEST_CASE_FIXTURE(Sandbox, "a skip never hides a failure") {
  CHECK(run("harness-subject --test-suite=passes").status == 0);
  CHECK(run("harness-subject --test-suite=passes,skips").status == 77);
  for (const char* kind : {"check", "message", "subcase", "throw"})
    CHECK_MESSAGE(run(fmt::format("harness-subject --test-suite={}-then-skip", kind)).status == 1, kind);
}

TEST_CASE_FIXTURE(Sandbox, "a name that matches no test fails the run") {
  for (const char* filter : {"--test-suite=pases", "--test-suite=passes,pases", "-ts=pases,skips",
                             "--test-suite=passes --test-case=passes,pases"})
    mustFail(fmt::format("harness-subject {}", filter), 1, "no test matches 'pases'");
  CHECK(run("harness-subject --test-suite='pas*'").status == 0);
  CHECK(run("harness-subject --test-suite=skips --test-case=passes").status == 1);
}

TEST_SUITE_END();

}  // namespace pxc::test
