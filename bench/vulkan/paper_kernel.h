// Runs bench/vulkan/paper_ecb.comp, whose timing is not protected, on a testbed.
#pragma once

#include <map>

#include "bench/vulkan/testbed.h"

namespace pxc::bench {

struct PaperLaunch {
  bool sharedTables;
  bool coalesced;
  uint32_t groupSize;
  uint32_t groupCount;
  uint32_t blocksEach;  // for an invocation
};

class PaperKernel : public NonCopyable {
 public:
  PaperKernel(const Testbed& testbed, ByteView secret);

  // Returns how many bytes the launch encrypts, capped at the testbed's size.
  uint64_t bytesFor(const PaperLaunch& launch) const;
  void run(const PaperLaunch& launch);

 private:
  const Testbed& testbed_;
  vk::Commands commands_;
  vk::DeviceBuffer constants_;
  std::map<std::vector<uint32_t>, vk::Pipeline> pipelines_;
};

}  // namespace pxc::bench
