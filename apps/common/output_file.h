// An output that appears whole or not at all.
#pragma once

#include <filesystem>
#include <vector>

#include "base/file.h"
#include "base/owned.h"

namespace pxc::app {

struct OutputRequest {
  std::string path;  // "-" is standard output
  bool isPrivate = false;
  bool force = false;
  std::vector<std::string> inputs{};  // never written, even by force; "-" is standard input
  const char* ifItExists = "use --force to replace it";
};

// Whether the path is a pipe, a device or an open descriptor, such as "-", /dev/stdout or /dev/fd/3.
bool isStream(const std::string& path);

// Until commit the file has no name, so nothing is left however the program ends. Where the file system
// cannot do that, it has a hidden name that failure and the usual signals remove. A stream is written
// directly, from where it stands.
class OutputFile : public NonCopyable {
 public:
  explicit OutputFile(OutputRequest request);
  ~OutputFile() override;

  void write(ByteView bytes) { file_->write(bytes); }
  const File& file() const { return *file_; }
  // For FFmpeg to open.
  std::string url() const;
  // Beside the output if it is a file, since /tmp may be small or in RAM.
  std::filesystem::path scratchFolder() const;
  // Without `durable` it does not wait for the disk.
  void commit(bool durable = true);

 private:
  void openStream();
  void openUnnamed();
  void giveName();
  [[noreturn]] void failExisting() const;

  OutputRequest request_;
  std::filesystem::path target_;  // empty if it is written directly
  std::string hiddenName_;
  std::optional<File> file_;
};

// A private file with no name, in that folder.
File openScratchFile(const std::filesystem::path& folder);

}  // namespace pxc::app
