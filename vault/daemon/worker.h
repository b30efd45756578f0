// A thread that moves requests between the rings and some of the engine's slots, and never waits for one job.
#pragma once

#include "vault/daemon/batch_job.h"
#include "vault/daemon/keeper.h"

namespace pxc::vault {

class RingWorker : public Pinned {
 public:
  RingWorker(Service& service, Keeper& keeper, std::span<const uint32_t> slots);

  // Until the scheduler stops and its jobs are done, or the engine is lost.
  void run();

 private:
  void serveUntilStopped();
  bool finishOneJob();
  bool takeRequest();
  void dispatch(Ticket ticket);
  Bytes answerTo(const Request& question, const Peer& peer) const;

  Service& service_;
  Keeper& keeper_;
  Tally& tally_;
  std::deque<BatchJob> jobs_;
  std::vector<BatchJob*> idle_;
  std::vector<BatchJob*> running_;
};

}  // namespace pxc::vault
