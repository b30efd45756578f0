// Totals since the daemon started. None tells one key or user from another. It is thread-safe.
#pragma once

#include "vault/protocol/descriptions.h"
#include "vault/protocol/protocol.h"

namespace pxc::vault {

// Returns the name that the audit log and the metrics use, or "unknown".
const char* operationName(Operation operation);

struct Counts {
  uint64_t done = 0;
  uint64_t denied = 0;  // the peer has no such key, or may not use it in that way
  uint64_t failed = 0;

  void add(pxc_status status) {
    ++(status == PXC_OK                                                ? done
       : status == PXC_ERROR_NO_SUCH_KEY || status == PXC_ERROR_DENIED ? denied
                                                                       : failed);
  }
  Counts& operator+=(const Counts& more);
};

class Metrics {
 public:
  void countBatch(Operation operation, const Counts& messages, Clock::duration time);
  // Returns the metrics in Prometheus's text format.
  std::string text(const DaemonStatus& status) const;

  std::atomic<uint32_t> connections = 0;
  std::atomic<uint64_t> refusedConnections = 0;
  std::atomic<uint64_t> refusedRequests = 0;
  std::atomic<uint64_t> changes = 0;
  std::atomic<uint64_t> lostAuditWrites = 0;
  std::atomic<uint64_t> sealedPages = 0;
  std::atomic<uint64_t> openedPages = 0;

 private:
  static constexpr std::array<double, 8> kBucketSeconds = {0.0001, 0.0003, 0.001, 0.003,
                                                           0.01,   0.03,   0.1,   0.3};

  struct alignas(128) OperationTotals {
    std::atomic<uint64_t> done = 0;
    std::atomic<uint64_t> denied = 0;
    std::atomic<uint64_t> failed = 0;
    std::atomic<uint64_t> nanoseconds = 0;
    std::array<std::atomic<uint64_t>, kBucketSeconds.size() + 1> buckets{};
  };

  void appendMessages(std::string& text) const;
  void appendTimes(std::string& text) const;

  std::array<OperationTotals, kLastBatchOperation> batches_;
};

}  // namespace pxc::vault
