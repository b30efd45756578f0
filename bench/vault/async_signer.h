// Signs from one thread through the OpenSSL provider, as a server with async jobs does.
#pragma once

#include <openssl/async.h>
#include <openssl/provider.h>

#include "base/file.h"
#include "bench/vault/daemon_process.h"
#include "vault/algorithms/openssl.h"

namespace pxc::bench {

class AsyncSigner : public NonCopyable {
 public:
  // The messages' keys must rotate among these.
  AsyncSigner(const DaemonProcess& daemon, std::span<const std::string> keyNames);

  // Each input is a SHA-256 digest, and each signature is a job of its own.
  void sign(std::span<pxc_vault_message> messages);

 private:
  struct Lane {
    std::vector<vault::OpenSslKeyContext> signers;  // one for each key
    Owned<ASYNC_WAIT_CTX, ASYNC_WAIT_CTX_free> waiting{ASYNC_WAIT_CTX_new()};
    ASYNC_JOB* job = nullptr;
  };

  bool run(Lane& lane, pxc_vault_message* message, size_t number);

  Owned<OSSL_LIB_CTX, OSSL_LIB_CTX_free> library_{OSSL_LIB_CTX_new()};
  Owned<OSSL_PROVIDER, OSSL_PROVIDER_unload> usual_;
  Owned<OSSL_PROVIDER, OSSL_PROVIDER_unload> ours_;
  std::vector<Lane> lanes_;
  File poller_;
};

}  // namespace pxc::bench
