#include "vault/daemon/page_job.h"

#include <algorithm>

#include "vault/protocol/page_copy.h"

namespace pxc::vault {

static_assert(kMaxPages * sizeof(PageItem) <= kSlotDataSize);

void PageJob::admit(const Connection& connection, const Request& request) {
  requireSession(connection);
  if (request.operation == Operation::SealPages) return;
  for (const PageLabel& label : std::span(request.labels).first(request.count)) {
    if (!connection.session.mayOpen(label.binding))
      fail(PXC_ERROR_DENIED, "the page is neither this process's own nor one that it inherited");
  }
}

void PageJob::start(Ticket ticket, const Request& request) {
  const Ticket& taken = ticket_.emplace(std::move(ticket));
  operation_ = request.operation;
  count_ = request.count;
  const bool isSealing = operation_ == Operation::SealPages;
  for (uint32_t i = 0; i < count_; ++i) {
    const PageLabel& asked = request.labels[i];
    page(i).label =
        isSealing ? PageLabel{taken.connection().session.newBinding(asked.binding.identity)} : asked;
    copyPage(page(i).text, taken.slot().page(i));
    slot_.items[i] = {0, i * uint32_t{sizeof(PageItem)}, sizeof(PageItem), ItemStatus::Pending};
  }
  service_.engine.start(number_, isSealing ? VaultOperation::SealPage : VaultOperation::OpenPage, count_);
}

void PageJob::wipePages() {
  for (uint32_t i = 0; i < count_; ++i) wipePage(page(i).text);
}

void PageJob::finish() {
  const auto isWhole = [](const VaultItem& item) { return item.status == ItemStatus::Done; };
  if (!std::ranges::all_of(std::span(slot_.items, count_), isWhole))
    return abandon({PXC_ERROR_AUTHENTICATION, "the page has been modified, or is not the latest version"});

  RingSlot& shared = ticket_->slot();
  for (uint32_t i = 0; i < count_; ++i) {
    copyPage(shared.page(i), page(i).text);
    shared.setLabel(i, page(i).label);
  }
  ticket_->answerBatch("");
  if (operation_ == Operation::OpenPages) wipePages();
  (operation_ == Operation::OpenPages ? service_.metrics.openedPages : service_.metrics.sealedPages) +=
      count_;
  Tally::Update(tally_, ticket_->peer(), operation_).countsOf(nullptr).done += count_;
  ticket_.reset();
}

void PageJob::abandon(const Error& error) {
  if (!ticket_) return;
  wipePages();
  service_.refuse(*ticket_, error, tally_, operation_, nullptr);
  ticket_.reset();
}

}  // namespace pxc::vault
