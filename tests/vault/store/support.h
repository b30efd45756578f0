// What the tests of the vault's keys and store share.
#pragma once

#include "tests/support/sandbox.h"
#include "vault/algorithms/openssl.h"
#include "vault/store/rotation.h"
#include "vault/store/store.h"

namespace pxc::test {

constexpr std::string_view kStorePassphrase = "correct horse";
constexpr vault::ScryptCost kCheapScrypt{4, 8, 1};

vault::PassphraseSource fixedPassphrase(std::string_view passphrase);
// A passphrase source for a call that must not ask.
Secret neverAsked();

void changeOnHost(const std::string& path, const vault::PassphraseSource& current,
                  const vault::PassphraseSource& next);

void checkRefusal(const std::function<void()>& action, pxc_status status, std::string_view words);

// Reads the key with OpenSSL alone.
vault::OpenSslKey readPemKey(const Sandbox& sandbox, const std::string& name);

// A forked copy of this process that has done the work and stopped, with all that it left in memory.
class StoppedChild : public NonCopyable {
 public:
  explicit StoppedChild(const std::function<void()>& work);
  ~StoppedChild() override;
  pid_t id() const { return id_; }

 private:
  pid_t id_;
};

// A store as a daemon holds it, on the software engine.
struct OpenStore : vault::StoreContents {
  explicit OpenStore(const std::string& path, std::string_view passphrase = kStorePassphrase);
  vault::KeyRecord aesRecord(const std::string& name, ByteView key) const;
  void save();

  vault::Store store;
  Secret masterKey;
  std::unique_ptr<VaultEngine> engine;
  vault::SealJob job;
};

}  // namespace pxc::test
