#include <netinet/in.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "tests/vault/daemon/messages.h"
#include "vault/client/dial.h"
#include "vault/daemon/acceptor.h"

namespace pxc::test {
namespace {

using namespace std::chrono_literals;

// A daemon to which the test sends TCP sockets whose last close takes 20 seconds.
struct LingeredVault : RunningVault {
  LingeredVault() {
    const int least = 1;
    setsockopt(unreadListener.descriptor(), SOL_SOCKET, SO_RCVBUF, &least, sizeof least);
    socklen_t size = sizeof address;
    REQUIRE(bind(unreadListener.descriptor(), reinterpret_cast<sockaddr*>(&address), size) == 0);
    REQUIRE(getsockname(unreadListener.descriptor(), reinterpret_cast<sockaddr*>(&address), &size) == 0);
    REQUIRE(listen(unreadListener.descriptor(), 16) == 0);
  }

  static File newTcpSocket() { return {::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0), "a TCP socket"}; }

  // Returns whether the daemon's socket accepted the message.
  bool sendLingeringSocket(int to, const Bytes& bytes) const {
    const File tcp = newTcpSocket();
    const int descriptor = tcp.descriptor();
    REQUIRE(::connect(descriptor, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0);
    const Bytes filling(64 * kKiB);
    while (send(descriptor, filling.data(), filling.size(), MSG_DONTWAIT) > 0) continue;

    if (!sendWithDescriptor(to, bytes, descriptor)) return false;
    const linger time{1, 20};
    return setsockopt(descriptor, SOL_SOCKET, SO_LINGER, &time, sizeof time) == 0;
  }

  // The daemon is left stopped, so that the last close is its own.
  File greetWithLingeringSocket(const Bytes& hello, ByteView first = {}) const {
    REQUIRE(kill(daemon().id(), SIGSTOP) == 0);
    REQUIRE(waitpid(daemon().id(), nullptr, WUNTRACED) == daemon().id());
    File client = vault::newSocket();
    REQUIRE(vault::connectTo(client, socket()) == 0);
    if (!first.empty())
      REQUIRE(send(client.descriptor(), first.data(), first.size(), 0) == std::ssize(first));
    REQUIRE(sendLingeringSocket(client.descriptor(), hello));
    REQUIRE(sendLingeringSocket(client.descriptor(), {}));
    return client;
  }

  void resumeAndAwaitAnswer(const File& client) const {
    REQUIRE(kill(daemon().id(), SIGCONT) == 0);
    pollfd watched{client.descriptor(), POLLIN};
    CHECK(poll(&watched, 1, 5000) == 1);
  }

  size_t threads() const { return list(fmt::format("/proc/{}/task", daemon().id())).size(); }
  std::shared_ptr<vault::Link> rawLink() const {
    return vault::dial({socket()}, false, vault::Clock::now() + 5s);
  }

  const pxc_vault_key_info key = (generate("p256", "ec"), find("ec"));
  const File unreadListener = newTcpSocket();
  sockaddr_in address{AF_INET, 0, {htonl(INADDR_LOOPBACK)}};
};

}  // namespace

TEST_SUITE_BEGIN("vault/daemon/lingering");

TEST_CASE_FIXTURE(LingeredVault, "a descriptor that lingers delays nobody, and keeps no thread") {
  const size_t usualThreads = threads();
  const auto began = vault::Clock::now();
  const Bytes hello = encode(vault::Hello{});
  SUBCASE("with a hello") { resumeAndAwaitAnswer(greetWithLingeringSocket(hello)); }
  SUBCASE("with an invalid hello") { resumeAndAwaitAnswer(greetWithLingeringSocket({0})); }
  SUBCASE("with a connector's hello") {
    resumeAndAwaitAnswer(
        greetWithLingeringSocket({vault::kConnectorHello.begin(), vault::kConnectorHello.end()}));
  }
  SUBCASE("offered to a connector") {
    const Bytes request(vault::kConnectRequest.begin(), vault::kConnectRequest.end());
    resumeAndAwaitAnswer(greetWithLingeringSocket(request, vault::kConnectorHello));
  }
  SUBCASE("after the greetings") { CHECK(!sendLingeringSocket(rawLink()->socket(), {0})); }
  SUBCASE("past the user's limit") {
    std::vector<std::shared_ptr<vault::Link>> links;
    while (links.size() < vault::kMaxConnectionsPerUser)
      REQUIRE(eventually([&] { return statusOf([&] { links.push_back(rawLink()); }) == PXC_OK; }));
    resumeAndAwaitAnswer(greetWithLingeringSocket(hello));
  }
  CHECK(eventually([&] { return signsCorrectly(connect().get(), key); }));
  CHECK(eventually([&] { return threads() <= usualThreads; }));
  stopDaemon();
  CHECK(vault::Clock::now() - began < 10s);
}

TEST_CASE_FIXTURE(LingeredVault, "descriptors that linger do not delay a stop") {
  const File admitted = greetWithLingeringSocket(encode(vault::Hello{}));
  resumeAndAwaitAnswer(admitted);
  const File waiting = greetWithLingeringSocket({0});
  const auto began = vault::Clock::now();
  REQUIRE(kill(daemon().id(), SIGTERM) == 0);
  CHECK(stopDaemon(SIGCONT).status == 0);
  CHECK(vault::Clock::now() - began < 10s);
}

TEST_SUITE_END();

}  // namespace pxc::test
