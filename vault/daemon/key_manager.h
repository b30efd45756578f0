// The one thread that changes the store, and puts keys into the engine.
#pragma once

#include <condition_variable>
#include <map>

#include "vault/daemon/request.h"
#include "vault/daemon/service.h"
#include "vault/store/store.h"

namespace pxc::vault {

// The daemon's own user is held only to the store's limit.
constexpr size_t kMaxKeysPerUser = 1000;

class KeyManager : public NonCopyable {
 public:
  // Checks the store, and loads its keys. It has exclusive use of that engine slot.
  KeyManager(Service& service, Store& store, uint32_t slot, bool isReadOnly);

  // enqueue() and stop() are thread-safe.
  void enqueue(Ticket ticket, Operation operation, RequestArguments arguments);
  // Call this after the workers have ended. Changes that are still queued are refused.
  void stop();
  void run();

 private:
  struct Change {
    Ticket ticket;
    Operation operation;
    RequestArguments arguments;
  };

  std::optional<Change> next();
  void serve(Change& change);
  Bytes make(Change& change, const KeyTable& table);
  std::shared_ptr<const KeyEntry> create(Change& change, const KeyTable& table);
  void checkCanCreate(const Change& change, const KeyTable& table) const;
  void save(const KeyTable& table, const char* event, const std::string& fields);
  std::shared_ptr<const KeyTable> withoutLapsedKeys();

  KeyItem& keyItem(uint32_t position);
  void runOneItem(VaultOperation operation);
  std::shared_ptr<const uint32_t> freeIndex();
  void load(std::span<const std::shared_ptr<const KeyEntry>> keys);

  Service& service_;
  Store& store_;
  bool isReadOnly_;
  uint32_t number_;
  VaultSlot& slot_;
  Tally& tally_;
  std::vector<std::weak_ptr<const uint32_t>> indices_{kSealIndex};
  uint32_t nextIndex_ = 0;

  std::mutex mutex_;
  std::condition_variable queued_;
  std::map<uint32_t, std::deque<Change>> queues_;  // by user, served round-robin
  uint32_t lastUser_ = 0;
  bool stopping_ = false;
};

}  // namespace pxc::vault
