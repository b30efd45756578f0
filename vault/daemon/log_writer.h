// Writes lines to a file on a thread of its own, so that a full pipe or a hung disk holds nobody for long.
#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <string>

#include "base/file.h"
#include "base/owned.h"

namespace pxc::vault {

// Any thread may call. Each line ends with its newline.
class LogWriter : public NonCopyable {
 public:
  // No call waits for longer, nor at all once one write has taken this long.
  static constexpr std::chrono::seconds kTimeout{5};

  explicit LogWriter(File file);
  // Does not wait for the thread, which may never return from a write.
  ~LogWriter() override;
  // One for the whole process, so that its users' lines do not mix.
  static std::shared_ptr<LogWriter> standardError();

  // Does not wait. The line is lost if a megabyte of others is waiting.
  void post(std::string line);
  // Ahead of those that wait, and synced if the file is on a disk. Throws PXC_ERROR_IO if it fails or is
  // late; a late one may still be written.
  void writeNow(std::string line);
  void drain();
  // The lines that wait go to the new file.
  void switchTo(File file);

  // Why the latest line was not written, if it was not.
  std::optional<std::string> failure() const;
  uint64_t lostLines() const;

 private:
  struct Queue;
  std::shared_ptr<Queue> queue_;
};

}  // namespace pxc::vault
