#include "vault/daemon/log_writer.h"

#include <fcntl.h>
#include <unistd.h>

#include <condition_variable>
#include <deque>
#include <mutex>
#include <system_error>
#include <thread>

#include "vault/protocol/protocol.h"

namespace pxc::vault {
namespace {

constexpr size_t kMaxBacklog = kMiB;

struct LogLine {
  std::string text;
  bool isAwaited = false;
  bool isFinished = false;
  std::optional<std::string> failure;
};

// A full disk can leave part of a line, in this run or an earlier one. The next then starts with a newline.
class LineFile {
 public:
  explicit LineFile(File file) : file_(std::move(file)) {
    const uint64_t size = file_.size().value_or(0);
    if (size == 0) return;
    const File reader(open(fmt::format("/proc/self/fd/{}", file_.descriptor()).c_str(), O_RDONLY | O_CLOEXEC),
                      "a log");
    char last = 0;
    isMidLine_ = pread(reader.descriptor(), &last, 1, static_cast<off_t>(size - 1)) == 1 && last != '\n';
  }

  // Returns the reason if it fails.
  std::optional<std::string> write(const std::string& line, bool syncs) {
    const std::string text = isMidLine_ ? '\n' + line : line;
    for (size_t done = 0; done < text.size();) {
      const ssize_t count = ::write(file_.descriptor(), &text[done], text.size() - done);
      if (count < 0 && errno == EINTR) continue;
      if (count <= 0) return std::generic_category().message(errno);
      done += count;
      isMidLine_ = text[done - 1] != '\n';
    }
    if (syncs && file_.size() && fdatasync(file_.descriptor()) != 0)
      return std::generic_category().message(errno);
    return std::nullopt;
  }

 private:
  File file_;
  bool isMidLine_ = false;
};

std::string stallReason() {
  return fmt::format("a write has been blocked for {} seconds", LogWriter::kTimeout.count());
}

}  // namespace

struct LogWriter::Queue {
  std::mutex mutex;
  std::condition_variable changed;
  std::deque<std::shared_ptr<LogLine>> lines;
  size_t backlog = 0;  // in bytes
  uint64_t lost = 0;
  uint64_t generation = 0;  // a writer thread ends once this differs from its own
  std::optional<Clock::time_point> writingSince;
  std::optional<std::string> failure;

  Clock::time_point deadline() const { return writingSince.value_or(Clock::now()) + kTimeout; }

  void writeAll(File target, uint64_t own) {
    LineFile file(std::move(target));
    std::unique_lock lock(mutex);
    while (true) {
      changed.wait(lock, [&] { return generation != own || !lines.empty(); });
      if (generation != own) return;
      const std::shared_ptr<LogLine> line = std::move(lines.front());
      lines.pop_front();
      backlog -= line->text.size();
      writingSince = Clock::now();
      lock.unlock();
      std::optional<std::string> result = file.write(line->text, line->isAwaited);
      lock.lock();
      if (result) ++lost;
      if (generation == own) {
        writingSince.reset();
        failure = result;
      }
      line->failure = std::move(result);
      line->isFinished = true;
      changed.notify_all();
    }
  }
};

LogWriter::LogWriter(File file) : queue_(std::make_shared<Queue>()) { switchTo(std::move(file)); }

LogWriter::~LogWriter() {
  const std::lock_guard lock(queue_->mutex);
  ++queue_->generation;
  queue_->changed.notify_all();
}

std::shared_ptr<LogWriter> LogWriter::standardError() {
  static const auto kWriter =
      std::make_shared<LogWriter>(File(fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0), "standard error"));
  return kWriter;
}

void LogWriter::switchTo(File file) {
  const std::lock_guard lock(queue_->mutex);
  std::thread(&Queue::writeAll, queue_, std::move(file), queue_->generation + 1).detach();
  ++queue_->generation;
  queue_->writingSince.reset();
  queue_->failure.reset();
  queue_->changed.notify_all();
}

void LogWriter::post(std::string line) {
  const std::lock_guard lock(queue_->mutex);
  if (queue_->backlog + line.size() > kMaxBacklog) {
    ++queue_->lost;
    return;
  }
  queue_->backlog += line.size();
  queue_->lines.push_back(std::make_shared<LogLine>(LogLine{std::move(line)}));
  queue_->changed.notify_all();
}

void LogWriter::writeNow(std::string line) {
  const auto entry = std::make_shared<LogLine>(LogLine{std::move(line), true});
  std::unique_lock lock(queue_->mutex);
  queue_->backlog += entry->text.size();
  queue_->lines.push_front(entry);
  queue_->changed.notify_all();
  if (!queue_->changed.wait_until(lock, queue_->deadline(), [&] { return entry->isFinished; })) {
    queue_->backlog -= std::erase(queue_->lines, entry) * entry->text.size();
    throw Error(PXC_ERROR_IO, stallReason());
  }
  if (const std::optional<std::string> reason = entry->failure) throw Error(PXC_ERROR_IO, *reason);
}

void LogWriter::drain() {
  std::unique_lock lock(queue_->mutex);
  queue_->changed.wait_until(lock, queue_->deadline(),
                             [&] { return queue_->lines.empty() && !queue_->writingSince; });
}

std::optional<std::string> LogWriter::failure() const {
  const std::lock_guard lock(queue_->mutex);
  return queue_->deadline() < Clock::now() ? stallReason() : queue_->failure;
}

uint64_t LogWriter::lostLines() const {
  const std::lock_guard lock(queue_->mutex);
  return queue_->lost;
}

}  // namespace pxc::vault
