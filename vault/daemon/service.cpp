#include "vault/daemon/service.h"

#include <algorithm>
#include <ctime>

namespace pxc::vault {
namespace {

Welcome welcomeFor(const VaultEngine& engine) {
  Welcome welcome;
  for (uint32_t number = 1; number <= welcome.maxEntries.size(); ++number) {
    welcome.maxEntries.at(number - 1) = std::clamp(
        engine.itemsPerJob(batchInfo(static_cast<Operation>(number)).engineOperation), 1U, kMaxEntries);
  }
  return welcome;
}

}  // namespace

Service::Service(VaultEngine& vaultEngine, size_t workers, const std::string& auditLog)
    : engine(vaultEngine),
      welcome(welcomeFor(engine)),
      audit(auditLog, metrics),
      sessions(engine),
      scheduler(workers),
      device_(engine.device()),
      started_(std::time(nullptr)) {}

DaemonStatus Service::status() const {
  const auto live = std::ranges::count(keys.get()->keys(), false, &KeyEntry::hasLapsed);
  return {engine.name(),       device_,         started_, static_cast<uint32_t>(live),
          metrics.connections, sessions.count()};
}

void Service::failWith(const std::exception& error) {
  const std::lock_guard lock(mutex_);
  const auto* ours = dynamic_cast<const Error*>(&error);
  if (!failure_) failure_.emplace(ours != nullptr ? ours->status() : PXC_ERROR_INTERNAL, error.what());
  scheduler.stop();
}

std::optional<Error> Service::failure() const {
  const std::lock_guard lock(mutex_);
  return failure_;
}

void Service::refuse(Ticket& ticket, const Error& error, Tally& tally, Operation operation,
                     const KeyEntry* key) {
  // Numbers that a client made up would each get a line.
  if (std::string_view(operationName(operation)) == "unknown") operation = {};
  Tally::Update(tally, ticket.peer(), operation).countsOf(key).add(error.status());
  ++metrics.refusedRequests;
  ticket.refuse(error);
}

}  // namespace pxc::vault
