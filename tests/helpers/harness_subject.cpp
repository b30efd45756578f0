// Suites that pass, fail and skip on purpose, for the tests of tests/support/main.cpp.
#include "tests/support/devices.h"

namespace pxc::test {

TEST_CASE("passes" * doctest::test_suite("passes")) { CHECK(divideUp(3, 2) == 2); }

TEST_CASE("warns, then skips" * doctest::test_suite("skips")) {
  WARN(divideUp(3, 2) == 1);
  MESSAGE("only a message");
  skipSuite("on purpose");
}

TEST_CASE("fails a check, then skips" * doctest::test_suite("check-then-skip")) {
  CHECK(divideUp(3, 2) == 1);
  skipSuite("on purpose");
}

TEST_CASE("fails with a message, then skips" * doctest::test_suite("message-then-skip")) {
  FAIL_CHECK("on purpose");
  skipSuite("on purpose");
}

TEST_CASE("fails in a subcase, and skips in the next" * doctest::test_suite("subcase-then-skip")) {
  SUBCASE("fails") { REQUIRE(divideUp(3, 2) == 1); }
  SUBCASE("skips") { skipSuite("on purpose"); }
}

TEST_SUITE("throw-then-skip") {
  TEST_CASE("throws") { throw std::runtime_error("on purpose"); }
  TEST_CASE("skips") { skipSuite("on purpose"); }
}

}  // namespace pxc::test
