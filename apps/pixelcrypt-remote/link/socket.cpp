#include "apps/pixelcrypt-remote/link/socket.h"

#include <netdb.h>
#include <netinet/tcp.h>

#include <charconv>
#include <cstring>

#include "base/owned.h"

namespace pxc::remote {
namespace {

constexpr int kSocketFlags = SOCK_NONBLOCK | SOCK_CLOEXEC;

sockaddr* genericOf(Address& address) { return reinterpret_cast<sockaddr*>(&address.storage); }

std::pair<std::string, std::string> numbersOf(Address address) {
  std::array<char, NI_MAXHOST> host{};
  std::array<char, NI_MAXSERV> port{};
  getnameinfo(genericOf(address), address.size, host.data(), host.size(), port.data(), port.size(),
              NI_NUMERICHOST | NI_NUMERICSERV);
  return {host.data(), port.data()};
}

// The error does not echo the text, since the user may have passed a key by mistake.
std::pair<std::string, std::string> splitAddress(const std::string& text) {
  const size_t colon = text.rfind(':');
  std::string host = text.substr(0, colon);
  const std::string port = colon == std::string::npos ? "" : text.substr(colon + 1);
  const bool bracketed = host.starts_with('[') && host.ends_with(']');
  if (bracketed) host = host.substr(1, host.size() - 2);
  uint16_t number = 0;
  const auto [end, problem] = std::from_chars(port.data(), port.data() + port.size(), number);
  if (problem != std::errc() || end != port.data() + port.size() || host.empty() ||
      (!bracketed && host.find(':') != std::string::npos))
    fail(PXC_ERROR_ARGUMENT, "an address is HOST:PORT, such as localhost:5970 or [::1]:5970");
  return {host, port};
}

void turnOn(const File& socket, int level, int option) {
  const int on = 1;
  setsockopt(socket.descriptor(), level, option, &on, sizeof on);
}

File openSocket(const Address& address) {
  return {socket(address.storage.ss_family, SOCK_STREAM | kSocketFlags, 0), address.name()};
}

}  // namespace

std::string Address::host() const { return numbersOf(*this).first; }

std::string Address::name() const {
  const auto [number, port] = numbersOf(*this);
  return (storage.ss_family == AF_INET6 ? "[" + number + "]" : number) + ":" + port;
}

std::vector<Address> resolve(const std::string& hostAndPort) {
  const auto [host, port] = splitAddress(hostAndPort);
  const addrinfo hints{.ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  if (const int problem = getaddrinfo(host.c_str(), port.c_str(), &hints, &found); problem != 0)
    fail(PXC_ERROR_IO, "cannot find the host {}: {}", host, gai_strerror(problem));
  const Owned<addrinfo, freeaddrinfo> owner(found);
  std::vector<Address> addresses;
  for (const addrinfo* entry = found; entry != nullptr; entry = entry->ai_next) {
    Address& address = addresses.emplace_back(Address{.size = entry->ai_addrlen});
    std::memcpy(&address.storage, entry->ai_addr, address.size);
  }
  return addresses;
}

File listenOn(const std::vector<Address>& addresses) {
  for (Address address : addresses) {
    File listener = openSocket(address);
    if (listener.descriptor() < 0) continue;
    turnOn(listener, SOL_SOCKET, SO_REUSEADDR);
    if (bind(listener.descriptor(), genericOf(address), address.size) == 0 &&
        listen(listener.descriptor(), SOMAXCONN) == 0)
      return listener;
    // Do not try the next address, since viewers would reach whichever program holds this one.
    if (errno == EADDRINUSE) break;
  }
  const std::string reason = std::generic_category().message(errno);
  fail(PXC_ERROR_IO, "cannot listen on {}: {}; choose another address with --listen",
       addresses.front().name(), reason);
}

Address addressOf(const File& socket) {
  Address address;
  if (getsockname(socket.descriptor(), genericOf(address), &address.size) != 0)
    failSystem("examine", "a socket");
  return address;
}

std::optional<File> acceptFrom(const File& listener, Address& peer) {
  const int descriptor = accept4(listener.descriptor(), genericOf(peer), &peer.size, kSocketFlags);
  if (descriptor < 0) return std::nullopt;
  File socket(descriptor, peer.name());
  turnOn(socket, IPPROTO_TCP, TCP_NODELAY);
  return socket;
}

File startConnecting(const Address& address) {
  Address target = address;
  File socket = openSocket(address);
  if (socket.descriptor() < 0 ||
      (connect(socket.descriptor(), genericOf(target), target.size) != 0 && errno != EINPROGRESS))
    throw Error(PXC_ERROR_IO, std::generic_category().message(errno));
  turnOn(socket, IPPROTO_TCP, TCP_NODELAY);
  return socket;
}

void waitFor(std::vector<pollfd> descriptors, Clock::duration timeout) {
  const int64_t milliseconds = std::chrono::ceil<std::chrono::milliseconds>(timeout).count();
  poll(descriptors.data(), descriptors.size(), static_cast<int>(std::max<int64_t>(milliseconds, 0)));
}

}  // namespace pxc::remote
