#include "vault/daemon/listener.h"

#include <fcntl.h>
#include <sys/socket.h>
#include <unistd.h>

#include <filesystem>

#include "vault/protocol/input_error.h"
#include "vault/protocol/protocol.h"

namespace pxc::vault {
namespace {

void checkSocketFolder(const std::filesystem::path& socket) {
  const std::string folder = socket.has_parent_path() ? socket.parent_path() : ".";
  if (faccessat(AT_FDCWD, (folder + '/').c_str(), W_OK | X_OK, AT_EACCESS) == 0) return;
  if (errno == ENOENT) {
    throw InputError(PXC_ERROR_IO, InputError::Cause::NoSocketFolder,
                     fmt::format("the socket's folder {} does not exist", folder));
  }
  const std::string reason = std::generic_category().message(errno);
  throw InputError(PXC_ERROR_IO, InputError::Cause::SocketFolderNotWritable,
                   fmt::format("user {} cannot make a socket in {}: {}", geteuid(), folder, reason));
}

}  // namespace

void checkSocketIsFree(const std::string& path) {
  socketAddress(path);
  checkSocketFolder(path);
  struct stat status {};
  if (lstat(path.c_str(), &status) != 0) return;
  if (!S_ISSOCK(status.st_mode))
    throw InputError(PXC_ERROR_EXISTS, InputError::Cause::NotASocket, path + " exists and is not a socket");
  if (connectTo(newSocket(), path) != ECONNREFUSED)
    throw InputError(PXC_ERROR_EXISTS, InputError::Cause::SocketInUse, "another program listens at " + path);
}

Listener::Listener(std::string path) : path_(std::move(path)), socket_(newSocket()) {
  checkSocketIsFree(path_);
  if (unlink(path_.c_str()) != 0 && errno != ENOENT) failSystem("replace", path_);
  const sockaddr_un address = socketAddress(path_);
  if (bind(socket_.descriptor(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0 ||
      chmod(path_.c_str(), 0666) != 0 || listen(socket_.descriptor(), SOMAXCONN) != 0 ||
      lstat(path_.c_str(), &identity_) != 0) {
    failSystem("listen at", path_);
  }
}

Listener::~Listener() {
  struct stat now {};
  if (lstat(path_.c_str(), &now) == 0 && now.st_dev == identity_.st_dev && now.st_ino == identity_.st_ino)
    unlink(path_.c_str());
}

}  // namespace pxc::vault
