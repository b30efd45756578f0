// How the cipher shaders are fitted to a device.
#pragma once

#include "engine/plan.h"
#include "vk/device.h"

namespace pxc::vk {

// The backend's variants.
enum class AesCore { LaneTables, Bitsliced };
inline constexpr std::array kAesCores = {AesCore::LaneTables, AesCore::Bitsliced};

const char* nameOf(AesCore core);

// Both fields are powers of two. A message is cut into about groupCount tasks, which sets the number of
// blocks for each invocation.
struct Launch {
  static constexpr uint32_t kMinGroup = 64;
  static constexpr uint32_t kMaxGroups = 32768;

  uint32_t groupSize;
  uint32_t groupCount;

  bool operator==(const Launch&) const = default;
};

// A submission of a batch costs about 60 µs of its own. ChaCha20-Poly1305 on messages of 64 KiB, in GB/s for
// 2,048 and 4,096: 419, 452.
constexpr size_t kPiecesPerSubmission = kMaxPiecesPerRun;

// What `pixelcrypt-bench tune` may choose.
struct Tuning {
  AesCore core;
  Launch aes;
  Launch chaCha;
  Launch chaChaPoly;

  const Launch& launchFor(Mode mode) const {
    return mode == Mode::ChaCha20Poly1305 ? chaChaPoly : mode == Mode::ChaCha20 ? chaCha : aes;
  }
  Launch launchFor(const Plan& plan) const;
  // This matches kBatch in the shaders.
  uint32_t blocksPerBatch() const { return core == AesCore::Bitsliced ? 8 : 1; }
  std::string summary() const;
  bool operator==(const Tuning&) const = default;
};

Tuning builtInTuning(const PhysicalDevice& device, AesCore core);
// Chooses lane tables only where they take constant time.
Tuning builtInTuning(const PhysicalDevice& device);

uint32_t maxGroupSize(const PhysicalDevice& device);
// Returns as many copies of the table as fit in shared memory, up to one for each bank.
uint32_t laneTableCopies(const PhysicalDevice& device, uint32_t groupSize);
bool takesConstantTime(const PhysicalDevice& device, const Tuning& tuning);
// Returns an empty string if the tuning is within the device's limits and takes constant time.
std::string whyUnsafe(const Tuning& tuning, const PhysicalDevice& device);
// Throws PXC_ERROR_LIMIT with the reason from whyUnsafe, if there is one.
void checkSafe(const Tuning& tuning, const PhysicalDevice& device);

}  // namespace pxc::vk
