// The steps of KeyFile::read, for a file that may hold age identities instead.
#pragma once

#include "base/key_file/key_file.h"

namespace pxc {

// Throws UnreadableKeyFile, or PXC_ERROR_WRONG_KEY if the file is too large.
Secret contentsOfKeyFile(const std::string& path);

// Runs an action that parses those contents, and says in any error that the key file is at fault.
template <typename Action>
auto usingKeyFile(Action action) {
  try {
    return action();
  } catch (const Error& error) {
    fail(error.status(), "cannot use the key file: {}", error.what());
  }
}

}  // namespace pxc
