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
    int32_t process;  // 0, with no key, for the sum of the counts past the line limit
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

  // Holds the tally's lock while a whole request is counted.
  class Update {
   public:
    Update(Tally& tally, const Peer& peer, Operation operation)
        : lock_(tally.mutex_), lines_(tally.lines_), peer_(peer), operation_(operation) {}
    // The key is null if there is none.
    Counts& countsOf(const KeyEntry* key);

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

// It is thread-safe. No call waits for the file for longer than LogWriter does.
class AuditLog : public NonCopyable {
 public:
  // An empty path is standard error.
  AuditLog(std::string path, Metrics& metrics);
  ~AuditLog() override { writer_->drain(); }

  Tally& newTally();
  // Each field is JSON with a leading comma. The call does not wait, and the line may be lost.
  void record(std::string_view event, std::string_view fields);
  // Returns once the line is written, or else throws.
  void recordChange(std::string_view event, std::string_view fields);
  // Only one thread may call this.
  void flushTallies();
  // If the file cannot be reopened, this throws and keeps the old one.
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
