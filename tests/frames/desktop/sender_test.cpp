// The sender alone, with no GPU.
#include <sys/wait.h>
#include <unistd.h>

#include "tests/support/held_keys.h"
#include "tests/support/thin_client.h"

namespace pxc::test {
namespace {

Bytes offerOf(const PublicKey& point) { return frames::serialise(frames::KeyOffer{point}); }

}  // namespace

TEST_SUITE_BEGIN("frames/desktop/sender");

TEST_CASE_FIXTURE(Sending, "nothing is sent without a valid offer") {
  update(reference::textScreen({64, 64}));
  for (const PublicKey& point : lowOrderPoints())
    CHECK(statusOf([&] { accept(offerOf(point)); }) == PXC_ERROR_WEAK_KEY);
  const Bytes offer = offerOf({9});
  for (size_t size = 0; size < offer.size(); ++size)
    CHECK(statusOf([&] { accept(ByteView(offer).first(size)); }) == PXC_ERROR_FORMAT);
  CHECK(statusOf([&] { accept(Bytes{2, 1}); }) == PXC_ERROR_VERSION);
  CHECK(std::string(pxc_error_message()) ==
        "the other end uses format version 2, and this release uses version 1; upgrade pixelcrypt");
  accept(frames::serialise(frames::KeyFrameRequest{1}));
  CHECK(take().empty());
  accept(offer);
  CHECK(take().size() == 2);
}

TEST_CASE_FIXTURE(Sending, "bad pixels are refused, and lose nothing") {
  accept(offerOf({9}));
  const Surface desktop = reference::textScreen({300, 64});
  update(desktop);
  take();
  const auto statusWith = [&](uint32_t width, size_t stride, const void* data) {
    const pxc_pixels pixels{sizeof pixels, data, stride, width, 1};
    return pxc_desktop_sender_update(handle(), &pixels, nullptr, 0);
  };
  CHECK(statusWith(0, 0, desktop.pixels.data()) == PXC_ERROR_ARGUMENT);
  CHECK(statusWith(8, 31, desktop.pixels.data()) == PXC_ERROR_ARGUMENT);
  CHECK(statusWith(8, 0, nullptr) == PXC_ERROR_ARGUMENT);
  CHECK(statusWith(8193, 0, desktop.pixels.data()) == PXC_ERROR_LIMIT);
  pxc_pixels shape = desktop.described();
  CHECK(pxc_desktop_sender_set_cursor(handle(), &shape, 0, 0) == PXC_ERROR_LIMIT);
  shape.width = 16;
  CHECK(pxc_desktop_sender_set_cursor(handle(), &shape, 16, 0) == PXC_ERROR_ARGUMENT);
  update(desktop);
  CHECK(take().empty());
}

TEST_CASE_FIXTURE(Sending, "a sender refuses to work after fork") {
  accept(offerOf({9}));
  update(reference::textScreen({64, 64}));
  const pid_t child = fork();
  if (child == 0) _exit(statusOf([&] { take(); }));
  int status = 0;
  REQUIRE(waitpid(child, &status, 0) == child);
  CHECK(WEXITSTATUS(status) == PXC_ERROR_STATE);
  CHECK(take().size() == 2);
}

TEST_CASE_FIXTURE(Sending, "a reader who is behind gets one frame for all that it missed") {
  accept(offerOf({9}));
  take();
  for (uint64_t line = 0; line < 20; ++line) update(reference::textScreen({300, 200}, 100 * line));
  CHECK(take().size() == 1);
}

TEST_SUITE_END();

}  // namespace pxc::test
