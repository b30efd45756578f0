#pragma once

#include <algorithm>

#include "tests/support/vault/running_vault.h"
#include "vault/client/dial.h"
#include "vault/protocol/page_copy.h"

namespace pxc::test {

struct SealedPage {
  PageLabel label;
  Bytes text;
};

// A vault client that uses the paging protocol as the shield does.
class PageClient {
 public:
  explicit PageClient(const RunningVault& vault) : link_(vault::dial({vault.socket()}, false, deadline())) {}

  pxc_status enrol() { return ask({vault::Operation::Enrol}); }
  pxc_status enrol(const vault::ForkToken& forkToken) {
    std::ranges::copy(forkToken, slot().parameters.begin());
    return ask({vault::Operation::Enrol, 0, sizeof forkToken});
  }
  vault::ForkToken requestForkToken() {
    REQUIRE(ask({vault::Operation::CreateForkToken}) == PXC_OK);
    vault::ForkToken forkToken;
    std::copy_n(slot().data.begin(), forkToken.size(), forkToken.begin());
    return forkToken;
  }

  SealedPage seal(ByteView text, PageBinding requested = {.identity = 7}) {
    REQUIRE(exchange(vault::Operation::SealPages, {{requested}, {text.begin(), text.end()}}) == PXC_OK);
    return {slot().label(0), page()};
  }
  pxc_status open(const SealedPage& sealed) { return exchange(vault::Operation::OpenPages, sealed); }
  void wipeRing() { wipePage(slot().page(0)); }
  Bytes page() { return {slot().page(0), slot().page(1)}; }

  pxc_status ask(const vault::RequestHeader& request) {
    slot().request = request;
    link_->submit(0);
    REQUIRE(link_->await(0, {}, deadline()) == vault::Link::Wait::Answered);
    return static_cast<pxc_status>(slot().answer.status);
  }

 private:
  static vault::Clock::time_point deadline() { return vault::Clock::now() + std::chrono::minutes(1); }
  vault::RingSlot& slot() { return link_->slot(0); }

  pxc_status exchange(vault::Operation operation, const SealedPage& given) {
    slot().setLabel(0, given.label);
    std::ranges::copy(given.text, slot().page(0));
    return ask({operation, 1, sizeof(PageLabel)});
  }

  std::shared_ptr<vault::Link> link_;
};

}  // namespace pxc::test
