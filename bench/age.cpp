// The decrypt command, from its start to its exit, on a file in memory.
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "age/host/identities.h"
#include "age/host/payload_cipher.h"
#include "base/parallel.h"
#include "bench/child.h"
#include "bench/suites.h"
#include "tests/oracles/reference.h"

namespace pxc::bench {
namespace {

// Children inherit it.
File fileInMemory() {
  const int descriptor = memfd_create("pixelcrypt-bench", 0);
  if (descriptor < 0) failSystem("make", "a file in memory");
  return {descriptor, "a file in memory"};
}

// Its plaintext is one random block, repeated.
class AgeFile {
 public:
  explicit AgeFile(uint64_t size) : size_(size) {
    const age::NewIdentity identity = age::generateIdentity();
    identity_.write(identity.fileText.view());
    const age::FileKey key = age::FileKey::generate();
    const age::RandomSource plaintext = [&](uint64_t offset, MutableBytes to) {
      to = to.first(std::min<uint64_t>(to.size(), size - std::min(offset, size)));
      for (size_t done = 0; done < to.size();)
        done += age::sourceOf(ByteView(block_).subspan((offset + done) % block_.size()))(to.subspan(done));
      return to.size();
    };
    age::encrypt(key.headerFor({identity.recipient}), key, {nullptr, plaintext},
                 [&](ByteView bytes) { file_.write(bytes); });
  }

  bool decryptsRightly(const std::vector<std::string>& command) {
    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC) != 0) failSystem("make", "a pipe");
    File plaintext(ends[0], "a pipe");
    const pid_t child = start(command, File(ends[1], "a pipe"));
    uint64_t rightSize = 0;
    bool isRight = true;
    for (Bytes next(block_.size()); plaintext.read(next) > 0; rightSize += next.size())
      isRight = isRight && next == block_;
    return awaitChild(child) && isRight && rightSize == size_;
  }

  double rate(const Run& run, const std::vector<std::string>& command) {
    const File discard = File::open("/dev/null", O_WRONLY, "/dev/null");
    return gigabytesPerSecond(size_, run.medianSeconds(3, [&] {
      if (!awaitChild(start(command, discard))) fail(PXC_ERROR_INTERNAL, "{} failed", command[0]);
    }));
  }

 private:
  pid_t start(std::vector<std::string> command, const File& output) {
    command.insert(command.end(), {"-i", fmt::format("/dev/fd/{}", identity_.descriptor())});
    file_.rewind();
    return spawnChild(std::move(command), file_, output,
                      File(fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0), "standard error"));
  }

  uint64_t size_;
  Bytes block_ = reference::randomBytes(kMiB, 1);
  File identity_ = fileInMemory();
  File file_ = fileInMemory();
};

}  // namespace

void measureAge(Run& run, uint64_t mebibytes) {
  if (!run.names("age")) return;
  AgeFile file((mebibytes != 0 ? mebibytes : std::min<uint64_t>(512 * usableCores(), 8192)) * kMiB);
  const std::vector<std::string> ours = {siblingProgram("pixelcrypt"), "decrypt"};
  const std::vector<std::string> theirs = {"age", "--decrypt"};
  if (!file.decryptsRightly(ours)) fail(PXC_ERROR_INTERNAL, "pixelcrypt decrypt gave the wrong plaintext");
  std::vector<Result> beside;
  // If age is not installed, its child says so.
  if (file.decryptsRightly(theirs))
    beside.push_back(run.once("age/decrypt-host/age", "GB/s", [&] { return file.rate(run, theirs); }));
  run.report({"age/decrypt-host", file.rate(run, ours), "GB/s"}, beside);
}

}  // namespace pxc::bench
