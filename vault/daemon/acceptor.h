// Lets clients in, gives each a ring, and notices when it leaves. For one thread.
#pragma once

#include <map>

#include "vault/daemon/client_socket.h"
#include "vault/daemon/listener.h"
#include "vault/daemon/service.h"

namespace pxc::vault {

constexpr size_t kMaxConnections = 2048;
constexpr size_t kMaxConnectionsPerUser = 256;

class Door : public NonCopyable {
 public:
  Door(Service& service, const std::string& socket);
  ~Door() override;

  // Handles what comes first, or returns after that time.
  void attend(std::chrono::milliseconds most);

 private:
  struct Guest {
    ClientSocket socket;
    std::shared_ptr<Connection> connection;
    bool isConnector = false;
  };

  // None if nobody waits, or no descriptor is left.
  std::optional<ClientSocket> acceptNext() const;
  // A client that offered the socket may still have it, so no call on it may rely on O_NONBLOCK.
  void admit(ClientSocket socket);
  void greet(Guest& guest);
  void admitThrough(const File& connector, ByteView message);
  void turnAway(const File& socket, pxc_status status);
  void dismiss(int descriptor);

  Service& service_;
  Listener listener_;
  EventSet events_;
  std::map<int, Guest> guests_;  // by descriptor
  // Each connection holds its user's place until its last request has ended and its socket is closed.
  std::map<uint32_t, std::weak_ptr<Share>> users_;
};

}  // namespace pxc::vault
