// A batch of messages, in one of the engine's slots.
#pragma once

#include "vault/daemon/items.h"
#include "vault/daemon/job.h"
#include "vault/daemon/service.h"

namespace pxc::vault {

class BatchJob final : public Job {
 public:
  BatchJob(Service& service, uint32_t slot, Tally& tally)
      : service_(service), number_(slot), slot_(service.engine.slot(slot)), tally_(tally) {}

  // The worker reads a request into this, and then calls start().
  Request& request() { return request_; }
  void start(Ticket ticket);
  bool isDone() override { return items_ == 0 || service_.engine.isDone(number_); }
  void finish() override;
  void abandon(const Error& error) override;
  // Wipes the messages that batches without secrets have left in an idle slot, which takes too long to do
  // after each. Returns false if there was nothing to wipe.
  bool wipeLeftovers();

 private:
  struct Message {
    const KeyEntry* key;
    Verdict verdict;
    MutableBytes item;  // empty if the message does not reach the engine
  };

  Verdict deliver(const Message& message, const Entry& entry, uint8_t* output, uint32_t& size) const;
  void count();

  Service& service_;
  uint32_t number_;
  VaultSlot& slot_;
  Tally& tally_;
  Request request_;
  ItemCodec codec_{};
  bool holdsSecrets_ = false;
  std::optional<Ticket> ticket_;
  std::shared_ptr<const KeyTable> keys_;
  Clock::time_point started_;
  uint32_t items_ = 0;
  uint32_t dataSize_ = 0;
  uint32_t leftoverSize_ = 0;
  std::array<Message, kMaxEntries> messages_{};
};

}  // namespace pxc::vault
