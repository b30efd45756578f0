#include "vault/modules/provider/provider.h"

#include <openssl/err.h>
#include <openssl/params.h>
#include <openssl/provider.h>

#include <array>
#include <charconv>
#include <cstdarg>

#include "base/error.h"
#include "vault/modules/common/check.h"
#include "vault/modules/provider/async_job.h"

namespace pxc::provider {
namespace {

const OSSL_DISPATCH* coreFunction(const OSSL_DISPATCH* core, int id) {
  while (core->function_id != 0 && core->function_id != id) ++core;
  if (core->function_id == 0) fail(PXC_ERROR_UNSUPPORTED, "OpenSSL lacks the core function {}", id);
  return core;
}

bool sharesOurLibcrypto(const OSSL_DISPATCH* core) {
  return OSSL_FUNC_CRYPTO_secure_allocated(coreFunction(core, OSSL_FUNC_CRYPTO_SECURE_ALLOCATED)) ==
         CRYPTO_secure_allocated;
}

uint64_t parseDeadline(std::string_view text) {
  uint64_t milliseconds = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), milliseconds);
  if (error != std::errc() || end != text.end() || milliseconds == 0) {
    fail(PXC_ERROR_ARGUMENT,
         "deadline_ms is '{}' in OpenSSL's configuration; give a number of milliseconds, such as 2000", text);
  }
  return milliseconds;
}

}  // namespace

Provider::Provider(const OSSL_CORE_HANDLE* handle, const OSSL_DISPATCH* core)
    : handle_(handle),
      newError_(OSSL_FUNC_core_new_error(coreFunction(core, OSSL_FUNC_CORE_NEW_ERROR))),
      setError_(OSSL_FUNC_core_vset_error(coreFunction(core, OSSL_FUNC_CORE_VSET_ERROR))),
      library_(OSSL_LIB_CTX_new_from_dispatch(handle, core)) {
  plugin::requireOpenSsl(library_ != nullptr, "make a library context");
  // OpenSSL silently drops a configured provider that fails to start, so the error is reported when the first
  // key is loaded.
  try {
    connect(core);
  } catch (const Error&) {
    configurationError_ = std::current_exception();
  }
}

void Provider::connect(const OSSL_DISPATCH* core) {
  if (!sharesOurLibcrypto(core))
    fail(PXC_ERROR_UNSUPPORTED,
         "this program has its own copy of OpenSSL; use one that shares the libcrypto that the provider was "
         "built with");
  programLibrary_ = reinterpret_cast<OSSL_LIB_CTX*>(
      OSSL_FUNC_core_get_libctx(coreFunction(core, OSSL_FUNC_CORE_GET_LIBCTX))(handle_));
  // That was null for the default library, which this call returns without changing it.
  if (programLibrary_ == nullptr) programLibrary_ = OSSL_LIB_CTX_set0_default(nullptr);

  pxc_vault_options options{.struct_size = sizeof options};
  const char* deadline = nullptr;
  const auto setting = [](const char* name, const char** text) {
    return OSSL_PARAM_construct_utf8_ptr(name, const_cast<char**>(text), 0);
  };
  std::array settings = {setting("socket", &options.socket), setting("daemon_user", &options.daemon_user),
                         setting("deadline_ms", &deadline), OSSL_PARAM_construct_end()};
  const auto readSettings = OSSL_FUNC_core_get_params(coreFunction(core, OSSL_FUNC_CORE_GET_PARAMS));
  plugin::requireOpenSsl(readSettings(handle_, settings.data()) == 1, "read the provider's configuration");
  if (deadline != nullptr) options.deadline_ms = parseDeadline(deadline);
  keyring_.emplace(&options).keepConnector();
  queue_.emplace(keyring_->client());
}

const plugin::Keyring& Provider::keyring() const {
  if (!keyring_) std::rethrow_exception(configurationError_);
  return *keyring_;
}

size_t Provider::run(const vault::Call& call, pxc_vault_key key, ByteView input, MutableBytes output) const {
  ASYNC_WAIT_CTX* waiting = currentWaitContext();
  if (waiting == nullptr || !queue_ || !queue_->prepare()) return keyring().run(call, key, input, output);
  return runPaused(*queue_, std::make_shared<QueuedRequest>(call, key, input, output.size()), waiting)
      ->takeResult(output);
}

void Provider::requireDefaultProvider() const {
  if (OSSL_PROVIDER_available(programLibrary_, "default") != 1)
    fail(PXC_ERROR_STATE, "OpenSSL's default provider is not active; activate it beside pixelcrypt");
}

KeyManager Provider::defaultKeyManager(const char* name) const {
  return KeyManager(EVP_KEYMGMT_fetch(library(), name, nullptr));
}

// NOLINTNEXTLINE(cert-dcl50-cpp): OpenSSL takes only a va_list
void Provider::report(const char* format, ...) const {
  va_list arguments;
  va_start(arguments, format);
  newError_(handle_);
  setError_(handle_, kFailureReason, format, arguments);
  va_end(arguments);
}

}  // namespace pxc::provider
