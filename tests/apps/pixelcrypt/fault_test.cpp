// The programs, when the Vulkan driver runs out of memory or loses the device.
#include "tests/support/faults/trials.h"
#include "tests/support/sandbox.h"
#include "vk/shared_device.h"

namespace pxc::test {
namespace {

struct FailingPrograms : Sandbox {
  FailingPrograms() {
    useFaultLayer();
    engine();
  }

  // Injects the fault `stride` calls later each time, until the command succeeds. The command writes "out",
  // which must hold nothing that the undisturbed command does not write.
  void checkEachFailure(const std::string& command, std::span<const Fault> faults, uint64_t stride) const {
    if (!has("right")) must(command + " && mv out right");
    for (uint64_t run = 0;; ++run) {
      const Fault fault = faults[run % faults.size()];
      const std::string failing = fmt::format("rm -rf out; PIXELCRYPT_TEST_FAULT='{} {}' {}",
                                              static_cast<int>(fault), 1 + run * stride, command);
      const Outcome outcome = Sandbox::run(failing);
      INFO(failing, "\n", outcome.output);
      if (outcome.status == 0) {
        CHECK(run > 2);
        must("diff -r out right");
        return;
      }
      REQUIRE(outcome.status == 1);
      CHECK(outcome.says(fault == Fault::FailedAllocation ? "out of memory" : "the device was lost"));
      must("test ! -f out && for name in $(ls out); do cmp out/$name right/$name || exit; done");
    }
  }

  void checkFailures(const std::string& command, uint64_t allocationStride, uint64_t submissionStride) const {
    checkEachFailure(command, std::array{Fault::FailedAllocation}, allocationStride);
    checkEachFailure(command, std::array{Fault::SilentLoss, Fault::LossAtSubmit, Fault::LossAtWait},
                     submissionStride);
  }

  static std::string playing(const char* suffix) {
    return fmt::format("pixelcrypt play --headless --dump out '{0}{1}.sealed' --key '{0}.key'",
                       absolute(dataFile("stored/version-1")).native(), suffix);
  }
};

}  // namespace

TEST_CASE_FIXTURE(FailingPrograms, "cipher says why, and leaves no file" *
                                       doctest::test_suite("apps/pixelcrypt/fault:cipher")) {
  write("in", randomBytes(1000, 1));
  checkFailures("pixelcrypt cipher encrypt --backend vk --cipher aes-128-gcm --iv 01 --key key in out", 1, 2);
}

TEST_CASE_FIXTURE(FailingPrograms, "play says why, and dumps no wrong picture" *
                                       doctest::test_suite("apps/pixelcrypt/fault:play")) {
  checkFailures(playing(""), 1, 5);
}

TEST_CASE_FIXTURE(FailingPrograms, "unpack says why, and leaves no file" *
                                       doctest::test_suite("apps/pixelcrypt/fault:unpack")) {
  need({"ffmpeg"});
  // Each Matroska file has random ids, so its packets are compared.
  checkFailures(fmt::format("pixelcrypt unpack -o out '{0}.sealed' --key '{0}.key' && "
                            "ffmpeg -v error -i out -c copy -f framemd5 sums && mv sums out",
                            absolute(dataFile("stored/version-1")).native()),
                1, 5);
}

TEST_CASE_FIXTURE(FailingPrograms, "play says why with the video decoder too" *
                                       doctest::test_suite("apps/pixelcrypt/fault:video")) {
  if (!vk::leaseVideoDevice()->videoQueue()) skipSuite("no device has a Vulkan video decoder");
  checkFailures(playing("-h264"), 2, 7);
}

}  // namespace pxc::test
