#pragma once

#include "base/c_boundary.h"
#include "base/key_file/key_file.h"

namespace pxc::api {

// A caller can tell a file that it should name again from one that holds the wrong keys.
inline KeyFile keyFileAt(const char* path) {
  try {
    return KeyFile::read(&required(path, "the key file's path"));
  } catch (const UnreadableKeyFile& error) {
    throw Error(PXC_ERROR_IO, error.what());
  }
}

}  // namespace pxc::api
