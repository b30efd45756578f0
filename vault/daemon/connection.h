// The daemon's end of one client's link.
#pragma once

#include "base/owned.h"
#include "vault/daemon/events.h"
#include "vault/daemon/peer.h"
#include "vault/daemon/session.h"
#include "vault/protocol/protocol.h"

namespace pxc::vault {

// How much of the daemon a user or a connection has now, and when it was last served.
struct Share {
  std::atomic<uint32_t> inService = 0;
  uint64_t lastTurn = 0;  // the scheduler's
};

struct Connection : NonCopyable {
  Connection(Peer identity, std::shared_ptr<Share> ofUser)
      : peer(std::move(identity)), userShare(std::move(ofUser)) {}
  // Wipes the pages that a shielded process, if it was killed, has left in the ring.
  ~Connection() override;

  // A slot that is submitted again too early waits, so that no two threads work on it.
  uint64_t waitingSlots() const { return ring->submitted & ~slotsInService; }

  // The client has it too, and could make a read block. So it is never lowered, and only its edges count.
  const Flag doorbell;
  const Peer peer;
  const std::shared_ptr<Share> userShare;
  Share share;
  std::atomic<uint64_t> slotsInService = 0;  // a bit for each
  MappedRing ring;                           // null until the greetings are over
  std::atomic<bool> isClosed = false;
  Tenant tenant;
};

// A request that has been taken from a ring. It keeps the ring mapped, and must be answered once.
class Ticket {
 public:
  Ticket(std::shared_ptr<Connection> connection, uint32_t slot);

  Connection& connection() const { return *connection_; }
  const Peer& peer() const { return connection_->peer; }
  // The client can change any of it at any time.
  RingSlot& slot() const { return *slot_; }

  // The results are in the slot. The reason is for the first that failed.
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
