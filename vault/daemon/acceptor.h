// Accepts clients, gives each a ring, and notices when it disconnects. It is not thread-safe.
#pragma once

#include <map>

#include "vault/daemon/client_socket.h"
#include "vault/daemon/listener.h"
#include "vault/daemon/service.h"

namespace pxc::vault {

constexpr size_t kMaxConnections = 2048;
constexpr size_t kMaxConnectionsPerUser = 256;

class Acceptor : public NonCopyable {
 public:
  Acceptor(Service& service, const std::string& socket);
  ~Acceptor() override;

  // Handles the next event, or returns at the timeout.
  void handleEvent(std::chrono::milliseconds timeout);

 private:
  struct AcceptedClient {
    ClientSocket socket;
    std::shared_ptr<Connection> connection;
    bool isConnector = false;
  };

  // Returns none if no connection is pending, or no descriptor is left.
  std::optional<ClientSocket> acceptNext() const;
  // A client that offered the socket may still have it, so no call on it may rely on O_NONBLOCK.
  void admit(ClientSocket socket);
  void greet(AcceptedClient& client);
  void admitViaConnector(const File& connector, ByteView message);
  void reject(const File& socket, pxc_status status);
  void disconnect(int descriptor);

  Service& service_;
  Listener listener_;
  EventSet events_;
  std::map<int, AcceptedClient> clients_;  // by descriptor
  // A connection counts against its user's limit until its last request has ended and its socket is closed.
  std::map<uint32_t, std::weak_ptr<FairShare>> users_;
};

}  // namespace pxc::vault
