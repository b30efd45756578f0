// Transfers during which the kernel holds the program's own pages.
#include <unistd.h>

#include "tests/shield/shielding_vault.h"

namespace pxc::test {
namespace {

struct TransferringVault : ShieldingVault {
  TransferringVault() { write("random", reference::randomBytes(8 * kMiB, 1)); }

  // Returns a command that copies standard input to standard output, in pieces far larger than the window.
  static std::string copying(std::string_view method) {
    return shielded(fmt::format("'{}/copier' {}", testsFolder().native(), method), "--window 8");
  }
};

// The folder "fuse" shows "plain" through FUSE, which does all I/O directly whether or not it is asked to.
struct FuseVault : TransferringVault {
  FuseVault() {
    need({"bindfs"});
    must("mkdir plain fuse && cp random plain");
    if (run("bindfs --direct-io plain fuse || bindfs -o direct_io plain fuse").status != 0)
      skipSuite("FUSE cannot be mounted");
  }
  ~FuseVault() override { run("umount -l fuse || fusermount -uz fuse"); }
};

constexpr std::array kCopyMethods = {"read", "pread", "readv", "preadv", "preadv2", "syscall", "stdio"};

}  // namespace

TEST_SUITE_BEGIN("shield/direct");

TEST_CASE_FIXTURE(TransferringVault,
                  "direct I/O loses nothing, or is refused where eviction could not see it") {
  const std::string copy = "env LC_ALL=C dd if=random iflag=direct bs=1M status=none of=";
  if (run(copy + "plain").status != 0) skipSuite("the temporary folder has no direct I/O");
  if (evictsByWriteProtection()) return mustFail(shielded(copy + "/dev/null"), 1, "Invalid argument");
  must(shielded(copy + "copy", "--window 8") + " && cmp random copy");
}

TEST_CASE_FIXTURE(TransferringVault, "inherited descriptors with O_DIRECT lose nothing") {
  // dd sets the flag on the descriptors that it is given.
  const auto direct = [](const std::string& command) {
    return "{ dd iflag=direct oflag=direct count=0 status=none && " + command + "; } <random >copy";
  };
  for (const char* method : {"read", "preadv", "syscall"})
    must(direct(copying(method)) + " && cmp random copy");
  if (evictsByWriteProtection()) return mustFail(direct(copying("aio")), 1, "Invalid argument");
  must(direct(copying("aio")) + " && cmp random copy");
}

TEST_CASE_FIXTURE(TransferringVault,
                  "a driver that may pin memory is refused where eviction could not see it") {
  need({"perl"});
  // This is an RDMA ioctl, on a file that does not support it.
  const Outcome outcome =
      must(shielded(R"(env LC_ALL=C perl -e 'ioctl(STDIN, 0xc0181b01, 0); print $!' <random)"));
  CHECK(outcome.output ==
        (evictsByWriteProtection() ? "Operation not permitted" : "Inappropriate ioctl for device"));
}

TEST_SUITE_END();

TEST_CASE_FIXTURE(FuseVault, "direct I/O on FUSE loses nothing, either way" *
                                 doctest::test_suite("shield/direct:fuse")) {
  for (const char* method : kCopyMethods) {
    INFO(std::string(method));
    must(copying(method) + " <fuse/random >copy && cmp random copy");
    must(copying(method) + " <random >fuse/copy && cmp random plain/copy");
  }
  mustFail(copying("aio") + " <fuse/random >copy", 1, "Invalid argument");
}

TEST_CASE_FIXTURE(FuseVault, "a long write is in the clear a piece at a time, unless it is an append" *
                                 doctest::test_suite("shield/direct:fuse")) {
  need({"perl"});
  const auto writesIn = [&](const char* mode) {
    const std::string script = fmt::format(
        R"(sub writes {{ open my $io, "/proc/self/io"; join("", <$io>) =~ /syscw: (\d+)/; $1 }})"
        R"(open FILE, "{}fuse/long"; $before = writes; syswrite(FILE, "x" x 2**22) == 2**22 or die; print writes() - $before)",
        mode);
    return std::stoi(must(shielded(fmt::format("perl -e '{}'", script)) + " 2>/dev/null").output);
  };
  CHECK(writesIn(">") == 16);
  CHECK(writesIn(">>") == 1);
  CHECK(file_size(path("plain/long")) == 8 * kMiB);
}

}  // namespace pxc::test
