#include "bench/vault/async_signer.h"

#include <openssl/store.h>
#include <sys/epoll.h>

#include <array>

#include "apps/common/library_path.h"
#include "base/host_crypto.h"

namespace pxc::bench {
namespace {

// Each job in flight has a descriptor, and the usual limit on those is 1,024.
constexpr size_t kJobsInFlight = 512;

struct SigningJob {
  EVP_PKEY_CTX* signer;
  pxc_vault_message* message;
};

int signInJob(void* argument) {
  const auto [signer, message] = *static_cast<const SigningJob*>(argument);
  return EVP_PKEY_sign(signer, message->output, &message->output_size, message->input, message->input_size);
}

vault::OpenSslKey loadKey(OSSL_LIB_CTX* library, const std::string& name) {
  const Owned<OSSL_STORE_CTX, OSSL_STORE_close> store(OSSL_STORE_open_ex(
      ("pixelcrypt:" + name).c_str(), library, nullptr, nullptr, nullptr, nullptr, nullptr, nullptr));
  const Owned<OSSL_STORE_INFO, OSSL_STORE_INFO_free> found(store ? OSSL_STORE_load(store.get()) : nullptr);
  checkOpenSsl(found ? 1 : 0, "load a key through the provider");
  return vault::OpenSslKey(OSSL_STORE_INFO_get1_PKEY(found.get()));
}

}  // namespace

AsyncSigner::AsyncSigner(const DaemonProcess& daemon, std::span<const std::string> keyNames)
    : lanes_(kJobsInFlight), poller_(epoll_create1(EPOLL_CLOEXEC), "a poll set") {
  // NOLINTNEXTLINE(concurrency-mt-unsafe): no other thread reads the environment
  setenv("PIXELCRYPT_VAULT_SOCKET", daemon.socket().c_str(), 1);
  usual_.reset(OSSL_PROVIDER_load(library_.get(), "default"));
  ours_.reset(OSSL_PROVIDER_load(library_.get(), app::libraryPath("ossl-modules/pixelcrypt.so").c_str()));
  checkOpenSsl(usual_ && ours_ ? 1 : 0, "load the provider");
  for (const std::string& name : keyNames) {
    const vault::OpenSslKey key = loadKey(library_.get(), name);
    for (Lane& lane : lanes_) {
      EVP_PKEY_CTX* signer =
          lane.signers.emplace_back(EVP_PKEY_CTX_new_from_pkey(library_.get(), key.get(), nullptr)).get();
      checkOpenSsl(EVP_PKEY_sign_init(signer), "use a key");
      checkOpenSsl(EVP_PKEY_CTX_set_signature_md(signer, EVP_sha256()), "choose a hash");
    }
  }
}

// Starts a job, or resumes the lane's. Returns true if it has finished.
bool AsyncSigner::run(Lane& lane, pxc_vault_message* message, size_t number) {
  SigningJob job{lane.signers[number % lane.signers.size()].get(), message};
  int result = 0;
  const int state = ASYNC_start_job(&lane.job, lane.waiting.get(), &result, signInJob, &job, sizeof job);
  if (state != ASYNC_PAUSE) {
    checkOpenSsl(state == ASYNC_FINISH ? result : 0, "sign in an async job");
    return true;
  }
  OSSL_ASYNC_FD added = OSSL_BAD_ASYNC_FD;
  size_t additions = 0;
  size_t removals = 0;
  ASYNC_WAIT_CTX_get_changed_fds(lane.waiting.get(), &added, &additions, nullptr, &removals);
  epoll_event event{EPOLLIN, {.ptr = &lane}};
  if (additions == 1 && epoll_ctl(poller_.descriptor(), EPOLL_CTL_ADD, added, &event) != 0)
    failSystem("watch", "an async job");
  return false;
}

void AsyncSigner::sign(std::span<pxc_vault_message> messages) {
  size_t started = 0;
  size_t finished = 0;
  const auto startNext = [&](Lane& lane) {
    for (bool isFree = true; isFree && started < messages.size(); ++started) {
      isFree = run(lane, &messages[started], started);
      finished += isFree ? 1 : 0;
    }
  };
  for (Lane& lane : lanes_) startNext(lane);
  while (finished < messages.size()) {
    std::array<epoll_event, kJobsInFlight> events{};
    const int count = epoll_wait(poller_.descriptor(), events.data(), kJobsInFlight, -1);
    if (count < 0 && errno != EINTR) failSystem("wait for", "async jobs");
    for (const epoll_event& event : std::span(events).first(std::max(count, 0))) {
      Lane& lane = *static_cast<Lane*>(event.data.ptr);
      if (!run(lane, nullptr, 0)) continue;
      ++finished;
      startNext(lane);
    }
  }
}

}  // namespace pxc::bench
