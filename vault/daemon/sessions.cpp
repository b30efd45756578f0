#include "vault/daemon/sessions.h"

#include <openssl/crypto.h>

#include <algorithm>

#include "base/host_crypto.h"

namespace pxc::vault {

void requireTenant(const Connection& connection) {
  if (!connection.tenant.isEnrolled() || connection.isClosed)
    fail(PXC_ERROR_STATE, "only the connection of a shielded process may ask that; enrol it first");
}

std::vector<Estate> Tenancies::spend(const Will& will) {
  for (auto& [connection, bequest] : tenants_) {
    if (!bequest || CRYPTO_memcmp(bequest->will.data(), will.data(), will.size()) != 0) continue;
    std::vector<Estate> estates = std::move(bequest->estates);
    bequest.reset();
    return estates;
  }
  fail(PXC_ERROR_DENIED, "no shielded process has left that will, or it has been spent");
}

void Tenancies::enrol(Connection& connection, const std::optional<Will>& will) {
  const std::lock_guard lock(mutex_);
  if (isClosed_ || connection.isClosed)
    fail(PXC_ERROR_UNAVAILABLE, "the vault is stopping; try again once it has restarted");
  if (connection.tenant.isEnrolled()) fail(PXC_ERROR_STATE, "the connection is enrolled already");
  const auto isOfUser = [&](const auto& tenant) { return tenant.first->peer.user == connection.peer.user; };
  if (std::ranges::count_if(tenants_, isOfUser) >= kMaxTenantsOfUser)
    fail(PXC_ERROR_LIMIT, "a user has at most {} shielded processes; run fewer at once", kMaxTenantsOfUser);
  std::vector<Estate> inherited = will ? spend(*will) : std::vector<Estate>();
  tenants_[&connection].reset();
  engine_.holdWatchdog(true);
  connection.tenant.enrol(++lastOwner_, std::move(inherited));
}

Will Tenancies::bequeath(const Connection& connection) {
  const std::lock_guard lock(mutex_);
  requireTenant(connection);
  Bequest bequest{.estates = connection.tenant.estates()};
  if (bequest.estates.size() > kMaxGenerations)
    fail(PXC_ERROR_LIMIT, "a shielded process has at most {} ancestors since an exec", kMaxGenerations);
  fillFromKernel(bequest.will);
  return tenants_.at(&connection).emplace(std::move(bequest)).will;
}

void Tenancies::leave(const Connection& connection) {
  const std::lock_guard lock(mutex_);
  tenants_.erase(&connection);
  engine_.holdWatchdog(!tenants_.empty());
}

uint32_t Tenancies::count() const {
  const std::lock_guard lock(mutex_);
  return static_cast<uint32_t>(tenants_.size());
}

bool Tenancies::close(bool force) {
  const std::lock_guard lock(mutex_);
  if (force || tenants_.empty()) isClosed_ = true;
  return isClosed_;
}

}  // namespace pxc::vault
