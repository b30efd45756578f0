#include "vault/client/dial.h"

#include <poll.h>
#include <pwd.h>
#include <sys/stat.h>
#include <unistd.h>

#include <charconv>
#include <cstring>
#include <filesystem>
#include <thread>

namespace pxc::vault {
namespace {

constexpr std::chrono::milliseconds kRedialInterval{10};

// A set-user-id program must not trust its caller's environment.
const char* argumentOrEnvironment(const char* given, const char* variable) {
  if (given != nullptr) return given;
  const char* value = secure_getenv(variable);
  return value != nullptr && *value != '\0' ? value : nullptr;
}

bool isSoleWriterOfFolder(uint32_t user, const std::filesystem::path& socket) {
  struct stat folder {};
  return stat(socket.has_parent_path() ? socket.parent_path().c_str() : ".", &folder) == 0 &&
         folder.st_uid == user && (folder.st_mode & (S_IWGRP | S_IWOTH)) == 0;
}

void checkDaemonUser(const File& socket, const Address& address) {
  const ucred daemon = daemonOf(socket.descriptor());
  const bool trusted = address.daemonUser ? daemon.uid == *address.daemonUser
                                          : daemon.uid == 0 || daemon.uid == geteuid() ||
                                                isSoleWriterOfFolder(daemon.uid, address.socket);
  if (trusted) return;
  fail(PXC_ERROR_DENIED,
       "the daemon at {} runs as user {}, who is not trusted; if that is the vault's user, name it in "
       "PIXELCRYPT_VAULT_USER",
       address.socket, daemon.uid);
}

struct Received {
  Bytes bytes;  // empty if the daemon hung up or timed out
  std::vector<File> attached;
};

// A Welcome carries the ring and its doorbell.
constexpr size_t kWelcomeDescriptors = 2;

std::vector<File> attachedTo(const msghdr& message) {
  std::vector<File> files;
  const cmsghdr* header = CMSG_FIRSTHDR(&message);
  if (header == nullptr || header->cmsg_type != SCM_RIGHTS) return files;
  for (size_t at = 0; CMSG_LEN(at + sizeof(int)) <= header->cmsg_len; at += sizeof(int)) {
    int descriptor = -1;
    std::memcpy(&descriptor, CMSG_DATA(header) + at, sizeof descriptor);
    files.emplace_back(descriptor, "the vault's ring");
  }
  return files;
}

Received receiveGreeting(const File& socket, Clock::time_point deadline) {
  Received received{Bytes(kMaxGreetingSize)};
  while (true) {
    iovec part{received.bytes.data(), received.bytes.size()};
    alignas(cmsghdr) std::array<char, CMSG_SPACE(kWelcomeDescriptors * sizeof(int))> control{};
    msghdr message{
        .msg_iov = &part, .msg_iovlen = 1, .msg_control = control.data(), .msg_controllen = control.size()};
    const ssize_t size = recvmsg(socket.descriptor(), &message, MSG_CMSG_CLOEXEC);
    if (size >= 0) {
      received.bytes.resize(size);
      received.attached = attachedTo(message);
      return received;
    }
    // A refusal can be queued behind a connection reset, which is reported only once.
    if (errno != EAGAIN && errno != EINTR && errno != ECONNRESET) failSystem("read", "the vault's socket");
    const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - Clock::now()).count();
    if (left <= 0) return {};
    pollfd watched{socket.descriptor(), POLLIN};
    poll(&watched, 1, static_cast<int>(std::min<int64_t>(left, INT32_MAX)));
  }
}

std::shared_ptr<Link> greetDaemon(File socket, const Address& address, Clock::time_point deadline) {
  // If the send fails, the daemon's reply says why.
  const Bytes hello = encode(Hello{});
  send(socket.descriptor(), hello.data(), hello.size(), MSG_NOSIGNAL);
  Received received = receiveGreeting(socket, deadline);
  if (received.bytes.empty()) return nullptr;

  const Welcome welcome = decodeWelcome(received.bytes);
  if (welcome.status == PXC_ERROR_VERSION || welcome.version != kProtocolVersion) {
    fail(PXC_ERROR_VERSION, "the vault at {} speaks version {}, and this client version {}; {}",
         address.socket, welcome.version, kProtocolVersion,
         welcome.version > kProtocolVersion ? "upgrade the client's pixelcrypt"
                                            : "upgrade the daemon, and restart it");
  }
  if (welcome.status == PXC_ERROR_LIMIT)
    fail(welcome.status, "the vault at {} has too many connections; close some of this user's",
         address.socket);
  if (welcome.status != PXC_OK)
    fail(welcome.status, "the vault at {} could not make a ring; it may be short of memory", address.socket);
  if (received.attached.size() != kWelcomeDescriptors)
    fail(PXC_ERROR_IO, "the vault's ring did not arrive; raise 'ulimit -n'");
  return std::make_shared<Link>(std::move(socket), std::move(received.attached[1]),
                                mapRing(received.attached[0]), welcome);
}

void checkRetryable(int error, const Address& address, bool waitsForDaemon) {
  if (error == EACCES) {
    fail(PXC_ERROR_DENIED, "user {} may not reach {}; it needs the right to enter the socket's folder",
         geteuid(), address.socket);
  }
  if (error == ENOENT || error == ECONNREFUSED) {
    if (waitsForDaemon) return;
    fail(PXC_ERROR_UNAVAILABLE,
         "no vault is listening at {}; start 'pixelcrypt-vault serve', or set PIXELCRYPT_VAULT_SOCKET",
         address.socket);
  }
  errno = error;
  if (error != EAGAIN && error != EINTR) failSystem("connect to", address.socket);
}

// Waiting for a restart is pointless in a chroot from which the new socket will not be visible.
void checkNotJailed(const Connector& connector, const Address& address) {
  const std::filesystem::path folder = std::filesystem::path(address.socket).parent_path();
  if (connector.isOpen() || !connector.hasRootChanged() || access(folder.c_str(), X_OK) == 0) return;
  fail(PXC_ERROR_UNAVAILABLE,
       "the vault has stopped since this program loaded its keys, and {} is outside its chroot; once the "
       "vault runs, reload the program",
       address.socket);
}

}  // namespace

