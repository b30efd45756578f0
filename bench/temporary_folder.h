#pragma once

#include <cstdlib>
#include <filesystem>

#include "base/file.h"

namespace pxc::bench {

class TemporaryFolder : public NonCopyable {
 public:
  TemporaryFolder() {
    if (mkdtemp(path_.data()) == nullptr) failSystem("make", "a temporary folder");
  }
  ~TemporaryFolder() override {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }
  std::string operator/(std::string_view name) const { return std::filesystem::path(path_) / name; }

 private:
  std::string path_ = std::filesystem::temp_directory_path() / "pixelcrypt-bench-XXXXXX";
};

}  // namespace pxc::bench
