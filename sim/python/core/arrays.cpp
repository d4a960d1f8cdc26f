#include "arrays.hpp"

#include <memory>

namespace tilesim::python {
namespace {

py::dtype dtypeOf(Type type) {
  if (type == Type::Char) return py::dtype("int8");
  return py::dtype(type == Type::Quarter ? "uint8" : std::string(nameOf(type)));
}

}  // namespace

py::array toNumpy(HostArray array) {
  auto owned = std::make_unique<HostArray>(std::move(array));
  const py::capsule owner(owned.get(), [](void* held) { delete static_cast<HostArray*>(held); });
  const HostArray& held = *owned.release();
  return {dtypeOf(held.type()), held.shape(), held.bytes().data(), owner};
}

py::str toText(std::string_view bytes) {
  return py::bytes(bytes).attr("decode")("utf-8", "surrogateescape");
}

}  // namespace tilesim::python
