#include "tests/shield/shielding_vault.h"

#include <fcntl.h>
#include <linux/userfaultfd.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/file.h"
#include "vault/client/control.h"

namespace pxc::test {
namespace {

bool isVariant(std::string_view name) { return variantName() != nullptr && variantName() == name; }

RunningVault::Start startIfAble() {
  needUserfault();
  return RunningVault::Start::Now;
}

}  // namespace

void needUserfault() {
  constexpr uint64_t kMoveFeature = 1 << 16;
  auto made = static_cast<int>(syscall(SYS_userfaultfd, O_CLOEXEC));
  if (made < 0) {
    const File device(open("/dev/userfaultfd", O_RDWR | O_CLOEXEC), "/dev/userfaultfd");
    made = ioctl(device.descriptor(), USERFAULTFD_IOC_NEW, O_CLOEXEC);
  }
  const File userfault(made, "a userfaultfd");
  uffdio_api api{UFFD_API, UFFD_FEATURE_PAGEFAULT_FLAG_WP};
  if (ioctl(made, UFFDIO_API, &api) != 0) skipSuite("this user has no userfaultfd that can write-protect");
  if (isVariant("move") && (api.features & kMoveFeature) == 0) skipSuite("this kernel has no UFFDIO_MOVE");
}

bool evictsByWriteProtection() { return isVariant("write-protect"); }

ShieldingVault::ShieldingVault() : RunningVault(startIfAble()) {}

// The daemon would ignore SIGTERM while a process left by a failed test still depends on it.
ShieldingVault::~ShieldingVault() { run("timeout 60 pixelcrypt-vault stop --force"); }

std::string ShieldingVault::shielded(std::string_view command, std::string_view options) {
  return fmt::format("pixelcrypt-shield {} {} -- {}",
                     evictsByWriteProtection() ? "--eviction write-protect" : "", options, command);
}

uint64_t ShieldingVault::metric(std::string_view name) const {
  vault::Client client({sizeof(pxc_vault_options)});
  const std::string metrics = vault::Control(client).metrics();
  const std::string start = fmt::format("\npixelcrypt_vault_{} ", name);
  const size_t at = metrics.find(start);
  REQUIRE_MESSAGE(at != std::string::npos, metrics);
  return std::stoull(metrics.substr(at + start.size()));
}

}  // namespace pxc::test
