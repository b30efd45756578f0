#include "cuda/variants.h"

#include <fmt/format.h>

namespace pxc::cuda {
namespace {

// Shared memory serves any bytes of one row of 128 at once, and a sub-table takes 32 bytes for each bit.
constexpr uint32_t kMaxBitsInOneRow = 4;

std::vector<AesVariant> makeVariants() {
  using enum Lookup;
  std::vector<AesVariant> variants = {{"lane-tables", std::nullopt, true}};
  const auto add = [&](const std::string& name, ScatterForm form, bool listed = false) {
    form.inShared = true;
    variants.push_back({name, form, listed});
    form.inShared = false;
    variants.push_back({name + "-global", form});
  };
  add("sg-hybrid", {kMaxBitsInOneRow, Sbox, Plain, TTable}, true);
  add("unsafe-t-table", {8, Plain, Plain, Plain}, true);
  for (const uint32_t bits : {1, 2, 4, 8}) {
    for (const Lookup lookup : {TTable, Sbox}) {
      const std::string start = fmt::format("sg-{}-{}", bits, lookup == TTable ? 't' : 's');
      add(start + "-last", {bits, Plain, Plain, lookup});
      add(start + "-first-last", {bits, lookup, Plain, lookup});
      add(start + "-all", {bits, lookup, lookup, lookup});
    }
    add(fmt::format("sg-{}-hybrid", bits), {bits, Sbox, Plain, TTable});
  }
  return variants;
}

}  // namespace

std::vector<std::string> AesVariant::caveats() const {
  if (!scatter) return {};
  std::vector<std::string> caveats;
  if (scatter->last == Lookup::Plain || scatter->bits > kMaxBitsInOneRow) {
    caveats.push_back(fmt::format("{} is unsafe: the time of its lookups gives the key away", name));
  } else if (scatter->inner == Lookup::Plain) {
    caveats.push_back(
        fmt::format("{} does not hide the timing of all its rounds, so its time depends on the key", name));
  }
  if (!scatter->inShared)
    caveats.push_back(fmt::format("{} reads its tables through a cache that other kernels share", name));
  return caveats;
}

const std::vector<AesVariant>& allVariants() {
  static const std::vector<AesVariant> kVariants = makeVariants();
  return kVariants;
}

}  // namespace pxc::cuda
