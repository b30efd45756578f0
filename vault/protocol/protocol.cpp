#include "vault/protocol/protocol.h"

#include <linux/futex.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cstring>
#include <thread>

#include "base/wire.h"

namespace pxc::vault {
namespace {

Bytes startGreeting() {
  Bytes bytes;
  appendBigEndian(bytes, kGreetingMagic, 4);
  return bytes;
}

WireReader readGreeting(ByteView bytes) {
  WireReader reader(bytes, PXC_ERROR_FORMAT, "the other end of the socket is not pixelcrypt-vault");
  reader.require(reader.number<uint32_t>() == kGreetingMagic);
  return reader;
}

}  // namespace

void UnmapRing::operator()(Ring* ring) const { munmap(ring, sizeof(Ring)); }

MappedRing mapRing(const File& memory) {
  if (memory.size() < sizeof(Ring)) fail(PXC_ERROR_FORMAT, "the vault's ring is too small");
  void* start = mmap(nullptr, sizeof(Ring), PROT_READ | PROT_WRITE, MAP_SHARED, memory.descriptor(), 0);
  if (start == MAP_FAILED) failSystem("map", "the vault's ring");
  MappedRing ring(static_cast<Ring*>(start));
  if (madvise(start, sizeof(Ring), MADV_DONTFORK) != 0 || madvise(start, sizeof(Ring), MADV_DONTDUMP) != 0)
    failSystem("protect", "the vault's ring");
  return ring;
}

void sleepOn(RingSlot& slot, Clock::duration timeout) {
  const int64_t nanoseconds = std::chrono::nanoseconds(timeout).count();
  const timespec time{nanoseconds / std::nano::den, nanoseconds % std::nano::den};
  syscall(SYS_futex, &slot.state, FUTEX_WAIT, static_cast<uint32_t>(SlotState::Awaited), &time);
}

void wakeSleeper(RingSlot& slot) { syscall(SYS_futex, &slot.state, FUTEX_WAKE, 1); }

void spin(uint32_t iteration) {
  constexpr uint32_t kIterationsBetweenYields = 32;
  if (iteration % kIterationsBetweenYields == kIterationsBetweenYields - 1) std::this_thread::yield();
#ifdef __SSE2__
  __builtin_ia32_pause();
#endif
}

Bytes encode(const Hello& hello) {
  Bytes bytes = startGreeting();
  appendBigEndian(bytes, hello.oldestVersion, 2);
  appendBigEndian(bytes, hello.newestVersion, 2);
  return bytes;
}

Bytes encode(const Welcome& welcome) {
  Bytes bytes = startGreeting();
  appendBigEndian(bytes, welcome.version, 2);
  appendBigEndian(bytes, welcome.status, 2);
  for (const uint32_t limit : welcome.maxEntries) appendBigEndian(bytes, limit, 2);
  return bytes;
}

Hello decodeHello(ByteView bytes) {
  WireReader reader = readGreeting(bytes);
  return {reader.number<uint16_t>(), reader.number<uint16_t>()};
}

Welcome decodeWelcome(ByteView bytes) {
  WireReader reader = readGreeting(bytes);
  Welcome welcome{reader.number<uint16_t>(), statusOfNumber(reader.number<uint16_t>())};
  if (welcome.status != PXC_OK || welcome.version != kProtocolVersion) return welcome;
  for (uint32_t& limit : welcome.maxEntries) {
    limit = reader.number<uint16_t>();
    reader.require(limit >= 1 && limit <= kMaxEntries);
  }
  return welcome;
}

pxc_status statusOfNumber(uint32_t number) {
  return number < 128 ? static_cast<pxc_status>(number) : PXC_ERROR_INTERNAL;
}

sockaddr_un socketAddress(const std::string& path) {
  sockaddr_un address{.sun_family = AF_UNIX};
  if (path.empty() || path.size() >= sizeof address.sun_path) {
    fail(PXC_ERROR_ARGUMENT, "a socket's path has 1 to {} bytes, and this one has {}; choose another",
         sizeof address.sun_path - 1, path.size());
  }
  std::memcpy(address.sun_path, path.data(), path.size());
  return address;
}

File newSocket() {
  const int descriptor = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
  if (descriptor < 0) failSystem("make", "a socket");
  return {descriptor, "the vault's socket"};
}

int connectTo(const File& socket, const std::string& path) {
  const sockaddr_un address = socketAddress(path);
  return connect(socket.descriptor(), reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0
             ? 0
             : errno;
}

}  // namespace pxc::vault
