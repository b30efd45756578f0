#include "base/c_boundary.h"

#include "tests/support/devices.h"

namespace pxc {
namespace {

// A struct that has grown since its first release.
struct GrownStruct {
  size_t struct_size;
  uint64_t released;
  uint64_t added;
};

}  // namespace

template <>
inline constexpr size_t kReleasedSize<GrownStruct> = 16;

}  // namespace pxc

namespace pxc::test {

TEST_SUITE_BEGIN("base/c_boundary");

TEST_CASE("a field that was added later is neither read from an old binary's struct nor written to it") {
  GrownStruct old{16, 1, 0xdead};
  CHECK(readOptions(&old).released == 1);
  CHECK(readOptions(&old).added == 0);
  writeResult(resultStruct(&old), {0, 2, 3});
  CHECK((old.struct_size == 16 && old.released == 2 && old.added == 0xdead));

  old.struct_size = sizeof old;
  CHECK(readOptions(&old).added == 0xdead);
}

TEST_CASE("a later release's struct is accepted only while its new fields are zero") {
  struct {
    GrownStruct known{32, 1, 2};
    uint64_t later = 0;
  } given;
  CHECK(readOptions(&given.known).added == 2);
  given.later = 1;
  CHECK(statusOf([&] { readOptions(&given.known); }) == PXC_ERROR_UNSUPPORTED);
}

TEST_CASE("an impossible struct_size is refused") {
  for (const size_t size : {0, 8, 15, 4097}) {
    GrownStruct given{size};
    CHECK(statusOf([&] { readOptions(&given); }) == PXC_ERROR_ARGUMENT);
    CHECK(statusOf([&] { resultStruct(&given); }) == PXC_ERROR_ARGUMENT);
  }
}

TEST_CASE("one known flag is not taken for another") {
  CHECK(statusOf([] { checkFlags(2, 1 | 2); }) == PXC_OK);
  CHECK(!hasFlag(2, 1));
  CHECK(hasFlag(1 | 2, 1));
  CHECK(statusOf([] { checkFlags(4, 1 | 2); }) == PXC_ERROR_UNSUPPORTED);
}

TEST_SUITE_END();

}  // namespace pxc::test
