#include "shield/pager/vault_link.h"

#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/un.h>

#include <algorithm>

#include "shield/common/system_call.h"
#include "shield/pager/arenas.h"
#include "shield/pager/stop.h"

namespace pxc::shield {
namespace {

using namespace std::chrono_literals;
using vault::Operation;
using vault::SlotState;

constexpr size_t kMappedSize = kPageSize + VaultLink::kChannels * sizeof(vault::RingSlot);
constexpr Time kMaxSpin = 300us;
// A killed daemon wakes no waiter, so waits poll the socket at this interval.
constexpr Time kHangUpInterval = 20ms;

// The common start of the client's and the daemon's greetings. Its numbers are big-endian.
struct Greeting {
  uint32_t magic = __builtin_bswap32(vault::kGreetingMagic);
  uint16_t version = __builtin_bswap16(vault::kProtocolVersion);
  uint16_t newestVersionOrStatus = version;
};

}  // namespace

Text VaultLink::connect(const Settings& settings, const VaultLink* inUse) {
  const char* path = settings.socket.data();
  sockaddr_un address{.sun_family = AF_UNIX};
  std::ranges::copy(settings.socket, address.sun_path);
  socket_ = static_cast<int>(sys(SYS_socket, AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0));
  if (const long error = socket_ < 0 ? socket_ : sys(SYS_connect, socket_, &address, sizeof address);
      error < 0)
    return Text("cannot reach the vault at ", path, ": ", SystemError{error},
                "; it must be running, and open to this user");
  ucred daemon{};
  socklen_t size = sizeof daemon;
  if (sys(SYS_getsockopt, socket_, SOL_SOCKET, SO_PEERCRED, &daemon, &size) < 0 ||
      daemon.uid != settings.daemonUser)
    return Text("the vault at ", path, " no longer runs as user ", settings.daemonUser,
                "; start the program again");
  return greet(path, inUse);
}

Text VaultLink::greet(const char* path, const VaultLink* inUse) {
  const Greeting hello;
  sys(SYS_sendto, socket_, &hello, sizeof hello, MSG_NOSIGNAL);
  Greeting welcome{};
  iovec part{&welcome, sizeof welcome};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(2 * sizeof(int))> attached{};
  msghdr message{
      .msg_iov = &part, .msg_iovlen = 1, .msg_control = &attached, .msg_controllen = sizeof attached};
  long size = -ECONNRESET;
  // A refusal may be queued behind a connection reset, which is reported only once.
  while (size == -ECONNRESET || size == -EINTR) size = sys(SYS_recvmsg, socket_, &message, MSG_CMSG_CLOEXEC);
  std::array descriptors = {-1, -1};
  if (const cmsghdr* header = size > 0 ? CMSG_FIRSTHDR(&message) : nullptr)
    std::memcpy(descriptors.data(), CMSG_DATA(header), header->cmsg_len - CMSG_LEN(0));
  const auto [memory, doorbell] = descriptors;
  doorbell_ = doorbell;
  // A forked child's ring is mapped while its parent's still is.
  const uintptr_t first = startOf(Arena::Ring);
  const uintptr_t place = inUse != nullptr && addressOf(inUse->ring_) == first ? first + kMappedSize : first;
  const long mapped = sys(SYS_mmap, place, kMappedSize, PROT_READ | PROT_WRITE, MAP_SHARED, memory, 0);
  sys(SYS_close, memory);
  if (mapped >= 0) ring_ = pointerAt<vault::Ring>(mapped);

  const uint16_t status = __builtin_bswap16(welcome.newestVersionOrStatus);
  if (status == PXC_ERROR_LIMIT)
    return Text("the vault at ", path, " has too many connections; run fewer shielded processes at once");
  if (size != sizeof welcome || welcome.magic != hello.magic || welcome.version != hello.version ||
      status != PXC_OK)
    return Text("the vault at ", path, " rejected this process; check that it is from the same release");
  if (doorbell_ < 0) return Text("the vault's ring did not arrive; raise 'ulimit -n'");
  if (mapped < 0) return Text("cannot map the vault's ring: ", SystemError{mapped});
  sys(SYS_madvise, ring_, kMappedSize, MADV_DONTDUMP);
  return {};
}

void VaultLink::submit(Channel channel, const vault::RequestHeader& request) {
  slot(channel).request = request;
  slot(channel).state.store(SlotState::Submitted, std::memory_order_relaxed);
  ring_->submitted.fetch_or(uint64_t{1} << channel);
  if (ring_->wantsDoorbell == 0 || ring_->wantsDoorbell.exchange(0) == 0) return;
  const uint64_t one = 1;
  sys(SYS_write, doorbell_, &one, sizeof one);
}

bool VaultLink::answersBy(Channel channel, Time time) const {
  constexpr uint32_t kSpinsBetweenYields = 32;
  for (uint32_t spins = 0; slot(channel).state.load(std::memory_order_acquire) != SlotState::Answered;
       ++spins) {
    if (now() >= time) return false;
    // The daemon may need this core.
    if (spins % kSpinsBetweenYields == 0) sys(SYS_sched_yield);
    __builtin_ia32_pause();
  }
  return true;
}

Text VaultLink::await(Channel channel) {
  vault::RingSlot& awaited = slot(channel);
  const auto isAnswered = [&] {
    return awaited.state.load(std::memory_order_acquire) == SlotState::Answered;
  };
  if (!isAnswered()) answersBy(channel, now() + kMaxSpin);

  SlotState submitted = SlotState::Submitted;
  awaited.state.compare_exchange_strong(submitted, SlotState::Awaited);
  while (!isAnswered()) {
    sleepWhile(&awaited.state, static_cast<uint32_t>(SlotState::Awaited), kHangUpInterval, true);
    if (!isAnswered() && (hasEnded(socket_) || hasEnded(program_))) return Text(kVaultGone);
  }
  if (awaited.answer.status == PXC_OK) return {};
  return Text("the vault refused: ",
              std::string_view(awaited.reason.begin(), std::ranges::find(awaited.reason, '\0')));
}

Text VaultLink::enrol(const vault::ForkToken* forkToken) {
  if (forkToken != nullptr) std::ranges::copy(*forkToken, slot(kOpening).parameters.begin());
  submit(kOpening, {Operation::Enrol, 0, forkToken != nullptr ? uint32_t{sizeof *forkToken} : 0});
  return await(kOpening);
}

Text VaultLink::requestForkToken(vault::ForkToken& forkToken) {
  submit(kOpening, {Operation::CreateForkToken});
  const Text failure = await(kOpening);
  std::copy_n(slot(kOpening).data.begin(), forkToken.size(), forkToken.begin());
  return failure;
}

void VaultLink::submitPages(Channel channel, uint32_t count) {
  submit(channel, {channel == kOpening ? Operation::OpenPages : Operation::SealPages, count,
                   count * uint32_t{sizeof(PageLabel)}});
}

void VaultLink::awaitPages(Channel channel) {
  const Text failure = await(channel);
  if (failure.empty()) return;
  const uint32_t status = slot(channel).answer.status;
  stopProgram(failure, status == PXC_ERROR_AUTHENTICATION || status == PXC_ERROR_DENIED ? ExitStatus::Forged
                                                                                        : ExitStatus::Failed);
}

void VaultLink::closeDescriptors() const {
  for (const int descriptor : descriptors()) sys(SYS_close, descriptor);
}

void VaultLink::unmapRing() const {
  if (ring_ != nullptr) sys(SYS_munmap, ring_, kMappedSize);
}

}  // namespace pxc::shield
