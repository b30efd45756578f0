#define DOCTEST_CONFIG_IMPLEMENT
#include <doctest/doctest.h>

#include <algorithm>
#include <atomic>

#include "tests/support/devices.h"

namespace {

// Ends the run if a name in the filter matches no test. doctest has no public way to its parsed filters.
void requireMatches(const doctest::ContextOptions& options, size_t filter,
                    const char* doctest::TestCaseData::*field) {
  for (const doctest::String& name :
       static_cast<const doctest::detail::ContextState&>(options).filters.at(filter)) {
    const auto matches = [&](const doctest::TestCaseData& test) {
      return doctest::matchesAny(test.*field, {name}, false, options.case_sensitive);
    };
    if (std::ranges::any_of(doctest::detail::getRegisteredTests(), matches)) continue;
    fmt::print(stderr, "no test matches '{}'\n", name.c_str());
    std::_Exit(1);
  }
}

// Keeps a run from passing or being skipped when it ran nothing, or when something has failed.
struct CountingListener : doctest::IReporter {
  static inline unsigned casesRun = 0;
  // Set at once, since a skip ends the program before the case does.
  static inline std::atomic<bool> failed = false;

  explicit CountingListener(const doctest::ContextOptions& options) {
    constexpr size_t kSuiteFilter = 2;
    constexpr size_t kCaseFilter = 4;
    requireMatches(options, kSuiteFilter, &doctest::TestCaseData::m_test_suite);
    requireMatches(options, kCaseFilter, &doctest::TestCaseData::m_name);
  }
  void test_case_start(const doctest::TestCaseData& /*data*/) override { ++casesRun; }
  void test_case_end(const doctest::CurrentTestCaseStats& stats) override {
    if (!stats.testCaseSuccess) failed = true;
  }
  void log_assert(const doctest::AssertData& data) override {
    if (data.m_failed && (data.m_at & doctest::assertType::is_warn) == 0) failed = true;
  }
  void log_message(const doctest::MessageData& data) override {
    if ((data.m_severity & doctest::assertType::is_warn) == 0) failed = true;
  }
  void test_case_exception(const doctest::TestCaseException& /*exception*/) override { failed = true; }

  void report_query(const doctest::QueryData& /*data*/) override {}
  void test_run_start() override {}
  void test_run_end(const doctest::TestRunStats& /*stats*/) override {}
  void test_case_reenter(const doctest::TestCaseData& /*data*/) override {}
  void subcase_start(const doctest::SubcaseSignature& /*signature*/) override {}
  void subcase_end() override {}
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
  // Most suites run on a software GPU too. Those that test the refusal unset this.
  setenv("PIXELCRYPT_ALLOW_UNPROTECTED", "1", 1);  // NOLINT(concurrency-mt-unsafe): still one thread
  doctest::Context context(argc, argv);
  const int status = context.run();
  pxc::test::closeEngine();
  // A query, such as for the list of cases, runs none.
  return CountingListener::casesRun == 0 && !context.shouldExit() ? 1 : status;
}
