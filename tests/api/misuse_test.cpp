// Each wrong call gets its own error, and changes nothing.
#include "tests/support/vector.h"

namespace pxc::test {

TEST_SUITE_BEGIN("api/misuse");

TEST_CASE("wrong messages" * doctest::test_suite("api/misuse:tags")) {
  const Vector vector = Vector::make(cipherNamed("aes-128-gcm"), 64, 1);
  const KeyHandle key = vector.key();
  const KeyHandle ctrKey = importKey(engine(), "aes-128-ctr", vector.secret);
  const KeyHandle parent = importKey(engine(), nullptr, vector.secret);
  const EngineHandle other = createEngine("cpu");
  const KeyHandle otherKey = importKey(other.get(), "aes-128-gcm", vector.secret);
  const BufferHandle otherBuffer = createBuffer(other.get(), 64);
  const OnDevice device(Bytes(100, 1));
  Bytes text(100, 1);
  Bytes tag(16);
  const pxc_memory memory = pxc_host_memory(text.data(), 64);

  const auto expect = [&](pxc_status status, const std::function<void(pxc_message&)>& mutate) {
    std::array messages = {vector.message(key, memory, memory, tag),
                           vector.message(key, device.at(0, 64), device.at(0, 64), tag)};
    mutate(messages[1]);
    CHECK(pxc_encrypt(engine(), messages.data(), 2, nullptr) == status);
    CHECK(std::string_view(pxc_error_message()).starts_with("message 1: "));
    CHECK(text == Bytes(100, 1));
    CHECK(device.read() == Bytes(100, 1));
  };
  expect(PXC_ERROR_IV_SIZE, [](pxc_message& m) { m.iv_size = 0; });
  expect(PXC_ERROR_IV_SIZE, [](pxc_message& m) { m.iv_size = 129; });
  expect(PXC_ERROR_TAG_SIZE, [](pxc_message& m) { m.tag_size = 0; });
  expect(PXC_ERROR_TAG_SIZE, [](pxc_message& m) { m.tag_size = 17; });
  expect(PXC_ERROR_LIMIT, [](pxc_message& m) { m.aad_size = kMaxAadSize + 1; });
  expect(PXC_ERROR_COUNTER_EXHAUSTED,
         [](pxc_message& m) { m.input.size = m.output.size = (uint64_t{1} << 36) - 31; });
  expect(PXC_ERROR_OVERLAP, [](pxc_message& m) { m.output.offset = 1; });
  expect(PXC_ERROR_ARGUMENT, [](pxc_message& m) { m.output.size = 63; });
  expect(PXC_ERROR_ARGUMENT, [](pxc_message& m) { m.input.offset = m.output.offset = 37; });
  expect(PXC_ERROR_ARGUMENT, [](pxc_message& m) { m.input.offset = UINT64_MAX; });
  expect(PXC_ERROR_ARGUMENT, [](pxc_message& m) { m.input = pxc_host_memory(nullptr, 64); });
  expect(PXC_ERROR_ARGUMENT, [](pxc_message& m) { m.iv = nullptr; });
  expect(PXC_ERROR_ARGUMENT, [](pxc_message& m) { m.tag = nullptr; });
  expect(PXC_ERROR_ARGUMENT, [](pxc_message& m) { m.key = nullptr; });
  expect(PXC_ERROR_ARGUMENT, [](pxc_message& m) { m.struct_size = 0; });
  expect(PXC_ERROR_ARGUMENT, [](pxc_message& m) { std::memset(&m.input.kind, 0x7f, sizeof m.input.kind); });
  expect(PXC_ERROR_ARGUMENT, [&](pxc_message& m) { m.input = pxc_cuda_memory(text.data(), 64); });
  expect(PXC_ERROR_ARGUMENT, [&](pxc_message& m) { m.key = ctrKey.get(); });
  expect(PXC_ERROR_ARGUMENT, [&](pxc_message& m) { m.key = parent.get(); });
  expect(PXC_ERROR_ARGUMENT, [&](pxc_message& m) { m.key = otherKey.get(); });
  expect(PXC_ERROR_ARGUMENT, [&](pxc_message& m) { m.output = pxc_buffer_memory(otherBuffer.get(), 0, 64); });
}

TEST_CASE("wrong keys and buffers") {
  CHECK(statusOf([] { importKey(engine(), "aes-256-ctr", Bytes(16)); }) == PXC_ERROR_KEY_SIZE);
  CHECK(statusOf([] { importKey(engine(), nullptr, Bytes(65)); }) == PXC_ERROR_KEY_SIZE);
  CHECK(statusOf([] { importKey(engine(), "rot13", Bytes(16)); }) == PXC_ERROR_ARGUMENT);
  CHECK(statusOf([] { createBuffer(engine(), 0); }) == PXC_ERROR_ARGUMENT);
  const pxc_status huge = statusOf([] { createBuffer(engine(), uint64_t{1} << 50); });
  CHECK((huge == PXC_ERROR_LIMIT || huge == PXC_ERROR_OUT_OF_MEMORY));

  pxc_key* child = nullptr;
  const Bytes info(257);
  CHECK(pxc_key_derive(importKey(engine(), nullptr, Bytes(16)).get(), nullptr, nullptr, 0, info.data(), 257,
                       &child) == PXC_ERROR_LIMIT);
  CHECK(pxc_key_derive(importKey(engine(), "aes-128-ctr", Bytes(16)).get(), nullptr, nullptr, 0, nullptr, 0,
                       &child) == PXC_ERROR_ARGUMENT);
  CHECK(child == nullptr);
  checkOnDevice(Vector::make(cipherNamed("aes-128-ctr"), 64, 1));
}

// These are the sizes of release 0.1, whatever the header now has.
TEST_CASE("structs of the first release work, and smaller ones and unknown flags are refused") {
  const Vector vector = Vector::make(cipherNamed("aes-128-ctr"), 5, 1);
  const KeyHandle key = vector.key();
  Bytes text = vector.plaintext;
  Bytes noTag;
  pxc_message message = vector.message(key, hostMemory(text), hostMemory(text), noTag);
  message.struct_size = 144;
  pxc_engine_options engineOptions{48, "cpu"};
  pxc_call_options callOptions{32};
  pxc_stream_options streamOptions{64, PXC_ENCRYPT, vector.iv.data(), 16};
  pxc_engine_info info{56};
  const auto expect = [&](pxc_status status) {
    CHECK(statusOf([&] { create<EngineHandle>(pxc_engine_create, &engineOptions); }) == status);
    CHECK(pxc_encrypt(engine(), &message, 1, &callOptions) == status);
    CHECK(statusOf([&] { create<StreamHandle>(pxc_stream_begin, key.get(), &streamOptions); }) == status);
  };
  expect(PXC_OK);
  CHECK(pxc_engine_get_info(engine(), &info) == PXC_OK);
  CHECK((info.struct_size == 56 && info.backend != nullptr));

  engineOptions.flags = callOptions.flags = streamOptions.flags = uint64_t{1} << 40;
  expect(PXC_ERROR_UNSUPPORTED);

  for (size_t* size :
       {&engineOptions.struct_size, &callOptions.struct_size, &streamOptions.struct_size, &info.struct_size})
    *size -= 8;
  expect(PXC_ERROR_ARGUMENT);
  CHECK(pxc_engine_get_info(engine(), &info) == PXC_ERROR_ARGUMENT);
  CHECK(text == vector.ciphertext);
}

TEST_CASE("a stream needs one of the two directions") {
  const Vector vector = Vector::make(cipherNamed("aes-128-ctr"), 5, 1);
  pxc_stream_options options{sizeof options, PXC_ENCRYPT, vector.iv.data(), vector.iv.size()};
  for (const int byte : {0, 0x7f}) {
    std::memset(&options.direction, byte, sizeof options.direction);
    CHECK(statusOf([&] { create<StreamHandle>(pxc_stream_begin, vector.key().get(), &options); }) ==
          PXC_ERROR_ARGUMENT);
  }
}

TEST_CASE("a backend, variant or device that is named is never swapped") {
  engine();
  CHECK(statusOf([] { createEngine("abacus"); }) == PXC_ERROR_ARGUMENT);
  CHECK(statusOf([] { createEngine(backendName(), "no-such-variant"); }) == PXC_ERROR_UNAVAILABLE);
  const pxc_engine_options options{sizeof options, backendName(), nullptr, nullptr, 99};
  CHECK(statusOf([&] { create<EngineHandle>(pxc_engine_create, &options); }) == PXC_ERROR_UNAVAILABLE);
  const auto info = query(pxc_engine_get_info, engine());
  CHECK(std::string(info.backend) == backendName());
  if (variantName() != nullptr) CHECK(std::string(info.variant) == variantName());
  CHECK((info.discrete != 0 || info.warning != nullptr));
}

TEST_SUITE_END();

}  // namespace pxc::test
