#include "vault/daemon/connection.h"

#include <sys/mman.h>

#include <algorithm>

#include "vault/protocol/page_copy.h"

namespace pxc::vault {

Connection::~Connection() {
  std::array<uint8_t, sizeof(Ring) / kPageSize> states{};
  if (!session.isEnrolled()) return;
  // Wiping a page that was never used would allocate it.
  if (mincore(ring.get(), sizeof(Ring), states.data()) != 0) states.fill(1);
  for (size_t i = 0; i < states.size(); ++i) {
    const bool isData = i > 0 && (i - 1) * kPageSize % sizeof(RingSlot) >= offsetof(RingSlot, data);
    if (isData && states[i] % 2 != 0) wipePage(reinterpret_cast<uint8_t*>(ring.get()) + i * kPageSize);
  }
}

Ticket::Ticket(std::shared_ptr<Connection> connection, uint32_t slot)
    : connection_(std::move(connection)),
      slot_(&connection_->ring->slots.at(slot)),
      bit_(uint64_t{1} << slot) {
  connection_->slotsInService |= bit_;
  ++connection_->share.inService;
  ++connection_->userShare->inService;
}

void Ticket::answerWith(ByteView bytes) {
  if (bytes.size() > kRingDataSize) fail(PXC_ERROR_INTERNAL, "the answer does not fit in the ring");
  std::ranges::copy(bytes, slot_->data.begin());
  answer({PXC_OK, static_cast<uint32_t>(bytes.size())}, "");
}

void Ticket::answer(AnswerHeader header, std::string_view reason) {
  slot_->answer = header;
  *std::ranges::copy(reason.substr(0, slot_->reason.size() - 1), slot_->reason.begin()).out = '\0';
  connection_->slotsInService &= ~bit_;
  --connection_->share.inService;
  --connection_->userShare->inService;
  if (slot_->state.exchange(SlotState::Answered) == SlotState::Awaited) wakeSleeper(*slot_);
}

}  // namespace pxc::vault
