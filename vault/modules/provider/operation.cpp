#include "vault/modules/provider/operation.h"

#include <openssl/params.h>

#include <array>

#include "base/error.h"
#include "vault/modules/common/check.h"

namespace pxc::provider {
namespace {

constexpr OSSL_PARAM kNoParameters{};

EVP_PKEY_CTX* delegateOf(void* context) {
  return context == nullptr ? nullptr : static_cast<Operation*>(context)->delegate();
}

// OpenSSL 3.2 and later let a caller ask for RFC 6979's nonces, which the delegate would agree to.
void refuseDeterministicNonces(const OSSL_PARAM* parameters) {
  const OSSL_PARAM* choice = OSSL_PARAM_locate_const(parameters, "nonce-type");
  unsigned kind = 0;
  if (choice != nullptr && OSSL_PARAM_get_uint(choice, &kind) == 1 && kind != 0)
    fail(PXC_ERROR_UNSUPPORTED, "the vault adds randomness to every ECDSA nonce; leave nonce-type unset");
}

}  // namespace

Operation::Operation(const Operation& other) : hasher(other.hasher), key_(other.key_) {
  if (!other.delegate_) return;
  delegate_.reset(EVP_PKEY_CTX_dup(other.delegate()));
  plugin::requireOpenSsl(delegate_ != nullptr, "copy an operation");
}

bool Operation::start(const void* key, Start* startDelegate) {
  hasher.reset();
  if (key == nullptr) return delegate_ != nullptr;
  key_ = *static_cast<const Key*>(key);
  delegate_.reset(EVP_PKEY_CTX_new_from_pkey(provider().library(), key_.onHost.get(), nullptr));
  return delegate_ && startDelegate(delegate(), nullptr) == 1;
}

bool Operation::set(const OSSL_PARAM* parameters) {
  if (parameters == nullptr) return true;
  if (inVault()) refuseDeterministicNonces(parameters);
  return EVP_PKEY_CTX_set_params(delegate(), parameters) == 1;
}

void Operation::read(OSSL_PARAM& parameter) const {
  std::array request = {parameter, kNoParameters};
  plugin::requireOpenSsl(
      EVP_PKEY_CTX_get_params(delegate(), request.data()) == 1 && OSSL_PARAM_modified(request.data()) == 1,
      "read an operation's parameters");
  parameter = request[0];
}

int Operation::number(const char* name) const {
  int result = 0;
  OSSL_PARAM parameter = OSSL_PARAM_construct_int(name, &result);
  read(parameter);
  return result;
}

std::string Operation::text(const char* name) const {
  std::array<char, 128> result{};
  OSSL_PARAM parameter = OSSL_PARAM_construct_utf8_string(name, result.data(), result.size() - 1);
  read(parameter);
  return result.data();
}

ByteView Operation::bytes(const char* name) const {
  void* result = nullptr;
  OSSL_PARAM parameter = OSSL_PARAM_construct_octet_ptr(name, &result, 0);
  read(parameter);
  return viewOf(result, parameter.return_size);
}

void* newOperation(void* provider) {
  return Provider::from(provider).guard([&] { return new Operation(Provider::from(provider)); });
}

void* copyOperation(void* context) {
  return Operation::with(context, [](const Operation& operation) { return new Operation(operation); });
}

void freeOperation(void* context) { delete static_cast<Operation*>(context); }

int getParameters(void* context, OSSL_PARAM* parameters) {
  return delegateOf(context) == nullptr ? 0 : EVP_PKEY_CTX_get_params(delegateOf(context), parameters);
}

int setParameters(void* context, const OSSL_PARAM* parameters) {
  return Operation::with(context, [&](Operation& operation) {
    return static_cast<int>(operation.delegate() != nullptr && operation.set(parameters));
  });
}

const OSSL_PARAM* listGettable(void* context, void* /*provider*/) {
  return delegateOf(context) == nullptr ? &kNoParameters : EVP_PKEY_CTX_gettable_params(delegateOf(context));
}

const OSSL_PARAM* listSettable(void* context, void* /*provider*/) {
  return delegateOf(context) == nullptr ? &kNoParameters : EVP_PKEY_CTX_settable_params(delegateOf(context));
}

}  // namespace pxc::provider
