#include "vault/client/client.h"

#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/secret.h"

namespace pxc::vault {
namespace {

constexpr uint64_t kDefaultDeadlineMs = 10'000;
constexpr uint64_t kMaxDeadlineMs = uint64_t{1} << 40;  // decades, and still far from overflow
constexpr std::chrono::microseconds kQuerySpin{50};

ino_t socketInode(int descriptor) {
  struct stat status {};
  return fstat(descriptor, &status) == 0 && S_ISSOCK(status.st_mode) ? status.st_ino : 0;
}

void writeRequest(RingSlot& slot, Operation operation, ByteView parameters, ByteView data) {
  slot.request = {operation, static_cast<uint32_t>(data.size()), static_cast<uint32_t>(parameters.size())};
  std::ranges::copy(parameters, slot.parameters.begin());
  copySecret(slot.data.data(), data);
}

Bytes takeAnswer(Link& link, uint32_t number, size_t dataSize) {
  RingSlot& slot = link.slot(number);
  const AnswerHeader answer = slot.answer;
  const pxc_status status = statusOfNumber(answer.status);
  const std::string reason = status == PXC_OK ? "" : link.reason(number);
  Bytes bytes(slot.data.begin(), slot.data.begin() + std::min(answer.size, kRingDataSize));
  wipe(MutableBytes(slot.data).first(dataSize));
  link.release(number);
  if (status != PXC_OK) throw Error(status, reason);
  return bytes;
}

}  // namespace

// A forked child never destroys its parent's state: the mutexes may be held, and the ring is not mapped in
// the child.
struct Client::PerProcess {
  const pid_t process = getpid();
  std::timed_mutex linkMutex;
  std::shared_ptr<Link> link;
  // A forked child takes the pointer without the lock.
  std::atomic<const Connector*> connector = nullptr;
  std::atomic<int> socket = -1;
  std::atomic<ino_t> inode = 0;
  std::mutex workersMutex;
  Workers workers;

  // The child may have closed the descriptor and reused its number. The doorbell has no inode of its own by
  // which to detect that, so it stays open until an exec.
  void closeInheritedSocket() const {
    if (inode != 0 && socketInode(socket) == inode) close(socket);
  }
};

Client::Client(const pxc_vault_options& options)
    : address_(addressOf(options.socket, options.daemon_user)),
      timeout_(options.deadline_ms == 0 ? kDefaultDeadlineMs : std::min(options.deadline_ms, kMaxDeadlineMs)),
      perProcess_(new PerProcess) {}

Client::~Client() {
  const PerProcess* state = perProcess_;
  delete state->connector.load();
  if (state->process == getpid()) {
    delete state;
  } else {
    state->closeInheritedSocket();
  }
}

Client::PerProcess& Client::perProcess() {
  PerProcess* state = perProcess_;
  if (state->process == getpid()) return *state;
  auto fresh = std::make_unique<PerProcess>();
  fresh->connector = state->connector.load();
  if (!perProcess_.compare_exchange_strong(state, fresh.get())) return *state;
  state->closeInheritedSocket();
  return *fresh.release();
}

void Client::failTimeout() const {
  fail(PXC_ERROR_TIMEOUT, "the vault at {} did not answer within {} ms; see whether its daemon is running",
       address_.socket, timeout_.count());
}

std::shared_ptr<Link> Client::link(Clock::time_point deadline) {
  PerProcess& state = perProcess();
  // The wait uses the system clock, since ThreadSanitizer does not see a lock that is timed by the steady
  // clock.
  const std::unique_lock lock(state.linkMutex, std::chrono::system_clock::now() + (deadline - Clock::now()));
  if (!lock) failTimeout();
  if (state.link && !state.link->isRetired()) return state.link;
  state.inode = 0;
  state.link.reset();
  state.link = dial(address_, hasConnected_, deadline, state.connector);
  if (!state.link) failTimeout();
  hasConnected_ = true;
  state.socket = state.link->socket();
  state.inode = socketInode(state.socket);
  if (const Connector* kept = state.connector;
      keepsConnector_ && geteuid() == 0 && (kept == nullptr || !kept->isOpen()))
    delete state.connector.exchange(openConnector(address_).release());
  return state.link;
}

void Client::runOnThreads(size_t threads, const std::function<void()>& job) {
  if (threads > 1) {
    PerProcess& state = perProcess();
    if (const std::unique_lock lock(state.workersMutex, std::try_to_lock); lock)
      return state.workers.run(threads, threads, {[&](size_t /*worker*/, size_t /*number*/) { job(); }});
  }
  job();
}

Bytes Client::ask(Operation operation, ByteView parameters, ByteView data) {
  if (parameters.size() > kMaxParameterSize || data.size() > kRingDataSize)
    fail(PXC_ERROR_LIMIT, "the request is too large for the vault");
  for (const Clock::time_point end = deadline(); Clock::now() < end;) {
    const std::shared_ptr<Link> current = link(end);
    const std::optional<uint32_t> number = current->acquire(end);
    if (!number) continue;
    RingSlot& slot = current->slot(*number);
    if (isImport(operation) && mlock(slot.data.data(), data.size()) != 0) {
      current->release(*number);
      fail(PXC_ERROR_OUT_OF_MEMORY, "cannot lock memory for a key; raise the limit with 'ulimit -l'");
    }
    writeRequest(slot, operation, parameters, data);
    current->submit(*number);

    const Link::Wait wait = current->await(*number, kQuerySpin, end);
    if (wait == Link::Wait::Answered) return takeAnswer(*current, *number, data.size());
    const bool unseen = current->withdraw(*number);
    // A daemon that is only slow may be reading the secret now, and wipes it itself.
    if (unseen || wait == Link::Wait::Lost) wipe(MutableBytes(slot.data).first(data.size()));
    if (operation == Operation::Stop && !unseen)
      fail(PXC_ERROR_UNAVAILABLE, "the vault was asked to stop, but did not answer");
    if (isChange(operation) && !unseen) {
      fail(wait == Link::Wait::TimedOut ? PXC_ERROR_TIMEOUT : PXC_ERROR_UNAVAILABLE,
           "the vault took the change but did not answer; 'pixelcrypt-vault list' shows whether it was made");
    }
  }
  failTimeout();
}

}  // namespace pxc::vault
