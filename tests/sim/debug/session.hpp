#pragma once

#include <string>
#include <utility>
#include <vector>

#include "report/recorder.hpp"
#include "run/debug/commands.hpp"

namespace tilesim::debug {

using Options = std::vector<std::pair<std::string, Setting>>;

inline Request withOptions(Request request, const Options& options) {
  const std::vector<RequestOption> known = optionsIn(runOptions(request));
  for (const auto& [name, value] : options) {
    request.set(findNamed("option", name, known, &RequestOption::name), value);
  }
  return request;
}

/// The source is called k.S.
inline Request codelet(const std::string& source, const Options& options = {}) {
  CodeletRequest subject;
  subject.files.paths = {"k.S"};
  subject.files.contents["k.S"] = source;
  return withOptions({subject}, options);
}

inline Request operation(std::string_view name, const Options& options) {
  return withOptions({OperationRequest{&findOperation(name)}}, options);
}

/// A job in a debugger, within the caller's process.
struct Session {
  explicit Session(Request given, unsigned replica = 0)
      : request(std::move(given)),
        job(prepare(request, paths)),
        debugger(job, {replica, request.recording.checks,
                       std::bind_front(findSource, std::cref(request))}) {}

  std::string operator()(std::string_view line) { return commands.execute(line); }

  /// What `print` gives, without the name and any further views.
  std::string value(const std::string& expression, const std::string& format = "") {
    const std::string text = commands.execute("print" + format + ' ' + expression);
    return text.substr(0, text.find('\n')).substr(expression.size() + 3);
  }

  Request request;
  InputPaths paths;
  Job job;
  Debugger debugger;
  Commands commands{debugger};
};

}  // namespace tilesim::debug
