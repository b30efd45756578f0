// pxc_receiver_decode_batch, against libjpeg-turbo and against single calls.
#include "tests/support/clip.h"
#include "vk/picture_reader.h"

namespace pxc::test {
namespace {

struct Batches {
  // Each picture is another, and its time is its number.
  Bytes next(Size size = {64, 48}, const std::function<void(Bytes&)>& damage = {}) {
    frames::CodedRectangle coded = codedPhotograph(size, 40 * static_cast<uint32_t>(wanted.size()));
    wanted.push_back(hostDecoded(coded));
    if (damage) damage(coded.payload);
    return clip.seal(coded, static_cast<int64_t>(wanted.size()) - 1);
  }

  pxc_status decodeAll(const std::vector<Bytes>& batch) {
    infos.assign(batch.size(), sized<pxc_frame_info>());
    std::vector<pxc_sealed_message> messages;
    for (const Bytes& each : batch) messages.push_back({each.data(), each.size(), &infos[messages.size()]});
    return pxc_receiver_decode_batch(receiver.get(), kPictureTrack, messages.data(), messages.size(),
                                     &decoded);
  }

  // The batch must hold just these pictures, and the last must be the latest too.
  void checkHolds(size_t first, size_t count) const {
    vk::PictureReader reader(query(pxc_engine_get_vulkan, engine()));
    auto picture = sized<pxc_vulkan_picture>();
    for (size_t i = 0; i < count; ++i) {
      INFO("picture ", i);
      REQUIRE(pxc_receiver_get_vulkan_batch_picture(receiver.get(), i, &picture) == PXC_OK);
      CHECK(reader.read(picture, {picture.width, picture.height}) == wanted[first + i]);
    }
    CHECK(pxc_receiver_get_vulkan_batch_picture(receiver.get(), count, &picture) == PXC_ERROR_STATE);
    CHECK(pictureOf(receiver) == wanted[first + count - 1]);
  }

  // The first batch makes the images, so that the later ones are decoded at once.
  void warmUp() { REQUIRE(decodeAll({next(), next(), next(), next()}) == PXC_OK); }

  Clip clip;
  ReceiverHandle receiver = clip.receiver();
  std::vector<Bytes> wanted;
  std::vector<pxc_frame_info> infos;
  size_t decoded = SIZE_MAX;
};

}  // namespace

TEST_SUITE_BEGIN("vk/jpeg_batch");

TEST_CASE_FIXTURE(Batches, "batches of any length give each picture, in order") {
  for (const size_t count : {3, 3, 1, 2, PXC_MAX_BATCH_PICTURES, PXC_MAX_BATCH_PICTURES, 5}) {
    const size_t first = wanted.size();
    std::vector<Bytes> batch(count);
    std::ranges::generate(batch, [this] { return next(); });
    REQUIRE(decodeAll(batch) == PXC_OK);
    CHECK(decoded == count);
    for (size_t i = 0; i < count; ++i) CHECK(infos[i].time == static_cast<int64_t>(first + i));
    checkHolds(first, count);
  }
}

TEST_CASE_FIXTURE(Batches, "each picture of a batch has a size of its own") {
  for (int round = 0; round < 3; ++round) {
    REQUIRE(decodeAll({next({33, 17}), next({200, 120}), next({8, 8}), next({17, 33})}) == PXC_OK);
    checkHolds(wanted.size() - 4, 4);
  }
}

TEST_CASE_FIXTURE(Batches, "a forged message ends a batch, and those before it stand") {
  warmUp();
  for (size_t at = 1; at < 4; ++at) {
    const size_t first = wanted.size();
    const std::vector<Bytes> batch = {next(), next(), next(), next()};
    std::vector<Bytes> forged = batch;
    forged[at][forged[at].size() / 2] ^= 1;
    CHECK(decodeAll(forged) == PXC_ERROR_AUTHENTICATION);
    CHECK(decoded == at);
    checkHolds(first, at);
    REQUIRE(decodeAll({batch.begin() + static_cast<ptrdiff_t>(at), batch.end()}) == PXC_OK);
    checkHolds(first + at, 4 - at);
  }
}

TEST_CASE_FIXTURE(Batches, "a call that decodes no picture leaves the last batch as it was") {
  warmUp();
  std::vector<Bytes> forged = {next(), next(), next(), next()};
  forged[0][forged[0].size() / 2] ^= 1;
  CHECK(decodeAll(forged) == PXC_ERROR_AUTHENTICATION);
  CHECK(decoded == 0);
  CHECK(decode(receiver, forged[0]) == PXC_ERROR_AUTHENTICATION);
  CHECK(decodeAll({}) == PXC_OK);
  checkHolds(0, 4);
}

TEST_CASE_FIXTURE(Batches, "a malformed picture ends a batch") {
  warmUp();
  const auto damage = [](Bytes& payload) { std::fill_n(payload.begin(), 4, 0x7f); };
  CHECK(decodeAll({next(), next({64, 48}, damage), next()}) == PXC_ERROR_FORMAT);
  CHECK(decoded == 1);
  checkHolds(4, 1);
}

TEST_CASE_FIXTURE(Batches, "so does a message out of its turn") {
  warmUp();
  const std::vector<Bytes> batch = {next(), next(), next(), next()};
  CHECK(decodeAll({batch[0], batch[1], batch[3]}) == PXC_ERROR_MISSING);
  CHECK(decoded == 2);
  checkHolds(4, 2);
  CHECK(decodeAll({batch[2], batch[2], batch[3]}) == PXC_ERROR_REPEATED);
  checkHolds(6, 1);
}

TEST_CASE_FIXTURE(Batches, "a track's last message may close a batch, and has no picture") {
  warmUp();
  const std::vector<Bytes> batch = {next(), next(), clip.sender.seal(kPictureTrack, {.last = true}, {})};
  REQUIRE(decodeAll(batch) == PXC_OK);
  CHECK((decoded == 3 && infos[2].last != 0));
  checkHolds(4, 2);
}

TEST_CASE_FIXTURE(Batches, "a batch that is too long, or has a null message, decodes nothing") {
  const Bytes message = next();
  CHECK(decodeAll(std::vector(PXC_MAX_BATCH_PICTURES + 1, message)) == PXC_ERROR_LIMIT);
  CHECK(decoded == 0);
  const std::array<pxc_sealed_message, 2> withNull = {{{message.data(), message.size()}, {nullptr, 1}}};
  CHECK(pxc_receiver_decode_batch(receiver.get(), 0, withNull.data(), 2, nullptr) == PXC_ERROR_ARGUMENT);
  CHECK(pxc_receiver_decode_batch(receiver.get(), 0, nullptr, 1, nullptr) == PXC_ERROR_ARGUMENT);
  CHECK(pxc_receiver_decode_batch(receiver.get(), 0, nullptr, 0, nullptr) == PXC_OK);
  CHECK(decode(receiver, message) == PXC_OK);
}

TEST_SUITE_END();

}  // namespace pxc::test
