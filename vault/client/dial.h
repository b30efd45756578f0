// Finds the daemon, decides whether to trust it, and greets it.
#pragma once

#include <sys/socket.h>

#include "vault/client/connector.h"
#include "vault/client/link.h"

namespace pxc::vault {

struct Address {
  std::string socket;
  std::optional<uint32_t> daemonUser;
};

// A null argument is taken from the environment, as pixelcrypt/vault.h describes.
std::string socketPathOf(const char* given);
Address addressOf(const char* socket, const char* daemonUser);
// Accepts a name or a number. Throws PXC_ERROR_ARGUMENT.
uint32_t userIdOf(const std::string& user);
std::optional<uint32_t> numericId(std::string_view text);

// Returns the credentials of a connected socket's peer.
ucred daemonOf(int socket);

// Returns null at the deadline. While no daemon listens, it throws PXC_ERROR_UNAVAILABLE unless
// `waitsForDaemon` is set. If the path is unreachable, it goes through the connector, if there is one.
std::shared_ptr<Link> dial(const Address& address, bool waitsForDaemon, Clock::time_point deadline,
                           const Connector* connector = nullptr);
// Returns null if no daemon listens.
std::unique_ptr<Connector> openConnector(const Address& address);

}  // namespace pxc::vault
