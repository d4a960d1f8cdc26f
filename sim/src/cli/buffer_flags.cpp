#include "cli/buffer_flags.hpp"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "cli/data_flags.hpp"
#include "support/names.hpp"
#include "support/parse.hpp"

namespace tilesim {
namespace {

struct Assignment {
  std::string name;
  std::string value;
};

Assignment splitAssignment(const std::string& text) {
  const auto end = std::ranges::find_if_not(text, isWordCharacter);
  if (end == text.begin() || end == text.end() || *end != '=') {
    throw Error(
        fmt::format("'{}' must start with NAME=, in letters, digits and underscores", text));
  }
  return {{text.begin(), end}, {end + 1, text.end()}};
}

class BufferReader {
 public:
  BufferReader(const Arguments& arguments, const Target& target)
      : arguments_(arguments), target_(target) {}

  BufferFlags read() && {
    arguments_.forEach("--buffer", [&](auto& text) { add(splitAssignment(text)); });
    arguments_.forEach("--expect", [&](auto& text) { expect(splitAssignment(text)); });
    arguments_.forEach("--out", [&](auto& text) { save(splitAssignment(text)); });
    return std::move(flags_);
  }

 private:
  void add(const Assignment& assignment) {
    const auto& [name, value] = assignment;
    const std::size_t close = value.find(']');
    const bool isDeclaration = value.find('[') < close && close != std::string::npos &&
                               (close + 1 == value.size() || value[close + 1] == ':');
    if (isDeclaration) return flags_.buffers.push_back(declare(name, value, close + 1));
    HostArray array = arguments_.readArray(value).array;
    flags_.buffers.push_back({name, array.type(), array.shape(), std::move(array)});
  }

  /// "float16[8,128]", or with elements: "float16[3]:1,2,3".
  ExecBuffer declare(const std::string& name, std::string_view text, std::size_t shapeEnd) const {
    const std::size_t open = text.find('[');
    ExecBuffer buffer{name, parseTypeName(text.substr(0, open)),
                      parseShape(text.substr(open, shapeEnd - open))};
    const std::size_t chipBytes = std::size_t{target_.tiles} * target_.memoryBytes;
    if (countElements(buffer.shape) * sizeOf(buffer.type) > chipBytes) {
      throw Error(fmt::format("'{}' is larger than the {} bytes of the tiles' memory (see --tiles)",
                              name, chipBytes));
    }
    if (shapeEnd < text.size()) {
      buffer.contents =
          parseElements(text.substr(shapeEnd + 1), buffer.type, buffer.shape, arguments_.caller());
    }
    return buffer;
  }

  void expect(const Assignment& assignment) {
    ExecBuffer& buffer = flags_.buffers[claimAsResult(assignment.name)];
    if (buffer.expected) throw Error(fmt::format("'{}' is given twice", buffer.name));
    buffer.expected =
        arguments_.readArray(assignment.value, {.narrowInt64 = buffer.type == Type::Int32}).array;
  }

  void save(const Assignment& assignment) {
    if (!flags_.outputPaths.emplace(claimAsResult(assignment.name), assignment.value).second) {
      throw Error(fmt::format("'{}' is given twice", assignment.name));
    }
  }

  std::size_t claimAsResult(const std::string& name) {
    std::vector<ExecBuffer>& buffers = flags_.buffers;
    const auto found = std::ranges::find(buffers, name, &ExecBuffer::name);
    if (found == buffers.end()) {
      throw unknownName("buffer", name, namesOf(buffers, &ExecBuffer::name));
    }
    found->isResult = true;
    return found - buffers.begin();
  }

  const Arguments& arguments_;
  const Target& target_;
  BufferFlags flags_;
};

}  // namespace

FlagGroup bufferFlags() {
  return {
      "Data",
      {{"--buffer", "NAME=FILE.npy",
        "a buffer; NAME=float16[1024] is zeroed, and NAME=uint32[2]:7,8 has those elements", true},
       {"--state", "FIELDS",
        "the vertex's fields in order, such as ptr:in,span:out,f32:1.25,u16:7. A buffer, or a "
        "slice NAME[2:7], follows ptr, span, spans, short-span, ptr128, count or count16; a "
        "number follows f16, f32, i8 to i64 or u8 to u64"}}};
}

BufferFlags readBuffers(const Arguments& arguments, const Target& target) {
  return BufferReader(arguments, target).read();
}

}  // namespace tilesim
