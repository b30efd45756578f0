#pragma once

#include "base/c_boundary.h"
#include "base/key_file/contents.h"

namespace pxc::api {

// A caller can tell a file that it should name again from one that holds the wrong keys.
template <typename Keys = KeyFile>
Keys keyFileAt(const char* path) {
  try {
    const Secret contents = contentsOfKeyFile(&required(path, "the key file's path"));
    return usingKeyFile([&] { return Keys::parse(contents.view()); });
  } catch (const UnreadableKeyFile& error) {
    throw Error(PXC_ERROR_IO, error.what());
  }
}

}  // namespace pxc::api
