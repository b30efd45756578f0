#include "vault/modules/provider/request_queue.h"

#include <sys/eventfd.h>
#include <unistd.h>

#include <algorithm>
#include <thread>

#include "base/blocked_signals.h"
#include "base/error.h"
#include "base/secret.h"

namespace pxc::provider {
namespace {

using Requests = std::vector<std::shared_ptr<QueuedRequest>>;

// Each sender waits for one batch. With this many, a request is queued for a fraction of a batch's time.
constexpr size_t kMaxSenders = 4;

void finish(QueuedRequest& request, std::exception_ptr failure) {
  request.failure = std::move(failure);
  request.isDone = true;
  request.notifier->notify();
}

// A batch names the reason of its first failure alone, so those that failed otherwise are returned to be sent
// again.
Requests sendBatch(vault::Client& client, const Requests& requests) {
  std::vector<pxc_vault_message> messages;
  messages.reserve(requests.size());
  for (const auto& each : requests)
    messages.push_back(
        {each->key, each->input.data(), each->input.size(), each->output.data(), each->output.size()});
  Requests unexplained;
  unexplained.reserve(requests.size());
  std::exception_ptr failure;
  pxc_status explained = PXC_OK;
  try {
    runBatch(client, requests.front()->call, messages);
  } catch (const Error& error) {
    failure = std::current_exception();
    explained = error.status();
  }
  for (size_t i = 0; i < requests.size(); ++i) {
    requests[i]->outputSize = messages[i].output_size;
    if (messages[i].status == PXC_OK) {
      finish(*requests[i], nullptr);
    } else if (messages[i].status == explained) {
      finish(*requests[i], failure);
    } else {
      unexplained.push_back(requests[i]);
    }
  }
  return unexplained;
}

void sendAll(vault::Client& client, Requests requests) noexcept {
  while (!requests.empty()) {
    try {
      const auto others = std::ranges::stable_partition(
          requests, [first = requests.front()](const auto& each) { return each->call == first->call; });
      const Requests unexplained = sendBatch(client, {requests.begin(), others.begin()});
      requests.erase(std::ranges::copy(unexplained, requests.begin()).out, others.begin());
    } catch (const std::exception&) {
      for (const auto& each : requests) finish(*each, std::current_exception());
      return;
    }
  }
}

}  // namespace

Notifier::Notifier() : file_(File(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK), "an eventfd")) {
  if (descriptor() < 0) failSystem("make", "an async job's descriptor");
}

void Notifier::notify() {
  const std::scoped_lock lock(mutex_);
  if (file_) eventfd_write(descriptor(), 1);
}

void Notifier::close() {
  const std::scoped_lock lock(mutex_);
  file_.reset();
}

QueuedRequest::QueuedRequest(vault::Call kind, pxc_vault_key keyId, ByteView bytes, size_t room)
    : call(std::move(kind)),
      key(keyId),
      input(bytes.begin(), bytes.end()),
      output(std::min<size_t>(room, PXC_VAULT_MAX_SIGNATURE)) {}

QueuedRequest::~QueuedRequest() { wipe(output); }

size_t QueuedRequest::takeResult(MutableBytes to) const {
  if (failure) std::rethrow_exception(failure);
  copySecret(to.data(), ByteView(output).first(outputSize));
  return outputSize;
}

// A forked child never uses or destroys its parent's: the threads are gone, and the mutex may be held.
class RequestQueue::Senders : public NonCopyable {
 public:
  explicit Senders(vault::Client& client) : client_(client) {}
  ~Senders() override {
    {
      const std::scoped_lock lock(mutex_);
      isStopping_ = true;
    }
    queued_.notify_all();
  }

  bool isInherited() const { return process_ != getpid(); }

  bool prepare() {
    const std::scoped_lock lock(mutex_);
    if (idle_ == 0 && threads_.size() < kMaxSenders) {
      const BlockedSignals blocked;
      bestEffort([this] {
        threads_.emplace_back([this] { run(); });
        ++idle_;
      });
    }
    return !threads_.empty();
  }

  void submit(std::shared_ptr<QueuedRequest> request) {
    const std::scoped_lock lock(mutex_);
    waiting_.push_back(std::move(request));
    if (waiting_.size() == 1) queued_.notify_one();
  }

 private:
  void run() {
    std::unique_lock lock(mutex_);
    while (true) {
      queued_.wait(lock, [this] { return isStopping_ || !waiting_.empty(); });
      if (isStopping_) return;
      Requests taken = std::exchange(waiting_, {});
      --idle_;
      lock.unlock();
      sendAll(client_, std::move(taken));
      lock.lock();
      ++idle_;
    }
  }

  vault::Client& client_;
  const pid_t process_ = getpid();
  std::mutex mutex_;
  std::condition_variable queued_;
  Requests waiting_;
  size_t idle_ = 0;
  bool isStopping_ = false;
  std::vector<std::jthread> threads_;
};

RequestQueue::RequestQueue(vault::Client& client) : client_(client), senders_(new Senders(client)) {}

RequestQueue::~RequestQueue() {
  if (const Senders* senders = senders_; !senders->isInherited()) delete senders;
}

bool RequestQueue::prepare() {
  if (Senders* senders = senders_; senders->isInherited()) {
    auto fresh = std::make_unique<Senders>(client_);
    if (senders_.compare_exchange_strong(senders, fresh.get())) std::ignore = fresh.release();
  }
  return senders_.load()->prepare();
}

void RequestQueue::submit(std::shared_ptr<QueuedRequest> request) {
  senders_.load()->submit(std::move(request));
}

}  // namespace pxc::provider
