#pragma once

#include <systemc>

#include <sysc/kernel/sc_spawn.h>

namespace tilesim {

/// Gives the module that is being built a method process, which first runs when triggered. Unlike
/// SC_METHOD, it needs no SC_HAS_PROCESS before SystemC 3.0, which deprecates that.
template <typename Function, typename... Triggers>
const sc_core::sc_object* addMethod(const char* name, Function function, Triggers*... triggers) {
  sc_core::sc_spawn_options options;
  options.spawn_method();
  options.dont_initialize();
  (options.set_sensitivity(triggers), ...);
  return sc_core::sc_spawn(function, name, &options).get_process_object();
}

/// Traces signals and modules inside the scope `name`, each under its own name.
template <typename... Objects>
void traceAll(sc_core::sc_trace_file* file, const std::string& name, const Objects&... objects) {
  (sc_trace(file, objects, name + '.' + objects.basename()), ...);
}

}  // namespace tilesim
