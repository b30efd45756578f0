#include "vk/cipher/key_agreement.h"

#include "engine/compute_agreement.h"
#include "shaders/hmac.h"
#include "shaders/x25519.h"

namespace pxc::vk {
namespace {

class ShaderAgreement : public ComputeAgreement {
 public:
  ShaderAgreement(ComputeBackend& backend, Commands& commands, Ciphers& ciphers)
      : ComputeAgreement(backend), commands_(commands), ciphers_(ciphers) {}

 private:
  bool multiply(const kernel::CurveRequest& request) override {
    const Range keys = ciphers_.keys();
    ciphers_.beginWith(0, {});
    commands_.stage("x25519");
    commands_.dispatch(
        {ciphers_.pipeline({kX25519Spirv}, 2), {ciphers_.results(), keys}, viewOf(&request, sizeof request)});
    return (ciphers_.finish().faults & Report::kMalformed) == 0;
  }

  void hash(const kernel::MacRequest& request) override {
    const Range keys = ciphers_.keys();
    const std::vector<Range> sent = ciphers_.beginWith(0, {viewOf(&request, sizeof request)});
    commands_.stage("hmac");
    commands_.dispatch(
        {ciphers_.pipeline({kHmacSpirv}, 4), {ciphers_.results(), ciphers_.tables(), keys, sent[0]}});
    ciphers_.finish();
  }

  Commands& commands_;
  Ciphers& ciphers_;
};

}  // namespace

std::unique_ptr<KeyAgreement> createKeyAgreement(ComputeBackend& backend, Commands& commands,
                                                 Ciphers& ciphers) {
  return std::make_unique<ShaderAgreement>(backend, commands, ciphers);
}

}  // namespace pxc::vk
