#include "apps/common/options.h"
#include "apps/common/program.h"
#include "apps/common/terminal.h"
#include "apps/pixelcrypt/commands.h"
#include "apps/pixelcrypt/player/play.h"
#include "media/ffmpeg.h"

extern "C" {
#include <libavutil/parseutils.h>
}

namespace pxc::app {
namespace {

constexpr const char* kPlayerKeys = R"(Keys:
  Space              pause            Up, Down, wheel  volume
  Left, Right        seek 5 seconds   M                mute
  Page Up, Page Down seek a minute    F, double click  fullscreen
  Home               to the start     Q, Escape        quit
  [ and ]            chapters         A, S             audio, subtitles
  . and ,            step one frame   Click or drag the bar to seek.)";

void addTitle(CLI::App& command, std::vector<std::string>& inputs) {
  command
      .add_option(
          "FILE", inputs,
          "A sealed file, an encrypted MP4 or WebM, or a DASH or HLS manifest; its http(s) URL; or - for "
          "standard input. Several files are the tracks or segments of one title")
      ->type_name("FILE|URL")
      ->required();
}

CLI::Option* addKey(CLI::App& command, std::string& key,
                    const char* description = "The key file; 'pixelcrypt keygen' makes one") {
  return command.add_option("--key", key, description)->type_name("KEYFILE")->required();
}

void addKeyOrIdentity(CLI::App& command, std::string& key) {
  addKey(command, key,
         "The key file, or a recipient's age identity file, either of which 'pixelcrypt keygen' makes; or "
         "pixelcrypt:NAME, for an identity in the vault");
}

void addSealedOutput(CLI::App& command, Files& files) {
  command.add_option("-o,--output", files.output, "The sealed file to write, or - for standard output")
      ->type_name("SEALED")
      ->required();
}

void addForce(CLI::App& command, bool& force) {
  command.add_flag("--force", force, "Replace an output that exists");
}

void addSalvage(CLI::App& command, bool& salvage) {
  command.add_flag("--salvage", salvage, "Keep the intact part of an input that is damaged or cut off");
}

// The player's title shows times as m:ss, so that form is taken too.
std::string convertToSeconds(std::string& text) {
  int64_t microseconds = 0;
  if (text.find(':') != std::string::npos && av_parse_time(&microseconds, text.c_str(), 1) >= 0)
    text = fmt::format("{}e-6", microseconds);
  return CLI::Number(text).empty() ? ""
                                   : "give seconds, such as 90 or 1.5, or a time, such as 1:30 or 1:02:03";
}

void addDevices(CLI::App& program) {
  CLI::App* command =
      program.add_subcommand("devices", "List and test each GPU and its ciphers, and say which is chosen");
  const CLI::Option* json = command->add_flag("--json")->description("Print JSON");
  command->callback([json] { listDevices(json->count() > 0); });
}

void addKeygen(CLI::App& program, Files& files, size_t& bits) {
  CLI::App* command =
      program.add_subcommand("keygen", "Make a key file with a new random key, or an age identity");
  command->add_option("-o,--output", files.output, "The new file; an existing one is never replaced")
      ->type_name("KEYFILE")
      ->required();
  CLI::Option* identity =
      command->add_flag("--identity")->description("Make an age identity, and print its public key");
  command->add_option("--bits", bits, "The key's size; a cipher needs its own, and XTS twice that")
      ->type_name("BITS")
      ->check(CLI::IsMember({128, 192, 256, 512}))
      ->capture_default_str()
      ->excludes(identity);
  command->callback([&, identity] {
    if (identity->count() > 0) return generateIdentity(files.output);
    generateKey(files.output, bits);
  });
}

// Each use of the option takes one value, so that the input can follow it.
CLI::Option* addRepeatable(CLI::App& command, const char* names, std::vector<std::string>& values,
                           const char* type, const char* description) {
  return command.add_option(names, values, description)->type_name(type)->allow_extra_args(false);
}

void addRecipients(CLI::App& command, RecipientOptions& options) {
  addRepeatable(command, "-r,--recipient", options.recipients, "RECIPIENT",
                "A public key, age1...; may be repeated");
  addRepeatable(command, "-R,--recipients-file", options.recipientsFiles, "FILE",
                "A file with a public key on each line, or - for standard input; may be repeated");
}

void addAgeFiles(CLI::App& command, AgeOptions& options) {
  command.add_option("IN", options.input, "The file to read; standard input unless told")->type_name("FILE");
  command.add_option("-o,--output", options.output, "The file to write; standard output unless told")
      ->type_name("FILE");
  command.add_flag("--force", options.force, "Replace an output that exists");
}

void addEncrypt(CLI::App& program, AgeOptions& options) {
  CLI::App* command =
      program.add_subcommand("encrypt", "Encrypt a file to public keys or a passphrase, in age's format");
  addRecipients(*command, options);
  addRepeatable(*command, "-i,--identity", options.identityFiles, "FILE",
                "Encrypt to the public keys of this identity file, or of pixelcrypt:NAME; may be repeated");
  command
      ->add_flag("-p,--passphrase", options.usesPassphrase,
                 "Use a passphrase instead, which is asked for on the terminal")
      ->excludes("-r", "-R", "-i");
  command->add_flag("-a,--armor", options.armour, "Write text, in ASCII armour");
  addAgeFiles(*command, options);
  command->callback([&] { encryptFile(options); });
}

void addDecrypt(CLI::App& program, AgeOptions& options) {
  CLI::App* command =
      program.add_subcommand("decrypt", "Decrypt an age file, with an identity or its passphrase");
  addRepeatable(
      *command, "-i,--identity", options.identityFiles, "FILE",
      "An identity file, - for standard input, or pixelcrypt:NAME for one in the vault; may be repeated");
  addAgeFiles(*command, options);
  command->callback([&] { decryptFile(options); });
}

void addCipher(CLI::App& program, CipherOptions& options) {
  CLI::App* command =
      program.add_subcommand("cipher", "Encrypt or decrypt a file, byte for byte as OpenSSL does");
  command->add_option("DIRECTION", options.direction, "Whether to encrypt or decrypt")
      ->type_name("WORD")
      ->check(CLI::IsMember({"encrypt", "decrypt"}))
      ->required();
  command->add_option("IN", options.files.input, "The file to read, or - for standard input")
      ->type_name("FILE")
      ->required();
  command
      ->add_option("OUT", options.files.output,
                   "The file to write, or - for standard output; a tag follows its ciphertext")
      ->type_name("FILE")
      ->required();
  command
      ->add_option("--cipher", options.cipher,
                   "The cipher, such as aes-128-gcm; 'pixelcrypt devices' lists them")
      ->type_name("NAME")
      ->required();
  addKey(*command, options.files.key);
  addForce(*command, options.files.force);
  command
      ->add_option("--iv", options.iv,
                   "The IV: 12 bytes for GCM and ChaCha20-Poly1305, none for ECB, else 16. "
                   "Never use one twice with a key, and keep it for decrypting")
      ->type_name("HEX");
  command
      ->add_option("--aad", options.aad, "Associated data, which the tag covers but the output does not hold")
      ->type_name("HEX");
  command->add_flag("--no-pad", options.noPadding, "ECB and CBC take whole blocks, with no PKCS#7 padding");
  command
      ->add_option("--sector-size", options.sectorSize,
                   "The size of XTS's sectors, from 16 bytes to 1 MiB; 4096 unless told")
      ->type_name("BYTES")
      ->transform(wholeNumber(16, 1 << 20));
  command->add_option("--backend", options.backend, "Where the work is done: auto, cuda, vk, gl or cpu")
      ->type_name("NAME")
      ->capture_default_str();
  command
      ->add_option("--variant", options.variant,
                   "The backend's way of working, such as shader or fixed for gl")
      ->type_name("NAME");
  command->callback([&] { runCipher(options); });
}

void addPack(CLI::App& program, PackOptions& options) {
  CLI::App* command = program.add_subcommand("pack", "Seal a video: encrypt and authenticate it for play");
  command
      ->add_option("VIDEO", options.files.input,
                   "Any video that FFmpeg reads, its http(s) URL, or - for standard input")
      ->type_name("FILE|URL")
      ->required();
  addSealedOutput(*command, options.files);
  addRecipients(*command, options);
  const CLI::Option* key = addKey(*command, options.files.key)->required(false)->excludes("-r", "-R");
  addForce(*command, options.files.force);
  command
      ->add_option(
          "--codec", options.codec,
          "auto, the default, keeps every track as it is, and adds pictures that play protected if the "
          "source's do not; copy adds none; jpeg replaces them, and is protected on any discrete GPU")
      ->type_name("NAME")
      ->check(CLI::IsMember({"auto", "copy", "jpeg"}));
  command
      ->add_option("--quality", options.quality,
                   fmt::format("JPEG quality, from 1 to 100; {} unless told. It implies --codec jpeg",
                               frames::kDefaultQuality))
      ->type_name("N")
      ->transform(wholeNumber(1, 100));
  addSalvage(*command, options.salvage);
  command->callback([&, key] {
    if (key->count() == 0 && !options.hasRecipients())
      fail(PXC_ERROR_ARGUMENT, "say who may open it, with --key, -r or -R; 'pixelcrypt keygen' makes keys");
    pack(options);
  });
}

void addShare(CLI::App& program, SealingOptions& options) {
  CLI::App* command = program.add_subcommand(
      "share", "Copy a sealed video for other recipients, in place of any that it has");
  command->add_option("FILE", options.files.input, "A sealed file, its http(s) URL, or - for standard input")
      ->type_name("FILE|URL")
      ->required();
  addSealedOutput(*command, options.files);
  addKeyOrIdentity(*command, options.files.key);
  addRecipients(*command, options);
  addForce(*command, options.files.force);
  command->callback([&] { share(options); });
}

void addPlay(CLI::App& program, PlayOptions& options) {
  CLI::App* command = program.add_subcommand(
      "play", "Play a sealed or encrypted video, decrypting and decoding it in the GPU");
  addTitle(*command, options.files.inputs);
  addKeyOrIdentity(*command, options.files.key);
  command->add_option("--start", options.startSeconds, "Where to start, such as 90 or 1:30")
      ->type_name("SECONDS")
      ->transform(CLI::Validator(convertToSeconds, ""));
  command->add_option("--frames", options.frames, "Stop after this many pictures")
      ->type_name("N")
      ->transform(wholeNumber(1));
  command->add_option("--audio", options.audio, "The audio track, counting from 1; 0 is none")
      ->type_name("N")
      ->transform(wholeNumber(0, INT32_MAX));
  command->add_option("--subtitle", options.subtitle, "The subtitle track, counting from 1; 0 is none")
      ->type_name("N")
      ->transform(wholeNumber(0, INT32_MAX));
  command->add_flag("--paused", options.paused, "Wait on the first picture; with --headless, until Enter");
  command->add_flag("--headless", options.headless,
                    "Run as fast as it can, with no window or audio; this verifies a sealed file");
  addAllowUnprotected(*command, options.allowUnprotected);
  addDump(*command, options.files.output, options.files.force);
  command->footer(kPlayerKeys);
  command->callback([&] { play(options); });
}

void addUnpack(CLI::App& program, UnpackOptions& options) {
  TitleFiles& files = options.files;
  CLI::App* command =
      program.add_subcommand("unpack", "Turn a sealed or encrypted video into an ordinary one");
  addTitle(*command, files.inputs);
  command
      ->add_option("-o,--output", files.output,
                   "The video to write, ending as the source did or in .mkv, .mp4 or .mov; - is Matroska on "
                   "standard output")
      ->type_name("CLEAR")
      ->required();
  addKeyOrIdentity(*command, files.key);
  addForce(*command, files.force);
  addSalvage(*command, options.salvage);
  command->callback([&] { unpack(options); });
}

void addInfo(CLI::App& program, std::vector<std::string>& inputs) {
  CLI::App* command = program.add_subcommand("info", "Describe a sealed or encrypted video, without its key");
  addTitle(*command, inputs);
  const CLI::Option* json = command->add_flag("--json")->description("Print JSON");
  command->callback([&inputs, json] { printInfo(inputs, json->count() > 0); });
}

void addPixels(CLI::App& program, std::optional<std::string>& image) {
  CLI::App* command =
      program.add_subcommand("pixels", "Watch AES run as OpenGL pixel operations, and decrypt an image");
  command->add_option("IMAGE", image, "Any image that FFmpeg reads; a drawn one if none")->type_name("FILE");
  command->footer("Keys: Space pauses, Left and Right step, Home starts again, and Q quits.");
  command->callback([&] { showPixels(image); });
}

void run(int argc, char** argv) {
  CLI::App program("Cryptography inside the GPU, so that keys and plaintext stay out of host memory.",
                   "pixelcrypt");
  program.require_subcommand(1);
  media::silenceLog();
  Files files;
  size_t bits = 128;
  AgeOptions age;
  CipherOptions cipher;
  PackOptions packing;
  SealingOptions sharing;
  PlayOptions playing;
  UnpackOptions unpacking;
  std::vector<std::string> described;
  std::optional<std::string> image;
  addDevices(program);
  addKeygen(program, files, bits);
  addEncrypt(program, age);
  addDecrypt(program, age);
  addCipher(program, cipher);
  addPack(program, packing);
  addShare(program, sharing);
  addPlay(program, playing);
  addUnpack(program, unpacking);
  addInfo(program, described);
  addPixels(program, image);
  parseArguments(program, argc, argv);
}

}  // namespace
}  // namespace pxc::app

int main(int argc, char** argv) {
  return pxc::app::runProgram("pixelcrypt", [&] { pxc::app::run(argc, argv); });
}
