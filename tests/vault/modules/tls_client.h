// Full TLS handshakes with a server on the loopback address, verified by libssl.
#pragma once

#include <openssl/ssl.h>

#include <filesystem>

#include "base/owned.h"

namespace pxc::test {

// Returns a port on which nothing listens now.
uint16_t freePort();
// Returns false if nothing listens there within a minute.
bool awaitListener(uint16_t port);

struct Exchange {
  std::string failure;  // empty if the server proved that it has the certificate's key
  int version;
  int signatureType;  // a NID
  std::string answer;
};

// Each has a library context of its own, so that clients on different threads share no lock.
class TlsClient {
 public:
  // It trusts that certificate alone. The lists are in OpenSSL's syntax. P-256 has the server make an
  // ephemeral key of a type that the provider has too.
  TlsClient(const std::filesystem::path& certificate, int version, const char* signatureAlgorithms = nullptr,
            const char* groups = "P-256");

  // Sends the request, or else ends the connection, and reads until the server has closed it.
  Exchange exchange(uint16_t port, std::string_view request = {}) const;
  Exchange get(uint16_t port) const { return exchange(port, "GET / HTTP/1.0\r\n\r\n"); }

 private:
  Owned<OSSL_LIB_CTX, OSSL_LIB_CTX_free> library_{OSSL_LIB_CTX_new()};
  Owned<SSL_CTX, SSL_CTX_free> context_;
};

}  // namespace pxc::test
