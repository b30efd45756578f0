#include "bench/vulkan/paper_kernel.h"

#include <algorithm>
#include <bit>

#include "engine/aes_schedule.h"
#include "engine/kernels/tables.h"
#include "shaders/paper_ecb.h"

namespace pxc::bench {
namespace {

// This matches the shader's Constants block.
struct PaperConstants {
  std::array<std::array<uint32_t, 4>, 256> tables;
  AesSchedule roundKeys;
};

PaperConstants constantsFor(ByteView secret) {
  static constexpr kernel::Tables kTables = kernel::makeTables();
  PaperConstants constants{};
  for (size_t entry = 0; entry < 256; ++entry) {
    for (int row = 0; row < 4; ++row) constants.tables[entry][row] = std::rotl(kTables.aes[entry], 8 * row);
  }
  expandAesKey(secret, Direction::Encrypt, constants.roundKeys);
  return constants;
}

}  // namespace

PaperKernel::PaperKernel(const Testbed& testbed, ByteView secret)
    : testbed_(testbed),
      commands_(testbed.device()),
      constants_(testbed.device(), sizeof(PaperConstants), vk::Placement::Device,
                 VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT) {
  const PaperConstants constants = constantsFor(secret);
  commands_.begin();
  commands_.stage("tables");
  commands_.write(constants_.memory(), viewOf(&constants, sizeof constants));
  commands_.submitAndWait();
}

uint64_t PaperKernel::bytesFor(const PaperLaunch& launch) const {
  return std::min(testbed_.size(), kAesBlockSize * launch.groupSize * launch.groupCount * launch.blocksEach);
}

void PaperKernel::run(const PaperLaunch& launch) {
  const std::vector<uint32_t> form = {launch.groupSize, launch.sharedTables ? 1U : 0U,
                                      launch.coalesced ? 1U : 0U};
  const vk::Bindings bindings{.buffers = 2, .uniformBuffer = true};
  const std::array push = {static_cast<uint32_t>(bytesFor(launch) / kAesBlockSize), launch.blocksEach};
  commands_.begin();
  commands_.stage("cipher");
  commands_.dispatch(
      {.pipeline =
           pipelines_.try_emplace(form, testbed_.device(), kPaperEcbSpirv, bindings, form).first->second,
       .buffers = {testbed_.input(), testbed_.output()},
       .push = viewOf(push.data(), sizeof push),
       .groups = {launch.groupCount, 1},
       .uniformBuffer = {constants_.memory(), constants_.size()}});
  commands_.submitAndWait();
}

}  // namespace pxc::bench
