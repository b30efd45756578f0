// Images decrypted by OpenGL, as programs do it: the example, `pixelcrypt pixels`, and what is left in
// memory.
#include <algorithm>

#include "tests/support/desktop.h"
#include "tests/support/memory_scan.h"

namespace pxc::test {
namespace {

Bytes withChannels(const reference::Rgb& picture, size_t channels) {
  Bytes pixels;
  for (size_t at = 0; at < picture.pixels.size(); at += 3) {
    append(pixels, ByteView(picture.pixels).subspan(at, 3));
    if (channels == 4) pixels.push_back(255);
  }
  return pixels;
}

Bytes cropped(const reference::Rgb& picture, size_t left, size_t top, Size size) {
  Bytes pixels;
  for (size_t y = top; y < top + size.height; ++y)
    append(pixels,
           ByteView(picture.pixels).subspan(3 * (y * picture.size.width + left), size_t{3} * size.width));
  return pixels;
}

struct PhotoDesktop : Desktop {
  // Where `pixels` draws each variant's DATA and its image.
  static constexpr std::array<size_t, 2> kTops = {108, 448};
  static constexpr size_t kImageLeft = 844;

  PhotoDesktop() : Desktop({1280, 800}) { write("clear.rgba", withChannels(photo, 4)); }

  std::string fromPhoto() const {
    return fmt::format("ffmpeg -v error -f rawvideo -pix_fmt rgba -s {}x{} -i clear.rgba ", photo.size.width,
                       photo.size.height);
  }
  size_t imagesEqualTo(const reference::Rgb& picture) const {
    const reference::Rgb screen = screenshot();
    return std::ranges::count_if(
        kTops, [&](size_t top) { return cropped(screen, kImageLeft, top, picture.size) == picture.pixels; });
  }

  reference::Rgb photo = reference::photograph({151, 37});
};

std::string findingsInTextureHolder(const Sandbox& sandbox, size_t channels, const char* api) {
  const reference::Rgb photo = reference::photograph({700, 700});
  Needles needles;
  Bytes pixels = withChannels(photo, channels);
  std::ranges::copy(randomBytes(48, 1), pixels.begin());
  needles.add("message", ByteView(pixels).first(48));
  reference::Encryptor("aes-128-ctr", hex(Sandbox::kKey), Bytes(16)).update(pixels);
  sandbox.write("image", pixels);
  needles.addKey("key", hex(Sandbox::kKey));
  needles.addKey("derived key", reference::hkdf(hex(Sandbox::kKey), {}, {}, 32));
  addRoundKeys(needles, hex(Sandbox::kKey));
  addPixels(needles, photo);
  return scanPaused(sandbox, fmt::format("texture-holder image key {} {}", channels, api), needles);
}

}  // namespace

TEST_SUITE_BEGIN("gl/texture");

TEST_CASE_FIXTURE(PhotoDesktop, "the example shows what openssl encrypted") {
  const std::string iv(32, 'e');
  must(fmt::format("openssl enc -aes-128-ctr -K $(cut -d: -f2 key) -iv {} -in clear.rgba -out image", iv));
  const auto example = start(fmt::format("{} exec gl-texture image 151 37 key {}", display, iv));
  CHECK(eventually([&] { return cropped(screenshot(), 0, 0, photo.size) == photo.pixels; }));
  act("mousemove 10 10 key Escape");
  CHECK(example->wait().status == 0);
  mustFail(fmt::format("{} gl-texture image 151 36 key {}", display, iv), 1, "WIDTH x HEIGHT x 4");
}

TEST_CASE_FIXTURE(PhotoDesktop,
                  "pixels steps through the rounds, on which both variants agree, and ends on the picture") {
  must(fromPhoto() + "photo.png && mv photo.png 'my 100%d.png'");
  const auto pixels = start(display + "exec pixelcrypt pixels 'my 100%d.png'");
  REQUIRE(titleSays("pixelcrypt - "));
  act("mousemove 10 10 key Home space");
  Bytes previous;
  for (const char* caption : {"DATA holds the counters", "first round key", "Round 1 of", "Round 2 of"}) {
    REQUIRE(titleSays(caption));
    CHECK(eventually([&] {
      // The fixed variant's first blocks are in red, and the shader's are grey.
      const reference::Rgb screen = screenshot();
      std::array<Bytes, 2> data;
      for (size_t i = 0; i < 2; ++i) {
        const Bytes area = cropped(screen, 16, kTops[i], {48, 264});
        for (size_t at = 0; at < area.size(); at += 3) data[i].push_back(area[at]);
      }
      return data[0] == data[1] && std::exchange(previous, data[0]) != data[0];
    }));
    act("key Right");
  }
  CHECK(imagesEqualTo(photo) == 0);
  act("key --repeat 8 Right key space");
  CHECK(titleSays("The image is decrypted"));
  CHECK(eventually([&] { return imagesEqualTo(photo) == 2; }));
  act("key Left");
  CHECK(eventually([&] { return imagesEqualTo(photo) == 0; }));
  act("key q");
  CHECK(pixels->wait().status == 0);
}

TEST_CASE_FIXTURE(PhotoDesktop,
                  "pixels shows one variant if the other cannot run, and refuses what is no image") {
  must(fromPhoto() + "photo.bmp");
  const auto pixels = start(display + "MESA_GL_VERSION_OVERRIDE=2.1 exec pixelcrypt pixels photo.bmp");
  REQUIRE(titleSays("pixelcrypt - "));
  act("mousemove 10 10 key --repeat 20 Right");
  CHECK(eventually([&] { return imagesEqualTo(photo) == 1; }));
  act("key Escape");
  CHECK(pixels->wait().says("cannot run the shader variant"));

  mustFail(display + "pixelcrypt pixels key", 1, "image that FFmpeg knows");
  mustFail(display + "pixelcrypt pixels missing.png", 1, "No such file");
  mustFail("env -u DISPLAY -u WAYLAND_DISPLAY pixelcrypt pixels", 1, "there is no display");
}

TEST_SUITE_END();

TEST_CASE_FIXTURE(Sandbox, "on a discrete GPU, a decrypted texture leaves nothing in host memory" *
                               doctest::test_suite("gl/texture:scan")) {
  if (!onDiscreteGpu()) skipSuite("there is no discrete GPU");
  for (const char* api : {"core", "es"}) {
    for (const size_t channels : {3, 4}) {
      INFO(std::string(api), ", channels ", channels);
      CHECK(findingsInTextureHolder(*this, channels, api) == "");
    }
  }
}

TEST_CASE_FIXTURE(Sandbox, "on a software GPU, the memory scan finds the keys and the plaintext" *
                               doctest::test_suite("gl/texture:scan-software")) {
  if (std::string_view(query(pxc_engine_get_info, engine()).warning).find("software") ==
      std::string_view::npos)
    skipSuite("the GPU is not software");
  CHECK(findingsInTextureHolder(*this, 4, "core") == "derived key, key, message, pixel row, round key");
}

}  // namespace pxc::test
