#include "tests/vault/store/support.h"

#include <openssl/pem.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "tests/fuzz/store_harness.h"
#include "vault/algorithms/aes.h"
#include "vault/algorithms/algorithm.h"
#include "vault/algorithms/name.h"
#include "vault/engine/software/engine.h"
#include "vault/engine/software/wrapping.h"

namespace pxc::test {

vault::PassphraseSource fixedPassphrase(std::string_view passphrase) {
  return [text = std::string(passphrase)] { return Secret::copyOf(viewOf(text)); };
}

Secret neverAsked() { throw std::logic_error("a passphrase was asked for"); }

void checkRefusal(const std::function<void()>& action, pxc_status status, std::string_view words) {
  try {
    action();
    FAIL_CHECK("nothing was refused: ", std::string(words));
  } catch (const Error& error) {
    const std::string message = error.what();
    INFO(message);
    CHECK(error.status() == status);
    CHECK_MESSAGE(message.find(words) != std::string::npos, std::string(words));
  }
}

vault::OpenSslKey readPemKey(const Sandbox& sandbox, const std::string& name) {
  const Owned<BIO, BIO_free> file(BIO_new_file(sandbox.path(name).c_str(), "r"));
  vault::OpenSslKey key(PEM_read_bio_PrivateKey(file.get(), nullptr, nullptr, nullptr));
  REQUIRE(key);
  return key;
}

StoppedChild::StoppedChild(const std::function<void()>& work) : id_(fork()) {
  if (id_ == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    bestEffort([&] {
      work();
      static_cast<void>(raise(SIGSTOP));
    });
    _exit(1);
  }
  int status = 0;
  REQUIRE(waitpid(id_, &status, WUNTRACED) == id_);
  REQUIRE(WIFSTOPPED(status));
}

StoppedChild::~StoppedChild() {
  kill(id_, SIGKILL);
  waitpid(id_, nullptr, 0);
}

OpenStore::OpenStore(const std::string& path, std::string_view passphrase)
    : store(path),
      masterKey(store.unlock(fixedPassphrase(passphrase))),
      engine(vault::startSoftwareEngine({masterKey.view()})),
      job(vault::sealJobOn(*engine, 0)) {
  static_cast<vault::StoreContents&>(*this) = store.load(job);
}

void changeOnHost(const std::string& path, const vault::PassphraseSource& current,
                  const vault::PassphraseSource& next) {
  vault::changePassphrase(path, current, next, vault::startSoftwareEngine);
}

vault::KeyRecord OpenStore::aesRecord(const std::string& name, ByteView key) const {
  const KeyBinding binding = vault::aesBinding(static_cast<uint32_t>(8 * key.size()));
  return {.name = name,
          .type = PXC_VAULT_AES,
          .owner = 1000,
          .wrapped = vault::wrapKey(masterKey.view(), vault::withLabel(binding, name, PXC_VAULT_AES), key)};
}

void OpenStore::save() { store.save(addressesOf(*this), job); }

}  // namespace pxc::test
