#include "cli/workload_choice.hpp"

#include <fmt/core.h>

namespace tilesim::cli {

Workload chooseWorkload(std::string_view command, std::string_view purpose,
                        std::vector<std::string>& words) {
  if (std::optional<Workload> workload = takeWorkload(words)) return *std::move(workload);
  if (!asksForHelp(words)) {
    throw Error(fmt::format("{} needs MODEL.onnx or an operation: {}", command,
                            listOf(namesOf(operations(), &Operation::name))));
  }
  Table table("ll");
  for (const Operation& operation : operations()) {
    table.add({fmt::format("  {}", operation.name), std::string(operation.summary)});
  }
  table.add({"  MODEL.onnx", "an ONNX model"});
  static const Operation kAny = {.name = "OPERATION"};
  Workload general = operationWorkload(kAny);
  general.description = fmt::format("{}\n{}'tilesim {} CHOICE --help' shows its own options.",
                                    purpose, table.text(), command);
  return general;
}

}  // namespace tilesim::cli
