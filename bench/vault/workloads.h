// Batches for the vault, in ordinary memory. The messages rotate among a few keys, which OpenSSL has too.
#pragma once

#include <memory>

#include "bench/vault/daemon_process.h"
#include "vault/algorithms/openssl.h"

namespace pxc::bench {

class VaultWorkload : public NonCopyable {
 public:
  // Makes one call, on the first `count` messages.
  virtual void runInVault(size_t count) = 0;
  // Does the same work on one message with OpenSSL.
  virtual void runOnHost() = 0;
  // Throws unless OpenSSL agrees with the vault's latest results.
  virtual void check(size_t count) = 0;
};

constexpr size_t kCbcMessageSize = 16 * kKiB;

struct SigningKey {
  pxc_vault_key_type type;
  size_t rsaBits = 0;

  vault::OpenSslKey generate() const;
};

enum class Caller { OneBatch, AsyncJobs };
// Each message has 32 bytes, which are a SHA-256 digest for PKCS#1 v1.5 and for ECDSA in DER.
std::unique_ptr<VaultWorkload> signing(DaemonProcess& daemon, SigningKey key, size_t count, Caller caller);
// RSA-1024 with OAEP.
std::unique_ptr<VaultWorkload> rsaDecrypting(DaemonProcess& daemon, size_t count);
std::unique_ptr<VaultWorkload> cbc(DaemonProcess& daemon, bool encrypting, size_t count);

}  // namespace pxc::bench
