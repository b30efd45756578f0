#include "tests/vault/engine/emulated_warp.h"
// These headers need the emulated intrinsics above.
#include "tests/support/devices.h"
#include "tests/vault/engine/jobs.h"
#include "vault/engine/cuda/powers.cuh"

namespace pxc::test {
namespace {

using vault::BigNumber;

BigNumber joinLanes(const std::array<cuda::vault::Number, 32>& lanes, uint32_t first, uint32_t count) {
  BigNumber sum(BN_new());
  for (uint32_t lane = first + count; lane-- > first;) {
    for (size_t i = std::size(lanes[lane].limb); i-- > 0;) {
      BN_lshift(sum.get(), sum.get(), 52);
      BN_add_word(sum.get(), lanes[lane].limb[i]);
    }
  }
  return sum;
}

cuda::vault::Number laneOf(const BIGNUM* number, uint32_t rank) {
  cuda::vault::Number lane{};
  for (int bit = 0; bit < 260; ++bit)
    lane.limb[bit / 52] |= static_cast<uint64_t>(BN_is_bit_set(number, static_cast<int>(260 * rank) + bit))
                           << bit % 52;
  return lane;
}

// Runs of ones give every column its largest sum, and runs of zeros carry across lanes.
BigNumber operand(uint32_t bytes, uint64_t seed) {
  Bytes digits = randomBytes(bytes, seed);
  if (seed % 4 == 0) std::ranges::fill(digits, 0xff);
  if (seed % 4 == 1) std::fill(digits.begin() + 1, digits.end() - 1, 0);
  return numberFrom(digits);
}

// Each lane group has numbers of its own. The modulus is odd, and the base is below four times it.
struct PowerCase {
  PowerCase(uint32_t chunks, uint64_t seed)
      : modulus(operand(32 * chunks, seed)),
        base(operand(32 * chunks + 1, seed + seed / 4)),
        exponent(operand(32 * chunks, seed + 2)) {
    BN_set_bit(modulus.get(), 0);
    const BigNumber bound(BN_new());
    BN_lshift(bound.get(), modulus.get(), 2);
    BN_nnmod(base.get(), base.get(), bound.get(), scratch.get());
    BN_set_bit(one.get(), static_cast<int>(260 * chunks));
    BN_nnmod(one.get(), one.get(), modulus.get(), scratch.get());
  }

  cuda::vault::Words exponentOf(uint32_t rank) const {
    std::array<cuda::vault::Words, 8> lanes{};
    BN_bn2lebinpad(exponent.get(), reinterpret_cast<uint8_t*>(lanes.data()), sizeof lanes);
    return lanes.at(rank);
  }

  // The base and the power are in Montgomery's form.
  bool isPower(const BigNumber& found) const {
    const BigNumber wanted(BN_mod_inverse(nullptr, one.get(), modulus.get(), scratch.get()));
    BN_mod_mul(wanted.get(), wanted.get(), base.get(), modulus.get(), scratch.get());
    BN_mod_exp(wanted.get(), wanted.get(), exponent.get(), modulus.get(), scratch.get());
    BN_mod_mul(wanted.get(), wanted.get(), one.get(), modulus.get(), scratch.get());
    BN_mod_sub(wanted.get(), wanted.get(), found.get(), modulus.get(), scratch.get());
    return BN_is_zero(wanted.get()) == 1;
  }

  vault::BigNumberScratch scratch{BN_CTX_new()};
  BigNumber modulus;
  BigNumber base;
  BigNumber exponent;
  BigNumber one{BN_new()};
};

void checkPowers(uint32_t chunks) {
  using namespace cuda::vault;
  const uint32_t lanes = chunks <= 2 ? 2 : std::bit_ceil(chunks);
  std::vector<PowerCase> cases;
  while (cases.size() < 32 / lanes) cases.emplace_back(chunks, cases.size());
  std::array<Number, 32> powers{};
  runWarp([&] {
    const LaneGroup group{chunks, lanes};
    const PowerCase& own = cases[laneId() / lanes];
    const Modulus modulus(group, laneOf(own.modulus.get(), group.rank));
    const Number power = windowedPower(modulus, laneOf(own.one.get(), group.rank),
                                       laneOf(own.base.get(), group.rank), own.exponentOf(group.rank));
    powers.at(laneId()) = power;
  });
  for (uint32_t i = 0; i < cases.size(); ++i) {
    INFO(chunks, " chunks, case ", i);
    const BigNumber power = joinLanes(powers, i * lanes, lanes);
    CHECK(cases[i].isPower(power));
    CHECK(BN_num_bits(power.get()) <= 256 * chunks + 3);
  }
}

}  // namespace

TEST_CASE("powers by folding are OpenSSL's" * doctest::test_suite("vault/engine/arithmetic")) {
  for (const uint32_t chunks : {2, 3, 4, 5, 6, 7, 8}) checkPowers(chunks);
}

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
