// The audit log: one JSON object a line. It has names and numbers, and never a message's bytes.
#pragma once

#include <deque>
#include <mutex>
#include <unordered_map>

#include "core/owned.h"
#include "vault/daemon/key_table.h"
#include "vault/daemon/metrics.h"

namespace pxc::vault {

// What one thread has served since the log was last flushed.
class Tally : public Pinned {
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

// Any thread may call.
class AuditLog : public Pinned {
 public:
  // An empty path is standard error.
  AuditLog(std::string path, Metrics& metrics);

  Tally& newTally();
  // The fields are JSON, each behind a comma.
  void record(std::string_view event, std::string_view fields);
  void flushTallies();
  // Throws, and keeps the old file, if it cannot.
  void reopen();

 private:
  void write(const std::string& lines);

  std::string path_;
  Metrics& metrics_;
  std::mutex mutex_;
  std::optional<File> file_;
  bool isFailing_ = false;
  std::mutex talliesMutex_;
  std::deque<Tally> tallies_;
};

}  // namespace pxc::vault
