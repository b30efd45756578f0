// TLS 1.3 with X25519. Either a pre-shared key authenticates both ends, or the server shows a self-signed key
// that the viewer has pinned, and the viewer must then log in. Nothing else is accepted.
#pragma once

#include <openssl/ssl.h>

#include "apps/pixelcrypt-remote/link/server_key.h"
#include "base/owned.h"
#include "base/secret.h"

namespace pxc::remote {

enum class End { Server, Viewer };

using TlsConnection = Owned<SSL, SSL_free>;

// A server has either or both of the first two, and a viewer has the first or the last.
struct TlsKeys {
  ByteView userKey{};  // the pre-shared key is derived from it, and it is not kept
  EVP_PKEY* hostKey = nullptr;
  std::optional<ServerKey> pinned{};
};

class Tls : public NonCopyable {
 public:
  Tls(End end, const TlsKeys& keys);

  End end() const { return end_; }
  TlsConnection begin(int socket) const;
  // Returns whether the pre-shared key authenticated the finished handshake. Throws PXC_ERROR_WRONG_KEY
  // unless that or the server's own key did, with a fresh exchange.
  bool checkHandshake(SSL* connection) const;
  // Reports an SSL_ERROR_SSL. Throws PXC_ERROR_WRONG_KEY if it shows that the other end lacks the key, and
  // otherwise PXC_ERROR_IO.
  [[noreturn]] void failTls() const;

 private:
  static SSL_SESSION* sessionFor(SSL* connection);
  void useSharedKey(ByteView userKey);
  bool isPinned(const X509* certificate) const;
  [[noreturn]] void failWrongKey() const;

  End end_;
  std::optional<Secret> sharedKey_;
  bool hasHostKey_;
  std::optional<ServerKey> pinned_;
  Owned<SSL_CTX, SSL_CTX_free> context_;
};

}  // namespace pxc::remote
