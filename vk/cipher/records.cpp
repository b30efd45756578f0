#include "vk/cipher/records.h"

#include <algorithm>
#include <cstring>

#include "vk/cipher/tasks.h"

namespace pxc::vk {
namespace {

constexpr uint64_t kMaxWritten = 4 * kKiB;

}  // namespace

void checkFinished(uint32_t faults) {
  if ((faults & Report::kUnfinished) != 0) fail(PXC_ERROR_DEVICE, "the Vulkan driver cut a shader short");
}

std::vector<Range> Records::beginWith(size_t outcomeCount, const std::vector<ByteView>& parts) {
  const auto paddedSize = [](uint64_t size) { return roundUp(size + 1, kBindingAlignment); };
  const uint64_t resultsSize = sizeof(Report) + outcomeCount * sizeof(kernel::uvec4);
  uint64_t total = paddedSize(resultsSize);
  for (const ByteView part : parts) total += paddedSize(part.size());
  const DeviceBuffer& host = onHost_.atLeast(total);
  const Memory device = onDevice_.atLeast(total).memory();

  std::memset(host.mapped().data(), 0, resultsSize);
  new (host.mapped().data()) Report;
  results_ = {device, resultsSize};
  std::vector<Range> ranges;
  uint64_t at = paddedSize(resultsSize);
  for (const ByteView part : parts) {
    std::copy(part.begin(), part.end(), host.mapped().subspan(at).begin());
    ranges.push_back({device + at, paddedSize(part.size())});
    at += paddedSize(part.size());
  }
  commands_.begin();
  // The last submission that used these buffers ended with a barrier.
  commands_.stage("records", BarrierScope::None);
  if (total <= kMaxWritten) {
    commands_.write(device, host.mapped().first(total));
  } else {
    commands_.copy(device, host.memory(), total);
  }
  return ranges;
}

void Records::submit() {
  commands_.stage("report");
  commands_.copy(onHost_.current().memory(), results_.memory, results_.size);
  commands_.submit();
}

Results Records::wait() {
  commands_.wait();
  const auto* report = reinterpret_cast<const Report*>(onHost_.current().mapped().data());
  checkFinished(report->faults);
  return {report->faults,
          {reinterpret_cast<const kernel::uvec4*>(report + 1),
           (results_.size - sizeof(Report)) / sizeof(kernel::uvec4)}};
}

}  // namespace pxc::vk
