#include "tests/support/faults/trials.h"

#include "tests/support/sandbox.h"

namespace pxc::test {
namespace {

// NOLINTBEGIN(concurrency-mt-unsafe): no driver has started a thread yet
void putFirstIn(const char* variable, const std::string& value) {
  const char* rest = getenv(variable);
  setenv(variable, (rest != nullptr ? value + ":" + rest : value).c_str(), 1);
}
// NOLINTEND(concurrency-mt-unsafe)

class FaultScope : public NonCopyable {
 public:
  explicit FaultScope(Fault fault, uint64_t at = 0) { injectFault(fault, at); }
  ~FaultScope() override { injectFault(Fault::None); }
};

void checkDecryptsToBuffer(pxc_engine* engine, const Vector& vector, const KeyHandle& key) {
  Bytes output(vector.plaintext.size());
  Bytes tag = vector.tag;
  BufferHandle buffer;
  step([&] { buffer = createBuffer(engine, output.size()); });
  pxc_message message = vector.message(key, hostMemory(vector.ciphertext),
                                       pxc_buffer_memory(buffer.get(), 0, output.size()), tag);
  step([&] { checkStatus(pxc_decrypt(engine, &message, 1, &kUnpadded)); });
  step([&] { checkStatus(pxc_copy(engine, hostMemory(output), message.output)); });
  CHECK(output == vector.plaintext);
}

// A stream that has failed can only be destroyed, so it is one step.
void checkStreamed(const Vector& vector, const KeyHandle& key) {
  Bytes output(vector.plaintext.size());
  Bytes tag(vector.tag.size());
  step([&] {
    const pxc_stream_options options{sizeof options,    PXC_ENCRYPT,       vector.iv.data(), vector.iv.size(),
                                     vector.aad.data(), vector.aad.size(), PXC_NO_PADDING};
    const auto stream = create<StreamHandle>(pxc_stream_begin, key.get(), &options);
    checkStatus(pxc_stream_update(stream.get(), hostMemory(vector.plaintext), hostMemory(output), nullptr));
    checkStatus(pxc_stream_finish(stream.get(), {}, nullptr, tag.data(), tag.size()));
  });
  CHECK((output == vector.ciphertext && tag == vector.tag));
}

}  // namespace

void useFaultLayer() {
  static bool isOn = false;
  if (std::exchange(isOn, true)) return;
  // The loader ignores the second variable if the first is set.
  putFirstIn(secure_getenv("VK_LAYER_PATH") != nullptr ? "VK_LAYER_PATH" : "VK_ADD_LAYER_PATH",
             testsFolder());
  putFirstIn("VK_INSTANCE_LAYERS", "VK_LAYER_PIXELCRYPT_faults");
}

void step(const std::function<void()>& calls) {
  for (;;) {
    const uint64_t before = injectedCount();
    try {
      return calls();
    } catch (const Error& error) {
      if (error.status() != PXC_ERROR_OUT_OF_MEMORY || injectedCount() == before) throw;
    }
  }
}

void checkUnderOutOfMemory(pxc_engine* engine, const Use& use) {
  const FaultScope outOfMemory(Fault::OutOfMemory);
  use(engine);
  CHECK(injectedCount() > 0);
  fmt::print("ran out of memory at {} places\n", injectedCount());
}

void checkUnderLoss(Fault loss, const std::function<EngineHandle()>& open, const Use& use) {
  for (uint64_t at = 1;; ++at) {
    INFO("fault ", static_cast<int>(loss), " at ", at);
    const EngineHandle engine = open();
    const FaultScope scope(loss, at);
    const pxc_status status = statusOf([&] { use(engine.get()); });
    if (injectedCount() == 0) {
      CHECK((status == PXC_OK && at > 1));
      return fmt::print("lost the device at {} places\n", at - 1);
    }
    // A call that destroys has no status, and may have been the last.
    CHECK((status == PXC_ERROR_DEVICE || status == PXC_OK));
    CHECK(statusOf([&] { createBuffer(engine.get(), 16); }) == PXC_ERROR_DEVICE);
    CHECK(std::string(pxc_error_message()).find("was lost") != std::string::npos);
  }
}

void checkEncrypts(pxc_engine* engine, const Vector& vector, const KeyHandle& key) {
  Bytes output(vector.plaintext.size());
  Bytes tag(vector.tag.size());
  pxc_message message = vector.message(key, hostMemory(vector.plaintext), hostMemory(output), tag);
  step([&] { checkStatus(pxc_encrypt(engine, &message, 1, &kUnpadded)); });
  CHECK((output == vector.ciphertext && tag == vector.tag));
}

void useCipher(pxc_engine* engine, const char* name) {
  const Vector vector = Vector::make(cipherNamed(name), 208, 1);
  KeyHandle key;
  step([&] { key = importKey(engine, name, vector.secret); });
  checkEncrypts(engine, vector, key);
  checkDecryptsToBuffer(engine, vector, key);
  checkStreamed(vector, key);
}

}  // namespace pxc::test
