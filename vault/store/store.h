// The vault's keys at rest. docs/vault-format.md has the bytes.
#pragma once

#include "vault/algorithms/passphrase.h"
#include "vault/store/file.h"
#include "vault/store/header.h"
#include "vault/store/record.h"
#include "vault/store/seal.h"

namespace pxc::vault {

// Creates a store with a new master key and no records. Throws PXC_ERROR_EXISTS before it asks for the
// passphrase.
void createStore(const std::string& path, const PassphraseSource& passphrase, ScryptCost cost = {});

// It is not thread-safe. While it exists, any other use of the same store fails with PXC_ERROR_STATE.
class Store {
 public:
  // Throws PXC_ERROR_FORMAT if it is damaged, and PXC_ERROR_VERSION if a later release wrote it.
  explicit Store(const std::string& path);

  // Returns the master key, or throws PXC_ERROR_WRONG_KEY. The passphrase is read and stretched in a forked
  // child, so that neither it nor the derived key stays in this process. Call this before any thread or CUDA
  // starts. The source cannot use a Secret that was made earlier, and changes nothing in this process.
  Secret unlock(const PassphraseSource& passphrase) const;

  // Returns the objects, and the records with their labels. Throws PXC_ERROR_AUTHENTICATION if they are not
  // what was saved. It does not load the keys into the engine.
  StoreContents load(const SealJob& job) const;
  // Replaces all the contents, and returns once they are on disk. Throws PXC_ERROR_LIMIT past
  // kMaxKeys or kMaxGrants, and PXC_ERROR_EXISTS for a name that comes twice. A failure changes nothing,
  // but see StoreFile, which also says when `beforeRename` runs.
  void save(ContentsView contents, const SealJob& job, const BeforeRename& beforeRename = {}) {
    saveUnder(header(), std::move(contents), job, beforeRename);
  }
  // Saves under a header with another master key. The records must be wrapped, and the job must seal, under
  // that key.
  void saveUnder(ByteView nextHeader, ContentsView contents, const SealJob& job,
                 const BeforeRename& beforeRename = {});

  ByteView header() const { return ByteView(contents_).first(kStoreHeaderSize); }

 private:
  StoreFile file_;
  Bytes contents_;
};

}  // namespace pxc::vault
