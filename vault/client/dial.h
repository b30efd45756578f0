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

// What is null comes from the environment, as pixelcrypt/vault.h says.
std::string socketPathOf(const char* given);
Address addressOf(const char* socket, const char* daemonUser);
// Of a name or a number. Throws PXC_ERROR_ARGUMENT.
uint32_t userIdOf(const std::string& user);
std::optional<uint32_t> numericId(std::string_view text);

// Who is at the other end of a connected socket.
ucred daemonOf(int socket);

// Null at the deadline. While no daemon listens, it throws PXC_ERROR_UNAVAILABLE unless it is `patient`.
// It goes through the connector, if there is one, when the path is out of reach.
std::shared_ptr<Link> dial(const Address& address, bool patient, Clock::time_point deadline,
                           const Connector* connector = nullptr);
// Null if no daemon listens.
std::unique_ptr<Connector> openConnector(const Address& address);

}  // namespace pxc::vault
