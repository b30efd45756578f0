// A thread that moves requests between the rings and some of the engine's slots, and never waits for one job.
#pragma once

#include "vault/daemon/batch_job.h"
#include "vault/daemon/key_manager.h"
#include "vault/daemon/page_job.h"

namespace pxc::vault {

class RingWorker : public NonCopyable {
 public:
  RingWorker(Service& service, KeyManager& keyManager, std::span<const uint32_t> slots);

  // Runs until the scheduler stops and this worker's jobs are done, or until the engine is lost.
  void run();

 private:
  // One of the engine's slots, which runs either a batch job or a page job.
  struct JobSlot {
    JobSlot(Service& service, uint32_t slot, Tally& tally)
        : batch(service, slot, tally), pages(service, slot, tally) {}

    BatchJob batch;
    PageJob pages;
    Job* job = &batch;
  };

  void serveUntilStopped();
  bool finishOneJob();
  bool takeRequest();
  void dispatch(Ticket ticket);
  Bytes answerTo(const Request& query, Connection& connection) const;
  Bytes describeKeys(const Request& query, const Peer& peer) const;
  bool stopFor(const Peer& peer, bool force) const;

  Service& service_;
  KeyManager& keyManager_;
  Tally& tally_;
  std::deque<JobSlot> jobSlots_;
  std::vector<JobSlot*> idle_;
  std::vector<JobSlot*> running_;
};

}  // namespace pxc::vault
