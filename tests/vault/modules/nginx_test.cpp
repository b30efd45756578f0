#include "tests/vault/modules/nginx.h"

#include "tests/vault/modules/tls_client.h"

namespace pxc::test {
namespace {

struct Offer {
  size_t site;
  int version;
  const char* algorithms;
  int signatureType;
};

constexpr auto kOffers = std::to_array<Offer>({{0, TLS1_2_VERSION, "RSA+SHA256", EVP_PKEY_RSA},
                                               {0, TLS1_2_VERSION, "rsa_pss_rsae_sha512", EVP_PKEY_RSA_PSS},
                                               {0, TLS1_3_VERSION, nullptr, EVP_PKEY_RSA_PSS},
                                               {1, TLS1_2_VERSION, "ECDSA+SHA384", EVP_PKEY_EC},
                                               {1, TLS1_3_VERSION, nullptr, EVP_PKEY_EC},
                                               {2, TLS1_3_VERSION, nullptr, EVP_PKEY_RSA_PSS}});
constexpr size_t kSiteWithFileKey = 3;

Exchange visit(const VaultWithKeys& vault, const Site& site, int version, const char* algorithms = nullptr) {
  return TlsClient(vault.path(site.certificate), version, algorithms).get(site.port);
}

void checkEveryOffer(const VaultWithKeys& vault, const Nginx& nginx, const char* configuration) {
  for (const Offer& offer : kOffers) {
    // Enough to reach both workers, almost always.
    for (int round = 0; round < 4; ++round) {
      const Exchange exchange = visit(vault, nginx.sites()[offer.site], offer.version, offer.algorithms);
      REQUIRE_MESSAGE(exchange.failure.empty(), exchange.failure, "\n", nginx.log());
      CHECK(exchange.version == offer.version);
      CHECK(exchange.signatureType == offer.signatureType);
      CHECK(exchange.answer.ends_with(configuration));
    }
  }
}

void checkOnlyTheFileKeyWorks(const VaultWithKeys& vault, const Nginx& nginx) {
  for (const Offer& offer : kOffers)
    CHECK(visit(vault, nginx.sites()[offer.site], offer.version).failure == "tlsv1 alert internal error");
  CHECK(visit(vault, nginx.sites()[kSiteWithFileKey], TLS1_3_VERSION).failure.empty());
  CHECK_MESSAGE(nginx.log().find("cannot use the vault key") != std::string::npos, nginx.log());
}

std::string userOfWorker(const VaultWithKeys& vault, const Nginx& nginx) {
  const std::string answer = visit(vault, nginx.sites()[0], TLS1_3_VERSION).answer;
  const std::string_view before = "worker ";
  const int worker = std::stoi(answer.substr(answer.find(before) + before.size()));
  return vault.must(fmt::format("id -nu $(awk '/^Uid:/ {{ print $3 }}' /proc/{}/status)", worker)).output;
}

}  // namespace

TEST_SUITE_BEGIN("vault/modules/nginx");

TEST_CASE_FIXTURE(VaultForNginx,
                  "nginx serves TLS with vault keys, across a reload and a restart of the daemon") {
  addKey("pss", kRsaPss);
  configureProvider(ProviderOrder::OursFirst);
  must("cat ec.crt ec.ref >ec.both && mv ec.key in-a-file.key && rm rsa.key pss.key");
  Nginx nginx(
      *this,
      {{"rsa.crt", "rsa.ref"}, {"ec.both", "ec.both"}, {"pss.crt", "pss.ref"}, {"ec.crt", "in-a-file.key"}},
      2);
  const std::string eachKey = "set -e; for name in rsa ec pss; do pixelcrypt-vault {} --name $name; done";

  if (runsAsRoot()) {
    checkOnlyTheFileKeyWorks(*this, nginx);
    must(fmt::format(fmt::runtime(eachKey), fmt::format("grant --user {}", kWorkerUser)));
  }
  checkEveryOffer(*this, nginx, "configuration 1");
  if (runsAsRoot()) CHECK(userOfWorker(*this, nginx) == fmt::format("{}\n", kWorkerUser));

  nginx.reload();
  checkEveryOffer(*this, nginx, "configuration 2");

  restartDaemon();
  checkEveryOffer(*this, nginx, "configuration 2");
  CHECK_MESSAGE(nginx.log().find("[alert]") == std::string::npos, nginx.log());

  const std::string check = withProvider("nginx -t -e stderr -p $PWD -c $PWD/wrong.conf");
  must(
      "sed s/rsa.crt/other.crt/ nginx.conf >wrong.conf && "
      "openssl req -x509 -config /dev/null -newkey rsa:2048 -noenc -keyout other.key -subj /CN=other -out "
      "other.crt");
  mustFail(check, 1, "key values mismatch");

  must(fmt::format(fmt::runtime(eachKey), "delete"));
  checkOnlyTheFileKeyWorks(*this, nginx);
}

TEST_SUITE_END();

}  // namespace pxc::test
