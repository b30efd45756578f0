// The application's own Vulkan device and buffers.
#include "tests/support/clip.h"
#include "tests/support/vector.h"
#include "vk/commands.h"

namespace pxc::test {
namespace {

vk::Device applicationDevice() {
  engine();
  const vk::Instance instance = vk::createInstance();
  const vk::PhysicalDevice physical = vk::physicalDevices(instance.get()).at(0);
  return {instance, physical, physical.queueFamily(VK_QUEUE_COMPUTE_BIT).value()};
}

}  // namespace

TEST_CASE("an engine works on the application's device and buffers" * doctest::test_suite("vk/caller")) {
  const vk::Device device = applicationDevice();
  const auto borrowed = createEngine(device.handles());
  CHECK(query(pxc_engine_get_vulkan, borrowed.get()).device == device.handle());

  const Vector vector = Vector::make(cipherNamed("aes-128-gcm"), 5003, 1);
  const vk::DeviceBuffer buffer(device, 6000, vk::Placement::Host);
  const MutableBytes text = buffer.mapped().subspan(301, vector.plaintext.size());
  std::copy(vector.plaintext.begin(), vector.plaintext.end(), text.begin());
  const pxc_memory memory = pxc_vulkan_memory(vk::bufferOf(buffer.memory()), 301, text.size());
  const KeyHandle key = importKey(borrowed.get(), "aes-128-gcm", vector.secret);
  Bytes tag(16);
  pxc_message message = vector.message(key, memory, memory, tag);
  REQUIRE(pxc_encrypt(borrowed.get(), &message, 1, nullptr) == PXC_OK);
  CHECK(Bytes(text.begin(), text.end()) == vector.ciphertext);
  CHECK(tag == vector.tag);

  Clip clip;
  const ReceiverHandle receiver = clip.receiver(borrowed.get());
  const frames::CodedRectangle coded = codedPhotograph({100, 60});
  REQUIRE(decode(receiver, clip.seal(coded)) == PXC_OK);
  CHECK(pictureOf(receiver, borrowed.get()) == hostDecoded(coded));
}

// ctest passes this only if the layer complains, which shows that its silence elsewhere means something.
TEST_CASE("two writes with no barrier between them" * doctest::test_suite("vk/caller:validation-is-on")) {
  const vk::Device device = applicationDevice();
  const vk::DeviceBuffer buffer(device, 64, vk::Placement::Device);
  vk::Commands commands(device);
  commands.begin();
  commands.copy(buffer.memory(), buffer.memory() + 32, 16);
  commands.copy(buffer.memory(), buffer.memory() + 48, 16);
  CHECK_NOTHROW(commands.submitAndWait());
}

}  // namespace pxc::test
