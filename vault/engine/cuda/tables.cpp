#include "vault/engine/cuda/tables.h"

#include <openssl/ec.h>
#include <openssl/obj_mac.h>

#include "age/stanzas.h"
#include "base/host_crypto.h"
#include "base/owned.h"
#include "engine/kernels/tables.h"

namespace pxc::cuda::vault {
namespace {

using BigNumber = Owned<BIGNUM, BN_free>;
using Scratch = Owned<BN_CTX, BN_CTX_free>;

constexpr const char* kAction = "compute the kernel's tables";

BigNumber numberOf(BN_ULONG value, int shift = 0) {
  BigNumber number(allocated(BN_new()));
  checkOpenSsl(BN_set_word(number.get(), value), kAction);
  checkOpenSsl(BN_lshift(number.get(), number.get(), shift), kAction);
  return number;
}

template <int N>
class HostField {
 public:
  explicit HostField(const BIGNUM* prime) : prime_(allocated(BN_dup(prime))) {}

  BigNumber plus(const BigNumber& a, const BigNumber& b) const { return result(BN_mod_add, a, b); }
  BigNumber minus(const BigNumber& a, const BigNumber& b) const { return result(BN_mod_sub, a, b); }
  BigNumber times(const BigNumber& a, const BigNumber& b) const { return result(BN_mod_mul, a, b); }
  BigNumber over(const BigNumber& a, const BigNumber& b) const {
    return times(a, BigNumber(allocated(BN_mod_inverse(nullptr, b.get(), prime_.get(), scratch_.get()))));
  }
  BigNumber evenRoot(const BigNumber& a) const {
    BigNumber root(allocated(BN_mod_sqrt(nullptr, a.get(), prime_.get(), scratch_.get())));
    return BN_is_odd(root.get()) == 1 ? minus(prime_, root) : std::move(root);
  }

  WordArray<N> inMontgomeryForm(const BigNumber& x) const { return wordsOf(times(x, radix_)); }

  PrimeTables<N> tables() const {
    const WordArray<N> value = wordsOf(prime_);
    // An odd number is its own inverse modulo 8, and each of Newton's steps doubles the correct bits.
    uint32_t inverse = value.at[0];
    for (int step = 0; step < 4; ++step) inverse *= 2 - value.at[0] * inverse;
    return {value, inMontgomeryForm(numberOf(1)), inMontgomeryForm(radix_),
            wordsOf(minus(prime_, numberOf(2))), 0 - inverse};
  }

 private:
  static WordArray<N> wordsOf(const BigNumber& number) {
    WordArray<N> words;
    BN_bn2lebinpad(number.get(), reinterpret_cast<uint8_t*>(words.at), sizeof words);
    return words;
  }

  BigNumber result(decltype(&BN_mod_mul) operation, const BigNumber& a, const BigNumber& b) const {
    BigNumber number = numberOf(0);
    checkOpenSsl(operation(number.get(), a.get(), b.get(), prime_.get(), scratch_.get()), kAction);
    return number;
  }

  BigNumber prime_;
  BigNumber radix_ = numberOf(1, 32 * N);
  Scratch scratch_{allocated(BN_CTX_new())};
};

struct AffinePoint {
  BigNumber x;
  BigNumber y;