ucred daemonOf(int socket) {
  ucred daemon{};
  socklen_t size = sizeof daemon;
  if (getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &daemon, &size) != 0)
    failSystem("identify", "the vault's daemon");
  return daemon;
}

std::optional<uint32_t> numericId(std::string_view text) {
  uint32_t id = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), id);
  if (error != std::errc() || end != text.data() + text.size() || id == UINT32_MAX) return std::nullopt;
  return id;
}

uint32_t userIdOf(const std::string& user) {
  if (const auto id = numericId(user)) return *id;
  passwd entry{};
  passwd* found = nullptr;
  std::vector<char> strings(64 * kKiB);
  getpwnam_r(user.c_str(), &entry, strings.data(), strings.size(), &found);
  if (found == nullptr) fail(PXC_ERROR_ARGUMENT, "there is no user '{}'; give a name or a number", user);
  return entry.pw_uid;
}

std::string socketPathOf(const char* given) {
  const char* path = argumentOrEnvironment(given, "PIXELCRYPT_VAULT_SOCKET");
  return path != nullptr ? path : kDefaultSocket;
}

Address addressOf(const char* socket, const char* daemonUser) {
  Address address{socketPathOf(socket)};
  socketAddress(address.socket);
  // A server may change its working directory before it connects.
  std::error_code error;
  const std::string absolute = std::filesystem::absolute(address.socket, error);
  if (!error && absolute.size() < sizeof(sockaddr_un::sun_path)) address.socket = absolute;
  if (const char* user = argumentOrEnvironment(daemonUser, "PIXELCRYPT_VAULT_USER"))
    address.daemonUser = userIdOf(user);
  return address;
}

std::shared_ptr<Link> dial(const Address& address, bool waitsForDaemon, Clock::time_point deadline,
                           const Connector* connector) {
  for (; Clock::now() < deadline; std::this_thread::sleep_for(kRedialInterval)) {
    std::shared_ptr<Link> link;
    File socket = newSocket();
    if (const int error = connectTo(socket, address.socket); error == 0) {
      checkDaemonUser(socket, address);
      link = greetDaemon(std::move(socket), address, deadline);
    } else if (std::optional<File> passed = connector != nullptr ? connector->connect() : std::nullopt) {
      link = greetDaemon(std::move(*passed), address, deadline);
    } else {
      if (connector != nullptr) checkNotJailed(*connector, address);
      checkRetryable(error, address, waitsForDaemon);
    }
    if (link) return link;
  }
  return nullptr;
}

std::unique_ptr<Connector> openConnector(const Address& address) {
  const File socket = newSocket();
  if (connectTo(socket, address.socket) != 0) return nullptr;
  checkDaemonUser(socket, address);
  if (send(socket.descriptor(), kConnectorHello.data(), kConnectorHello.size(), MSG_NOSIGNAL) < 0)
    return nullptr;
  return std::make_unique<Connector>(socket);
}

}  // namespace pxc::vault
