// The vk backend, when its driver runs out of memory or loses the device.
#include "tests/support/clip.h"
#include "tests/support/faults/trials.h"
#include "tests/support/thin_client.h"
#include "vk/picture_reader.h"

namespace pxc::test {
namespace {

// The engines share one device, which is never really lost.
pxc_vulkan_device sharedDevice() {
  useFaultLayer();
  return query(pxc_engine_get_vulkan, engine());
}

EngineHandle borrowedEngine() { return createEngine(sharedDevice()); }

void checkUnderEachFault(const Use& use) {
  checkUnderOutOfMemory(borrowedEngine().get(), use);
  for (const Fault loss : {Fault::LossAtSubmit, Fault::LossAtWait, Fault::SilentLoss})
    checkUnderLoss(loss, borrowedEngine, use);
}

Bytes readUndisturbed(const pxc_vulkan_picture& picture) {
  pauseFaults(true);
  Bytes rgb = vk::PictureReader(sharedDevice()).read(picture, {picture.width, picture.height});
  pauseFaults(false);
  return rgb;
}

// Exercises a change of size, and messages that are in flight together.
void useDesktop(pxc_engine* on) {
  const pxc_desktop_receiver_options options{sizeof options, 2};
  DesktopReceiverHandle receiver;
  step([&] { receiver = create<DesktopReceiverHandle>(pxc_desktop_receiver_create, on, &options); });
  Sending sender(PXC_DESKTOP_LOSSLESS);
  sender.accept(nextRequest(receiver.get()));
  const auto send = [&](const Surface& desktop) {
    sender.update(desktop);
    for (const Bytes& message : sender.take())
      step([&] { checkStatus(pxc_desktop_receiver_submit(receiver.get(), message.data(), message.size())); });
  };
  for (const Size size : {Size{64, 36}, Size{96, 72}}) {
    send(reference::noise(size, 1));
    for (uint64_t line = 0; line < 2; ++line) send(reference::textScreen(size, line));
    step([&] { checkStatus(pxc_desktop_receiver_poll(receiver.get(), 1, nullptr)); });
    CHECK(readUndisturbed(pictureIn(query(pxc_desktop_receiver_get_vulkan, receiver.get()))) ==
          reference::textScreen(size, 1).rgb());
  }
}

}  // namespace

TEST_SUITE_BEGIN("vk/fault");

TEST_CASE("an engine that fails to start says why") {
  const pxc_vulkan_device device = sharedDevice();
  checkUnderOutOfMemory(nullptr, [&](pxc_engine* /*none*/) { step([&] { createEngine(device); }); });
  for (uint64_t at = 1;; ++at) {
    injectFault(Fault::SilentLoss, at);
    const pxc_status status = statusOf([&] { createEngine(device); });
    if (injectedCount() == 0) break;
    // The self-test ends by wiping its keys, which has no status.
    CHECK((status == PXC_ERROR_DEVICE || (status == PXC_OK && at > 10)));
  }
  injectFault(Fault::None);
}

TEST_CASE("messages, streams and buffers") {
  for (const char* cipher : {"aes-128-gcm", "aes-128-cbc"})
    checkUnderEachFault([&](pxc_engine* on) { useCipher(on, cipher); });
}

TEST_CASE("keys outlive a table that fails to grow") {
  const Vector vector = Vector::make(cipherNamed("aes-128-ctr"), 32, 2);
  checkUnderOutOfMemory(borrowedEngine().get(), [&](pxc_engine* on) {
    std::vector<KeyHandle> keys(40);
    for (KeyHandle& key : keys) step([&] { key = importKey(on, "aes-128-ctr", vector.secret); });
    for (const KeyHandle& key : keys) checkEncrypts(on, vector, key);
  });
}

TEST_CASE("a long message, which goes through a pipelined transfer") {
  const Vector vector = Vector::make(cipherNamed("chacha20"), 8 * kMiB + 1, 3);
  const Use use = [&](pxc_engine* on) {
    KeyHandle key;
    step([&] { key = importKey(on, "chacha20", vector.secret); });
    checkEncrypts(on, vector, key);
  };
  checkUnderOutOfMemory(borrowedEngine().get(), use);
  checkUnderLoss(Fault::SilentLoss, borrowedEngine, use);
}

TEST_CASE("a buffer that no heap could hold is refused, and the engine works on") {
  const EngineHandle borrowed = borrowedEngine();
  const pxc_status status = statusOf([&] { createBuffer(borrowed.get(), uint64_t{1} << 44); });
  CHECK((status == PXC_ERROR_LIMIT || status == PXC_ERROR_OUT_OF_MEMORY));
  useCipher(borrowed.get(), "aes-128-ctr");
}

TEST_CASE("a decryption on a lost device zeroes its output") {
  const EngineHandle borrowed = borrowedEngine();
  Vector vector = Vector::make(cipherNamed("aes-128-gcm"), 100, 4);
  const KeyHandle key = importKey(borrowed.get(), "aes-128-gcm", vector.secret);
  injectFault(Fault::SilentLoss, 1);
  for (int call = 0; call < 2; ++call) {
    Bytes text = vector.ciphertext;
    pxc_message message = vector.message(key, hostMemory(text), hostMemory(text), vector.tag);
    CHECK(pxc_decrypt(borrowed.get(), &message, 1, nullptr) == PXC_ERROR_DEVICE);
    CHECK(text == Bytes(text.size()));
  }
  injectFault(Fault::None);
}

TEST_SUITE_END();

TEST_SUITE_BEGIN("vk/fault:frames");

TEST_CASE("pictures") {
  const std::array photographs = {codedPhotograph({48, 32}), codedPhotograph({48, 32}, 99),
                                  codedPhotograph({640, 360})};
  checkUnderEachFault([&](pxc_engine* on) {
    Clip clip;
    ReceiverHandle receiver;
    step([&] { receiver = clip.receiver(on); });
    for (const frames::CodedRectangle& coded : photographs) {
      const Bytes message = clip.seal(coded);
      step([&] { checkStatus(decode(receiver, message)); });
      CHECK(readUndisturbed(query(pxc_receiver_get_vulkan_picture, receiver.get())) == hostDecoded(coded));
    }
  });
}

TEST_CASE("pictures that fit the last batch's images share a submission, up to 32 MiB") {
  const EngineHandle borrowed = borrowedEngine();
  Clip clip;
  const ReceiverHandle receiver = clip.receiver(borrowed.get());
  size_t decoded = 0;
  const auto decodeBatch = [&](uint32_t payloadSize) {
    std::vector<Bytes> sealed;
    std::vector<pxc_sealed_message> batch;
    for (const Size size : {Size{48, 32}, Size{48, 32}, Size{16, 64}}) {
      frames::CodedRectangle coded = codedPhotograph(size);
      coded.payload.resize(coded.rectangle.payloadSize = payloadSize);
      const Bytes& message = sealed.emplace_back(clip.seal(coded));
      batch.push_back({message.data(), message.size(), nullptr});
    }
    return pxc_receiver_decode_batch(receiver.get(), kPictureTrack, batch.data(), batch.size(), &decoded);
  };
  REQUIRE(decodeBatch(64 * kKiB) == PXC_OK);
  injectFault(Fault::LossAtSubmit, 3);
  CHECK(decodeBatch(64 * kKiB) == PXC_OK);
  CHECK(decodeBatch(11 * kMiB) == PXC_ERROR_DEVICE);
  CHECK(decoded == 2);
  injectFault(Fault::None);
}

TEST_CASE("a picture stays if the next lacks memory, and is withheld once the device is lost") {
  const EngineHandle borrowed = borrowedEngine();
  Clip clip;
  const ReceiverHandle receiver = clip.receiver(borrowed.get());
  const frames::CodedRectangle first = codedPhotograph({48, 32});
  REQUIRE(decode(receiver, clip.seal(first)) == PXC_OK);
  const Bytes second = clip.seal(codedPhotograph({64, 64}));
  injectFault(Fault::FailedAllocation, 1);
  CHECK(decode(receiver, second) == PXC_ERROR_OUT_OF_MEMORY);
  CHECK(pictureOf(receiver, borrowed.get()) == hostDecoded(first));
  injectFault(Fault::LossAtSubmit, 1);
  CHECK(decode(receiver, second) == PXC_ERROR_DEVICE);
  CHECK(statusOf([&] { query(pxc_receiver_get_vulkan_picture, receiver.get()); }) == PXC_ERROR_DEVICE);
  injectFault(Fault::None);
}

TEST_CASE("desktops") { checkUnderEachFault(useDesktop); }

TEST_CASE("an update that was lost in flight is never counted") {
  sharedDevice();
  const VariantScope ownEngine(variantName());
  ThinClient client(PXC_DESKTOP_LOSSLESS);
  client.send(reference::textScreen({64, 36}));
  client.sender.update(reference::noise({64, 36}, 1));
  injectFault(Fault::LossAtWait, 1);
  CHECK(client.receiver.apply(client.sender.take()) == PXC_ERROR_DEVICE);
  injectFault(Fault::None);
  CHECK(client.receiver.apply({}) == PXC_ERROR_DEVICE);
  CHECK(client.receiver.state.pictures == 1);
  CHECK(statusOf([&] { client.receiver.images(); }) == PXC_ERROR_DEVICE);
  CHECK(pxc_desktop_receiver_rekey(client.receiver.handle()) == PXC_ERROR_DEVICE);
}

TEST_SUITE_END();

}  // namespace pxc::test
