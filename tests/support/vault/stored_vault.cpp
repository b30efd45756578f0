#include "tests/support/vault/stored_vault.h"

#include <unistd.h>

#include "vault/store/store.h"

namespace pxc::test {
namespace {

void takeOverKeys(const std::string& path, ByteView masterKey) {
  vault::Store store(path);
  const vault::SealJob job = vault::sealJobOnHost(masterKey);
  vault::StoreContents contents = store.load(job);
  for (vault::KeyRecord& record : contents.records) record.owner = geteuid();
  store.save(addressesOf(contents), job);
}

}  // namespace

StoredVault::StoredVault() : RunningVault(Start::Later) {
  const Bytes stored = read(absolute(dataFile("stored/version-1.vault")));
  Bytes passphrase = read(absolute(dataFile("stored/version-1.vault-passphrase")));
  passphrase.pop_back();
  write("store", stored);
  takeOverKeys(path("store"), vault::masterKeyOf(stored, passphrase).view());
  write("earlier", passphrase);
  mustRunEngine(
      fmt::format("pixelcrypt-vault passwd --store store --engine {} --passphrase-file - "
                  "--new-passphrase-file <(echo '{}') <earlier",
                  engineName(), kPassphrase));
  startDaemon();
}

}  // namespace pxc::test
