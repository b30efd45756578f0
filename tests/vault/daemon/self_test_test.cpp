#include "vault/daemon/self_test.h"

#include "tests/vault/engine/jobs.h"

namespace pxc::test {
namespace {

// Flips a bit in each result of one operation.
class MiscomputingEngine final : public VaultEngine {
 public:
  explicit MiscomputingEngine(VaultOperation wrong) : wrong_(wrong) {}
  const char* name() const override { return "test"; }
  std::string device() const override { return "its device"; }
  uint32_t slotCount() const override { return 1; }
  VaultSlot& slot(uint32_t number) override { return vaultEngine().slot(number); }
  uint32_t itemsPerJob(VaultOperation /*operation*/) const override { return 1; }
  void start(uint32_t number, VaultOperation operation, uint32_t count) override {
    vaultEngine().run(number, operation, count);
    if (operation == wrong_) slot(number).data[20] ^= 1;
  }
  bool isDone(uint32_t /*slot*/) override { return true; }
  void checkAlive() const override {}

 private:
  VaultOperation wrong_;
};

}  // namespace

TEST_CASE("the self-test passes a sound engine, and notices one wrong bit in any algorithm" *
          doctest::test_suite("vault/daemon/self_test")) {
  CHECK_NOTHROW(vault::selfTest(vaultEngine()));
  using enum VaultOperation;
  for (const VaultOperation wrong :
       {Wrap, EcdsaSign, Derive, Ed25519Sign, HmacSha256, AesCbcDecrypt, AesGcmEncrypt, AesKeyWrap}) {
    MiscomputingEngine engine(wrong);
    CHECK_THROWS_WITH(vault::selfTest(engine), doctest::Contains("failed its self-test"));
  }
}

}  // namespace pxc::test
