// Changing bytes seldom leaves a model that parses, so this changes its fields.

#include <array>
#include <map>
#include <memory>
#include <random>
#include <string>
#include <vector>

#include <google/protobuf/stubs/logging.h>
#include <onnx/onnx_pb.h>

#include "fuzzers.hpp"

namespace tilesim {
namespace {

using google::protobuf::FieldDescriptor;
using google::protobuf::Message;

std::vector<const FieldDescriptor*> fieldsSetIn(const Message& message) {
  std::vector<const FieldDescriptor*> fields;
  message.GetReflection()->ListFields(message, &fields);
  return fields;
}

void collect(Message& message, std::vector<Message*>& parts) {
  parts.push_back(&message);
  const auto& access = *message.GetReflection();
  for (const FieldDescriptor* field : fieldsSetIn(message)) {
    if (field->message_type() == nullptr) continue;
    if (!field->is_repeated()) collect(*access.MutableMessage(&message, field), parts);
    for (int i = 0; field->is_repeated() && i < access.FieldSize(message, field); ++i) {
      collect(*access.MutableRepeatedMessage(&message, field, i), parts);
    }
  }
}

class FieldMutator {
 public:
  explicit FieldMutator(unsigned seed) : random_(seed) {}

  void mutate(Message& model) {
    std::vector<Message*> parts;
    collect(model, parts);
    remember(*pick(parts));
    Message& part = *pick(parts);
    remember(part);
    const std::unique_ptr<Message> donor(part.New());
    donor->ParseFromString(pick(seen()[part.GetDescriptor()]));
    if (random_() % 6 == 0) return part.MergeFrom(*donor);

    const auto fields = fieldsSetIn(random_() % 2 == 0 ? part : *donor);
    if (fields.empty()) return;
    const FieldDescriptor* const field = pick(fields);
    if (random_() % 4 != 0 && setNumber(part, field)) return;
    part.GetReflection()->SwapFields(&part, donor.get(), {field});
  }

 private:
  /// Parts of earlier models, by their type.
  static std::map<const void*, std::vector<std::string>>& seen() {
    static std::map<const void*, std::vector<std::string>> parts;
    return parts;
  }

  template <typename List>
  const List::value_type& pick(const List& list) {
    return list[random_() % list.size()];
  }

  void remember(const Message& part) {
    constexpr std::size_t kMostOfAType = 500;
    std::vector<std::string>& known = seen()[part.GetDescriptor()];
    if (known.size() < kMostOfAType) known.emplace_back();
    known[known.size() < kMostOfAType ? known.size() - 1 : random_() % kMostOfAType] =
        part.SerializeAsString();
  }

  bool setNumber(Message& part, const FieldDescriptor* field) {
    constexpr auto kEdges = std::to_array<std::int64_t>(
        {0, 1, -1, 65536, INT32_MAX, INT32_MIN, 1LL << 40, INT64_MAX, INT64_MIN});
    const std::int64_t value =
        random_() % 2 == 0 ? pick(kEdges) : static_cast<std::int64_t>(random_() % 25);
    const auto& access = *part.GetReflection();
    const auto type = field->cpp_type();
    if (field->is_repeated()) {
      if (type != FieldDescriptor::CPPTYPE_INT64) return false;
      if (access.FieldSize(part, field) > 0 && random_() % 2 == 0) access.RemoveLast(&part, field);
      access.AddInt64(&part, field, value);
    } else if (type == FieldDescriptor::CPPTYPE_INT64) {
      access.SetInt64(&part, field, value);
    } else if (type == FieldDescriptor::CPPTYPE_INT32) {
      access.SetInt32(&part, field, static_cast<std::int32_t>(value));
    } else if (type == FieldDescriptor::CPPTYPE_FLOAT) {
      access.SetFloat(&part, field, 1 / static_cast<float>(value));
    } else {
      return false;
    }
    return true;
  }

  std::minstd_rand random_;
};

}  // namespace

std::string mutateOnnx(std::string_view bytes, unsigned seed) {
  const google::protobuf::LogSilencer quiet;
  onnx::ModelProto model;
  if (!model.ParseFromString(std::string(bytes))) return "";
  FieldMutator(seed).mutate(model);
  return model.SerializeAsString();
}

}  // namespace tilesim
