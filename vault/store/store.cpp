#include "vault/store/store.h"

#include "core/host_crypto.h"
#include "vault/software/wrapping.h"
#include "vault/store/apart.h"
#include "vault/store/layout.h"

namespace pxc::vault {

void createStore(const std::string& path, const PassphraseSource& passphrase, ScryptCost cost) {
  const StoreFile file(path, StoreFile::Expect::New);
  Secret masterKey(kMasterKeySize);
  fillFromKernel(masterKey.bytes());
  const Bytes header = makeStoreHeader(masterKey.view(), passphrase().view(), cost);
  const Bytes body = encodeRecords({});
  const Bytes seal = sealOf(body, [&](VaultOperation /*wrap*/, KeyItem& item) {
    item.key = wrapKey(masterKey.view(), item.key.binding, {});
    return ItemStatus::Done;
  });
  file.create(joinStore({header, body, seal}));
}

void changePassphrase(const std::string& path, const PassphraseSource& current,
                      const PassphraseSource& next) {
  const StoreFile file(path, StoreFile::Expect::Existing);
  const Bytes contents = file.read(kMostStoreSize);
  const StoreParts parts = splitStore(contents);
  const Secret masterKey = masterKeyOf(parts.header, current().view());
  const Bytes header = makeStoreHeader(masterKey.view(), next().view(), costOf(parts.header));
  file.replace(joinStore({header, parts.body, parts.seal}));
}

Store::Store(const std::string& path)
    : file_(path, StoreFile::Expect::Existing), contents_(file_.read(kMostStoreSize)) {
  splitStore(contents_);
}

Secret Store::unlock(const PassphraseSource& passphrase) const {
  return masterKeyMadeApart([&] { return masterKeyOf(header(), passphrase().view()); });
}

std::vector<KeyRecord> Store::load(const SealJob& job) const {
  const StoreParts parts = splitStore(contents_);
  if (!isSealOf(parts.body, parts.seal, job)) {
    fail(PXC_ERROR_AUTHENTICATION,
         "the store {} was changed by someone without its master key; restore a copy", file_.path());
  }
  return parseRecords(parts.body);
}

void Store::save(std::vector<const KeyRecord*> records, const SealJob& job) {
  const Bytes body = encodeRecords(std::move(records));
  Bytes contents = joinStore({header(), body, sealOf(body, job)});
  file_.replace(contents);
  contents_ = std::move(contents);
}

}  // namespace pxc::vault
