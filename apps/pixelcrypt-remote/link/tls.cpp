#include "apps/pixelcrypt-remote/link/tls.h"

#include <openssl/err.h>

#include <algorithm>

#include "base/error.h"
#include "base/host_crypto.h"

namespace pxc::remote {
namespace {

constexpr std::string_view kSharedKeyLabel = "pixelcrypt 1 remote psk";
constexpr std::string_view kIdentity = "pixelcrypt 1 remote";
constexpr size_t kSharedKeySize = 32;
constexpr const char* kSuiteName = "TLS_AES_128_GCM_SHA256";
constexpr std::array<uint8_t, 2> kSuiteNumber = {0x13, 0x01};

[[noreturn]] void failWrongKey() {
  fail(PXC_ERROR_WRONG_KEY, "wrong key: the other end does not have this one; give both the same key file");
}

}  // namespace

Tls::Tls(End end, ByteView userKey)
    : end_(end),
      sharedKey_(kSharedKeySize),
      context_(SSL_CTX_new(end == End::Server ? TLS_server_method() : TLS_client_method())) {
  hkdfSha256(userKey, {}, viewOf(kSharedKeyLabel), sharedKey_.bytes());
  SSL_CTX* context = context_.get();
  const bool isSet =
      context != nullptr && SSL_CTX_set_app_data(context, this) == 1 &&
      SSL_CTX_set_min_proto_version(context, TLS1_3_VERSION) == 1 &&
      SSL_CTX_set_max_proto_version(context, TLS1_3_VERSION) == 1 &&
      SSL_CTX_set_ciphersuites(context, kSuiteName) == 1 &&
      SSL_CTX_set1_groups_list(context, "X25519") == 1 && SSL_CTX_set_num_tickets(context, 0) == 1 &&
      SSL_CTX_set_max_early_data(context, 0) == 1 && SSL_CTX_set_recv_max_early_data(context, 0) == 1;
  checkOpenSsl(isSet ? 1 : 0, "set up TLS");
  // The system's OpenSSL configuration may have allowed a PSK with no key exchange.
  SSL_CTX_clear_options(context, SSL_OP_ALLOW_NO_DHE_KEX);
  SSL_CTX_set_options(context, SSL_OP_NO_TICKET | SSL_OP_CLEANSE_PLAINTEXT | SSL_OP_IGNORE_UNEXPECTED_EOF);
  SSL_CTX_set_session_cache_mode(context, SSL_SESS_CACHE_OFF);
  SSL_CTX_set_mode(context, SSL_MODE_ENABLE_PARTIAL_WRITE | SSL_MODE_ACCEPT_MOVING_WRITE_BUFFER);

  if (end == End::Server) {
    SSL_CTX_set_psk_find_session_callback(
        context, [](SSL* connection, const uint8_t* identity, size_t size, SSL_SESSION** session) {
          *session = std::ranges::equal(ByteView(identity, size), viewOf(kIdentity)) ? sessionFor(connection)
                                                                                     : nullptr;
          return 1;
        });
    return;
  }
  SSL_CTX_set_verify(context, SSL_VERIFY_PEER, [](int, X509_STORE_CTX*) { return 0; });
  SSL_CTX_set_psk_use_session_callback(context, [](SSL* connection, const EVP_MD*, const uint8_t** identity,
                                                   size_t* size, SSL_SESSION** session) {
    *identity = viewOf(kIdentity).data();
    *size = kIdentity.size();
    *session = sessionFor(connection);
    return *session != nullptr ? 1 : 0;
  });
}

SSL_SESSION* Tls::sessionFor(SSL* connection) {
  const ByteView key =
      static_cast<const Tls*>(SSL_CTX_get_app_data(SSL_get_SSL_CTX(connection)))->sharedKey_.view();
  Owned<SSL_SESSION, SSL_SESSION_free> session(SSL_SESSION_new());
  const bool isSet =
      session && SSL_SESSION_set1_master_key(session.get(), key.data(), key.size()) == 1 &&
      SSL_SESSION_set_cipher(session.get(), SSL_CIPHER_find(connection, kSuiteNumber.data())) == 1 &&
      SSL_SESSION_set_protocol_version(session.get(), TLS1_3_VERSION) == 1;
  return isSet ? session.release() : nullptr;
}

TlsConnection Tls::begin(int socket) const {
  TlsConnection connection(SSL_new(context_.get()));
  checkOpenSsl(connection ? SSL_set_fd(connection.get(), socket) : 0, "start a TLS connection");
  (end_ == End::Server ? SSL_set_accept_state : SSL_set_connect_state)(connection.get());
  return connection;
}

// With no tickets and no cache, only the pre-shared key can count as a reused session.
void Tls::checkHandshake(SSL* connection) {
  EVP_PKEY* share = nullptr;
  const bool exchanged = SSL_get_peer_tmp_key(connection, &share) == 1;
  EVP_PKEY_free(share);
  if (SSL_session_reused(connection) != 1 || !exchanged) failWrongKey();
}

void failTls() {
  const unsigned long error = ERR_peek_error();
  switch (ERR_GET_LIB(error) == ERR_LIB_SSL ? ERR_GET_REASON(error) : 0) {
    case SSL_R_BINDER_DOES_NOT_VERIFY:
    case SSL_R_CERTIFICATE_VERIFY_FAILED:
    case SSL_R_SSLV3_ALERT_ILLEGAL_PARAMETER:
    case SSL_R_TLSV1_ALERT_DECRYPT_ERROR:
      failWrongKey();
    default:
      const char* reason = ERR_reason_error_string(error);
      fail(PXC_ERROR_IO, "TLS failed: {}", reason != nullptr ? reason : "no reason given");
  }
}

}  // namespace pxc::remote
