#include <openssl/core_names.h>

#include "tests/vault/engine/emulated_warp.h"
#include "tests/vault/engine/jobs.h"
#include "vault/algorithms/algorithm.h"
#include "vault/algorithms/rsa.h"

namespace pxc::test {
namespace {

using vault::BigNumber;

class RsaKey {
 public:
  RsaKey(int pBits, int qBits, BN_ULONG exponent = 65537) {
    BN_set_word(e_.get(), exponent);
    const BigNumber dp = makePrime(p_, pBits);
    const BigNumber dq = makePrime(q_, qBits);
    BN_mul(n_.get(), p_.get(), q_.get(), scratch_.get());
    const BigNumber phi(BN_dup(n_.get()));
    BN_sub(phi.get(), phi.get(), p_.get());
    BN_sub(phi.get(), phi.get(), q_.get());
    BN_add_word(phi.get(), 1);
    const BigNumber d(BN_mod_inverse(nullptr, e_.get(), phi.get(), scratch_.get()));
    const BigNumber coefficient(BN_mod_inverse(nullptr, q_.get(), p_.get(), scratch_.get()));
    key = vault::rsaKeyFrom({{OSSL_PKEY_PARAM_RSA_N, n_.get()},
                             {OSSL_PKEY_PARAM_RSA_E, e_.get()},
                             {OSSL_PKEY_PARAM_RSA_D, d.get()},
                             {OSSL_PKEY_PARAM_RSA_FACTOR1, p_.get()},
                             {OSSL_PKEY_PARAM_RSA_FACTOR2, q_.get()},
                             {OSSL_PKEY_PARAM_RSA_EXPONENT1, dp.get()},
                             {OSSL_PKEY_PARAM_RSA_EXPONENT2, dq.get()},
                             {OSSL_PKEY_PARAM_RSA_COEFFICIENT1, coefficient.get()}});
    index = loadClearKey(key.get());
    size = 64 * divideUp(std::max(pBits, qBits), 256);
  }

  // Some have long runs of ones or zeros, through which carries must cross lanes.
  Bytes root(uint64_t number) const {
    const BigNumber x = numberFrom(randomBytes(size, number));
    const auto less = [&](const BIGNUM* from) { BN_sub(x.get(), from, BN_value_one()); };
    if (number < 2) BN_set_word(x.get(), number);
    if (number == 2) less(n_.get());
    if (number == 3) BN_copy(x.get(), p_.get());
    if (number == 4) less(q_.get());
    if (number == 5 || number == 6) BN_lshift(x.get(), BN_value_one(), BN_num_bits(n_.get()) - 1);
    if (number == 6) less(x.get());
    BN_nnmod(x.get(), x.get(), n_.get(), scratch_.get());
    return bigEndianOf(x.get(), size);
  }

  Bytes publicPower(ByteView root) const {
    const BigNumber x = numberFrom(root);
    BN_mod_exp(x.get(), x.get(), e_.get(), n_.get(), scratch_.get());
    return bigEndianOf(x.get(), size);
  }

  vault::OpenSslKey key;
  uint32_t index;
  size_t size;

 private:
  // Returns the private exponent.
  BigNumber makePrime(const BigNumber& prime, int bits) {
    for (;;) {
      BN_generate_prime_ex(prime.get(), bits, 0, nullptr, nullptr, nullptr);
      const BigNumber order(BN_dup(prime.get()));
      BN_sub_word(order.get(), 1);
      if (BigNumber inverse{BN_mod_inverse(nullptr, e_.get(), order.get(), scratch_.get())}) return inverse;
    }
  }

