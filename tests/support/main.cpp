#define DOCTEST_CONFIG_IMPLEMENT
#include <doctest/doctest.h>

#include "tests/support/devices.h"

namespace {

// A filter that matches nothing must not pass.
struct CountingListener : doctest::IReporter {
  static inline unsigned casesRun = 0;
  explicit CountingListener(const doctest::ContextOptions& /*options*/) {}
  void test_case_start(const doctest::TestCaseData& /*data*/) override { ++casesRun; }
  void test_case_end(const doctest::CurrentTestCaseStats& stats) override {
    failed = failed || !stats.testCaseSuccess;
  }
  static inline bool failed = false;

  void report_query(const doctest::QueryData& /*data*/) override {}
  void test_run_start() override {}
  void test_run_end(const doctest::TestRunStats& /*stats*/) override {}
  void test_case_reenter(const doctest::TestCaseData& /*data*/) override {}
  void test_case_exception(const doctest::TestCaseException& /*exception*/) override {}
  void subcase_start(const doctest::SubcaseSignature& /*signature*/) override {}
  void subcase_end() override {}
  void log_assert(const doctest::AssertData& /*data*/) override {}
  void log_message(const doctest::MessageData& /*data*/) override {}
  void test_case_skipped(const doctest::TestCaseData& /*data*/) override {}
};
REGISTER_LISTENER("counting", 1, CountingListener);

}  // namespace

void pxc::test::skipSuite(const std::string& reason) {
  fmt::print("skipped: {}\n", reason);
  std::fflush(stdout);  // NOLINT(cert-err33-c)
  std::_Exit(CountingListener::failed ? 1 : 77);
}

int main(int argc, char** argv) {
  // No test, and no program that one starts, may use or replace the user's own tuning.
  setenv("PIXELCRYPT_TUNING_DIR", "", 1);  // NOLINT(concurrency-mt-unsafe): there is no other thread yet
  // Most suites run on a software GPU too. Those that test the refusal take this away.
  setenv("PIXELCRYPT_ALLOW_UNPROTECTED", "1", 1);  // NOLINT(concurrency-mt-unsafe): likewise
  const int status = doctest::Context(argc, argv).run();
  pxc::test::closeEngine();
  return CountingListener::casesRun == 0 ? 1 : status;
}
