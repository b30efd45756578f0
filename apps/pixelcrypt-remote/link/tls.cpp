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

// The certificate only carries the key, so it has RFC 5280's date for one that never expires.
void useHostKey(SSL_CTX* context, EVP_PKEY* key) {
  const Owned<X509, X509_free> owner(allocated(X509_new()));
  X509* certificate = owner.get();
  X509_NAME* name = X509_get_subject_name(certificate);
  const bool isSet = X509_NAME_add_entry_by_txt(name, "CN", MBSTRING_ASC, viewOf(kIdentity).data(),
                                                kIdentity.size(), -1, 0) == 1 &&
                     X509_set_issuer_name(certificate, name) == 1 &&
                     ASN1_INTEGER_set(X509_get_serialNumber(certificate), 1) == 1 &&
                     ASN1_TIME_set(X509_getm_notBefore(certificate), 0) != nullptr &&
                     ASN1_TIME_set_string_X509(X509_getm_notAfter(certificate), "99991231235959Z") == 1 &&
                     X509_set_pubkey(certificate, key) == 1 && X509_sign(certificate, key, nullptr) > 0 &&
                     SSL_CTX_use_cert_and_key(context, certificate, key, nullptr, 1) == 1;
  checkOpenSsl(isSet ? 1 : 0, "make the server's certificate");
}

}  // namespace

Tls::Tls(End end, const TlsKeys& keys)
    : end_(end),
      hasHostKey_(keys.hostKey != nullptr),
      pinned_(keys.pinned),
      context_(SSL_CTX_new(end == End::Server ? TLS_server_method() : TLS_client_method())) {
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

  if (!keys.userKey.empty()) useSharedKey(keys.userKey);
  if (hasHostKey_) useHostKey(context, keys.hostKey);
  if (end == End::Server) return;
  // The pin takes the place of every authority, name and date.
  SSL_CTX_set_verify(context, SSL_VERIFY_PEER, nullptr);
  SSL_CTX_set_cert_verify_callback(
      context,
      [](X509_STORE_CTX* store, void* self) {
        if (static_cast<const Tls*>(self)->isPinned(X509_STORE_CTX_get0_cert(store))) return 1;
        X509_STORE_CTX_set_error(store, X509_V_ERR_CERT_REJECTED);
        return 0;
      },
      this);
}

bool Tls::isPinned(const X509* certificate) const {
  return pinned_ && certificate != nullptr && serverKeyOf(X509_get0_pubkey(certificate)) == pinned_;
}

void Tls::useSharedKey(ByteView userKey) {
  hkdfSha256(userKey, {}, viewOf(kSharedKeyLabel), sharedKey_.emplace(kSharedKeySize).bytes());
  SSL_CTX* context = context_.get();
  if (end_ == End::Server) {
    SSL_CTX_set_psk_find_session_callback(
        context, [](SSL* connection, const uint8_t* identity, size_t size, SSL_SESSION** session) {
          *session = std::ranges::equal(ByteView(identity, size), viewOf(kIdentity)) ? sessionFor(connection)
                                                                                     : nullptr;
          return 1;
        });
    return;
  }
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
      static_cast<const Tls*>(SSL_CTX_get_app_data(SSL_get_SSL_CTX(connection)))->sharedKey_->view();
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
bool Tls::checkHandshake(SSL* connection) const {
  EVP_PKEY* share = nullptr;
  const bool exchanged = SSL_get_peer_tmp_key(connection, &share) == 1;
  EVP_PKEY_free(share);
  const bool usedSharedKey = SSL_session_reused(connection) == 1;
  const bool usedHostKey = hasHostKey_ || isPinned(SSL_get0_peer_certificate(connection));
  if (!exchanged || !(usedSharedKey || usedHostKey)) failWrongKey();
  return usedSharedKey;
}

void Tls::failWrongKey() const {
  if (pinned_)
    fail(PXC_ERROR_WRONG_KEY, "wrong key: the server does not have the one that --server-key names");
  fail(PXC_ERROR_WRONG_KEY, "wrong key: the other end does not have this one; give both the same key file");
}

void Tls::failTls() const {
  const unsigned long error = ERR_peek_error();
  switch (ERR_GET_LIB(error) == ERR_LIB_SSL ? ERR_GET_REASON(error) : 0) {
    case SSL_R_CERTIFICATE_VERIFY_FAILED:
      if (pinned_) failWrongKey();
      fail(PXC_ERROR_WRONG_KEY,
           "wrong key: the server takes no shared key; give --key your identity, and add --server-key");
    case SSL_R_BINDER_DOES_NOT_VERIFY:
    case SSL_R_SSLV3_ALERT_ILLEGAL_PARAMETER:
    case SSL_R_TLSV1_ALERT_DECRYPT_ERROR:
    case SSL_R_SSLV3_ALERT_HANDSHAKE_FAILURE:
      failWrongKey();
    case SSL_R_SSLV3_ALERT_BAD_CERTIFICATE:
    case SSL_R_TLSV1_ALERT_UNKNOWN_CA:
      fail(PXC_ERROR_WRONG_KEY, "wrong key: the viewer has a shared key, or another --server-key");
    case SSL_R_NO_SUITABLE_SIGNATURE_ALGORITHM:
      fail(PXC_ERROR_WRONG_KEY, "wrong key: the viewer has no shared key, and this server has no -R");
    default:
      const char* reason = ERR_reason_error_string(error);
      fail(PXC_ERROR_IO, "TLS failed: {}", reason != nullptr ? reason : "no reason given");
  }
}

}  // namespace pxc::remote