  vault::BigNumberScratch scratch_{BN_CTX_new()};
  BigNumber e_{BN_new()};
  BigNumber p_{BN_new()};
  BigNumber q_{BN_new()};
  BigNumber n_{BN_new()};
};

// The items use the keys in rotation.
void checkRoots(VaultOperation operation, const std::vector<const RsaKey*>& keys, size_t count) {
  std::vector<Work> works;
  std::vector<Bytes> roots;
  for (size_t i = 0; i < count; ++i) {
    const RsaKey& key = *keys[i % keys.size()];
    works.push_back({key.index, key.publicPower(roots.emplace_back(key.root(i / keys.size())))});
  }
  works = runAll(operation, works);
  for (size_t i = 0; i < count; ++i) {
    INFO("item ", i);
    REQUIRE(works[i].status == ItemStatus::Done);
    REQUIRE(works[i].bytes == roots[i]);
  }
}

}  // namespace

TEST_SUITE_BEGIN("vault/engine/rsa");

TEST_CASE("RSA undoes OpenSSL's public power, at each number of chunks and with unequal primes") {
  for (const auto& [pBits, qBits] : {std::pair{512, 512},
                                     {513, 512},
                                     {1024, 1024},
                                     {700, 1100},
                                     {1100, 700},
                                     {1536, 1536},
                                     {1700, 1700},
                                     {2048, 2048}}) {
    const std::string primes = fmt::format("primes of {} and {} bits", pBits, qBits);
    INFO(primes);
    const RsaKey key(pBits, qBits);
    checkRoots(VaultOperation::RsaSign, {&key}, byEngine(2000, 12, 9));
    // So few items run on doubled lane groups.
    checkRoots(VaultOperation::RsaSign, {&key}, byEngine(8, 1, pBits + qBits <= 2048 ? 7 : 3));
  }
}

TEST_CASE("an RSA job has a key, a size and a public exponent for each item") {
  const RsaKey three(512, 512, 3);
  const RsaKey largest(512, 512, 0xffffffff);
  const RsaKey usual(512, 512);
  const RsaKey longer(600, 600, 17);
  checkRoots(VaultOperation::RsaDecrypt, {&three, &largest, &usual}, byEngine(3000, 30, 30));
  checkRoots(VaultOperation::RsaSign, {&three, &usual, &longer}, byEngine(3000, 30, 6));
}

TEST_SUITE_END();

// OpenSSL would correct the result instead.
TEST_CASE("a wrong RSA result is withheld, and its neighbours are not" *
          doctest::test_suite("vault/engine/rsa:checks")) {
  const RsaKey key(512, 512);
  const Bytes input = key.publicPower(key.root(9));
  for (const size_t spoilt :
       {offsetof(RsaShare, exponent), sizeof(RsaShare) + offsetof(RsaShare, coefficient),
        3 * sizeof(RsaShare) + offsetof(RsaShare, exponent), offsetof(RsaShare, prime)}) {
    vault::ClearKey clear = vault::clearKeyOf(key.key.get());
    clear.material.bytes()[spoilt] ^= 1;
    const auto works =
        runAll(VaultOperation::RsaSign, {{key.index, input},
                                         {loadClearKey(clear.binding, clear.material.view()), input},
                                         {key.index, input}});
    CHECK((works[1].status == ItemStatus::Faulty && works[1].bytes == input));
    CHECK((works[0].bytes == key.root(9) && works[2].bytes == key.root(9)));
  }
}

TEST_CASE("no single fault in RSA's arithmetic releases a wrong result" *
          doctest::test_suite("vault/engine/rsa:faults")) {
  const RsaKey key(512, 512);
  const std::vector<Work> works(4, {key.index, key.publicPower(key.root(9))});
  multipliesUntilFault = UINT64_MAX;
  runAll(VaultOperation::RsaSign, works);
  const uint64_t total = UINT64_MAX - multipliesUntilFault;
  size_t withheld = 0;
  // The input's reduction comes first, and the recombination and the check last.
  for (const uint64_t at :
       {total / 2000, total / 500, total / 300, total / 2, total - total / 20, total - total / 22,
        total - total / 24, total - total / 26, total - total / 28, total - total / 100}) {
    multipliesUntilFault = at;
    for (const Work& work : runAll(VaultOperation::RsaSign, works)) {
      withheld += work.status == ItemStatus::Faulty ? 1 : 0;
      CHECK(work.bytes == (work.status == ItemStatus::Faulty ? works[0].bytes : key.root(9)));
    }
  }
  CHECK(withheld >= 5);
}

}  // namespace pxc::test
