#include "vault/daemon/connection.h"

#include <algorithm>

namespace pxc::vault {

Ticket::Ticket(std::shared_ptr<Connection> connection, uint32_t slot)
    : connection_(std::move(connection)), slot_(&connection_->ring->slots.at(slot)) {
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
  --connection_->share.inService;
  --connection_->userShare->inService;
  if (slot_->state.exchange(SlotState::Answered) == SlotState::Awaited) wakeSleeper(*slot_);
}

}  // namespace pxc::vault
