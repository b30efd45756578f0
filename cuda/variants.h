// The cuda backend's variants: lane tables, and the forms of scatter-gather AES (Lin, Mathur and Zhou, 2019).
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace pxc::cuda {

// Where a round looks its bytes up: in whole T-tables, or in scattered T-tables or a scattered S-box.
enum class Lookup : uint32_t { Plain, TTable, Sbox };

struct ScatterForm {
  uint32_t bits;  // how many bits of each entry a sub-table holds
  Lookup first;
  Lookup inner;
  Lookup last;
  bool inShared;
};

struct AesVariant {
  std::string name;
  std::optional<ScatterForm> scatter;  // none for lane tables
  bool listed = false;

  // Describes the timing leaks that the variant has.
  std::vector<std::string> caveats() const;
};

constexpr const char* kVariantPatterns =
    "sg-{1,2,4,8}-{t,s}-{last,first-last,all}, sg-{1,2,4,8}-hybrid, and any but lane-tables with -global";

// The default variant comes first.
const std::vector<AesVariant>& allVariants();

}  // namespace pxc::cuda
