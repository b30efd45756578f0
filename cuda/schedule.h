// Decides which kernels run a plan, and on which tasks.
#pragma once

#include "cuda/kernels.h"
#include "engine/plan.h"

namespace pxc::cuda {

class Schedule {
 public:
  // Consumes the plan's spans.
  void assign(Plan& plan, const GpuConfig& gpu);

  const std::vector<kernel::Task>& tasks() const { return tasks_; }
  // `onDevice` is a copy of the tasks.
  void start(const Launch& launch, const kernel::Task* onDevice) const;

 private:
  void takeBulk(Plan& plan);

  std::vector<kernel::Task> tasks_;  // the bulk tasks, and then each wave
  size_t bulkCount_ = 0;
  std::vector<uint32_t> waveSizes_;
  uint32_t messageCount_ = 0;
};

}  // namespace pxc::cuda
