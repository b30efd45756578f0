#include <regex>

#include "tests/shield/shielding_vault.h"

namespace pxc::test {
namespace {

// Returns a command that touches `pages` pages in random order for `seconds` seconds.
std::string randomAccess(int seconds, std::string_view first = "", int pages = 3000) {
  return fmt::format(R"(perl -e '{} $text = "x"; $text x= {} * 4096; $end = time + {} + 1;)"
                     R"(substr($text, rand length $text, 1) = "y" while time < $end; print "done\n"')",
                     first, pages, seconds);
}

uint64_t numberBefore(const std::string& text, const std::string& words) {
  std::smatch match;
  REQUIRE_MESSAGE(std::regex_search(text, match, std::regex("(\\d+) " + words)), text);
  return std::stoull(match[1]);
}

}  // namespace

TEST_SUITE_BEGIN("shield/thrashing");

TEST_CASE_FIXTURE(ShieldingVault, "thrashing is reported once, with a window in which it ends") {
  need({"perl"});
  const Outcome thrashing = must(shielded(randomAccess(4)));
  CHECK_MESSAGE(
      std::regex_match(thrashing.output, std::regex("pixelcrypt-shield: warning: perl\\[\\d+\\] is thrashing "
                                                    "in a window of 256 pages[^\n]*\ndone\n")),
      thrashing.output);
  const uint64_t window = numberBefore(thrashing.output, "would hold");
  CHECK(window == 4096);
  CHECK(must(shielded(randomAccess(2), fmt::format("--window {} --idle 10", window))).output == "done\n");
  const Outcome idling = must(shielded(randomAccess(4), fmt::format("--window {} --idle 0.01", window)));
  CHECK_MESSAGE(idling.says("raise --idle"), idling.output);
}

TEST_CASE_FIXTURE(ShieldingVault, "the window that is named holds pages that take over a second to reach") {
  need({"perl"});
  CHECK(
      must(shielded(randomAccess(2, "", 60'000), "--stats")).says("in a second; --window 65536 would hold"));
}

TEST_CASE_FIXTURE(ShieldingVault, "--stats lets go of standard error when the program does") {
  need({"perl"});
  const std::string daemonizing =
      R"(perl -e 'exit if fork; open STDOUT, ">/dev/null"; open STDERR, ">/dev/null"; sleep 1 until -e "end"')";
  CHECK(
      must(shielded(daemonizing, "--stats") + " 2>&1 | timeout 10 grep -c 'faults took'; touch end").output ==
      "2\n");
}

TEST_CASE_FIXTURE(ShieldingVault,
                  "the warning does not land in a file that has taken standard error's number") {
  need({"perl"});
  CHECK(must(shielded(randomAccess(2, R"(close STDERR; open DATA, ">data"; fileno DATA == 2 or die;)")))
            .output == "done\n");
  CHECK(read("data").empty());
}

TEST_CASE_FIXTURE(ShieldingVault,
                  "--stats agrees with the daemon's counts, and comes before the program has ended") {
  write("random", randomBytes(kMiB, 1));
  must(shielded("sha512sum random", "--stats --window 4") + " 2>stats; cp stats seen");
  const std::string said = must("cat seen").output;
  CHECK(said.starts_with("pixelcrypt-shield: sha512sum["));
  CHECK(numberBefore(said, "pages opened") > 256);
  // The last few pages move between the report and the exit.
  CHECK(metric("opened_pages_total") - numberBefore(said, "pages opened") < 8);
  CHECK(metric("sealed_pages_total") - numberBefore(said, "sealed") < 8);

  CHECK(must(shielded("sh -c '(exit 0); kill $$'", "--stats") + " 2>&1 | grep -c 'faults took'").output ==
        "2\n");
}

TEST_SUITE_END();

}  // namespace pxc::test
