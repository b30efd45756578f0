// Gathers single requests into batches, which threads of its own send. So one thread of the program can have
// hundreds in flight, where a ring has 64 slots.
#pragma once

#include "vault/client/batch.h"

namespace pxc::provider {

// An eventfd, which its owner may close while another thread still means to write it.
class Notifier {
 public:
  Notifier();

  int descriptor() const { return file_->descriptor(); }
  void notify();
  void close();

 private:
  std::mutex mutex_;
  std::optional<File> file_;
};

// It owns all that it refers to, since a program may drop a paused job and free its buffers.
struct QueuedRequest : NonCopyable {
  QueuedRequest(vault::Call kind, pxc_vault_key keyId, ByteView bytes, size_t room);
  ~QueuedRequest() override;

  // Returns how much it wrote, or throws the request's failure.
  size_t takeResult(MutableBytes to) const;

  const vault::Call call;
  const pxc_vault_key key;
  const Bytes input;
  std::shared_ptr<Notifier> notifier;  // it is notified after `isDone` is set
  Bytes output;
  size_t outputSize = 0;
  std::exception_ptr failure;
  std::atomic<bool> isDone = false;
};

// It is thread-safe, and both sides of a fork may use it. It starts no thread before its first request.
class RequestQueue : public NonCopyable {
 public:
  explicit RequestQueue(vault::Client& client);
  ~RequestQueue() override;

  // Starts a thread if all are busy. Returns false if there is none, as in a process that may not make any.
  bool prepare();
  // Call prepare() first.
  void submit(std::shared_ptr<QueuedRequest> request);

 private:
  class Senders;

  vault::Client& client_;
  std::atomic<Senders*> senders_;
};

}  // namespace pxc::provider
