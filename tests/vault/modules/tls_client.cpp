#include "tests/vault/modules/tls_client.h"

#include <arpa/inet.h>
#include <netinet/tcp.h>
#include <openssl/err.h>

#include <csignal>

#include "base/file.h"
#include "tests/support/sandbox.h"

#include "base/blocked_signals.h"

namespace pxc::test {
namespace {

sockaddr_in loopback(uint16_t port) {
  return {.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
}

File tcpSocket() { return {socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0), "a socket"}; }

bool connectTo(const File& socket, uint16_t port) {
  const timeval watchdogTimeout{.tv_sec = 60};
  // Closing with a reset leaves no port waiting, of which a measurement would run out.
  const linger reset{.l_onoff = 1};
  const int yes = 1;
  setsockopt(socket.descriptor(), SOL_SOCKET, SO_RCVTIMEO, &watchdogTimeout, sizeof watchdogTimeout);
  setsockopt(socket.descriptor(), SOL_SOCKET, SO_LINGER, &reset, sizeof reset);
  setsockopt(socket.descriptor(), IPPROTO_TCP, TCP_NODELAY, &yes, sizeof yes);
  const sockaddr_in address = loopback(port);
  return connect(socket.descriptor(), reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0;
}

std::string takeTlsError() {
  const char* reason = ERR_reason_error_string(ERR_get_error());
  ERR_clear_error();
  return reason != nullptr ? reason : "the connection was lost";
}

}  // namespace

uint16_t freePort() {
  const File socket = tcpSocket();
  sockaddr_in address = loopback(0);
  socklen_t size = sizeof address;
  REQUIRE(bind(socket.descriptor(), reinterpret_cast<sockaddr*>(&address), size) == 0);
  REQUIRE(getsockname(socket.descriptor(), reinterpret_cast<sockaddr*>(&address), &size) == 0);
  return ntohs(address.sin_port);
}

bool awaitListener(uint16_t port) {
  return eventually([&] { return connectTo(tcpSocket(), port); });
}

TlsClient::TlsClient(const std::filesystem::path& certificate, int version, const char* signatureAlgorithms,
                     const char* groups)
    : context_(SSL_CTX_new_ex(library_.get(), nullptr, TLS_client_method())) {
  REQUIRE((std::signal(SIGPIPE, SIG_IGN) != SIG_ERR));
  REQUIRE(context_);
  REQUIRE(SSL_CTX_load_verify_file(context_.get(), certificate.c_str()) == 1);
  SSL_CTX_set_verify(context_.get(), SSL_VERIFY_PEER, nullptr);
  REQUIRE(SSL_CTX_set_min_proto_version(context_.get(), version) == 1);
  REQUIRE(SSL_CTX_set_max_proto_version(context_.get(), version) == 1);
  REQUIRE(SSL_CTX_set1_groups_list(context_.get(), groups) == 1);
  if (signatureAlgorithms != nullptr)
    REQUIRE(SSL_CTX_set1_sigalgs_list(context_.get(), signatureAlgorithms) == 1);
}

Exchange TlsClient::exchange(uint16_t port, std::string_view request) const {
  // Even an ignored SIGCHLD, of another thread's command, can end a read that has a timeout.
  const BlockedSignals blocked;
  const File socket = tcpSocket();
  if (!connectTo(socket, port)) return {"nothing listens on the port"};
  const Owned<SSL, SSL_free> tls(SSL_new(context_.get()));
  Exchange result{};
  if (!tls || SSL_set_fd(tls.get(), socket.descriptor()) != 1 || SSL_set1_host(tls.get(), "localhost") != 1 ||
      SSL_connect(tls.get()) != 1 || SSL_get_peer_signature_type_nid(tls.get(), &result.signatureType) != 1)
    return {takeTlsError()};
  if (SSL_session_reused(tls.get()) != 0) return {"the handshake was not a full one"};
  result.version = SSL_version(tls.get());

  if (request.empty() ? SSL_shutdown(tls.get()) < 0
                      : SSL_write(tls.get(), request.data(), static_cast<int>(request.size())) <= 0)
    return {takeTlsError()};
  std::array<char, 4096> piece{};
  for (size_t size = 0; SSL_read_ex(tls.get(), piece.data(), piece.size(), &size) == 1;)
    result.answer.append(piece.data(), size);
  ERR_clear_error();
  return result;
}

}  // namespace pxc::test
