// Non-blocking TCP sockets.
#pragma once

#include <poll.h>
#include <sys/socket.h>

#include <chrono>

#include "base/file.h"

namespace pxc::remote {

using Clock = std::chrono::steady_clock;

struct Address {
  sockaddr_storage storage{};
  socklen_t size = sizeof storage;

  // These return numeric forms, with no name lookup.
  std::string host() const;
  std::string name() const;
};

// Takes HOST:PORT, with an IPv6 address in brackets. The result is never empty. Throws PXC_ERROR_ARGUMENT for
// a bad form, and PXC_ERROR_IO for a host that is not found.
std::vector<Address> resolve(const std::string& hostAndPort);

// Listens on the first of the addresses that can be bound.
File listenOn(const std::vector<Address>& addresses);
Address addressOf(const File& socket);
// Returns nothing if no connection is waiting.
std::optional<File> acceptFrom(const File& listener, Address& peer);
// A failure may show only at the first write.
File startConnecting(const Address& address);

// Waits until a descriptor is ready or the timeout expires.
void waitFor(std::vector<pollfd> descriptors, Clock::duration timeout);

}  // namespace pxc::remote
