#include "vault/daemon/audit.h"

#include <fcntl.h>
#include <fmt/chrono.h>
#include <unistd.h>

#include <future>
#include <map>
#include <thread>

#include "vault/store/header.h"

namespace pxc::vault {
namespace {

// Past these limits, a user's counts are summed for each operation, so no client can make the log grow at
// will.
constexpr size_t kMaxTallyLines = 4096;
constexpr size_t kMaxLinesPerUser = 128;

Tally::Subject remainderOf(const Tally::Subject& subject) { return {subject.user, 0, 0, subject.operation}; }

std::string auditLine(std::string_view event, std::string_view fields) {
  const int64_t milliseconds =
      std::chrono::floor<std::chrono::milliseconds>(std::chrono::system_clock::now().time_since_epoch())
          .count();
  return fmt::format("{{\"time\":\"{:%Y-%m-%dT%H:%M:%S}.{:03}Z\",\"event\":\"{}\"{}}}\n",
                     fmt::gmtime(static_cast<time_t>(milliseconds / 1000)), milliseconds % 1000, event,
                     fields);
}

// A key's name has no character that JSON escapes.
std::string useLine(const Tally::Subject& subject, const Tally::Line& line) {
  return auditLine(
      "use",
      fmt::format(R"(,"uid":{},"pid":{},"key":{},"operation":"{}","done":{},"denied":{},"failed":{})",
                  subject.user, subject.process != 0 ? std::to_string(subject.process) : "null",
                  line.keyName.empty() ? "null" : '"' + line.keyName + '"', operationName(subject.operation),
                  line.counts.done, line.counts.denied, line.counts.failed));
}

File openForAppending(const std::string& path) {
  if (isVaultStore(path))
    fail(PXC_ERROR_ARGUMENT, "{} is a vault's store, which a log would damage; choose another audit log",
         path);
  // Opening a pipe would otherwise wait for its reader.
  File file(open(path.c_str(), O_WRONLY | O_APPEND | O_CREAT | O_NONBLOCK | O_NOCTTY | O_CLOEXEC, 0600),
            path);
  if (file.descriptor() < 0 && errno == ENXIO)
    fail(PXC_ERROR_IO, "cannot open the audit log {}: nothing reads it; start its reader first", path);
  if (file.descriptor() < 0 || fcntl(file.descriptor(), F_SETFL, O_APPEND) != 0)
    failSystem("open", "the audit log " + path);
  return file;
}

// A hung file system must not keep the daemon from its signals.
File openAuditLog(const std::string& path) {
  std::packaged_task<File()> opening([path] { return openForAppending(path); });
  std::future<File> file = opening.get_future();
  std::thread(std::move(opening)).detach();
  if (file.wait_for(LogWriter::kTimeout) != std::future_status::ready)
    fail(PXC_ERROR_IO, "cannot open the audit log {}: its file system does not answer", path);
  return file.get();
}

}  // namespace

size_t Tally::Hash::operator()(const Subject& subject) const {
  return subject.key ^ uint64_t { subject.user } << 32 ^ static_cast<uint64_t>(subject.process) << 8 ^
         static_cast<uint32_t>(subject.operation);
}

Counts& Tally::Update::countsOf(const KeyEntry* key) {
  const Subject subject{peer_.user, peer_.process, key != nullptr ? key->record.id() : 0, operation_};
  if (const auto found = lines_.find(subject); found != lines_.end()) return found->second.counts;
  if (lines_.size() >= kMaxTallyLines) return lines_[remainderOf(subject)].counts;
  return lines_.emplace(subject, Line{key != nullptr ? key->record.name : ""}).first->second.counts;
}

Tally::Lines Tally::take() {
  const std::lock_guard lock(mutex_);
  return std::exchange(lines_, {});
}

AuditLog::AuditLog(std::string path, Metrics& metrics)
    : path_(std::move(path)),
      metrics_(metrics),
      writer_(path_.empty() ? LogWriter::standardError() : std::make_shared<LogWriter>(openAuditLog(path_))) {
}

void AuditLog::reopen() {
  if (!path_.empty()) writer_->switchTo(openAuditLog(path_));
}

Tally& AuditLog::newTally() {
  const std::lock_guard lock(talliesMutex_);
  return tallies_.emplace_back();
}

void AuditLog::record(std::string_view event, std::string_view fields) {
  writer_->post(auditLine(event, fields));
}

void AuditLog::recordChange(std::string_view event, std::string_view fields) {
  try {
    writer_->writeNow(auditLine(event, fields));
  } catch (const Error& error) {
    fail(error.status(), "the vault changed nothing, because it cannot write its audit log: {}",
         error.what());
  }
}

void AuditLog::flushTallies() {
  std::map<Tally::Subject, Tally::Line> merged;
  std::map<uint32_t, size_t> linesOfUser;
  std::unique_lock lock(talliesMutex_);
  for (Tally& tally : tallies_) {
    for (const auto& [subject, line] : tally.take()) {
      if (!merged.contains(subject) && ++linesOfUser[subject.user] <= kMaxLinesPerUser)
        merged[subject].keyName = line.keyName;
      merged[merged.contains(subject) ? subject : remainderOf(subject)].counts += line.counts;
    }
  }
  lock.unlock();
  for (const auto& [subject, line] : merged) writer_->post(useLine(subject, line));

  const uint64_t lost = metrics_.lostAuditWrites = writer_->lostLines();
  if (lost != reportedLosses_ && !writer_->failure())
    record("lost", fmt::format(R"(,"lines":{})", reportedLosses_ = lost));
}

}  // namespace pxc::vault
