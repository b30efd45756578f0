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

// Makes an RSA key, or a P-256 key if `rsaBits` is 0.
vault::OpenSslKey signingKey(size_t rsaBits);
enum class Caller { OneBatch, AsyncJobs };
// PKCS#1 v1.5 with SHA-256, or ECDSA in DER if `rsaBits` is 0.
std::unique_ptr<VaultWorkload> signing(DaemonProcess& daemon, size_t rsaBits, size_t count, Caller caller);
// RSA-1024 with OAEP.
std::unique_ptr<VaultWorkload> rsaDecrypting(DaemonProcess& daemon, size_t count);
std::unique_ptr<VaultWorkload> cbc(DaemonProcess& daemon, bool encrypting, size_t count);

}  // namespace pxc::bench
