// The audit log: one JSON object a line. It has names and numbers, and never a message's bytes.
#pragma once

#include <deque>
#include <mutex>
#include <unordered_map>

#include "base/owned.h"
#include "vault/daemon/key_table.h"
#include "vault/daemon/log_writer.h"
#include "vault/daemon/metrics.h"

namespace pxc::vault {

// What one thread has served since the log was last flushed.
class Tally : public NonCopyable {
 public:
  struct Subject {
    uint32_t user;
    int32_t process;  // 0, with no key, for the sum of what did not fit
    pxc_vault_key key;
    Operation operation;

    auto operator<=>(const Subject&) const = default;
  };
  struct Line {
    std::string keyName;
    Counts counts;
  };
  struct Hash {
    size_t operator()(const Subject& subject) const;
  };
  using Lines = std::unordered_map<Subject, Line, Hash>;

  // Takes the lock once for a whole request.
  class Entering {
   public:
    Entering(Tally& tally, const Peer& peer, Operation operation)
        : lock_(tally.mutex_), lines_(tally.lines_), peer_(peer), operation_(operation) {}
    // The key is null if there is none.
    Counts& countsOf(const HeldKey* key);

   private:
    std::lock_guard<std::mutex> lock_;
    Lines& lines_;
    const Peer& peer_;
    Operation operation_;
  };

  Lines take();

 private:
  std::mutex mutex_;
  Lines lines_;
};

// Any thread may call. None waits for the file for longer than LogWriter does.
class AuditLog : public NonCopyable {
 public:
  // An empty path is standard error.
  AuditLog(std::string path, Metrics& metrics);
  ~AuditLog() override { writer_->drain(); }

  Tally& newTally();
  // The fields are JSON, each behind a comma. It does not wait, and the line may be lost.
  void record(std::string_view event, std::string_view fields);
  // Returns once the line is written, or else throws.
  void recordChange(std::string_view event, std::string_view fields);
  // For one thread.
  void flushTallies();
  // Throws, and keeps the old file, if it cannot.
  void reopen();
  std::optional<std::string> failure() const { return writer_->failure(); }

 private:
  std::string path_;
  Metrics& metrics_;
  std::shared_ptr<LogWriter> writer_;
  uint64_t reportedLosses_ = 0;
  std::mutex talliesMutex_;
  std::deque<Tally> tallies_;
};

}  // namespace pxc::vault
