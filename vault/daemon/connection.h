// The daemon's end of one client's link.
#pragma once

#include "base/owned.h"
#include "vault/daemon/events.h"
#include "vault/daemon/peer.h"
#include "vault/daemon/session.h"
#include "vault/protocol/protocol.h"

namespace pxc::vault {

// The scheduler's accounts for a user or a connection: its requests in service, and when it was last served.
struct FairShare {
  std::atomic<uint32_t> inService = 0;
  uint64_t lastServed = 0;  // the scheduler's sequence number
};

struct Connection : NonCopyable {
  Connection(Peer identity, std::shared_ptr<FairShare> ofUser)
      : peer(std::move(identity)), userShare(std::move(ofUser)) {}
  // Wipes the pages that a shielded process, if it was killed, has left in the ring.
  ~Connection() override;

  // A slot that is submitted again too early waits, so that no two threads work on it.
  uint64_t waitingSlots() const { return ring->submitted & ~slotsInService; }

  // The client shares this eventfd, and could make a read block. So it is never read, and is watched
  // edge-triggered.
  const EventFd doorbell;
  const Peer peer;
  const std::shared_ptr<FairShare> userShare;
  FairShare share;
  std::atomic<uint64_t> slotsInService = 0;  // a bit for each slot
  MappedRing ring;                           // null until the handshake is done
  std::atomic<bool> isClosed = false;
  ShieldSession session;
};

// A request that has been taken from a ring. It keeps the ring mapped, and must be answered once.
class Ticket {
 public:
  Ticket(std::shared_ptr<Connection> connection, uint32_t slot);

  Connection& connection() const { return *connection_; }
  // It expires once the connection has ended, and its requests are answered.
  std::weak_ptr<const void> connectionLife() const { return connection_; }
  const Peer& peer() const { return connection_->peer; }
  // The client can change any part of the slot at any time.
  RingSlot& slot() const { return *slot_; }

  // The results must already be in the slot. The reason describes the first message that failed.
  void answerBatch(std::string_view reason) { answer({PXC_OK, 0}, reason); }
  void answerWith(ByteView bytes);
  void refuse(const Error& error) { answer({error.status(), 0}, error.what()); }

 private:
  void answer(AnswerHeader header, std::string_view reason);

  std::shared_ptr<Connection> connection_;
  RingSlot* slot_;
  uint64_t bit_;
};

}  // namespace pxc::vault
