// Writes lines to a file on a thread of its own, so that a full pipe or a hung disk blocks no caller for
// long.
#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <string>

#include "base/file.h"
#include "base/owned.h"

namespace pxc::vault {

// It is thread-safe. Each line must end with its newline.
class LogWriter : public NonCopyable {
 public:
  // No call waits for longer than this, and none waits at all once a single write has taken this long.
  static constexpr std::chrono::seconds kTimeout{5};

  explicit LogWriter(File file);
  // Does not wait for the thread, which may never return from a write.
  ~LogWriter() override;
  // The whole process shares one writer, so that its callers' lines do not interleave.
  static std::shared_ptr<LogWriter> standardError();

  // Does not wait. The line is lost if a megabyte of others is waiting.
  void post(std::string line);
  // Writes the line ahead of the queued ones, and syncs it if the file is on a disk. Throws PXC_ERROR_IO if
  // that fails or times out; after a timeout the line may still be written.
  void writeNow(std::string line);
  void drain();
  // Queued lines go to the new file.
  void switchTo(File file);

  // Why the latest line was not written, if it was not.
  std::optional<std::string> failure() const;
  uint64_t lostLines() const;

 private:
  struct Queue;
  std::shared_ptr<Queue> queue_;
};

}  // namespace pxc::vault
