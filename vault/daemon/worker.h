// A thread that moves requests between the rings and some of the engine's slots, and never waits for one job.
#pragma once

#include "vault/daemon/batch_job.h"
#include "vault/daemon/key_manager.h"
#include "vault/daemon/page_job.h"

namespace pxc::vault {

class RingWorker : public NonCopyable {
 public:
  RingWorker(Service& service, Keeper& keeper, std::span<const uint32_t> slots);

  // Until the scheduler stops and its jobs are done, or the engine is lost.
  void run();

 private:
  // One of the engine's slots, which has a job of one kind or the other.
  struct Bay {
    Bay(Service& service, uint32_t slot, Tally& tally)
        : batch(service, slot, tally), pages(service, slot, tally) {}

    BatchJob batch;
    PageJob pages;
    Job* job = &batch;
  };

  void serveUntilStopped();
  bool finishOneJob();
  bool takeRequest();
  void dispatch(Ticket ticket);
  Bytes answerTo(const Request& question, Connection& connection) const;
  Bytes keysAskedFor(const Request& question, const Peer& peer) const;
  bool stopFor(const Peer& peer, bool force) const;

  Service& service_;
  Keeper& keeper_;
  Tally& tally_;
  std::deque<Bay> bays_;
  std::vector<Bay*> idle_;
  std::vector<Bay*> running_;
};

}  // namespace pxc::vault
