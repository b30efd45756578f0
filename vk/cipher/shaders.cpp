#include "vk/cipher/shaders.h"

#include "shaders/bitsliced_aes_blocks.h"
#include "shaders/bitsliced_aes_tasks.h"
#include "shaders/bitsliced_cbc_serial.h"
#include "shaders/bitsliced_cenc_runs.h"
#include "shaders/bitsliced_gcm_outcomes.h"
#include "shaders/bitsliced_xts_sectors.h"
#include "shaders/cbc_chains.h"
#include "shaders/chacha_tasks.h"
#include "shaders/key_setup.h"
#include "shaders/lane_tables_aes_blocks.h"
#include "shaders/lane_tables_aes_tasks.h"
#include "shaders/lane_tables_cbc_serial.h"
#include "shaders/lane_tables_cenc_runs.h"
#include "shaders/lane_tables_gcm_outcomes.h"
#include "shaders/lane_tables_xts_sectors.h"
#include "shaders/poly_outcomes.h"

namespace pxc::vk {
namespace {

// Returns the value of kCopies or kSharesKeyPlanes. A software device with capped limits behaves as a phone
// would, so that tests without a GPU cover both paths.
uint32_t sharedLayoutFor(const PhysicalDevice& device, const Tuning& tuning) {
  if (tuning.core == AesCore::LaneTables) return laneTableCopies(device, tuning.aes.groupSize);
  return device.kind != DeviceKind::Software || device.capped ? 1 : 0;
}

// The table of group_ghash.glsl takes constant time where lane tables do.
bool hasRoomForHashTable(const PhysicalDevice& device, const Tuning& tuning) {
  constexpr uint64_t kHashTableSize = 16 * kKiB;
  return tuning.core == AesCore::LaneTables && sharedLayoutFor(device, tuning) * kKiB + kHashTableSize <=
                                                   device.properties.limits.maxComputeSharedMemorySize;
}

}  // namespace

CipherShaders::CipherShaders(const PhysicalDevice& device, const Tuning& tuning)
    : tuning_(tuning),
      sharedLayout_(sharedLayoutFor(device, tuning)),
      hashesByTable_(hasRoomForHashTable(device, tuning)) {}

Shader CipherShaders::keySetup() { return {kKeySetupSpirv, {}}; }

Shader CipherShaders::cbcChains() const { return {kCbcChainsSpirv, {tuning_.aes.groupSize}}; }

Shader CipherShaders::cencRuns(bool cbcs) const {
  return aes(kLaneTablesCencRunsSpirv, kBitslicedCencRunsSpirv, cbcs ? 1 : 0, false);
}

Shader CipherShaders::tasks(const Plan& plan) const {
  if (isChaCha(plan.mode))
    return {kChachaTasksSpirv,
            {tuning_.launchFor(plan).groupSize, plan.mode == Mode::ChaCha20Poly1305 ? 1U : 0U}};
  if (isCounterMode(plan.mode)) {
    const bool isGcm = plan.mode == Mode::Gcm;
    Shader shader = aes(kLaneTablesAesTasksSpirv, kBitslicedAesTasksSpirv, unrolledRounds(plan), isGcm);
    shader.constants.push_back(isGcm && hashesByTable_ ? 1 : 0);
    return shader;
  }
  const uint32_t inverse = plan.decrypting ? 1 : 0;
  if (plan.mode == Mode::Xts)
    return aes(kLaneTablesXtsSectorsSpirv, kBitslicedXtsSectorsSpirv, inverse, false);
  if (plan.isSerial()) return aes(kLaneTablesCbcSerialSpirv, kBitslicedCbcSerialSpirv, inverse, false);
  return aes(kLaneTablesAesBlocksSpirv, kBitslicedAesBlocksSpirv, inverse, plan.mode == Mode::Cbc);
}

Shader CipherShaders::tags(const Plan& plan) const {
  if (isChaCha(plan.mode)) return {kPolyOutcomesSpirv, {tuning_.launchFor(plan.mode).groupSize}};
  return aes(kLaneTablesGcmOutcomesSpirv, kBitslicedGcmOutcomesSpirv, unrolledRounds(plan), false);
}

Shader CipherShaders::aes(std::span<const uint32_t> laneTables, std::span<const uint32_t> bitsliced,
                          uint32_t form, bool choice) const {
  return {tuning_.core == AesCore::Bitsliced ? bitsliced : laneTables,
          {tuning_.aes.groupSize, form, sharedLayout_, choice ? 1U : 0U}};
}

// The bitsliced core loops over its rounds, so one pipeline serves every size of key.
uint32_t CipherShaders::unrolledRounds(const Plan& plan) const {
  return tuning_.core == AesCore::Bitsliced ? 0 : plan.rounds;
}

}  // namespace pxc::vk
