// The provider's context, and the boundary that turns exceptions into entries of OpenSSL's error queue.
#pragma once

#include <openssl/core_dispatch.h>

#include <exception>

#include "vault/modules/common/keyring.h"
#include "vault/modules/provider/request_queue.h"
#include "vault/protocol/text.h"

namespace pxc::provider {

constexpr const char* kProviderName = "pixelcrypt";
// The operations have names of their own, so that OpenSSL picks them for our keys alone.
constexpr const char* kOperationName = "PIXELCRYPT";
constexpr const char* kEdDsaName = "PIXELCRYPT-ED25519";
constexpr uint32_t kFailureReason = 1;

using KeyManager = Owned<EVP_KEYMGMT, EVP_KEYMGMT_free>;
using KeyContext = Owned<EVP_PKEY_CTX, EVP_PKEY_CTX_free>;

class Provider : public NonCopyable {
 public:
  Provider(const OSSL_CORE_HANDLE* handle, const OSSL_DISPATCH* core);
  static const Provider& from(void* context) { return *static_cast<const Provider*>(context); }

  // The library context for all work on the host. It has only the default provider, so nothing in it calls
  // back into this one.
  OSSL_LIB_CTX* library() const { return library_.get(); }
  // Throws what is wrong with the configuration, if anything is.
  const plugin::Keyring& keyring() const;
  // Has the vault work on one message, and returns how much it wrote. In an async job, it pauses meanwhile.
  size_t run(const vault::Call& call, pxc_vault_key key, ByteView input, MutableBytes output) const;
  // Throws unless the program has the default provider, which encodes keys and does what ours does not.
  void requireDefaultProvider() const;
  // Fetches from library(), and returns null on failure.
  KeyManager defaultKeyManager(const char* name) const;

  // Returns the action's result, or else zero with the reason in the error queue.
  template <typename Action>
  auto guard(Action&& action) const noexcept {
    try {
      return action();
    } catch (const std::exception& error) {
      report("%s", vault::plainMessageOf(error.what()).data());
      return decltype(action()){};
    }
  }

 private:
  void connect(const OSSL_DISPATCH* core);
  void report(const char* format, ...) const;

  const OSSL_CORE_HANDLE* handle_;
  OSSL_FUNC_core_new_error_fn* newError_;
  OSSL_FUNC_core_vset_error_fn* setError_;
  OSSL_LIB_CTX* programLibrary_ = nullptr;
  Owned<OSSL_LIB_CTX, OSSL_LIB_CTX_free> library_;
  std::optional<plugin::Keyring> keyring_;
  mutable std::optional<RequestQueue> queue_;  // uses the keyring
  std::exception_ptr configurationError_;
};

// An entry of a dispatch table. The function must have the type that OpenSSL declares for it.
#define PXC_DISPATCH(id, name, function)                                                        \
  OSSL_DISPATCH {                                                                               \
    OSSL_FUNC_##id, reinterpret_cast<void (*)()>(static_cast<OSSL_FUNC_##name##_fn*>(function)) \
  }

OSSL_ALGORITHM edDsaSignature();
// Each list ends with an empty entry.
const OSSL_ALGORITHM* keyManagers();
const OSSL_ALGORITHM* signatures();
const OSSL_ALGORITHM* asymmetricCiphers();
const OSSL_ALGORITHM* keyExchanges();
const OSSL_ALGORITHM* decoders();
const OSSL_ALGORITHM* storeLoaders();

}  // namespace pxc::provider