  AffinePoint copy() const {
    return {BigNumber(allocated(BN_dup(x.get()))), BigNumber(allocated(BN_dup(y.get())))};
  }
};

template <int N, typename Add>
void computeMultiples(CurveTables<N>& tables, const HostField<N>& field, AffinePoint sum, const Add& add) {
  for (auto& ofDigit : tables.multiples) {
    const AffinePoint unit = sum.copy();
    ofDigit[0][0] = {};
    ofDigit[0][1] = tables.field.one;
    for (auto& multiple : std::span(ofDigit).subspan(1)) {
      multiple[0] = field.inMontgomeryForm(sum.x);
      multiple[1] = field.inMontgomeryForm(sum.y);
      sum = add(sum, unit);
    }
  }
}

template <int N>
void computeWeierstrass(CurveTables<N>& tables, int curve) {
  const Owned<EC_GROUP, EC_GROUP_free> group(allocated(EC_GROUP_new_by_curve_name(curve)));
  const HostField<N> field(EC_GROUP_get0_field(group.get()));
  const BigNumber b = numberOf(0);
  AffinePoint generator{numberOf(0), numberOf(0)};
  checkOpenSsl(EC_GROUP_get_curve(group.get(), nullptr, nullptr, b.get(), nullptr), kAction);
  checkOpenSsl(EC_POINT_get_affine_coordinates(group.get(), EC_GROUP_get0_generator(group.get()),
                                               generator.x.get(), generator.y.get(), nullptr),
               kAction);
  tables.field = field.tables();
  tables.order = HostField<N>(EC_GROUP_get0_order(group.get())).tables();
  tables.coefficient = field.inMontgomeryForm(b);
  computeMultiples(tables, field, std::move(generator), [&](const AffinePoint& p, const AffinePoint& q) {
    const BigNumber slope =
        BN_cmp(p.x.get(), q.x.get()) == 0
            ? field.over(field.times(numberOf(3), field.minus(field.times(p.x, p.x), numberOf(1))),
                         field.plus(p.y, p.y))
            : field.over(field.minus(q.y, p.y), field.minus(q.x, p.x));
    BigNumber x = field.minus(field.times(slope, slope), field.plus(p.x, q.x));
    BigNumber y = field.minus(field.times(slope, field.minus(p.x, x)), p.y);
    return AffinePoint{std::move(x), std::move(y)};
  });
}

// The constants are those of RFC 8032, section 5.1.
void computeEd25519(CurveTables<8>& tables) {
  const BigNumber prime = numberOf(1, 255);
  checkOpenSsl(BN_sub_word(prime.get(), 19), kAction);
  const HostField<8> field(prime.get());
  BigNumber excess = numberOf(0);
  BIGNUM* parsed = excess.get();
  checkOpenSsl(BN_dec2bn(&parsed, "27742317777372353535851937790883648493") > 0 ? 1 : 0, kAction);
  const BigNumber one = numberOf(1);
  const BigNumber d = field.over(field.minus(prime, numberOf(121665)), numberOf(121666));
  BigNumber y = field.over(numberOf(4), numberOf(5));
  const BigNumber yy = field.times(y, y);
  BigNumber x = field.evenRoot(field.over(field.minus(yy, one), field.plus(field.times(d, yy), one)));

  tables.field = field.tables();
  tables.order = HostField<8>(field.plus(numberOf(1, 252), excess).get()).tables();
  tables.coefficient = field.inMontgomeryForm(field.plus(d, d));
  computeMultiples(
      tables, field, {std::move(x), std::move(y)}, [&](const AffinePoint& p, const AffinePoint& q) {
        const BigNumber xs = field.times(p.x, q.x);
        const BigNumber ys = field.times(p.y, q.y);
        const BigNumber twist = field.times(d, field.times(xs, ys));
        return AffinePoint{
            field.over(field.plus(field.times(p.x, q.y), field.times(p.y, q.x)), field.plus(one, twist)),
            field.over(field.plus(ys, xs), field.minus(one, twist))};
      });
}

// The first 64 bits after the point of a square or cube root, found a bit at a time.
uint64_t rootFraction(uint32_t number, int degree) {
  const Scratch scratch(allocated(BN_CTX_new()));
  const BigNumber scaled = numberOf(number, 64 * degree);
  const BigNumber exponent = numberOf(degree);
  const BigNumber root = numberOf(0);
  const BigNumber power = numberOf(0);
  for (int bit = 68; bit >= 0; --bit) {
    checkOpenSsl(BN_set_bit(root.get(), bit), kAction);
    checkOpenSsl(BN_exp(power.get(), root.get(), exponent.get(), scratch.get()), kAction);
    if (BN_cmp(power.get(), scaled.get()) > 0) BN_clear_bit(root.get(), bit);
  }
  BN_mask_bits(root.get(), 64);
  return BN_get_word(root.get());
}

void computeSha512(Sha512Tables& tables) {
  for (uint32_t number = 2, found = 0; found < std::size(tables.rounds); ++number) {
    if (!kernel::definitions::isPrime(number)) continue;
    if (found < std::size(tables.start)) tables.start[found] = rootFraction(number, 2);
    tables.rounds[found++] = rootFraction(number, 3);
  }
}

}  // namespace

void computeTables(VaultTables& tables) {
  computeWeierstrass(tables.p256, NID_X9_62_prime256v1);
  computeWeierstrass(tables.p384, NID_secp384r1);
  computeEd25519(tables.ed25519);
  computeSha512(tables.sha512);
  tables.sha256 = kernel::makeTables();
  auto* forward = reinterpret_cast<uint8_t*>(tables.substitution[0]);
  auto* inverse = reinterpret_cast<uint8_t*>(tables.substitution[1]);
  for (uint32_t byte = 0; byte < 256; ++byte) {
    forward[byte] = static_cast<uint8_t>(tables.sha256.aes[byte] >> 8);
    inverse[forward[byte]] = static_cast<uint8_t>(byte);
  }

  constexpr std::string_view kInfo = age::X25519Stanza::kInfo;
  static_assert(kInfo.size() + 2 <= sizeof tables.stanzaInfo);
  tables.stanzaInfo = {};
  uint8_t* end = std::ranges::copy(kInfo, reinterpret_cast<uint8_t*>(tables.stanzaInfo.at)).out;
  end[0] = 1;
  end[1] = 0x80;
  tables.stanzaInfoSize = kInfo.size() + 1;
}

}  // namespace pxc::cuda::vault
