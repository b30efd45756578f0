#include "vk/cipher/tuning.h"

#include <algorithm>
#include <bit>

namespace pxc::vk {
namespace {

constexpr uint32_t kBanks = 32;

bool isPowerOfTwoWithin(uint32_t value, uint32_t min, uint32_t max) {
  return std::has_single_bit(value) && value >= min && value <= max;
}

}  // namespace

const char* nameOf(AesCore core) { return core == AesCore::Bitsliced ? "bitsliced" : "lane-tables"; }

// Each invocation makes its message's Poly1305 key and powers. ChaCha20-Poly1305 on messages of 64 KiB, in
// GB/s for groups of 64 and 512: 315, 210.
Launch Tuning::launchFor(const Plan& plan) const {
  const Launch& launch = launchFor(plan.mode);
  const bool isBatch =
      plan.mode == Mode::ChaCha20Poly1305 && plan.messages.size() > divideUp(launch.groupCount, 4);
  return {isBatch ? Launch::kMinGroup : launch.groupSize, launch.groupCount};
}

std::string Tuning::summary() const {
  return fmt::format("AES in {} groups of {}, ChaCha20 in {} of {}, with Poly1305 in {} of {}",
                     aes.groupCount, aes.groupSize, chaCha.groupCount, chaCha.groupSize,
                     chaChaPoly.groupCount, chaChaPoly.groupSize);
}

Tuning builtInTuning(const PhysicalDevice& device, AesCore core) {
  const bool software = device.kind == DeviceKind::Software;
  // Lane tables on an H100, in GB/s for groups of 256, 512 and 1,024: AES-128-CTR 557, 618, 626; GCM 352,
  // 398, 391.
  const uint32_t size = std::min(software ? 256U : 512U, maxGroupSize(device));
  // This many workgroups keep every multiprocessor busy to the end. With 16,384, an H100 loses a fifth to
  // launching them.
  const uint32_t count = software ? 8 : 2048;
  const Launch usual{size, count};
  // Each workgroup fills its tables. AES-128-GCM with 256, 512 and 2,048 of them: 401, 395, 382.
  const Launch laneTables{size, std::min(count, 512U)};
  // On an H100, 64 to 256 invocations are alike, and 512 lose an eighth. Every device allows 128.
  const Launch bitsliced{128, count};
  return {core, core == AesCore::Bitsliced ? bitsliced : laneTables, usual, usual};
}

Tuning builtInTuning(const PhysicalDevice& device) {
  const Tuning lanes = builtInTuning(device, AesCore::LaneTables);
  return takesConstantTime(device, lanes) ? lanes : builtInTuning(device, AesCore::Bitsliced);
}

uint32_t maxGroupSize(const PhysicalDevice& device) {
  const VkPhysicalDeviceLimits& limits = device.properties.limits;
  // No shader has been tried with more than 1,024.
  return std::bit_floor(
      std::min({limits.maxComputeWorkGroupInvocations, limits.maxComputeWorkGroupSize[0], 1024U}));
}

uint32_t laneTableCopies(const PhysicalDevice& device, uint32_t groupSize) {
  // A CPU has no banks, and would only spend time filling the copies.
  uint32_t copies = device.kind == DeviceKind::Software ? 1 : kBanks;
  // Beside the table, XTS has an S-box for each copy, and CBC a block for each invocation.
  const auto sharedSize = [&] {
    return copies * kKiB + std::max<uint64_t>(copies * kKiB / 4, groupSize * kAesBlockSize);
  };
  while (copies > 1 && sharedSize() > device.properties.limits.maxComputeSharedMemorySize) copies /= 2;
  return copies;
}

bool takesConstantTime(const PhysicalDevice& device, const Tuning& tuning) {
  return tuning.core == AesCore::Bitsliced ||
         (device.properties.vendorID == kNvidia && laneTableCopies(device, tuning.aes.groupSize) == kBanks);
}

std::string whyUnsafe(const Tuning& tuning, const PhysicalDevice& device) {
  for (const auto& [size, count] : {tuning.aes, tuning.chaCha, tuning.chaChaPoly}) {
    if (!isPowerOfTwoWithin(size, Launch::kMinGroup, maxGroupSize(device))) {
      return fmt::format("a group size must be a power of two from {} to {}, not {}", Launch::kMinGroup,
                         maxGroupSize(device), size);
    }
    if (!isPowerOfTwoWithin(count, 1, Launch::kMaxGroups))
      return fmt::format("a group count must be a power of two up to {}, not {}", Launch::kMaxGroups, count);
  }
  // CBC decryption keeps a block for each invocation, beside 2 KiB of round keys.
  if (tuning.aes.groupSize * kAesBlockSize + 2 * kKiB > device.properties.limits.maxComputeSharedMemorySize)
    return fmt::format("groups of {} need more shared memory than the device has", tuning.aes.groupSize);
  return takesConstantTime(device, tuning) ? "" : "lane tables are not known to take constant time here";
}

void checkSafe(const Tuning& tuning, const PhysicalDevice& device) {
  if (const std::string objection = whyUnsafe(tuning, device); !objection.empty())
    throw Error(PXC_ERROR_LIMIT, objection);
}

}  // namespace pxc::vk
