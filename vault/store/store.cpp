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
  const Bytes body = encodeBody({});
  file.create(joinStore({header, body, sealOf(body, sealJobOnHost(masterKey.view()))}));
}

Store::Store(const std::string& path)
    : file_(path, StoreFile::Expect::Existing), contents_(file_.read(kMaxStoreSize)) {
  splitStore(contents_);
}

Secret Store::unlock(const PassphraseSource& passphrase) const {
  return deriveMasterKeyInSubprocess([&] { return masterKeyOf(header(), passphrase().view()); });
}

StoreContents Store::load(const SealJob& job) const {
  const StoreParts parts = splitStore(contents_);
  if (!isSealOf(parts.body, parts.seal, job)) {
    fail(PXC_ERROR_AUTHENTICATION,
         "the store {} was changed by someone without its master key; restore a copy", file_.path());
  }
  return parseBody(parts.body);
}

void Store::saveUnder(ByteView nextHeader, ContentsView contents, const SealJob& job,
                      const BeforeRename& beforeRename) {
  const Bytes versioned = withStoreVersion(nextHeader, contents.version());
  const Bytes body = encodeBody(std::move(contents));
  Bytes whole = joinStore({versioned, body, sealOf(body, job)});
  file_.replace(whole, beforeRename);
  contents_ = std::move(whole);
}

}  // namespace pxc::vault
