#include "vault/modules/pkcs11/schema.h"

#include <array>

namespace pxc::pkcs11 {
namespace {

enum class Form { Flag, Number, Numbers, Date, Octets };

enum class Access {
  Free,      // chosen at any time
  OnCopy,    // chosen for a new object or a copy
  Once,      // chosen for a new object
  Constant,  // may be given, but only with its default
  Value,     // part of a new object's value, and read from that afterwards
  Reported,  // never given
};

constexpr uint32_t bitOf(ObjectKind kind) { return 1U << static_cast<uint32_t>(kind); }
constexpr uint32_t kPrivate = bitOf(ObjectKind::PrivateKey);
constexpr uint32_t kPublic = bitOf(ObjectKind::PublicKey);
constexpr uint32_t kCertificate = bitOf(ObjectKind::Certificate);
constexpr uint32_t kData = bitOf(ObjectKind::Data);
constexpr uint32_t kSecret = bitOf(ObjectKind::SecretKey);
constexpr uint32_t kPair = kPrivate | kPublic;
constexpr uint32_t kKeys = kPair | kSecret;
constexpr uint32_t kAll = kKeys | kCertificate | kData;

struct Rule {
  CK_ATTRIBUTE_TYPE type;
  uint32_t kinds;
  Access access;
  Form form = Form::Octets;
  bool isSet = false;  // a flag's default
};

constexpr auto kRules = std::to_array<Rule>({
    {CKA_CLASS, kAll, Access::Value, Form::Number},
    {CKA_TOKEN, kAll, Access::OnCopy, Form::Flag},
    {CKA_PRIVATE, kAll, Access::OnCopy, Form::Flag},
    {CKA_MODIFIABLE, kAll, Access::OnCopy, Form::Flag, true},
    {CKA_COPYABLE, kAll, Access::OnCopy, Form::Flag, true},
    {CKA_DESTROYABLE, kAll, Access::OnCopy, Form::Flag, true},
    {CKA_LABEL, kAll, Access::Free},

    {CKA_APPLICATION, kData, Access::Free},
    {CKA_OBJECT_ID, kData, Access::Free},
    {CKA_VALUE, kData, Access::Free},

    {CKA_ID, kKeys | kCertificate, Access::Free},
    {CKA_START_DATE, kKeys | kCertificate, Access::Free, Form::Date},
    {CKA_END_DATE, kKeys | kCertificate, Access::Free, Form::Date},
    {CKA_PUBLIC_KEY_INFO, kPair | kCertificate, Access::Value},
    {CKA_TRUSTED, kPublic | kCertificate, Access::Once, Form::Flag},
    {CKA_VALUE, kPrivate | kSecret | kCertificate, Access::Value},

    {CKA_CERTIFICATE_TYPE, kCertificate, Access::Value, Form::Number},
    {CKA_CERTIFICATE_CATEGORY, kCertificate, Access::Once, Form::Number},
    {CKA_JAVA_MIDP_SECURITY_DOMAIN, kCertificate, Access::Once, Form::Number},
    {CKA_URL, kCertificate, Access::Once},
    {CKA_HASH_OF_SUBJECT_PUBLIC_KEY, kCertificate, Access::Once},
    {CKA_HASH_OF_ISSUER_PUBLIC_KEY, kCertificate, Access::Once},
    {CKA_SUBJECT, kCertificate, Access::Value},
    {CKA_ISSUER, kCertificate, Access::Value},
    {CKA_SERIAL_NUMBER, kCertificate, Access::Value},

    {CKA_KEY_TYPE, kPair, Access::Value, Form::Number},
    {CKA_SUBJECT, kPair, Access::Free},
    {CKA_DERIVE, kKeys, Access::Free, Form::Flag},
    {CKA_ALLOWED_MECHANISMS, kKeys, Access::Once, Form::Numbers},
    {CKA_LOCAL, kKeys, Access::Reported},
    {CKA_KEY_GEN_MECHANISM, kKeys, Access::Reported},
    {CKA_MODULUS, kPair, Access::Value},
    {CKA_MODULUS_BITS, kPair, Access::Value, Form::Number},
    {CKA_PUBLIC_EXPONENT, kPair, Access::Value},
    {CKA_EC_PARAMS, kPair, Access::Value},
    {CKA_EC_POINT, kPair, Access::Value},

    {CKA_ENCRYPT, kPublic | kSecret, Access::Free, Form::Flag},
    {CKA_VERIFY, kPublic | kSecret, Access::Free, Form::Flag},
    {CKA_VERIFY_RECOVER, kPublic, Access::Free, Form::Flag},
    {CKA_WRAP, kPublic | kSecret, Access::Free, Form::Flag},

    {CKA_SIGN, kPrivate | kSecret, Access::Free, Form::Flag},
    {CKA_DECRYPT, kPrivate | kSecret, Access::Free, Form::Flag},
    {CKA_SIGN_RECOVER, kPrivate, Access::Free, Form::Flag},
    {CKA_UNWRAP, kPrivate | kSecret, Access::Free, Form::Flag},
    {CKA_WRAP_WITH_TRUSTED, kPrivate | kSecret, Access::Once, Form::Flag},
    {CKA_SENSITIVE, kPrivate, Access::Constant, Form::Flag, true},
    {CKA_EXTRACTABLE, kPrivate, Access::Constant, Form::Flag},
    {CKA_ALWAYS_AUTHENTICATE, kPrivate, Access::Constant, Form::Flag},
    {CKA_ALWAYS_SENSITIVE, kPrivate | kSecret, Access::Reported},
    {CKA_NEVER_EXTRACTABLE, kPrivate | kSecret, Access::Reported},
    {CKA_PRIVATE_EXPONENT, kPrivate, Access::Value},
    {CKA_PRIME_1, kPrivate, Access::Value},
    {CKA_PRIME_2, kPrivate, Access::Value},
    {CKA_EXPONENT_1, kPrivate, Access::Value},
    {CKA_EXPONENT_2, kPrivate, Access::Value},
    {CKA_COEFFICIENT, kPrivate, Access::Value},

    {CKA_KEY_TYPE, kSecret, Access::Once, Form::Number},
    {CKA_VALUE_LEN, kSecret, Access::Once, Form::Number},
    {CKA_SENSITIVE, kSecret, Access::Free, Form::Flag, true},
    {CKA_EXTRACTABLE, kSecret, Access::Free, Form::Flag},
    {CKA_TRUSTED, kSecret, Access::Constant, Form::Flag},
});

const Rule* findRule(CK_ATTRIBUTE_TYPE type, ObjectKind kind) {
  const auto* found = std::ranges::find_if(
      kRules, [&](const Rule& rule) { return rule.type == type && (rule.kinds & bitOf(kind)) != 0; });
  return found != kRules.end() ? found : nullptr;
}

bool hasForm(ByteView value, Form form) {
  switch (form) {
    case Form::Flag:
      return value.size() == sizeof(CK_BBOOL);
    case Form::Number:
      return value.size() == sizeof(CK_ULONG);
    case Form::Numbers:
      return value.size() % sizeof(CK_ULONG) == 0;
    case Form::Date:
      return value.empty() || value.size() == sizeof(CK_DATE);
    case Form::Octets:
      break;
  }
  return value.size() <= vault::kMaxObjectSize;
}

bool isChosen(const Rule& rule) { return rule.access <= Access::Once; }
bool isNumeric(const Rule& rule) { return rule.form == Form::Number || rule.form == Form::Numbers; }

bool mayBeGiven(Access access, Occasion occasion) {
  if (access == Access::Free || access == Access::Constant) return true;
  return access == Access::OnCopy ? occasion != Occasion::Change
                                  : access != Access::Reported && occasion == Occasion::Creation;
}

}  // namespace

Attributes chosenIn(Template wanted, ObjectKind kind, Occasion occasion) {
  Attributes chosen;
  for (const CK_ATTRIBUTE& attribute : wanted) {
    const Rule* rule = findRule(attribute.type, kind);
    if (rule == nullptr) throw Refusal(CKR_ATTRIBUTE_TYPE_INVALID);
    require(mayBeGiven(rule->access, occasion), CKR_ATTRIBUTE_READ_ONLY);
    const ByteView value = valueOf(attribute);
    require(hasForm(value, rule->form), CKR_ATTRIBUTE_VALUE_INVALID);
    if (rule->access == Access::Constant)
      require((value[0] != CK_FALSE) == rule->isSet,
              occasion == Occasion::Creation ? CKR_ATTRIBUTE_VALUE_INVALID : CKR_ATTRIBUTE_READ_ONLY);
    if (!isChosen(*rule)) continue;
    if (rule->form == Form::Flag) {
      chosen.setFlags({rule->type}, value[0] != CK_FALSE);
    } else {
      chosen.setBytes(rule->type, value);
    }
  }
  return chosen;
}

Attributes defaultsOf(ObjectKind kind) {
  Attributes defaults;
  for (const Rule& rule : kRules) {
    if ((rule.kinds & bitOf(kind)) == 0 || rule.access > Access::Constant) continue;
    defaults.setBytes(rule.type, {});
    if (rule.form == Form::Flag) defaults.setFlags({rule.type}, rule.isSet);
    if (rule.form == Form::Number) defaults.setNumber(rule.type, 0);
  }
  return defaults;
}

Bytes encodeChosen(const Attributes& chosen, ObjectKind kind) {
  Bytes bytes;
  for (const auto& [type, value] : chosen.all()) {
    if (type == CKA_TOKEN) continue;
    Bytes numbers;
    for (const CK_ULONG number : chosen.numbers(type)) appendBigEndian(numbers, number, 8);
    appendBigEndian(bytes, type, 4);
    appendLengthPrefixed<uint32_t>(bytes, isNumeric(*findRule(type, kind)) ? numbers : value);
  }
  return bytes;
}

Attributes decodeChosen(ByteView bytes, ObjectKind kind) {
  constexpr const char* kMalformed = "its attributes are malformed";
  Attributes chosen;
  for (WireReader reader(bytes, PXC_ERROR_FORMAT, kMalformed); !reader.rest().empty();) {
    const Rule* rule = findRule(reader.number<uint32_t>(), kind);
    WireReader value(reader.bytes(reader.number<uint32_t>()), PXC_ERROR_FORMAT, kMalformed);
    if (rule == nullptr || !isChosen(*rule)) continue;
    std::vector<CK_ULONG> numbers;
    while (isNumeric(*rule) && !value.rest().empty()) numbers.push_back(value.number<uint64_t>());
    chosen.setBytes(rule->type, isNumeric(*rule) ? bytesOf(numbers) : value.rest());
    reader.require(hasForm(chosen.bytes(rule->type), rule->form));
  }
  return chosen;
}

}  // namespace pxc::pkcs11
