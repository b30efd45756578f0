// TLS 1.3 with X25519, in which a pre-shared key authenticates both ends. Nothing else is accepted.
#pragma once

#include <openssl/ssl.h>

#include "base/owned.h"
#include "base/secret.h"

namespace pxc::remote {

enum class End { Server, Viewer };

using TlsConnection = Owned<SSL, SSL_free>;

class Tls : public NonCopyable {
 public:
  // The pre-shared key is derived from the user's, which is not kept.
  Tls(End end, ByteView userKey);

  End end() const { return end_; }
  TlsConnection begin(int socket) const;
  // Throws PXC_ERROR_WRONG_KEY unless the finished handshake used the key and a fresh exchange.
  static void checkHandshake(SSL* connection);

 private:
  static SSL_SESSION* sessionFor(SSL* connection);

  End end_;
  Secret sharedKey_;
  Owned<SSL_CTX, SSL_CTX_free> context_;
};

// Reports an SSL_ERROR_SSL. Throws PXC_ERROR_WRONG_KEY if it shows that the other end lacks the key, and
// otherwise PXC_ERROR_IO.
[[noreturn]] void failTls();

}  // namespace pxc::remote
