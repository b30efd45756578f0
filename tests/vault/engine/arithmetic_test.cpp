#include "tests/vault/engine/emulated_warp.h"
// These headers need the emulated intrinsics above.
#include "tests/support/devices.h"
#include "vault/engine/cuda/products.cuh"

namespace pxc::test {

TEST_CASE_TEMPLATE("both ways of multiplying limbs are exact, up to 2^52 itself" *
                       doctest::test_suite("vault/engine/arithmetic"),
                   Products, cuda::vault::DoubleProducts, cuda::vault::IntegerProducts) {
  using cuda::vault::kLimbMask;
  std::vector<uint64_t> limbs = {
      0, 1, 2, uint64_t{1} << 26, uint64_t{1} << 51, kLimbMask - 1, kLimbMask, kLimbMask + 1};
  for (uint64_t seed = 0; seed < 100; ++seed)
    limbs.push_back(readBigEndian(randomBytes(8, seed)) & kLimbMask);
  size_t wrong = 0;
  runWarp([&] {
    for (const uint64_t a : limbs) {
      for (const uint64_t b : limbs) {
        const auto factor = Products::factorOf(a);
        const auto isExact = [&](cuda::vault::Halves found, kernel::DoubleWide product) {
          return found.low == (product & kLimbMask) && found.high == product >> 52;
        };
        if (!isExact(Products::of(factor, b), kernel::DoubleWide{a} * b) ||
            !isExact(Products::of(factor + factor, b), kernel::DoubleWide{a} * b * 2) ||
            !isExact(Products::of(Products::precomputedOf(a), b), kernel::DoubleWide{a} * b) ||
            Products::limbOf(Products::precomputedOf(a)) != a)
          ++wrong;
      }
    }
  });
  CHECK(wrong == 0);
}

}  // namespace pxc::test
