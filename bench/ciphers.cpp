#include "api/handles.h"
#include "bench/limits.h"
#include "bench/suites.h"
#include "bench/workload.h"
#include "cuda/variants.h"

namespace pxc::bench {

void measureCiphers(Run& run, const char* backend) {
  if (!run.wantsAnyOf(backend)) return;
  const EngineHandle engine = run.open(backend, backend);
  if (!engine) return;
  Workload workload(run, engine.get(), run.sizeFor(engine.get()));
  const Result copy = run.once(fmt::format("{}/copy", backend), "GB/s", [&] { return workload.copyRate(); });
  Run::print(copy, {busRate(run, backend, true), busRate(run, backend, false)});

  const Backend& device = *engine->engine->backend;
  for (const Cipher& cipher : allCiphers()) {
    const std::string name = fmt::format("{}/{}", backend, cipher.name);
    // A keystream cipher with no tag does the same work in both directions.
    const bool decrypt = (cipher.authenticated || cipher.invertsAes()) &&
                         device.supports(cipher, Direction::Decrypt) && run.wants(name + "/decrypt");
    const bool encrypt =
        device.supports(cipher, Direction::Encrypt) && (run.wants(name) || (decrypt && cipher.authenticated));
    if (encrypt) {
      // CBC encryption of one message runs on a single thread, so it gets a smaller message.
      const double rate = cipher.mode == Mode::Cbc ? Workload(run, engine.get(), kMiB, 5).encryptRate(cipher)
                                                   : workload.encryptRate(cipher);
      run.report({name, rate, "GB/s"}, {openSslRate(run, cipher.name), copy});
    }
    if (!decrypt) continue;
    const double rate = cipher.authenticated ? workload.decryptRate() : workload.blockDecryptRate(cipher);
    const auto baseline = cipher.mode == Mode::Cbc ? openSslCbcDecryptionRate : openSslRate;
    run.report({name + "/decrypt", rate, "GB/s"}, {baseline(run, cipher.name), copy});
  }
  measureCallShapes(run, engine.get());
}

void measureScatterVariants(Run& run) {
  constexpr std::array kMainVariants = {"sg-hybrid",         "unsafe-t-table",       "sg-4-t-last",
                                        "sg-4-s-first-last", "sg-4-s-all",           "sg-4-t-all",
                                        "sg-hybrid-global",  "unsafe-t-table-global"};
  const Cipher& cipher = cipherNamed("aes-128-ecb");
  for (const cuda::AesVariant& variant : cuda::allVariants()) {
    const std::string name = fmt::format("cuda/{}/{}", cipher.name, variant.name);
    if (!(std::ranges::count(kMainVariants, variant.name) > 0 ? run.wants(name) : run.namesResult(name)))
      continue;
    const EngineHandle engine = run.open("cuda/" + variant.name, "cuda", variant.name.c_str());
    if (!engine) return;
    run.report({name, Workload(run, engine.get(), run.sizeFor(engine.get())).encryptRate(cipher), "GB/s"},
               {});
  }
}

void measureGlVariants(Run& run) {
  const Cipher& cipher = cipherNamed("aes-128-ctr");
  if (const char* name = "gl/aes-128-ctr/shader-es"; run.wants(name)) {
    if (const EngineHandle engine = run.open("gl/shader-es", "gl", "shader-es"))
      run.report({name, Workload(run, engine.get(), run.sizeFor(engine.get())).encryptRate(cipher), "GB/s"},
                 {});
  }
  // A driver may take seconds over a megabyte.
  if (const char* name = "gl/aes-128-ctr/fixed"; run.wants(name)) {
    if (const EngineHandle engine = run.open("gl/fixed", "gl", "fixed"))
      run.report({name, 1000 * Workload(run, engine.get(), 60 * kKiB, 3).encryptRate(cipher), "MB/s"}, {});
  }
}

}  // namespace pxc::bench
