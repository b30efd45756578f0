#include "vault/store/lock.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>

#include "vault/protocol/input_error.h"

namespace pxc::vault {
namespace {

bool isStillAtPath(const File& file, const std::string& path) {
  struct stat held {};
  struct stat named {};
  return fstat(file.descriptor(), &held) == 0 && lstat(path.c_str(), &named) == 0 &&
         held.st_dev == named.st_dev && held.st_ino == named.st_ino;
}

// A lock that root leaves behind must not shut out the store's owner, or the folder's while there is no
// store.
void chownToOwner(const File& lock, const std::string& store) {
  fchmod(lock.descriptor(), 0600);
  struct stat owned {};
  if (stat(store.c_str(), &owned) != 0 &&
      stat(std::filesystem::path(store).parent_path().c_str(), &owned) != 0)
    return;
  // Only root can change the owner, and the lock works without that.
  [[maybe_unused]] const int result = fchown(lock.descriptor(), owned.st_uid, owned.st_gid);
}

[[noreturn]] void failToMakeLock(const std::string& path) {
  const int error = errno;
  const std::string folder = std::filesystem::path(path).parent_path();
  if (error == ENOENT) {
    throw InputError(PXC_ERROR_IO, InputError::Cause::NoStoreFolder,
                     fmt::format("the store's folder {} does not exist", folder));
  }
  if (error == EACCES || error == EROFS) {
    fail(PXC_ERROR_IO,
         "user {} may not write in the store's folder {}; run this as its owner, or keep the store elsewhere",
         geteuid(), folder);
  }
  errno = error;
  failSystem("make the store's lock", path);
}

// Only a new file has its owner changed, since an existing one may be a hard link to any other file.
File openLock(const std::string& path, const std::string& store) {
  while (true) {
    File made(open(path.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600), path);
    if (made.descriptor() >= 0) {
      chownToOwner(made, store);
      return made;
    }
    if (errno != EEXIST) failToMakeLock(path);
    File found(open(path.c_str(), O_RDWR | O_NOFOLLOW | O_CLOEXEC), path);
    if (found.descriptor() >= 0) return found;
    if (errno == EACCES)
      fail(PXC_ERROR_IO, "user {} may not open the lock {}; run this as the store's owner", geteuid(), path);
    if (errno != ENOENT) failSystem("open the store's lock", path);
  }
}

File takeLock(const std::string& path, const std::string& store) {
  // The last holder may remove the file between the open and the flock.
  while (true) {
    File file = openLock(path, store);
    if (flock(file.descriptor(), LOCK_EX | LOCK_NB) != 0) {
      if (errno != EWOULDBLOCK) failSystem("lock", path);
      fail(PXC_ERROR_STATE,
           "the store {} is in use by another pixelcrypt-vault; stop that one first, with 'pixelcrypt-vault "
           "stop'",
           store);
    }
    if (isStillAtPath(file, path)) return file;
  }
}

}  // namespace

StoreLock::StoreLock(const std::string& store) : path_(lockPathOf(store)), file_(takeLock(path_, store)) {}

StoreLock::~StoreLock() {
  if (isStillAtPath(file_, path_)) unlink(path_.c_str());
}

}  // namespace pxc::vault
