#include "vault/store/lock.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

namespace pxc::vault {
namespace {

bool stillHasName(const File& file, const std::string& path) {
  struct stat held {};
  struct stat named {};
  return fstat(file.descriptor(), &held) == 0 && lstat(path.c_str(), &named) == 0 &&
         held.st_dev == named.st_dev && held.st_ino == named.st_ino;
}

File takeLock(const std::string& path, const std::string& store) {
  // The last holder may remove the file between the open and the flock.
  while (true) {
    File file(open(path.c_str(), O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600), path);
    if (file.descriptor() < 0) failSystem("make the store's lock", path);
    if (flock(file.descriptor(), LOCK_EX | LOCK_NB) != 0) {
      if (errno != EWOULDBLOCK) failSystem("lock", path);
      fail(PXC_ERROR_STATE, "the store {} is in use by another pixelcrypt-vault; stop that one first", store);
    }
    if (stillHasName(file, path)) return file;
  }
}

}  // namespace

StoreLock::StoreLock(const std::string& store) : path_(store + ".lock"), file_(takeLock(path_, store)) {}

StoreLock::~StoreLock() {
  if (stillHasName(file_, path_)) unlink(path_.c_str());
}

}  // namespace pxc::vault
