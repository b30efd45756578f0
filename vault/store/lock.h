// An exclusive flock on a file beside the store. The store itself cannot carry it, since writes replace it.
#pragma once

#include "base/file.h"
#include "base/owned.h"

namespace pxc::vault {

inline std::string lockPathOf(const std::string& store) { return store + ".lock"; }

class StoreLock : public NonCopyable {
 public:
  // Throws PXC_ERROR_STATE if the lock is already held.
  explicit StoreLock(const std::string& store);
  // Removes the file, which would otherwise shut out the store's next owner.
  ~StoreLock() override;

 private:
  std::string path_;
  File file_;
};

}  // namespace pxc::vault
