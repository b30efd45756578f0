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
  std::vector<std::string> inputs{};  // never overwritten, even with `force`; "-" is standard input
  const char* ifItExists = "use --force to replace it";
};

// Whether the path is a pipe, a device or an open descriptor, such as "-", /dev/stdout or /dev/fd/3.
bool isStream(const std::string& path);

// The file has no name until commit(), so nothing is left behind however the program ends. Where the file
// system lacks O_TMPFILE, it has a hidden name, which is removed on failure and on the usual signals. A
// stream is written directly, from its current position.
class OutputFile : public NonCopyable {
 public:
  explicit OutputFile(OutputRequest request);
  ~OutputFile() override;

  void write(ByteView bytes) { file_->write(bytes); }
  const File& file() const { return *file_; }
  // For an input that becomes known later. Any thread may call it.
  void refuseIfItIs(const std::string& input) const;
  // Returns a URL with which FFmpeg can open the output.
  std::string url() const;
  // Returns the output's own folder if the output is a file, since /tmp may be small or in RAM.
  std::filesystem::path scratchFolder() const;
  // Starts to send what has been written to the disk, so that commit() has less to wait for. Any thread may
  // call it.
  void startWriteback() const;
  // Without `durable`, it skips the fsync.
  void commit(bool durable = true);

 private:
  void openStream();
  void openUnnamed();
  void giveName();
  [[noreturn]] void failExisting() const;

  OutputRequest request_;
  std::filesystem::path target_;  // empty if the output is a stream
  std::string hiddenName_;
  std::optional<File> file_;
};

// Opens a private, unnamed file in the folder.
File openScratchFile(const std::filesystem::path& folder);

}  // namespace pxc::app
