#include "vk/spirv.h"

#include <algorithm>
#include <map>

namespace pxc::vk {
namespace {

// These numbers are from the SPIR-V specification.
enum class Op : uint32_t {
  ExecutionMode = 16,
  Capability = 17,
  TypeBool = 20,
  TypeInt = 21,
  TypeFloat = 22,
  TypeVector = 23,
  TypeArray = 28,
  TypeStruct = 30,
  TypePointer = 32,
  Constant = 43,
  SpecConstantTrue = 48,
  SpecConstantFalse = 49,
  SpecConstant = 50,
  SpecConstantComposite = 51,
  SpecConstantOp = 52,
  Function = 54,
  Variable = 59,
  Decorate = 71,
  CompositeExtract = 81,
  IMul = 132,
  Select = 169,
};
constexpr size_t kHeaderWords = 5;
constexpr uint32_t kShaderCapability = 1;
constexpr uint32_t kLocalSizeMode = 17;
constexpr uint32_t kWorkgroupStorage = 4;
constexpr uint32_t kSpecIdDecoration = 1;
constexpr uint32_t kBuiltInDecoration = 11;
constexpr uint32_t kWorkgroupSizeBuiltIn = 25;

// An instruction's operands: a type's id comes first, and a value's id after its type.
using Operands = std::span<const uint32_t>;

// Reads what comes before the functions, where everything is defined before it is used.
class Declarations {
 public:
  Declarations(std::span<const uint32_t> spirv, const std::vector<uint32_t>& constants) : given_(constants) {
    for (Operands rest = spirv.subspan(kHeaderWords); static_cast<Op>(rest[0] & 0xffff) != Op::Function;) {
      const uint32_t words = rest[0] >> 16;
      take(static_cast<Op>(rest[0] & 0xffff), rest.subspan(1, words - 1));
      rest = rest.subspan(words);
    }
  }

  ShaderNeeds needs;

 private:
  void take(Op op, Operands in) {
    switch (op) {
      case Op::Capability:
        if (in[0] != kShaderCapability) needs.optionalCapabilities.push_back(in[0]);
        break;
      case Op::ExecutionMode:
        if (in[1] == kLocalSizeMode) needs.groupSize = {in[2], in[3], in[4]};
        break;
      case Op::Decorate:
        if (in[1] == kSpecIdDecoration && in[2] < given_.size()) values_[in[0]] = given_[in[2]];
        if (in[1] == kBuiltInDecoration && in[2] == kWorkgroupSizeBuiltIn) groupSizeId_ = in[0];
        break;
      case Op::Constant:
      case Op::SpecConstant:
        values_.try_emplace(in[1], in[2]);
        break;
      case Op::SpecConstantTrue:
      case Op::SpecConstantFalse:
        values_.try_emplace(in[1], op == Op::SpecConstantTrue ? 1 : 0);
        break;
      case Op::SpecConstantComposite:
        if (in[1] == groupSizeId_) needs.groupSize = {valueOf(in[2]), valueOf(in[3]), valueOf(in[4])};
        break;
      case Op::Variable:
        if (in[2] == kWorkgroupStorage) needs.sharedBytes += sizeOf(in[0]);
        break;
      case Op::SpecConstantOp:
        definitions_.try_emplace(in[1], op, in);
        break;
      default:
        if (op >= Op::TypeBool && op <= Op::TypePointer) definitions_.try_emplace(in[0], op, in);
    }
  }

  [[noreturn]] static void failUnknown() {
    fail(PXC_ERROR_DEVICE, "a shader sizes its shared memory in a way that cannot be checked");
  }

  // NOLINTNEXTLINE(misc-no-recursion): as deep as an expression
  uint32_t valueOf(uint32_t id) const {
    if (values_.contains(id)) return values_.at(id);
    const Operands in = definitions_.at(id).second;
    const auto op = static_cast<Op>(in[2]);
    if (op == Op::IMul) return valueOf(in[3]) * valueOf(in[4]);
    if (op == Op::Select) return valueOf(valueOf(in[3]) != 0 ? in[4] : in[5]);
    if (op == Op::CompositeExtract && in[3] == groupSizeId_) return needs.groupSize.at(in[4]);
    failUnknown();
  }

  // The size leaves out padding between members or variables, which is up to the driver.
  // NOLINTNEXTLINE(misc-no-recursion): as deep as a type
  uint64_t sizeOf(uint32_t type) const {
    const auto& [op, in] = definitions_.at(type);
    if (op == Op::TypeBool) return 4;
    if (op == Op::TypeInt || op == Op::TypeFloat) return in[1] / 8;
    if (op == Op::TypeVector) return sizeOf(in[1]) * in[2];
    if (op == Op::TypeArray) return sizeOf(in[1]) * valueOf(in[2]);
    if (op == Op::TypePointer) return sizeOf(in[2]);
    if (op != Op::TypeStruct) failUnknown();
    uint64_t size = 0;
    for (const uint32_t member : in.subspan(1)) size += sizeOf(member);
    return size;
  }

  const std::vector<uint32_t>& given_;
  uint32_t groupSizeId_ = 0;
  std::map<uint32_t, uint32_t> values_;
  std::map<uint32_t, std::pair<Op, Operands>> definitions_;
};

}  // namespace

ShaderNeeds needsOf(std::span<const uint32_t> spirv, const std::vector<uint32_t>& constants) {
  return Declarations(spirv, constants).needs;
}

void checkFits(const ShaderNeeds& needs, const VkPhysicalDeviceLimits& limits) {
  if (!needs.optionalCapabilities.empty())
    fail(PXC_ERROR_LIMIT, "a shader needs SPIR-V's optional capability {}",
         needs.optionalCapabilities.front());
  if (needs.sharedBytes > limits.maxComputeSharedMemorySize) {
    fail(PXC_ERROR_LIMIT, "a shader needs {} bytes of shared memory, past this device's limit of {}",
         needs.sharedBytes, limits.maxComputeSharedMemorySize);
  }
  const auto [width, height, depth] = needs.groupSize;
  if (uint64_t{width} * height * depth > limits.maxComputeWorkGroupInvocations ||
      !std::ranges::equal(needs.groupSize, limits.maxComputeWorkGroupSize, std::less_equal())) {
    fail(PXC_ERROR_LIMIT, "a shader needs groups of {}x{}x{}, past this device's limits", width, height,
         depth);
  }
}

}  // namespace pxc::vk
