// Pages of a shielded process, in one of the engine's slots.
#pragma once

#include "vault/daemon/job.h"
#include "vault/daemon/request.h"
#include "vault/daemon/service.h"

namespace pxc::vault {

class PageJob final : public Job {
 public:
  PageJob(Service& service, uint32_t slot, Tally& tally)
      : service_(service), number_(slot), slot_(service.engine.slot(slot)), tally_(tally) {}

  // Throws unless the connection is allowed to make the request.
  static void admit(const Connection& connection, const Request& request);
  void start(Ticket ticket, const Request& request);
  bool isDone() override { return service_.engine.isDone(number_); }
  void finish() override;
  void abandon(const Error& error) override;

 private:
  PageItem& page(uint32_t index) { return reinterpret_cast<PageItem*>(slot_.data)[index]; }
  void wipePages();

  Service& service_;
  uint32_t number_;
  VaultSlot& slot_;
  Tally& tally_;
  std::optional<Ticket> ticket_;
  Operation operation_{};
  uint32_t count_ = 0;
};

}  // namespace pxc::vault
