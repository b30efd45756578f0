#include "vault/daemon/acceptor.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cstring>
#include <thread>

#include "vault/daemon/connector.h"

namespace pxc::vault {
namespace {

// The memfd is sealed, because a ring that shrank would end the daemon with SIGBUS.
File newRingMemory() {
  File memory(memfd_create("pixelcrypt-vault-ring", MFD_CLOEXEC | MFD_ALLOW_SEALING), "a ring");
  if (memory.descriptor() < 0 || ftruncate(memory.descriptor(), sizeof(Ring)) != 0 ||
      fcntl(memory.descriptor(), F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL) != 0) {
    failSystem("make", "a ring");
  }
  return memory;
}

void sendWelcome(const File& socket, const Welcome& welcome, const File& memory, const File& doorbell) {
  const std::array<int, 2> descriptors = {memory.descriptor(), doorbell.descriptor()};
  Bytes bytes = encode(welcome);
  iovec part{bytes.data(), bytes.size()};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof descriptors)> control{};
  const msghdr message{
      .msg_iov = &part, .msg_iovlen = 1, .msg_control = control.data(), .msg_controllen = control.size()};
  auto* header = new (control.data()) cmsghdr{CMSG_LEN(sizeof descriptors), SOL_SOCKET, SCM_RIGHTS};
  std::memcpy(CMSG_DATA(header), descriptors.data(), sizeof descriptors);
  if (sendmsg(socket.descriptor(), &message, MSG_NOSIGNAL | MSG_DONTWAIT) < 0)
    failSystem("greet", "a client");
}

}  // namespace

Acceptor::Acceptor(Service& service, const std::string& socket) : service_(service), listener_(socket) {
  events_.add(listener_.socket(), EPOLLIN);
}

Acceptor::~Acceptor() {
  // Closing the listener would close the pending connections in this thread, which could block.
  shutdown(listener_.socket().descriptor(), SHUT_RDWR);
  while (!clients_.empty()) bestEffort([&] { disconnect(clients_.begin()->first); });
  bestEffort([&] {
    while (acceptNext()) continue;
  });
}

void Acceptor::reject(const File& socket, pxc_status status) {
  const Bytes refusal = encode(Welcome{.status = status});
  send(socket.descriptor(), refusal.data(), refusal.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
  ++service_.metrics.refusedConnections;
}

std::optional<ClientSocket> Acceptor::acceptNext() const {
  File socket(accept4(listener_.socket().descriptor(), nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC),
              "a client");
  if (socket.descriptor() < 0) return std::nullopt;
  return ClientSocket(std::move(socket));
}

void Acceptor::admit(ClientSocket socket) {
  Peer peer = peerOf(socket.file());
  std::erase_if(users_, [](const auto& user) { return user.second.expired(); });
  std::weak_ptr<FairShare>& known = users_[peer.user];
  if (clients_.size() >= kMaxConnections || static_cast<size_t>(known.use_count()) >= kMaxConnectionsPerUser)
    return reject(socket.file(), PXC_ERROR_LIMIT);
  std::shared_ptr<FairShare> share = known.lock();
  if (!share) known = share = std::make_shared<FairShare>();

  // The connection and its socket share one reference to the user's FairShare, so that the connection counts
  // once.
  const auto quota = std::make_shared<std::shared_ptr<FairShare>>(std::move(share));
  socket.keep(quota);
  auto connection =
      std::make_shared<Connection>(std::move(peer), std::shared_ptr<FairShare>(quota, quota->get()));
  events_.add(socket.file(), EPOLLIN | EPOLLRDHUP);
  const int descriptor = socket.file().descriptor();
  clients_.emplace(descriptor, AcceptedClient{std::move(socket), std::move(connection)});
  ++service_.metrics.connections;
}

void Acceptor::admitViaConnector(const File& connector, ByteView message) {
  std::optional<ClientSocket> offered =
      std::ranges::equal(message, kConnectRequest) ? takeOfferedSocket(connector) : std::nullopt;
  if (!offered) fail(PXC_ERROR_FORMAT, "the client offers no socket of its own");
  bestEffort([&] { admit(std::move(*offered)); });
}

void Acceptor::greet(AcceptedClient& client) {
  const File& socket = client.socket.file();
  std::array<uint8_t, kMaxGreetingSize> bytes{};
  const ssize_t size = recv(socket.descriptor(), bytes.data(), bytes.size(), MSG_PEEK | MSG_DONTWAIT);
  if (size < 0 && errno == EAGAIN) return;
  try {
    const ByteView message = ByteView(bytes).first(size > 0 ? size : 0);
    if (client.isConnector) return admitViaConnector(socket, message);
    if (std::ranges::equal(message, kConnectorHello)) {
      if (!takeConnectorHello(socket))
        fail(PXC_ERROR_FORMAT, "a connector's hello must not carry a descriptor");
      client.isConnector = true;
      return;
    }
    const Hello hello = decodeHello(message);
    if (hello.oldestVersion > kProtocolVersion || hello.newestVersion < kProtocolVersion)
      fail(PXC_ERROR_VERSION, "the client speaks another version");
    const File memory = newRingMemory();
    client.connection->ring = mapRing(memory);
    shutdown(socket.descriptor(), SHUT_RD);
    events_.change(socket, EPOLLHUP);
    service_.scheduler.add(client.connection);
    sendWelcome(socket, service_.welcome, memory, client.connection->doorbell.file());
  } catch (const Error& error) {
    reject(socket, error.status());
    disconnect(socket.descriptor());
  }
}

void Acceptor::disconnect(int descriptor) {
  const AcceptedClient client = std::move(clients_.extract(descriptor).mapped());
  --service_.metrics.connections;
  client.connection->isClosed = true;
  service_.sessions.remove(*client.connection);
  events_.remove(client.socket.file());
  service_.scheduler.remove(*client.connection);
}

void Acceptor::handleEvent(std::chrono::milliseconds timeout) {
  std::array<epoll_event, 1> buffer{};
  for (const epoll_event& event : events_.wait(buffer, static_cast<int>(timeout.count()))) {
    const int descriptor = event.data.fd;
    const auto found = clients_.find(descriptor);
    if (found == clients_.end()) {
      bestEffort([&] {
        if (std::optional<ClientSocket> socket = acceptNext()) return admit(std::move(*socket));
        // With no descriptor left, the listener would stay readable.
        std::this_thread::sleep_for(std::chrono::milliseconds(10));
      });
    } else if (event.events == EPOLLIN && !found->second.connection->ring) {
      greet(found->second);
    } else {
      disconnect(descriptor);
    }
  }
}

}  // namespace pxc::vault
