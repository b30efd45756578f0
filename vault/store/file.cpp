#include "vault/store/file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdio>
#include <filesystem>

namespace pxc::vault {
namespace {

[[noreturn]] void failStoreExists(const std::string& path) {
  fail(PXC_ERROR_EXISTS, "{} exists already, and a store is never overwritten; choose another path", path);
}

std::string resolveStore(const std::string& path, StoreFile::Expect expect) {
  namespace fs = std::filesystem;
  if (path.empty()) fail(PXC_ERROR_ARGUMENT, "the store's path is empty; name a file");
  std::error_code error;
  if (expect == StoreFile::Expect::New && fs::exists(fs::symlink_status(path, error))) failStoreExists(path);
  const fs::path resolved = fs::weakly_canonical(fs::absolute(path), error);
  if (error) fail(PXC_ERROR_IO, "cannot reach the store {}: {}", path, error.message());
  if (expect == StoreFile::Expect::Existing && !fs::is_regular_file(resolved, error)) {
    if (!error) fail(PXC_ERROR_IO, "{} is not a regular file; name the store's file", path);
    fail(PXC_ERROR_IO, "cannot open the store {}: {}; 'pixelcrypt-vault init' makes one", path,
         error.message());
  }
  return resolved;
}

// One temporary name is enough, since only the lock's holder writes.
std::string temporaryPathOf(const std::string& store) { return store + ".half-written"; }

// The store's next contents, in a file that is gone afterwards whatever happens.
class TemporaryStoreFile : public NonCopyable {
 public:
  explicit TemporaryStoreFile(const std::string& store)
      : store_(store),
        path_(temporaryPathOf(store)),
        folder_(File::open(std::filesystem::path(store).parent_path(), O_RDONLY | O_DIRECTORY,
                           "the store's folder")),
        file_(open(path_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600), path_) {
    if (file_.descriptor() < 0) failSystem("create", path_);
  }
  ~TemporaryStoreFile() override { unlink(path_.c_str()); }

  // Keeping the owner lets root change the passphrase of a daemon's store. With mode 0600, the group does not
  // matter.
  void takeOwnerOfStore() const {
    struct stat old {};
    if (stat(store_.c_str(), &old) != 0) return;
    if (fchown(file_.descriptor(), old.st_uid, old.st_gid) != 0 && old.st_uid != geteuid()) {
      failSystem("keep the owner of", store_);
    }
  }

  void write(ByteView contents) {
    if (fchmod(file_.descriptor(), 0600) != 0) failSystem("set the mode of", path_);
    file_.write(contents);
    if (fsync(file_.descriptor()) != 0) failSystem("sync", path_);
  }

  void becomeNewStore() const {
    int result = renameat2(AT_FDCWD, path_.c_str(), AT_FDCWD, store_.c_str(), RENAME_NOREPLACE);
    if (result != 0 && errno == EINVAL)
      result = link(path_.c_str(), store_.c_str());  // NFS lacks RENAME_NOREPLACE
    if (result != 0 && errno == EEXIST) failStoreExists(store_);
    if (result != 0) failSystem("create", store_);
    syncFolder();
  }

  void replaceStore() const {
    if (rename(path_.c_str(), store_.c_str()) != 0) failSystem("replace", store_);
    syncFolder();
  }

 private:
  void syncFolder() const {
    if (fsync(folder_.descriptor()) != 0) failSystem("sync the folder of", store_);
  }

  std::string store_;
  std::string path_;
  File folder_;
  File file_;
};

}  // namespace

bool isSideFileOf(const std::string& store, const std::string& path) {
  std::error_code error;
  const auto resolved = [&](const std::string& name) {
    return std::filesystem::weakly_canonical(std::filesystem::absolute(name, error), error).native();
  };
  return resolved(path) == temporaryPathOf(resolved(store)) || resolved(path) == lockPathOf(resolved(store));
}

StoreFile::StoreFile(const std::string& path, Expect expect)
    : path_(resolveStore(path, expect)), lock_(path_) {
  unlink(temporaryPathOf(path_).c_str());
}

Bytes StoreFile::read(uint64_t maxSize) const {
  if (faccessat(AT_FDCWD, path_.c_str(), R_OK, AT_EACCESS) != 0 && errno == EACCES)
    fail(PXC_ERROR_IO, "user {} may not read the store {}; run this as its owner", geteuid(), path_);
  File file = File::open(path_, O_RDONLY, "the store " + path_);
  const uint64_t size = file.size().value_or(0);
  if (size > maxSize) fail(PXC_ERROR_FORMAT, "{} is too large to be a vault's store; check the path", path_);
  Bytes contents(size);
  contents.resize(file.read(contents));
  return contents;
}

void StoreFile::create(ByteView contents) const {
  TemporaryStoreFile temporary(path_);
  temporary.write(contents);
  temporary.becomeNewStore();
}

void StoreFile::replace(ByteView contents, const BeforeRename& beforeRename) const {
  TemporaryStoreFile temporary(path_);
  temporary.takeOwnerOfStore();
  temporary.write(contents);
  if (beforeRename) beforeRename();
  temporary.replaceStore();
}

}  // namespace pxc::vault
