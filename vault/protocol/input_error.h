// An error about a file, a path or a device that the caller chose. Its message gives only the cause, so that
// a program can add the remedy in terms of its own options.
#pragma once

#include "base/error.h"

namespace pxc::vault {

class InputError : public Error {
 public:
  enum class Cause {
    SymmetricKeyFile,
    NoStoreFolder,
    NoSocketFolder,
    SocketFolderNotWritable,
    NotASocket,
    SocketInUse,
    GpuHasDisplay
  };

  InputError(pxc_status status, Cause cause, const std::string& message)
      : Error(status, message), cause_(cause) {}
  Cause cause() const { return cause_; }

 private:
  Cause cause_;
};

}  // namespace pxc::vault
