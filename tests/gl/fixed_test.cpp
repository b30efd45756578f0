// Tests specific to the fixed variant: its colour channels, and the state after each round.
#include "api/handles.h"
#include "gl/fixed/backend.h"
#include "gl/headless_context.h"
#include "gl/rounds.h"
#include "tests/support/vector.h"

namespace pxc::test {
namespace {

gl::FixedBackend& fixedBackend() { return dynamic_cast<gl::FixedBackend&>(*engine()->engine->backend); }

bool decryptsRightly(const Vector& vector) {
  Bytes text = vector.ciphertext;
  Bytes noTag;
  const KeyHandle key = vector.key();
  pxc_message message = vector.message(key, hostMemory(text), hostMemory(text), noTag);
  REQUIRE(pxc_decrypt(engine(), &message, 1, &kUnpadded) == PXC_OK);
  return text == vector.plaintext;
}

}  // namespace

TEST_SUITE_BEGIN("gl/fixed");

TEST_CASE("any channels work if the self-test passed them, and no others do") {
  gl::PixelAes& pipeline = fixedBackend().pipeline();
  const gl::Channels working = pipeline.channels();
  fmt::print("the driver is right in {}\n", gl::namesOf(working));
  for (uint32_t mask = 1; mask < 16; ++mask) {
    gl::Channels channels;
    for (uint32_t bit = 0; bit < 4; ++bit) {
      if ((mask >> bit & 1) != 0) channels.push_back(GL_RED + bit);
    }
    INFO(gl::namesOf(channels));
    pipeline.useOnly(channels);
    for (const char* cipher : {"aes-128-ctr", "aes-128-cbc"})
      CHECK(decryptsRightly(Vector::make(cipherNamed(cipher), size_t{16} * 23, mask)) ==
            std::ranges::includes(working, channels));
  }
  pipeline.useOnly(working);
}

TEST_CASE("the fixed variant makes no shader") {
  CHECK(decryptsRightly(Vector::make(cipherNamed("aes-256-ecb"), 16, 1)));
  fixedBackend().context().run([] {
    for (GLuint name = 1; name < 100; ++name) CHECK((glIsProgram(name) | glIsShader(name)) == GL_FALSE);
  });
}

TEST_CASE("both variants show the states of FIPS 197's appendix B") {
  const EngineHandle shader = createEngine("gl", "shader");
  Block input{};
  std::ranges::copy(hex("3243f6a8885a308d313198a2e0370734"), input.begin());
  for (pxc_engine* each : {engine(), shader.get()}) {
    const auto snapshots =
        gl::captureRounds(*each->engine->backend, hex("2b7e151628aed2a6abf7158809cf4f3c"), input, 4);
    const auto firstBlock = [&](size_t snapshot, size_t area, size_t column = 0) {
      Bytes red(16);
      for (size_t i = 0; i < 16; ++i) red[i] = snapshots.at(snapshot).at(area).rgb.at(3 * (column + i));
      return toHex(red);
    };
    CHECK(firstBlock(0, 0) == toHex(input));
    CHECK(firstBlock(1, 0) == "193de3bea0f4e22b9ac68d2ae9f84808");
    CHECK(firstBlock(2, 0) == "a49c7ff2689f352b6b5bea43026a5049");
    CHECK(firstBlock(11, 0) == "3925841d02dc09fbdc118597196a0b32");
    CHECK(firstBlock(0, 1, 160) == "d014f9a8c9ee2589e13f0cc8b6630ca6");
    if (each == engine()) CHECK(firstBlock(2, 2) == "d42711aee0bf98f1b8b45de51e415230");
  }
}

TEST_SUITE_END();

// ctest looks for the message, which shows that other suites would fail on one.
TEST_CASE("a wrong GL call is an error and a debug message" * doctest::test_suite("gl/fixed:debug-is-on")) {
  engine();
  CHECK(statusOf([] { gl::openBestContext({gl::Profile::Core})->run([] { glEnable(GL_RED); }); }) ==
        PXC_ERROR_DEVICE);
}

}  // namespace pxc::test
