#include <CLI/CLI.hpp>

#include "apps/common/output_file.h"
#include "apps/common/program.h"
#include "bench/shield/suite.h"
#include "bench/suites.h"
#include "bench/vault/suite.h"
#include "bench/vulkan/suites.h"
#include "media/ffmpeg.h"

int main(int argc, char** argv) {
  return pxc::app::runProgram("pixelcrypt-bench", [&] {
    pxc::media::silenceLog();
    CLI::App arguments("Measures pixelcrypt through its public API, and checks each result.",
                       "pixelcrypt-bench");
    pxc::bench::Settings settings;
    std::vector<std::string> names;
    std::string jsonPath;
    arguments.add_option(
        "SUITE", names,
        fmt::format("{}, or one result's name; the first four if none", pxc::bench::suiteNames()));
    arguments.add_option("--json", jsonPath, "Write the results here, replacing any earlier ones")
        ->type_name("FILE");
    arguments
        .add_option("--size", settings.mebibytes,
                    "MiB for each cipher call; on a discrete GPU 2048, or 256 for gl; else 8")
        ->type_name("MIB")
        ->check(CLI::Range(1, 1 << 20));
    arguments
        .add_option("--warm-up", settings.warmUpSeconds, "Seconds of the same work before each measurement")
        ->type_name("SECONDS")
        ->check(CLI::Range(0.0, 600.0))
        ->capture_default_str();
    if (!pxc::app::parseArguments(arguments, argc, argv)) return;

    pxc::bench::Run run{pxc::bench::Selection(names), settings};
    std::optional<pxc::app::OutputFile> json;
    if (!jsonPath.empty()) json.emplace(pxc::app::OutputRequest{.path = jsonPath, .force = true});
    pxc::bench::measureCiphers(run, "cuda");
    pxc::bench::measureScatterVariants(run);
    pxc::bench::measureLeakage(run);
    pxc::bench::measureSizes(run);
    pxc::bench::measureCiphers(run, "vk");
    pxc::bench::measureFirstStart(run);
    pxc::bench::measureCiphers(run, "gl");
    pxc::bench::measureGlVariants(run);
    pxc::bench::measurePaperTables(run);
    pxc::bench::measureFrames(run);
    pxc::bench::measureVideo(run);
    pxc::bench::measureNvjpeg(run);
    pxc::bench::measureVulkanSuites(run);
    pxc::bench::measureAge(run, settings.mebibytes);
    pxc::bench::measureVault(run);
#ifdef PIXELCRYPT_SHIELD
    pxc::bench::measureShield(run);
#endif
    // The JSON is written before the names are checked, so that a mistyped name does not lose the other
    // results.
    if (json && run.hasResults()) {
      json->write(pxc::viewOf(run.json()));
      json->commit();
    }
    run.checkSelection();
  });
}
