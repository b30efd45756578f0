#include "vault/engine/cuda/tables.h"

#include <openssl/ec.h>
#include <openssl/obj_mac.h>

#include "base/host_crypto.h"
#include "base/owned.h"
#include "engine/kernels/tables.h"

namespace pxc::cuda::vault {
namespace {

using BigNumber = Owned<BIGNUM, BN_free>;
using CurvePoint = Owned<EC_POINT, EC_POINT_free>;

constexpr int kRadixBits = 260;
constexpr const char* kAction = "compute P-256's tables";

class CurveTables {
 public:
  void compute(VaultTables& tables) const {
    tables.field = modulusOf(prime_);
    tables.order = modulusOf(EC_GROUP_get0_order(group_.get()));
    tables.one = shifted(BN_value_one(), kRadixBits, prime_);
    checkOpenSsl(EC_GROUP_get_curve(group_.get(), nullptr, nullptr, x_.get(), context_.get()), kAction);
    tables.b = shifted(x_.get(), kRadixBits, prime_);

    const CurvePoint sum(allocated(EC_POINT_dup(EC_GROUP_get0_generator(group_.get()), group_.get())));
    for (auto& ofDigit : tables.multiples) {
      const CurvePoint unit(allocated(EC_POINT_dup(sum.get(), group_.get())));
      ofDigit[0][0] = {};
      ofDigit[0][1] = tables.one;
      for (auto& multiple : std::span(ofDigit).subspan(1)) {
        checkOpenSsl(
            EC_POINT_get_affine_coordinates(group_.get(), sum.get(), x_.get(), y_.get(), context_.get()),
            kAction);
        multiple[0] = shifted(x_.get(), kRadixBits, prime_);
        multiple[1] = shifted(y_.get(), kRadixBits, prime_);
        checkOpenSsl(EC_POINT_add(group_.get(), sum.get(), sum.get(), unit.get(), context_.get()), kAction);
      }
    }
  }

 private:
  static Words asWords(const BIGNUM* number) {
    Words words;
    BN_bn2lebinpad(number, reinterpret_cast<uint8_t*>(words.at), sizeof words);
    return words;
  }

  Words shifted(const BIGNUM* number, int bits, const BIGNUM* modulus) const {
    const BigNumber result(allocated(BN_new()));
    checkOpenSsl(BN_mod_lshift(result.get(), number, bits, modulus, context_.get()), kAction);
    return asWords(result.get());
  }

  CurveModulus modulusOf(const BIGNUM* modulus) const {
    const BigNumber exponent(allocated(BN_dup(modulus)));
    checkOpenSsl(BN_sub_word(exponent.get(), 2), kAction);
    return {asWords(modulus), shifted(BN_value_one(), 2 * kRadixBits, modulus), asWords(exponent.get())};
  }

  Owned<BN_CTX, BN_CTX_free> context_{allocated(BN_CTX_new())};
  Owned<EC_GROUP, EC_GROUP_free> group_{allocated(EC_GROUP_new_by_curve_name(NID_X9_62_prime256v1))};
  const BIGNUM* prime_ = EC_GROUP_get0_field(group_.get());
  BigNumber x_{allocated(BN_new())};
  BigNumber y_{allocated(BN_new())};
};

}  // namespace

void computeTables(VaultTables& tables) {
  CurveTables().compute(tables);
  tables.sha256 = kernel::makeTables();
  auto* forward = reinterpret_cast<uint8_t*>(tables.substitution[0]);
  auto* inverse = reinterpret_cast<uint8_t*>(tables.substitution[1]);
  for (uint32_t byte = 0; byte < 256; ++byte) {
    forward[byte] = static_cast<uint8_t>(tables.sha256.aes[byte] >> 8);
    inverse[forward[byte]] = static_cast<uint8_t>(byte);
  }
}

}  // namespace pxc::cuda::vault
