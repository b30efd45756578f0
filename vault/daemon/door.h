// Lets clients in, gives each a ring, and notices when it leaves. For one thread.
#pragma once

#include <map>

#include "vault/daemon/listener.h"
#include "vault/daemon/service.h"

namespace pxc::vault {

constexpr size_t kMostConnections = 2048;
constexpr size_t kMostConnectionsPerUser = 256;

class Door : public Pinned {
 public:
  Door(Service& service, const std::string& socket);
  ~Door() override;

  // Handles what comes first, or returns after that time.
  void attend(std::chrono::milliseconds most);

 private:
  void admit();
  void greet(const std::shared_ptr<Connection>& connection);
  void turnAway(const File& socket, pxc_status status);
  void dismiss(int descriptor);

  Service& service_;
  Listener listener_;
  EventSet events_;
  std::map<int, std::shared_ptr<Connection>> connections_;  // by descriptor
  // Each connection owns its user's share, and lasts as long as any request of it.
  std::map<uint32_t, std::weak_ptr<Share>> users_;
};

}  // namespace pxc::vault
