// The state of a signature, an encryption or a key exchange.
//
// It has a delegate: the default provider's context for the same operation on the key's public half. The
// delegate checks and keeps the parameters, so their spellings and defaults, the limits of an RSA-PSS key and
// the algorithm identifiers are those of the running OpenSSL. It also does the public operations. A private
// operation reads the delegate's parameters and asks the vault, or is left to the delegate if the key is not
// the vault's.
#pragma once

#include "vault/modules/common/hashes.h"
#include "vault/modules/provider/key.h"

namespace pxc::provider {

class Operation {
 public:
  // An initializer such as EVP_PKEY_sign_init_ex.
  using Start = int(EVP_PKEY_CTX*, const OSSL_PARAM*);

  explicit Operation(const Provider& provider) : key_{&provider} {}
  Operation(const Operation& other);
  Operation& operator=(const Operation&) = delete;

  // Runs the action on the operation that OpenSSL passed, within Provider::guard.
  template <typename Action>
  static auto with(void* context, Action&& action) {
    Operation& operation = *static_cast<Operation*>(context);
    return operation.provider().guard([&] { return action(operation); });
  }

  // With no key, it starts again with the key and the parameters that it has.
  bool start(const void* key, Start* startDelegate);
  bool set(const OSSL_PARAM* parameters);

  const Provider& provider() const { return *key_.provider; }
  EVP_PKEY_CTX* delegate() const { return delegate_.get(); }
  KeyKind keyKind() const { return key_.kind; }
  size_t keyBits() const { return EVP_PKEY_get_bits(key_.onHost.get()); }
  size_t largestOutput() const { return EVP_PKEY_get_size(key_.onHost.get()); }
  // It is empty if the whole key is on the host.
  const std::optional<pxc_vault_key>& inVault() const { return key_.inVault; }

  // These read the delegate's parameters.
  int number(const char* name) const;
  std::string text(const char* name) const;
  ByteView bytes(const char* name) const;
  pxc_vault_hash hash(const char* name) const { return plugin::hashNamed(provider().library(), text(name)); }

  // Present while a whole message is signed or verified, rather than its digest.
  std::optional<plugin::Hasher> hasher;

 private:
  void read(OSSL_PARAM& parameter) const;

  Key key_;
  KeyContext delegate_;
};

// The entries that these operations all have in their dispatch tables.
void* newOperation(void* provider);
void* copyOperation(void* context);
void freeOperation(void* context);
int getParameters(void* context, OSSL_PARAM* parameters);
int setParameters(void* context, const OSSL_PARAM* parameters);
const OSSL_PARAM* listGettable(void* context, void* provider);
const OSSL_PARAM* listSettable(void* context, void* provider);

template <Operation::Start* StartDelegate>
int startOperation(void* context, void* key, const OSSL_PARAM* parameters) {
  return Operation::with(context, [&](Operation& operation) {
    return static_cast<int>(operation.start(key, StartDelegate) && operation.set(parameters));
  });
}

// Passes an operation such as EVP_PKEY_encrypt to the delegate.
template <auto Transform>
int transformOnHost(void* context, uint8_t* output, size_t* outputSize, size_t capacity, const uint8_t* input,
                    size_t inputSize) {
  *outputSize = capacity;
  return Transform(static_cast<Operation*>(context)->delegate(), output, outputSize, input, inputSize);
}

}  // namespace pxc::provider
