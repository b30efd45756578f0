// A running vault for shielded programs to use. The variant under test is the eviction method: "move",
// "write-protect", or none for the default.
#pragma once

#include "tests/support/vault/running_vault.h"

namespace pxc::test {

// Skips the suite unless this user may have a userfaultfd, and the kernel can evict as the variant says.
void needUserfault();
bool evictsByWriteProtection();

class ShieldingVault : public RunningVault {
 public:
  ShieldingVault();
  ~ShieldingVault() override;

  static std::string shielded(std::string_view command, std::string_view options = "");
  // `name` omits the prefix pixelcrypt_vault_.
  uint64_t metric(std::string_view name) const;
};

}  // namespace pxc::test
