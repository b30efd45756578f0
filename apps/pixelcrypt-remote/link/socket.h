// TCP sockets that never block.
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

  // In numbers.
  std::string host() const;
  std::string name() const;
};

// Takes HOST:PORT, with an IPv6 address in brackets. Never empty. Throws PXC_ERROR_ARGUMENT for a bad form,
// and PXC_ERROR_IO for a host that is not found.
std::vector<Address> resolve(const std::string& hostAndPort);

// On the first of them that can be had.
File listenOn(const std::vector<Address>& addresses);
Address addressOf(const File& socket);
// Nothing if none is waiting.
std::optional<File> acceptFrom(const File& listener, Address& peer);
// A failure may show only at the first write.
File startConnecting(const Address& address);

// Until one of them is ready, or the time is up.
void waitFor(std::vector<pollfd> descriptors, Clock::duration most);

}  // namespace pxc::remote
