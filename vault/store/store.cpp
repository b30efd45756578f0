#include "vault/store/store.h"

#include "base/host_crypto.h"
#include "vault/store/layout.h"
#include "vault/store/subprocess.h"

namespace pxc::vault {

void createStore(const std::string& path, const PassphraseSource& passphrase, ScryptCost cost) {
  const StoreFile file(path, StoreFile::Expect::New);
  Secret masterKey(kMasterKeySize);
  fillFromKernel(masterKey.bytes());
  const Bytes header = makeStoreHeader(masterKey.view(), passphrase().view(), cost);
  const Bytes body = encodeRecords({});
  file.create(joinStore({header, body, sealOf(body, sealJobOnHost(masterKey.view()))}));
}

Store::Store(const std::string& path)
    : file_(path, StoreFile::Expect::Existing), contents_(file_.read(kMaxStoreSize)) {
  splitStore(contents_);
}

Secret Store::unlock(const PassphraseSource& passphrase) const {
  return deriveMasterKeyInSubprocess([&] { return masterKeyOf(header(), passphrase().view()); });
}

std::vector<KeyRecord> Store::load(const SealJob& job) const {
  const StoreParts parts = splitStore(contents_);
  if (!isSealOf(parts.body, parts.seal, job)) {
    fail(PXC_ERROR_AUTHENTICATION,
         "the store {} was changed by someone without its master key; restore a copy", file_.path());
  }
  return parseRecords(parts.body);
}

void Store::saveUnder(ByteView nextHeader, std::vector<const KeyRecord*> records, const SealJob& job,
                      const BeforeRename& beforeRename) {
  const Bytes body = encodeRecords(std::move(records));
  Bytes contents = joinStore({nextHeader, body, sealOf(body, job)});
  file_.replace(contents, beforeRename);
  contents_ = std::move(contents);
}

}  // namespace pxc::vault
